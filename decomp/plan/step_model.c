#include "decomp/plan/step_model.h"

/* The fraction of the mesh's kernel time that overlaps with the pairs, as measured on one GPU. */
static const double HIDDEN_MESH_FRACTION = 1.0 / 3;

/* What a GPU's pairs take longer for each halo atom among its atoms, since rows beside the halo are short. */
static const double HALO_ROW_COST = 0.4;

/* A kernel that starts beside the pairs waits for room. This is its latency over that on an idle GPU. */
static const double CROWDED_LAUNCH = 3;

/* The relative cost of an EAM list entry in a pure metal, where the kernels need not look up curves by type. */
static const double PURE_METAL_FRACTION = 0.7;

/* Kernels that follow one another: spreading, the transforms, the solve and gathering; or with the bricks' moves. */
enum { MESH_KERNELS = 9, PENCIL_MESH_KERNELS = 10 };
/* A rebuild waits this many times for its neighbours, and this many for a sum over all ranks. */
enum { REBUILD_EXCHANGES = 6, REBUILD_SUMS = 6 };

static void raise_to(double *most, double value)
{
    *most = fmax(*most, value);
}

static void raise_flow(ts_flow *most, ts_flow flow)
{
    raise_to(&most->bytes, flow.bytes);
    raise_to(&most->messages, flow.messages);
}

void ts_take_most(ts_rank_load *most, const ts_rank_load *load)
{
    most->density = load->atoms > most->atoms ? load->density : most->density;
    most->links = load->links;
    raise_to(&most->atoms, load->atoms);
    raise_to(&most->sent_atoms, load->sent_atoms);
    raise_to(&most->halo_atoms, load->halo_atoms);
    for (int distribution = 0; distribution < TS_MESH_DISTRIBUTIONS; distribution++)
        raise_to(&most->mesh_points[distribution], load->mesh_points[distribution]);
    for (int way = 0; way < 2; way++) {
        raise_flow(&most->halo[way], load->halo[way]);
        for (int move = 0; move < 3; move++)
            raise_flow(&most->mesh[move][way], load->mesh[move][way]);
    }
}

/* A rank receives on the way back what it sent on the way out, so each way takes as long as the larger flow. */
static double there_and_back(ts_network network, const ts_flow flow[2], double scale)
{
    const double messages = fmax(flow[0].messages, flow[1].messages);
    if (messages == 0)
        return 0;
    return 2 * (network.latency_us + network.message_us * (messages - 1) +
                scale * fmax(flow[0].bytes, flow[1].bytes) / network.bytes_per_us);
}

static double list_entries(const ts_division *division, const ts_rank_load *load, int level)
{
    const ts_list_schedule *lists = &division->lists;
    return lists->cutoff_nm > 0 ? load->atoms * ts_list_entries_an_atom(load->density, lists->radius_nm[level]) : 0;
}

static double pair_time(const ts_workload *work, const ts_division *division, const ts_rank_load *load)
{
    const ts_step_costs *c = &work->costs->step;
    const ts_pair_potential *potential = &work->tables->potential;
    const bool has_charges = work->charges.sum_squares > 0 && work->settings->coulomb != TS_COULOMB_NONE;
    const double analytic = has_charges ? c->ewald_entry : c->lj_entry;
    if (isinf(potential->analytic_reach2))
        return load->atoms * work->totals.atoms * c->eam_entry / TS_CLUSTER;
    const double eam_passes = TS_IS_PURE(*work->tables) ? 2 * PURE_METAL_FRACTION : 2;
    const double passes = potential->tabulated == TS_EAM ? eam_passes : potential->tabulated != TS_NOT_TABULATED;
    const double pairs = load->atoms * load->density * 2 * TS_PI / 3 * pow(division->ewald.cutoff_nm, 3);
    const double extra_terms = work->has_mesh ? division->ewald.terms - TS_EWALD_SHORT : 0;
    return list_entries(division, load, TS_PRUNED) *
               ((potential->analytic_reach2 > 0) * analytic + passes * c->eam_entry / 2) +
           pairs * extra_terms * work->costs->ewald.per_pair_term * c->ewald_unit;
}

static double list_time(const ts_workload *work, const ts_division *division, const ts_rank_load *load,
                        ts_network network)
{
    const ts_list_costs *c = &work->costs->lists;
    const int sharers = work->gpu_ranks;
    const int *every = division->lists.every;
    const double searched = list_entries(division, load, TS_SEARCHED);
    const double rebuild =
        sharers * (c->search * searched + c->rebuild_atom * (load->atoms + load->halo_atoms)) + c->rebuild_latency;
    const double waits = division->ranks > 1 ? REBUILD_EXCHANGES + REBUILD_SUMS * log2(division->ranks) : 0;
    return work->costs->step.list_unit *
               ((sharers * c->prune * searched + c->prune_latency) / every[TS_PRUNED] + rebuild / every[TS_SEARCHED]) +
           waits * network.latency_us / every[TS_SEARCHED];
}

static double mesh_time(const ts_workload *work, const ts_division *division, const ts_rank_load *load)
{
    const ts_ewald_costs *c = &work->costs->ewald;
    const double *points = load->mesh_points;
    const double transformed = (points[TS_REAL_X_PENCILS] + 2 * points[TS_Y_PENCILS] + 2 * points[TS_Z_PENCILS]) / 3;
    return work->costs->step.ewald_unit *
           (c->per_stencil_point * load->atoms * pow(division->ewald.order, 3) + c->per_mesh_point * transformed);
}

/* Every distribution of the mesh is packed and unpacked once; the Y pencils twice. On a GPU the transforms do that for
 * the transposes. */
static double mesh_packing_bytes(const ts_workload *work, const ts_division *division, const ts_rank_load *load)
{
    const double *points = load->mesh_points;
    const double transposed = 2 * (points[TS_X_PENCILS] + 2 * points[TS_Y_PENCILS] + points[TS_Z_PENCILS]);
    const double reals = points[TS_BRICKS] + points[TS_REAL_X_PENCILS] + (work->costs->has_streams ? 0 : transposed);
    return division->has_pencils ? 2 * reals * sizeof(ts_real) : 0;
}

/* The forces take as long as the longest of three paths: all the kernels, the halo's stream, and the mesh's. */
static double overlapped_forces(const ts_workload *work, const ts_division *division, const ts_rank_load *load,
                                const ts_step_time *t, double mesh_packing)
{
    const double launch = work->costs->step.launch;
    const int rounds = work->tables->potential.tabulated == TS_EAM ? 2 : 1;
    const double all =
        t->pairs + t->bonded + (1 - HIDDEN_MESH_FRACTION) * t->mesh + t->packing + launch * (2 * rounds - 1);
    const double halo_pairs = t->pairs * load->halo_atoms / (load->atoms + load->halo_atoms);
    const int halo_kernels = load->links ? 6 * rounds - 1 + (work->tables->system_terms > 0) : 0;
    const double halo_work = halo_pairs + t->bonded + t->packing - mesh_packing;
    const double halo = load->links ? launch * halo_kernels + halo_work + t->halo_messages : 0;
    /* The mesh's messages go after the positions and before the forces, which only spreading and gathering hide. */
    const double unhidden_halo = fmax(0, t->halo_messages - t->mesh / 2);
    const double mesh = !work->has_mesh
                            ? 0
                            : launch * (division->has_pencils ? CROWDED_LAUNCH * PENCIL_MESH_KERNELS : MESH_KERNELS) +
                                  t->mesh + mesh_packing + t->mesh_messages + unhidden_halo;
    return fmax(all + HALO_ROW_COST * halo_pairs + launch * halo_kernels, fmax(halo, mesh));
}

ts_step_time ts_model_step(const ts_workload *work, const ts_division *division, const ts_rank_load *load,
                           ts_network network)
{
    const int sharers = work->gpu_ranks;
    const ts_step_costs *c = &work->costs->step;
    const double atom_fraction = load->atoms / work->totals.atoms, slowness = sharers * BY_PRECISION(1, 2);
    const int rounds = work->tables->potential.tabulated == TS_EAM ? 2 : 1;
    const double packed_byte = sharers * c->moved_byte;
    const double mesh_packing = packed_byte * mesh_packing_bytes(work, division, load);
    ts_step_time t = {
        .pairs = slowness * pair_time(work, division, load),
        .bonded = slowness * c->bonded_term * atom_fraction * (double)work->tables->system_terms,
        .mesh = slowness * mesh_time(work, division, load),
        .integration = sharers * (c->atom * load->atoms + c->constraint * atom_fraction * work->totals.constraints),
        .lists = list_time(work, division, load, network),
        .packing = packed_byte * 2 * (load->sent_atoms + load->halo_atoms) * ts_halo_atom_bytes(work) + mesh_packing,
        .halo_messages = rounds * there_and_back(network, load->halo, ts_halo_atom_bytes(work) / rounds)};
    for (int move = 0; move < 3; move++)
        t.mesh_messages += there_and_back(network, load->mesh[move], 1);
    const double forces = work->costs->has_streams
                              ? overlapped_forces(work, division, load, &t, mesh_packing)
                              : t.pairs + t.bonded + t.mesh + t.packing + t.halo_messages + t.mesh_messages;
    t.step = forces + c->launch + t.integration + t.lists;
    return t;
}
