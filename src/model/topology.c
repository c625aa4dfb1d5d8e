#include "src/model/topology.h"

#include <stdlib.h>

void ts_topology_destroy(ts_topology **topology)
{
    ts_topology *top = *topology;
    if (!top)
        return;
    for (int32_t t = 0; top->types && t < top->n_types; t++) {
        free(top->types[t].atoms);
        free(top->types[t].groups);
        for (int kind = 0; kind < TS_TERM_KINDS; kind++)
            free(top->types[t].terms[kind]);
    }
    free(top->types);
    free(top->blocks);
    free(top->lj);
    free(top->tabulated.curves);
    free(top->tabulated.pieces);
    free(top->tabulated.pair);
    free(top->tabulated.density);
    free(top->tabulated.embedding);
    free(top);
    *topology = NULL;
}

static int64_t block_atoms(const ts_topology *topology, int32_t block)
{
    return topology->blocks[block].count * topology->types[topology->blocks[block].type].n_atoms;
}

int64_t ts_topology_atoms(const ts_topology *topology)
{
    int64_t atoms = 0;
    for (int32_t b = 0; b < topology->n_blocks; b++)
        atoms += block_atoms(topology, b);
    return atoms * topology->copies;
}

int64_t ts_topology_molecules(const ts_topology *topology, int32_t type)
{
    int64_t molecules = 0;
    for (int32_t b = 0; b < topology->n_blocks; b++)
        molecules += topology->blocks[b].type == type ? topology->blocks[b].count : 0;
    return molecules * topology->copies;
}

ts_molecule ts_topology_molecule_of(const ts_topology *topology, int64_t id)
{
    int64_t within = id % (ts_topology_atoms(topology) / topology->copies);
    int32_t b = 0;
    while (within >= block_atoms(topology, b))
        within -= block_atoms(topology, b++);
    const int32_t type = topology->blocks[b].type;
    return (ts_molecule){type, id - within % topology->types[type].n_atoms};
}

int64_t ts_topology_share_start(const ts_topology *topology, int part, int parts)
{
    const int64_t atoms = ts_topology_atoms(topology);
    if (part == parts)
        return atoms;
    return ts_topology_molecule_of(topology, atoms / parts * part + atoms % parts * part / parts).first_id;
}
