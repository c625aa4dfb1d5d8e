/* A topology gives an extra point only as a massless atom with one bond. In water, one point lies on the bisector
 * towards the hydrogens, and two lie behind the oxygen, out of the plane, at the tetrahedral angle. The weights put
 * them at their bond's length when the water has its equilibrium shape. */
#include "io/formats/amber/parts.h"
#include "src/base/constants.h"
#include "src/model/elements.h"

#include <math.h>
#include <stdlib.h>

#define HALF_TETRAHEDRAL (54.735 * TS_PI / 180)

typedef struct {
    const ts_origin *origin;
    ts_molecule_type *whole;
    ts_bond_graph *bonds, *tethers; /* the bonds between atoms with mass, and those of extra points */
    ts_list tether_terms, sites, exclusions;
    double *angle_at;
} placing;

static bool has_extra_point(const ts_molecule_type *whole, ts_term_kind kind, const ts_term *term)
{
    for (int k = ts_term_atoms(kind) - 1; k >= 0; k--)
        if (whole->atoms[term->atom[k]].mass_amu == 0)
            return true;
    return false;
}

static ts_status take_out_terms(placing *work, ts_error *err)
{
    ts_molecule_type *whole = work->whole;
    for (ts_term_kind kind = 0; kind < TS_TERM_KINDS; kind++) {
        if (kind == TS_EXCLUSION)
            continue;
        ts_term *terms = whole->terms[kind];
        int32_t kept = 0;
        for (int32_t t = 0; t < whole->n_terms[kind]; t++)
            if (!has_extra_point(whole, kind, &terms[t]))
                terms[kept++] = terms[t];
            else if (kind == TS_BOND)
                TS_TRY(TS_LIST_PUSH(&work->tether_terms, terms[t], err));
        whole->n_terms[kind] = kept;
    }
    return TS_OK;
}

static ts_status refuse_point(const placing *work, int32_t point, const char *cause, ts_error *err)
{
    const ts_atom_template *atom = &work->whole->atoms[point];
    return TS_REFUSE(err, work->origin,
                     "atom %d (%s of %s %d) is an extra point or has no mass, and %s; only the extra points of four- "
                     "and five-site water are built, so use a model without others",
                     point + 1, atom->name, atom->residue, atom->residue_number, cause);
}

/* Half the H-O-H angle, or 0 where the topology does not fix it. */
static double half_angle(const placing *work, int32_t oxygen, const ts_neighbour *h)
{
    const ts_term *bonds = work->whole->terms[TS_BOND];
    const int32_t hh = ts_link_between(work->bonds, h[0].atom, h[1].atom);
    if (bonds[h[0].link].p[0] != bonds[h[1].link].p[0])
        return 0;
    return hh < 0 ? work->angle_at[oxygen] / 2 : asin(bonds[hh].p[0] / (2 * bonds[h[0].link].p[0]));
}

static ts_status place_point(placing *work, int32_t point, ts_error *err)
{
    const int32_t *start = work->tethers->start;
    if (start[point + 1] - start[point] != 1)
        return refuse_point(work, point, "is not bonded to just one atom", err);
    const ts_neighbour tether = work->tethers->neighbours[start[point]];
    const int32_t oxygen = tether.atom, n_points = start[oxygen + 1] - start[oxygen];
    if (n_points > 2 || !ts_is_water_oxygen(work->whole, work->bonds, oxygen))
        return refuse_point(work, point, "is a lone pair outside water", err);
    const ts_neighbour *h = &work->bonds->neighbours[work->bonds->start[oxygen]];
    const double half = half_angle(work, oxygen, h), oh_nm = work->whole->terms[TS_BOND][h[0].link].p[0];
    if (!(half > 0 && half < TS_PI / 2 && oh_nm > 0))
        return refuse_point(work, point, "its water has no symmetric shape", err);

    const double reach_nm = ((const ts_term *)work->tether_terms.items)[tether.link].p[0];
    const int32_t first_point = work->tethers->neighbours[start[oxygen]].atom;
    const double along_nm = n_points == 1 ? reach_nm : -reach_nm * cos(HALF_TETRAHEDRAL);
    const double across_nm = n_points == 1 ? 0 : (point == first_point ? -reach_nm : reach_nm) * sin(HALF_TETRAHEDRAL);
    const double weight = along_nm / (2 * oh_nm * cos(half));
    const ts_term site = {{point, oxygen, h[0].atom, h[1].atom},
                          {weight, weight, across_nm / (oh_nm * oh_nm * sin(2 * half))}};
    /* A point shares its oxygen's exclusions, whatever the file lists. */
    const ts_term excluded[] = {{.atom = {point, oxygen}},
                                {.atom = {point, h[0].atom}},
                                {.atom = {point, h[1].atom}},
                                {.atom = {point, first_point}}};
    TS_TRY(ts_list_append(&work->exclusions, excluded, point == first_point ? 3 : 4, sizeof *excluded, err));
    return TS_LIST_PUSH(&work->sites, site, err);
}

static ts_status place_points(placing *work, ts_error *err)
{
    const ts_molecule_type *whole = work->whole;
    TS_TRY(take_out_terms(work, err));
    TS_TRY(ts_bond_graph_create(whole->n_atoms, whole->terms[TS_BOND], whole->n_terms[TS_BOND], &work->bonds, err));
    TS_TRY(
        ts_bond_graph_create(whole->n_atoms, work->tether_terms.items, work->tether_terms.count, &work->tethers, err));
    for (int32_t t = 0; t < whole->n_terms[TS_ANGLE]; t++)
        work->angle_at[whole->terms[TS_ANGLE][t].atom[1]] = whole->terms[TS_ANGLE][t].p[0];
    for (int32_t i = 0; i < whole->n_atoms; i++)
        if (whole->atoms[i].mass_amu == 0)
            TS_TRY(place_point(work, i, err));
    return TS_OK;
}

ts_status ts_amber_place_extra_points(const ts_origin *origin, ts_molecule_type *whole, ts_error *err)
{
    int32_t first_point = 0;
    while (first_point < whole->n_atoms && whole->atoms[first_point].mass_amu != 0)
        first_point++;
    if (first_point == whole->n_atoms)
        return TS_OK;
    const int32_t n_excluded = whole->n_terms[TS_EXCLUSION];
    placing work = {.origin = origin,
                    .whole = whole,
                    .exclusions = {whole->terms[TS_EXCLUSION], n_excluded, n_excluded},
                    .angle_at = calloc((size_t)whole->n_atoms, sizeof *work.angle_at)};
    const ts_status status = work.angle_at ? place_points(&work, err) : ts_out_of_memory(err, "the extra points");
    whole->terms[TS_EXCLUSION] = work.exclusions.items;
    whole->n_terms[TS_EXCLUSION] = work.exclusions.count;
    whole->terms[TS_VIRTUAL_SITE] = work.sites.items;
    whole->n_terms[TS_VIRTUAL_SITE] = work.sites.count;
    ts_bond_graph_destroy(&work.bonds);
    ts_bond_graph_destroy(&work.tethers);
    free(work.tether_terms.items);
    free(work.angle_at);
    return status;
}
