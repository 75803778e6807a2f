/* Reads a text file of an earlier run, which a restart continues. */
#ifndef EULER_EARLIER_H
#define EULER_EARLIER_H

#include <stdbool.h>
#include <stdio.h>

typedef struct earlier_file {
    FILE *stream; /**< NULL if the path has no file with contents, and on all ranks but the first */
    char *line;
    size_t capacity;
} earlier_file;

earlier_file earlier_open(const char *path);

/** Ends the program if the file could not be read. */
void earlier_close(earlier_file *file, const char *path);

/** Reads the next line that is not blank, without the byte order mark and the carriage return that
 * an editor may have added. It ends with a newline unless the file is cut there. False at the end.
 */
bool earlier_next(earlier_file *file);

#endif
