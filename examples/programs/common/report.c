/* A program's results on standard output, as a table or as one JSON object. */
#include "common/report.h"

#include "common/program.h"

#include <assert.h>
#include <float.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum { KEY_WIDTH = 17 };

/* The length of the well-formed UTF-8 character that begins `text`, or 0. */
static int character_length(const unsigned char *text)
{
    static const uint32_t least[] = {[2] = 0x80, [3] = 0x800, [4] = 0x10000};
    if (text[0] < 0x80)
        return 1;
    if (text[0] < 0xc0 || text[0] >= 0xf8)
        return 0;
    const int length = 2 + (text[0] >= 0xe0) + (text[0] >= 0xf0);
    uint32_t code = text[0] & (0x7fU >> length);
    for (int i = 1; i < length; i++) {
        if ((text[i] & 0xc0U) != 0x80)
            return 0;
        code = code << 6U | (text[i] & 0x3fU);
    }
    const bool surrogate = code >= 0xd800 && code <= 0xdfff;
    return code < least[length] || code > 0x10ffff || surrogate ? 0 : length;
}

static void print_json_string(const char *text)
{
    putchar('"');
    for (const unsigned char *at = (const unsigned char *)text; *at;) {
        const int length = character_length(at);
        if (length == 0)
            fputs("\\ufffd", stdout);
        else if (*at == '"' || *at == '\\')
            printf("\\%c", *at);
        else if (*at < ' ')
            printf("\\u%04x", *at);
        else
            fwrite(at, 1, (size_t)length, stdout);
        at += length > 0 ? length : 1;
    }
    putchar('"');
}

static void print_key(report *out, const char *key)
{
    if (out->json) {
        printf("%s\n%*s", out->first ? "" : ",", 2 * out->depth, "");
        if (key) {
            print_json_string(key);
            fputs(": ", stdout);
        }
    } else if (out->depth == 1) {
        printf("%s%-*s ", out->first ? "" : "\n", KEY_WIDTH, key);
    } else {
        printf("%s%s%s", out->first ? "" : ", ", key ? key : "", key ? " " : "");
    }
    out->first = false;
}

static void open_level(report *out, char opener, char closer)
{
    assert(out->depth < REPORT_DEPTH);
    if (out->json)
        putchar(opener);
    out->closers[out->depth++] = closer;
    out->first = true;
}

report report_begin(bool json)
{
    progress_end();
    report out = {.json = json};
    open_level(&out, '{', '}');
    return out;
}

void report_begin_object(report *out, const char *key)
{
    if (key || out->json)
        print_key(out, key);
    else if (!out->first)
        printf("\n%*s ", KEY_WIDTH, "");
    open_level(out, '{', '}');
}

void report_begin_array(report *out, const char *key)
{
    print_key(out, key);
    open_level(out, '[', ']');
}

void report_end(report *out)
{
    out->depth--;
    if (out->json)
        printf("\n%*s%c", 2 * out->depth, "", out->closers[out->depth]);
    if (out->depth == 0)
        putchar('\n');
    out->first = false;
}

void report_integer(report *out, const char *key, int64_t value)
{
    print_key(out, key);
    printf("%" PRId64, value);
}

void report_boolean(report *out, const char *key, bool value)
{
    static const char *const words[2][2] = {{"no", "yes"}, {"false", "true"}};
    print_key(out, key);
    fputs(words[out->json][value], stdout);
}

void report_real(report *out, const char *key, double value, int digits)
{
    print_key(out, key);
    if (out->json && !isfinite(value))
        fputs("null", stdout);
    else
        printf("%.*g", out->json ? DBL_DECIMAL_DIG : digits, value);
}

void report_reals(report *out, const char *key, int count, const double *values, int digits)
{
    report_begin_array(out, key);
    for (int i = 0; i < count; i++)
        report_real(out, NULL, values[i], digits);
    report_end(out);
}

void report_text(report *out, const char *key, const char *value)
{
    print_key(out, key);
    if (!value)
        fputs(out->json ? "null" : "none", stdout);
    else if (out->json)
        print_json_string(value);
    else
        fputs(value, stdout);
}
