/* Captured sequences of steps. They are valid until a pointer or capacity of the domain or the lists changes. */
#include "gpu/device.cuh"

#include <string.h>

/* Relaxed, since a script makes one stream's stretch ready to run while the others are still being captured. */
void begin_stream_capture(ts_device *device, ts_stream stream)
{
    succeeded(device, cudaStreamBeginCapture(device->stream[stream], cudaStreamCaptureModeRelaxed), "capturing steps");
}

cudaGraphExec_t end_stream_capture(ts_device *device, ts_stream stream)
{
    cudaGraph_t graph = NULL;
    cudaGraphExec_t runnable = NULL;
    size_t nodes = 0;
    if (succeeded(device, cudaStreamEndCapture(device->stream[stream], &graph), "capturing steps") &&
        succeeded(device, cudaGraphGetNodes(graph, NULL, &nodes), "capturing steps") && nodes > 0)
        succeeded(device, cudaGraphInstantiate(&runnable, graph, cudaGraphInstantiateFlagUseNodePriority),
                  "capturing steps");
    if (graph)
        cudaGraphDestroy(graph);
    return runnable;
}

/* The graphs are kept in the order of their last use, the latest first. */
static void forget_oldest_graph(ts_device *device)
{
    const captured_steps &oldest = device->graphs[--device->n_graphs];
    if (oldest.graph)
        cudaGraphExecDestroy(oldest.graph);
    else
        destroy_script(oldest.with_tasks);
}

void forget_graphs(ts_device *device)
{
    while (device->n_graphs)
        forget_oldest_graph(device);
}

/* Puts the steps first, ahead of the `n_newer` that were before them. */
static void launch(ts_device *device, captured_steps steps, int n_newer)
{
    memmove(device->graphs + 1, device->graphs, (size_t)n_newer * sizeof steps);
    device->graphs[0] = steps;
    device->has_launched_graph = true;
    if (steps.graph)
        succeeded(device, cudaGraphLaunch(steps.graph, device->stream[TS_MAIN_STREAM]), "launching steps");
    else
        play_script(device, steps.with_tasks);
}

bool replay_graph(ts_device *device, const ts_domain *domain, uint64_t key)
{
    if (memcmp(domain, &device->captured_domain, sizeof *domain) != 0) {
        forget_graphs(device);
        memcpy(&device->captured_domain, domain, sizeof *domain);
    }
    for (int i = 0; i < device->n_graphs; i++)
        if (device->graphs[i].key == key) {
            launch(device, device->graphs[i], i);
            return true;
        }
    return false;
}

void begin_graph(ts_device *device, bool with_tasks)
{
    if (device->n_graphs == MAX_GRAPHS)
        forget_oldest_graph(device);
    if (with_tasks)
        begin_script(device);
    else
        begin_stream_capture(device, TS_MAIN_STREAM);
}

void end_graph(ts_device *device, uint64_t key)
{
    captured_steps steps = {key, NULL, end_script(device)};
    if (!steps.with_tasks)
        steps.graph = end_stream_capture(device, TS_MAIN_STREAM);
    if (steps.graph || steps.with_tasks)
        launch(device, steps, device->n_graphs++);
}
