/* What will run, as text. */
#include "run/cli/printing.h"

#include "io/formats/pdb.h"
#include "io/formats/text.h"
#include "io/settings/key_table.h"
#include "io/settings/units.h"
#include "io/settings/values.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char *plural(int64_t count)
{
    return count == 1 ? "" : "s";
}

/* Of the run's cutoff and those that the files bring. */
static double longest_cutoff_nm(const ts_settings *settings, const ts_topology *topology)
{
    const ts_tabulated *tabulated = &topology->tabulated;
    double longest = settings->cutoff_nm;
    for (int32_t ij = 0; ij < topology->n_lj_types * topology->n_lj_types; ij++) {
        if (settings->lj != TS_LJ_NONE)
            longest = fmax(longest, topology->lj[ij].cutoff_nm);
        if (tabulated->pair && tabulated->pair[ij] >= 0)
            longest = fmax(longest, tabulated->curves[tabulated->pair[ij]].cutoff_nm);
    }
    return longest;
}

static void print_pairs(const ts_job *job, const ts_plan *plan)
{
    const ts_unit_system units = job->settings.units;
    const char *unit = ts_unit_name(units, TS_LENGTH);
    const double cutoff_nm = longest_cutoff_nm(&job->settings, job->topology);
    if (cutoff_nm == 0 || isinf(cutoff_nm)) {
        printf("pairs    %s\n", cutoff_nm == 0 ? "none" : "all, with no cutoff");
        return;
    }
    printf("pairs    cutoff %g %s, ", ts_in_units(units, TS_LENGTH, cutoff_nm), unit);
    if (plan->coulomb_cutoff_nm > job->settings.cutoff_nm)
        printf("Coulomb cutoff %g %s, ", ts_in_units(units, TS_LENGTH, plan->coulomb_cutoff_nm), unit);
    printf("lists to %.3f %s ", ts_in_units(units, TS_LENGTH, plan->search_radius_nm), unit);
    if (plan->search_every == 0)
        puts("as needed");
    else
        printf("every %d step%s\n", plan->search_every, plural(plan->search_every));
}

void ts_print_pairs_and_mesh(const ts_job *job, const ts_plan *plan)
{
    const ts_unit_system units = job->settings.units;
    print_pairs(job, plan);
    const ts_ewald_plan *ewald = &plan->ewald;
    if (ewald->order > 0)
        printf("PME      grid %d x %d x %d, order %d, pencils %d x %d, expected force error %.2g %s\n", ewald->grid[0],
               ewald->grid[1], ewald->grid[2], ewald->order, plan->pencils[0], plan->pencils[1],
               ts_in_units(units, TS_FORCE, plan->expected_force_error), ts_unit_name(units, TS_FORCE));
}

static void print_balance(const ts_plan *plan)
{
    const double *borders = plan->borders;
    for (int axis = 0; axis < 3; borders += plan->domains[axis++] + 1) {
        if (plan->border_moves == 0 || plan->domains[axis] == 1)
            continue;
        printf("borders  along %c at", "abc"[axis]);
        for (int i = 1; i < plan->domains[axis]; i++)
            printf(" %.3f", borders[i]);
        putchar('\n');
    }
    if (plan->pair_imbalance > 0)
        printf("load     the busiest rank has %.2f times the mean pair count, and takes %.2f times as long\n",
               plan->pair_imbalance, plan->time_imbalance);
}

static bool says_nothing(const ts_key *key, const char *text)
{
    const bool is_factor = key->fallback && strcmp(key->fallback, "1") == 0;
    return !*text || strcmp(text, is_factor ? "1" : "none") == 0 || strcmp(text, "no") == 0 ||
           strcmp(text, "auto") == 0 || strcmp(text, "all") == 0;
}

static bool is_unit(const char *word)
{
    return ts_number_length(word) == 0 && strcmp(word, "none") != 0 && strcmp(word, "to") != 0;
}

/* "0 bar 0 bar none" becomes "0 0 none bar", and numbers are rounded. Records keep the exact form for restarts. */
static void print_series(char *text)
{
    enum { MOST_WORDS = 6 };
    const char *words[MOST_WORDS], *unit = NULL;
    int count = 0;
    bool units_differ = false;
    for (char *rest, *word = strtok_r(text, " ", &rest); word && count < MOST_WORDS;
         word = strtok_r(NULL, " ", &rest)) {
        words[count++] = word;
        if (is_unit(word)) {
            units_differ |= unit && strcmp(unit, word) != 0;
            unit = word;
        }
    }
    for (int w = 0; w < count; w++)
        if (ts_number_length(words[w]) == strlen(words[w]))
            printf(" %.8g", strtod(words[w], NULL));
        else if (units_differ || !is_unit(words[w]))
            printf(" %s", words[w]);
    if (unit && !units_differ)
        printf(" %s", unit);
}

/* One line, for those of the keys that say something.  */
static void print_keys(const ts_settings *settings, const char *title, const char *const *names)
{
    bool is_first = true;
    for (; *names; names++) {
        const ts_key *key = ts_key_named(settings, *names);
        char text[TS_VALUE_BYTES];
        ts_print_value(key, settings, text);
        if (says_nothing(key, text))
            continue;
        if (is_first)
            printf("%-8s", title);
        printf("%s %s =", is_first ? "" : ",", strchr(*names, '.') + 1);
        const bool is_ramp = key->kind == TS_KEY_RAMP || (key->kind == TS_KEY_TEMPERATURE && !strstr(text, " at "));
        if (key->kind == TS_KEY_QUANTITY || is_ramp || key->kind == TS_KEY_REALS || key->kind == TS_KEY_PRESSURES)
            print_series(text);
        else
            printf(" %s", text);
        is_first = false;
    }
    if (!is_first)
        putchar('\n');
}

static void print_selected(const char *title, int64_t atoms, const char *selection)
{
    if (*selection)
        printf("%-8s %" PRId64 " atom%s: %s\n", title, atoms, plural(atoms), selection);
}

/* A PDB file narrows the section's selection. Its key comes before that of its column. */
static void add_marks(const ts_settings *settings, const ts_section *section, char selection[TS_VALUE_BYTES])
{
    const ts_key *keys = settings->keys + section->first_key;
    char file[TS_VALUE_BYTES] = "";
    for (int k = 1; k < section->n_keys; k++)
        if (keys[k].words == ts_pdb_column_names)
            ts_print_value(&keys[k - 1], settings, file);
    if (!*file || !*selection)
        return;
    const bool takes_all = strcmp(selection, "all") == 0;
    if (takes_all)
        *selection = '\0';
    ts_append_text(selection, TS_VALUE_BYTES, "%s marked in %s", takes_all ? "those" : ", where", file);
}

/* A section whose first key says none has nothing to show. */
static void print_section(const ts_job *job, const ts_section *section)
{
    const ts_settings *settings = &job->settings;
    const ts_key *keys = settings->keys + section->first_key;
    const char *title = section->is_named || !section->module->title ? section->name : section->module->title;
    const char *names[TS_MAX_SETTINGS] = {NULL}, **next = names;
    for (const ts_key *key = keys; key < keys + section->n_keys; key++) {
        char text[TS_VALUE_BYTES];
        ts_print_value(key, settings, text);
        if (key == keys && strcmp(text, "none") == 0)
            return;
        if (key->kind == TS_KEY_SELECTION) {
            add_marks(settings, section, text);
            print_selected(title, ts_group_atoms(&job->start.atom_data, ts_name_in(section->name, key->option).text),
                           text);
        } else {
            *next++ = key->name;
        }
        if (key == keys && section->effects.holds_temperature && section->effects.follows_temperature)
            *next++ = "dynamics.temperature";
    }
    print_keys(settings, title, names);
}

static void print_physics(const ts_job *job)
{
    const ts_settings *settings = &job->settings;
    const bool moves = job->start.kind != TS_START_AS_READ;
    print_keys(settings, "forces",
               TS_WORDS("forces.lj", "forces.switch_from", "forces.tail_correction", "forces.tail_pairs",
                        "forces.lj_scale", "forces.coulomb", "forces.slab_correction", "forces.epsilon_r",
                        "forces.epsilon_rf"));
    print_keys(settings, "bonds", TS_WORDS("dynamics.constraints", "dynamics.hydrogen_mass"));
    for (const ts_section *section = settings->sections; section < settings->sections + settings->n_sections; section++)
        if (section->effects.acts && (moves || section->effects.holds_atoms || section->module->energy_term))
            print_section(job, section);
    if (!moves)
        return;
    print_keys(settings, "target", TS_WORDS("dynamics.force_tolerance"));
    for (int t = 0; t < TS_TRAJECTORIES; t++)
        print_selected(t == 0 ? "frames" : "frames 2", ts_atoms_in_trajectory(&job->start.atom_data, t, job->topology),
                       settings->trajectories[t].atoms);
}

static void print_places(const ts_job *job)
{
    enum { MOST_LINES = 32 };
    for (int rank = 0; job->places && rank < job->comm->size && rank < MOST_LINES; rank++) {
        const ts_place_of_rank *place = &job->places[rank];
        printf("rank %-3d %s, %s, %d core%s\n", rank, place->host, place->device, place->cores, plural(place->cores));
    }
    if (job->comm->size > MOST_LINES)
        puts("         summary.json and --json list all the ranks");
}

void ts_print_plan(const ts_job *job)
{
    const ts_plan plan = ts_simulation_plan(job->sim);
    printf("system   %" PRId64 " atoms\n", ts_topology_atoms(job->topology));
    printf("device   %s (%s), %d rank%s of %d thread%s\n", plan.device, plan.hardware, job->comm->size,
           plural(job->comm->size), plan.threads, plural(plan.threads));
    if (job->comm->size > 1 && strcmp(plan.device, "gpu") == 0)
        print_places(job);
    printf("domains  %d x %d x %d, transport %s\n", plan.domains[0], plan.domains[1], plan.domains[2], plan.transport);
    if (job->comm->size > 1)
        print_balance(&plan);
    ts_print_pairs_and_mesh(job, &plan);
    print_physics(job);
}
