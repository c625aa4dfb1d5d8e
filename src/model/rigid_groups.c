#include "src/model/rigid_groups.h"

#include "src/model/elements.h"
#include "src/model/masses.h"

#include <math.h>
#include <stdlib.h>

enum { NONE = -1 };

typedef struct {
    ts_molecule_type *molecule;
    const ts_declared_rigid *declared;
    ts_constraints constraints;
    bool is_trial;  /* the terms stay as they are */
    ts_term *links; /* the declared constraints and then the bonds, so that a constraint's length wins */
    ts_bond_graph *graph;
    int32_t *group_of;
    int32_t *angle_at; /* an angle between hydrogens, with its apex at each atom */
} grouping;

static ts_status refuse_atom(const grouping *work, int32_t atom, const char *cause, const char *remedy, ts_error *err)
{
    return ts_refuse_atom(work->molecule, atom, &work->declared->origin, cause, remedy, err);
}

static ts_status refuse_coupled(const grouping *work, int32_t atom, ts_error *err)
{
    return refuse_atom(work, atom, "joins two rigid groups, and coupled constraints are not built yet",
                       "constrain only water and the bonds from one atom to its hydrogens", err);
}

static ts_status add_group(grouping *work, const ts_rigid_group *group, ts_error *err)
{
    for (int k = 0; k < group->n_atoms; k++) {
        if (work->group_of[group->atom[k]] != NONE)
            return refuse_coupled(work, group->atom[k], err);
        if (work->molecule->atoms[group->atom[k]].mass_amu == 0)
            return refuse_atom(work, group->atom[k], "is a virtual site with a constraint", "remove the constraint",
                               err);
        work->group_of[group->atom[k]] = work->molecule->n_groups;
    }
    for (int k = 0; k < ts_group_constraints(group); k++)
        if (group->length_nm[k] <= 0)
            return refuse_atom(work, group->atom[0], "is constrained at a length that is not positive",
                               "correct the length", err);
    work->molecule->groups[work->molecule->n_groups++] = *group;
    return TS_OK;
}

static ts_status add_water(grouping *work, const ts_rigid_group *water, ts_error *err)
{
    const ts_atom_template *atoms = work->molecule->atoms;
    const double *length_nm = water->length_nm;
    if (atoms[water->atom[1]].mass_amu != atoms[water->atom[2]].mass_amu || length_nm[0] != length_nm[1])
        return refuse_atom(work, water->atom[0], "is the oxygen of a rigid water whose hydrogens differ",
                           "give both the same mass and bond length, or leave the water flexible", err);
    if (length_nm[2] >= 2 * length_nm[0])
        return refuse_atom(work, water->atom[0], "is the oxygen of a rigid water whose lengths make no triangle",
                           "make H-H shorter than twice O-H", err);
    return add_group(work, water, err);
}

static int32_t degree(const grouping *work, int32_t atom)
{
    return work->graph->start[atom + 1] - work->graph->start[atom];
}

static const ts_neighbour *neighbours(const grouping *work, int32_t atom)
{
    return &work->graph->neighbours[work->graph->start[atom]];
}

static bool is_declared(const grouping *work, int32_t link)
{
    return link != NONE && link < work->declared->n_constraints;
}

bool ts_find_water_hydrogens(const ts_molecule_type *molecule, const ts_bond_graph *graph, int32_t atom,
                             ts_neighbour h[2])
{
    int found = 0;
    for (int32_t k = graph->start[atom]; k < graph->start[atom + 1]; k++)
        if (ts_is_hydrogen(&molecule->atoms[graph->neighbours[k].atom]) && found++ < 2)
            h[found - 1] = graph->neighbours[k];
    if (found != 2 || ts_is_hydrogen(&molecule->atoms[atom]))
        return false;
    /* A polarisable water's oxygen has a third bond, to its Drude particle, so it is recognised by its H-H bond. */
    return ts_is_water_oxygen(molecule, graph, atom) || ts_link_between(graph, h[0].atom, h[1].atom) != NONE;
}

static ts_status add_bonded_water(grouping *work, int32_t oxygen, const ts_neighbour h[2], ts_error *err)
{
    const int32_t hh = ts_link_between(work->graph, h[0].atom, h[1].atom);
    const bool declared = is_declared(work, h[0].link) && is_declared(work, h[1].link) && is_declared(work, hh);
    if (!declared && work->constraints == TS_CONSTRAIN_NONE)
        return TS_OK;
    ts_rigid_group water = {
        true, 3, {oxygen, h[0].atom, h[1].atom}, {work->links[h[0].link].p[0], work->links[h[1].link].p[0]}};
    const int32_t angle = work->angle_at[oxygen];
    if (angle != NONE && !is_declared(work, hh))
        water.length_nm[2] = 2 * water.length_nm[0] * sin(work->molecule->terms[TS_ANGLE][angle].p[0] / 2);
    else if (hh != NONE)
        water.length_nm[2] = work->links[hh].p[0];
    else
        return refuse_atom(work, oxygen, "is the oxygen of a water with no angle to hold rigid",
                           "give it an H-O-H angle or an H-H length", err);
    return add_water(work, &water, err);
}

static bool in_one_water(const grouping *work, int32_t a, int32_t b)
{
    const int32_t group = work->group_of[a];
    return group != NONE && group == work->group_of[b] && work->molecule->groups[group].is_water;
}

static bool is_star_arm(const grouping *work, int32_t atom, ts_neighbour other)
{
    const ts_atom_template *atoms = work->molecule->atoms;
    const bool to_hydrogen = ts_is_hydrogen(&atoms[atom]) || ts_is_hydrogen(&atoms[other.atom]);
    return !in_one_water(work, atom, other.atom) &&
           (is_declared(work, other.link) || (work->constraints == TS_CONSTRAIN_H_BONDS && to_hydrogen));
}

static int32_t count_arms(const grouping *work, int32_t atom)
{
    int32_t arms = 0;
    for (int32_t k = 0; k < degree(work, atom); k++)
        arms += is_star_arm(work, atom, neighbours(work, atom)[k]);
    return arms;
}

/* Of the two ends of a lone arm, the centre is the one that is not a hydrogen, or else the first. */
static bool is_centre(const grouping *work, int32_t atom, int32_t other)
{
    if (count_arms(work, other) > 1)
        return false;
    const bool hydrogen = ts_is_hydrogen(&work->molecule->atoms[atom]);
    return hydrogen == ts_is_hydrogen(&work->molecule->atoms[other]) ? atom < other : !hydrogen;
}

static ts_status add_star(grouping *work, int32_t centre, ts_error *err)
{
    ts_rigid_group star = {.n_atoms = 1, .atom = {centre}};
    for (int32_t k = 0; k < degree(work, centre); k++) {
        const ts_neighbour other = neighbours(work, centre)[k];
        if (!is_star_arm(work, centre, other))
            continue;
        if (star.n_atoms == TS_MAX_GROUP_ATOMS)
            return refuse_atom(work, centre, "has more than four constraints, which is not built yet",
                               "leave its bonds flexible", err);
        star.length_nm[star.n_atoms - 1] = work->links[other.link].p[0];
        star.atom[star.n_atoms++] = other.atom;
    }
    if (star.n_atoms == 1 || (star.n_atoms == 2 && !is_centre(work, centre, star.atom[1])))
        return TS_OK;
    return add_group(work, &star, err);
}

static bool is_held_fixed(const grouping *work, ts_term_kind kind, const int32_t *atom)
{
    if (kind == TS_ANGLE)
        return in_one_water(work, atom[0], atom[1]) && in_one_water(work, atom[1], atom[2]);
    if (work->group_of[atom[0]] == NONE || work->group_of[atom[0]] != work->group_of[atom[1]])
        return false;
    const ts_rigid_group *group = &work->molecule->groups[work->group_of[atom[0]]];
    return group->is_water || group->atom[0] == atom[0] || group->atom[0] == atom[1];
}

static void remove_fixed_terms(const grouping *work, ts_term_kind kind)
{
    ts_term *terms = work->molecule->terms[kind];
    int32_t kept = 0;
    for (int32_t t = 0; t < work->molecule->n_terms[kind]; t++)
        if (!is_held_fixed(work, kind, terms[t].atom))
            terms[kept++] = terms[t];
    work->molecule->n_terms[kind] = kept;
}

static ts_status index_molecule(grouping *work, ts_error *err)
{
    const ts_molecule_type *molecule = work->molecule;
    TS_TRY(ts_check_masses(molecule, &work->declared->origin, err));
    for (int32_t i = 0; i < molecule->n_atoms; i++)
        work->group_of[i] = work->angle_at[i] = NONE;
    for (int32_t t = 0; t < molecule->n_terms[TS_ANGLE]; t++) {
        const int32_t *atom = molecule->terms[TS_ANGLE][t].atom;
        if (ts_is_hydrogen(&molecule->atoms[atom[0]]) && ts_is_hydrogen(&molecule->atoms[atom[2]]) &&
            molecule->atoms[atom[0]].mass_amu > 0 && molecule->atoms[atom[2]].mass_amu > 0)
            work->angle_at[atom[1]] = t;
    }
    int32_t n_links = 0;
    for (int32_t c = 0; c < work->declared->n_constraints; c++)
        work->links[n_links++] = work->declared->constraints[c];
    for (int32_t b = 0; b < molecule->n_terms[TS_BOND]; b++)
        if (!ts_joins_a_site(molecule, &molecule->terms[TS_BOND][b]))
            work->links[n_links++] = molecule->terms[TS_BOND][b];
    return ts_bond_graph_create(molecule->n_atoms, work->links, n_links, &work->graph, err);
}

static ts_status find_groups(grouping *work, ts_error *err)
{
    TS_TRY(index_molecule(work, err));
    for (int32_t w = 0; w < work->declared->n_waters; w++)
        TS_TRY(add_water(work, &work->declared->waters[w], err));
    ts_neighbour h[2];
    for (int32_t i = 0; i < work->molecule->n_atoms; i++)
        if (work->group_of[i] == NONE && ts_find_water_hydrogens(work->molecule, work->graph, i, h))
            TS_TRY(add_bonded_water(work, i, h, err));
    for (int32_t i = 0; i < work->molecule->n_atoms; i++)
        TS_TRY(add_star(work, i, err));
    if (work->is_trial)
        return TS_OK;
    remove_fixed_terms(work, TS_BOND);
    remove_fixed_terms(work, TS_ANGLE);
    remove_fixed_terms(work, TS_UREY_BRADLEY);
    return TS_OK;
}

static ts_status group_atoms(ts_molecule_type *molecule, const ts_declared_rigid *declared, ts_constraints constraints,
                             bool is_trial, ts_error *err)
{
    const size_t n_atoms = (size_t)molecule->n_atoms;
    const size_t n_links = (size_t)declared->n_constraints + (size_t)molecule->n_terms[TS_BOND];
    ts_term *links = calloc(n_links + 1, sizeof *links);
    int32_t *group_of = calloc(n_atoms, sizeof *group_of), *angle_at = calloc(n_atoms, sizeof *angle_at);
    molecule->groups = calloc(n_atoms / 2 + 1, sizeof *molecule->groups);
    molecule->n_groups = 0;
    grouping work = {molecule, declared, constraints, is_trial, links, NULL, group_of, angle_at};
    const bool allocated = links && group_of && angle_at && molecule->groups;
    const ts_status status = allocated ? find_groups(&work, err) : ts_out_of_memory(err, "the constraints");
    ts_bond_graph_destroy(&work.graph);
    free(links);
    free(group_of);
    free(angle_at);
    return status;
}

ts_status ts_find_rigid_groups(ts_molecule_type *molecule, const ts_declared_rigid *declared,
                               ts_constraints constraints, ts_error *err)
{
    return group_atoms(molecule, declared, constraints, false, err);
}

/* Finds the groups again, with the present ones as declared. The caller frees both those and the new ones. */
static ts_status regroup(ts_molecule_type *molecule, ts_constraints constraints, const ts_origin *origin, bool is_trial,
                         ts_error *err)
{
    ts_term *arms = calloc((size_t)molecule->n_atoms, sizeof *arms);
    ts_rigid_group *waters = calloc((size_t)molecule->n_groups + 1, sizeof *waters);
    ts_declared_rigid declared = {.origin = *origin, .constraints = arms, .waters = waters};
    for (int32_t g = 0; arms && waters && g < molecule->n_groups; g++) {
        const ts_rigid_group *group = &molecule->groups[g];
        if (group->is_water)
            waters[declared.n_waters++] = *group;
        for (int k = 1; !group->is_water && k < group->n_atoms; k++)
            arms[declared.n_constraints++] = (ts_term){{group->atom[0], group->atom[k]}, {group->length_nm[k - 1]}};
    }
    molecule->groups = NULL;
    molecule->n_groups = 0;
    const ts_status status = arms && waters ? group_atoms(molecule, &declared, constraints, is_trial, err)
                                            : ts_out_of_memory(err, "the constraints");
    free(arms);
    free(waters);
    return status;
}

ts_status ts_add_constraints(ts_topology *topology, ts_constraints constraints, const ts_origin *origin, ts_error *err)
{
    for (ts_molecule_type *type = topology->types; type < topology->types + topology->n_types; type++) {
        if (type->n_terms[TS_BOND] == 0)
            continue;
        ts_rigid_group *before = type->groups;
        const ts_status status = regroup(type, constraints, origin, false, err);
        free(before);
        TS_TRY(status);
    }
    return TS_OK;
}

static int32_t count_constraints(const ts_molecule_type *molecule)
{
    int32_t count = 0;
    for (int32_t g = 0; g < molecule->n_groups; g++)
        count += ts_group_constraints(&molecule->groups[g]);
    return count;
}

/* Such models have an H-H bond for SHAKE to hold, or the shape of TIP3P or SPC. Flexible ones, such as SPC/Fw, have
 * neither. */
static bool has_rigid_water_model(const ts_molecule_type *molecule)
{
    static const double shapes_nm[][2] = {{0.09572, 0.15139}, {0.1, 0.1633}};
    for (int32_t b = 0; b < molecule->n_terms[TS_BOND]; b++) {
        const int32_t *atom = molecule->terms[TS_BOND][b].atom;
        if (ts_is_hydrogen(&molecule->atoms[atom[0]]) && ts_is_hydrogen(&molecule->atoms[atom[1]]))
            return true;
    }
    for (const ts_rigid_group *group = molecule->groups; group < molecule->groups + molecule->n_groups; group++)
        for (size_t s = 0; group->is_water && s < sizeof shapes_nm / sizeof *shapes_nm; s++)
            if (fabs(group->length_nm[0] - shapes_nm[s][0]) < 1e-4 &&
                fabs(group->length_nm[2] - shapes_nm[s][1]) < 1e-4)
                return true;
    return false;
}

ts_constraint_trial ts_try_constraints(const ts_topology *topology, ts_constraints constraints)
{
    ts_constraint_trial trial = {0};
    for (const ts_molecule_type *type = topology->types; type < topology->types + topology->n_types; type++) {
        if (type->n_terms[TS_BOND] == 0)
            continue;
        ts_molecule_type copy = *type;
        const bool is_possible = regroup(&copy, constraints, &(ts_origin){0}, true, &(ts_error){0}) == TS_OK;
        if (is_possible && count_constraints(&copy) > count_constraints(type)) {
            trial.holds_more = true;
            trial.has_rigid_model |= has_rigid_water_model(&copy);
        }
        free(copy.groups);
        if (!is_possible)
            return (ts_constraint_trial){0};
    }
    return trial;
}
