/* The slab correction to PME, which takes away the field of the slab's images along z. */
#include "io/selections/selections.h"
#include "io/settings/reconcile.h"
#include "run/modules/slab_kernels.h"
#include "run/step/services.h"
#include "src/model/bodies.h"

#include <stdlib.h>

/* The box is cut into layers to find its vacuum. That may hold a vapour, so many times thinner than the box's mean. */
enum { LAYERS = 64, VAPOUR_THINNESS = 10 };

/* Narrower gaps lie between the planes of a crystal too. */
static const double NARROWEST_VACUUM_NM = 0.5;

static const char KEY[] = "forces.slab_correction";

static ts_status check(ts_section *section, ts_settings *settings, ts_error *err)
{
    const bool has_mesh = settings->coulomb == TS_COULOMB_AUTO || settings->coulomb == TS_COULOMB_PME;
    if (settings->slab_correction && !has_mesh && settings->coulomb != TS_COULOMB_NONE &&
        ts_setting_is_given(settings, KEY) && !ts_may_be_idle(settings, KEY))
        return ts_refuse_key(settings, KEY, "corrects PME alone; set coulomb = pme, or remove the key", err);
    section->effects.acts = settings->slab_correction && has_mesh;
    settings->slab_correction &= has_mesh || ts_setting_is_given(settings, KEY);
    return TS_OK;
}

static ts_status check_system(ts_section *section, const ts_settings *settings, const ts_topology *topology,
                              ts_error *err)
{
    if (!section->effects.acts || ts_topology_totals(topology).largest_charge > 0)
        return TS_OK;
    section->effects.acts = false;
    return ts_may_be_idle(settings, KEY)
               ? TS_OK
               : ts_refuse_key(settings, KEY, "has no charges to act on; remove the key", err);
}

/* Of an atom, in fractions of the third box vector. */
static double height_of(const ts_slice *slice, int64_t i)
{
    return slice->image[3 * i + 2] + slice->position_nm[3 * i + 2] / slice->box.vector[2][2];
}

/* Where the slab's images part: in the middle of the widest gap between the atoms. A gap across the box's faces counts
 * double, since a slab may have one of its own, as between two plates. Collective. */
static double find_vacuum(const ts_selectable *system, bool *is_found)
{
    int64_t atoms[LAYERS] = {0};
    for (int64_t i = 0; i < system->slice->count; i++) {
        const double height = height_of(system->slice, i);
        atoms[(int)((height - floor(height)) * LAYERS) % LAYERS]++;
    }
    ts_comm_sum_integers(system->comm, atoms, LAYERS);
    const int64_t vapour = ts_topology_atoms(system->topology) / LAYERS / VAPOUR_THINNESS;
    double middle = 0;
    int best = 0;
    for (int first = 0; first < LAYERS; first++) {
        int width = 0;
        while (width < LAYERS && atoms[(first + width) % LAYERS] <= vapour)
            width++;
        const int merit = first == 0 || first + width >= LAYERS ? 2 * width : width;
        if (merit > best && width * system->slice->box.vector[2][2] / LAYERS >= NARROWEST_VACUUM_NM) {
            best = merit;
            middle = (first + width / 2.0) / LAYERS;
        }
    }
    *is_found = best > 0;
    return middle;
}

/* A molecule belongs whole to the image of the slab that holds its centre of mass. */
static ts_status assign_images(const ts_selectable *system, double vacuum, double *middle, ts_error *err)
{
    const ts_slice *slice = system->slice;
    ts_body_atom *molecules = NULL;
    double *offset_nm = calloc(3 * (size_t)slice->count + 1, sizeof *offset_nm);
    if (!offset_nm)
        ts_out_of_memory(err, "the slab correction");
    else if (ts_molecules_as_bodies(system->settings, system->topology, slice, &molecules, err) == TS_OK &&
             ts_body_offsets(molecules, slice->count, offset_nm, err) == TS_OK)
        for (int64_t i = 0; i < slice->count; i++) {
            const double centre = height_of(slice, i) - offset_nm[3 * i + 2] / slice->box.vector[2][2];
            middle[i] = floor(centre - vacuum) + vacuum + 0.5;
        }
    free(molecules);
    free(offset_nm);
    return ts_agree(system->comm, err);
}

static ts_status place_slab(const ts_section *section, ts_scope *scope, ts_error *err)
{
    const ts_selectable *system = ts_system_of(scope);
    bool has_vacuum;
    const double vacuum = find_vacuum(system, &has_vacuum);
    if (!has_vacuum)
        return ts_refuse_key(system->settings, KEY,
                             "finds no vacuum along z; make the box three times as tall as the slab", err);
    const ts_atom_column *middle =
        ts_find_atom_column(ts_atom_data_of(scope), ts_name_in(section->name, "middle").text);
    return assign_images(system, vacuum, middle->values, err);
}

static ts_status select_atoms(const ts_section *section, ts_scope *scope, ts_error *err)
{
    double *middle;
    TS_TRY(ts_select_column(scope, section, "middle", 1, &middle));
    return place_slab(section, scope, err);
}

static ts_status create(ts_active_module *m, ts_error *err)
{
    slab_parameters *p = m->parameters;
    p->net_charge = m->sim->work.charges.sum * m->sim->dd.tables->charge_unit;
    TS_TRY(ts_find_column(m, "middle", 1, &p->middle_column, err));
    return ts_claim_sums(m, 1, err);
}

static void add_forces(ts_active_module *m, bool tally)
{
    ts_launch_on_atoms(m, &sum_slab_dipole_kernel);
    ts_sum_over_ranks(m);
    ts_launch_once(m, &take_slab_dipole_kernel, 0);
    ts_launch_coulomb_forces(m, tally ? &correct_slab_and_tally_kernel : &correct_slab_kernel);
}

const ts_module ts_slab_module = {
    .name = "slab",
    .parameter_bytes = sizeof(slab_parameters),
    .check = check,
    .check_system = check_system,
    .select = select_atoms,
    .create = create,
    .add_forces = add_forces,
    .follow_moved_atoms = place_slab,
};
