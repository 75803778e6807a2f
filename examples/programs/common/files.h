/* The files that a run reads and writes, checked before it begins so that none is lost. */
#ifndef EXAMPLES_FILES_H
#define EXAMPLES_FILES_H

#include "common/run.h"

typedef enum file_role {
    FILE_INPUT,
    FILE_OUTPUT,
    FILE_SERIES /**< an output NAME.pvd, with the frames that files_frame() names */
} file_role;

typedef struct named_file {
    const char *flag;
    const char *path; /**< NULL if the flag was not given */
    file_role role;
    const char *renews; /**< the flag of an input that this output may replace, or NULL */
} named_file;

/** Ends the program if an output cannot be written, or if it is the same file as an input or
 * another output, by whatever path. The outputs include --trace, --dag and the standard streams.
 * Devices and pipes may be shared. It changes no existing file. */
void files_check(const run_flags *run, int count, const named_file *files);

/** Whether the path ends in this suffix, which has one dot, at its beginning. */
bool files_has_suffix(const char *path, const char *suffix);

/** The path of a series' frame with this number, for free(). */
char *files_frame(const char *series, int64_t number);

#endif
