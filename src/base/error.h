/* Failures as values: a status that is also the exit status, and one message for the user. Whatever else a call has to
 * say goes to a listener, which its caller passes along with the place for the failure. */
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

typedef enum {
    TS_WARNING,
    TS_NOTICE,     /* of something that was done as asked */
    TS_OPENED_FILE /* the text is the path of a text file that is read */
} ts_news;

typedef struct {
    void (*hear)(void *context, ts_news kind, const char *text);
    void *context;
} ts_listener;

/* Assigning one to another would replace the listener, so use ts_fail_as and ts_error_clear. */
typedef struct {
    ts_status status;
    bool is_of_resources; /* memory or the disk has failed */
    char message[1019];
    const ts_listener *listener; /* borrowed; null for none */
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

/* Records the failure of `other`, and returns its status. */
ts_status ts_fail_as(ts_error *err, const ts_error *other);

void ts_error_clear(ts_error *err);

/* A null listener hears nothing. */
void ts_tell(const ts_listener *listener, ts_news kind, const char *text);

/* Tells it "file:line: text". `origin` may be null. */
void ts_warn(const ts_listener *listener, const ts_origin *origin, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

#endif
