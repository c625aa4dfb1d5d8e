/* The state of a run, apart from its topology and its atoms. */
#include "io/checkpoint/parts.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

_Static_assert(sizeof(ts_baths) == (TS_CHAIN_LINKS + 13) * sizeof(double), "a checkpoint must hold all of the baths");

typedef struct {
    ts_dataset dataset;
    void *data;
} entry;

static void transfer_entries(ts_archive *archive, const entry *entries, size_t count)
{
    for (size_t i = 0; i < count; i++)
        ts_archive_transfer(archive, &entries[i].dataset, entries[i].data);
}

static bool is_in_range(const ts_ewald_plan *plan)
{
    if (plan->order == 0)
        return true;
    for (int d = 0; d < 3; d++)
        if (plan->grid[d] < plan->order || plan->grid[d] > TS_LONGEST_MESH_AXIS)
            return false;
    const double split = plan->alpha_per_nm + plan->bandwidth;
    return plan->order >= TS_MIN_PME_ORDER && plan->order <= TS_MAX_PME_ORDER &&
           (plan->terms == TS_EWALD_SHORT || plan->terms == TS_EWALD_MEDIUM || plan->terms == TS_EWALD_LONG) &&
           plan->cutoff_nm > 0 && plan->alpha_per_nm >= 0 && plan->bandwidth >= 0 && split > 0 &&
           isfinite(plan->cutoff_nm + split);
}

static bool is_cell(const ts_box *box)
{
    const double(*v)[3] = box->vector;
    return v[0][0] > 0 && v[1][1] > 0 && v[2][2] > 0 && isfinite(ts_box_volume(box) + v[1][0] + v[2][0] + v[2][1]);
}

void ts_transfer_state(ts_archive *archive, ts_run_state *state, ts_box *box, double corner[3])
{
    const entry table[] = {
        {{TS_PARTICLES "position/step", TS_INT64, 1, {1}}, &state->step},
        {{TS_PARTICLES "position/time", TS_FLOAT64, 1, {1}}, &state->time_ps},
        {{TS_PARTICLES "box/edges/value", TS_FLOAT64, 3, {1, 3, 3}}, box->vector},
        {{TS_PARAMETERS "step", TS_INT64, 0, {0}}, &state->step},
        {{TS_PARAMETERS "heat", TS_FLOAT64, 0, {0}}, &state->baths.heat_kj_mol},
        {{TS_PARAMETERS "last_logged_step", TS_INT64, 0, {0}}, &state->last_logged_step},
        {{TS_PARAMETERS "ewald/grid", TS_INT32, 1, {3}}, state->ewald.grid},
        {{TS_PARAMETERS "ewald/order", TS_INT32, 0, {0}}, &state->ewald.order},
        {{TS_PARAMETERS "ewald/polynomial_terms", TS_INT32, 0, {0}}, &state->ewald.terms},
        {{TS_PARAMETERS "ewald/cutoff", TS_FLOAT64, 0, {0}}, &state->ewald.cutoff_nm},
        {{TS_PARAMETERS "ewald/alpha", TS_FLOAT64, 0, {0}}, &state->ewald.alpha_per_nm},
        {{TS_PARAMETERS "ewald/bandwidth", TS_FLOAT64, 0, {0}}, &state->ewald.bandwidth},
        {{TS_PARAMETERS "baths/chain_velocity", TS_FLOAT64, 1, {TS_CHAIN_LINKS}}, state->baths.chain_velocity_per_ps},
        {{TS_PARAMETERS "baths/settled_pressure", TS_FLOAT64, 1, {3}}, state->baths.settled_pressure_bar},
        {{TS_PARAMETERS "baths/mesh_checked_at", TS_FLOAT64, 1, {3}}, state->baths.mesh_checked_at_nm},
        {{TS_PARAMETERS "baths/stage_key", TS_INT64, 0, {0}}, &state->baths.stage_key},
        {{TS_PARAMETERS "trajectory/name", {TS_TEXT, TS_OUTPUT_NAME_BYTES}, 0, {0}}, state->trajectory.name},
        {{TS_PARAMETERS "trajectory/atoms", TS_INT64, 0, {0}}, &state->trajectory.atoms},
        {{TS_PARAMETERS "trajectory/fields", TS_INT64, 0, {0}}, &state->trajectory.fields},
        {{TS_PARAMETERS "trajectory/fingerprint", TS_INT64, 0, {0}}, &state->trajectory.fingerprint},
        {{TS_PARAMETERS "trajectory/first_step", TS_INT64, 0, {0}}, &state->trajectory.first_step},
        {{TS_PARAMETERS "trajectory/end_step", TS_INT64, 0, {0}}, &state->trajectory.end_step},
    };
    const entry since_format_3[] = {
        {{TS_PARAMETERS "box_corner", TS_FLOAT64, 1, {3}}, corner},
        {{TS_PARAMETERS "baths/compressibility", TS_FLOAT64, 0, {0}}, &state->baths.compressibility_per_bar},
        {{TS_PARAMETERS "baths/stiffness_sums", TS_FLOAT64, 1, {2}}, state->baths.stiffness_sums},
        {{TS_PARAMETERS "crowding/charged_volume", TS_FLOAT64, 0, {0}}, &state->baths.crowding.charged_nm3},
        {{TS_PARAMETERS "crowding/most_density", TS_FLOAT64, 0, {0}}, &state->baths.crowding.most_atoms_per_nm3},
    };
    transfer_entries(archive, table, sizeof table / sizeof *table);
    if (archive->format >= 3)
        transfer_entries(archive, since_format_3, sizeof since_format_3 / sizeof *since_format_3);
    const ts_dataset stamps = {TS_PARAMETERS "start_stamps", TS_INT64, 1, {TS_START_FILES}};
    if (archive->writing || ts_archive_has(archive, stamps.name))
        ts_archive_transfer(archive, &stamps, state->stamps.of);
    if (archive->writing || !ts_archive_ok(archive))
        return;
    if (!is_in_range(&state->ewald))
        ts_archive_reject(archive, "its Ewald plan", "has a number out of range");
    if (!is_cell(box) || !isfinite(corner[0] + corner[1] + corner[2]))
        ts_archive_reject(archive, "its box", "encloses no volume");
}

void ts_transfer_role_counts(ts_archive *archive, ts_roles *roles, ts_role_arrays *held)
{
    const entry table[] = {
        {{TS_PARAMETERS "roles/has_marks", TS_INT32, 0, {0}}, &held->has_marks},
        {{TS_PARAMETERS "roles/has_reference", TS_INT32, 0, {0}}, &held->has_reference},
        {{TS_PARAMETERS "roles/n_frozen", TS_INT64, 0, {0}}, &roles->n_frozen},
        {{TS_PARAMETERS "roles/n_restrained", TS_INT64, 0, {0}}, &roles->n_restrained},
        {{TS_PARAMETERS "roles/n_in_trajectory", TS_INT64, 0, {0}}, &roles->n_in_trajectory},
    };
    const ts_dataset has_offset = {TS_PARAMETERS "roles/has_offset", TS_INT32, 0, {0}};
    transfer_entries(archive, table, sizeof table / sizeof *table);
    if (archive->format >= 3)
        ts_archive_transfer(archive, &has_offset, &held->has_offset);
}

static ts_dataset settings_dataset(size_t bytes)
{
    return (ts_dataset){TS_PARAMETERS "settings", {TS_TEXT, bytes}, 0, {0}};
}

void ts_write_settings_record(ts_archive *archive, const json_t *settings)
{
    char *text = json_dumps(settings, JSON_INDENT(1) | JSON_ENSURE_ASCII);
    if (!text) {
        ts_out_of_memory(archive->err, "a checkpoint");
        return;
    }
    const ts_dataset dataset = settings_dataset(strlen(text) + 1);
    ts_archive_transfer(archive, &dataset, text);
    free(text);
}

json_t *ts_read_settings_record(ts_archive *archive)
{
    const ts_dataset dataset = settings_dataset(ts_archive_element_bytes(archive, settings_dataset(0).name));
    char *text = ts_archive_allocate(archive, (int64_t)dataset.element.bytes, 1);
    ts_archive_transfer(archive, &dataset, text);
    json_t *settings = ts_archive_ok(archive) ? json_loads(text, 0, NULL) : NULL;
    if (!json_is_object(settings))
        ts_archive_reject(archive, dataset.name, "is not a JSON object");
    free(text);
    return settings;
}
