/* What summary.json carries from one invocation of a run to the next: its warnings, and which files in the folder it
 * has made. A history is a JSON object that rank 0 has; it is null on the others. */
#ifndef TS_RUN_COMMANDS_HISTORY_H
#define TS_RUN_COMMANDS_HISTORY_H

#include "comm/comm.h"
#include "io/output/folder.h"

/* As in `summary`, or empty for a null one. */
json_t *ts_history_create(const json_t *summary);

/* Adds the warnings of all ranks, and says on rank 0 whether any was new. Collective. */
bool ts_history_gather_warnings(const ts_comm *comm, json_t *history);

/* Of the final structure that was last written under that name, or 0. */
uint64_t ts_history_final_stamp(const json_t *history, const char *name);
void ts_history_add_final(json_t *history, const char *name, uint64_t stamp);

void ts_history_add_part(json_t *history, const char *path);

/* For --overwrite: removes the trajectory, its parts and the unedited final structures of the folder's run, apart from
 * any that these settings read. */
ts_status ts_remove_named_outputs(const ts_folder *folder, const ts_settings *settings, ts_error *err);

/* Copies all that taking the folder's run back would cut or replace into a new folder inside it. `trajectory` is the
 * name that the checkpoint records. */
ts_status ts_keep_later_outputs(const ts_folder *folder, const ts_settings *settings, const char *trajectory,
                                ts_error *err);

/* A JSON string of any text: bytes that are not UTF-8 become \xNN. */
json_t *ts_json_text(const char *text);

#endif
