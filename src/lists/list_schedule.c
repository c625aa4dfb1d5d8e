#include "src/lists/list_schedule.h"

#include "src/lists/pair_strength.h"

static const int INTERVALS[] = {1, 2, 4, 5, 10, 20, 40, 50, TS_LONGEST_INTERVAL};
enum { N_INTERVALS = sizeof INTERVALS / sizeof *INTERVALS, CALM_INTERVALS_TO_LENGTHEN = 50, MOST_RELAPSES = 6 };

/* Only this fraction of the pairs just beyond the radius is unlisted; the rest are listed for another atom of their
 * cluster. */
static const double UNLISTED_FRACTION = 0.25;
/* Missed Coulomb energies have both signs. This fraction remains in water, whose hydrogens move faster than its
 * oxygens. */
static const double UNCANCELLED_FRACTION = 0.15;
/* Each level's part of the drift. */
static const double DRIFT_FRACTION[TS_LIST_LEVELS] = {[TS_SEARCHED] = 0.4, [TS_PRUNED] = 0.6};
/* Plans allow for this much more than the measured displacement, so that its noise seldom forces a new plan. */
static const double HEADROOM = 1.02, SLACK = 1.08;

/* A reproducible run measures the largest displacement, and divides it by LONGEST_IN_SPREADS, about the ratio in a
 * liquid, to get a standard deviation. A maximum varies more than a mean, so plans add a margin. */
static const double LONGEST_IN_SPREADS = 6, ROOM_FOR_LONGEST = 1.15;

/* Only for forecasts, with lengths in atomic spacings. The mean free path lies between those of water and a
 * Lennard-Jones liquid. The stiffness, kT over an atom's squared vibration amplitude, is copper's. */
static const double FREE_PATH = 0.06, METAL_STIFFNESS_KJ_MOL = 1600, MELTING_SWING = 0.1;

/* Bounds the memory of a list that outlasts the displacement limit. */
static const double WIDEST_IN_CUTOFFS = 4;

/* Without lists, the limit only serves to notice a blow-up. */
static const double UNLISTED_DISPLACEMENT_NM = 10;

/* Shells grow thicker away from the cutoff, since those nearest to it matter most. */
static double shell_depth(double cutoff_nm, double shell)
{
    return 0.9 * cutoff_nm * (shell / TS_DEPTH_SAMPLES) * (shell / TS_DEPTH_SAMPLES);
}

/* An atom's pairs in a shell that a list may miss. */
static double unlisted_pairs(const ts_list_schedule *s, double rc, int shell)
{
    return UNLISTED_FRACTION * 2 * TS_PI * s->density * rc * rc * (shell_depth(rc, shell + 1) - shell_depth(rc, shell));
}

/* Under a longer Coulomb cutoff, pruning may end Lennard-Jones one buffer beyond its own. So the buffer has to suit the
 * pairs at both edges. */
static void tabulate_missed_energy(ts_list_schedule *s, const ts_list_system *system)
{
    const double charge = system->tables->charge_unit * system->totals->absolute_charge / system->totals->atoms;
    const double rc = s->edge_nm[TS_BY_CHARGE], rt = s->edge_nm[TS_BY_TYPE];
    for (int i = 0; rc > 0 && i < TS_DEPTH_SAMPLES; i++) {
        s->missed_energy[TS_BY_CHARGE][i] = unlisted_pairs(s, rc, i) * UNCANCELLED_FRACTION * charge * charge *
                                            ts_screened_energy(system->potential, rc - shell_depth(rc, i + 0.5));
        s->missed_energy[TS_BY_TYPE][i] =
            unlisted_pairs(s, rt, i) * ts_mean_pair_energy(system->tables, rt - shell_depth(rt, i + 0.5));
    }
}

/* The energy drift from missed pairs. A pair's distance changes by a Gaussian of twice an atom's variance. */
static double drift(const ts_list_schedule *s, ts_displacement moved, double buffer_nm)
{
    double energy = 0;
    for (int w = 0; w < TS_WEIGHTINGS; w++)
        for (int i = 0; moved.spread_nm[w] > 0 && i < TS_DEPTH_SAMPLES; i++) {
            const double z = (buffer_nm + shell_depth(s->edge_nm[w], i + 0.5)) / (2 * moved.spread_nm[w]);
            if (z > 6)
                break;
            energy += s->missed_energy[w][i] * erfc(z) / 2;
        }
    return s->crowding * energy / (moved.steps * s->timestep_ps);
}

/* A power law through the two levels' displacements, with an exponent between those of diffusion and free flight. */
static ts_displacement predict_displacement(const ts_list_schedule *s, int steps)
{
    const ts_displacement *near = &s->expected[TS_PRUNED], *far = &s->expected[TS_SEARCHED];
    ts_displacement moved = {.steps = steps};
    for (int w = 0; w < TS_WEIGHTINGS; w++) {
        double power = 1;
        if (far->steps > near->steps && near->spread_nm[w] > 0 && far->spread_nm[w] > 0)
            power = fmin(1, fmax(0.5, log(far->spread_nm[w] / near->spread_nm[w]) / log(far->steps / near->steps)));
        const ts_displacement *from = steps >= far->steps ? far : near;
        moved.spread_nm[w] = from->spread_nm[w] * pow(steps / from->steps, power);
        /* One level alone does not tell the power, and in a solid a shorter time may give the same displacement. */
        if (far->steps == near->steps && !TS_IS_REPRODUCIBLE)
            moved.spread_nm[w] = fmax(moved.spread_nm[w], fmin(from->spread_nm[w], steps * s->flight_nm));
    }
    return moved;
}

/* The buffer that two atoms would need if both went this far, straight at each other. */
static double sure_buffer(double displacement_nm)
{
    return 2 * displacement_nm + TS_THINNEST_BUFFER_NM;
}

static double needed_radius(const ts_list_schedule *s, int level, int steps)
{
    const ts_displacement moved = predict_displacement(s, steps);
    if (TS_IS_REPRODUCIBLE)
        return s->cutoff_nm +
               sure_buffer(steps > 1 ? ROOM_FOR_LONGEST * LONGEST_IN_SPREADS * moved.spread_nm[TS_BY_TYPE] : 0);
    double thin = TS_THINNEST_BUFFER_NM, thick = 2 * s->displacement_limit_nm;
    for (int i = 0; i < 11; i++) {
        const double middle = (thin + thick) / 2;
        *(drift(s, moved, middle) > DRIFT_FRACTION[level] * TS_LIST_DRIFT ? &thin : &thick) = middle;
    }
    return s->cutoff_nm + thick;
}

/* A box that shrinks takes the listed distances with it. */
static double room_for_squeeze(const ts_list_schedule *s, int level, int steps)
{
    return steps > 1 ? 1 / (1 - fmin(steps * s->planned_squeeze[level], 0.5)) : 1;
}

double ts_search_radius(const ts_list_schedule *s)
{
    return s->cutoff_nm > 0 ? s->radius_nm[TS_SEARCHED] : 0;
}

double ts_cluster_edge(double density)
{
    return cbrt(TS_CLUSTER / density);
}

/* A cluster lists half the atoms within the radius of any of its own, which adds about 0.4 of its edge to the
 * radius. */
double ts_list_entries_an_atom(double density, double radius_nm)
{
    const double reach = radius_nm + 0.42 * ts_cluster_edge(density);
    return density * 2 * TS_PI / 3 * reach * reach * reach / TS_CLUSTER;
}

static double list_entries(const ts_list_schedule *s, double radius_nm)
{
    return s->atoms_a_rank * ts_list_entries_an_atom(s->crowding * s->density, radius_nm);
}

/* Next to vacuum, the local density exceeds the mean. Finds the ratio that explains the lists' measured length. */
static double measured_crowding(const ts_list_schedule *s, double listed)
{
    double low = 1, high = 0x1p40;
    for (int i = 0; i < 14; i++) {
        const double middle = sqrt(low * high);
        *(ts_list_entries_an_atom(middle * s->density, s->radius_nm[TS_SEARCHED]) * s->atoms < listed ? &low : &high) =
            middle;
    }
    return low;
}

static double cost_a_step(const ts_list_schedule *s, const int every[TS_LIST_LEVELS],
                          const double radius_nm[TS_LIST_LEVELS])
{
    const ts_list_costs *c = &s->costs;
    const double searched = list_entries(s, radius_nm[TS_SEARCHED]);
    const double pruned = list_entries(s, radius_nm[TS_PRUNED]), buffer = pruned - list_entries(s, s->cutoff_nm);
    return pruned - c->spared * buffer + (c->prune * searched + c->prune_latency) / every[TS_PRUNED] +
           (c->search * searched + c->rebuild_atom * s->atoms_a_rank + c->rebuild_latency) / every[TS_SEARCHED];
}

/* How much further than the limit an atom may get. Within seven standard deviations the limit is seldom passed. A list
 * that is sized for the fastest atom allows for eight, since a melt's tails are longer than a Gaussian's. */
static double excess_displacement(const ts_list_schedule *s, int steps)
{
    const ts_displacement moved = predict_displacement(s, steps);
    const double spread_nm = fmax(moved.spread_nm[TS_BY_CHARGE], moved.spread_nm[TS_BY_TYPE]);
    return steps > 1 && 7 * spread_nm > s->displacement_limit_nm ? 8 * spread_nm - s->displacement_limit_nm : 0;
}

/* A searched list may outlast the limit if it is thicker than the pruned one by the excess of two atoms. The drift
 * alone would allow a thinner one, but a pair that is missed for long may end up in each other's cores. */
static void plan(ts_list_schedule *s)
{
    double prune_radius[N_INTERVALS], excess[N_INTERVALS], least = INFINITY;
    const int present[TS_LIST_LEVELS] = {s->every[TS_SEARCHED], s->every[TS_PRUNED]};
    for (int i = 0; i < N_INTERVALS && INTERVALS[i] <= s->longest; i++) {
        const double search_radius =
            needed_radius(s, TS_SEARCHED, INTERVALS[i]) * room_for_squeeze(s, TS_SEARCHED, INTERVALS[i]);
        excess[i] = excess_displacement(s, INTERVALS[i]);
        prune_radius[i] = needed_radius(s, TS_PRUNED, INTERVALS[i]) * room_for_squeeze(s, TS_PRUNED, INTERVALS[i]);
        for (int j = 0; j <= i && excess[j] == 0; j++) {
            const int every[TS_LIST_LEVELS] = {INTERVALS[i], INTERVALS[j]};
            const double radius[TS_LIST_LEVELS] = {fmax(search_radius, prune_radius[j] + 2 * excess[i]),
                                                   prune_radius[j]};
            if (excess[i] > 0 && radius[TS_SEARCHED] > s->widest_nm)
                continue;
            /* New intervals need new CUDA graphs, so they have to be clearly better. */
            const double cost =
                cost_a_step(s, every, radius) * (every[0] == present[0] && every[1] == present[1] ? 0.99 : 1);
            if (INTERVALS[i] % INTERVALS[j] || s->period % INTERVALS[i] || cost >= least)
                continue;
            least = cost;
            for (int level = 0; level < TS_LIST_LEVELS; level++) {
                s->every[level] = every[level];
                s->radius_nm[level] = radius[level];
            }
        }
    }
    const ts_displacement searched = predict_displacement(s, s->every[TS_SEARCHED]),
                          pruned = predict_displacement(s, s->every[TS_PRUNED]);
    s->expected[TS_SEARCHED] = searched;
    s->expected[TS_PRUNED] = pruned;
}

static double first_flight_nm(const ts_list_system *system)
{
    return system->timestep_ps * sqrt(system->kt_kj_mol * system->totals->inverse_mass / system->totals->atoms);
}

ts_list_schedule ts_list_schedule_start(const ts_list_system *system, const ts_list_costs *costs)
{
    const ts_totals *totals = system->totals;
    ts_list_schedule s = {.costs = *costs,
                          .cutoff_nm = ts_list_cutoff(system->potential),
                          .atoms = totals->atoms,
                          .crowding = 1,
                          .timestep_ps = system->timestep_ps,
                          .density = totals->atoms / system->volume_nm3,
                          .atoms_a_rank = totals->atoms / system->ranks,
                          .period = system->period,
                          .longest = TS_LONGEST_INTERVAL};
    s.edge_nm[TS_BY_CHARGE] = s.cutoff_nm;
    s.edge_nm[TS_BY_TYPE] = ts_list_cutoff(&system->tables->potential);
    /* The limit sets the margins of the mesh's bricks, which a longer Coulomb cutoff should not widen. */
    s.displacement_limit_nm = s.cutoff_nm > 0 ? 0.6 * s.edge_nm[TS_BY_TYPE] : UNLISTED_DISPLACEMENT_NM;
    s.widest_nm = fmin(system->widest_nm, WIDEST_IN_CUTOFFS * s.cutoff_nm);
    tabulate_missed_energy(&s, system);
    /* Assume free flight at thermal speed until displacements have been measured. */
    const double flight_nm = s.flight_nm = first_flight_nm(system);
    s.expected[TS_SEARCHED] = s.expected[TS_PRUNED] = (ts_displacement){1, {flight_nm, flight_nm}};
    plan(&s);
    return s;
}

/* Free flight turns into diffusion once an atom has hit its neighbours, or into vibration in a solid. */
ts_list_schedule ts_list_schedule_foresee(const ts_list_schedule *first, const ts_list_system *system)
{
    static const double STEPS[TS_LIST_LEVELS] = {[TS_SEARCHED] = TS_LONGEST_INTERVAL, [TS_PRUNED] = 5};
    const double spacing_nm = 1 / cbrt(first->density), swing = sqrt(system->kt_kj_mol / METAL_STIFFNESS_KJ_MOL);
    const bool is_solid = system->potential->tabulated == TS_EAM && swing > 0 && swing < MELTING_SWING;
    ts_list_schedule s = *first;
    for (int level = 0; level < TS_LIST_LEVELS; level++) {
        const double flight_nm = STEPS[level] * first_flight_nm(system);
        const double hindrance =
            is_solid ? pow(flight_nm / (swing * spacing_nm), 2) : flight_nm / (FREE_PATH * spacing_nm);
        const double spread_nm = flight_nm / sqrt(1 + hindrance);
        s.expected[level] = (ts_displacement){STEPS[level], {spread_nm, spread_nm}};
    }
    plan(&s);
    return s;
}

/* For a Gaussian, <d^4> / <d^2> is five times the variance. In a mixture the ratio is biased towards fast atoms. */
static ts_displacement measured_displacement(const ts_list_schedule *s, const ts_list_record *record, int level)
{
    const double *moment = record->moments + (ptrdiff_t)level * TS_DISPLACEMENT_MOMENTS;
    ts_displacement moved = {.steps = record->steps < s->every[level] ? record->steps : s->every[level]};
    if (TS_IS_REPRODUCIBLE) {
        moved.spread_nm[TS_BY_CHARGE] = moved.spread_nm[TS_BY_TYPE] = record->longest_nm[level] / LONGEST_IN_SPREADS;
        return moved;
    }
    if (moment[TS_CHARGE_D2] > 0)
        moved.spread_nm[TS_BY_CHARGE] = sqrt(moment[TS_CHARGE_D4] / (5 * moment[TS_CHARGE_D2]));
    if (moment[TS_TYPE_D2] > 0)
        moved.spread_nm[TS_BY_TYPE] = sqrt(moment[TS_TYPE_D4] / (5 * moment[TS_TYPE_D2]));
    return moved;
}

/* Whether the buffers were thick enough. A list that is used for only one step cannot miss a pair. */
static bool lists_held(const ts_list_schedule *s, const ts_list_record *record, const ts_displacement *measured)
{
    double total_drift = 0;
    for (int level = 0; level < TS_LIST_LEVELS && s->cutoff_nm > 0; level++) {
        const double buffer_nm = s->radius_nm[level] * (1 - record->squeeze[level]) - s->cutoff_nm;
        if (TS_IS_REPRODUCIBLE && s->every[level] > 1 && sure_buffer(record->longest_nm[level]) > buffer_nm + 1e-9)
            return false;
        if (!TS_IS_REPRODUCIBLE && measured[level].steps > 1)
            total_drift += drift(s, measured[level], buffer_nm);
    }
    return total_drift <= TS_LIST_DRIFT_LIMIT;
}

/* Updates the expected displacement: at once after a rise, and after a fall only if it is large. True if it changed. */
static bool learn(ts_displacement *expected, ts_displacement measured, double headroom)
{
    bool changed = false;
    for (int w = 0; w < TS_WEIGHTINGS; w++) {
        const double spread = measured.spread_nm[w];
        if (measured.steps != expected->steps || spread > expected->spread_nm[w] ||
            SLACK * spread < expected->spread_nm[w]) {
            expected->spread_nm[w] = headroom * spread;
            changed = true;
        }
    }
    expected->steps = measured.steps;
    return changed;
}

/* A barostat's squeeze comes and goes, so the plan follows a fading maximum. True if it has to change. */
static bool learn_squeeze(ts_list_schedule *s, const ts_list_record *record)
{
    static const double MEMORY = 0.95, ROOM = 1.25, NEGLIGIBLE = 1e-6;
    bool changed = false;
    for (int level = 0; level < TS_LIST_LEVELS; level++) {
        const double now = record->squeeze[level] / fmin(record->steps, s->every[level]);
        const double recent = s->recent_squeeze[level] = fmax(now, MEMORY * s->recent_squeeze[level]);
        if (recent > s->planned_squeeze[level] || 3 * recent + NEGLIGIBLE < s->planned_squeeze[level]) {
            s->planned_squeeze[level] = ROOM * recent;
            changed = true;
        }
    }
    return changed;
}

bool ts_list_schedule_review(ts_list_schedule *s, const ts_list_record *record)
{
    const double crowding = measured_crowding(s, record->listed);
    bool changed = crowding > s->crowding || SLACK * SLACK * crowding < s->crowding;
    s->crowding = changed ? SLACK * crowding : s->crowding;
    changed |= learn_squeeze(s, record);
    const ts_displacement measured[TS_LIST_LEVELS] = {measured_displacement(s, record, TS_SEARCHED),
                                                      measured_displacement(s, record, TS_PRUNED)};
    const bool held = lists_held(s, record, measured);
    if (held && !changed && record->steps < s->every[TS_SEARCHED])
        return true;

    for (int level = 0; level < TS_LIST_LEVELS; level++)
        changed |= learn(&s->expected[level], measured[level], held ? HEADROOM : SLACK);
    if (held && s->longest < TS_LONGEST_INTERVAL && ++s->calm_intervals >= CALM_INTERVALS_TO_LENGTHEN << s->relapses) {
        s->longest *= 2;
        s->calm_intervals = 0;
        changed = true;
    }
    if (changed)
        plan(s);
    return held;
}

void ts_list_schedule_shorten(ts_list_schedule *s, int steps)
{
    s->relapses = steps == s->failed_steps && steps > 1 ? s->relapses + (s->relapses < MOST_RELAPSES) : 0;
    s->failed_steps = steps;
    s->longest = steps > 1 ? steps / 2 : 1;
    s->calm_intervals = 0;
    plan(s);
}
