/* Other ranks' memory through CUDA IPC, and the flags that order streams across processes. A kernel that spins is the
 * quicker way to wait for a flag, but would stall ranks that take turns on one GPU; there the stream itself waits. */
#include "gpu/device.cuh"

#include <cuda.h>
#include <string.h>

static_assert(sizeof(cudaIpcMemHandle_t) == sizeof(ts_memory_handle), "a handle travels as bytes");

enum { MOST_OPERATIONS = 192, MOST_SPUN_FLAGS = 32 };

typedef struct {
    uint32_t *flag[MOST_SPUN_FLAGS];
} flag_list;

/* Clears the runtime's last error, which `check` would otherwise blame on a kernel launch. */
static bool went_well(cudaError_t result)
{
    if (result != cudaSuccess)
        cudaGetLastError();
    return result == cudaSuccess;
}

bool export_memory(ts_device *, void *memory, ts_memory_handle *handle)
{
    return went_well(cudaIpcGetMemHandle((cudaIpcMemHandle_t *)handle, memory));
}

void *import_memory(ts_device *, const ts_memory_handle *handle)
{
    void *memory = NULL;
    return went_well(cudaIpcOpenMemHandle(&memory, *(const cudaIpcMemHandle_t *)handle, cudaIpcMemLazyEnablePeerAccess))
               ? memory
               : NULL;
}

void release_import(ts_device *, void *memory)
{
    went_well(cudaIpcCloseMemHandle(memory));
}

bool pin_memory(ts_device *, void *memory, size_t bytes)
{
    return went_well(cudaHostRegister(memory, bytes, cudaHostRegisterDefault));
}

void unpin_memory(ts_device *, void *memory)
{
    went_well(cudaHostUnregister(memory));
}

void open_peers(ts_device *device)
{
    int can = 0;
    device->flushes_remote_writes =
        went_well(cudaDeviceGetAttribute(&can, cudaDevAttrCanFlushRemoteWrites, device->index)) && can;
}

bool is_under_mps(const ts_device *device)
{
    int enabled = 0;
    return went_well(cudaDeviceGetAttribute(&enabled, cudaDevAttrMpsEnabled, device->index)) && enabled;
}

/* Looked up through the runtime, so that the program starts where there is no driver. */
static auto find_batch_call()
{
    void *call = NULL;
    went_well(cudaGetDriverEntryPointByVersion("cuStreamBatchMemOp", &call, 12000, cudaEnableDefault));
    return (decltype(&cuStreamBatchMemOp))call;
}

static bool signal_by_stream(ts_device *device, ts_stream stream, uint32_t *const *flags, int n_raised, int n_awaited)
{
    static const auto run_batch = find_batch_call();
    /* Some GPUs may show a flag before the remote writes that came ahead of it, unless the wait flushes them. */
    const unsigned waiting = CU_STREAM_WAIT_VALUE_EQ | (device->flushes_remote_writes ? CU_STREAM_WAIT_VALUE_FLUSH : 0);
    const int total = n_raised + 2 * n_awaited;
    for (int first = 0; first < total; first += MOST_OPERATIONS) {
        CUstreamBatchMemOpParams batch[MOST_OPERATIONS];
        const int count = min(total - first, (int)MOST_OPERATIONS);
        memset(batch, 0, count * sizeof *batch);
        for (int k = first; k < first + count; k++) {
            CUstreamBatchMemOpParams &operation = batch[k - first];
            if (k < n_raised)
                operation.writeValue = {
                    CU_STREAM_MEM_OP_WRITE_VALUE_32, (CUdeviceptr)flags[k], {1}, CU_STREAM_WRITE_VALUE_DEFAULT};
            else if (k < n_raised + n_awaited)
                operation.waitValue = {CU_STREAM_MEM_OP_WAIT_VALUE_32, (CUdeviceptr)flags[k], {1}, waiting};
            else
                operation.writeValue = {CU_STREAM_MEM_OP_WRITE_VALUE_32,
                                        (CUdeviceptr)flags[k - n_awaited],
                                        {0},
                                        CU_STREAM_WRITE_VALUE_DEFAULT};
        }
        if (!run_batch || run_batch(device->stream[stream], count, batch, 0) != CUDA_SUCCESS)
            return false;
    }
    return true;
}

/* A thread for each flag. An acquiring load would empty the multiprocessor's cache at each turn, so only the last is
 * one. The wait has no limit of its own, which a suspended job would outlast: the watchdog ends the process. */
static __global__ void signal_kernel(const __grid_constant__ flag_list list, int n_raised)
{
    uint32_t *const flag = list.flag[threadIdx.x];
    if ((int)threadIdx.x < n_raised)
        __nv_atomic_store_n(flag, 1, __NV_ATOMIC_RELEASE, __NV_THREAD_SCOPE_SYSTEM);
    __syncthreads();
    if ((int)threadIdx.x < n_raised)
        return;
    while (__nv_atomic_load_n(flag, __NV_ATOMIC_RELAXED, __NV_THREAD_SCOPE_SYSTEM) != 1)
        continue;
    if (__nv_atomic_load_n(flag, __NV_ATOMIC_ACQUIRE, __NV_THREAD_SCOPE_SYSTEM))
        __nv_atomic_store_n(flag, 0, __NV_ATOMIC_RELAXED, __NV_THREAD_SCOPE_SYSTEM);
}

/* A graph replays the values that it captured, so flags are set and cleared instead of incremented. */
bool signal_peers(ts_device *device, ts_stream stream, uint32_t *const *flags, int n_raised, int n_awaited,
                  bool may_spin)
{
    if (!may_spin || n_raised + n_awaited > MOST_SPUN_FLAGS)
        return signal_by_stream(device, stream, flags, n_raised, n_awaited);
    flag_list list = {};
    for (int k = 0; k < n_raised + n_awaited; k++)
        list.flag[k] = flags[k];
    signal_kernel<<<1, n_raised + n_awaited, 0, device->stream[stream]>>>(list, n_raised);
    return cudaPeekAtLastError() == cudaSuccess;
}
