/* All-pairs mode. Every rank has a list of all the atoms, and sums the whole force on each of its own. */
#ifndef TS_KERNELS_ALL_PAIRS_H
#define TS_KERNELS_ALL_PAIRS_H

#include "src/kernels/coordinates.h"
#include "src/kernels/general_pairs.h"
#include "src/physics/nearest_image.h"

/* A home atom's sums while it goes through all the atoms. */
typedef struct {
    int64_t id;
    ts_all_pairs_atom entry;
    vec3 force;
    double sum[TS_FORCE_SUMS]; /* whole pairs: half of it is this atom's */
} all_pairs_walk;

PHYSICS void write_all_atoms(const ts_domain *d, const ts_launch *launch, int32_t atom, double *sum)
{
    (void)launch, (void)sum;
    if (atom >= d->live->n_home)
        return;
    const point_image standard = standard_image(d->geometry, d->motion[atom].position);
    const int64_t *position = standard.position;
    const ts_all_pairs_atom entry = {{position[0], position[1], position[2]}, d->identity[atom].kind};
    d->all_atoms[d->identity[atom].id] = entry;
}

PHYSICS all_pairs_walk start_all_pairs_walk(const ts_domain *d, int32_t atom)
{
    const int64_t id = d->identity[atom].id;
    const all_pairs_walk walk = {id, d->all_atoms[id], {0, 0, 0}, {0}};
    return walk;
}

PHYSICS bool is_excluded(const ts_domain *d, int64_t kind, int64_t id_offset)
{
    const ts_atom_kind *atom = &d->templates.atoms[kind];
    const int32_t first = atom->first_exclusion, end = atom[1].first_exclusion;
    if (id_offset > atom->furthest_exclusion || -id_offset > atom->furthest_exclusion)
        return false;
    bool excluded = id_offset == 0;
    for (int32_t e = first; e < end; e++)
        excluded |= id_offset == d->templates.exclusions[e];
    return excluded;
}

PHYSICS void meet_all_pairs_atom(const ts_domain *d, all_pairs_walk *walk, int64_t id, ts_all_pairs_atom other,
                                 bool tally)
{
    if (is_excluded(d, walk->entry.kind, id - walk->id))
        return;
    int count[3];
    const vec3 r = nearest_image(&d->geometry->cell, displacement(other.position, walk->entry.position), count);
    const pair_result result =
        analytic_pair(d, atom_of_kind(d, walk->entry.kind), atom_of_kind(d, other.kind), dot(r, r));
    walk->force = plus_times(walk->force, -result.force_over_r, r);
    if (tally)
        tally_pair(TS_ANALYTIC_PAIRS, result, r, walk->sum);
}

/* Adds the atom's half of the pairs' sums to `sum`. It touches no other atom. */
PHYSICS void tally_all_pairs_walk(const ts_domain *d, const all_pairs_walk *walk, int32_t atom, double *sum)
{
    UNROLL
    for (int k = 0; k < TS_FORCE_SUMS; k++)
        sum[k] += walk->sum[k] / 2;
    if (d->by_atom)
        add_by_atom(d, d->slot_of[atom], 0.5, walk->sum);
}

#endif
