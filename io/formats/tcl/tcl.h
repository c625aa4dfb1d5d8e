/* The part of Tcl that sets values, chooses between lines and repeats them. It writes no file and starts no program.
 * Every other command goes to the caller. */
#ifndef TS_IO_FORMATS_TCL_TCL_H
#define TS_IO_FORMATS_TCL_TCL_H

#include "src/base/error.h"

enum { TS_TCL_MOST_WORDS = 128 };

/* With its variables and brackets replaced. The texts last until the script ends. */
typedef struct {
    ts_origin origin;
    bool is_in_loop;
    int count;
    const char *word[TS_TCL_MOST_WORDS];
    long line[TS_TCL_MOST_WORDS]; /* where each word begins */
} ts_tcl_command;

/* `result` starts empty, and may be set to a text that is then copied. The handler hears of `open` too, and may give
 * the text to be read in place of the file's, with a line end before each line. */
typedef ts_status ts_tcl_handler(void *context, const ts_tcl_command *command, const char **result, ts_error *err);

/* Stands in such a text for a number that the handler cannot give. It may be handed on, but not computed with. */
#define TS_TCL_UNKNOWN "<unknown>"

ts_status ts_tcl_refuse_unknown(const char *text, const ts_origin *origin, ts_error *err);

/* The paths of `source` and `open` start from the folder of `path`. */
ts_status ts_tcl_run_file(const char *path, ts_tcl_handler *handler, void *context, ts_error *err);

/* Reads yes, no, on, off, true, false or a number. */
bool ts_tcl_parse_truth(const char *text, bool *truth);

#endif
