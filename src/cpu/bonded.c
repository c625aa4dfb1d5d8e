/* Bonded terms: each worker's share of the records, listed for the SIMD kernels after every rebuild. */
#include "src/kernels/bonded.h"
#include "src/cpu/worker_forces.h"

static int32_t first_record(const ts_device *device, const ts_domain *domain, int w, ts_term_class term_class)
{
    return share_of(device, w, domain->live->term_start[term_class + 1] - domain->live->term_start[term_class]).first;
}

static void list_term(ts_term_class term_class, const uint32_t *record, ts_word *word, bool *reach)
{
    ts_word shifts = TS_NO_TERM_SHIFTS;
    for (int k = 0; k < term_atoms(term_class); k++) {
        const int32_t slot = image_slot(record[1 + k]);
        word[TS_TERM_OFFSETS + k * TS_MAX_LANES] = (ts_word)slot * TS_SLOT_BYTES;
        reach[slot / TS_FORCE_BLOCK] = true;
        if (k > 0)
            shifts ^= (ts_word)(image_shift(record[1 + k]) ^ TS_NO_SHIFT) << TS_TERM_SHIFT_BITS * (k - 1);
    }
    word[0] = record[0] * (ts_word)sizeof(ts_term_parameters);
    word[TS_TERM_SHIFTS] = shifts;
}

static void list_class(const ts_device *device, const ts_domain *domain, int w, ts_term_class term_class)
{
    ts_term_list *list = &device->workers[w].terms;
    ts_word *words = (ts_word *)list->words.data + list->first_word[term_class];
    const uint32_t *last = NULL,
                   *end = term_record(domain, term_class, first_record(device, domain, w + 1, term_class));
    int32_t n = 0;
    for (const uint32_t *record = term_record(domain, term_class, first_record(device, domain, w, term_class));
         record < end; record += 1 + term_atoms(term_class))
        if (record[0] != FOREIGN_TERM) {
            last = record;
            list_term(term_class, record, words + term_word(term_class, n++), list->reach.data);
        }
    list->count[term_class] = n;
    for (; last && n % TS_MAX_LANES; n++)
        list_term(term_class, last, words + term_word(term_class, n), list->reach.data);
}

static void list_share(ts_device *device, const ts_domain *domain, int w)
{
    ts_term_list *list = &device->workers[w].terms;
    const size_t blocks = (size_t)force_blocks(domain->live->n_slots);
    int64_t words = 0;
    for (ts_term_class c = 0; c < TS_TERM_CLASSES; c++) {
        const int32_t records = first_record(device, domain, w + 1, c) - first_record(device, domain, w, c);
        list->first_word[c] = words;
        words += term_word(c, (int32_t)round_up((size_t)records, TS_MAX_LANES));
    }
    if (!ts_cpu_reserve(device, &list->words, (size_t)words * sizeof(ts_word), "the bonded terms") ||
        !ts_cpu_reserve(device, &list->reach, blocks * sizeof(bool), "the bonded terms"))
        return;
    memset(list->reach.data, 0, blocks * sizeof(bool));
    for (ts_term_class c = 0; c < TS_TERM_CLASSES; c++)
        list_class(device, domain, w, c);
}

/* A pass of its own, so that asking for energies cannot change the forces. */
static void tally_share(const ts_device *device, const ts_domain *domain, int w)
{
    UNROLL
    for (int c = 0; c < TS_TERM_CLASSES; c++) {
        const int32_t end = first_record(device, domain, w + 1, (ts_term_class)c);
        for (int32_t t = first_record(device, domain, w, (ts_term_class)c); t < end; t++) {
            term_forces unused;
            TALLY_ITEM(device->workers[w].sum, TS_FORCE_SUMS,
                       evaluate_term(domain, (ts_term_class)c, t, true, &unused, sum));
        }
    }
}

void ts_cpu_bonded_forces(ts_device *device, ts_stream stream, const ts_domain *domain, bool tally)
{
    (void)stream;
    if (domain->live->term_start[TS_TERM_CLASSES] == 0)
        return;
    if (!device->has_listed_terms) {
        FOR_EACH_WORKER (w)
            list_share(device, domain, w);
    }
    device->has_listed_terms = true;
    if (!ts_cpu_reserve_worker_forces(device, domain))
        return;
    FOR_EACH_WORKER (w) {
        const ts_pair_job job = ts_cpu_start_job(device, domain, w, device->workers[w].terms.reach.data);
        device->simd->items->add_term_forces(&job, &device->workers[w].terms);
        if (tally)
            tally_share(device, domain, w);
    }
    ts_cpu_merge_worker_forces(device, domain);
    if (tally)
        ts_cpu_collect_sums(device, domain);
}
