#include "src/cpu/pair_list.h"

static void release_store(ts_entry_store *store)
{
    ts_buffer_release(&store->offsets);
    ts_buffer_release(&store->tags);
}

void ts_pair_list_release(ts_pair_list *list)
{
    /* Chunks past n_chunks may hold memory from an earlier search. */
    ts_list_chunk *chunks = list->chunks.data;
    for (size_t c = 0; c < list->chunks.bytes / sizeof *chunks; c++) {
        release_store(&chunks[c].searched);
        release_store(&chunks[c].pruned);
    }
    ts_buffer_release(&list->chunks);
    ts_buffer_release(&list->first_chunk);
    ts_buffer_release(&list->sizes);
    list->n_chunks = 0;
}

void ts_search_scratch_release(ts_search_scratch *scratch)
{
    ts_zeros_release(&scratch->masked_shifts);
    release_store(&scratch->plain);
}
