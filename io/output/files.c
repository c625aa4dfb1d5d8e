#include "io/output/files.h"

#include <errno.h>
#include <stdbool.h>
#include <string.h>

ts_status ts_fail_on_file(ts_error *err, ts_status status, const char *action, const char *path)
{
    const int cause = errno;
    const ts_origin origin = ts_origin_at(path, 0);
    ts_fail(err, status, &origin, "cannot %s: %s", action, strerror(cause));
    const bool full = cause == ENOSPC || cause == EDQUOT || cause == EFBIG;
    return ts_advise(err, full ? "free some space" : "check the path and its permissions");
}

ts_status ts_close_written(FILE *file, const char *path, ts_error *err)
{
    const bool failed = ferror(file);
    return fclose(file) != 0 || failed ? ts_fail_on_file(err, TS_FAILED, "write", path) : TS_OK;
}
