#include "io/name_check.h"

#include <inttypes.h>
#include <stdio.h>
#include <strings.h>

void ts_check_next_name(ts_name_check *check, const char *name, size_t width, const ts_origin *origin)
{
    const ts_molecule_block block = check->topology->blocks[check->block];
    const ts_molecule_type *type = &check->topology->types[block.type];
    const char *expected = type->atoms[check->within_block % type->n_atoms].name;
    if (strncasecmp(name, expected, width) != 0 && check->n_different++ == 0) {
        check->first.origin = *origin;
        check->first.expected = expected;
        snprintf(check->first.name, sizeof check->first.name, "%s", name);
    }
    if (++check->within_block == block.count * type->n_atoms) {
        check->within_block = 0;
        check->block++;
    }
}

void ts_warn_of_names(const ts_name_check *check)
{
    if (check->n_different > 0)
        ts_warn(&check->first.origin,
                "this atom is %s, but %s in the topology (%" PRId64
                " names differ); check that both list the molecules in the same order",
                check->first.name, check->first.expected, check->n_different);
}
