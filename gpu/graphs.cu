/* Captured sequences of steps. They are valid until a pointer or capacity of the domain or the lists changes. */
#include "gpu/device.cuh"

#include <string.h>

/* Relaxed, since a script makes one stream's stretch ready to run while the others are still being captured. */
void begin_stream_capture(ts_device *device, ts_stream stream)
{
    succeeded(device, cudaStreamBeginCapture(device->stream[stream], cudaStreamCaptureModeRelaxed), "capturing steps");
}

/* Several times quicker than making it anew, but only for the same kernels in the same order. */
static bool update(cudaGraphExec_t outdated, cudaGraph_t graph)
{
    cudaGraphExecUpdateResultInfo outcome;
    if (cudaGraphExecUpdate(outdated, graph, &outcome) == cudaSuccess)
        return true;
    cudaGetLastError();
    return false;
}

cudaGraphExec_t end_stream_capture(ts_device *device, ts_stream stream, cudaGraphExec_t outdated)
{
    cudaGraph_t graph = NULL;
    cudaGraphExec_t runnable = NULL;
    size_t nodes = 0;
    if (succeeded(device, cudaStreamEndCapture(device->stream[stream], &graph), "capturing steps") &&
        succeeded(device, cudaGraphGetNodes(graph, NULL, &nodes), "capturing steps") && nodes > 0) {
        if (outdated && update(outdated, graph))
            runnable = outdated;
        else
            succeeded(device, cudaGraphInstantiate(&runnable, graph, cudaGraphInstantiateFlagUseNodePriority),
                      "capturing steps");
    }
    if (outdated && outdated != runnable)
        cudaGraphExecDestroy(outdated);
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

/* Those with NCCL's messages or the host's tasks hold more than kernels, so they are not kept for an update. */
void outdate_graphs(ts_device *device)
{
    bool keeps = !device->nccl;
    for (captured_steps *c = device->graphs; c < device->graphs + device->n_graphs; c++) {
        c->is_outdated = true;
        keeps = keeps && c->graph;
    }
    if (!keeps)
        forget_graphs(device);
}

/* Takes the outdated graph of that key out of the list, if there is one. */
static cudaGraphExec_t take_outdated(ts_device *device, uint64_t key)
{
    for (captured_steps *c = device->graphs; c < device->graphs + device->n_graphs; c++)
        if (c->key == key) {
            const cudaGraphExec_t graph = c->graph;
            memmove(c, c + 1, (size_t)(device->graphs + --device->n_graphs - c) * sizeof *c);
            return graph;
        }
    return NULL;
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
        outdate_graphs(device);
        memcpy(&device->captured_domain, domain, sizeof *domain);
    }
    for (int i = 0; i < device->n_graphs; i++)
        if (device->graphs[i].key == key && !device->graphs[i].is_outdated) {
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
        steps.graph = end_stream_capture(device, TS_MAIN_STREAM, take_outdated(device, key));
    if (steps.graph || steps.with_tasks)
        launch(device, steps, device->n_graphs++);
}
