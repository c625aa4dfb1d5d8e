/* A bath for each of tc-grps, with its annealing. */
#include "io/control/mdp/parts.h"

#include "io/control/schedule.h"
#include "io/formats/text.h"
#include "src/base/constants.h"

#include <math.h>
#include <string.h>

enum { MOST_POINTS = 1024 };

typedef enum { NO, V_RESCALE, NOSE_HOOVER, BERENDSEN, OLD_YES, ANDERSEN, ANDERSEN_MASSIVE, SD } coupling;

typedef struct {
    ts_mdp_words groups, annealing;
    double tau_ps[TS_MOST_MDP_WORDS], temperature_k[TS_MOST_MDP_WORDS], n_points[TS_MOST_MDP_WORDS];
    double point_ps[MOST_POINTS], point_k[MOST_POINTS];
} baths;

static void expect_count(ts_control *c, const char *name, int count, int expected, const char *of_what)
{
    if (count != expected)
        ts_control_refuse(c, name, "has %d value%s; give %d, one for each %s", count, count == 1 ? "" : "s", expected,
                          of_what);
}

static bool is_annealed(const baths *b, int g)
{
    return g < b->annealing.count && ts_fold(*b->annealing.word[g]) != 'n';
}

static void read_annealing(ts_control *c, baths *b)
{
    ts_mdp_split(c, "annealing", &b->annealing);
    bool anneals = false;
    for (int g = 0; g < b->annealing.count; g++) {
        anneals |= is_annealed(b, g);
        if (!strchr("nsp", ts_fold(*b->annealing.word[g]))) /* grompp goes by the first letter */
            ts_control_refuse(c, "annealing", "is unknown; use no, single or periodic for each group");
    }
    if (!anneals)
        return;
    expect_count(c, "annealing", b->annealing.count, b->groups.count, "of tc-grps");
    expect_count(c, "annealing-npoints", ts_control_reals(c, "annealing-npoints", b->n_points, TS_MOST_MDP_WORDS),
                 b->groups.count, "of tc-grps");
    int total = 0;
    for (int g = 0; g < b->groups.count; g++)
        if (b->n_points[g] < is_annealed(b, g) || b->n_points[g] > MOST_POINTS || fmod(b->n_points[g], 1) != 0)
            ts_control_refuse(c, "annealing-npoints", "cannot be read; give each annealed group its number of points");
        else
            total += (int)b->n_points[g];
    expect_count(c, "annealing-time", ts_control_reals(c, "annealing-time", b->point_ps, MOST_POINTS), total, "point");
    expect_count(c, "annealing-temp", ts_control_reals(c, "annealing-temp", b->point_k, MOST_POINTS), total, "point");
}

static void read_baths(ts_control *c, baths *b)
{
    ts_mdp_split(c, "tc-grps", &b->groups);
    if (b->groups.count == 0)
        ts_control_refuse(c, "tc-grps", "names no atoms for the thermostat; add tc-grps = System");
    expect_count(c, "tau-t", ts_control_reals(c, "tau-t", b->tau_ps, TS_MOST_MDP_WORDS), b->groups.count, "of tc-grps");
    expect_count(c, "ref-t", ts_control_reals(c, "ref-t", b->temperature_k, TS_MOST_MDP_WORDS), b->groups.count,
                 "of tc-grps");
    read_annealing(c, b);
}

/* Gives the option that it comes from. */
static const char *print_target(ts_control *c, const baths *b, int g, char text[TS_VALUE_BYTES])
{
    *text = '\0';
    if (!is_annealed(b, g)) {
        ts_append_text(text, TS_VALUE_BYTES, "%.15g K", b->temperature_k[g]);
        return "ref-t";
    }
    int first = 0;
    for (int earlier = 0; earlier < g; earlier++)
        first += (int)b->n_points[earlier];
    const int last = first + (int)b->n_points[g] - 1;
    const bool repeats = ts_fold(*b->annealing.word[g]) == 'p';
    const double start_ps = ts_mdp_start_ps(c);
    if (repeats && start_ps != 0 && fmod(start_ps, b->point_ps[last]) != 0)
        ts_control_refuse(c, "annealing",
                          "starts within a period, which is not built; use tinit = 0 and init-step = 0");
    for (int p = first; p <= last; p++)
        ts_append_text(text, TS_VALUE_BYTES, "%s%.15g K at %.15g ps", p > first ? ", " : "", b->point_k[p],
                       b->point_ps[p] - (repeats ? 0 : start_ps));
    ts_append_text(text, TS_VALUE_BYTES, repeats ? ", repeat" : "%s", "");
    return "annealing-time";
}

/* Only under v-rescale is a time of 0 one. */
static bool is_coupled(const baths *b, int g, coupling kind)
{
    return b->tau_ps[g] > 0 || (b->tau_ps[g] == 0 && kind == V_RESCALE);
}

/* Nose-Hoover's tau-t is the period of its oscillation. */
static void emit_time(ts_control *c, const char *key, double tau_ps, bool is_nose_hoover)
{
    const double time_ps = is_nose_hoover ? tau_ps / (2 * TS_PI) : tau_ps,
                 step_ps = ts_timestep_in_force_ps(c, ts_control_real(c, "dt"));
    if (time_ps < step_ps)
        ts_control_stand_in(c, "one step for tau-t = %g", tau_ps);
    ts_emit(c, "tau-t", key, "%.15g ps", fmax(time_ps, step_ps));
}

static void emit_group(ts_control *c, const baths *b, int g, const char *option, const char *method, const char *common)
{
    char atoms[TS_SELECTION_BYTES] = "", target[TS_VALUE_BYTES];
    ts_mdp_add_group(c, "tc-grps", b->groups.word[g], atoms);
    ts_emit(c, "tc-grps", ts_mdp_group_key("thermostat", &b->groups, g, "atoms").text, "%s", atoms);
    const ts_section_key method_key = ts_mdp_group_key("thermostat", &b->groups, g, "method");
    ts_emit(c, option, method_key.text, "%s", method);
    emit_time(c, ts_mdp_group_key("thermostat", &b->groups, g, "time").text, b->tau_ps[g],
              ts_control_says(c, method_key.text, "nose-hoover"));
    const char *source = print_target(c, b, g, target);
    if (strcmp(target, common) != 0)
        ts_emit(c, source, ts_mdp_group_key("thermostat", &b->groups, g, "temperature").text, "%s", target);
}

/* A thermostat from --set takes all atoms. */
static void check_baths_are_alike(ts_control *c, const baths *b, coupling kind, const char *common)
{
    for (int g = 0; g < b->groups.count && !ts_control_is_overridden(c, "dynamics.temperature"); g++) {
        char target[TS_VALUE_BYTES];
        const char *source = print_target(c, b, g, target);
        if (!is_coupled(b, g, kind) || strcmp(target, common) != 0)
            ts_control_refuse(c, is_coupled(b, g, kind) ? source : "tau-t",
                              "differs between the groups, but --set dynamics.thermostat makes one bath of them; set "
                              "dynamics.temperature too, or change tcoupl");
    }
}

static void emit_baths(ts_control *c, const baths *b, coupling kind)
{
    const char *option = kind == SD ? "integrator" : "tcoupl";
    const char *method = kind == NOSE_HOOVER ? "nose-hoover" : kind >= ANDERSEN ? "langevin" : "bussi";
    int first = 0;
    while (first < b->groups.count && !is_coupled(b, first, kind))
        first++;
    if (first == b->groups.count)
        return;
    char common[TS_VALUE_BYTES];
    const char *source = print_target(c, b, first, common);
    ts_emit(c, source, "dynamics.temperature", "%s", common);
    if (ts_mdp_is_whole_system(&b->groups) || ts_control_is_overridden(c, "dynamics.thermostat")) {
        check_baths_are_alike(c, b, kind, common);
        ts_emit(c, option, "dynamics.thermostat", "%s", method);
        emit_time(c, "dynamics.thermostat_time", b->tau_ps[first],
                  ts_control_says(c, "dynamics.thermostat", "nose-hoover"));
        return;
    }
    bool couples_all = true;
    for (int g = 0; g < b->groups.count; g++)
        if (is_coupled(b, g, kind))
            emit_group(c, b, g, option, method, common);
        else
            couples_all = false;
    ts_emit(c, "tc-grps", "dynamics.thermostats_cover", couples_all ? "all" : "some");
}

bool ts_mdp_thermostats(ts_control *c, bool is_langevin)
{
    const char *const *words =
        TS_WORDS("no", "V-rescale", "Nose-Hoover", "Berendsen", "yes", "Andersen", "Andersen-massive");
    coupling kind = is_langevin ? SD : (coupling)ts_control_word(c, "tcoupl", words);
    ts_emit(c, "tcoupl", "dynamics.thermostat", "none");
    if (ts_control_is_overridden(c, "dynamics.thermostat")) {
        if (ts_control_says(c, "dynamics.thermostat", "none") || !ts_control_has(c, "tc-grps"))
            return false;
        kind = V_RESCALE; /* whose groups and times then serve the other method */
    }
    if (kind == NO)
        return false;
    if (kind >= BERENDSEN && kind != SD)
        ts_control_stand_in(c, "%s for tcoupl = %s", kind >= ANDERSEN ? "langevin" : "bussi", words[kind]);
    baths b = {0};
    read_baths(c, &b);
    if (c->err->status == TS_OK)
        emit_baths(c, &b, kind);
    return kind == V_RESCALE || kind >= ANDERSEN;
}
