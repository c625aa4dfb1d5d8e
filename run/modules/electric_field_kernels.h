/* A uniform field E(t) = E0 g(t) gives a charge the force q E and the energy -q E . x, at its unwrapped position. */
#ifndef TS_RUN_MODULES_ELECTRIC_FIELD_KERNELS_H
#define TS_RUN_MODULES_ELECTRIC_FIELD_KERNELS_H

#include "src/kernels/external_forces.h"

/* An ion's energy grows without bound as it drifts through the images, which is no stress. So the virial counts from
 * each molecule's centre of mass: it takes the charge less the atom's part, by mass, of the molecule's net charge. */
typedef struct {
    double charge_e, dipole_charge_e;
} field_charges;

typedef struct {
    const field_charges *by_kind;
    double force_kj_mol_nm[3]; /* E0, on a unit charge */
    double radians_per_ps, peak_ps, inverse_width_per_ps;
    double before, now, next; /* g at three steps, from one kernel to the next */
} field_parameters;

PHYSICS double field_shape(const ts_domain *d, const field_parameters *p, int64_t step)
{
    const double t_ps = (double)step * d->dynamics.timestep_ps - p->peak_ps, widths = t_ps * p->inverse_width_per_ps;
    return exp(-widths * widths / 2) * cos(p->radians_per_ps * t_ps);
}

/* One item. Nothing came before step 0. */
PHYSICS void shape_field(const ts_domain *d, const ts_launch *launch, int32_t item, double *sum)
{
    (void)item, (void)sum;
    field_parameters *p = (field_parameters *)launch->parameters;
    const int64_t step = step_of(d, launch);
    p->before = field_shape(d, p, step > 0 ? step - 1 : 0);
    p->now = field_shape(d, p, step);
    p->next = field_shape(d, p, step + 1);
}
TS_MODULE_KERNEL(shape_field, 0)

/* Where g is 1. */
PHYSICS double peak_field_energy(const ts_domain *d, const field_parameters *p, int32_t atom, double r_nm[3])
{
    const double *f = p->force_kj_mol_nm;
    unwrapped_position(d, atom, r_nm);
    return -p->by_kind[d->identity[atom].kind].charge_e * (f[0] * r_nm[0] + f[1] * r_nm[1] + f[2] * r_nm[2]);
}

PHYSICS void push_charges_atom(const ts_domain *d, const ts_launch *launch, int32_t atom, double *sum)
{
    const field_parameters *p = (const field_parameters *)launch->parameters;
    const field_charges q = p->by_kind[d->identity[atom].kind];
    const double f[3] = {p->now * p->force_kj_mol_nm[0], p->now * p->force_kj_mol_nm[1],
                         p->now * p->force_kj_mol_nm[2]};
    if (q.charge_e != 0)
        add_atom_force(d, atom,
                       vec((ts_real)(q.charge_e * f[0]), (ts_real)(q.charge_e * f[1]), (ts_real)(q.charge_e * f[2])));
    if (!sum)
        return;
    double r[3], own[TS_TALLY_SUMS];
    own[0] = p->now * peak_field_energy(d, p, atom, r);
    const double half = q.dipole_charge_e / 2;
    for (int k = 0; k < 3; k++)
        own[1 + TS_XX + k] = 2 * half * r[k] * f[k];
    own[1 + TS_XY] = half * (r[0] * f[1] + r[1] * f[0]);
    own[1 + TS_XZ] = half * (r[0] * f[2] + r[2] * f[0]);
    own[1 + TS_YZ] = half * (r[1] * f[2] + r[2] * f[1]);
    tally_atom(d, atom, own, sum);
}
TS_FORCE_KERNELS(push_charges)

/* The work of a changing field, by the trapezoidal rule: a step's positions count for half of the change before it and
 * half of that after it. */
PHYSICS void add_field_work(const ts_domain *d, const ts_launch *launch, int32_t atom, double *sum)
{
    const field_parameters *p = (const field_parameters *)launch->parameters;
    double r[3];
    if (atom < d->live->n_home)
        *sum += QUANTISED(TS_HEAT_QUANTUM, (p->next - p->before) / 2 * peak_field_energy(d, p, atom, r));
}
TS_MODULE_KERNEL(add_field_work, 1)

/* A report comes between those two halves, so it needs the first by itself. */
PHYSICS void sum_pending_field_work(const ts_domain *d, const ts_launch *launch, int32_t atom, double *sum)
{
    const field_parameters *p = (const field_parameters *)launch->parameters;
    double r[3];
    if (atom < d->live->n_home)
        *sum += (p->now - p->before) / 2 * peak_field_energy(d, p, atom, r);
}
TS_MODULE_KERNEL(sum_pending_field_work, 1)

/* The virial leaves out the net charges, on which a change of the box works all the same. */
PHYSICS void add_field_work_of_strain(const ts_domain *d, const ts_launch *launch, int32_t atom, double *sum)
{
    const field_parameters *p = (const field_parameters *)launch->parameters;
    const ts_box_change *change = &d->live->change;
    if (atom >= d->live->n_home || !change->is_pending)
        return;
    const field_charges q = p->by_kind[d->identity[atom].kind];
    double r[3], work = 0;
    unwrapped_position(d, atom, r);
    for (int k = 0; k < 3; k++)
        work -= p->force_kj_mol_nm[k] * r[k] * change->growth[k] / (1 + change->growth[k]);
    *sum += QUANTISED(TS_HEAT_QUANTUM, p->now * (q.charge_e - q.dipole_charge_e) * work);
}
TS_MODULE_KERNEL(add_field_work_of_strain, 1)

#endif
