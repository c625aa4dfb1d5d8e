/* A back end with its open device, and the owner of all the arrays on it. */
#ifndef TS_DEVICE_PROCESSOR_H
#define TS_DEVICE_PROCESSOR_H

#include "src/device/backend.h"

enum { TS_MAX_ARRAYS = 512 };

typedef struct {
    const ts_backend *backend;
    ts_device *device;
    struct {
        void *memory;
        size_t bytes;
        bool is_staging;
    } arrays[TS_MAX_ARRAYS];
    int n_arrays;
    bool out_of_memory;
} ts_processor;

/* Each takes the address of a pointer, null at first, and makes it point to at least `bytes`. An array that must grow
 * gets room to spare, and is zeroed but for its first `kept` bytes. After a failure, which ts_processor_check reports,
 * no kernel may be launched. */
void ts_reserve(ts_processor *processor, void *pointer, size_t bytes);
void ts_reserve_keeping(ts_processor *processor, void *pointer, size_t bytes, size_t kept);
void ts_reserve_staging(ts_processor *processor, void *pointer, size_t bytes);
void ts_upload(ts_processor *processor, void *pointer, const void *data, size_t bytes);

#define TS_RESERVE(processor, array, count) ts_reserve(processor, &(array), (size_t)(count) * sizeof *(array))

/* Writes into an array that exists, in the order of the main stream, and waits for that. */
void ts_overwrite(ts_processor *processor, void *to, const void *from, size_t bytes);

/* Waits for the main stream. A failed device gives zeros, which are harmless as counts until the ranks agree. */
void ts_download(ts_processor *processor, void *to, const void *from, size_t bytes);

size_t ts_processor_bytes(const ts_processor *processor);
ts_status ts_processor_check(ts_processor *processor, ts_error *err);
void ts_processor_close(ts_processor *processor);

#endif
