/* Lists the text files that a stretch of code reads, by listening to it. */
#ifndef TS_IO_OPENED_FILES_H
#define TS_IO_OPENED_FILES_H

#include "io/formats/list.h"

typedef struct {
    ts_list paths; /* of chars: each path with its terminator. The caller frees its items. */
    ts_listener listener;
    const ts_listener *outer; /* goes on hearing everything */
    ts_error failure;
} ts_opened_files;

/* Notes the files that calls with `err` open, until the second, which returns the status of `err`. */
void ts_start_noting_files(ts_opened_files *opened, ts_error *err);
ts_status ts_stop_noting_files(ts_opened_files *opened, ts_error *err);

#endif
