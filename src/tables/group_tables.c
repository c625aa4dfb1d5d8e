/* Update groups for the tables: rigid groups, and the bundles that keep virtual sites with their parents. */
#include "src/tables/tables.h"

#include <stdlib.h>
#include <string.h>

enum { NONE = -1, RECENT_GROUP_KINDS = 256 };

/* The state while one molecule type is grouped. A set is the atoms that must move between ranks together. */
typedef struct {
    ts_tables *tables;
    const ts_molecule_type *type;
    ts_atom_kind *atoms;
    struct {
        int32_t root, next;  /* of its set, as a tree and as a ring */
        int32_t group, site; /* the atom's rigid group, and the term that makes it a virtual site */
    } * link;
} grouping;

static bool same_reals(const ts_real *a, const ts_real *b, int n)
{
    while (n > 0 && a[n - 1] == b[n - 1])
        n--;
    return n == 0;
}

/* Equal groups share a kind, which keeps the table in the cache. */
static int32_t find_group_kind(ts_tables *tables, const ts_update_group_kind *kind)
{
    for (int32_t k = tables->n_groups - 1; k >= 0 && k >= tables->n_groups - RECENT_GROUP_KINDS; k--) {
        const ts_update_group_kind *known = &tables->groups[k];
        if (known->shape == kind->shape && same_reals(known->charge, kind->charge, TS_MAX_GROUP_ATOMS) &&
            same_reals(known->mass, kind->mass, TS_MAX_GROUP_ATOMS) &&
            same_reals(known->length, kind->length, TS_MAX_GROUP_ATOMS - 1))
            return k;
    }
    tables->groups[tables->n_groups] = *kind;
    return tables->n_groups++;
}

static int32_t root_of(const grouping *g, int32_t atom)
{
    while (g->link[atom].root != atom)
        atom = g->link[atom].root = g->link[g->link[atom].root].root;
    return atom;
}

static void join(const grouping *g, int32_t a, int32_t b)
{
    const int32_t root_a = root_of(g, a), root_b = root_of(g, b), after_a = g->link[a].next;
    if (root_a == root_b)
        return;
    g->link[root_b].root = root_a;
    g->link[a].next = g->link[b].next;
    g->link[b].next = after_a;
}

static void find_sets(const grouping *g)
{
    const ts_molecule_type *type = g->type;
    for (int32_t a = 0; a < type->n_atoms; a++) {
        g->link[a].root = g->link[a].next = a;
        g->link[a].group = g->link[a].site = g->atoms[a].group_kind = NONE;
    }
    for (int32_t r = 0; r < type->n_groups; r++)
        for (int i = 0; i < type->groups[r].n_atoms; i++) {
            g->link[type->groups[r].atom[i]].group = r;
            join(g, type->groups[r].atom[0], type->groups[r].atom[i]);
        }
    for (int32_t s = 0; s < type->n_terms[TS_VIRTUAL_SITE]; s++) {
        const int32_t *atom = type->terms[TS_VIRTUAL_SITE][s].atom;
        g->link[atom[0]].site = s;
        for (int k = 1; k < 4; k++)
            join(g, atom[0], atom[k]);
    }
}

/* `first` is where the atom's group, or its bundle, starts in the order. */
static void append_atom(const grouping *g, int32_t atom, int32_t kind, int32_t first)
{
    g->atoms[atom].group_kind = kind;
    g->atoms[atom].place_in_group = g->tables->n_kinds - first;
    g->tables->atom_order[g->tables->n_kinds++] = atom;
}

static ts_update_group add_group_of(const grouping *g, int32_t atom, int32_t first)
{
    const ts_rigid_group alone = {.n_atoms = 1, .atom = {atom}};
    const ts_rigid_group *group = g->link[atom].group == NONE ? &alone : &g->type->groups[g->link[atom].group];
    ts_update_group_kind kind = {.shape = group->is_water ? TS_SHAPE_WATER : group->n_atoms};
    for (int i = 0; i < group->n_atoms; i++) {
        kind.mass[i] = (ts_real)g->type->atoms[group->atom[i]].mass_amu;
        kind.inverse_mass[i] = (ts_real)(1 / g->type->atoms[group->atom[i]].mass_amu);
        kind.charge[i] = g->atoms[group->atom[i]].charge;
    }
    kind.rigid_shape = kind.shape;
    for (int k = 0; k < TS_MAX_GROUP_ATOMS - 1; k++)
        kind.length[k] = (ts_real)group->length_nm[k];
    const ts_update_group added = {g->tables->n_kinds - first, (uint32_t)find_group_kind(g->tables, &kind),
                                   (uint32_t)kind.shape};
    for (int i = 0; i < group->n_atoms; i++) {
        append_atom(g, group->atom[i], added.kind, first);
        g->atoms[group->atom[i]].membership = (ts_membership){.kind = added.kind, .place = (uint32_t)i};
    }
    return added;
}

/* A bound on the site's distance from the first atom of the one rigid group that holds its parents. */
static double site_reach_nm(const ts_site_template *site, const ts_update_group_kind *parents)
{
    double arm = 0;
    for (int k = 0; k < TS_MAX_GROUP_ATOMS - 1; k++)
        arm = fmax(arm, parents->length[k]);
    const double to_parent = site->place[1] ? arm : 0, span = arm + to_parent;
    const double in_plane = site->p[3] != 0 ? fabs(site->p[3]) : (fabs(site->p[0]) + fabs(site->p[1])) * span;
    return to_parent + in_plane + fabs(site->p[2]) * span * span;
}

static void add_site(const grouping *g, const ts_term *term, ts_update_group_kind *bundle, int32_t first)
{
    ts_tables *tables = g->tables;
    ts_site_template *site = &tables->sites[bundle->first_site + bundle->n_sites++];
    append_atom(g, term->atom[0], 0, first);
    g->atoms[term->atom[0]].membership.is_site = true;
    site->charge = g->atoms[term->atom[0]].charge;
    for (int k = 0; k < 4; k++) {
        site->place[k] = g->atoms[term->atom[k]].place_in_group;
        site->p[k] = (ts_real)term->p[k];
    }
    const ts_update_group_kind *parents = &tables->groups[tables->members[bundle->first_member].kind];
    tables->bundle_radius_nm =
        fmax(tables->bundle_radius_nm, bundle->n_members > 1 ? TS_LOOSE_BUNDLE_NM : site_reach_nm(site, parents));
}

static void take_over(ts_update_group_kind *bundle, const ts_update_group_kind *rigid)
{
    bundle->rigid_shape = rigid->shape;
    memcpy(bundle->mass, rigid->mass, sizeof rigid->mass);
    memcpy(bundle->inverse_mass, rigid->inverse_mass, sizeof rigid->inverse_mass);
    memcpy(bundle->length, rigid->length, sizeof rigid->length);
}

/* The ring is walked from a site's first parent, which tends to lie in the middle of the bundle. */
static void add_bundle(const grouping *g, int32_t start)
{
    ts_tables *tables = g->tables;
    const int32_t first = tables->n_kinds;
    ts_update_group_kind bundle = {
        .shape = TS_SHAPE_BUNDLE, .first_member = tables->n_members, .first_site = tables->n_sites};
    int32_t atom = start;
    do {
        if (g->link[atom].site == NONE && g->atoms[atom].group_kind == NONE)
            tables->members[bundle.first_member + bundle.n_members++] = add_group_of(g, atom, first);
    } while ((atom = g->link[atom].next) != start);
    do {
        if (g->link[atom].site != NONE)
            add_site(g, &g->type->terms[TS_VIRTUAL_SITE][g->link[atom].site], &bundle, first);
    } while ((atom = g->link[atom].next) != start);

    const bool is_small = bundle.n_members == 1 && tables->n_kinds - first <= TS_MAX_GROUP_ATOMS;
    tables->has_large_bundles = tables->has_large_bundles || !is_small;
    if (is_small)
        take_over(&bundle, &tables->groups[tables->members[bundle.first_member].kind]);
    for (int32_t place = 0; place < tables->n_kinds - first; place++) {
        ts_atom_kind *member = &g->atoms[tables->atom_order[first + place]];
        member->group_kind = tables->n_groups;
        member->membership.is_in_large_bundle = !is_small;
        if (is_small) {
            member->membership.kind = (uint32_t)tables->n_groups;
            member->membership.place = (uint32_t)place;
            bundle.charge[place] = member->charge;
        }
    }
    tables->groups[tables->n_groups++] = bundle;
    tables->n_members += bundle.n_members;
    tables->n_sites += bundle.n_sites;
}

bool ts_tables_add_groups(ts_tables *tables, const ts_molecule_type *type)
{
    const grouping g = {tables, type, &tables->atoms[tables->n_kinds], calloc((size_t)type->n_atoms, sizeof *g.link)};
    if (!g.link)
        return false;
    find_sets(&g);
    for (int32_t s = 0; s < type->n_terms[TS_VIRTUAL_SITE]; s++) {
        const int32_t parent = type->terms[TS_VIRTUAL_SITE][s].atom[1];
        if (g.atoms[parent].group_kind == NONE)
            add_bundle(&g, parent);
    }
    for (int32_t a = 0; a < type->n_atoms; a++)
        if (g.atoms[a].group_kind == NONE)
            add_group_of(&g, a, tables->n_kinds);
    free(g.link);
    return true;
}
