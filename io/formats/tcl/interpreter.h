/* What the parts of the Tcl reader share. */
#ifndef TS_IO_FORMATS_TCL_INTERPRETER_H
#define TS_IO_FORMATS_TCL_INTERPRETER_H

#include "io/formats/list.h"
#include "io/formats/names.h"
#include "io/formats/tcl/tcl.h"

enum { TS_TCL_DEEPEST = 64, TS_TCL_MOST_FILES = 256, TS_TCL_MOST_BYTES = 16 << 20 };

typedef struct {
    const char *path; /* of the outermost file */
    ts_tcl_handler *handler;
    void *context;
    ts_list texts;                  /* char *: owns every file, word and result until the script ends */
    ts_list values, bodies;         /* const char *, and the procedures */
    ts_names variables, procedures; /* give places in those two */
    ts_names *locals;               /* the variables of the procedure that is running, or null */
    const char *returned;           /* by that procedure, or null while it goes on */
    ts_list channels;               /* const char *: the rest of each open file, or null for one that is closed */
    int64_t bytes;                  /* of text so far, which bounds both the time and the memory */
    int depth, files, loops;
    bool is_skipping; /* within the operand that a condition does not need: it is read, and not evaluated */
    bool has_exited;
    ts_error *err;
} ts_tcl;

/* A place in a text. */
typedef struct {
    const char *at;
    ts_origin origin;
} ts_tcl_cursor;

/* Ends the chars of `text` and takes them over, even after a failure. */
ts_status ts_tcl_keep(ts_tcl *tcl, ts_list *text, const ts_origin *origin, const char **kept);
ts_status ts_tcl_copy(ts_tcl *tcl, const char *text, size_t length, const ts_origin *origin, const char **kept);

/* Counts text that is about to be read or made, and refuses it past the limit. */
ts_status ts_tcl_spend(ts_tcl *tcl, size_t bytes, const ts_origin *origin);

/* The caller lowers `depth` again. */
ts_status ts_tcl_descend(ts_tcl *tcl, const ts_origin *origin);

ts_status ts_tcl_variable(ts_tcl *tcl, const char *name, const ts_origin *origin, const char **value);
ts_status ts_tcl_assign(ts_tcl *tcl, const char *name, const char *value);

/* After an exit or a return. */
bool ts_tcl_is_leaving(const ts_tcl *tcl);

/* Gives its text, with a line end before each line. */
ts_status ts_tcl_read_file(ts_tcl *tcl, const char *path, const ts_origin *named_at, const char **kept);

/* Takes the first element off the list. It is empty at the end. */
ts_status ts_tcl_next_element(ts_tcl *tcl, const char **list, const ts_origin *origin, const char **element);

/* Obeys commands up to the text's end, or within brackets up to and including the closing one. */
ts_status ts_tcl_run_script(ts_tcl *tcl, ts_tcl_cursor *cursor, bool in_brackets, const char **result);

/* Reads the variable, brackets, quotes or braces that begin at the cursor. */
ts_status ts_tcl_read_value(ts_tcl *tcl, ts_tcl_cursor *cursor, const char **value);

/* Passes over blanks and continued lines, and over line ends too if asked. */
void ts_tcl_skip_blanks(ts_tcl_cursor *cursor, bool and_line_ends);

typedef ts_status ts_tcl_obeyer(ts_tcl *tcl, const ts_tcl_command *command, const char **result);

/* Any command; one that is the handler's; and Tcl's own of these names. */
ts_tcl_obeyer ts_tcl_obey, ts_tcl_hand_over;
ts_tcl_obeyer ts_tcl_for, ts_tcl_while, ts_tcl_foreach, ts_tcl_incr, ts_tcl_proc, ts_tcl_return;
ts_tcl_obeyer ts_tcl_open, ts_tcl_gets, ts_tcl_close, ts_tcl_lindex;

ts_status ts_tcl_call_procedure(ts_tcl *tcl, int32_t place, const ts_tcl_command *command, const char **result);

/* Refuses a command with another number of words, its own name included. `form` shows what to write. */
ts_status ts_tcl_expect(ts_tcl *tcl, const ts_tcl_command *command, int least, int most, const char *form);

ts_tcl_cursor ts_tcl_at_word(const ts_tcl_command *command, int w);

ts_status ts_tcl_test(ts_tcl *tcl, ts_tcl_cursor condition, bool *holds);

/* Gives the value of an expression. */
ts_status ts_tcl_evaluate(ts_tcl *tcl, ts_tcl_cursor expression, const char **result);

#endif
