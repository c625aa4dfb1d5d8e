/* Failures as values: a status that is also the exit status, and one message for the user. */
#ifndef TS_BASE_ERROR_H
#define TS_BASE_ERROR_H

#include <stdbool.h>
#include <stddef.h>

typedef enum { TS_OK = 0, TS_BAD_INPUT = 2, TS_FAILED = 3, TS_STOPPED = 75 } ts_status;

/* Where the user wrote something. `file` is empty where there is no such place, and `line` 0 for a whole file. */
typedef struct {
    char file[256];
    long line;
} ts_origin;

typedef struct {
    ts_status status;
    bool is_of_resources; /* memory or the disk has failed */
    char message[1019];
} ts_error;

#define TS_TRY(call)                     \
    do {                                 \
        const ts_status tried_ = (call); \
        if (tried_ != TS_OK)             \
            return tried_;               \
    } while (0)

ts_origin ts_origin_at(const char *file, long line);

/* Records "file:line: cause" and returns `status`. `origin` may be null. */
ts_status ts_fail(ts_error *err, ts_status status, const ts_origin *origin, const char *format, ...)
    __attribute__((format(printf, 4, 5)));

/* Records and gives TS_BAD_INPUT. The message reads "cause; remedy". */
#define TS_REFUSE(err, origin, ...) (ts_fail(err, TS_BAD_INPUT, origin, __VA_ARGS__), TS_BAD_INPUT)

/* Appends "; remedy" to the recorded failure and returns its status. */
ts_status ts_advise(ts_error *err, const char *format, ...) __attribute__((format(printf, 2, 3)));

ts_status ts_out_of_memory(ts_error *err, const char *what);

/* Prints "tessera: warning: file:line: text" on stderr. `origin` may be null. */
void ts_warn(const ts_origin *origin, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* From now on this process's warnings are also kept, and one that it has given before is not repeated. */
void ts_keep_warnings(void);

/* Those so far, each with its terminator. Valid until the next warning. */
const char *ts_kept_warnings(size_t *bytes);

#endif
