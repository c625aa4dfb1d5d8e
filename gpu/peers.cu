/* Other ranks' memory through CUDA IPC, and the flags that order streams across processes. A kernel that spins is the
 * quicker way to wait for a flag, but would stall ranks that take turns on one GPU; there the stream itself waits. */
#include "gpu/device.cuh"

#include <cuda.h>
#include <string.h>

static_assert(sizeof(cudaIpcMemHandle_t) == sizeof(ts_memory_handle), "a handle travels as bytes");

enum { MOST_OPERATIONS = 192, MOST_SPUN_FLAGS = 32, TURNS_A_LOOK = 1024 };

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
    int options = 0;
    went_well(cudaDeviceGetAttribute(&options, cudaDevAttrCanFlushRemoteWrites, device->index));
    device->flushes_remote_writes = options;
    if (succeeded(device, cudaMallocHost((void **)&device->has_given_up, sizeof(uint32_t)), "starting"))
        *device->has_given_up = 0;
}

void check_peers(ts_device *device)
{
    if (device->error.status != TS_OK || !*device->has_given_up)
        return;
    ts_fail(&device->error, TS_FAILED, NULL, "the GPU has waited for another rank's for twice parallel.timeout");
    ts_advise(&device->error, "check the other ranks, and restart from the last checkpoint");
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

static __device__ uint64_t now_ns()
{
    uint64_t time;
    asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(time));
    return time;
}

/* An acquiring load would empty the multiprocessor's cache at each turn. Once one wait has failed, all do. */
static __device__ void spin(uint32_t *flag, uint64_t patience_ns, volatile uint32_t *has_given_up)
{
    const uint64_t began = now_ns();
    for (unsigned turn = 1; __nv_atomic_load_n(flag, __NV_ATOMIC_RELAXED, __NV_THREAD_SCOPE_SYSTEM) != 1; turn++)
        if (turn % TURNS_A_LOOK == 0 && (*has_given_up || now_ns() - began > patience_ns)) {
            *has_given_up = 1;
            return;
        }
    if (__nv_atomic_load_n(flag, __NV_ATOMIC_ACQUIRE, __NV_THREAD_SCOPE_SYSTEM))
        __nv_atomic_store_n(flag, 0, __NV_ATOMIC_RELAXED, __NV_THREAD_SCOPE_SYSTEM);
}

/* A thread for each flag. */
static __global__ void signal_kernel(const __grid_constant__ flag_list list, int n_raised, uint64_t patience_ns,
                                     volatile uint32_t *has_given_up)
{
    uint32_t *const flag = list.flag[threadIdx.x];
    if ((int)threadIdx.x < n_raised)
        __nv_atomic_store_n(flag, 1, __NV_ATOMIC_RELEASE, __NV_THREAD_SCOPE_SYSTEM);
    __syncthreads();
    if ((int)threadIdx.x >= n_raised)
        spin(flag, patience_ns, has_given_up);
}

/* A graph replays the values that it captured, so flags are set and cleared instead of incremented. */
bool signal_peers(ts_device *device, ts_stream stream, uint32_t *const *flags, int n_raised, int n_awaited,
                  double spin_s)
{
    if (spin_s == 0 || n_raised + n_awaited > MOST_SPUN_FLAGS)
        return signal_by_stream(device, stream, flags, n_raised, n_awaited);
    flag_list list = {};
    for (int k = 0; k < n_raised + n_awaited; k++)
        list.flag[k] = flags[k];
    signal_kernel<<<1, n_raised + n_awaited, 0, device->stream[stream]>>>(list, n_raised, (uint64_t)(1e9 * spin_s),
                                                                          device->has_given_up);
    return cudaPeekAtLastError() == cudaSuccess;
}
