/* What the tests of the Ewald sum and of its planner share. */
#ifndef TS_TESTS_EWALD_FIXTURES_H
#define TS_TESTS_EWALD_FIXTURES_H

#include "src/ewald/ewald.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>

#include <cmocka.h>

#define CUTOFF_NM 0.9
#define UNIT_FORCE 13893.5
#define OH_NM 0.09572
#define HH_NM 0.15139
#define HYDROGEN_E 0.417

#define ASSERT_WITHIN(value, least, most)                                                    \
    do {                                                                                     \
        const double value_ = (value), least_ = (least), most_ = (most);                     \
        if (!(value_ >= least_ && value_ <= most_))                                          \
            fail_msg("%s is %.9g, not within %.9g and %.9g", #value, value_, least_, most_); \
    } while (0)

#define ASSERT_NEAR(value, wanted, tolerance) ASSERT_WITHIN(value, (wanted) - (tolerance), (wanted) + (tolerance))

static double no_penalty(int length)
{
    (void)length;
    return 1;
}

static const ts_ewald_costs usual_costs = {
    .per_stencil_point = 1.5e-6, .per_mesh_point = 3e-5, .per_pair_term = 1e-7, .length_penalty = no_penalty};

static ts_ewald_plan plan_for(const ts_settings *settings, const ts_box *box, const ts_charge_sums *charges,
                              const ts_ewald_costs *costs)
{
    ts_ewald_plan plan = {0};
    ts_error err = {0};
    if (ts_ewald_choose(settings, settings->cutoff_nm, box, charges, costs, &plan, &err) != TS_OK)
        fail_msg("%s", err.message);
    return plan;
}

static ts_charge_sums sums_of_water(int64_t molecules)
{
    ts_atom_template atoms[3] = {{.charge_e = -2 * HYDROGEN_E}, {.charge_e = HYDROGEN_E}, {.charge_e = HYDROGEN_E}};
    ts_rigid_group group = {.is_water = 1, .n_atoms = 3, .atom = {0, 1, 2}, .length_nm = {OH_NM, OH_NM, HH_NM}};
    ts_molecule_type type = {.n_atoms = 3, .n_groups = 1, .atoms = atoms, .groups = &group};
    ts_molecule_block block = {.type = 0, .count = molecules};
    ts_topology topology = {.n_types = 1, .n_blocks = 1, .copies = 1, .types = &type, .blocks = &block};
    ts_topology_index(&topology);
    return ts_charge_sums_of(&topology);
}

#endif
