#include "decomp/pme.h"

#include "decomp/pencils.h"
#include "decomp/zone_grids.h"
#include "src/device/box_forms.h"
#include "src/lists/list_schedule.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_SORTING_TILES = 600 }; /* along an axis, for the keys to fit 32 bits */

struct ts_pme {
    ts_decomposition *dd;
    ts_influence influence, *device_influence; /* the tables of both are on the device */
    ts_pencils pencils;
};

static void upload_influence(ts_pme *pme, const ts_ewald_plan *plan, ts_error *err)
{
    ts_mesh *mesh = &pme->dd->domain.mesh;
    const int *count = mesh->spectrum.count;
    const size_t modes = (size_t)count[0] * (size_t)count[1] * (size_t)count[2];
    ts_processor *p = pme->dd->processor;
    ts_influence tables;
    TS_RESERVE(p, mesh->weight, modes);
    TS_RESERVE(p, mesh->slope, modes);
    if (ts_influence_create(plan, &pme->dd->box, &mesh->spectrum, &tables, err) == TS_OK) {
        pme->influence.kappa_per_m = tables.kappa_per_m;
        pme->influence.n_samples = tables.n_samples;
        ts_upload(p, &pme->influence.samples, tables.samples, (size_t)tables.n_samples * sizeof *tables.samples);
        ts_upload(p, &pme->influence.modes, tables.modes, (size_t)tables.n_modes * sizeof *tables.modes);
    }
    ts_influence_release(&tables);
}

/* Without PME, a tile is two clusters of a column, so that the atoms' order is nearly that of their slots. */
static int sorting_length(const ts_decomposition *dd, int axis)
{
    const double cluster_nm = ts_cluster_edge(ts_local_density(dd));
    const double tiles = round(ts_box_width(&dd->box, axis) / cluster_nm / (axis ? 1 : 2));
    return TS_TILE * (int)fmin(fmax(tiles, 1), MOST_SORTING_TILES);
}

#ifdef TS_REPRODUCIBLE
/* The rounder (see quanta.h) for spread charges. The bricks are summed in ts_real, so the exact range must cover the
 * most that a point can collect: a few of the largest charges and many average ones, all of one sign. */
static ts_real charge_rounder(const ts_decomposition *dd, const int grid[3])
{
    const ts_totals *totals = &dd->totals;
    const double crowd = fmax(32 / totals->atoms, 4 / ((double)grid[0] * grid[1] * grid[2]));
    const double most = dd->tables->charge_unit * (4 * totals->largest_charge + crowd * totals->absolute_charge);
    return (ts_real)(0.75 * exp2(ceil(log2(most))));
}
#endif

static void lay_brick(ts_decomposition *dd)
{
    ts_mesh *mesh = &dd->domain.mesh;
    const ts_mesh_part brick = ts_brick_part(dd, dd->comm->rank);
    for (int axis = 0; axis < 3; axis++) {
        mesh->first[axis] = brick.first[axis];
        mesh->extent[axis] = brick.count[axis];
        mesh->tiles[axis] = (brick.count[axis] + TS_TILE - 1) / TS_TILE;
    }
}

void ts_fit_sorting_tiles(ts_decomposition *dd)
{
    ts_mesh *mesh = &dd->domain.mesh;
    if (mesh->order)
        return;
    for (int axis = 0; axis < 3; axis++)
        mesh->grid[axis] = sorting_length(dd, axis);
    lay_brick(dd);
}

static void describe_mesh(ts_decomposition *dd, const ts_ewald_plan *plan)
{
    ts_mesh *mesh = &dd->domain.mesh;
    mesh->order = plan->order;
    mesh->has_margins = ts_is_distributed(dd);
    mesh->largest_charge = (ts_real)(dd->totals.largest_charge * dd->tables->charge_unit);
    ts_fit_sorting_tiles(dd);
    if (!plan->order)
        return;
    memcpy(mesh->grid, plan->grid, sizeof mesh->grid);
#ifdef TS_REPRODUCIBLE
    mesh->charge_rounder = charge_rounder(dd, mesh->grid);
#endif
    lay_brick(dd);
    TS_RESERVE(dd->processor, mesh->tile_start, mesh->tiles[0] * mesh->tiles[1] * mesh->tiles[2] + 1);
}

ts_status ts_pme_create(ts_decomposition *dd, ts_pme **out, ts_error *err)
{
    ts_pme *pme = *out = calloc(1, sizeof *pme);
    if (pme) {
        pme->dd = dd;
        ts_pencils_open(&pme->pencils, dd);
    } else {
        ts_out_of_memory(err, "the PME mesh");
    }
    return ts_agree(dd->comm, err);
}

ts_status ts_pme_set_plan(ts_pme *pme, const ts_ewald_plan *plan, ts_error *err)
{
    ts_decomposition *dd = pme->dd;
    dd->domain.mesh_edition++;
    describe_mesh(dd, plan);
    if (plan->order)
        ts_pencils_plan(&pme->pencils, err);
    if (plan->order && err->status == TS_OK)
        upload_influence(pme, plan, err);
    TS_TRY(ts_decomposition_agree(dd, err));
    ts_pme_follow_box(pme);
    return ts_decomposition_agree(dd, err);
}

void ts_pme_follow_box(ts_pme *pme)
{
    ts_decomposition *dd = pme->dd;
    ts_mesh *mesh = &dd->domain.mesh;
    if (mesh->order == 0)
        return;
    const ts_mesh_gradient gradient = mesh_gradient_of(&dd->geometry, mesh->grid);
    ts_upload(dd->processor, &mesh->gradient, &gradient, sizeof gradient);
    fit_influence_to_box(&pme->influence, mesh->grid, &dd->box);
    ts_upload(dd->processor, &pme->device_influence, &pme->influence, sizeof pme->influence);
    if (!dd->processor->out_of_memory)
        ts_pme_weigh_modes(pme, TS_MAIN_STREAM);
}

void *ts_pme_influence(const ts_pme *pme)
{
    return pme->device_influence;
}

void ts_pme_weigh_modes(ts_pme *pme, ts_stream stream)
{
    const int *count = pme->dd->domain.mesh.spectrum.count;
    ts_run_step_kernel(pme->dd, stream, TS_KERNEL_weigh_modes, (ts_launch){.buffer = pme->device_influence},
                       count[0] * count[1] * count[2]);
}

void ts_pme_destroy(ts_pme **pme)
{
    if (!*pme)
        return;
    ts_pencils_close(&(*pme)->pencils);
    free(*pme);
    *pme = NULL;
}

double ts_pme_traffic(const ts_pme *pme)
{
    double bytes = 0;
    for (int axis = 0; axis < 3; axis++)
        bytes += ts_exchange_traffic(&pme->pencils.move[axis].exchange);
    return bytes;
}

bool ts_pme_is_queued(const ts_pme *pme)
{
    const ts_redistribution *move = pme->pencils.move;
    return ts_exchange_is_queued(&move[0].exchange) && ts_exchange_is_queued(&move[1].exchange) &&
           ts_exchange_is_queued(&move[2].exchange);
}

void ts_pme_convolve(ts_pme *pme, ts_step_kernel solver, ts_launch launch)
{
    const ts_processor *p = pme->dd->processor;
    if (solver != TS_KERNEL_solve_modes_by_atom && pme->pencils.is_convolved_whole) {
        p->backend->convolve(p->device, TS_MESH_STREAM, &pme->dd->domain, solver == TS_KERNEL_solve_and_tally_modes);
        return;
    }
    if (solver == TS_KERNEL_solve_modes && pme->pencils.is_fused) {
        ts_pencils_convolve(&pme->pencils);
        return;
    }
    const int *count = pme->dd->domain.mesh.spectrum.count;
    ts_pencils_forward(&pme->pencils);
    ts_run_step_kernel(pme->dd, TS_MESH_STREAM, solver, launch, count[0] * count[1] * count[2]);
    ts_pencils_backward(&pme->pencils);
}
