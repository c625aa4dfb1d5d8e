/* Some masks select other atoms in sander than in cpptraj and Tessera. It cannot be told which an mdin means. */
#include "io/control/mdin/mdin.h"

#include "io/formats/text.h"
#include "io/selections/amber_mask.h"

#include <string.h>

/* `sign` is the : or @ before the list, which this cuts at its commas. */
static void check_list(ts_control *control, const char *name, char sign, char *list)
{
    const bool has_types = *list == '%';
    char numbers[TS_SELECTION_BYTES] = "", names[TS_SELECTION_BYTES] = "", *rest;
    for (char *item = strtok_r(list + has_types, ",", &rest); item; item = strtok_r(NULL, ",", &rest)) {
        const char *star = strchr(item, '*'), *equals = strchr(item, '=');
        if (has_types && star && (star == item || star[-1] != '\\'))
            ts_control_refuse(control, name,
                              "is ambiguous, since sander takes the * of a type as a letter, and cpptraj as a "
                              "wildcard; write @%%%.*s\\* for the type of that name, or @%%%.*s= for any ending",
                              (int)(star - item), item, (int)(star - item), item);
        if ((equals && equals[1]) || (star == item && star[1]))
            ts_control_refuse(control, name,
                              "is ambiguous, since sander drops what follows the wildcard in %s; list the names, or "
                              "write ? for each unknown letter",
                              item);
        char *kind = !has_types && ts_is_mask_range(item) ? numbers : names;
        ts_append_text(kind, TS_SELECTION_BYTES, "%s%s", *kind ? "," : "", item);
    }
    if (*numbers && *names)
        ts_control_refuse(control, name,
                          "is ambiguous, since sander drops the numbers from a list that has names; write that list "
                          "as (%c%.100s | %c%.100s), and join it to the rest with & or |",
                          sign, numbers, sign, names);
}

void ts_refuse_ambiguous_mask(ts_control *control, const char *name)
{
    char mask[TS_SELECTION_BYTES], list[TS_SELECTION_BYTES];
    ts_compact_mask(ts_control_text(control, name), mask);
    for (const char *sign = mask; (sign = strpbrk(sign, ":@")); sign++) {
        snprintf(list, sizeof list, "%.*s", (int)strcspn(sign + 1, TS_AFTER_A_MASK_LIST), sign + 1);
        check_list(control, name, *sign, list);
    }
}
