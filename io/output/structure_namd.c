/* NAMD's three files of a state: binary positions and velocities, and the cell. */
#include "io/formats/charmm/xsc.h"
#include "io/output/structure.h"
#include "src/model/unit_systems.h"

#include <inttypes.h>

static void write_vector(FILE *file, const double *vector, double scale)
{
    const double scaled[3] = {scale * vector[0], scale * vector[1], scale * vector[2]};
    fwrite(scaled, sizeof scaled, 1, file);
}

static void write_position(void *context, int64_t id, const double *row)
{
    (void)id;
    write_vector(((ts_structure *)context)->file, row + TS_ROW_POSITION, TS_ANGSTROMS_PER_NM);
}

static void write_velocity(void *context, int64_t id, const double *row)
{
    (void)id;
    const ts_structure *out = context;
    write_vector(out->file, row + TS_ROW_VELOCITY,
                 out->has_velocities ? TS_ANGSTROMS_PER_NM / TS_NAMD_TIMES_PER_PS : 0);
}

static void write_atoms(ts_structure *out, ts_row_visitor *write)
{
    const int32_t count = (int32_t)ts_topology_atoms(out->topology);
    if (count != ts_topology_atoms(out->topology)) {
        out->misfit = (int64_t)INT32_MAX + 1;
        return;
    }
    fwrite(&count, sizeof count, 1, out->file);
    ts_each_atom(out, write, out);
}

void ts_print_coor(ts_structure *out)
{
    write_atoms(out, write_position);
}

void ts_print_vel(ts_structure *out)
{
    write_atoms(out, write_velocity);
}

void ts_print_xsc(ts_structure *out)
{
    const bool has_cell = ts_any_periodic(out->settings->periodic);
    double centre_nm[3];
    ts_box_point(&out->box, (double[]){out->corner[0] + 0.5, out->corner[1] + 0.5, out->corner[2] + 0.5}, centre_nm);
    fprintf(out->file, TS_OWN_XSC_TITLE "\n#$LABELS step%s\n%" PRId64,
            has_cell ? " a_x a_y a_z b_x b_y b_z c_x c_y c_z o_x o_y o_z" : "", out->step);
    for (int k = 0; has_cell && k < 12; k++)
        fprintf(out->file, " %.15g", TS_ANGSTROMS_PER_NM * (k < 9 ? out->box.vector[k / 3][k % 3] : centre_nm[k % 3]));
    fputc('\n', out->file);
}
