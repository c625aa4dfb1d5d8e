/* Tcl's own commands: those that are read, and those that are refused by name. */
#include "io/formats/tcl/interpreter.h"

#include "io/formats/text.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

/* NOLINTBEGIN(misc-no-recursion): TS_TCL_DEEPEST bounds it. */

/* A name that begins with :: is global within a procedure too. */
static ts_names *scope_of(ts_tcl *tcl, const char *name)
{
    return tcl->locals && *name != ':' ? tcl->locals : &tcl->variables;
}

static const char *plain_name(const char *name)
{
    return name + strspn(name, ":");
}

ts_status ts_tcl_variable(ts_tcl *tcl, const char *name, const ts_origin *origin, const char **value)
{
    const int32_t place = ts_names_find(scope_of(tcl, name), plain_name(name));
    if (place < 0)
        return TS_REFUSE(tcl->err, origin, "the variable %.80s has no value; give it one above, with set %.80s VALUE",
                         name, name);
    *value = ((const char **)tcl->values.items)[place];
    return TS_OK;
}

ts_status ts_tcl_assign(ts_tcl *tcl, const char *name, const char *value)
{
    TS_TRY(TS_LIST_PUSH(&tcl->values, value, tcl->err));
    return ts_names_set(scope_of(tcl, name), plain_name(name), tcl->values.count - 1, tcl->err);
}

static ts_status lower_case_copy(ts_tcl *tcl, const ts_tcl_command *command, int w, const char **copy)
{
    TS_TRY(ts_tcl_copy(tcl, command->word[w], strlen(command->word[w]), &command->origin, copy));
    ts_to_lower_case(((char **)tcl->texts.items)[tcl->texts.count - 1]);
    return TS_OK;
}

static ts_status obey_set(ts_tcl *tcl, const ts_tcl_command *command, const char **result)
{
    if (command->count == 2)
        return ts_tcl_variable(tcl, command->word[1], &command->origin, result);
    if (command->count == 3)
        return ts_tcl_assign(tcl, command->word[1], *result = command->word[2]);
    if (command->count != 4 || strcmp(command->word[2], "=") != 0 || strcmp(command->word[0], "SET") != 0)
        return TS_REFUSE(tcl->err, &command->origin,
                         "set takes a name and one value, with no =; quote a value that has blanks, and begin a "
                         "comment after it with ;#");
    /* CHARMM's own SET A = 1, so that CHARMM-GUI's file of a system's size needs no program to put it in lower case. */
    const char *name;
    TS_TRY(lower_case_copy(tcl, command, 1, &name));
    TS_TRY(lower_case_copy(tcl, command, 3, result));
    return ts_tcl_assign(tcl, name, *result);
}

ts_tcl_cursor ts_tcl_at_word(const ts_tcl_command *command, int w)
{
    return (ts_tcl_cursor){command->word[w], ts_origin_at(command->origin.file, command->line[w])};
}

ts_status ts_tcl_expect(ts_tcl *tcl, const ts_tcl_command *command, int least, int most, const char *form)
{
    if (command->count >= least && command->count <= most)
        return TS_OK;
    return TS_REFUSE(tcl->err, &command->origin, "cannot read this %s; write %s, with ;# before a comment",
                     command->word[0], form);
}

static ts_status obey_expr(ts_tcl *tcl, const ts_tcl_command *command, const char **result)
{
    ts_list joined = {0};
    ts_tcl_cursor expression = {.origin = command->origin};
    for (int w = 1; w < command->count; w++)
        if (ts_list_append(&joined, " ", 1, 1, tcl->err) != TS_OK ||
            ts_list_append(&joined, command->word[w], strlen(command->word[w]), 1, tcl->err) != TS_OK) {
            free(joined.items);
            return tcl->err->status;
        }
    TS_TRY(ts_tcl_keep(tcl, &joined, &command->origin, &expression.at));
    return ts_tcl_evaluate(tcl, expression, result);
}

static bool take_word(const ts_tcl_command *command, int *w, const char *word)
{
    const bool is_it = *w < command->count && strcmp(command->word[*w], word) == 0;
    *w += is_it;
    return is_it;
}

static ts_status refuse_if(ts_tcl *tcl, const ts_tcl_command *command)
{
    return TS_REFUSE(tcl->err, &command->origin,
                     "cannot read this if; write if {CONDITION} {LINES} elseif {CONDITION} {LINES} else {LINES}, with "
                     "each opening brace on the line of the word before it, and ;# before a comment");
}

ts_status ts_tcl_test(ts_tcl *tcl, ts_tcl_cursor condition, bool *holds)
{
    const char *value;
    TS_TRY(ts_tcl_evaluate(tcl, condition, &value));
    return ts_tcl_parse_truth(value, holds)
               ? TS_OK
               : TS_REFUSE(tcl->err, &condition.origin,
                           "the condition gives '%.80s', which is neither true nor false; compare it with ==", value);
}

static ts_status obey_if(ts_tcl *tcl, const ts_tcl_command *command, const char **result)
{
    int w = 1, chosen = 0;
    do {
        const int condition = w++;
        take_word(command, &w, "then");
        if (w >= command->count)
            return refuse_if(tcl, command);
        bool holds = false;
        if (!chosen)
            TS_TRY(ts_tcl_test(tcl, ts_tcl_at_word(command, condition), &holds));
        chosen = holds ? w : chosen;
        w++;
    } while (take_word(command, &w, "elseif"));
    if (take_word(command, &w, "else") || w < command->count) {
        if (w != command->count - 1)
            return refuse_if(tcl, command);
        chosen = chosen ? chosen : w;
    }
    ts_tcl_cursor block = ts_tcl_at_word(command, chosen);
    return chosen ? ts_tcl_run_script(tcl, &block, false, result) : TS_OK;
}

static ts_status run_file(ts_tcl *tcl, const char *path, const ts_origin *named_at, const char **result)
{
    ts_tcl_cursor cursor = {.origin = ts_origin_at(path, 0)};
    TS_TRY(ts_tcl_read_file(tcl, path, named_at, &cursor.at));
    return ts_tcl_run_script(tcl, &cursor, false, result);
}

static ts_status obey_source(ts_tcl *tcl, const ts_tcl_command *command, const char **result)
{
    char path[TS_PATH_BYTES];
    if (command->count != 2 || !ts_path_beside(tcl->path, command->word[1], path))
        return TS_REFUSE(tcl->err, &command->origin,
                         "source takes one path, of up to %d characters; quote one that has blanks, and begin a "
                         "comment after it with ;#",
                         TS_PATH_BYTES - 1);
    return run_file(tcl, path, &command->origin, result);
}

bool ts_tcl_is_leaving(const ts_tcl *tcl)
{
    return tcl->has_exited || tcl->returned;
}

static ts_status obey_exit(ts_tcl *tcl, const ts_tcl_command *command, const char **result)
{
    (void)command, (void)result;
    tcl->has_exited = true;
    return TS_OK;
}

static ts_status refuse_lone_else(ts_tcl *tcl, const ts_tcl_command *command, const char **result)
{
    (void)result;
    return TS_REFUSE(tcl->err, &command->origin, "%s begins a line; put it on the line of the closing brace before it",
                     command->word[0]);
}

static const struct {
    const char *name;
    ts_tcl_obeyer *obey;
} commands[] = {{"set", obey_set},
                {"expr", obey_expr},
                {"if", obey_if},
                {"source", obey_source},
                {"exit", obey_exit},
                {"else", refuse_lone_else},
                {"elseif", refuse_lone_else},
                {"for", ts_tcl_for},
                {"while", ts_tcl_while},
                {"foreach", ts_tcl_foreach},
                {"incr", ts_tcl_incr},
                {"proc", ts_tcl_proc},
                {"return", ts_tcl_return},
                {"open", ts_tcl_open},
                {"gets", ts_tcl_gets},
                {"close", ts_tcl_close},
                {"lindex", ts_tcl_lindex}};

static const char *remedy_for_unread(const char *name)
{
    static const char value[] = "write the value that it would give", condition[] = "use if, or the loop's condition";
    static const char *const unread[][2] = {{"switch", "use if and elseif"},
                                            {"break", condition},
                                            {"continue", condition},
                                            {"append", value},
                                            {"array", value},
                                            {"catch", value},
                                            {"cd", "write the folder in each path"},
                                            {"clock", value},
                                            {"concat", value},
                                            {"dict", value},
                                            {"eof", value},
                                            {"eval", value},
                                            {"file", value},
                                            {"format", value},
                                            {"glob", value},
                                            {"global", "write ::NAME for such a variable"},
                                            {"info", value},
                                            {"join", value},
                                            {"lappend", value},
                                            {"lassign", value},
                                            {"list", value},
                                            {"llength", value},
                                            {"load", value},
                                            {"namespace", value},
                                            {"package", value},
                                            {"pwd", value},
                                            {"read", value},
                                            {"regexp", value},
                                            {"regsub", value},
                                            {"scan", value},
                                            {"split", value},
                                            {"string", value},
                                            {"subst", value},
                                            {"unset", "remove the line"}};
    for (size_t u = 0; u < sizeof unread / sizeof *unread; u++)
        if (strcmp(name, unread[u][0]) == 0)
            return unread[u][1];
    return NULL;
}

ts_status ts_tcl_hand_over(ts_tcl *tcl, const ts_tcl_command *command, const char **result)
{
    TS_TRY(tcl->handler(tcl->context, command, result, tcl->err));
    return **result ? ts_tcl_copy(tcl, *result, strlen(*result), &command->origin, result) : TS_OK;
}

ts_status ts_tcl_obey(ts_tcl *tcl, const ts_tcl_command *command, const char **result)
{
    const char *name = command->word[0];
    *result = "";
    const int32_t procedure = ts_names_find(&tcl->procedures, name);
    if (procedure >= 0)
        return ts_tcl_call_procedure(tcl, procedure, command, result);
    for (size_t c = 0; c < sizeof commands / sizeof *commands; c++)
        if (strcasecmp(name, commands[c].name) == 0)
            return commands[c].obey(tcl, command, result);
    if (remedy_for_unread(name))
        return TS_REFUSE(tcl->err, &command->origin, "Tcl's %s is not read; %s", name, remedy_for_unread(name));
    return ts_tcl_hand_over(tcl, command, result);
}

/* NOLINTEND(misc-no-recursion) */

ts_status ts_tcl_refuse_unknown(const char *text, const ts_origin *origin, ts_error *err)
{
    if (!strstr(text, TS_TCL_UNKNOWN))
        return TS_OK;
    return TS_REFUSE(
        err, origin,
        "this needs a number from the .xsc of a stage that Tessera ran, whose steps count from 0; write the "
        "number here, or continue a stopped run with its own file and --restart auto");
}

ts_status ts_tcl_run_file(const char *path, ts_tcl_handler *handler, void *context, ts_error *err)
{
    ts_tcl tcl = {.path = path, .handler = handler, .context = context, .err = err};
    const char *result;
    const ts_status status = run_file(&tcl, path, NULL, &result);
    for (int32_t t = 0; t < tcl.texts.count; t++)
        free(((char **)tcl.texts.items)[t]);
    free(tcl.texts.items);
    free(tcl.values.items);
    free(tcl.bodies.items);
    free(tcl.channels.items);
    ts_names_clear(&tcl.variables);
    ts_names_clear(&tcl.procedures);
    return status;
}
