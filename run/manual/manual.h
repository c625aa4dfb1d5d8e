/* The parts of the manual that come from the program's own tables. Each is printed to stdout. */
#ifndef TS_RUN_MANUAL_MANUAL_H
#define TS_RUN_MANUAL_MANUAL_H

#include "src/model/settings.h"

void ts_print_man_page(void);
void ts_print_completion(const ts_settings *settings);

/* Copies docs/run-file.md from stdin, with a new table of keys after each of its markers. */
void ts_print_run_file_page(const ts_settings *settings);

#endif
