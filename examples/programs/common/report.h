/* A program's results on standard output, as a table or as one JSON object. */
#ifndef EXAMPLES_REPORT_H
#define EXAMPLES_REPORT_H

#include <stdbool.h>
#include <stdint.h>

enum { REPORT_DEPTH = 8 };

/** In a table, each key of the outermost object has a line, as has each object in an array. */
typedef struct report {
    bool json;
    int depth;
    char closers[REPORT_DEPTH]; /**< '}' or ']' for each open level */
    bool first;                 /**< the innermost level is still empty */
} report;

/** It prints as it goes, so begin when nothing more can fail. */
report report_begin(bool json);

/** In an array, `key` is NULL. */
void report_begin_object(report *out, const char *key);
void report_begin_array(report *out, const char *key);

/** Ends the innermost object or array, or the report itself. */
void report_end(report *out);

void report_integer(report *out, const char *key, int64_t value);
void report_boolean(report *out, const char *key, bool value);

/** JSON gets every digit, and null for what is not finite. A table gets `digits` of them. */
void report_real(report *out, const char *key, double value, int digits);
void report_reals(report *out, const char *key, int count, const double *values, int digits);

/** NULL is JSON's null. Bytes that are not UTF-8 become U+FFFD there. */
void report_text(report *out, const char *key, const char *value);

#endif
