/* Each ts_network_task for one patch. They do for a network what the kernels on groups do for a rigid group. */
#ifndef TS_KERNELS_PATCH_TASKS_H
#define TS_KERNELS_PATCH_TASKS_H

#include "src/kernels/descent.h"
#include "src/kernels/patch_constraints.h"
#include "src/kernels/patch_sites.h"

/* The sums that a task adds to. */
#define FIRST_SUM_OF_TASK(task) ((task) == TS_PLAN_STEP ? TS_SUM_HEAT : TS_SUM_VIRIAL)
#define SUMS_OF_TASK(task) ((task) == TS_PLAN_STEP ? 1 : (task) <= TS_PROJECT_SLOPE ? TS_TENSOR : 0)

/* A length that starts a step so far off shows that a margin was too thin. */
#define WORST_LENGTH_ERROR ((ts_real)1e-3)

PHYSICS ts_network_result *result_of(const ts_domain *d, const patch_atom *atom)
{
    return &d->networks.results[atom->home];
}

PHYSICS void find_accelerations(const ts_domain *d, const patch_work *w, bool gives_forces, bool tally, double *virial)
{
    share_site_forces(d, w, tally, virial);
    FOR_TEAM (i, &w->team, w->kind.n_atoms) {
        patch_atom *atom = &w->atoms[i];
        const vec3 force = atom->mass > 0 ? force_with_shares(d, w, table_of_atom(w, i), i) : vec(0, 0, 0);
        atom->a = times(atom->solver.inverse_mass, force);
        if (gives_forces && atom->home >= 0)
            put_vector(result_of(d, atom)->force, force);
    }
}

/* From the multipliers of the constraint forces. A frozen atom's `move` takes the force that they put on it. */
PHYSICS void tally_constraints(const ts_domain *d, const patch_work *w, double *virial)
{
    FOR_TEAM (k, &w->team, w->kind.n_constraints) {
        const solver_constraint *c = &w->constraints[k];
        w->pulls[k].of = times(c->multiplier, c->r);
        if (w->atoms[table_of_constraint(w, k)->tail].home >= 0)
            tally_outer_product(virial, c->r, w->pulls[k].of);
    }
    meet(&w->team);
    FOR_TEAM (i, &w->team, d->frozen_group ? w->kind.n_core : 0)
        if (w->atoms[i].home >= 0)
            put_vector(result_of(d, &w->atoms[i])->move, pull_on_atom(d, w, i));
}

PHYSICS void observe_patch(const ts_domain *d, const ts_launch *launch, const patch_work *w, double *virial)
{
    FOR_TEAM (i, &w->team, w->kind.n_atoms)
        w->atoms[i].free = plus_times(w->atoms[i].v, (ts_real)d->dynamics.timestep_ps / 2, w->atoms[i].a);
    solve_constraints(d, w, false);
    FOR_TEAM (i, &w->team, w->kind.n_atoms) {
        patch_atom *atom = &w->atoms[i];
        atom->free = atom->a;
        if (atom->home >= 0)
            put_vector(result_of(d, atom)->kick, atom->solver.correction);
    }
    if (!(launch->variant & TS_CONSTRAINT_VIRIAL))
        return;
    const bool has_half_steps = averages_half_steps(d, launch);
    FOR_TEAM (k, &w->team, w->kind.n_constraints) {
        const ts_patch_constraint *table = table_of_constraint(w, k);
        const vec3 v = w->constraints[k].across,
                   kick = minus(v, minus(w->atoms[table->head].v, w->atoms[table->tail].v));
        w->constraints[k].goal = -dot(v, v) - (has_half_steps ? dot(kick, kick) : 0);
    }
    solve_constraints(d, w, false);
    tally_constraints(d, w, virial);
}

/* Leaves it in `a`. */
PHYSICS void project_slope(const ts_domain *d, const ts_launch *launch, const patch_work *w)
{
    FOR_TEAM (i, &w->team, w->kind.n_atoms)
        w->atoms[i].free =
            capped_acceleration(launch, w->atoms[i].a, w->atoms[i].solver.inverse_mass, id_in_patch(w, i));
    solve_constraints(d, w, false);
    FOR_TEAM (i, &w->team, w->kind.n_atoms)
        w->atoms[i].a = plus(w->atoms[i].free, w->atoms[i].solver.correction);
}

/* The next three leave the unconstrained move in `free`, and the change of velocity in `a`. */
PHYSICS void plan_leapfrog_moves(const ts_domain *d, const patch_work *w)
{
    const ts_real dt = (ts_real)d->dynamics.timestep_ps;
    FOR_TEAM (i, &w->team, w->kind.n_atoms) {
        patch_atom *atom = &w->atoms[i];
        atom->a = times(dt, atom->a);
        atom->free = times(dt, plus(atom->v, atom->a));
    }
}

/* Only the thermal kick is projected. The move's own correction takes away the rest of what stretches a constraint. */
PHYSICS void plan_langevin_moves(const ts_domain *d, const ts_launch *launch, const patch_work *w, double *heat)
{
    const ts_real dt = (ts_real)d->dynamics.timestep_ps;
    FOR_TEAM (i, &w->team, w->kind.n_atoms) {
        patch_atom *atom = &w->atoms[i];
        const ts_heat_bath bath = langevin_bath_for(d, &atom->group_mask);
        atom->a = times(dt, atom->a);
        atom->v = plus(atom->v, atom->a);
        atom->free = plus_times(thermal_noise(d, launch, &bath, id_in_patch(w, i), atom->solver.inverse_mass),
                                -bath.friction, atom->v);
    }
    solve_constraints(d, w, false);
    FOR_TEAM (i, &w->team, w->kind.n_atoms) {
        patch_atom *atom = &w->atoms[i];
        const vec3 thermal_kick = plus(atom->free, atom->solver.correction),
                   mean = plus_times(atom->v, (ts_real)0.5, thermal_kick);
        atom->free = times(dt, mean);
        atom->a = plus(atom->a, thermal_kick);
        if (atom->home >= 0)
            *heat += QUANTISED(TS_HEAT_QUANTUM, atom->mass * dot(mean, thermal_kick));
    }
}

PHYSICS void plan_descent_moves(const ts_domain *d, const ts_launch *launch, const patch_work *w)
{
    const ts_descent *descent = &launch->descent;
    project_slope(d, launch, w);
    FOR_TEAM (i, &w->team, w->kind.n_atoms) {
        patch_atom *atom = &w->atoms[i];
        const vec3 free = plus_times(times(descent->keep, atom->v), descent->push_ps, atom->a);
        const vec3 v = times(descent_brake(descent, dot(free, free) + TINY_SQUARE), free);
        atom->free = times(descent->timestep_ps, v);
        atom->a = minus(v, atom->v);
    }
}

/* Pulled back to its length, a constraint turns faster, as its angular momentum demands. */
PHYSICS void keep_angular_momenta(const ts_domain *d, const patch_work *w)
{
    FOR_TEAM (k, &w->team, w->kind.n_constraints) {
        const ts_patch_constraint *table = table_of_constraint(w, k);
        w->pulls[k].of = times(w->constraints[k].multiplier, minus(w->atoms[table->head].v, w->atoms[table->tail].v));
    }
    meet(&w->team);
    FOR_TEAM (i, &w->team, w->kind.n_core)
        w->atoms[i].a = times(-w->atoms[i].solver.inverse_mass, pull_on_atom(d, w, i));
}

PHYSICS void check_lengths(const ts_domain *d, const patch_work *w)
{
    FOR_TEAM (k, &w->team, w->kind.n_constraints) {
        const ts_patch_constraint *table = table_of_constraint(w, k);
        const solver_constraint *c = &w->constraints[k];
        if (c->inverse_diagonal > 0 && REAL(fabs)(c->goal) > WORST_LENGTH_ERROR * table->length2)
            d->live->failed_atom = id_in_patch(w, table->tail) + 1;
    }
}

/* A patch that cannot be solved gets moves that are not numbers, which fail the step. */
PHYSICS void give_moves(const ts_domain *d, const patch_work *w, bool is_solved, ts_real inverse_dt)
{
    FOR_TEAM (i, &w->team, w->kind.n_atoms)
        w->atoms[i].free = is_solved ? plus(w->atoms[i].free, w->atoms[i].solver.correction) : vec(NAN, NAN, NAN);
    move_sites(d, w);
    FOR_TEAM (i, &w->team, w->kind.n_core) {
        const patch_atom *atom = &w->atoms[i];
        if (atom->home < 0)
            continue;
        put_vector(result_of(d, atom)->move, atom->free);
        put_vector(result_of(d, atom)->kick, plus_times(atom->a, inverse_dt, atom->solver.correction));
    }
}

/* As in kick_back_half_step. */
PHYSICS void plan_kicks_back(const ts_domain *d, const ts_launch *launch, const patch_work *w)
{
    const ts_real dt = (ts_real)d->dynamics.timestep_ps;
    FOR_TEAM (i, &w->team, w->kind.n_atoms) {
        patch_atom *atom = &w->atoms[i];
        atom->a = times(-dt / 2, atom->a);
        atom->free = times(-dt, plus(atom->v, atom->a));
    }
    const bool is_solved = averages_half_steps(d, launch) && solve_constraints(d, w, true);
    FOR_TEAM (i, &w->team, w->kind.n_core) {
        const patch_atom *atom = &w->atoms[i];
        if (atom->home >= 0)
            put_vector(result_of(d, atom)->kick,
                       is_solved ? plus_times(atom->a, -1 / dt, atom->solver.correction) : atom->a);
    }
}

/* `task` should be a constant. For settling, `launch->variant` says that the box has just stretched the constraints. */
PHYSICS void work_on_patch(ts_network_task task, const ts_domain *d, const ts_launch *launch, const patch_work *w,
                           double *sum)
{
    const bool tallies_sites = task == TS_SHARE_FORCES || (task == TS_OBSERVE && launch->variant & TS_SITE_VIRIAL);
    load_patch_atoms(d, launch, w);
    if (task != TS_SHARE_FORCES)
        load_patch_constraints(d, w);
    if (task != TS_PLAN_SETTLING)
        find_accelerations(d, w, task <= TS_PROJECT_SLOPE, tallies_sites, sum);
    if (task == TS_OBSERVE) {
        observe_patch(d, launch, w, sum);
    } else if (task == TS_PROJECT_SLOPE) {
        project_slope(d, launch, w);
        tally_constraints(d, w, sum);
        FOR_TEAM (i, &w->team, w->kind.n_core)
            if (w->atoms[i].home >= 0)
                put_vector(result_of(d, &w->atoms[i])->kick, w->atoms[i].a);
    } else if (task == TS_PLAN_STEP) {
        if (d->dynamics.n_langevin)
            plan_langevin_moves(d, launch, w, sum);
        else
            plan_leapfrog_moves(d, w);
        give_moves(d, w, solve_constraints(d, w, true), 1 / (ts_real)d->dynamics.timestep_ps);
        check_lengths(d, w);
    } else if (task == TS_PLAN_DESCENT) {
        plan_descent_moves(d, launch, w);
        give_moves(d, w, solve_constraints(d, w, true), 0);
    } else if (task == TS_PLAN_SETTLING) {
        FOR_TEAM (i, &w->team, w->kind.n_atoms)
            w->atoms[i].free = w->atoms[i].a = vec(0, 0, 0);
        const bool is_solved = solve_constraints(d, w, true);
        if (launch->variant)
            keep_angular_momenta(d, w);
        give_moves(d, w, is_solved, 0);
    } else if (task == TS_KICK_BACK) {
        plan_kicks_back(d, launch, w);
    }
}

#endif
