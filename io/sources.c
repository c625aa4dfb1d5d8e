#include "io/sources.h"

#include <stdlib.h>

void ts_sources_release(ts_sources *sources)
{
    free(sources->files.items);
    sources->files = (ts_list){0};
    ts_data_source_clear(&sources->data);
}
