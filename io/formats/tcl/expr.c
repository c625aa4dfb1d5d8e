/* expression = operation [? expression : expression],  operation = operand {sign operand}, by precedence,
 * operand = (- | + | !) operand | ( expression ) | function( expression, ... ) | number | truth | a word's value.
 * Each is evaluated as it is read. */
#include "io/formats/tcl/interpreter.h"

#include "io/formats/tcl/arithmetic.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_ARGUMENTS = 8, POWER = 8 };

/* A sign comes before any that it begins with. */
static const struct {
    const char *sign;
    int precedence;
} operators[] = {{"||", 1}, {"&&", 2}, {"eq", 4}, {"ne", 4}, {"==", 4},     {"!=", 4}, {"<=", 5}, {">=", 5},
                 {"<", 5},  {">", 5},  {"+", 6},  {"-", 6},  {"**", POWER}, {"*", 7},  {"/", 7},  {"%", 7}};

/* NOLINTBEGIN(misc-no-recursion): TS_TCL_DEEPEST bounds it. */

static ts_status read_expression(ts_tcl *tcl, ts_tcl_cursor *cursor, ts_tcl_value *value);

static bool take(ts_tcl_cursor *cursor, const char *sign)
{
    ts_tcl_skip_blanks(cursor, true);
    const bool is_it = strncmp(cursor->at, sign, strlen(sign)) == 0;
    cursor->at += is_it ? strlen(sign) : 0;
    return is_it;
}

static ts_status refuse_here(ts_tcl *tcl, const ts_tcl_cursor *cursor, const char *expected)
{
    const size_t length = strcspn(cursor->at, "\n");
    if (!*cursor->at)
        return TS_REFUSE(tcl->err, &cursor->origin, "the expression ends too early; add %s", expected);
    return TS_REFUSE(tcl->err, &cursor->origin, "the expression cannot be read at '%.*s'; put %s there",
                     length < 40 ? (int)length : 40, cursor->at, expected);
}

static ts_status truth_of(ts_tcl *tcl, const ts_tcl_cursor *cursor, const ts_tcl_value *value, bool *truth)
{
    *truth = value->real != 0;
    if (tcl->is_skipping || value->kind != TS_TCL_TEXT || ts_tcl_parse_truth(value->text, truth))
        return TS_OK;
    return TS_REFUSE(tcl->err, &cursor->origin, "'%.80s' is neither true nor false; compare it with ==", value->text);
}

static ts_status read_call(ts_tcl *tcl, ts_tcl_cursor *cursor, const char *function, ts_tcl_value *value)
{
    ts_tcl_value arguments[MOST_ARGUMENTS] = {0};
    int count = 0;
    while (!take(cursor, ")")) {
        if (count == MOST_ARGUMENTS || (count > 0 && !take(cursor, ",")))
            return refuse_here(tcl, cursor, "a closing bracket");
        TS_TRY(read_expression(tcl, cursor, &arguments[count++]));
    }
    if (!tcl->is_skipping)
        TS_TRY(ts_tcl_call(function, arguments, count, &cursor->origin, tcl->err));
    *value = *arguments;
    return TS_OK;
}

static ts_status read_literal(ts_tcl *tcl, ts_tcl_cursor *cursor, ts_tcl_value *value)
{
    const ts_tcl_cursor start = *cursor;
    if (isalpha((unsigned char)*start.at)) {
        while (isalnum((unsigned char)*cursor->at))
            cursor->at++;
    } else if (isdigit((unsigned char)*start.at) || *start.at == '.') {
        char *end;
        (void)strtod(start.at, &end);
        cursor->at = end;
    }
    const char *word;
    bool truth;
    TS_TRY(ts_tcl_copy(tcl, start.at, (size_t)(cursor->at - start.at), &start.origin, &word));
    if (isalpha((unsigned char)*word) && take(cursor, "("))
        return read_call(tcl, cursor, word, value);
    *value = ts_tcl_value_of(word);
    return ts_tcl_parse_truth(word, &truth) ? TS_OK
                                            : refuse_here(tcl, &start, "a number, a $variable or a word in quotes");
}

static ts_status read_operand(ts_tcl *tcl, ts_tcl_cursor *cursor, ts_tcl_value *value);

static ts_status read_signed(ts_tcl *tcl, ts_tcl_cursor *cursor, ts_tcl_value *value)
{
    const char sign[] = {*cursor->at++, '\0'};
    ts_tcl_value operand;
    bool truth = true;
    TS_TRY(ts_tcl_descend(tcl, &cursor->origin));
    TS_TRY(read_operand(tcl, cursor, &operand));
    tcl->depth--;
    if (*sign == '!')
        TS_TRY(truth_of(tcl, cursor, &operand, &truth));
    *value = ts_tcl_whole(!truth);
    return *sign == '!' || tcl->is_skipping ? TS_OK : ts_tcl_operate(sign, value, &operand, &cursor->origin, tcl->err);
}

static ts_status read_operand(ts_tcl *tcl, ts_tcl_cursor *cursor, ts_tcl_value *value)
{
    if (take(cursor, "(")) {
        TS_TRY(read_expression(tcl, cursor, value));
        return take(cursor, ")") ? TS_OK : refuse_here(tcl, cursor, "a closing bracket");
    }
    if (*cursor->at && strchr("+-!", *cursor->at))
        return read_signed(tcl, cursor, value);
    if (!*cursor->at || !strchr("$[{\"", *cursor->at))
        return read_literal(tcl, cursor, value);
    const char *text;
    TS_TRY(ts_tcl_read_value(tcl, cursor, &text));
    TS_TRY(ts_tcl_refuse_unknown(text, &cursor->origin, tcl->err));
    *value = ts_tcl_value_of(text);
    return ts_tcl_spend(tcl, strlen(text), &cursor->origin);
}

static ts_status read_operation(ts_tcl *tcl, ts_tcl_cursor *cursor, int least_precedence, ts_tcl_value *value);

/* The second operand counts only if the first leaves the outcome open. */
static ts_status read_logical(ts_tcl *tcl, ts_tcl_cursor *cursor, bool is_or, int precedence, ts_tcl_value *value)
{
    const bool was_skipping = tcl->is_skipping;
    bool first, second;
    TS_TRY(truth_of(tcl, cursor, value, &first));
    tcl->is_skipping |= first == is_or;
    TS_TRY(read_operation(tcl, cursor, precedence + 1, value));
    TS_TRY(truth_of(tcl, cursor, value, &second));
    tcl->is_skipping = was_skipping;
    *value = ts_tcl_whole(first == is_or ? first : second);
    return TS_OK;
}

/* Its place in the table, or -1. */
static int take_operator(ts_tcl_cursor *cursor, int least_precedence)
{
    for (int o = 0; o < (int)(sizeof operators / sizeof *operators); o++)
        if (operators[o].precedence >= least_precedence && take(cursor, operators[o].sign))
            return o;
    return -1;
}

static ts_status read_operation(ts_tcl *tcl, ts_tcl_cursor *cursor, int least_precedence, ts_tcl_value *value)
{
    TS_TRY(ts_tcl_descend(tcl, &cursor->origin));
    TS_TRY(read_operand(tcl, cursor, value));
    for (int o; (o = take_operator(cursor, least_precedence)) >= 0;) {
        const char *sign = operators[o].sign;
        const int precedence = operators[o].precedence;
        if (*sign == '|' || *sign == '&') {
            TS_TRY(read_logical(tcl, cursor, *sign == '|', precedence, value));
            continue;
        }
        ts_tcl_value second;
        TS_TRY(
            read_operation(tcl, cursor, precedence + (precedence != POWER), &second)); /* Powers go from the right. */
        if (!tcl->is_skipping)
            TS_TRY(ts_tcl_operate(sign, value, &second, &cursor->origin, tcl->err));
    }
    tcl->depth--;
    return TS_OK;
}

static ts_status read_expression(ts_tcl *tcl, ts_tcl_cursor *cursor, ts_tcl_value *value)
{
    TS_TRY(read_operation(tcl, cursor, 0, value));
    if (!take(cursor, "?"))
        return TS_OK;
    const bool was_skipping = tcl->is_skipping;
    bool holds;
    ts_tcl_value unused;
    TS_TRY(truth_of(tcl, cursor, value, &holds));
    TS_TRY(ts_tcl_descend(tcl, &cursor->origin));
    tcl->is_skipping = was_skipping || !holds;
    TS_TRY(read_expression(tcl, cursor, holds ? value : &unused));
    if (!take(cursor, ":"))
        return refuse_here(tcl, cursor, "the : that goes with the ?");
    tcl->is_skipping = was_skipping || holds;
    TS_TRY(read_expression(tcl, cursor, holds ? &unused : value));
    tcl->is_skipping = was_skipping;
    tcl->depth--;
    return TS_OK;
}

ts_status ts_tcl_evaluate(ts_tcl *tcl, ts_tcl_cursor expression, const char **result)
{
    ts_tcl_value value;
    TS_TRY(ts_tcl_refuse_unknown(expression.at, &expression.origin, tcl->err));
    TS_TRY(read_expression(tcl, &expression, &value));
    if (*expression.at)
        return refuse_here(tcl, &expression, "one of + - * / % ** < > <= >= == != eq ne && || ?");
    char room[TS_TCL_NUMBER_BYTES];
    value.text = value.kind == TS_TCL_TEXT ? value.text : NULL; /* A number comes out in its plain form. */
    const char *text = ts_tcl_text_of(&value, room);
    return ts_tcl_copy(tcl, text, strlen(text), &expression.origin, result);
}

/* NOLINTEND(misc-no-recursion) */
