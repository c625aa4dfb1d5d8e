#include "src/device/processor.h"

#include <assert.h>
#include <string.h>

static void release(ts_processor *p, int index)
{
    if (p->arrays[index].memory)
        (p->arrays[index].is_staging ? p->backend->release_staging : p->backend->release)(p->device,
                                                                                          p->arrays[index].memory);
    p->arrays[index].memory = NULL;
    p->arrays[index].bytes = 0;
}

static void reserve(ts_processor *p, void *pointer, size_t bytes, size_t kept, bool is_staging)
{
    void *old;
    memcpy(&old, pointer, sizeof old);
    int index = 0;
    while (index < p->n_arrays && p->arrays[index].memory != old)
        index++;
    if (p->out_of_memory || (old && p->arrays[index].bytes >= bytes))
        return;
    assert(index < TS_MAX_ARRAYS);

    bytes += (old ? bytes / 8 : 0) + 256;
    for (int stream = 0; old && stream < TS_STREAMS; stream++)
        p->backend->wait(p->device, (ts_stream)stream);
    void *memory = (is_staging ? p->backend->allocate_staging : p->backend->allocate)(p->device, bytes);
    if (!memory) {
        p->out_of_memory = true;
        return;
    }
    if (kept) {
        p->backend->copy(p->device, TS_MAIN_STREAM, memory, old, kept);
        p->backend->wait(p->device, TS_MAIN_STREAM);
    }
    release(p, index);
    p->arrays[index].memory = memory;
    p->arrays[index].bytes = bytes;
    p->arrays[index].is_staging = is_staging;
    p->n_arrays += index == p->n_arrays;
    memcpy(pointer, &memory, sizeof memory);
}

void ts_reserve(ts_processor *processor, void *pointer, size_t bytes)
{
    reserve(processor, pointer, bytes, 0, false);
}

void ts_reserve_keeping(ts_processor *processor, void *pointer, size_t bytes, size_t kept)
{
    reserve(processor, pointer, bytes, kept, false);
}

void ts_reserve_staging(ts_processor *processor, void *pointer, size_t bytes)
{
    reserve(processor, pointer, bytes, 0, true);
}

void ts_upload(ts_processor *processor, void *pointer, const void *data, size_t bytes)
{
    ts_reserve(processor, pointer, bytes);
    if (processor->out_of_memory || bytes == 0)
        return;
    void *memory;
    memcpy(&memory, pointer, sizeof memory);
    processor->backend->copy(processor->device, TS_MAIN_STREAM, memory, data, bytes);
    processor->backend->wait(processor->device, TS_MAIN_STREAM);
}

void ts_overwrite(ts_processor *processor, void *to, const void *from, size_t bytes)
{
    processor->backend->copy(processor->device, TS_MAIN_STREAM, to, from, bytes);
    processor->backend->wait(processor->device, TS_MAIN_STREAM);
}

void ts_download(ts_processor *processor, void *to, const void *from, size_t bytes)
{
    if (bytes)
        processor->backend->copy(processor->device, TS_MAIN_STREAM, to, from, bytes);
    processor->backend->wait(processor->device, TS_MAIN_STREAM);
    ts_error kept_by_the_device = {0};
    if (processor->backend->check(processor->device, &kept_by_the_device) != TS_OK)
        memset(to, 0, bytes);
}

size_t ts_processor_bytes(const ts_processor *processor)
{
    size_t bytes = processor->backend->own_bytes ? processor->backend->own_bytes(processor->device) : 0;
    for (int i = 0; i < processor->n_arrays; i++)
        bytes += processor->arrays[i].is_staging ? 0 : processor->arrays[i].bytes;
    return bytes;
}

ts_status ts_processor_check(ts_processor *processor, ts_error *err)
{
    TS_TRY(processor->backend->check(processor->device, err));
    return processor->out_of_memory ? ts_out_of_memory(err, "this rank's atoms and mesh") : TS_OK;
}

void ts_processor_close(ts_processor *processor)
{
    if (!processor->device)
        return;
    for (int i = 0; i < processor->n_arrays; i++)
        release(processor, i);
    processor->n_arrays = 0;
    processor->backend->close(&processor->device);
}
