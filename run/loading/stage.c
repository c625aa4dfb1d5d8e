#include "run/loading/stage.h"

#include "io/checkpoint/checkpoint.h"
#include "io/checkpoint/checksum.h"
#include "io/file_stamps.h"
#include "io/input.h"
#include "io/read_tabulated.h"
#include "io/settings/constraints.h"
#include "io/settings/layers.h"
#include "io/settings/record.h"
#include "io/settings/released_defaults.h"
#include "io/settings/stage_settings.h"
#include "src/model/rigid_groups.h"
#include "src/model/totals.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

static const ts_origin *origin_of(const ts_job *job)
{
    return ts_setting_origin(&job->settings, "system.coordinates");
}

/* Stages that branch off one run at different steps get different noise too. Neither the earlier seed, which may have
 * been drawn, nor the iterations of a minimisation, which depend on rounding, may enter. */
static uint64_t next_stage_key(const ts_checkpoint *earlier)
{
    const uint64_t lineage[] = {earlier->state.kept.stage_key,
                                ts_records_minimization(earlier->settings) ? 0 : (uint64_t)earlier->state.step};
    return ts_checksum((ts_element){TS_INTEGER, sizeof *lineage}, lineage, 0, 2);
}

static bool was_none(const ts_checkpoint *earlier, const char *key)
{
    return strcmp(ts_recorded_setting(earlier->settings, key), "none") == 0;
}

static ts_status check_topology_suffices(const ts_job *job, const ts_checkpoint *earlier, ts_error *err)
{
    const ts_settings *settings = &job->settings;
    const struct {
        const char *key, *terms;
        bool may_have_any;
    } added[] = {{"system.define", "position restraints", ts_has_position_restraints(earlier->topology)},
                 {"system.extra_bonds", "extra bonds", true},
                 {"system.disang", "restraints", true}};
    for (size_t a = 0; a < sizeof added / sizeof *added; a++) {
        const char *before = ts_recorded_setting(earlier->settings, added[a].key);
        if (*before && added[a].may_have_any && !ts_setting_is_given(settings, added[a].key))
            return TS_REFUSE(err, origin_of(job),
                             "the checkpoint's own topology has %s; keep them with %s = %.500s, or give "
                             "system.topology",
                             added[a].terms, strchr(added[a].key, '.') + 1, before);
    }
    /* Data files and lattices leave out the coefficients and 1-4 pairs of a term that is switched off. */
    const bool has_charges = ts_topology_totals(earlier->topology).largest_charge > 0;
    const char *lacking = was_none(earlier, "forces.lj") && settings->lj != TS_LJ_NONE ? "lj"
                          : was_none(earlier, "forces.coulomb") && settings->coulomb != TS_COULOMB_NONE && has_charges
                              ? "coulomb"
                              : NULL;
    if (settings->takes_lammps_keys && lacking)
        return TS_REFUSE(
            err, origin_of(job),
            "the checkpoint's own topology was made for %s = none; set that, or give system.topology or lattice",
            lacking);
    return TS_OK;
}

/* Tables are cut off as they are read. */
static bool changes_potential(const ts_settings *settings, const ts_checkpoint *earlier)
{
    for (const char *const *name = TS_WORDS("forces.elements", "forces.table_pairs"); *name; name++)
        if (!ts_is_as_recorded(settings, earlier->settings, *name))
            return true;
    return ts_setting_is_given(settings, "forces.eam") || ts_setting_is_given(settings, "forces.table") ||
           (*settings->table && !ts_is_as_recorded(settings, earlier->settings, "forces.cutoff"));
}

static ts_status keep_topology(ts_job *job, ts_checkpoint *earlier, ts_error *err)
{
    const ts_settings *settings = &job->settings;
    TS_TRY(check_topology_suffices(job, earlier, err));
    job->topology = earlier->topology;
    earlier->topology = NULL;
    TS_TRY(ts_replicate_topology(settings, job->topology, err));
    if (settings->constraints > ts_recorded_constraints(earlier->settings))
        ts_add_constraints(job->topology, settings->constraints, settings->water_angle,
                           ts_setting_origin(settings, "dynamics.constraints"), err);
    TS_TRY(ts_agree(job->comm, err));
    if (!changes_potential(settings, earlier))
        return TS_OK;
    ts_tabulated_clear(&job->topology->tabulated);
    if (job->comm->rank == 0)
        ts_describe_named_files(*settings->eam ? settings->eam : settings->table, &job->sources.files);
    return ts_read_tabulated(job->comm, settings, job->topology, err);
}

static ts_status read_topology(ts_job *job, int64_t saved_atoms, ts_error *err)
{
    ts_settings *settings = &job->settings;
    TS_TRY(ts_read_topology_of_run(job->comm, settings, &job->topology, &job->sources.files, err));
    /* A topology that was written out after replication holds the copies itself. */
    if (!ts_setting_is_given(settings, "system.replicate") &&
        ts_topology_atoms_in_a_copy(job->topology) == saved_atoms) {
        settings->replicate[0] = settings->replicate[1] = settings->replicate[2] = 1;
        return ts_replicate_topology(settings, job->topology, err);
    }
    return TS_OK;
}

/* The checkpoint is the whole system, or one copy of it. */
static ts_status check_atom_count(const ts_job *job, const json_t *record, int64_t saved_atoms, ts_error *err)
{
    const int64_t atoms = ts_topology_atoms(job->topology);
    const char *before = ts_recorded_setting(record, "system.replicate");
    const bool is_same_replicate = ts_is_as_recorded(&job->settings, record, "system.replicate");
    if (ts_topology_atoms_in_a_copy(job->topology) == saved_atoms || (atoms == saved_atoms && is_same_replicate))
        return TS_OK;
    if (!is_same_replicate && strcmp(before, "1 1 1") != 0)
        return TS_REFUSE(err, ts_setting_origin(&job->settings, "system.replicate"),
                         "the checkpoint holds the copies of replicate = %s, which cannot be rearranged; give the "
                         "same, or remove the key",
                         before);
    return TS_REFUSE(err, origin_of(job),
                     "%s holds %" PRId64 " atoms, but the system has %" PRId64
                     "; give the topology that it was made with, or none",
                     job->settings.coordinates, saved_atoms, atoms);
}

static uint64_t hash_of(const ts_atom_template *atom)
{
    return ts_checksum((ts_element){TS_FLOAT, sizeof(double)}, (double[]){atom->mass_amu, atom->charge_e}, 0, 2);
}

/* Where the hashes of the atoms that differ cancel, both have the same atoms in another order. Collective. */
static ts_status check_order(const ts_job *job, const ts_topology *saved, int64_t first, int64_t end, ts_error *err)
{
    int64_t sums[2] = {0, 0};
    for (int64_t id = first; id < end; id++) {
        const ts_atom_template *before = ts_topology_atom(saved, id), *now = ts_topology_atom(job->topology, id);
        sums[0] += before->mass_amu != now->mass_amu || before->charge_e != now->charge_e;
        sums[1] += (int64_t)(uint32_t)hash_of(before) - (int64_t)(uint32_t)hash_of(now);
    }
    ts_comm_sum_integers(job->comm, sums, 2);
    if (sums[0] == 0 || sums[1] != 0)
        return TS_OK;
    return TS_REFUSE(err, origin_of(job),
                     "the topology has the checkpoint's atoms in another order (%" PRId64
                     " differ in mass or charge); list the molecules as the stage before did",
                     sums[0]);
}

/* Another force field may name the same atoms differently, but their elements stay. */
static ts_status compare_atoms(const ts_job *job, const ts_topology *saved, ts_error *err)
{
    const int64_t atoms = ts_topology_atoms(saved);
    const int64_t first = ts_topology_slice_start(saved, job->comm->rank, job->comm->size);
    const int64_t end = ts_topology_slice_start(saved, job->comm->rank + 1, job->comm->size);
    int64_t renamed = 0;
    for (int64_t id = first; id < end && err->status == TS_OK; id++) {
        const ts_atom_template *before = ts_topology_atom(saved, id), *now = ts_topology_atom(job->topology, id);
        renamed += strcasecmp(before->name, now->name) != 0;
        if (before->atomic_number > 0 && now->atomic_number > 0 && before->atomic_number != now->atomic_number)
            ts_fail(err, TS_BAD_INPUT, origin_of(job),
                    "atom %" PRId64 " is %s in the checkpoint, but another element, %s, in the topology; give a "
                    "topology with the same atoms in the same order",
                    id + 1, before->name, now->name);
    }
    TS_TRY(ts_agree(job->comm, err));
    TS_TRY(check_order(job, saved, first, end, err));
    ts_comm_sum_integers(job->comm, &renamed, 1);
    if (renamed > 0 && job->comm->rank == 0)
        ts_warn(err->listener, NULL,
                "%" PRId64 " of the %" PRId64
                " atoms in %s have other names in the topology; check that both list the molecules in the same order",
                renamed, atoms, job->settings.coordinates);
    return TS_OK;
}

/* The energy of a checkpoint under its own run's ramp is that of the step where it was written. */
static ts_status hold_lj_ramp(ts_job *job, const ts_checkpoint *earlier, ts_error *err)
{
    ts_ramp *scale = &job->settings.lj_scale;
    if (scale->from == scale->to || !ts_is_as_recorded(&job->settings, earlier->settings, "forces.lj_scale"))
        return TS_OK;
    ts_settings recorded;
    TS_TRY(ts_read_recorded_settings(job->comm, job->settings.modules, job->settings.coordinates, earlier->settings,
                                     NULL, 0, &recorded, err));
    scale->from = scale->to = ts_lj_scale_at(&recorded, earlier->state.step);
    return TS_OK;
}

/* So is that of a field that varies. */
static void take_time(ts_job *job, const ts_checkpoint *earlier)
{
    const ts_settings *settings = &job->settings;
    if (!ts_records_minimization(earlier->settings) && settings->lj_scale.from == settings->lj_scale.to)
        job->start.step = llround(earlier->state.time_ps / settings->timestep_ps);
}

/* Format 2 always removed the motion. */
static bool fixed_its_centre(const ts_checkpoint *earlier)
{
    const char *motion = ts_recorded_setting(earlier->settings, "dynamics.com_motion");
    return strcmp(motion, "keep") != 0 && (strcmp(motion, "auto") != 0 || ts_records_thermostat(earlier->settings));
}

/* A script may have missed that the stage before was stopped, or blew up. */
static void warn_if_unfinished(const ts_job *job, const ts_checkpoint *earlier, ts_error *err)
{
    const int64_t steps = ts_recorded_steps(earlier->settings);
    if (job->comm->rank == 0 && job->start.kind != TS_START_AS_READ && !ts_records_minimization(earlier->settings) &&
        earlier->state.step < steps)
        ts_warn(err->listener, origin_of(job), "%s is at step %" PRId64 " of a run of %" PRId64 ", not at its end",
                job->settings.coordinates, earlier->state.step, steps);
}

static ts_status follow(ts_job *job, ts_checkpoint *earlier, ts_error *err)
{
    const int64_t saved_atoms = ts_topology_atoms(earlier->topology);
    job->start.state.stage_key = next_stage_key(earlier);
    job->follows_fixed_centre = fixed_its_centre(earlier);
    ts_inherit_settings(&job->entries, earlier->settings, err);
    TS_TRY(ts_agree(job->comm, err));
    TS_TRY(ts_complete_settings(job->comm, &job->entries, err));
    TS_TRY(ts_check_stage_settings(&job->settings, earlier->settings, err));
    TS_TRY(ts_keeps_topology(&job->settings) ? keep_topology(job, earlier, err) : read_topology(job, saved_atoms, err));
    TS_TRY(check_atom_count(job, earlier->settings, saved_atoms, err));
    ts_choose_constraints(&job->settings, job->start.kind != TS_START_AS_READ, earlier->settings, job->topology, err);
    TS_TRY(ts_agree(job->comm, err));
    warn_if_unfinished(job, earlier, err);
    if (ts_began_in_format_2(earlier->settings))
        ts_warn_of_inherited_defaults(job->comm, &job->entries, job->topology, err->listener);
    if (job->start.kind == TS_START_AS_READ) {
        TS_TRY(hold_lj_ramp(job, earlier, err));
        take_time(job, earlier);
    }
    return earlier->topology ? compare_atoms(job, earlier->topology, err) : TS_OK;
}

ts_status ts_begin_stage(ts_job *job, ts_error *err)
{
    ts_checkpoint earlier;
    if (ts_checkpoint_read_header(job->settings.coordinates, &earlier, err) != TS_OK && earlier.damaged)
        ts_advise(err, "try checkpoint.previous.h5 beside it");
    if (ts_agree(job->comm, err) == TS_OK)
        follow(job, &earlier, err);
    ts_checkpoint_release(&earlier);
    return err->status;
}
