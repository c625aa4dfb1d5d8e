/* A small domain with its slots filled, for the tests of the CPU back end's pair forces. */
#ifndef TS_TESTS_CPU_PAIR_WORLD_H
#define TS_TESTS_CPU_PAIR_WORLD_H

#include "src/kernels/images.h"
#include "tests/unit/cpu_fixture.h"

/* Atoms sit near the points of a lattice, and each row of it along x is a chain with its next neighbours excluded. */
enum { ROW = 7, ATOMS = ROW * ROW * ROW, TYPES = 260, BINS_X = 4, COLUMNS = 3, MOST_SLOTS = 1024 };
enum { ZONE_BINS = BINS_X * COLUMNS * COLUMNS };

typedef struct {
    int n_zones, ewald_terms;
    bool wraps[3];
    double edge_nm, cutoff_nm;
} scene;

static struct {
    ts_live live;
    ts_domain domain;
    ts_layout layout;
    ts_xyzq xyzq[MOST_SLOTS], shift[TS_SHIFTS];
    ts_place place[MOST_SLOTS];
    ts_force force[MOST_SLOTS];
    int64_t slot_id[MOST_SLOTS];
    int32_t lj_type[MOST_SLOTS], id_next[MOST_SLOTS], id_head[MOST_SLOTS], bin_start[TS_ZONES * ZONE_BINS + 1];
    ts_atom_kind kinds[ROW + 1];
    int32_t exclusions[2 * ROW];
    ts_lj_coefficients lj[TYPES * TYPES + 1];
    ts_lj_shape lj_shapes[TYPES * TYPES];
    ts_real density[MOST_SLOTS], embedding_slope[MOST_SLOTS];
    ts_pair_curves pair_curves[TYPES * TYPES];
    ts_piece pieces[2 * TYPES];
    double by_atom[MOST_SLOTS][TS_PER_ATOM];
} world;

static ts_word to_site(double x_nm)
{
    return (ts_word)llround(x_nm * TS_XYZ_PER_NM);
}

static void make_forces(const scene *s)
{
    int32_t n = 0;
    for (int k = 0; k < ROW; k++) {
        if (k > 0)
            world.exclusions[n++] = -1;
        if (k < ROW - 1)
            world.exclusions[n++] = 1;
        world.kinds[k + 1].first_exclusion = n;
    }
    for (int i = 1; i < TYPES; i++)
        for (int j = 1; j <= i; j++)
            world.lj[i * TYPES + j] = world.lj[j * TYPES + i] =
                (ts_lj_coefficients){(ts_real)random_between(1e-5, 2e-5), (ts_real)random_between(1e-10, 2e-10)};
    world.domain.templates = (ts_templates){.atoms = world.kinds,
                                            .exclusions = world.exclusions,
                                            .lj = world.lj,
                                            .lj_shapes = world.lj_shapes,
                                            .pair_curves = world.pair_curves,
                                            .pieces = world.pieces,
                                            .n_lj_types = TYPES,
                                            .most_exclusions = 2};
    const ts_real cutoff2 = (ts_real)(s->cutoff_nm * s->cutoff_nm);
    world.domain.potential = (ts_pair_potential){.cutoff2 = cutoff2,
                                                 .series_centre2 = s->ewald_terms > TS_EWALD_SHORT ? cutoff2 / 2 : 0,
                                                 .lj_shape = {.cutoff2 = cutoff2, .offset = {3, 5}},
                                                 .ewald_terms = s->ewald_terms,
                                                 .has_one_cutoff = true,
                                                 .analytic_reach2 = cutoff2};
    for (int pair = 0; pair < TYPES * TYPES; pair++)
        world.lj_shapes[pair] = world.domain.potential.lj_shape;
    for (int k = 0; k < s->ewald_terms; k++) {
        world.domain.potential.ewald_force[k] = (ts_real)random_between(-1, 1);
        world.domain.potential.ewald_energy[k + 1] = (ts_real)random_between(-1, 1);
    }
}

static void make_box(const scene *s)
{
    const float a = (float)s->edge_nm;
    const ts_real box[3][3] = {{a, 0, 0}, {a / 8, a, 0}, {0, -a / 8, a}};
    const ts_real reciprocal[3][3] = {{1 / a, -1 / (8 * a), -1 / (64 * a)}, {0, 1 / a, 1 / (8 * a)}, {0, 0, 1 / a}};
    memcpy(world.layout.cell.vector, box, sizeof box);
    memcpy(world.layout.cell.reciprocal, reciprocal, sizeof reciprocal);
    memcpy(world.layout.cell.periodic, s->wraps, sizeof s->wraps);
    memcpy(world.layout.wraps, s->wraps, sizeof s->wraps);
    for (int shift = 0; shift < TS_SHIFTS; shift++)
        for (int d = 0; d < 3; d++)
            world.shift[shift].x[d] = to_site(shift_nm(&world.layout, shift, d));
    for (int zone = 0; zone < s->n_zones; zone++)
        world.layout.grid[zone] = (ts_zone_grid){.bins_per_nm = {BINS_X / a, COLUMNS / a, COLUMNS / a},
                                                 .bins = {BINS_X, COLUMNS, COLUMNS},
                                                 .first_bin = zone * ZONE_BINS};
}

/* Chains are displaced so that they cross the box's face. */
static ts_place place_atom(int id)
{
    const int cell[3] = {(id + 3) % ROW, id / ROW % ROW, id / ROW / ROW};
    ts_place place = {.kind = id % ROW};
    for (int axis = 0; axis < 3; axis++) {
        const float fraction = (float)((cell[axis] + random_between(0.3, 0.7)) / ROW);
        for (int d = 0; d < 3; d++)
            place.x[d] += fraction * world.layout.cell.vector[axis][d];
    }
    return place;
}

static void fill_slot(const scene *s, int32_t slot, int id, ts_place place)
{
    world.place[slot] = place;
    world.slot_id[slot] = id;
    world.id_head[id] = slot;
    world.lj_type[slot] = random_word() % 2 ? 0 : (int32_t)(random_word() % TYPES);
    world.xyzq[slot].charge = s->ewald_terms ? (ts_real)random_between(-1, 1) : 0;
    for (int d = 0; d < 3; d++) /* across the wrap of the sites, and moved since the search */
        world.xyzq[slot].x[d] = to_site(255.5 + place.x[d] + random_between(-0.01, 0.01));
}

static void make_slots(const scene *s)
{
    const int zones[] = {0, 0, 0, 1, 2, 3, 4, 6, 7}; /* one stays empty */
    ts_place place[ATOMS];
    int32_t bin_of[ATOMS], slot = 0;
    for (int id = 0; id < ATOMS; id++) {
        const ts_zone_grid *grid = &world.layout.grid[s->n_zones > 1 ? zones[random_word() % COUNT(zones)] : 0];
        place[id] = place_atom(id);
        bin_of[id] = 0;
        for (int d = 2; d >= 0; d--)
            bin_of[id] = bin_of[id] * grid->bins[d] + bin_along(grid, d, place[id].x[d]);
        bin_of[id] += grid->first_bin;
    }
    for (int bin = 0; bin < s->n_zones * ZONE_BINS; bin++) {
        for (int id = 0; id < ATOMS; id++)
            if (bin_of[id] == bin)
                fill_slot(s, slot++, id, place[id]);
        for (; (bin + 1) % BINS_X == 0 && slot % TS_CLUSTER; slot++) {
            world.place[slot].kind = -1;
            world.lj_type[slot] = TS_FILLER;
            world.xyzq[slot] = world.xyzq[slot - 1];
        }
        world.bin_start[bin + 1] = world.layout.zone_start[bin / ZONE_BINS + 1] = slot;
    }
    world.live.n_slots = slot;
}

/* TYPES are more than any form permutes. */
static void keep_types(int n)
{
    world.domain.templates.n_lj_types = n;
    for (int pair = 0; pair < n * n; pair++) {
        world.lj[pair] = world.lj[pair / n * TYPES + pair % n];
        world.lj_shapes[pair] = world.lj_shapes[pair / n * TYPES + pair % n];
    }
    for (int32_t slot = 0; slot < world.live.n_slots; slot++)
        world.lj_type[slot] %= n;
}

static void make_world(const scene *s)
{
    memset(&world, 0, sizeof world);
    memset(world.id_next, -1, sizeof world.id_next);
    world.domain = (ts_domain){.live = &world.live,
                               .xyzq = world.xyzq,
                               .lj_type = world.lj_type,
                               .force = world.force,
                               .shift = world.shift,
                               .density = world.density,
                               .embedding_slope = world.embedding_slope,
                               .by_atom = world.by_atom[0]};
    world.layout = (ts_layout){.search_radius_nm = (float)s->cutoff_nm + 0.05F,
                               .n_zones = s->n_zones,
                               .bin_start = world.bin_start,
                               .place = world.place,
                               .slot_id = world.slot_id,
                               .id_head = world.id_head,
                               .id_next = world.id_next,
                               .id_mask = MOST_SLOTS - 1};
    world.live.prune_radius_nm = (ts_real)s->cutoff_nm + 0.001F;
    make_forces(s);
    make_box(s);
    make_slots(s);
}

#endif
