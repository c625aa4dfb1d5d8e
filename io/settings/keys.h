/* The keys of a run file. One row drives parsing, defaults, units, suggestions, JSON, the restart check
 * and the tables of docs/run-file.md. */
#ifndef TS_IO_SETTINGS_KEYS_H
#define TS_IO_SETTINGS_KEYS_H

#include "src/model/unit_systems.h"

#include <stddef.h>

enum { TS_VALUE_BYTES = sizeof((ts_settings *)0)->parameters /* the longest */ };

typedef enum {
    TS_KEY_PATH,
    TS_KEY_PATHS, /* several, with a newline between them */
    TS_KEY_TEXT,
    TS_KEY_SELECTION,  /* a text that may name groups */
    TS_KEY_NAME,       /* a text, in lower case */
    TS_KEY_WORD,       /* an enum, in the order of `words` */
    TS_KEY_SWITCH,     /* a bool; `words` are no and yes */
    TS_KEY_QUANTITY,   /* a double */
    TS_KEY_CUTOFF,     /* a double, infinite for "none" */
    TS_KEY_DIELECTRIC, /* a double, infinite for "inf" or 0 */
    TS_KEY_RAMP,       /* two doubles, given as one quantity or as "a to b" */
    TS_KEY_LATTICE,    /* one of `words`, and a length */
    TS_KEY_BOX,        /* three lengths, or a path for box_file */
    TS_KEY_AXES,       /* three bools */
    TS_KEY_FLAGS,      /* a bool for each of `words` */
    TS_KEY_REALS,      /* `count` doubles; without a fallback, all zeros were not given */
    TS_KEY_PRESSURES,  /* three doubles, NaN for "none", given as one or three */
    TS_KEY_INTEGERS,   /* `count` ints */
    TS_KEY_COUNT,      /* an int64_t */
    TS_KEY_DURATION,   /* an int64_t of steps, given as a time */
    TS_KEY_INTERVAL,   /* an int64_t of steps, given as such or as a time */
    TS_KEY_CHECKPOINT_INTERVAL
} ts_key_kind;

typedef struct {
    const char *name; /* "section.key" */
    ts_key_kind kind;
    ts_dimension dimension;
    size_t offset, bytes;                        /* in ts_settings */
    const char *fallback;                        /* the default, as a run file would give it */
    const char *fallback_under[TS_UNITS_LJ + 1]; /* where a unit system has another */
    const char *const *words, *const *future;    /* built and not yet built; each ends with null */
    double least, most; /* in the engine's units or reduced ones; a field below was not given */
    int count;
    bool may_change; /* on a restart */
    bool lammps_only;
    bool takes_none;          /* to drop what a stage would inherit */
    const char *help, *unset; /* Markdown: its meaning, and what `fallback` does not say of leaving it out */
} ts_key;

/* A list of names that ends with null. */
#define TS_KEYS(...) ((const char *const[]){__VA_ARGS__, NULL})

extern const ts_key ts_keys[];
extern const int ts_n_keys;

/* Finds "section.key" however it is cased, or refuses it with a suggestion. */
ts_status ts_find_key(const char *name, const ts_origin *origin, const ts_key **key, ts_error *err);

/* Whether a box's value names a file rather than lengths. */
bool ts_names_box_file(const char *text);

/* Whether the text is a `none` that stands for no value. */
bool ts_is_switched_off(const ts_key *key, const char *text);

/* For names in the program's own spelling. */
const ts_key *ts_key_named(const char *name);

/* A key that does not apply, to the system's format or for want of restraints, is neither accepted nor recorded. */
bool ts_key_applies(const ts_key *key, const ts_settings *settings);

#endif
