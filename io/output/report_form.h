/* How a run's reports are shown: in which units, and with which energy terms. */
#ifndef TS_IO_OUTPUT_REPORT_FORM_H
#define TS_IO_OUTPUT_REPORT_FORM_H

#include "src/model/module.h"

typedef struct {
    ts_unit_system units;
    bool is_minimisation;
    const char *term_names[TS_REPORT_TERMS];    /* null for a term that is not shown */
    const ts_section *logged[TS_LOGGED_VALUES]; /* that give the logged values, and then null */
} ts_report_form;

ts_report_form ts_report_form_of(const ts_settings *settings, const ts_topology *topology);

#endif
