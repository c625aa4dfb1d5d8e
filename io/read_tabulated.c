#include "io/read_tabulated.h"

#include "io/formats/lammps/eam.h"
#include "io/formats/lammps/table.h"

#include <stdlib.h>

static ts_status read_curves(const ts_settings *settings, bool warns, ts_curve_set *curves, ts_topology *topology,
                             ts_error *err)
{
    ts_tabulated *tabulated = &topology->tabulated;
    const size_t n = (size_t)topology->n_lj_types;
    tabulated->kind = *settings->eam ? TS_EAM : TS_PAIR_TABLES;
    tabulated->pair = calloc(n * n, sizeof *tabulated->pair);
    if (!tabulated->pair)
        return ts_out_of_memory(err, "the tabulated potentials");
    if (tabulated->kind == TS_PAIR_TABLES)
        return ts_read_pair_tables(settings, topology->n_lj_types, warns, curves, tabulated->pair, err);

    tabulated->density = calloc(n * n, sizeof *tabulated->density);
    tabulated->embedding = calloc(n, sizeof *tabulated->embedding);
    if (!tabulated->density || !tabulated->embedding)
        return ts_out_of_memory(err, "the tabulated potentials");
    return ts_read_eam(settings, warns, curves, topology, err);
}

ts_status ts_read_tabulated(const ts_comm *comm, const ts_settings *settings, ts_topology *topology, ts_error *err)
{
    if (!*settings->eam && !*settings->table)
        return TS_OK;
    ts_curve_set curves = {0};
    err->status = read_curves(settings, comm->rank == 0, &curves, topology, err);
    ts_curve_set_hand_over(&curves, &topology->tabulated);
    return ts_agree(comm, err);
}
