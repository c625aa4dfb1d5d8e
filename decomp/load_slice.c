/* From a slice to the device. */
#include "decomp/slices.h"

#include "src/kernels/coordinates.h"
#include "src/physics/virtual_sites.h"

#include <stdlib.h>
#include <string.h>

/* Fixed point reaches 8e6 nm, and wrapping needs room to work. */
static const double FURTHEST_NM = 1e6;

/* A slice on its way to the device, in the order of the tables. */
typedef struct {
    const ts_slice *slice;
    const double *velocity;
    const ts_atom_data *data;
    uint32_t frozen_group;
    int32_t n_columns;
    ts_motion *motion;
    ts_identity *identity;
    double *columns;
} loading;

static void convert_atom(const loading *l, int64_t id, int32_t kind, bool has_mass, int64_t place, ts_error *err)
{
    const int64_t atom = id - l->slice->first_id;
    const uint32_t mask = l->data->mask ? l->data->mask[atom] : 0;
    l->identity[place] = (ts_identity){.id = id, .kind = kind, .group_mask = mask};
    double *row = l->columns + place * l->n_columns;
    for (const ts_atom_column *column = l->data->columns; column < l->data->columns + l->data->n_columns; column++)
        for (int k = 0; k < column->width; k++)
            *row++ = column->values[atom * column->width + k];
    for (int k = 0; k < 3; k++) {
        const int64_t i = 3 * atom + k;
        if (!(fabs(l->slice->position_nm[i]) < FURTHEST_NM)) {
            ts_fail(err, TS_BAD_INPUT, NULL, "atom %lld lies more than %g nm from the origin", (long long)id + 1,
                    FURTHEST_NM);
            ts_advise(err, "check the coordinates");
            return;
        }
        l->motion[place].position[k] = llround(l->slice->position_nm[i] * TS_POSITIONS_PER_NM);
        l->motion[place].velocity[k] = has_mass && !(mask & l->frozen_group) ? l->velocity[i] : 0;
        l->identity[place].image[k] = l->slice->image[i];
    }
}

/* Files may have sites anywhere, so they are placed before any rank looks for them. */
static void place_bundle(const ts_decomposition *dd, const ts_update_group_kind *bundle, ts_motion *motion,
                         const ts_identity *identity, ts_error *err)
{
    const ts_site_template *sites = &dd->tables->sites[bundle->first_site];
    for (const ts_site_template *site = sites; site < sites + bundle->n_sites; site++) {
        const int64_t *parent = motion[site->place[1]].position;
        memcpy(motion[site->place[0]].position, parent, sizeof motion->position);
        displace(motion[site->place[0]].position,
                 site_offset(site->p, displacement(motion[site->place[2]].position, parent),
                             displacement(motion[site->place[3]].position, parent)));
    }
    for (int32_t place = 1; place <= sites[bundle->n_sites - 1].place[0]; place++) {
        const vec3 r = displacement(motion[place].position, motion[0].position);
        if (dot(r, r) < TS_LOOSE_BUNDLE_NM * TS_LOOSE_BUNDLE_NM)
            continue;
        ts_fail(err, TS_BAD_INPUT, ts_setting_origin(dd->settings, "system.coordinates"),
                "atoms %lld and %lld belong to one virtual site or its parents, but are not within %g nm",
                (long long)identity[0].id + 1, (long long)identity[place].id + 1, TS_LOOSE_BUNDLE_NM);
        ts_advise(err, "check that the coordinates follow the topology's order");
        return;
    }
}

static void convert_slice(const ts_decomposition *dd, const loading *l, ts_error *err)
{
    const ts_tables *tables = dd->tables;
    for (int64_t i = 0; i < l->slice->count;) {
        const ts_molecule molecule = ts_topology_molecule_of(dd->topology, l->slice->first_id + i);
        const ts_molecule_type *type = &dd->topology->types[molecule.type];
        const int32_t first_kind = tables->first_kind[molecule.type];
        for (int32_t a = 0; a < type->n_atoms; a++, i++) {
            const int32_t atom = tables->atom_order[first_kind + a];
            convert_atom(l, molecule.first_id + atom, first_kind + atom, type->atoms[atom].mass_amu > 0, i, err);
        }
    }
}

static void place_slice_sites(const ts_decomposition *dd, const loading *l, ts_error *err)
{
    for (int64_t i = 0; i < l->slice->count && err->status == TS_OK; i++) {
        const ts_atom_kind *kind = &dd->tables->atoms[l->identity[i].kind];
        const ts_update_group_kind *group = &dd->tables->groups[kind->group_kind];
        if (group->shape == TS_SHAPE_BUNDLE && kind->place_in_group == 0)
            place_bundle(dd, group, l->motion + i, l->identity + i, err);
    }
}

ts_status ts_load_slice(ts_decomposition *dd, const ts_slice *slice, bool is_resumed, const ts_atom_data *data,
                        ts_error *err)
{
    ts_check_count((double)slice->count, 1 << TS_SLOT_BITS, "atoms", err);
    TS_TRY(ts_agree(dd->comm, err));
    const size_t n = (size_t)slice->count;
    dd->domain.n_columns = ts_column_start(data, data->columns + data->n_columns);
    const size_t cells = n * (size_t)dd->domain.n_columns;
    const loading l = {slice,
                       is_resumed ? slice->half_velocity_nm_ps : slice->velocity_nm_ps,
                       data,
                       dd->domain.frozen_group,
                       dd->domain.n_columns,
                       calloc(n + 1, sizeof *l.motion),
                       calloc(n + 1, sizeof *l.identity),
                       calloc(cells + 1, sizeof *l.columns)};
    if (l.motion && l.identity && l.columns) {
        convert_slice(dd, &l, err);
        if (dd->domain.has_sites && !is_resumed)
            place_slice_sites(dd, &l, err);
        dd->layout.n_home = (int32_t)n;
        ts_reserve_home_atoms(dd);
        ts_upload(dd->processor, &dd->domain.motion, l.motion, n * sizeof *l.motion);
        ts_upload(dd->processor, &dd->domain.identity, l.identity, n * sizeof *l.identity);
        if (l.n_columns)
            ts_upload(dd->processor, &dd->domain.columns, l.columns, cells * sizeof *l.columns);
    } else {
        ts_out_of_memory(err, "the atoms");
    }
    free(l.motion);
    free(l.identity);
    free(l.columns);
    return ts_decomposition_agree(dd, err);
}
