/* Bonded terms: each worker's part of the records, listed for the SIMD kernels after every rebuild. */
#include "src/cpu/slot_sums.h"
#include "src/kernels/by_atom.h"
#include "src/kernels/slot_forces.h"

/* A class's records are sorted by the slot of their first atom. */
static int32_t count_home_records(const ts_domain *domain, ts_term_class term_class, int32_t n)
{
    int32_t low = 0;
    while (low < n) {
        const int32_t middle = low + (n - low) / 2;
        if (image_slot(term_record(domain, term_class, middle)[1]) < domain->live->n_home_slots)
            low = middle + 1;
        else
            n = middle;
    }
    return low;
}

/* Most records that start in the halo belong to other ranks and cost nothing, so home and halo records are divided
 * among the workers separately. */
static void records_of_worker(const ts_device *device, const ts_domain *domain, int w, ts_term_class term_class,
                              ts_span records[TS_REGIONS])
{
    const int32_t n = domain->live->term_start[term_class + 1] - domain->live->term_start[term_class];
    const int32_t n_home = count_home_records(domain, term_class, n);
    const ts_span in_halo = range_of_worker(device, w, n - n_home);
    records[0] = range_of_worker(device, w, n_home);
    records[1] = (ts_span){n_home + in_halo.first, n_home + in_halo.end};
}

static void list_term(ts_term_class term_class, const uint32_t *record, ts_word *word, bool *block_flags)
{
    ts_word shifts = TS_NO_TERM_SHIFTS;
    for (int k = 0; k < term_atoms(term_class); k++) {
        const int32_t slot = image_slot(record[1 + k]);
        word[TS_TERM_OFFSETS + k * TS_MAX_LANES] = (ts_word)slot * TS_SLOT_BYTES;
        block_flags[slot / TS_BLOCK_SLOTS] = true;
        if (k > 0)
            shifts ^= (ts_word)(image_shift(record[1 + k]) ^ TS_NO_SHIFT) << TS_TERM_SHIFT_BITS * (k - 1);
    }
    word[0] = record[0] * (ts_word)sizeof(ts_term_parameters);
    word[TS_TERM_SHIFTS] = shifts;
}

static void list_class(const ts_domain *domain, ts_term_class term_class, ts_term_list *list, bool *block_flags)
{
    ts_word *words = (ts_word *)list->words.data + list->first_word[term_class];
    const uint32_t *last = NULL;
    int32_t n = 0;
    for (int region = 0; region < TS_REGIONS; region++) {
        const ts_span records = list->records[term_class][region];
        const uint32_t *record = term_record(domain, term_class, records.first);
        for (int32_t t = records.first; t < records.end; t++, record += 1 + term_atoms(term_class))
            if (record[0] != FOREIGN_TERM) {
                last = record;
                list_term(term_class, record, words + term_word(term_class, n++), block_flags);
            }
    }
    list->count[term_class] = n;
    for (; last && n % TS_MAX_LANES; n++)
        list_term(term_class, last, words + term_word(term_class, n), block_flags);
}

static void list_worker_terms(ts_device *device, const ts_domain *domain, int w)
{
    ts_term_list *list = &device->workers[w].terms;
    int64_t words = 0;
    for (ts_term_class c = 0; c < TS_TERM_CLASSES; c++) {
        ts_span *records = list->records[c];
        records_of_worker(device, domain, w, c, records);
        const int32_t n = records[0].end - records[0].first + records[1].end - records[1].first;
        list->first_word[c] = words;
        words += term_word(c, (int32_t)round_up((size_t)n, TS_MAX_LANES));
    }
    bool *block_flags = ts_cpu_block_flags(device, w, domain->live->n_slots);
    if (!block_flags || !ts_cpu_reserve(device, &list->words, (size_t)words * sizeof(ts_word), "the bonded terms"))
        return;
    for (ts_term_class c = 0; c < TS_TERM_CLASSES; c++)
        list_class(domain, c, list, block_flags);
    ts_cpu_set_reach(device, w, domain->live->n_slots, TS_ON_TERMS);
}

static void sum_over_terms(ts_device *device, const ts_domain *domain, ts_slot_array array, ts_slot_task *task,
                           const void *context)
{
    if (has_failed(device) || domain->live->term_start[TS_TERM_CLASSES] == 0)
        return;
    if (!device->has_listed_terms) {
        FOR_EACH_WORKER (w)
            list_worker_terms(device, domain, w);
    }
    device->has_listed_terms = true;
    ts_cpu_sum_by_slot(device, domain, array, TS_ON_TERMS, task, context);
}

static void tally_rare_terms(const ts_force_job *job, const ts_span regions[TS_REGIONS])
{
    for (const ts_span *records = regions; records < regions + TS_REGIONS; records++)
        for (int32_t t = records->first; t < records->end; t++) {
            term_forces unused;
            TALLY_ITEM(job->sum, TS_FORCE_SUMS, evaluate_term(job->domain, TS_RARE_TERMS, t, true, &unused, sum));
        }
}

/* One by one, since neighbours in the list may be of different kinds. */
static void add_rare_forces(const ts_domain *domain, const ts_span regions[TS_REGIONS])
{
    for (const ts_span *records = regions; records < regions + TS_REGIONS; records++)
        for (int32_t t = records->first; t < records->end; t++) {
            term_forces term;
            double unused[TS_FORCE_SUMS];
            evaluate_term(domain, TS_RARE_TERMS, t, false, &term, unused);
            for (int k = 0; k < term.n_atoms; k++)
                add_slot_force(domain, term.slot[k], term.f[k][0], term.f[k][1], term.f[k][2]);
        }
}

static void add_forces(const ts_device *device, int w, ts_force_job *job, const void *tally)
{
    const ts_term_list *list = &device->workers[w].terms;
    device->simd->items->add_term_forces(job, list);
    add_rare_forces(job->domain, list->records[TS_RARE_TERMS]);
    if (!*(const bool *)tally)
        return;
    device->simd->items->tally_terms(job, list);
    tally_rare_terms(job, list->records[TS_RARE_TERMS]);
}

void ts_cpu_bonded_forces(ts_device *device, ts_stream stream, const ts_domain *domain, bool tally)
{
    (void)stream;
    sum_over_terms(device, domain, TS_SLOT_FORCES, add_forces, &tally);
    if (tally)
        ts_cpu_collect_sums(device, domain, 0, TS_FORCE_SUMS);
}

static void add_atom_values(const ts_device *device, int w, ts_force_job *job, const void *launch)
{
    const ts_term_list *list = &device->workers[w].terms;
    for (int c = 0; c < TS_TERM_CLASSES; c++)
        for (const ts_span *records = list->records[c]; records < list->records[c] + TS_REGIONS; records++)
            for (int32_t t = records->first; t < records->end; t++)
                terms_by_atom(job->domain, launch, job->domain->live->term_start[c] + t, job->sum);
}

void ts_cpu_terms_by_atom(ts_device *device, const ts_domain *domain, const ts_launch *launch)
{
    sum_over_terms(device, domain, TS_SLOT_BY_ATOM, add_atom_values, launch);
}
