/* A molecule is a shortest run of atoms that is closed under all terms; the file's molecule IDs need not agree with its
 * bonds, and become residue numbers. Two molecules share a type if their signatures are equal. */
#include "io/formats/lammps/data_molecules.h"

#include "io/formats/names.h"

#include <stdlib.h>
#include <string.h>

typedef struct {
    ts_data_molecule molecule;
    int32_t first_word, n_words; /* of its signature */
} known_type;

typedef struct {
    const ts_data_file *file;
    ts_list signature;     /* of the molecule in hand, in 32-bit words: its atoms and terms, counted from its start */
    ts_list known, words;  /* known_type, and their signatures */
    ts_names type_of_hash; /* on a collision, the next hash value is tried */
    ts_list blocks;
} finder;

static int compare_terms(const void *left, const void *right)
{
    const ts_data_term *a = left, *b = right;
    if (a->lowest != b->lowest)
        return a->lowest - b->lowest;
    for (int k = 0; k < 4; k++)
        if (a->atom[k] != b->atom[k])
            return a->atom[k] - b->atom[k];
    return a->type - b->type;
}

/* Takes in the family's next terms that start within the molecule, and says whether there were any. */
static bool take_terms(const ts_data_file *file, ts_data_family family, ts_data_molecule *molecule)
{
    const int32_t before = molecule->n_terms[family];
    while (molecule->first_term[family] + molecule->n_terms[family] < file->terms[family].count) {
        const ts_data_term *term = ts_data_term_at(file, molecule, family, molecule->n_terms[family]);
        if (term->lowest >= molecule->first_atom + molecule->n_atoms)
            break;
        for (int k = 0; k < ts_data_term_atoms(family); k++)
            if (term->atom[k] >= molecule->first_atom + molecule->n_atoms)
                molecule->n_atoms = term->atom[k] - molecule->first_atom + 1;
        molecule->n_terms[family]++;
    }
    return molecule->n_terms[family] > before;
}

static ts_data_molecule molecule_after(const ts_data_file *file, const ts_data_molecule *previous)
{
    ts_data_molecule molecule = {.first_atom = previous->first_atom + previous->n_atoms, .n_atoms = 1};
    for (int family = 0; family < TS_DATA_TERM_FAMILIES; family++)
        molecule.first_term[family] = previous->first_term[family] + previous->n_terms[family];
    for (bool grown = true; grown;) {
        grown = false;
        for (ts_data_family family = 0; family < TS_DATA_TERM_FAMILIES; family++)
            grown |= take_terms(file, family, &molecule);
    }
    return molecule;
}

static ts_status sign(finder *find, const void *values, size_t bytes, ts_error *err)
{
    return ts_list_append(&find->signature, values, bytes / sizeof(int32_t), sizeof(int32_t), err);
}

static ts_status write_signature(finder *find, const ts_data_molecule *molecule, ts_error *err)
{
    const ts_data_atom *atoms = (const ts_data_atom *)find->file->atoms.items + molecule->first_atom;
    find->signature.count = 0;
    TS_TRY(sign(find, molecule->n_terms, sizeof molecule->n_terms, err));
    for (int32_t i = 0; i < molecule->n_atoms; i++) {
        const int64_t residue = atoms[i].molecule - atoms->molecule;
        TS_TRY(sign(find, &residue, sizeof residue, err));
        TS_TRY(sign(find, &atoms[i].type, sizeof atoms->type, err));
        TS_TRY(sign(find, &atoms[i].charge_e, sizeof atoms->charge_e, err));
    }
    for (ts_data_family family = 0; family < TS_DATA_TERM_FAMILIES; family++)
        for (int32_t t = 0; t < molecule->n_terms[family]; t++) {
            const ts_data_term *term = ts_data_term_at(find->file, molecule, family, t);
            int32_t words[5] = {term->type};
            for (int k = 0; k < ts_data_term_atoms(family); k++)
                words[1 + k] = term->atom[k] - molecule->first_atom;
            TS_TRY(sign(find, words, sizeof words, err));
        }
    return TS_OK;
}

static bool is_of_type(const finder *find, int32_t type)
{
    const known_type *known = (const known_type *)find->known.items + type;
    return known->n_words == find->signature.count &&
           memcmp((const int32_t *)find->words.items + known->first_word, find->signature.items,
                  (size_t)known->n_words * sizeof(int32_t)) == 0;
}

static ts_status find_type(finder *find, const ts_data_molecule *molecule, int32_t *type, ts_error *err)
{
    const size_t n_words = (size_t)find->signature.count;
    char key[24];
    for (uLong hash = crc32_z(0, find->signature.items, n_words * sizeof(int32_t));; hash++) {
        snprintf(key, sizeof key, "%lx", hash);
        *type = ts_names_find(&find->type_of_hash, key);
        if (*type < 0)
            break;
        if (is_of_type(find, *type))
            return TS_OK;
    }
    *type = find->known.count;
    const known_type known = {*molecule, find->words.count, find->signature.count};
    TS_TRY(TS_LIST_PUSH(&find->known, known, err));
    TS_TRY(ts_list_append(&find->words, find->signature.items, n_words, sizeof(int32_t), err));
    return ts_names_set(&find->type_of_hash, key, *type, err);
}

static ts_status add_molecule(finder *find, const ts_data_molecule *molecule, ts_error *err)
{
    TS_TRY(write_signature(find, molecule, err));
    const int64_t shift = ((const ts_data_atom *)find->file->atoms.items)[molecule->first_atom].molecule - 1;
    ts_molecule_block *blocks = find->blocks.items, *last = blocks ? &blocks[find->blocks.count - 1] : NULL;
    if (last && is_of_type(find, last->type) && ts_block_extend(last, shift))
        return TS_OK;
    ts_molecule_block block = {.count = 1, .residue_shift = (int32_t)shift};
    TS_TRY(find_type(find, molecule, &block.type, err));
    return TS_LIST_PUSH(&find->blocks, block, err);
}

static ts_status build_types(finder *find, ts_topology *topology, ts_error *err)
{
    ts_data_molecule molecule = {0};
    while (molecule.first_atom + molecule.n_atoms < find->file->atoms.count) {
        molecule = molecule_after(find->file, &molecule);
        TS_TRY(add_molecule(find, &molecule, err));
    }
    topology->types = calloc((size_t)find->known.count + 1, sizeof *topology->types);
    if (!topology->types)
        return ts_out_of_memory(err, "the topology");
    topology->n_types = find->known.count;
    const known_type *known = find->known.items;
    for (int32_t t = 0; t < find->known.count; t++)
        TS_TRY(ts_data_build_type(find->file, &known[t].molecule, &topology->types[t], err));
    return TS_OK;
}

ts_status ts_data_find_molecules(ts_data_file *file, ts_topology *topology, ts_error *err)
{
    for (ts_list *terms = file->terms; terms < file->terms + TS_DATA_TERM_FAMILIES; terms++)
        if (terms->count > 0)
            qsort(terms->items, (size_t)terms->count, sizeof(ts_data_term), compare_terms);
    finder find = {.file = file};
    const ts_status status = build_types(&find, topology, err);
    topology->blocks = find.blocks.items;
    topology->n_blocks = find.blocks.count;
    free(find.signature.items);
    free(find.known.items);
    free(find.words.items);
    ts_names_clear(&find.type_of_hash);
    return status;
}
