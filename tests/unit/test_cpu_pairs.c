/* The CPU back end's search, pruning and pair kernels, against a sum over all pairs of images. */
#include "src/kernels/images.h"
#include "tests/unit/cpu_fixture.h"

/* Atoms sit near the points of a lattice, and each row of it along x is a chain with its next neighbours excluded. */
enum { ROW = 7, ATOMS = ROW * ROW * ROW, TYPES = 40, BINS_X = 4, COLUMNS = 3, MOST_SLOTS = 1024 };
enum { ZONE_BINS = BINS_X * COLUMNS * COLUMNS };

typedef struct {
    int n_zones, ewald_terms;
    bool wraps[3];
    double edge_nm, cutoff_nm;
} scene;

typedef struct {
    double force[MOST_SLOTS][3], sum[TS_FORCE_SUMS];
} reference;

static struct {
    ts_live live;
    ts_domain domain;
    ts_layout layout;
    ts_site site[MOST_SLOTS], shift[TS_SHIFTS];
    ts_place place[MOST_SLOTS];
    ts_force force[MOST_SLOTS];
    int64_t slot_id[MOST_SLOTS];
    int32_t lj_type[MOST_SLOTS], id_next[MOST_SLOTS], id_head[MOST_SLOTS], bin_start[TS_ZONES * ZONE_BINS + 1];
    ts_atom_kind kinds[ROW + 1];
    int32_t exclusions[2 * ROW];
    ts_lj_coefficients lj[TYPES * TYPES];
} world;

static uint32_t to_site(double x_nm)
{
    return (uint32_t)llround(x_nm * TS_SITES_PER_NM);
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
                                            .n_lj_types = TYPES,
                                            .most_exclusions = 2};
    const ts_real cutoff2 = (ts_real)(s->cutoff_nm * s->cutoff_nm);
    world.domain.law = (ts_pair_law){cutoff2, cutoff2 / 2, 3, 5, s->ewald_terms, {0}, {0}};
    for (int k = 0; k < s->ewald_terms; k++) {
        world.domain.law.ewald_force[k] = (ts_real)random_between(-1, 1);
        world.domain.law.ewald_energy[k + 1] = (ts_real)random_between(-1, 1);
    }
}

static void make_box(const scene *s)
{
    const float a = (float)s->edge_nm;
    const float box[3][3] = {{a, 0, 0}, {a / 8, a, 0}, {0, -a / 8, a}};
    const float reciprocal[3][3] = {{1 / a, -1 / (8 * a), -1 / (64 * a)}, {0, 1 / a, 1 / (8 * a)}, {0, 0, 1 / a}};
    memcpy(world.layout.box, box, sizeof box);
    memcpy(world.layout.reciprocal, reciprocal, sizeof reciprocal);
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
            place.x[d] += fraction * world.layout.box[axis][d];
    }
    return place;
}

static void fill_slot(const scene *s, int32_t slot, int id, ts_place place)
{
    world.place[slot] = place;
    world.slot_id[slot] = id;
    world.id_head[id] = slot;
    world.lj_type[slot] = random_word() % 2 ? 0 : (int32_t)(random_word() % TYPES);
    world.site[slot].charge = s->ewald_terms ? (ts_real)random_between(-1, 1) : 0;
    for (int d = 0; d < 3; d++) /* across the wrap of the sites, and moved since the search */
        world.site[slot].x[d] = to_site(255.5 + place.x[d] + random_between(-0.01, 0.01));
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
            world.site[slot] = world.site[slot - 1];
        }
        world.bin_start[bin + 1] = world.layout.zone_start[bin / ZONE_BINS + 1] = slot;
    }
    world.live.n_slots = slot;
}

static void make_world(const scene *s)
{
    memset(&world, 0, sizeof world);
    memset(world.id_next, -1, sizeof world.id_next);
    world.domain = (ts_domain){
        .live = &world.live, .site = world.site, .lj_type = world.lj_type, .force = world.force, .shift = world.shift};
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

static double power_series(const ts_real *coefficient, int terms, double u)
{
    double sum = 0;
    for (int k = terms - 1; k >= 0; k--)
        sum = sum * u + coefficient[k];
    return sum;
}

/* Every pair comes by twice, once from each end. */
static void add_half_pair(int32_t i, int32_t j, int shift, reference *expected)
{
    const ts_pair_law *law = &world.domain.law;
    double d[3], r2 = 0;
    for (int k = 0; k < 3; k++) {
        d[k] = site_distance(world.site[j].x[k] + world.shift[shift].x[k], world.site[i].x[k]);
        r2 += d[k] * d[k];
    }
    const bool in_one_chain = world.slot_id[i] / ROW == world.slot_id[j] / ROW;
    const bool is_nearest_image = sqrt(r2) < world.layout.box[0][0] / 2;
    if (r2 >= law->cutoff2 || (in_one_chain && is_nearest_image && llabs(world.slot_id[i] - world.slot_id[j]) <= 1))
        return;
    const ts_lj_coefficients lj = world.lj[world.lj_type[i] * TYPES + world.lj_type[j]];
    const double qq = (double)world.site[i].charge * world.site[j].charge, u = r2 - law->half_cutoff2;
    const double pull = lj.six_c6 * pow(r2, -3), push = lj.twelve_c12 * pow(r2, -6);
    const double f = (push - pull) / r2 + qq * (pow(r2, -1.5) - power_series(law->ewald_force, law->ewald_terms, u));
    const double lj_shift = lj.six_c6 * law->lj_shift6 - lj.twelve_c12 * law->lj_shift12;
    expected->sum[TS_E_LJ] += (push / 12 - pull / 6 + lj_shift) / 2;
    expected->sum[TS_E_COULOMB] += qq * (1 / sqrt(r2) - power_series(law->ewald_energy, law->ewald_terms + 1, u)) / 2;
    const int axes[TS_TENSOR][2] = {{0, 0}, {1, 1}, {2, 2}, {0, 1}, {0, 2}, {1, 2}};
    for (int k = 0; k < TS_TENSOR; k++)
        expected->sum[TS_SUM_VIRIAL + k] += f * d[axes[k][0]] * d[axes[k][1]] / 2;
    for (int k = 0; k < 3; k++)
        expected->force[i][k] -= f * d[k];
}

static void sum_all_pairs(reference *expected)
{
    memset(expected, 0, sizeof *expected);
    for (int32_t i = 0; i < world.live.n_slots; i++)
        for (int32_t j = 0; j < world.live.n_slots; j++) {
            if (world.place[i].kind < 0 || world.place[j].kind < 0 ||
                (zone_of_slot(&world.layout, i) & zone_of_slot(&world.layout, j)))
                continue;
            for (int shift = 0; shift < TS_SHIFTS; shift++)
                if (shift_is_used(&world.layout, shift))
                    add_half_pair(i, j, shift, expected);
        }
}

static void compute(ts_device *device, bool prune, bool tally)
{
    memset(world.force, 0, sizeof world.force);
    memset(world.live.sum, 0, sizeof world.live.sum);
    for (int region = 0; region < TS_REGIONS; region++)
        cpu->pair_forces(device, TS_MAIN_STREAM, &world.domain, (ts_region)region, prune, tally);
}

static void expect_all_pairs(scene s)
{
    static reference expected;
    static ts_force plain[MOST_SLOTS];
    make_world(&s);
    sum_all_pairs(&expected);
    for (int form = 0; form < SIMD_FORMS; form++) {
        ts_device *device = open_cpu(form, 1 + form);
        for (int repeat = 0; repeat < 2; repeat++)
            cpu->search(device, &world.domain, &world.layout);
        compute(device, true, false);
        memcpy(plain, world.force, sizeof plain);
        compute(device, false, true);
        assert_memory_equal(world.force, plain, sizeof plain);
        for (int32_t slot = 0; slot < world.live.n_slots; slot++)
            for (int k = 0; k < 3; k++)
                assert_near(plain[slot].f[k], expected.force[slot][k], 1e-3 + 2e-5 * fabs(expected.force[slot][k]));
        for (int k = 0; k < TS_FORCE_SUMS; k++)
            assert_near(world.live.sum[k], expected.sum[k], 1e-3 + 2e-5 * fabs(expected.sum[k]));
        close_cpu(device);
    }
}

static void every_pair_of_a_periodic_box_counts_once_under_each_law(void **state)
{
    (void)state;
    const int terms[] = {0, TS_EWALD_SHORT, TS_EWALD_MEDIUM, TS_EWALD_LONG};
    for (int k = 0; k < COUNT(terms); k++)
        expect_all_pairs((scene){1, terms[k], {true, true, true}, 2.0, 0.8});
}

static void only_the_bonded_image_is_excluded(void **state)
{
    (void)state;
    expect_all_pairs((scene){1, TS_EWALD_SHORT, {true, true, true}, 1.4, 1.2});
}

static void zones_that_share_no_bit_pair_up(void **state)
{
    (void)state;
    expect_all_pairs((scene){TS_ZONES, TS_EWALD_MEDIUM, {false, false, false}, 2.0, 0.8});
    expect_all_pairs((scene){TS_ZONES, TS_EWALD_MEDIUM, {true, false, true}, 2.0, 0.8});
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_pair_of_a_periodic_box_counts_once_under_each_law),
        cmocka_unit_test(only_the_bonded_image_is_excluded),
        cmocka_unit_test(zones_that_share_no_bit_pair_up),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
