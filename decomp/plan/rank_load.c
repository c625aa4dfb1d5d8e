#include "decomp/plan/rank_load.h"

ts_halo_shape ts_halo_of(const ts_workload *work, const ts_division *division)
{
    const ts_domain_grid grid = {.count = {division->domains[0], division->domains[1], division->domains[2]}};
    const double reach_nm = fmax(division->lists.radius_nm[TS_SEARCHED], TS_FIRST_BONDED_REACH_NM);
    return ts_shape_halo(&grid, &work->box, work->settings->periodic, reach_nm, work->totals.group_radius_nm,
                         work->settings->loopback);
}

/* The fraction of all atoms that a rank owns below the limits. It is exact for slabs, and rough for droplets. */
static double owned_fraction(const ts_domain_grid *grid, const ts_density_profile *profile, int rank,
                             const double limit[3])
{
    int cell[3];
    ts_domain_of_rank(grid->count, rank, cell);
    double fraction = 1;
    for (int axis = 0; axis < 3; axis++)
        fraction *= ts_profile_fraction(profile, axis, ts_border(grid, axis, cell[axis]),
                                        fmin(ts_border(grid, axis, cell[axis] + 1), limit[axis]));
    return fraction;
}

/* The local density at the atoms, divided by the mean, from layers as thick as the halo's depth. */
static double crowding(const ts_halo_shape *halo, const ts_density_profile *profile, int rank)
{
    enum { MOST_LAYERS = 32 };
    int cell[3];
    ts_domain_of_rank(halo->grid.count, rank, cell);
    double product = 1;
    for (int axis = 0; profile && axis < 3; axis++) {
        const double low = ts_border(&halo->grid, axis, cell[axis]);
        const double width = ts_border(&halo->grid, axis, cell[axis] + 1) - low;
        const int layers = (int)fmin(fmax(width / halo->depth[axis], 1), MOST_LAYERS);
        double sum = 0, squares = 0;
        for (int i = 0; i < layers; i++) {
            const double fraction =
                ts_profile_fraction(profile, axis, low + width * i / layers, low + width * (i + 1) / layers);
            sum += fraction;
            squares += fraction * fraction;
        }
        product *= sum > 0 ? squares * layers / (sum * width) : 1;
    }
    return product;
}

static void add_message(ts_flow *flow, double bytes)
{
    flow->bytes += bytes;
    flow->messages += bytes > 0;
}

/* A link that goes round the box leads to the rank of a shorter one, and shares its message. */
static bool repeats_peer(const ts_halo_shape *halo, int link)
{
    const int *count = halo->grid.count;
    int offset[3];
    ts_domain_of_rank((int[3]){halo->shells[0] + 1, halo->shells[1] + 1, halo->shells[2] + 1}, link + 1, offset);
    return offset[0] >= count[0] || offset[1] >= count[1] || offset[2] >= count[2];
}

void ts_load_atoms(const ts_workload *work, const ts_halo_shape *halo, const ts_density_profile *profile, int rank,
                   ts_rank_load *load)
{
    const double atoms = work->totals.atoms;
    const bool loopback = work->settings->loopback;
    load->atoms = atoms * owned_fraction(&halo->grid, profile, rank, (double[3]){1, 1, 1});
    load->density = atoms / ts_box_volume(&work->box) * crowding(halo, profile, rank);
    load->links = halo->n_links;
    for (int i = 0; i < halo->n_links; i++) {
        const ts_link link = ts_link_of(halo, rank, i);
        const ts_flow before[2] = {load->halo[0], load->halo[1]};
        const double sent = atoms * owned_fraction(&halo->grid, profile, rank, link.limit);
        const double received =
            link.from == TS_NO_DOMAIN
                ? 0
                : atoms * owned_fraction(&halo->grid, profile, link.from, ts_link_of(halo, link.from, i).limit);
        load->sent_atoms += sent;
        load->halo_atoms += received;
        add_message(&load->halo[0], link.to != rank || loopback ? sent : 0);
        add_message(&load->halo[1], link.from != rank || loopback ? received : 0);
        for (int way = 0; way < 2 && repeats_peer(halo, i); way++)
            load->halo[way].messages = fmax(before[way].messages, loopback);
    }
}

void ts_list_brick_runs(const ts_workload *work, const ts_division *division, ts_mesh_run *runs)
{
    const ts_domain_grid grid = ts_halo_of(work, division).grid;
    const double margin_nm = ts_brick_margin_nm(division->lists.displacement_limit_nm, work->totals.group_radius_nm);
    for (int axis = 0, stride = 1; axis < 3; stride *= grid.count[axis++])
        for (int cell = 0; cell < grid.count[axis]; cell++) {
            const ts_brick brick =
                ts_brick_of(&grid, &work->box, division->ewald.grid, division->ewald.order, margin_nm, cell * stride);
            *runs++ = (ts_mesh_run){brick.first[axis], brick.count[axis]};
        }
}

/* Either run may wrap. */
static int overlap(ts_mesh_run a, ts_mesh_run b, int period)
{
    int points = 0;
    for (int first = a.first - period; first <= a.first + period; first += period) {
        const int low = first > b.first ? first : b.first;
        const int high = first + a.count < b.first + b.count ? first + a.count : b.first + b.count;
        points += high > low ? high - low : 0;
    }
    return points;
}

typedef struct {
    const ts_division *division;
    const ts_mesh_run *brick_runs[3];
} mesh_view;

static ts_mesh_run run_of(const mesh_view *view, ts_mesh_distribution distribution, int rank, int axis)
{
    if (distribution == TS_BRICKS) {
        int cell[3];
        ts_domain_of_rank(view->division->domains, rank, cell);
        return view->brick_runs[axis][cell[axis]];
    }
    const ts_brick pencil = ts_pencil_of(view->division->ewald.grid, view->division->pencils, distribution, rank);
    return (ts_mesh_run){pencil.first[axis], pencil.count[axis]};
}

/* Counts in `parts` the parts of a distribution that a run overlaps along an axis, and returns the points of
 * overlap. */
static double meet(const mesh_view *view, ts_mesh_run run, ts_mesh_distribution distribution, int axis, double *parts)
{
    const ts_division *d = view->division;
    const int whole = ts_pencil_axis(distribution), side = axis - (axis > whole);
    const int n = distribution == TS_BRICKS ? d->domains[axis] : axis == whole ? 1 : d->pencils[side];
    double points = 0;
    for (int i = 0; i < n; i++) {
        const ts_mesh_run other = distribution == TS_BRICKS
                                      ? view->brick_runs[axis][i]
                                      : run_of(view, distribution, side ? i * d->pencils[0] : i, axis);
        const int shared = overlap(run, other, d->ewald.grid[axis]);
        points += shared;
        *parts += shared > 0;
    }
    return points;
}

/* Every distribution is a product of runs along the axes, so the overlap of two is a product too. */
static ts_flow flow_between(const mesh_view *view, ts_mesh_distribution from, ts_mesh_distribution to, int rank)
{
    double points = 1, peers = 1, kept = 1;
    for (int axis = 0; axis < 3; axis++) {
        const ts_mesh_run own = run_of(view, from, rank, axis);
        double parts = 0;
        points *= meet(view, own, to, axis, &parts);
        peers *= parts;
        kept *= overlap(own, run_of(view, to, rank, axis), view->division->ewald.grid[axis]);
    }
    kept = view->division->ranks == 1 ? 0 : kept; /* one rank sends only under loopback */
    return (ts_flow){(points - kept) * (from >= TS_X_PENCILS ? 2 : 1) * sizeof(ts_real), peers - (kept > 0)};
}

void ts_load_mesh(const ts_division *division, const ts_mesh_run *brick_runs, int rank, ts_rank_load *load)
{
    static const ts_mesh_distribution MOVES[3][2] = {
        {TS_BRICKS, TS_REAL_X_PENCILS}, {TS_X_PENCILS, TS_Y_PENCILS}, {TS_Y_PENCILS, TS_Z_PENCILS}};
    const int *domains = division->domains;
    const mesh_view view = {division, {brick_runs, brick_runs + domains[0], brick_runs + domains[0] + domains[1]}};
    for (ts_mesh_distribution distribution = TS_BRICKS; distribution < TS_MESH_DISTRIBUTIONS; distribution++) {
        load->mesh_points[distribution] = 1;
        for (int axis = 0; axis < 3; axis++)
            load->mesh_points[distribution] *= run_of(&view, distribution, rank, axis).count;
    }
    for (int move = 0; move < 3 && division->has_pencils; move++)
        for (int way = 0; way < 2; way++)
            load->mesh[move][way] = flow_between(&view, MOVES[move][way], MOVES[move][1 - way], rank);
}

double ts_halo_atom_bytes(const ts_workload *work)
{
    return (double)sizeof(ts_halo_xyz) +
           (work->tables->potential.tabulated == TS_EAM ? (double)sizeof(ts_accumulator) : 0);
}

ts_flow ts_sent_a_step(const ts_workload *work, const ts_rank_load *load)
{
    ts_flow all = {0};
    for (int way = 0; way < 2; way++) {
        all.bytes += load->halo[way].bytes * ts_halo_atom_bytes(work);
        all.messages += load->halo[way].messages * (work->tables->potential.tabulated == TS_EAM ? 2 : 1);
        for (int move = 0; move < 3; move++) {
            all.bytes += load->mesh[move][way].bytes;
            all.messages += load->mesh[move][way].messages;
        }
    }
    return all;
}
