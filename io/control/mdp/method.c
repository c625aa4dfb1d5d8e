/* The integrator, its steps, and how they start. */
#include "io/control/mdp/parts.h"

#include "io/control/motion.h"

#include <inttypes.h>
#include <math.h>

#define ENDLESS_STEPS INT64_C(1000000000000000)
#define LEAST_TOLERANCE_KJ_MOL_NM 1e-15

static void emit_com_motion(ts_control *c)
{
    enum { LINEAR, NONE };
    const int mode =
        ts_control_word(c, "comm-mode", TS_WORDS("Linear", "None", "Angular", "Linear-acceleration-correction"));
    const bool removes = mode != NONE && ts_control_integer(c, "nstcomm") != 0;
    if (removes && mode != LINEAR && !ts_control_is_overridden(c, "dynamics.com_motion"))
        ts_control_refuse(c, "comm-mode", "is not built; use Linear or None");
    if (ts_control_has(c, "nstcomm") && removes)
        ts_control_pass_over(c, "nstcomm");
    ts_mdp_words groups = {0};
    if (removes)
        ts_mdp_split(c, "comm-grps", &groups);
    /* Atoms in no group keep their motion. */
    ts_emit(c, "comm-mode", "dynamics.com_motion", removes && ts_mdp_is_whole_system(&groups) ? "remove" : "keep");
    for (int g = 0; g < groups.count && !ts_mdp_is_whole_system(&groups); g++) {
        char selection[TS_SELECTION_BYTES] = "";
        ts_mdp_add_group(c, "comm-grps", groups.word[g], selection);
        ts_emit(c, "comm-grps", ts_mdp_group_key("com_motion", &groups, g, "atoms").text, "%s", selection);
    }
}

/* Gives whether they are drawn. Without gen-vel, coordinates that have none start at rest. */
static bool emit_velocities(ts_control *c)
{
    if (ts_control_yes(c, "gen-vel"))
        ts_emit(c, "gen-vel", "dynamics.velocities", "random");
    if (!ts_control_says(c, "dynamics.velocities", "random")) {
        ts_emit_given_velocities(c, "gen-vel", 0);
        return false;
    }
    /* One that only repeats ref-t, or has no bath beside it, goes with a temperature from --set. */
    const double drawn_k = ts_control_real(c, "gen-temp");
    double bath_k[TS_MOST_MDP_WORDS];
    const bool follows = ts_control_is_overridden(c, "dynamics.temperature") &&
                         (!ts_control_has(c, "gen-temp") ||
                          ts_control_reals(c, "ref-t", bath_k, TS_MOST_MDP_WORDS) == 0 || bath_k[0] == drawn_k);
    if (!follows)
        ts_emit_drawn_velocities(c, "gen-temp", drawn_k);
    return true;
}

/* Tessera has one seed. It is drawn if any of those that act is, so that repeats of a run differ as they do at home. */
static void emit_seed(ts_control *c, bool draws_velocities, bool draws_noise)
{
    const int64_t of_velocities = draws_velocities ? ts_control_integer(c, "gen-seed") : 0;
    const int64_t of_noise = draws_noise ? ts_control_integer(c, "ld-seed") : 0;
    if (draws_velocities && draws_noise && (of_velocities == -1) != (of_noise == -1))
        ts_control_stand_in(c, "a drawn seed for gen-seed and ld-seed, since one of them is -1");
    if (of_velocities == -1 || of_noise == -1 || !(draws_velocities || draws_noise))
        return;
    uint64_t seed =
        draws_velocities ? (uint64_t)(uint32_t)of_velocities ^ (uint64_t)of_noise << 32 : (uint64_t)of_noise;
    /* GROMACS keys its noise by the step, so a stage that counts on from the last one does not repeat that one's. */
    if (draws_noise)
        seed += (uint64_t)ts_control_integer(c, "init-step") * UINT64_C(0x9e3779b97f4a7c15);
    ts_emit(c, draws_velocities ? "gen-seed" : "ld-seed", "dynamics.seed", "%" PRIu64, seed & INT64_MAX);
}

double ts_mdp_start_ps(ts_control *c)
{
    return ts_control_real(c, "tinit") + (double)ts_control_integer(c, "init-step") * ts_control_real(c, "dt");
}

static void emit_dynamics(ts_control *c, bool is_langevin)
{
    ts_emit(c, "dt", "dynamics.timestep", "%.15g ps", ts_control_real(c, "dt"));
    const bool thermostat_draws = ts_mdp_thermostats(c, is_langevin), barostat_draws = ts_mdp_barostat(c);
    emit_seed(c, emit_velocities(c), thermostat_draws || barostat_draws);
    emit_com_motion(c);
    ts_mdp_deformation(c);
}

void ts_mdp_method(ts_control *c)
{
    enum { MD, MD_VV, MD_VV_AVEK, SD, SD1, SD2, STEEP, CG, L_BFGS };
    const char *const *words = TS_WORDS("md", "md-vv", "md-vv-avek", "sd", "sd1", "sd2", "steep", "cg", "l-bfgs", "bd",
                                        "nm", "tpi", "tpic", "mimic");
    const int integrator = ts_control_word(c, "integrator", words);
    if (integrator > L_BFGS)
        ts_control_refuse(c, "integrator", "is not built; use md, md-vv, sd, steep, cg or l-bfgs");
    ts_emit(c, "integrator", "dynamics.method", integrator >= STEEP ? "minimize" : "dynamics");
    const int64_t steps = ts_control_integer(c, "nsteps");
    if (!ts_control_is_overridden(c, "dynamics.time"))
        ts_emit(c, "nsteps", "dynamics.steps", "%" PRId64, steps == -1 ? ENDLESS_STEPS : steps);

    if (ts_control_says(c, "dynamics.method", "minimize")) {
        if (integrator >= STEEP)
            ts_control_stand_in(c, "FIRE for integrator = %s", words[integrator]);
        ts_emit(c, "emtol", "dynamics.force_tolerance", "%.15g kJ/mol/nm",
                fmax(ts_control_real(c, "emtol"), LEAST_TOLERANCE_KJ_MOL_NM));
        return;
    }
    if (integrator == MD_VV || integrator == MD_VV_AVEK)
        ts_control_stand_in(c, "leapfrog for integrator = %s", words[integrator]);
    ts_emit(c, "integrator", "dynamics.kinetic_energy", integrator == MD_VV ? "full-steps" : "half-steps");
    ts_emit(c, "integrator", "system.gro_velocities",
            integrator == MD_VV || integrator == MD_VV_AVEK ? "full-step" : "half-step");
    emit_dynamics(c, integrator >= SD && integrator <= SD2);
}
