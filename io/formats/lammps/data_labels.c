/* Type labels: names that rows may give in the place of a type's number. */
#include "io/formats/lammps/data_file.h"

#include <ctype.h>
#include <stdio.h>

static bool is_label(const char *word)
{
    return !isdigit((unsigned char)*word);
}

static ts_status read_label(ts_data_file *file, ts_data_family family, ts_error *err)
{
    const ts_words *words = &file->rows.words;
    int32_t type;
    TS_TRY(ts_words_expect(words, 2, 2, "type label", err));
    TS_TRY(ts_words_integer(words, 0, "the type", 1, file->header.n_types[family], &type, err));
    const char *label = words->word[1];
    if (ts_names_find(&file->labels[family], label) >= 0)
        return TS_REFUSE(err, &words->origin, "the label %.40s is taken; give each type its own", label);
    if (family == TS_DATA_ATOMS && !*file->atom_types[type - 1].label)
        snprintf(file->atom_types[type - 1].label, TS_NAME_BYTES, "%s", label);
    return ts_names_set(&file->labels[family], label, type - 1, err);
}

ts_status ts_data_read_labels(ts_data_file *file, ts_data_family family, ts_error *err)
{
    for (int32_t row = 0; row < file->header.n_types[family]; row++) {
        TS_TRY(ts_data_next_row(&file->rows, row, file->header.n_types[family], err));
        TS_TRY(read_label(file, family, err));
    }
    return TS_OK;
}

ts_status ts_data_type(const ts_data_file *file, ts_data_family family, int index, int32_t *type, ts_error *err)
{
    const ts_words *words = &file->rows.words;
    *type = is_label(words->word[index]) ? ts_names_find(&file->labels[family], words->word[index]) : -1;
    if (*type >= 0)
        return TS_OK;
    if (isalpha((unsigned char)*words->word[index]))
        return TS_REFUSE(err, &words->origin,
                         "no %s type has the label '%.40s'; give its number, or list it under Type Labels above",
                         ts_data_family_name(family), words->word[index]);
    TS_TRY(ts_words_integer(words, index, "the type", 1, file->header.n_types[family], type, err));
    --*type;
    return TS_OK;
}
