#ifndef TS_GPU_BACKEND_H
#define TS_GPU_BACKEND_H

#include "src/device/backend.h"

/* Its `open` fails where there is no driver or no usable GPU. */
const ts_backend *ts_gpu_backend(void);

/* Whether a GPU is visible to this process, even one that it cannot open. */
bool ts_gpu_is_present(void);

/* Of those that it can use. */
int ts_gpu_count(void);

size_t ts_gpu_memory_bytes(const ts_device *device);

#endif
