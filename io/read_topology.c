#include "io/input.h"

#include "io/broadcast_topology.h"
#include "io/coordinate_formats.h"
#include "io/file_stamps.h"
#include "io/formats/amber/disang.h"
#include "io/formats/amber/prmtop.h"
#include "io/formats/charmm/extra_bonds.h"
#include "io/formats/charmm/psf.h"
#include "io/formats/extensions.h"
#include "io/formats/gromacs/top.h"
#include "io/formats/lammps/data.h"
#include "io/lattice.h"
#include "io/opened_files.h"
#include "io/read_tabulated.h"
#include "src/model/hydrogen_mass.h"
#include "src/model/pairs_14.h"
#include "src/model/ties.h"

#include <stdlib.h>

/* Far beyond any machine, and far within the 64-bit IDs. */
#define MAX_ATOMS 1e15

static ts_status refuse_replicated_ties(const ts_settings *settings, const ts_topology *topology, ts_error *err)
{
    if (topology->copies == 1 || !ts_has_ties(topology))
        return TS_OK;
    return TS_REFUSE(err, ts_setting_origin(settings, "system.replicate"),
                     "system.replicate is not built for a system with terms between its molecules; remove the key, and "
                     "number those terms' atoms in the files of the larger system");
}

ts_status ts_replicate_topology(const ts_settings *settings, ts_topology *topology, ts_error *err)
{
    const double copies = (double)settings->replicate[0] * settings->replicate[1] * settings->replicate[2];
    double atoms = 0;
    for (int32_t b = 0; b < topology->n_blocks; b++)
        atoms += copies * (double)topology->blocks[b].count * topology->types[topology->blocks[b].type].n_atoms;
    if (atoms > MAX_ATOMS)
        return TS_REFUSE(err, ts_setting_origin(settings, "system.replicate"),
                         "the system would have %.3g atoms; use fewer copies or molecules", atoms);
    topology->copies = (int64_t)copies;
    ts_topology_index(topology);
    return refuse_replicated_ties(settings, topology, err);
}

#define FORMAT_NAMES "a GROMACS .top, Amber .prmtop or .parm7, CHARMM .psf or LAMMPS .data file"

static ts_status refuse_format(const ts_settings *settings, ts_error *err)
{
    if (*settings->topology)
        return ts_refuse_format(settings, "system.topology", settings->topology, FORMAT_NAMES, err);
    TS_TRY(ts_check_not_folder(settings, "system.coordinates", settings->coordinates, err));
    return TS_REFUSE(err, ts_setting_origin(settings, "system.topology"),
                     "system.topology is not given; set it, or --topology, to " FORMAT_NAMES
                     ", or set system.coordinates to an earlier run's checkpoint.h5");
}

/* Fills a zeroed topology, except for `copies`. Only rank 0 calls it. */
typedef ts_status topology_reader(const ts_settings *settings, ts_topology *topology, ts_error *err);

static topology_reader *const readers[TS_FORMATS] = {
    [TS_FORMAT_TOP] = ts_read_top,
    [TS_FORMAT_PSF] = ts_read_psf_topology,
    [TS_FORMAT_PRMTOP] = ts_read_prmtop,
    [TS_FORMAT_LAMMPS_DATA] = ts_read_data_topology,
};

static ts_status read_source(const ts_settings *settings, ts_topology *topology, ts_error *err)
{
    topology_reader *const reader =
        settings->lattice != TS_NO_LATTICE ? ts_lattice_topology : readers[ts_format_of(settings->topology)];
    if (!reader)
        return refuse_format(settings, err);
    TS_TRY(reader(settings, topology, err));
    if (*settings->define && reader != ts_read_top)
        return TS_REFUSE(err, ts_setting_origin(settings, "system.define"),
                         "system.define sets macros, which only a GROMACS topology has; remove the key, and hold atoms "
                         "with [restraints]");
    for (const char *const *key = TS_WORDS("forces.nbxmod", "forces.radius_mixing"); *key; key++)
        if (ts_setting_is_given(settings, *key) && reader != ts_read_psf_topology)
            return TS_REFUSE(err, ts_setting_origin(settings, *key), "%s is for a .psf topology alone; remove the key",
                             *key);
    ts_rescale_14_pairs(settings, topology);
    return TS_OK;
}

static ts_status check_distance_restraints(const ts_settings *settings, const ts_topology *topology, ts_error *err)
{
    if (!settings->distance_restraints || ts_topology_has(topology, TS_DISTANCE_RESTRAINT))
        return TS_OK;
    for (const char *const *key = TS_WORDS("forces.distance_restraints", "forces.distance_restraint_k"); *key; key++)
        if (ts_setting_is_given(settings, *key) && !ts_may_be_idle(settings, *key))
            return TS_REFUSE(err, ts_setting_origin(settings, *key),
                             "%s is set, but the topology has no distance restraints; define what switches them on, "
                             "or remove the key",
                             *key);
    return TS_OK;
}

static ts_status read_on_first_rank(const ts_comm *comm, const ts_settings *settings, ts_topology *topology,
                                    ts_error *err)
{
    if (!topology)
        return ts_out_of_memory(err, "the topology");
    if (comm->rank != 0)
        return TS_OK;
    TS_TRY(read_source(settings, topology, err));
    TS_TRY(check_distance_restraints(settings, topology, err));
    TS_TRY(ts_repartition_hydrogen_mass(settings, topology, err));
    TS_TRY(ts_replicate_topology(settings, topology, err));
    TS_TRY(ts_read_disang(settings, topology, err));
    return ts_read_extra_bonds(settings, topology, err);
}

ts_status ts_read_topology(const ts_comm *comm, const ts_settings *settings, ts_topology **out, ts_error *err)
{
    ts_topology *topology = calloc(1, sizeof *topology);
    err->status = read_on_first_rank(comm, settings, topology, err);
    if (err->status == TS_OK && topology)
        refuse_replicated_ties(settings, topology, err); /* that other files have added */
    if (ts_agree(comm, err) != TS_OK || ts_broadcast_topology(comm, topology, err) != TS_OK ||
        ts_read_tabulated(comm, settings, topology, err) != TS_OK)
        ts_topology_destroy(&topology);
    *out = topology;
    return err->status;
}

ts_status ts_read_topology_of_run(const ts_comm *comm, const ts_settings *settings, ts_topology **out, ts_list *files,
                                  ts_error *err)
{
    ts_opened_files opened;
    ts_start_noting_files(&opened, err);
    ts_read_topology(comm, settings, out, err);
    if (ts_stop_noting_files(&opened, err) == TS_OK && comm->rank == 0)
        ts_describe_files(&opened.paths, files);
    free(opened.paths.items);
    return ts_agree(comm, err);
}
