#include "io/formats/gromacs/cmap_types.h"

#include "src/model/topology.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define ANY_RESIDUE "*"

enum { FUNCTION = TS_GMX_CMAP_ATOMS, ROWS, COLUMNS, FIRST_ENERGY };

/* Each atom is written TYPE, or TYPE-RESIDUE as in ff19SB. */
typedef struct {
    char type[TS_GMX_CMAP_ATOMS][TS_GMX_TYPE_BYTES], residue[TS_GMX_CMAP_ATOMS][TS_GMX_TYPE_BYTES];
} pattern;

void ts_gmx_cmap_types_clear(ts_gmx_cmap_types *maps)
{
    free(maps->patterns.items);
    free(maps->energies.items);
    *maps = (ts_gmx_cmap_types){0};
}

static pattern read_pattern(const ts_words *words)
{
    pattern atoms = {0};
    for (int k = 0; k < TS_GMX_CMAP_ATOMS; k++) {
        const char *word = words->word[k];
        const int length = (int)strcspn(word, "-");
        snprintf(atoms.type[k], TS_GMX_TYPE_BYTES, "%.*s", length, word);
        snprintf(atoms.residue[k], TS_GMX_TYPE_BYTES, "%s", word[length] ? word + length + 1 : ANY_RESIDUE);
    }
    return atoms;
}

static ts_status read_size(ts_gmx_cmap_types *maps, const ts_words *words, ts_error *err)
{
    int32_t rows, columns;
    TS_TRY(ts_words_integer(words, ROWS, "the size of a CMAP grid", TS_SMALLEST_CMAP, TS_LARGEST_CMAP, &rows, err));
    TS_TRY(
        ts_words_integer(words, COLUMNS, "the size of a CMAP grid", TS_SMALLEST_CMAP, TS_LARGEST_CMAP, &columns, err));
    if (maps->size == 0)
        maps->size = rows;
    if (rows != maps->size || columns != maps->size)
        return TS_REFUSE(err, &words->origin, "this CMAP grid is %d by %d; make every grid %d by %d", rows, columns,
                         maps->size, maps->size);
    if (words->count - FIRST_ENERGY != rows * columns)
        return TS_REFUSE(err, &words->origin,
                         "this CMAP grid has %d values, not %d; check that each of its lines but the last ends in \\",
                         words->count - FIRST_ENERGY, rows * columns);
    return TS_OK;
}

ts_status ts_gmx_read_cmap_type(ts_gmx_cmap_types *maps, const ts_words *words, ts_error *err)
{
    ts_gmx_function function;
    TS_TRY(ts_words_expect(words, FIRST_ENERGY, INT32_MAX, "five-types 1 size size energies", err));
    TS_TRY(ts_gmx_check_names(words, TS_GMX_CMAP_ATOMS, err));
    TS_TRY(ts_gmx_read_function(TS_GMX_CMAPS, words, FUNCTION, &function, err));
    TS_TRY(read_size(maps, words, err));
    for (int k = FIRST_ENERGY; k < words->count; k++) {
        double energy;
        TS_TRY(ts_gmx_read_reals(words, k, 1, &energy, err));
        TS_TRY(TS_LIST_PUSH(&maps->energies, energy, err));
    }
    const pattern atoms = read_pattern(words);
    return TS_LIST_PUSH(&maps->patterns, atoms, err);
}

static bool matches(const pattern *atoms, const char *const *types, const char *const *residues)
{
    for (int k = 0; k < TS_GMX_CMAP_ATOMS; k++)
        if (strcmp(atoms->type[k], types[k]) != 0 ||
            (strcmp(atoms->residue[k], ANY_RESIDUE) != 0 && strcmp(atoms->residue[k], residues[k]) != 0))
            return false;
    return true;
}

/* Unlike other types, these match forwards only, and the first wins. */
ts_status ts_gmx_find_cmap_type(const ts_gmx_cmap_types *maps, const char *const *types, const char *const *residues,
                                const ts_origin *origin, int32_t *position, ts_error *err)
{
    const pattern *patterns = maps->patterns.items;
    for (*position = 0; *position < maps->patterns.count; ++*position)
        if (matches(&patterns[*position], types, residues))
            return TS_OK;
    return TS_REFUSE(err, origin,
                     "there is no CMAP for the types %s %s %s %s %s in residue %s; add one to [ cmaptypes ]", types[0],
                     types[1], types[2], types[3], types[4], residues[2]);
}
