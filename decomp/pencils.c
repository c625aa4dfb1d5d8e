#include "decomp/pencils.h"

#include <stdlib.h>
#include <string.h>

enum { SPARE_REALS = 16 }; /* padding that SIMD loads may read */

static const ts_mesh_distribution BEFORE_MOVE[3] = {TS_BRICKS, TS_X_PENCILS, TS_Y_PENCILS};
static const ts_mesh_distribution AFTER_MOVE[3] = {TS_REAL_X_PENCILS, TS_Y_PENCILS, TS_Z_PENCILS};

void ts_pencils_open(ts_pencils *pencils, ts_decomposition *dd)
{
    pencils->dd = dd;
    for (int axis = 0; axis < 3; axis++)
        pencils->move[axis].exchange = ts_new_exchange(dd, TS_MESH_STREAM, TS_TAG_MESH + axis);
}

static void destroy_transforms(ts_pencils *pencils)
{
    const ts_processor *p = pencils->dd->processor;
    for (int axis = 0; axis < 3; axis++)
        if (pencils->transform[axis])
            p->backend->destroy_transform(p->device, &pencils->transform[axis]);
}

void ts_pencils_close(ts_pencils *pencils)
{
    destroy_transforms(pencils);
    for (int axis = 0; axis < 3; axis++)
        ts_exchange_release(&pencils->move[axis].exchange);
}

ts_mesh_part ts_brick_part(const ts_decomposition *dd, int rank)
{
    const ts_mesh *mesh = &dd->domain.mesh;
    const double margin_nm = ts_brick_margin_nm(dd->domain.dynamics.displacement_limit_nm, dd->totals.group_radius_nm);
    const ts_brick brick = ts_brick_of(&dd->grid, &dd->box, mesh->grid, mesh->order, margin_nm, rank);
    ts_mesh_part part = {.fastest = 0};
    for (int axis = 0; axis < 3; axis++) {
        part.first[axis] = brick.first[axis];
        part.count[axis] = brick.count[axis];
        /* Loopback imitates one of many ranks, whose brick has a margin on both sides of its domain. */
        if (dd->layout.loopback && mesh->order)
            part.count[axis] += (int)fmin(
                2 * margin_nm / ts_box_width(&dd->box, axis) * mesh->grid[axis] + mesh->order + 1, mesh->grid[axis]);
    }
    ts_pack_strides(part.count, part.fastest, part.stride);
    return part;
}

/* The pencils are stored (X,Y,Z), (X,Y,Z), (Y,Z,X) and (Z,X,Y). */
static ts_mesh_part part_of(const ts_decomposition *dd, ts_mesh_distribution distribution, int rank)
{
    if (distribution == TS_BRICKS)
        return ts_brick_part(dd, rank);
    const ts_brick pencil = ts_pencil_of(dd->domain.mesh.grid, dd->pencils, distribution, rank);
    ts_mesh_part part = {.fastest = ts_pencil_axis(distribution)};
    memcpy(part.first, pencil.first, sizeof part.first);
    memcpy(part.count, pencil.count, sizeof part.count);
    ts_pack_strides(part.count, part.fastest, part.stride);
    return part;
}

static void reserve_array(ts_pencils *pencils, ts_mesh_distribution distribution, ts_window *array)
{
    const int64_t reals = ts_mesh_part_size(&pencils->mine[distribution]) * (distribution >= TS_X_PENCILS ? 2 : 1);
    ts_window_reserve(&pencils->dd->fabric, array, (size_t)(reals + SPARE_REALS) * sizeof(ts_real));
}

static void create_transform(ts_pencils *pencils, int axis, ts_transform_shape shape)
{
    ts_processor *p = pencils->dd->processor;
    if (shape.batch == 0)
        return;
    pencils->transform[axis] = p->backend->create_transform(p->device, &shape);
    p->out_of_memory = p->out_of_memory || !pencils->transform[axis];
}

static void create_whole_transform(ts_pencils *pencils)
{
    const int *grid = pencils->dd->domain.mesh.grid;
    create_transform(pencils, 0, (ts_transform_shape){true, 3, {grid[0], grid[1], grid[2]}, 1});
}

static void plan_lines(ts_pencils *pencils, int axis)
{
    ts_processor *p = pencils->dd->processor;
    const int length = pencils->dd->domain.mesh.grid[axis];
    if (!pencils->is_fused) {
        const int lines = (int)(ts_mesh_part_size(&pencils->mine[AFTER_MOVE[axis]]) / length);
        create_transform(pencils, axis, (ts_transform_shape){axis == 0, 1, {length}, lines});
        return;
    }
    ts_real roots[2 * TS_LONGEST_MESH_LINE];
    int32_t frequency[TS_LONGEST_MESH_LINE];
    ts_line_plan *kept = &pencils->lines[axis], plan = ts_plan_line(length, roots, frequency);
    plan.roots = kept->roots;
    plan.frequency = kept->frequency;
    *kept = plan;
    ts_upload(p, &kept->roots, roots, 2 * (size_t)length * sizeof *roots);
    ts_upload(p, &kept->frequency, frequency, (size_t)length * sizeof *frequency);
}

static void plan_move(ts_pencils *pencils, int axis, ts_mesh_part *before, ts_mesh_part *after, ts_error *err)
{
    const ts_decomposition *dd = pencils->dd;
    ts_mesh_move *from = pencils->move[axis].from;
    for (int rank = 0; rank < dd->comm->size; rank++) {
        before[rank] = part_of(dd, BEFORE_MOVE[axis], rank);
        after[rank] = part_of(dd, AFTER_MOVE[axis], rank);
    }
    reserve_array(pencils, AFTER_MOVE[axis], &pencils->array[AFTER_MOVE[axis]]);
    from[0].source = pencils->array[BEFORE_MOVE[axis]].memory;
    if (axis == 0)
        reserve_array(pencils, TS_REAL_X_PENCILS, &pencils->summed);
    from[0].target = axis ? &pencils->array[AFTER_MOVE[axis]] : &pencils->summed;
    from[0].adds = axis == 0;
    from[1].source = pencils->array[AFTER_MOVE[axis]].memory;
    from[1].target = axis ? &pencils->array[BEFORE_MOVE[axis]] : &pencils->potential;
    from[0].is_fused = from[1].is_fused = axis > 0 && pencils->is_fused;
    ts_redistribution_plan(&pencils->move[axis], (const ts_mesh_part *const[2]){before, after}, dd->domain.mesh.grid,
                           axis ? 2 : 1, err);
}

/* A single rank's brick is its real X pencil. */
static void plan_moves(ts_pencils *pencils, ts_error *err)
{
    const int ranks = pencils->dd->comm->size;
    ts_mesh_part *parts = calloc(2 * (size_t)ranks, sizeof *parts);
    if (!parts)
        ts_out_of_memory(err, "the PME mesh");
    ts_agree(pencils->dd->comm, err);
    for (int axis = 0; axis < 3 && parts && err->status == TS_OK; axis++) {
        plan_lines(pencils, axis);
        if (axis > 0 || ts_is_distributed(pencils->dd))
            plan_move(pencils, axis, parts, parts + ranks, err);
    }
    free(parts);
}

/* Whether to use the back end's fused transforms. A library's may round differently with the number of lines, so a
 * reproducible instance uses the fused ones even where they are slow. The planner refuses lines that are too long, but
 * a box may grow. */
static bool fuses(const ts_decomposition *dd, ts_error *err)
{
    const int *grid = dd->domain.mesh.grid;
    if (!dd->processor->backend->transform_lines || !ts_uses_pencils(dd))
        return false;
    if (TS_IS_REPRODUCIBLE)
        return ts_check_line_lengths(grid, dd->settings, err) == TS_OK;
    return ts_line_is_quick(grid[0]) && ts_line_is_quick(grid[1]) && ts_line_is_quick(grid[2]);
}

static void describe_spectrum(const ts_pencils *pencils, ts_mesh_distribution solved, ts_mesh *mesh)
{
    for (int k = 0; k < 3; k++) {
        const int axis = (ts_pencil_axis(solved) + k) % 3;
        mesh->spectrum.axis[k] = axis;
        mesh->spectrum.first[k] = pencils->mine[solved].first[axis];
        mesh->spectrum.count[k] = pencils->mine[solved].count[axis];
    }
    mesh->modes = pencils->array[solved].memory;
}

void ts_pencils_plan(ts_pencils *pencils, ts_error *err)
{
    ts_decomposition *dd = pencils->dd;
    ts_mesh *mesh = &dd->domain.mesh;
    destroy_transforms(pencils);
    for (int distribution = 0; distribution < TS_MESH_DISTRIBUTIONS; distribution++)
        pencils->mine[distribution] = part_of(dd, (ts_mesh_distribution)distribution, dd->comm->rank);
    pencils->is_fused = fuses(dd, err);
    const ts_processor *p = dd->processor;
    pencils->is_convolved_whole =
        !ts_uses_pencils(dd) && p->backend->can_convolve && p->backend->can_convolve(p->device, mesh->grid);
    ts_check_count((double)ts_mesh_part_size(&pencils->mine[TS_BRICKS]), INT32_MAX, "mesh points", err);
    if (ts_agree(dd->comm, err) != TS_OK)
        return;
    reserve_array(pencils, TS_BRICKS, &pencils->array[TS_BRICKS]);
    reserve_array(pencils, TS_X_PENCILS, &pencils->array[TS_X_PENCILS]);
    reserve_array(pencils, TS_BRICKS, &pencils->potential);
    mesh->charge = pencils->array[TS_BRICKS].memory;
    mesh->potential = pencils->potential.memory;
    if (ts_uses_pencils(dd))
        plan_moves(pencils, err);
    else if (!pencils->is_convolved_whole)
        create_whole_transform(pencils);
    describe_spectrum(pencils, ts_uses_pencils(dd) ? TS_Z_PENCILS : TS_X_PENCILS, mesh);
}

static const ts_window *untransformed(const ts_pencils *pencils, int axis, bool forward)
{
    if (axis == 0 && !ts_is_distributed(pencils->dd))
        return forward ? &pencils->array[TS_BRICKS] : &pencils->potential;
    return axis == 0 && forward ? &pencils->summed : &pencils->array[AFTER_MOVE[axis]];
}

static void transform_by_library(const ts_pencils *pencils, int axis, bool forward, const ts_line_pass *pass)
{
    const ts_processor *p = pencils->dd->processor;
    if (pencils->transform[axis])
        p->backend->transform(p->device, TS_MESH_STREAM, pencils->transform[axis], forward, pass->from, pass->to);
    if (pass->clears)
        p->backend->fill(p->device, TS_MESH_STREAM, pass->from, 0,
                         (size_t)ts_mesh_part_size(&pencils->mine[TS_REAL_X_PENCILS]) * sizeof *pass->from);
}

/* The transpose that has brought the lines, or null. */
static const ts_mesh_move *move_before(const ts_pencils *pencils, int axis, ts_line_work work)
{
    if (work <= TS_CONVOLVE)
        return axis > 0 ? &pencils->move[axis].from[0] : NULL;
    return axis < 2 ? &pencils->move[axis + 1].from[1] : NULL;
}

/* Fused lines are written to the targets of the `next` move, if there is one. */
static void transform(const ts_pencils *pencils, int axis, ts_line_work work, const ts_mesh_move *next)
{
    const ts_mesh_move *last = move_before(pencils, axis, work);
    const ts_processor *p = pencils->dd->processor;
    const bool forward = work == TS_FROM_REALS || work == TS_FORWARD;
    const int *count = pencils->mine[AFTER_MOVE[axis]].count;
    ts_real *modes = pencils->array[TS_X_PENCILS + axis].memory,
            *points = untransformed(pencils, axis, forward)->memory;
    const ts_line_pass pass = {.plan = pencils->lines[axis],
                               .work = work,
                               .count = {count[(axis + 1) % 3], count[(axis + 2) % 3]},
                               .clears = work == TS_FROM_REALS && ts_is_distributed(pencils->dd),
                               .weight = pencils->dd->domain.mesh.weight,
                               .targets = next ? next->targets : NULL,
                               .sources = last && last->is_scattered ? last->sources : NULL,
                               .from = forward ? points : modes,
                               .to = forward ? modes : points};
    if (!pencils->is_fused)
        transform_by_library(pencils, axis, forward, &pass);
    else if (pass.count[0] > 0 && pass.count[1] > 0)
        p->backend->transform_lines(p->device, TS_MESH_STREAM, &pass);
}

static void fill_z_pencils(ts_pencils *pencils)
{
    if (ts_is_distributed(pencils->dd))
        ts_redistribute(&pencils->move[0], 0);
    transform(pencils, 0, TS_FROM_REALS, &pencils->move[1].from[0]);
    ts_redistribute(&pencils->move[1], 0);
    transform(pencils, 1, TS_FORWARD, &pencils->move[2].from[0]);
    ts_redistribute(&pencils->move[2], 0);
}

static void return_from_z_pencils(ts_pencils *pencils)
{
    ts_redistribute(&pencils->move[2], 1);
    transform(pencils, 1, TS_BACKWARD, &pencils->move[1].from[1]);
    ts_redistribute(&pencils->move[1], 1);
    transform(pencils, 0, TS_TO_REALS, NULL);
    if (ts_is_distributed(pencils->dd))
        ts_redistribute(&pencils->move[0], 1);
}

void ts_pencils_forward(ts_pencils *pencils)
{
    if (!ts_uses_pencils(pencils->dd)) {
        if (!pencils->transform[0])
            create_whole_transform(pencils);
        transform(pencils, 0, TS_FROM_REALS, NULL);
        return;
    }
    fill_z_pencils(pencils);
    transform(pencils, 2, TS_FORWARD, NULL);
}

void ts_pencils_backward(ts_pencils *pencils)
{
    if (!ts_uses_pencils(pencils->dd)) {
        transform(pencils, 0, TS_TO_REALS, NULL);
        return;
    }
    transform(pencils, 2, TS_BACKWARD, &pencils->move[2].from[1]);
    return_from_z_pencils(pencils);
}

void ts_pencils_convolve(ts_pencils *pencils)
{
    fill_z_pencils(pencils);
    transform(pencils, 2, TS_CONVOLVE, &pencils->move[2].from[1]);
    return_from_z_pencils(pencils);
}
