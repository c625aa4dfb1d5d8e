/* Keeps two runs out of one folder, whether flock works across hosts, on each host alone, or not at all. For one rank.
 */
#ifndef TS_IO_OUTPUT_LOCK_H
#define TS_IO_OUTPUT_LOCK_H

#include "src/base/error.h"

typedef struct ts_lock ts_lock;

/* Borrows `folder`. May wait some seconds to see whether a run on another host is alive. */
ts_status ts_lock_create(const char *folder, ts_lock **out, ts_error *err);
void ts_lock_destroy(ts_lock **lock);

/* Whether it was taken from a run that fell silent, which may be suspended and not dead. */
bool ts_lock_follows_silence(const ts_lock *lock);

/* Fails if another run has taken the folder, as it may while this one is suspended. Cheap enough for every write. */
ts_status ts_lock_check(ts_lock *lock, ts_error *err);

#endif
