#include "src/device/costs.h"

#include "src/cpu/transform.h"
#include "src/model/settings.h"

/* The Ewald and list costs are from solvated protein. The first are in ns, and a list entry takes 6. */
const ts_costs ts_cpu_costs = {
    .device = "cpu",
    .measured_on = "one Zen 4 core with AVX-512",
    .ewald = {.per_stencil_point = 0.2,
              .per_mesh_point = 7,
              .per_pair_term = 0.053,
              .length_penalty = ts_cpu_length_penalty},
    .lists = {.prune = 0.3, .search = 1.2, .rebuild_atom = 100, .rebuild_latency = 0, .prune_latency = 0},
    .step = {.list_unit = 6e-3,
             .ewald_unit = 1e-3,
             .lj_entry = 6e-3,
             .ewald_entry = 6e-3,
             .eam_entry = 3e-2,
             .bonded_term = 1e-2,
             .atom = 1e-2,
             .constraint = 3e-2,
             .moved_byte = 2e-4},
    .networks = {{2, 3e3, 1}, {2, 3e3, 1}, {2, 3e3, 1}, {2, 3e3, 1}},
    .longer_cutoff = {.least_gain = 0.2, .most_bytes = 1e9}, /* the model promises a tenth more than is measured */
    .list_entry_bytes = BY_PRECISION(22, 44),
};

static double cufft_length_penalty(int length)
{
    return length % 2 ? 1.3 : 1;
}

/* The step's costs are the kernel times of docs/performance.md over their counts. */
const ts_costs ts_gpu_costs = {
    .device = "gpu",
    .measured_on = "one H100",
    .ewald = {.per_stencil_point = 1.5e-6,
              .fewest_atoms = 3e4,
              .per_mesh_point = 3e-5,
              .odd_x = 10,
              .per_pair_term = 1e-7,
              .length_penalty = cufft_length_penalty},
    .lists = {.prune = 0.5,
              .search = 2,
              .rebuild_atom = 60,
              .rebuild_latency = 2e7,
              .prune_latency = 3e5,
              .spared = TS_IS_REPRODUCIBLE ? 0.7 : 0},
    .step = {.list_unit = 1.25e-5,
             .ewald_unit = 1,
             .lj_entry = 1.2e-5,
             .ewald_entry = 1.25e-5,
             .eam_entry = 5.3e-5,
             .bonded_term = 3.4e-5,
             .atom = 5.5e-5,
             .constraint = 2.3e-5,
             .moved_byte = 1e-6,
             .launch = 2.5},
    .networks = {[TS_NODE_LINKS] = {5, 150e3, 0},
                 [TS_DIRECT_NETWORK] = {10, 25e3, 1},
                 [TS_STAGED_IN_NODE] = {15, 7e3, 10},
                 [TS_STAGED_NETWORK] = {20, 4e3, 3}},
    .longer_cutoff = {.least_gain = 0.05, .most_bytes = 5e9},
    .has_streams = true,
    .list_entry_bytes = TS_IS_REPRODUCIBLE ? 27 : 18,
};

ts_network ts_expected_network(const ts_costs *costs, const ts_settings *settings, int ranks, int node_ranks)
{
    const int posed = settings->posed_node_ranks;
    const bool is_one_node = ranks <= (posed && posed < node_ranks ? posed : node_ranks);
    if (settings->transport == TS_TRANSPORT_HOST)
        return costs->networks[is_one_node ? TS_STAGED_IN_NODE : TS_STAGED_NETWORK];
    const bool has_peers = settings->transport == TS_TRANSPORT_AUTO || settings->transport == TS_TRANSPORT_PEER;
    return costs->networks[is_one_node && has_peers ? TS_NODE_LINKS : TS_DIRECT_NETWORK];
}
