/* Which reader takes which file of coordinates. */
#ifndef TS_IO_COORDINATE_FORMATS_H
#define TS_IO_COORDINATE_FORMATS_H

#include "io/formats/coordinate_reader.h"

/* `key` is the setting that named the file. */
ts_status ts_choose_coordinate_reader(const ts_settings *settings, const char *key, const char *path,
                                      const ts_coordinate_reader **reader, ts_error *err);

/* For `path`, the value of `key`. The remedy names the checkpoint that a run's folder would hold. */
ts_status ts_check_not_folder(const ts_settings *settings, const char *key, const char *path, ts_error *err);

/* For `path`, the value of `key`, which no reader takes. `formats` names those that are read. */
ts_status ts_refuse_format(const ts_settings *settings, const char *key, const char *path, const char *formats,
                           ts_error *err);

#endif
