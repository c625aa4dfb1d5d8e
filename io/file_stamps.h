/* Whether input files are as they were: `files` is text, with a line of CRC-32, size and path for each. */
#ifndef TS_IO_FILE_STAMPS_H
#define TS_IO_FILE_STAMPS_H

#include "io/formats/list.h"

/* Describes the files whose `paths` ts_lines_note_paths has listed, or none if one of them cannot be read again. */
void ts_describe_files(const ts_list *paths, ts_list *files);

/* Whether there are files, and all are still as described. */
bool ts_files_are_unchanged(const ts_list *files);

/* One file's size and CRC-32 as the halves of a number, or 0 if it cannot be read again. */
uint64_t ts_file_stamp(const char *path);

#endif
