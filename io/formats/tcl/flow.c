/* Loops and procedures. */
#include "io/formats/tcl/interpreter.h"

#include "io/formats/tcl/arithmetic.h"

#include <string.h>

enum { BYTES_FOR_A_PASS = 64 };

typedef struct {
    const char *parameters;
    ts_tcl_cursor body;
} procedure;

/* NOLINTBEGIN(misc-no-recursion): TS_TCL_DEEPEST bounds it. */

/* Text that is read again counts again, so that a loop without an end is refused. */
static ts_status run_again(ts_tcl *tcl, ts_tcl_cursor block)
{
    const char *result;
    TS_TRY(ts_tcl_spend(tcl, strlen(block.at) + BYTES_FOR_A_PASS, &block.origin));
    return ts_tcl_run_script(tcl, &block, false, &result);
}

static ts_status run_pass(ts_tcl *tcl, ts_tcl_cursor block)
{
    tcl->loops++;
    const ts_status status = run_again(tcl, block);
    tcl->loops--;
    return status;
}

static ts_status repeat(ts_tcl *tcl, ts_tcl_cursor condition, ts_tcl_cursor body, ts_tcl_cursor next)
{
    while (!ts_tcl_is_leaving(tcl)) {
        bool holds;
        TS_TRY(ts_tcl_spend(tcl, strlen(condition.at), &condition.origin));
        TS_TRY(ts_tcl_test(tcl, condition, &holds));
        if (!holds)
            break;
        TS_TRY(run_pass(tcl, body));
        TS_TRY(run_again(tcl, next));
    }
    return TS_OK;
}

ts_status ts_tcl_for(ts_tcl *tcl, const ts_tcl_command *command, const char **result)
{
    (void)result;
    TS_TRY(ts_tcl_expect(tcl, command, 5, 5, "for {START} {CONDITION} {NEXT} {LINES}"));
    TS_TRY(run_again(tcl, ts_tcl_at_word(command, 1)));
    return repeat(tcl, ts_tcl_at_word(command, 2), ts_tcl_at_word(command, 4), ts_tcl_at_word(command, 3));
}

ts_status ts_tcl_while(ts_tcl *tcl, const ts_tcl_command *command, const char **result)
{
    (void)result;
    TS_TRY(ts_tcl_expect(tcl, command, 3, 3, "while {CONDITION} {LINES}"));
    return repeat(tcl, ts_tcl_at_word(command, 1), ts_tcl_at_word(command, 2), (ts_tcl_cursor){"", command->origin});
}

ts_status ts_tcl_foreach(ts_tcl *tcl, const ts_tcl_command *command, const char **result)
{
    (void)result;
    TS_TRY(ts_tcl_expect(tcl, command, 4, 4, "foreach NAME {VALUES} {LINES}"));
    const char *names = command->word[1], *values = command->word[2], *name, *further, *value;
    TS_TRY(ts_tcl_next_element(tcl, &names, &command->origin, &name));
    TS_TRY(ts_tcl_next_element(tcl, &names, &command->origin, &further));
    if (!*name || *further)
        return TS_REFUSE(tcl->err, &command->origin, "foreach is read with one variable; name just one");
    while (!ts_tcl_is_leaving(tcl)) {
        TS_TRY(ts_tcl_next_element(tcl, &values, &command->origin, &value));
        if (!*value)
            break;
        TS_TRY(ts_tcl_assign(tcl, name, value));
        TS_TRY(run_pass(tcl, ts_tcl_at_word(command, 3)));
    }
    return TS_OK;
}

ts_status ts_tcl_incr(ts_tcl *tcl, const ts_tcl_command *command, const char **result)
{
    TS_TRY(ts_tcl_expect(tcl, command, 2, 3, "incr NAME STEP"));
    const char *before;
    TS_TRY(ts_tcl_variable(tcl, command->word[1], &command->origin, &before));
    ts_tcl_value sum = ts_tcl_value_of(before);
    const ts_tcl_value step = ts_tcl_value_of(command->count == 3 ? command->word[2] : "1");
    if (sum.kind != TS_TCL_WHOLE || step.kind != TS_TCL_WHOLE)
        return TS_REFUSE(tcl->err, &command->origin, "incr takes whole numbers; write set NAME [expr $NAME + STEP]");
    TS_TRY(ts_tcl_operate("+", &sum, &step, &command->origin, tcl->err));
    char room[TS_TCL_NUMBER_BYTES];
    const char *text = ts_tcl_text_of(&sum, room);
    TS_TRY(ts_tcl_copy(tcl, text, strlen(text), &command->origin, result));
    return ts_tcl_assign(tcl, command->word[1], *result);
}

ts_status ts_tcl_proc(ts_tcl *tcl, const ts_tcl_command *command, const char **result)
{
    (void)result;
    TS_TRY(ts_tcl_expect(tcl, command, 4, 4, "proc NAME {PARAMETERS} {LINES}"));
    const procedure defined = {command->word[2], ts_tcl_at_word(command, 3)};
    TS_TRY(TS_LIST_PUSH(&tcl->bodies, defined, tcl->err));
    return ts_names_set(&tcl->procedures, command->word[1], tcl->bodies.count - 1, tcl->err);
}

ts_status ts_tcl_return(ts_tcl *tcl, const ts_tcl_command *command, const char **result)
{
    (void)result;
    if (!tcl->locals)
        return TS_REFUSE(tcl->err, &command->origin, "return is read only within a proc; use if, or exit");
    TS_TRY(ts_tcl_expect(tcl, command, 1, 2, "return VALUE"));
    tcl->returned = command->count == 2 ? command->word[1] : "";
    return TS_OK;
}

static ts_status run_procedure(ts_tcl *tcl, procedure called, const ts_tcl_command *command, const char **result)
{
    TS_TRY(ts_tcl_spend(tcl, strlen(called.body.at), &command->origin));
    for (int w = 1;; w++) {
        const char *name;
        TS_TRY(ts_tcl_next_element(tcl, &called.parameters, &called.body.origin, &name));
        if (!*name && w == command->count)
            return ts_tcl_run_script(tcl, &called.body, false, result);
        if (!*name || w == command->count || strcmp(name, "args") == 0)
            return TS_REFUSE(tcl->err, &command->origin,
                             "the proc %.80s is read with one value for each parameter, and without args; give those",
                             command->word[0]);
        TS_TRY(ts_tcl_assign(tcl, name, command->word[w]));
    }
}

ts_status ts_tcl_call_procedure(ts_tcl *tcl, int32_t place, const ts_tcl_command *command, const char **result)
{
    ts_names locals = {0}, *callers = tcl->locals;
    tcl->locals = &locals;
    const ts_status status = run_procedure(tcl, ((const procedure *)tcl->bodies.items)[place], command, result);
    if (tcl->returned)
        *result = tcl->returned;
    tcl->returned = NULL;
    tcl->locals = callers;
    ts_names_clear(&locals);
    return status;
}

/* NOLINTEND(misc-no-recursion) */
