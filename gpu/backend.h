#ifndef TS_GPU_BACKEND_H
#define TS_GPU_BACKEND_H

#include "src/engine/backend.h"

/* Its `open` fails where there is no driver or no usable card. */
const ts_backend *ts_gpu_backend(void);

/* Whether this process is given a card, even one that it cannot open. */
bool ts_gpu_is_present(void);

#endif
