/* CHARMM places a lone pair from its hosts i, j and k and three values:
 *   two hosts    at ri + (scale + distance / |rji|) rji, beyond i
 *   three hosts  at a distance from i, and an angle from j or, where the distance is negative, from the middle of j and
 * k With no distance and no scale, it is at the hosts' centre. */
#include "io/formats/charmm/assembly.h"

#include "src/model/unit_systems.h"

#include <math.h>
#include <stdlib.h>

/* Limited, since each of a host's lone pairs is excluded from all the others. */
enum { MOST_ON_A_HOST = 16 };

static void weigh_hosts(const ts_psf_lone_pair *pair, const ts_atom_template *atoms, ts_term *site)
{
    double weight[3] = {0}, sum = 0;
    for (int h = 0; h < pair->n_hosts; h++) {
        weight[h] = pair->by_mass ? atoms[site->atom[1 + h]].mass_amu : 1;
        sum += weight[h];
    }
    site->p[0] = weight[1] / sum;
    site->p[1] = weight[2] / sum;
}

/* Sets the site's parameters and returns null, or returns a description of a form that is not supported. */
static const char *choose_form(const ts_psf_lone_pair *pair, const ts_atom_template *atoms, ts_term *site)
{
    const double distance_nm = pair->value[0] * TS_NM_PER_ANGSTROM, scale = pair->value[1];
    const double angle = fabs(remainder(pair->value[1], 360));
    if (distance_nm == 0 && (pair->n_hosts == 3 || scale == 0)) {
        weigh_hosts(pair, atoms, site);
    } else if (pair->n_hosts == 2) {
        if (distance_nm != 0 && scale != 0)
            return "with both a distance and a scale";
        site->p[0] = scale != 0 ? -scale : 1;
        site->p[3] = -distance_nm;
    } else {
        if (angle != 0 && angle != 180)
            return "at an angle other than 0 or 180 degrees";
        site->p[0] = distance_nm < 0 ? 0.5 : 1;
        site->p[1] = distance_nm < 0 ? 0.5 : 0;
        site->p[3] = angle == 0 ? fabs(distance_nm) : -fabs(distance_nm);
    }
    return NULL;
}

static ts_status add_lone_pair(ts_charmm_assembly *work, const ts_psf_lone_pair *pair, bool *is_site, ts_error *err)
{
    ts_atom_template *atoms = work->psf.atoms.items;
    const int32_t *listed = (int32_t *)work->psf.lone_pair_atoms.items + pair->first, own = listed[0];
    const ts_origin origin = ts_origin_at(work->psf.origin.file, pair->line);
    const char *unbuilt = "with fewer than two hosts or more than three";
    ts_term site = {0};
    if (pair->n_hosts == 2 || pair->n_hosts == 3) {
        site = (ts_term){.atom = {own, listed[1], listed[2], listed[pair->n_hosts]}};
        unbuilt = choose_form(pair, atoms, &site);
    }
    if (unbuilt)
        return TS_REFUSE(err, &origin,
                         "atom %d (%s) is a lone pair %s, which is not built; use a model whose lone pairs lie on a "
                         "bond's line or an angle's bisector",
                         own + 1, atoms[own].name, unbuilt);
    if (is_site[own] || own == listed[1] || listed[1] == listed[2])
        return TS_REFUSE(err, &origin,
                         "atom %d (%s) is placed twice, or an atom repeats among its hosts; correct !NUMLP", own + 1,
                         atoms[own].name);
    int on_host = 0;
    for (int32_t next = work->next_lone_pair[listed[1]]; next && on_host < MOST_ON_A_HOST; on_host++)
        next = work->next_lone_pair[next - 1];
    if (on_host == MOST_ON_A_HOST)
        return TS_REFUSE(err, &origin, "atom %d is the first host of more than %d lone pairs; correct !NUMLP",
                         listed[1] + 1, MOST_ON_A_HOST);
    is_site[own] = true;
    atoms[own].mass_amu = 0;
    atoms[own].atomic_number = 0;
    work->next_lone_pair[own] = work->next_lone_pair[listed[1]];
    work->next_lone_pair[listed[1]] = own + 1;
    return TS_LIST_PUSH(&work->terms[TS_VIRTUAL_SITE], site, err);
}

static ts_status add_all(ts_charmm_assembly *work, bool *is_site, ts_error *err)
{
    const ts_psf *psf = &work->psf;
    const ts_atom_template *atoms = psf->atoms.items;
    for (int32_t k = 0; k < psf->lone_pairs.count; k++)
        TS_TRY(add_lone_pair(work, (ts_psf_lone_pair *)psf->lone_pairs.items + k, is_site, err));
    for (int32_t i = 0; i < psf->atoms.count; i++)
        if (atoms[i].mass_amu == 0 && !is_site[i])
            return TS_REFUSE(err, &psf->origin,
                             "atom %d (%s of %s %d) has no mass, and no !NUMLP section places it as a lone pair; write "
                             "the .psf with CHARMM, or with psfgen 2.0 or later",
                             i + 1, atoms[i].name, atoms[i].residue, atoms[i].residue_number);
    const ts_term *sites = work->terms[TS_VIRTUAL_SITE].items;
    for (int32_t s = 0; s < work->terms[TS_VIRTUAL_SITE].count; s++)
        if (is_site[sites[s].atom[1]] || is_site[sites[s].atom[2]] || is_site[sites[s].atom[3]])
            return TS_REFUSE(err, &psf->origin,
                             "the lone pair %d has another among its hosts, which is not built; place it from atoms",
                             sites[s].atom[0] + 1);
    return TS_OK;
}

ts_status ts_charmm_add_lone_pairs(ts_charmm_assembly *work, ts_error *err)
{
    const size_t n_atoms = (size_t)work->psf.atoms.count;
    bool *is_site = calloc(n_atoms, sizeof *is_site);
    work->next_lone_pair = calloc(n_atoms, sizeof *work->next_lone_pair);
    const ts_status status =
        is_site && work->next_lone_pair ? add_all(work, is_site, err) : ts_out_of_memory(err, "the lone pairs");
    free(is_site);
    return status;
}
