/* What changes the box: the barostat, and deformation. */
#include "io/control/mdp/parts.h"

#include "io/control/motion.h"

typedef enum { NO, C_RESCALE, BERENDSEN, OLD_ISOTROPIC, PARRINELLO_RAHMAN, MTTK } coupling;
typedef enum { ISOTROPIC, SEMI_ISOTROPIC, SURFACE_TENSION, ANISOTROPIC } shape;

/* Older versions of grompp took the values that they needed, and files still have more. */
static void read_axes(ts_control *c, const char *name, shape type, double values[6])
{
    const int needed = type == ISOTROPIC ? 1 : type == ANISOTROPIC ? 6 : 2;
    if (ts_control_reals(c, name, values, 6) < needed)
        ts_control_refuse(c, name, "has too few values for this pcoupltype; give %d number%s", needed,
                          needed == 1 ? "" : "s");
    if (type == ANISOTROPIC)
        return;
    values[2] = values[needed - 1];
    values[1] = values[0];
    values[3] = values[4] = values[5] = 0;
}

static void emit_temperature_of_noise(ts_control *c, coupling kind)
{
    if (ts_control_setting(c, "dynamics.temperature"))
        return;
    if (kind == BERENDSEN || kind == OLD_ISOTROPIC)
        ts_emit_barostat_without_noise(c, "pcoupl");
    else if (kind == C_RESCALE && ts_control_word(c, "ensemble-temperature-setting",
                                                  TS_WORDS("constant", "auto", "variable", "not-available")) == 0)
        ts_emit(c, "ensemble-temperature", "dynamics.temperature", "%.15g K",
                ts_control_real(c, "ensemble-temperature"));
    else
        ts_control_refuse(c, "pcoupl", "is not built without a thermostat; add one, or use Berendsen");
}

bool ts_mdp_barostat(ts_control *c)
{
    const char *const *words = TS_WORDS("no", "C-rescale", "Berendsen", "isotropic", "Parrinello-Rahman", "MTTK");
    if (ts_control_says(c, "dynamics.barostat", "none"))
        return false;
    const coupling kind = ts_control_word(c, "pcoupl", words);
    ts_emit(c, "pcoupl", "dynamics.barostat", "none");
    if (kind == NO && !(ts_control_is_overridden(c, "dynamics.barostat") && ts_control_has(c, "ref-p")))
        return false;
    const shape type =
        ts_control_word(c, "pcoupltype", TS_WORDS("isotropic", "semiisotropic", "surface-tension", "anisotropic"));
    double per_bar[6], target[6], tau_ps[6];
    read_axes(c, "compressibility", type, per_bar);
    read_axes(c, "ref-p", type, target);
    if (per_bar[3] != 0 || per_bar[4] != 0 || per_bar[5] != 0)
        ts_control_refuse(c, "compressibility", "lets the box shear, which is not built; make the last three 0");
    const bool is_fixed[3] = {per_bar[0] == 0, per_bar[1] == 0, per_bar[2] == 0};
    if (is_fixed[0] && is_fixed[1] && is_fixed[2])
        return false;

    ts_emit(c, "pcoupl", "dynamics.barostat",
            type == ISOTROPIC     ? "isotropic"
            : type == ANISOTROPIC ? "anisotropic"
                                  : "semi-isotropic");
    if (type == SURFACE_TENSION) { /* ref-p is the tension, and then the pressure along z */
        if (per_bar[0] != 0 && ts_control_says(c, "dynamics.barostat", "semi-isotropic"))
            ts_emit(c, "ref-p", "dynamics.surface_tension", "%.15g bar*nm", target[0]);
        target[0] = target[1] = target[2];
    }
    ts_emit_by_axis(c, "ref-p", "dynamics.pressure", target, is_fixed, "bar");
    const bool frees_axis = ts_control_is_overridden(c, "dynamics.pressure") && ts_any_axis(is_fixed);
    if (!frees_axis)
        ts_emit_by_axis(c, "compressibility", "dynamics.compressibility", per_bar, is_fixed, "/bar");
    ts_control_reals(c, "tau-p", tau_ps, 6);
    ts_emit(c, "tau-p", "dynamics.barostat_time", "%.15g ps", tau_ps[0]);
    if (kind > C_RESCALE && ts_control_setting(c, "dynamics.temperature"))
        ts_control_stand_in(c, "C-rescale in %g ps for pcoupl = %s", tau_ps[0], words[kind]);
    if (kind != NO)
        emit_temperature_of_noise(c, kind);
    return kind == C_RESCALE;
}

void ts_mdp_deformation(ts_control *c)
{
    if (ts_control_is_overridden(c, "dynamics.strain_rate"))
        return;
    double nm_per_ps[6];
    const int count = ts_control_reals(c, "deform", nm_per_ps, 6);
    if (nm_per_ps[3] != 0 || nm_per_ps[4] != 0 || nm_per_ps[5] != 0)
        ts_control_refuse(c, "deform", "shears the box, which is not built; make the last three 0");
    if (nm_per_ps[0] == 0 && nm_per_ps[1] == 0 && nm_per_ps[2] == 0)
        return;
    if (count != 6)
        ts_control_refuse(c, "deform", "cannot be read; give six speeds");
    ts_emit(c, "deform", "dynamics.edge_speed", "%.15g %.15g %.15g nm/ps", nm_per_ps[0], nm_per_ps[1], nm_per_ps[2]);
}
