#include "io/opened_files.h"

#include <string.h>

static void hear(void *context, ts_news kind, const char *text)
{
    ts_opened_files *opened = context;
    if (kind == TS_OPENED_FILE)
        ts_list_append(&opened->paths, text, strlen(text) + 1, 1, &opened->failure);
    ts_tell(opened->outer, kind, text);
}

void ts_start_noting_files(ts_opened_files *opened, ts_error *err)
{
    *opened = (ts_opened_files){.listener = {hear, opened}, .outer = err->listener};
    err->listener = &opened->listener;
}

ts_status ts_stop_noting_files(ts_opened_files *opened, ts_error *err)
{
    err->listener = opened->outer;
    return err->status == TS_OK ? ts_fail_as(err, &opened->failure) : err->status;
}
