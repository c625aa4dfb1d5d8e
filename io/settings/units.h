/* Numbers with units, to and from the engine's. Under reduced units a number stands bare. */
#ifndef TS_IO_SETTINGS_UNITS_H
#define TS_IO_SETTINGS_UNITS_H

#include "io/settings/keys.h"

/* Reads "0.9 nm" or "9A". Fails unless the unit has that dimension. */
bool ts_parse_quantity(const char *text, ts_unit_system units, ts_dimension dimension, double *value);

/* How many characters the number at the start of `text` has; 0 if there is none. */
size_t ts_number_length(const char *text);

/* Reads that number alone, as a quantity in `unit`. */
bool ts_parse_in_unit(const char *text, const char *unit, ts_unit_system units, const ts_key *key, double *value);

/* With the fewest digits that read back exactly: in the run's unit, or the engine's where no digits do. */
void ts_print_quantity(double value, ts_unit_system units, ts_dimension dimension, char *text, size_t size);

/* What to write, for messages: "a number followed by nm or A". */
const char *ts_describe_dimension(ts_unit_system units, ts_dimension dimension);

/* The same for a key, which may have a quantity of its own. */
bool ts_parse_for_key(const char *text, ts_unit_system units, const ts_key *key, double *value);
void ts_print_for_key(double value, ts_unit_system units, const ts_key *key, char *text, size_t size);
const char *ts_describe_key(ts_unit_system units, const ts_key *key);
double ts_reduced_unit(const ts_key *key);

#endif
