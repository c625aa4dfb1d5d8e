/* Writing files so that no failure goes unnoticed and a crash leaves a whole file. None of these is collective. */
#ifndef TS_IO_OUTPUT_FILES_H
#define TS_IO_OUTPUT_FILES_H

#include "src/model/settings.h"

#include <stdio.h>

/* For a folder and a name that ts_folder_name has found short enough. */
void ts_path_in(const char *folder, const char *name, char path[TS_PATH_BYTES]);

/* Whether both paths lead to one file that exists. */
bool ts_is_same_file(const char *a, const char *b);

bool ts_is_regular_file(const char *path);

/* Whether a key that takes one input file names this one. */
bool ts_is_named_input(const ts_settings *settings, const char *path);

/* Records "path: cannot `action`: the cause in errno", with a remedy. */
ts_status ts_fail_on_file(ts_error *err, ts_status status, const char *action, const char *path);

/* Closes the file in any case, and reports any write to it that failed. */
ts_status ts_close_written(FILE *file, const char *path, ts_error *err);

/* Returns once the file, or the folder's list of names, is on the disk. */
ts_status ts_sync_path(const char *path, ts_error *err);

/* False, with the cause in errno, unless it writes all the bytes. */
bool ts_write_at(int descriptor, int64_t offset, const void *data, size_t bytes);

/* Closes the file in any case. Unless it `is_written`, errno says why. */
ts_status ts_sync_and_close(int descriptor, bool is_written, const char *path, ts_error *err);

/* For these two, a file that is not there is no failure. */
ts_status ts_rename_if_present(const char *from, const char *to, ts_error *err);
ts_status ts_remove_if_present(const char *path, ts_error *err);

/* Whether the file exists and is not empty. */
bool ts_holds_something(const char *path);

/* Names a part, and says whether it exists. traj.xtc has the parts traj.part1.xtc, traj.part2.xtc and so on. */
bool ts_find_part(const char *path, int number, char part[TS_PATH_BYTES]);

/* Makes a file that holds something its next part, with the warning "`path` `reason`, so it is kept as `part`". */
ts_status ts_move_aside(const char *folder, const char *path, const char *reason, char *part_or_null, ts_error *err);

/* Returns once the copy is on the disk. Anything but a regular file is passed over. */
ts_status ts_copy_if_present(const char *from, const char *to, ts_error *err);

#endif
