#include "io/settings/groups.h"

#include "io/formats/text.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>

const char *ts_group_name_in(const char *key)
{
    static const char section[] = "groups.";
    return ts_starts_with(key, section) ? key + strlen(section) : NULL;
}

int ts_find_group(const ts_settings *settings, const char *name)
{
    for (int g = 0; g < settings->n_groups; g++)
        if (ts_same_word(settings->groups[g].name, name))
            return g;
    return -1;
}

static bool can_name_group(const char *name)
{
    static const char *const keywords[] = {"",      "all",  "and",   "or",  "not", "to", "name", "resname",
                                           "resid", "type", "index", "ndx", "x",   "y",  "z"};
    for (size_t k = 0; k < sizeof keywords / sizeof *keywords; k++)
        if (ts_same_word(name, keywords[k]))
            return false;
    while (isalnum((unsigned char)*name) || *name == '_' || *name == '-')
        name++;
    return !*name;
}

ts_status ts_set_group(ts_settings *settings, const char *name, const char *selection, const ts_origin *origin,
                       ts_error *err)
{
    const int position = ts_find_group(settings, name);
    if (!*selection) {
        if (position >= 0)
            settings->groups[position] = settings->groups[--settings->n_groups];
        return TS_OK;
    }
    if (!can_name_group(name) || strlen(name) >= sizeof settings->groups->name)
        return TS_REFUSE(
            err, origin,
            "'%.100s' cannot name a group; use up to %zu letters, digits, _ and -, and no keyword of selections", name,
            sizeof settings->groups->name - 1);
    if (strlen(selection) >= TS_SELECTION_BYTES)
        return TS_REFUSE(err, origin, "groups.%s is too long; put a long list of atoms into an index file", name);
    if (position < 0 && settings->n_groups == TS_MAX_GROUPS)
        return TS_REFUSE(err, origin, "there are more than %d groups; remove those that are not used", TS_MAX_GROUPS);
    ts_named_group *group = &settings->groups[position < 0 ? settings->n_groups++ : position];
    *group = (ts_named_group){.origin = *origin};
    snprintf(group->name, sizeof group->name, "%s", name);
    ts_to_lower_case(group->name);
    snprintf(group->selection, sizeof group->selection, "%s", selection);
    return TS_OK;
}

ts_status ts_add_group(ts_settings *settings, const char *name, const char *selection, const ts_origin *origin,
                       ts_error *err)
{
    const int earlier = ts_find_group(settings, name);
    if (earlier >= 0)
        return TS_REFUSE(err, origin, "groups.%s is already set on line %ld; keep one of the two", name,
                         settings->groups[earlier].origin.line);
    if (!*selection)
        return TS_REFUSE(err, origin, "groups.%s has no value; give one, or remove the line", name);
    return ts_set_group(settings, name, selection, origin, err);
}
