/* Reads the words and numbers of a Gmsh file, as text or binary, and says where it is wrong. */
#include "io/gmsh_scanner.h"

#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>

bool span_is(span text, const char *word)
{
    return (size_t)text.length == strlen(word) && memcmp(text.start, word, strlen(word)) == 0;
}

void scanner_locate_error(const scanner *self, int64_t place)
{
    if (self->binary_file) {
        error_set("%s: offset %" PRId64 ": %s", self->path, place, elstar_error_message());
        return;
    }
    int64_t line = 1;
    for (int64_t i = 0; i < MIN(place, self->bytes - 1); i++)
        line += self->data[i] == '\n';
    error_set("%s:%" PRId64 ": %s", self->path, line, elstar_error_message());
}

static bool is_space(char c)
{
    return c == ' ' || (c >= '\t' && c <= '\r');
}

span scan_word(scanner *self)
{
    int64_t at = self->position;
    while (is_space(self->data[at]))
        at++;
    self->item = at;
    while (at < self->bytes && !is_space(self->data[at]))
        at++;
    self->position = at;
    return (span){&self->data[self->item], at - self->item};
}

/* Refuses the latest thing read, which is empty if the file has ended. */
static elstar_status unexpected(const scanner *self, const char *what)
{
    if (self->position == self->bytes)
        return SCAN_FAIL(self, "the file ends where %s should be; it is truncated", what);
    char shown[32] = {0};
    for (int64_t i = 0; i < MIN(self->position - self->item, (int64_t)sizeof shown - 1); i++) {
        const char c = self->data[self->item + i];
        shown[i] = (char)(c > ' ' && c <= '~' ? c : '?');
    }
    return SCAN_FAIL(self, "expected %s, but found \"%s\"", what, shown);
}

bool scan_optional_word(scanner *self, const char *word)
{
    const int64_t position = self->position;
    if (span_is(scan_word(self), word))
        return true;
    self->position = position;
    return false;
}

elstar_status scan_expected_word(scanner *self, const char *word)
{
    return span_is(scan_word(self), word) ? ELSTAR_OK : unexpected(self, word);
}

span scan_line(scanner *self)
{
    const char *start = &self->data[self->position];
    const span line = {start, (int64_t)strcspn(start, "\r\n")};
    const int end_bytes = strncmp(start + line.length, "\r\n", 2) == 0 ? 2 : 1;
    self->item = self->position;
    self->position = MIN(self->position + line.length + end_bytes, self->bytes);
    return line;
}

void scanner_begin_data(scanner *self)
{
    self->binary = self->binary_file;
    if (self->binary)
        scan_line(self);
}

static elstar_status scan_bytes(scanner *self, const char *what, int bytes, void *value)
{
    self->item = self->position;
    self->position = MIN(self->item + bytes, self->bytes);
    if (self->position - self->item < bytes)
        return unexpected(self, what);
    for (int i = 0; i < bytes; i++)
        ((char *)value)[i] = self->data[self->item + (self->swapped ? bytes - 1 - i : i)];
    return ELSTAR_OK;
}

elstar_status scan_integer(scanner *self, const char *what, int binary_bytes, int64_t *value)
{
    enum { MOST_DIGITS = 18 };
    if (self->binary && binary_bytes == 8)
        return scan_bytes(self, what, 8, value);
    if (self->binary) {
        int32_t narrow = 0;
        TRY(scan_bytes(self, what, 4, &narrow));
        *value = narrow;
        return ELSTAR_OK;
    }
    const span word = scan_word(self);
    const bool negative = word.start[0] == '-';
    if (word.length == negative || word.length > MOST_DIGITS + negative)
        return unexpected(self, what);
    int64_t sum = 0;
    for (int64_t i = negative; i < word.length; i++) {
        if (word.start[i] < '0' || word.start[i] > '9')
            return unexpected(self, what);
        sum = 10 * sum + (word.start[i] - '0');
    }
    *value = negative ? -sum : sum;
    return ELSTAR_OK;
}

elstar_status scan_int(scanner *self, const char *what, int *value)
{
    int64_t wide = 0;
    TRY(scan_integer(self, what, 4, &wide));
    if (wide < -INT_MAX || wide > INT_MAX)
        return SCAN_FAIL(self, "%" PRId64 " is out of range for %s", wide, what);
    *value = (int)wide;
    return ELSTAR_OK;
}

static elstar_status scan_natural(scanner *self, const char *what, int bytes, int64_t *value)
{
    TRY(scan_integer(self, what, bytes, value));
    return *value >= 0 ? ELSTAR_OK
                       : SCAN_FAIL(self, "%" PRId64 " is out of range for %s", *value, what);
}

elstar_status scan_size(scanner *self, const char *what, int64_t *value)
{
    return scan_natural(self, what, self->size_bytes, value);
}

elstar_status scan_tag(scanner *self, const char *what, int64_t *value)
{
    return scan_natural(self, what, self->tag_bytes, value);
}

elstar_status scan_real(scanner *self, const char *what, double *value)
{
    if (self->binary)
        return scan_bytes(self, what, 8, value);
    const span word = scan_word(self);
    char *end = NULL;
    *value = strtod(word.start, &end);
    return word.length > 0 && end == word.start + word.length ? ELSTAR_OK : unexpected(self, what);
}

static elstar_status scan_count_of(scanner *self, int bytes, const char *things, int64_t numbers,
                                   int64_t *count)
{
    char what[64];
    snprintf(what, sizeof what, "the number of %s", things);
    TRY(scan_natural(self, what, bytes, count));
    const int64_t left = self->bytes - self->position, least_bytes = self->binary ? 4 : 2;
    if (*count <= left / (numbers * least_bytes))
        return ELSTAR_OK;
    return SCAN_FAIL(self,
                     "%" PRId64 " %s cannot fit in the remaining %" PRId64
                     " bytes; the file is truncated or damaged",
                     *count, things, left);
}

elstar_status scan_count(scanner *self, const char *things, int64_t numbers, int64_t *count)
{
    return scan_count_of(self, self->size_bytes, things, numbers, count);
}

elstar_status scan_short_count(scanner *self, const char *things, int64_t numbers, int64_t *count)
{
    return scan_count_of(self, self->tag_bytes, things, numbers, count);
}
