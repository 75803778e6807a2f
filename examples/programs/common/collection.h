/* The .pvd file that lists the frames of a series for ParaView. */
#ifndef EXAMPLES_COLLECTION_H
#define EXAMPLES_COLLECTION_H

#include <stdio.h>

/** The line that opens a list, and what each entry's line begins with, before its time. */
extern const char collection_begin[], collection_entry_begin[];

/** Writes a frame's entry, without the end of its line. */
void collection_write_entry(FILE *entries, double time, const char *frame_path);

/** Replaces the file by the list of these entries. */
void collection_write(const char *path, const char *entries);

#endif
