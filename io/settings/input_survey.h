/* What the input files say of their force field, from a glance at their first parts. */
#ifndef TS_IO_SETTINGS_INPUT_SURVEY_H
#define TS_IO_SETTINGS_INPUT_SURVEY_H

#include "comm/comm.h"
#include "io/settings/presets.h"

typedef struct {
    ts_family family;
    bool needs_units;      /* a file is read in system.units */
    char units[16];        /* that it states, or empty */
    char pair_style[48];   /* a data file's label on its pair coefficients, in lower case */
    int pair_coefficients; /* in each of their rows, or 0 if there are none */
} ts_input_survey;

/* Needs only the settings' plain texts. A file that cannot be read says nothing, and is left for its reader to refuse.
 * Collective. */
ts_input_survey ts_survey_inputs(const ts_comm *comm, const ts_settings *settings);

#endif
