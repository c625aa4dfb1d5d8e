/* Numbers with units, to and from the engine's. */
#ifndef TS_IO_SETTINGS_UNITS_H
#define TS_IO_SETTINGS_UNITS_H

#include "io/settings/keys.h"

/* Reads "0.9 nm" or "9A". Fails unless the unit has that dimension. */
bool ts_parse_quantity(const char *text, ts_dimension dimension, double *value);

/* In the engine's unit, with the fewest digits that read back exactly. */
void ts_print_quantity(double value, ts_dimension dimension, char *text, size_t size);

/* What to write, for messages: "a length in nm or A". */
const char *ts_describe_dimension(ts_dimension dimension);

#endif
