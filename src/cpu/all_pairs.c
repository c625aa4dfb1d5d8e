/* All-pairs mode: each home atom is paired with every other atom. */
#include "src/kernels/all_pairs.h"
#include "src/cpu/device.h"

static void walk_all_pairs(const ts_domain *domain, int32_t atom, bool tally, double *sum)
{
    all_pairs_walk walk = start_all_pairs_walk(domain, atom);
    for (int32_t id = 0; id < domain->n_all_atoms; id++)
        meet_all_pairs_atom(domain, &walk, id, domain->all_atoms[id], tally);
    add_slot_force(domain, domain->slot_of[atom], walk.force.x, walk.force.y, walk.force.z);
    if (tally)
        tally_all_pairs_walk(domain, &walk, atom, sum);
}

void ts_cpu_all_pairs_forces(ts_device *device, ts_stream stream, const ts_domain *domain, bool tally)
{
    (void)stream;
    if (has_failed(device))
        return;
    FOR_EACH_WORKER (w) {
        const ts_span atoms = range_of_worker(device, w, domain->live->n_home);
        for (int32_t atom = atoms.first; atom < atoms.end; atom++)
            TALLY_ITEM(device->workers[w].sum, TS_FORCE_SUMS, walk_all_pairs(domain, atom, tally, sum));
    }
    if (tally)
        ts_cpu_collect_sums(device, domain, 0, TS_FORCE_SUMS);
}
