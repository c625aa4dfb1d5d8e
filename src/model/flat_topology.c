/* A molecule is a shortest run of atoms that is closed under all terms, so chains whose atoms interleave make one.
 * Two molecules share a type if they differ in nothing but an offset of their atoms and of their residue numbers. */
#include "src/model/flat_topology.h"

#include "src/base/hash.h"
#include "src/model/rigid_groups.h"
#include "src/model/term_index.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* At most about this many terms of each kind are hashed. Larger molecules are too few for collisions to matter. */
enum { HASHED_TERMS = 512 };

typedef struct {
    int32_t first, end;
} atom_run;

typedef struct {
    ts_molecule_type *whole;
    ts_term_index terms[TS_TERM_KINDS];
    int32_t *reach;     /* the highest atom of the terms whose lowest is each atom */
    atom_run *examples; /* the first molecule of each type */
    int32_t *slots;     /* a hash table of types, counted from 1 */
    size_t n_slots;
} finder;

static atom_run molecule_at(const finder *find, int32_t first)
{
    atom_run run = {first, first + 1};
    for (int32_t i = first; i < run.end; i++)
        if (find->reach[i] >= run.end)
            run.end = find->reach[i] + 1;
    return run;
}

static int32_t count_terms(const finder *find, atom_run run, ts_term_kind kind)
{
    return find->terms[kind].start[run.end] - find->terms[kind].start[run.first];
}

/* With its atoms counted from the start of the molecule. */
static ts_term term_of(const finder *find, atom_run run, ts_term_kind kind, int32_t t)
{
    ts_term term = *find->terms[kind].sorted[find->terms[kind].start[run.first] + t];
    for (int k = ts_term_atoms(kind) - 1; k >= 0; k--)
        term.atom[k] -= run.first;
    return term;
}

static bool same_atom(const ts_atom_template *a, const ts_atom_template *b, int64_t residue_offset)
{
    return a->mass_amu == b->mass_amu && a->charge_e == b->charge_e && a->lj_type == b->lj_type &&
           a->atomic_number == b->atomic_number && a->residue_number + residue_offset == b->residue_number &&
           strcmp(a->name, b->name) == 0 && strcmp(a->residue, b->residue) == 0 && strcmp(a->type, b->type) == 0;
}

static bool same_molecule(const finder *find, atom_run a, atom_run b)
{
    const ts_atom_template *atoms = find->whole->atoms;
    if (a.end - a.first != b.end - b.first)
        return false;
    const int64_t residue_offset = (int64_t)atoms[b.first].residue_number - atoms[a.first].residue_number;
    for (int32_t i = 0; i < a.end - a.first; i++)
        if (!same_atom(&atoms[a.first + i], &atoms[b.first + i], residue_offset))
            return false;
    for (ts_term_kind kind = 0; kind < TS_TERM_KINDS; kind++) {
        if (count_terms(find, a, kind) != count_terms(find, b, kind))
            return false;
        for (int32_t t = 0; t < count_terms(find, a, kind); t++) {
            const ts_term ours = term_of(find, a, kind, t), theirs = term_of(find, b, kind, t);
            if (ts_compare_terms(&ours, &theirs) != 0)
                return false;
        }
    }
    return true;
}

static uint64_t hash_molecule(const finder *find, atom_run run)
{
    const ts_atom_template *atoms = find->whole->atoms;
    uint64_t hash = TS_EMPTY_HASH;
    for (const ts_atom_template *atom = atoms + run.first; atom < atoms + run.end; atom++) {
        const double numbers[] = {atom->mass_amu, atom->charge_e, atom->lj_type,
                                  (double)atom->residue_number - atoms[run.first].residue_number};
        hash = ts_hash_bytes(ts_hash_bytes(hash, numbers, sizeof numbers), atom->name, strlen(atom->name));
        hash = ts_hash_bytes(ts_hash_bytes(hash, atom->residue, strlen(atom->residue)), atom->type, strlen(atom->type));
    }
    for (ts_term_kind kind = 0; kind < TS_TERM_KINDS; kind++) {
        const int32_t n_terms = count_terms(find, run, kind);
        for (int32_t t = 0; t < n_terms; t += 1 + n_terms / HASHED_TERMS) {
            const ts_term term = term_of(find, run, kind, t);
            hash = ts_hash_bytes(ts_hash_bytes(hash, term.atom, sizeof term.atom), term.p, sizeof term.p);
        }
    }
    return hash;
}

static int32_t find_type(finder *find, atom_run run, ts_topology *topology)
{
    const int32_t last = topology->n_blocks > 0 ? topology->blocks[topology->n_blocks - 1].type : -1;
    if (last >= 0 && same_molecule(find, find->examples[last], run))
        return last;
    size_t slot = hash_molecule(find, run) % find->n_slots;
    while (find->slots[slot] && !same_molecule(find, find->examples[find->slots[slot] - 1], run))
        slot = (slot + 1) % find->n_slots;
    if (!find->slots[slot]) {
        find->examples[topology->n_types] = run;
        find->slots[slot] = ++topology->n_types;
    }
    return find->slots[slot] - 1;
}

static void add_molecule(finder *find, atom_run run, ts_topology *topology)
{
    const ts_atom_template *atoms = find->whole->atoms;
    const int32_t type = find_type(find, run, topology);
    const int64_t shift = (int64_t)atoms[run.first].residue_number - atoms[find->examples[type].first].residue_number;
    const int32_t last = topology->n_blocks - 1;
    if (last < 0 || topology->blocks[last].type != type || !ts_block_extend(&topology->blocks[last], shift))
        topology->blocks[topology->n_blocks++] =
            (ts_molecule_block){.type = type, .count = 1, .residue_shift = (int32_t)shift};
}

static ts_status copy_atoms(const finder *find, atom_run run, ts_molecule_type *type, ts_error *err)
{
    const ts_atom_template *first = &find->whole->atoms[run.first], *last = &find->whole->atoms[run.end - 1];
    if (first->residue_number == last->residue_number && *first->residue)
        snprintf(type->name, sizeof type->name, "%s", first->residue);
    else
        snprintf(type->name, sizeof type->name, "atoms-%d-to-%d", run.first + 1, run.end);
    type->n_atoms = run.end - run.first;
    type->atoms = malloc((size_t)type->n_atoms * sizeof *type->atoms);
    if (!type->atoms)
        return ts_out_of_memory(err, "the topology");
    memcpy(type->atoms, first, (size_t)type->n_atoms * sizeof *type->atoms);
    return TS_OK;
}

static ts_status copy_terms(const finder *find, atom_run run, ts_term_kind kind, ts_molecule_type *type, ts_error *err)
{
    type->n_terms[kind] = count_terms(find, run, kind);
    if (type->n_terms[kind] == 0)
        return TS_OK;
    type->terms[kind] = malloc((size_t)type->n_terms[kind] * sizeof(ts_term));
    if (!type->terms[kind])
        return ts_out_of_memory(err, "the topology");
    for (int32_t t = 0; t < type->n_terms[kind]; t++)
        type->terms[kind][t] = term_of(find, run, kind, t);
    return TS_OK;
}

static void release_terms(finder *find, ts_term_kind kind)
{
    ts_term_index_clear(&find->terms[kind]);
    free(find->whole->terms[kind]);
    find->whole->terms[kind] = NULL;
}

/* Kind by kind, so that a large system's terms are never all held twice. */
static ts_status fill_types(finder *find, ts_topology *topology, ts_error *err)
{
    for (int32_t t = 0; t < topology->n_types; t++)
        TS_TRY(copy_atoms(find, find->examples[t], &topology->types[t], err));
    for (ts_term_kind kind = 0; kind < TS_TERM_KINDS; kind++) {
        for (int32_t t = 0; t < topology->n_types; t++)
            TS_TRY(copy_terms(find, find->examples[t], kind, &topology->types[t], err));
        release_terms(find, kind);
    }
    return TS_OK;
}

static ts_status split(finder *find, ts_topology *topology, ts_error *err)
{
    const int32_t n_atoms = find->whole->n_atoms;
    find->reach = calloc((size_t)n_atoms + 1, sizeof *find->reach);
    if (!find->reach)
        return ts_out_of_memory(err, "the topology");
    for (ts_term_kind kind = 0; kind < TS_TERM_KINDS; kind++)
        TS_TRY(ts_index_terms(find->whole, kind, &find->terms[kind], find->reach, err));
    size_t n_molecules = 0;
    for (int32_t first = 0; first < n_atoms; first = molecule_at(find, first).end)
        n_molecules++;
    find->n_slots = 2 * n_molecules + 1;
    find->slots = calloc(find->n_slots, sizeof *find->slots);
    find->examples = calloc(n_molecules + 1, sizeof *find->examples);
    topology->blocks = calloc(n_molecules + 1, sizeof *topology->blocks);
    if (!find->slots || !find->examples || !topology->blocks)
        return ts_out_of_memory(err, "the topology");
    for (atom_run run = molecule_at(find, 0); run.first < n_atoms; run = molecule_at(find, run.end))
        add_molecule(find, run, topology);

    ts_molecule_block *fitted = realloc(topology->blocks, ((size_t)topology->n_blocks + 1) * sizeof *fitted);
    topology->blocks = fitted ? fitted : topology->blocks;
    topology->types = calloc((size_t)topology->n_types + 1, sizeof *topology->types);
    if (!topology->types)
        return ts_out_of_memory(err, "the topology");
    return fill_types(find, topology, err);
}

ts_status ts_find_molecules(ts_molecule_type *whole, ts_constraints constraints, const ts_origin *origin,
                            ts_topology *topology, ts_error *err)
{
    for (int32_t t = 0; t < whole->n_terms[TS_EXCLUSION]; t++) {
        ts_term *pair = &whole->terms[TS_EXCLUSION][t];
        if (pair->atom[0] > pair->atom[1])
            *pair = (ts_term){.atom = {pair->atom[1], pair->atom[0]}};
    }
    finder find = {.whole = whole};
    ts_status status = split(&find, topology, err);
    for (ts_term_kind kind = 0; kind < TS_TERM_KINDS; kind++)
        release_terms(&find, kind);
    free(find.reach);
    free(find.examples);
    free(find.slots);
    const ts_declared_rigid none = {.origin = *origin};
    for (int32_t t = 0; status == TS_OK && t < topology->n_types; t++)
        status = ts_find_rigid_groups(&topology->types[t], &none, constraints, err);
    return status;
}
