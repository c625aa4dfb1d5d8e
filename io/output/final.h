/* output.final: the structure at the end of a run. All that can fail is collective. */
#ifndef TS_IO_OUTPUT_FINAL_H
#define TS_IO_OUTPUT_FINAL_H

#include "io/output/folder.h"
#include "io/output/structure.h"
#include "src/model/share.h"

bool ts_is_final_format(const char *name);

/* Refuses an output.final that the settings name as an input too. Not collective. */
ts_status ts_final_spare_inputs(const ts_settings *settings, const ts_folder *folder, ts_error *err);

/* Refuses, before the run, what could not be written after it. Borrows all but the box. Release the structure after a
 * failure too. A null folder leaves out what depends on it. */
ts_status ts_final_prepare(const ts_comm *comm, const ts_settings *settings, const ts_topology *topology,
                           const ts_data_source *source, const ts_box *box, const ts_folder *folder,
                           ts_structure *structure, ts_error *err);
void ts_final_release(ts_structure *structure);

/* Keeps a file that is in the way as a part, unless the folder's run wrote it: Tessera did, and the file `was_named`
 * as that run's output.final. */
ts_status ts_final_claim(const ts_structure *structure, const ts_folder *folder, bool was_named, ts_error *err);

/* The file appears whole or not at all. */
ts_status ts_final_write(ts_structure *structure, const ts_folder *folder, const ts_share *share, int64_t step,
                         double time_ps, ts_error *err);

/* Removes an earlier run's, unless this run reads it. Not collective. */
ts_status ts_final_remove(const ts_settings *settings, const ts_folder *folder, const char *name, ts_error *err);

#endif
