#ifndef TS_ENGINE_SPANS_H
#define TS_ENGINE_SPANS_H

#include "src/engine/domain.h"
#include "src/model/share.h"

/* Terms and exclusions act between nearest images. Refuses a whole molecule in which those are not the bonded ones. */
ts_status ts_check_spans(const ts_topology *topology, const ts_share *share, const ts_cell *cell,
                         const ts_origin *coordinates, ts_error *err);

#endif
