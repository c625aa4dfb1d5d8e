#ifndef TS_TABLES_SPANS_H
#define TS_TABLES_SPANS_H

#include "src/device/domain.h"
#include "src/model/slice.h"

/* Terms and exclusions act between nearest images, so this refuses a whole molecule in which a term's atoms are not
 * each other's nearest images. */
ts_status ts_check_spans(const ts_topology *topology, const ts_slice *slice, const ts_cell *cell,
                         const ts_origin *coordinates, ts_error *err);

#endif
