#include "src/model/roles.h"

#include <stdlib.h>

void ts_roles_release(ts_roles *roles)
{
    free(roles->marks);
    free(roles->reference);
    free(roles->offset);
    *roles = (ts_roles){0};
}
