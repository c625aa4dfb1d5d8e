/* Words, numbers and paths in text that users wrote. */
#ifndef TS_IO_FORMATS_TEXT_H
#define TS_IO_FORMATS_TEXT_H

#include "io/formats/list.h"
#include "src/model/settings.h"

#include <stdio.h>

#define TS_BLANKS " \t\v\f"

/* Cuts the blanks off both ends, in place. */
char *ts_trim(char *text);

/* Without the blanks at its end. */
size_t ts_trimmed_length(const char *text);

void ts_to_upper_case(char *text);
void ts_to_lower_case(char *text);

/* Adds as much as fits in the `bytes` that `text` has room for. */
void ts_append_text(char *text, size_t bytes, const char *format, ...) __attribute__((format(printf, 3, 4)));

/* In any letter case. */
bool ts_starts_with(const char *text, const char *start);

/* Both ignore letter case, and treat - as _. */
char ts_fold(char letter);
bool ts_same_word(const char *a, const char *b);

/* Each takes the whole of `word` or fails. A real is finite and decimal, with an E or a Fortran D exponent. */
bool ts_parse_real(const char *word, double *value);
bool ts_parse_integer(const char *word, int64_t *value);

/* Refuses control characters and look-alikes of a blank or a minus, which a later error message could not show. */
ts_status ts_refuse_look_alikes(const char *line, const ts_origin *origin, ts_error *err);

const char *ts_base_name(const char *path);

/* Resolves `path` relative to the folder of `file`. Fails if the result is too long. */
bool ts_path_beside(const char *file, const char *path, char joined[TS_PATH_BYTES]);

/* One line cut into words. It starts as zeros, and may be reused for the next line. */
typedef struct {
    ts_origin origin;
    int count;
    char **word;     /* into the line */
    ts_list storage; /* the owner frees its items */
} ts_words;

/* Cuts `line` at its blanks, in place. */
ts_status ts_words_split(ts_words *words, char *line, ts_error *err);

/* Drops trailing words that are not numbers (a comment without its sign), keeping at least `least` words. */
void ts_words_drop_remark(ts_words *words, int least);

/* `form` shows what the line should hold. */
ts_status ts_words_expect(const ts_words *words, int least, int most, const char *form, ts_error *err);

/* Reads `n` reals, from word `first` on. */
ts_status ts_words_reals(const ts_words *words, int first, int n, double *values, ts_error *err);

ts_status ts_words_integer(const ts_words *words, int index, const char *what, int32_t least, int32_t most,
                           int32_t *value, ts_error *err);

#endif
