/* What the readers of other engines' control files share. A reader hands each option of its file to ts_control_take,
 * reads them back through the getters, and emits the keys of the run file that does the same.
 *
 * The first failure is kept in the control's `err`. After it the getters give zeros and nothing more is emitted, so a
 * reader needs to check only where it would otherwise go on reading a file. */
#ifndef TS_IO_CONTROL_CONTROL_H
#define TS_IO_CONTROL_CONTROL_H

#include "io/formats/list.h"
#include "io/settings/entries.h"

enum { TS_MOST_CONTROL_OPTIONS = 4096, TS_LONGEST_CONTROL_VALUE = 16383 };

typedef enum {
    TS_BUILT,       /* the reader asks for it; where it does not, as for tau-p without a barostat, it is passed over */
    TS_PASSED_OVER, /* it only tunes the home engine */
    TS_STOOD_IN,    /* `remark` says by what */
    TS_REFUSED,     /* `remark` is the remedy */
    TS_RENAMED      /* `remark` is the name of the row that it stands for */
} ts_treatment;

/* A row of a format's table, which the macros of rows.h write. */
typedef struct {
    const char *name; /* ignores case, and - equals _. A # stands for a number, and a * at the end for any ending */
    /* The home engine's default. Of an option that is refused or stood in for: the values that ask for nothing, with
     * blanks between them. Those are passed over. */
    const char *fallback;
    const char *remark;
    const char *endings; /* all that the * may stand for, with blanks between them; null for any */
    ts_treatment treatment;
    bool repeats; /* each of its lines counts, as for NAMD's `parameters` */
} ts_control_option;

typedef struct {
    const ts_control_option *row;
    char *name, *value; /* as written */
    ts_origin origin;
    bool was_read;
} ts_given_option;

typedef struct ts_control ts_control;

typedef struct {
    const char *engine;            /* "GROMACS" */
    const char *const *extensions; /* ends with null */
    const char *pattern;           /* an extended regular expression, in any case, that the start of such a file fits */
    const ts_control_option *options; /* ends with a row of zeros */
    bool last_wins;                   /* where an option is given twice, which is otherwise refused */
    bool ignores_dashes;              /* - and _ count for nothing in names and words */
    ts_status (*translate)(ts_control *control);
} ts_control_format;

struct ts_control {
    const char *path;
    const ts_control_format *format;
    ts_entries *entries; /* already hold what the command line sets */
    ts_error *err;
    ts_origin whole_file;
    ts_list given;                  /* of ts_given_option */
    ts_list passed_over, stand_ins; /* of chars */
    int n_trajectories;             /* that have been emitted */
};

/* Finds the option's row, or refuses it with the nearest known name. A TS_REFUSED row is refused here. */
ts_status ts_control_take(ts_control *control, const char *name, const char *value, const ts_origin *origin);

/* `name` is that of a row, or one that a row with # or * fits. Each getter marks the option as read, and takes the
 * row's fallback where the file has none. */
bool ts_control_has(const ts_control *control, const char *name); /* marks nothing */
const char *ts_control_text(ts_control *control, const char *name);
double ts_control_real(ts_control *control, const char *name);
int64_t ts_control_integer(ts_control *control, const char *name);
int64_t ts_control_steps(ts_control *control, const char *name); /* between two events, or 0 for never */
bool ts_control_yes(ts_control *control, const char *name);      /* yes, on, true or 1; no, off, false or 0 */

/* As numbers if both are, and otherwise as the format compares names. */
bool ts_control_same_value(const ts_control *control, const char *known, const char *written);

/* The position of its value among `words`, which end with null. */
int ts_control_word(ts_control *control, const char *name, const char *const *words);

/* Gives how many numbers it has, between blanks or commas, and refuses more than `most`. */
int ts_control_reals(ts_control *control, const char *name, double *values, int most);

/* The line that gives it, under any of its names, or null. Marks nothing. */
const ts_given_option *ts_control_given(const ts_control *control, const char *name);

/* Each line of an option that repeats: the first after `last`, which is null at the start; null at the end. */
const ts_given_option *ts_control_next(ts_control *control, const char *name, const ts_given_option *last);

/* Its line, or the file as a whole where it is left out or `name` is null. */
const ts_origin *ts_control_origin(const ts_control *control, const char *name);

/* Records "file:line: name = value " and then the text, which reads "cause; remedy". */
ts_status ts_control_refuse(ts_control *control, const char *name, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

/* Records the text as it is, unless there has been a failure. */
ts_status ts_control_refuse_at(ts_control *control, const ts_origin *origin, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

/* The text that "section.key" has so far, or null. --topology, --coordinates, --index and --reference are
 * system.topology, system.coordinates, system.index and restraints.reference. */
const char *ts_control_setting(const ts_control *control, const char *key);

/* Whether that text fits a pattern of the shell in lower case, such as "*switch". A _ in the text counts as a -. */
bool ts_control_says(const ts_control *control, const char *key, const char *pattern);

/* Whether the command line gave the key its text. */
bool ts_control_is_overridden(const ts_control *control, const char *key);

/* Gives "section.key" a text, as a run file would, unless the command line has. Later messages about the key name the
 * line of the option `name`. Paths count from the working directory; of several, quote each. "groups.NAME" is a key. */
void ts_emit(ts_control *control, const char *name, const char *key, const char *format, ...)
    __attribute__((format(printf, 4, 5)));
void ts_emit_at(ts_control *control, const ts_origin *origin, const char *key, const char *format, ...)
    __attribute__((format(printf, 4, 5)));

/* The key of a named section, such as "thermostat non_protein.atoms". The label is cut and mended to be a valid one. */
typedef struct {
    char text[TS_KEY_NAME_BYTES];
} ts_section_key;
ts_section_key ts_key_in_section(const char *module, const char *label, const char *option);

/* Adds to a selection, and refuses one that grows too long. */
void ts_extend_selection(ts_control *control, const ts_origin *origin, char text[TS_SELECTION_BYTES],
                         const char *format, ...) __attribute__((format(printf, 4, 5)));

/* Each adds to the one line of notes: a name, or "this for that". */
void ts_control_pass_over(ts_control *control, const char *what);
void ts_control_stand_in(ts_control *control, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* For the frame: notes the options that the reader has not asked for, and frees what the control holds. */
void ts_control_note_unread(ts_control *control);
void ts_control_release(ts_control *control);

#endif
