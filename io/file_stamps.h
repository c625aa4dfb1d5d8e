/* Detects changes to input files. `files` is text, with a line of CRC-32, size and path for each. */
#ifndef TS_IO_FILE_STAMPS_H
#define TS_IO_FILE_STAMPS_H

#include "io/formats/list.h"
#include "src/model/settings.h"

/* Describes the files whose `paths` a ts_opened_files has listed, up to one that cannot be read again. */
void ts_describe_files(const ts_list *paths, ts_list *files);

/* Likewise for paths with a newline between them. */
void ts_describe_named_files(const char *paths, ts_list *files);

/* Compares the contents of two lists of files, whatever their paths and however often each was opened. `now` may end
 * early. Returns whether one of its files differs, and then sets `path` to it. */
bool ts_find_edited_file(const ts_list *before, const ts_list *now, char path[TS_PATH_BYTES]);

/* Whether each of the paths, with a newline between them, is described. */
bool ts_files_include(const ts_list *files, const char *paths);

/* Whether there are files, and all are still as described. */
bool ts_files_are_unchanged(const ts_list *files);

/* One file's size and CRC-32 as the halves of a number, or 0 if it cannot be read again. */
uint64_t ts_file_stamp(const char *path);

#endif
