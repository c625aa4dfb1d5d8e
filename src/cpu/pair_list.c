#include "src/cpu/pair_list.h"

void ts_pair_list_release(ts_pair_list *list)
{
    /* Chunks past n_chunks may hold memory from an earlier search. */
    ts_list_chunk *chunks = list->chunks.data;
    for (size_t c = 0; c < list->chunks.bytes / sizeof *chunks; c++) {
        ts_buffer_release(&chunks[c].searched);
        ts_buffer_release(&chunks[c].pruned);
        ts_buffer_release(&chunks[c].masks);
    }
    ts_buffer_release(&list->chunks);
    ts_buffer_release(&list->first_chunk);
    ts_buffer_release(&list->reach);
    list->n_chunks = 0;
}

void ts_search_scratch_release(ts_search_scratch *scratch)
{
    ts_buffer_release(&scratch->masked_shifts);
    ts_buffer_release(&scratch->plain);
}
