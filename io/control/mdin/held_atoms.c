/* Position restraints (ntr), the belly, and the file of further restraints (DISANG). */
#include "io/control/mdin/mdin.h"

#include "io/formats/text.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* The option's mask as one group, or else the group input. */
static ts_status find_groups(ts_control *control, const ts_mdin *mdin, const char *flag, const char *mask_name,
                             int *next_card, ts_list *groups)
{
    const bool have_weights = strcmp(flag, "ntr") == 0;
    const char *mask = ts_control_text(control, mask_name);
    if (strchr(mask, '"'))
        return ts_control_refuse(control, mask_name, "has a double quote; put ? in its place");
    if (*mask) {
        ts_input_group group = {.weight = have_weights ? ts_control_real(control, "restraint_wt") : 0,
                                .origin = *ts_control_origin(control, mask_name)};
        if (group.weight < 0)
            return ts_control_refuse(control, "restraint_wt", "is negative; give 0 or more");
        ts_refuse_ambiguous_mask(control, mask_name);
        ts_extend_selection(control, &group.origin, group.atoms, "ambmask \"%s\"", mask);
        TS_TRY(control->err->status);
        return TS_LIST_PUSH(groups, group, control->err);
    }
    TS_TRY(control->err->status);
    TS_TRY(ts_read_input_groups(control, mdin, have_weights, next_card, groups));
    if (groups->count == 0)
        return ts_control_refuse(control, flag, "names no atoms; add %s, or group input after the namelists",
                                 mask_name);
    return TS_OK;
}

/* The atoms of the groups with the first one's weight. An atom in several groups has the weight of the last. */
static void join_groups(ts_control *control, const ts_input_group *first, const ts_input_group *end,
                        char atoms[TS_SELECTION_BYTES])
{
    ts_extend_selection(control, &first->origin, atoms, "%s", first->atoms);
    bool is_union = false;
    for (const ts_input_group *group = first + 1; group < end; group++) {
        if (group->weight == first->weight) {
            ts_extend_selection(control, &group->origin, atoms, " or %s", group->atoms);
        } else {
            char joined[TS_SELECTION_BYTES] = "";
            ts_extend_selection(control, &group->origin, joined, is_union ? "(%s) and not (%s)" : "%s and not (%s)",
                                atoms, group->atoms);
            memcpy(atoms, joined, sizeof joined);
        }
        is_union = group->weight == first->weight;
    }
}

/* The first set is the section without a name, which --reference is given to. */
static ts_section_key key_of_set(int set, int g, const char *option)
{
    char label[32];
    snprintf(label, sizeof label, "group_%d", g + 1);
    ts_section_key key = ts_key_in_section("restraints", label, option);
    if (set == 0)
        snprintf(key.text, sizeof key.text, "restraints.%s", option);
    return key;
}

/* One set for each weight. Amber does not read the box of its reference. */
static void emit_restraints(ts_control *control, const ts_input_group *groups, int n)
{
    const char *given = ts_control_setting(control, "restraints.reference");
    char reference[TS_PATH_BYTES];
    snprintf(reference, sizeof reference, "%s", given ? given : "");
    for (int g = 0, set = 0; g < n; g++) {
        int earlier = 0;
        while (groups[earlier].weight != groups[g].weight)
            earlier++;
        if (earlier < g || groups[g].weight == 0)
            continue;
        char atoms[TS_SELECTION_BYTES] = "";
        join_groups(control, groups + g, groups + n, atoms);
        const ts_origin *origin = &groups[g].origin;
        ts_emit_at(control, origin, key_of_set(set, g, "atoms").text, "%s", atoms);
        ts_emit_at(control, origin, key_of_set(set, g, "k").text, "%.15g kcal/mol/A^2", 2 * groups[g].weight);
        ts_emit_at(control, origin, key_of_set(set, g, "reference").text, "%s", reference);
        ts_emit_at(control, origin, key_of_set(set++, g, "reference_box").text, "start");
    }
}

/* The belly is what moves. */
static void emit_belly(ts_control *control, const ts_input_group *groups, int n)
{
    char atoms[TS_SELECTION_BYTES] = "";
    join_groups(control, groups, groups + n, atoms);
    ts_emit_at(control, &groups->origin, "dynamics.frozen", "not (%s)", atoms);
}

/* Amber looks in the working directory. A file that is not there may be beside the mdin. */
static void emit_disang(ts_control *control)
{
    char path[TS_PATH_BYTES], beside[TS_PATH_BYTES];
    snprintf(path, sizeof path, "%s", ts_control_text(control, "disang"));
    path[strcspn(path, TS_BLANKS)] = '\0';
    if (!*path)
        ts_control_refuse(control, "disang", "names no file; give one, or remove the line");
    const bool is_beside = access(path, F_OK) != 0 && ts_path_beside(control->path, path, beside);
    ts_emit(control, "disang", "system.disang", "%s", is_beside ? beside : path);
}

void ts_mdin_held_atoms(ts_control *control, const ts_mdin *mdin)
{
    ts_list restrained = {0}, belly = {0};
    int next_card = 0;
    if (ts_mdin_choice(control, "ntr", 0, 1) &&
        find_groups(control, mdin, "ntr", "restraintmask", &next_card, &restrained) == TS_OK)
        emit_restraints(control, restrained.items, restrained.count);
    if (ts_mdin_choice(control, "ibelly", 0, 1) &&
        find_groups(control, mdin, "ibelly", "bellymask", &next_card, &belly) == TS_OK)
        emit_belly(control, belly.items, belly.count);
    free(restrained.items);
    free(belly.items);
    if (ts_mdin_choice(control, "nmropt", 0, 2) && ts_control_has(control, "disang"))
        emit_disang(control);
}
