/* CUDA graphs of sequences of steps. They are valid until a pointer or capacity of the domain or the lists changes. */
#include "gpu/device.cuh"

#include <string.h>

void forget_graphs(ts_device *device)
{
    for (int i = 0; i < device->n_graphs; i++)
        cudaGraphExecDestroy(device->graphs[i].graph);
    device->n_graphs = 0;
}

static void launch(ts_device *device, cudaGraphExec_t graph)
{
    succeeded(device, cudaGraphLaunch(graph, device->stream[TS_MAIN_STREAM]), "launching steps");
}

bool replay_graph(ts_device *device, const ts_domain *domain, uint64_t key)
{
    if (memcmp(domain, &device->captured_domain, sizeof *domain) != 0) {
        forget_graphs(device);
        memcpy(&device->captured_domain, domain, sizeof *domain);
    }
    for (int i = 0; i < device->n_graphs; i++)
        if (device->graphs[i].key == key) {
            launch(device, device->graphs[i].graph);
            return true;
        }
    return false;
}

void begin_graph(ts_device *device)
{
    if (device->n_graphs == MAX_GRAPHS)
        forget_graphs(device);
    succeeded(device, cudaStreamBeginCapture(device->stream[TS_MAIN_STREAM], cudaStreamCaptureModeThreadLocal),
              "capturing steps");
}

void end_graph(ts_device *device, uint64_t key)
{
    cudaGraph_t graph = NULL;
    cudaGraphExec_t runnable = NULL;
    if (succeeded(device, cudaStreamEndCapture(device->stream[TS_MAIN_STREAM], &graph), "capturing steps") &&
        succeeded(device, cudaGraphInstantiate(&runnable, graph, cudaGraphInstantiateFlagUseNodePriority),
                  "capturing steps")) {
        device->graphs[device->n_graphs++] = {key, runnable};
        launch(device, runnable);
    }
    if (graph)
        cudaGraphDestroy(graph);
}
