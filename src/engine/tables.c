#include "src/engine/tables.h"

#include "src/engine/pair_strength.h"

#include <stdlib.h>
#include <string.h>

enum { UNGROUPED = -1, RECENT_GROUP_KINDS = 256 };

static bool allocate_tables(ts_tables *tables, const ts_topology *topology)
{
    size_t kinds = 1, exclusions = 1, parameters = 1;
    for (int32_t t = 0; t < topology->n_types; t++) {
        kinds += (size_t)topology->types[t].n_atoms;
        exclusions += 2 * (size_t)topology->types[t].n_terms[TS_EXCLUSION];
        parameters += (size_t)ts_tables_parameter_bound(&topology->types[t]);
    }
    if (kinds >= 1U << (32 - TS_SHAPE_BITS) || exclusions > INT32_MAX || parameters > INT32_MAX)
        return false;

    tables->first_kind = calloc((size_t)topology->n_types + 1, sizeof *tables->first_kind);
    tables->atom_order = calloc(kinds, sizeof *tables->atom_order);
    tables->atoms = calloc(kinds, sizeof *tables->atoms);
    tables->groups = calloc(kinds, sizeof *tables->groups);
    tables->exclusions = calloc(exclusions, sizeof *tables->exclusions);
    tables->parameters = calloc(parameters, sizeof *tables->parameters);
    tables->type_share = calloc((size_t)topology->n_lj_types + 1, sizeof *tables->type_share);
    bool whole = tables->first_kind && tables->atom_order && tables->atoms && tables->groups && tables->exclusions &&
                 tables->parameters && tables->type_share;
    for (int c = 0; c < TS_TERM_CLASSES; c++) {
        tables->terms[c] = calloc(parameters, sizeof *tables->terms[c]);
        whole = whole && tables->terms[c];
    }
    return whole;
}

static bool same_reals(const ts_real *a, const ts_real *b, int n)
{
    while (n > 0 && a[n - 1] == b[n - 1])
        n--;
    return n == 0;
}

/* Equal groups share a kind, which keeps the table in the cache. */
static int32_t find_group_kind(ts_tables *tables, const ts_group_kind *kind)
{
    for (int32_t k = tables->n_groups - 1; k >= 0 && k >= tables->n_groups - RECENT_GROUP_KINDS; k--) {
        const ts_group_kind *known = &tables->groups[k];
        if (known->shape == kind->shape && same_reals(known->charge, kind->charge, TS_MAX_GROUP_ATOMS) &&
            same_reals(known->mass, kind->mass, TS_MAX_GROUP_ATOMS) &&
            same_reals(known->length, kind->length, TS_MAX_GROUP_ATOMS - 1))
            return k;
    }
    tables->groups[tables->n_groups] = *kind;
    return tables->n_groups++;
}

static void add_group(ts_tables *tables, const ts_molecule_type *type, const ts_rigid_group *group, ts_atom_kind *atoms)
{
    ts_group_kind kind = {.shape = group->is_water ? TS_SHAPE_WATER : group->n_atoms};
    for (int i = 0; i < group->n_atoms; i++) {
        kind.mass[i] = (ts_real)type->atoms[group->atom[i]].mass_amu;
        kind.inverse_mass[i] = (ts_real)(1 / type->atoms[group->atom[i]].mass_amu);
        kind.charge[i] = atoms[group->atom[i]].charge;
    }
    for (int k = 0; k < TS_MAX_GROUP_ATOMS - 1; k++)
        kind.length[k] = (ts_real)group->length_nm[k];
    const int32_t index = find_group_kind(tables, &kind);
    for (int i = 0; i < group->n_atoms; i++) {
        atoms[group->atom[i]].group_kind = index;
        atoms[group->atom[i]].place_in_group = i;
        tables->atom_order[tables->n_kinds++] = group->atom[i];
    }
}

static void add_atoms(ts_tables *tables, const ts_molecule_type *type, double share_an_atom, bool charged)
{
    ts_atom_kind *atoms = &tables->atoms[tables->n_kinds];
    for (int32_t a = 0; a < type->n_atoms; a++) {
        atoms[a].charge = charged ? (ts_real)(type->atoms[a].charge_e * sqrt(TS_COULOMB_KJ_NM_MOL)) : 0;
        atoms[a].lj_type = tables->new_type[type->atoms[a].lj_type];
        tables->type_share[atoms[a].lj_type] += share_an_atom;
        atoms[a].group_kind = UNGROUPED;
    }
    for (int32_t g = 0; g < type->n_groups; g++)
        add_group(tables, type, &type->groups[g], atoms);
    for (int32_t a = 0; a < type->n_atoms; a++)
        if (atoms[a].group_kind == UNGROUPED)
            add_group(tables, type, &(ts_rigid_group){.n_atoms = 1, .atom = {a}}, atoms);
}

/* Each atom's first_exclusion first counts its partners, then marks their end, and is filled back to their start. */
static void add_exclusions(ts_tables *tables, const ts_molecule_type *type, ts_atom_kind *atoms)
{
    const ts_term *pairs = type->terms[TS_EXCLUSION];
    atoms[0].first_exclusion = 0;
    for (int32_t i = 0; i < type->n_terms[TS_EXCLUSION]; i++)
        for (int end = 0; end < 2; end++)
            atoms[pairs[i].atom[end]].first_exclusion++;
    for (int32_t a = 0; a <= type->n_atoms; a++) {
        if (atoms[a].first_exclusion > tables->most_exclusions)
            tables->most_exclusions = atoms[a].first_exclusion;
        tables->n_exclusions += atoms[a].first_exclusion;
        atoms[a].first_exclusion = tables->n_exclusions;
    }
    for (int32_t i = 0; i < type->n_terms[TS_EXCLUSION]; i++)
        for (int end = 0; end < 2; end++)
            tables->exclusions[--atoms[pairs[i].atom[end]].first_exclusion] =
                pairs[i].atom[1 - end] - pairs[i].atom[end];
}

static int64_t count_records(const ts_tables *tables)
{
    int64_t records = 0;
    for (int c = 0; c < TS_TERM_CLASSES; c++)
        records += tables->n_terms[c];
    return records;
}

ts_status ts_tables_create(const ts_topology *topology, const ts_settings *settings, ts_interactions on,
                           ts_tables **out, ts_error *err)
{
    ts_tables *tables = calloc(1, sizeof *tables);
    bool whole = tables && allocate_tables(tables, topology) && ts_tables_add_pairs(tables, topology, settings, on);
    for (int32_t t = 0; whole && t < topology->n_types; t++) {
        const ts_molecule_type *type = &topology->types[t];
        const int64_t earlier_records = count_records(tables), molecules = ts_topology_molecules(topology, t);
        tables->first_kind[t] = tables->n_kinds;
        add_atoms(tables, type, (double)molecules / (double)ts_topology_atoms(topology), on.coulomb);
        add_exclusions(tables, type, &tables->atoms[tables->first_kind[t]]);
        whole = ts_tables_add_terms(tables, type, tables->first_kind[t], on);
        tables->system_terms += (count_records(tables) - earlier_records) * molecules;
    }

    if (!whole) {
        ts_tables_destroy(&tables);
        return ts_out_of_memory(err, "the topology");
    }
    ts_weigh_types(tables);
    *out = tables;
    return TS_OK;
}

void ts_tables_destroy(ts_tables **tables)
{
    ts_tables *t = *tables;
    if (!t)
        return;
    free(t->first_kind);
    free(t->atom_order);
    free(t->atoms);
    free(t->groups);
    free(t->exclusions);
    for (int c = 0; c < TS_TERM_CLASSES; c++)
        free(t->terms[c]);
    free(t->parameters);
    free(t->lj);
    free(t->lj_cutoff2);
    free(t->travel_weight);
    free(t->pair_curves);
    free(t->embeddings);
    free(t->pieces);
    free(t->new_type);
    free(t->type_share);
    free(t);
    *tables = NULL;
}

void ts_tables_upload(const ts_tables *tables, ts_processor *processor, ts_templates *templates)
{
    const size_t lj_types = (size_t)tables->n_lj_types;
    ts_upload(processor, &templates->atoms, tables->atoms, ((size_t)tables->n_kinds + 1) * sizeof *tables->atoms);
    ts_upload(processor, &templates->groups, tables->groups, (size_t)tables->n_groups * sizeof *tables->groups);
    ts_upload(processor, &templates->exclusions, tables->exclusions, (size_t)tables->n_exclusions * sizeof(int32_t));
    for (int c = 0; c < TS_TERM_CLASSES; c++)
        ts_upload(processor, &templates->terms[c], tables->terms[c],
                  (size_t)tables->n_terms[c] * sizeof(ts_term_template));
    ts_upload(processor, &templates->parameters, tables->parameters,
              (size_t)tables->n_parameters * sizeof *tables->parameters);
    ts_upload(processor, &templates->lj, tables->lj, lj_types * lj_types * sizeof *tables->lj);
    ts_upload(processor, &templates->lj_cutoff2, tables->lj_cutoff2, lj_types * lj_types * sizeof(ts_real));
    ts_upload(processor, &templates->travel_weight, tables->travel_weight, lj_types * sizeof(ts_real));
    if (tables->law.tabulated != TS_NOT_TABULATED) {
        ts_upload(processor, &templates->pair_curves, tables->pair_curves,
                  lj_types * lj_types * sizeof(ts_pair_curves));
        ts_upload(processor, &templates->embeddings, tables->embeddings, lj_types * sizeof(ts_embedding));
        ts_upload(processor, &templates->pieces, tables->pieces, (size_t)tables->n_pieces * sizeof(ts_piece));
    }
    templates->n_lj_types = tables->n_lj_types;
    templates->most_exclusions = tables->most_exclusions;
}
