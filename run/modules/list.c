#include "run/modules/list.h"

const ts_module *const ts_modules[] = {TS_MODULES(TS_LIST_MODULE) NULL};
