/* What every program does alike: messages, exit statuses, memory, time and progress. */
#ifndef EXAMPLES_PROGRAM_H
#define EXAMPLES_PROGRAM_H

#include "common/ranks.h"

#include <stdio.h>

#define PRINTF_LIKE(index) __attribute__((format(printf, index, (index) + 1)))
#define COUNT(array) ((int)(sizeof(array) / sizeof *(array)))

enum { STATUS_FAILURE = 1, STATUS_USAGE = 2 };

/** Of many warnings of one kind, so many are shown and the rest are counted. */
enum { MOST_LIKE_WARNINGS = 3 };

/** The name that begins every message. Each program defines it. */
extern const char program_name[];

/** Print a message to standard error, and end all ranks with status 1 and 2. */
_Noreturn void fail(const char *format, ...) PRINTF_LIKE(1);
_Noreturn void fail_usage(const char *format, ...) PRINTF_LIKE(1);

/** Makes fail() and fail_usage() call `duty` first, until it is set to NULL. */
void before_failure(void (*duty)(void));

/** Prints a message to standard error, on the first rank only. */
void warning(const char *format, ...) PRINTF_LIKE(1);

/** Fails with the library's message unless the status is ELSTAR_OK. */
void check(elstar_status status);

/** Zeroed memory, for free(). */
void *allocate(int64_t count, size_t size);

/** Resizes such memory, or NULL, to at least one item. What it adds is not zeroed. */
void *reallocate(void *memory, int64_t count, size_t size);

/** A point for a message, such as "(0.5, 1)", for free(). */
char *format_point(int axes, const double *at);

/** A formatted string, for free(). */
char *format_text(const char *format, ...) PRINTF_LIKE(1);

/** A stream that writes into `*text`, for free(). These two end the program if memory runs out. */
FILE *open_text(char **text, size_t *length);
void close_text(FILE *stream);

/** The seconds since an arbitrary moment. */
double seconds_now(void);

/** The seconds that the slowest rank has taken. All ranks call it together. */
double seconds_since(double began);

/** Replaces the line of progress, if standard error is a terminal. */
void progress(const char *format, ...) PRINTF_LIKE(1);
void progress_end(void);

/** The status for main() to return, once standard output is known to have been written. */
int finish_output(void);

#endif
