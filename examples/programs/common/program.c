/* What every program does alike: messages, exit statuses, memory, time and progress. */
#include "common/program.h"

#include <errno.h>
#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

static const char erase_line[] = "\r\033[K";
static bool progress_shown;
static void (*last_duty)(void);

void before_failure(void (*duty)(void))
{
    last_duty = duty;
}

static _Noreturn void end_program(int status, const char *format, va_list arguments)
{
    char message[8192], text[sizeof message + 256];
    vsnprintf(message, sizeof message, format, arguments);
    snprintf(text, sizeof text, status == STATUS_USAGE ? "%s: %s\nTry '%s --help'." : "%s: %s%.0s",
             program_name, message, program_name);
    if (last_duty)
        last_duty();
    progress_end();
    elstar_team_abort(ranks_team(), status, text);
    abort();
}

void fail(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    end_program(STATUS_FAILURE, format, arguments);
}

void fail_usage(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    end_program(STATUS_USAGE, format, arguments);
}

void warning(const char *format, ...)
{
    if (!ranks_is_first())
        return;
    progress_end();
    fprintf(stderr, "%s: ", program_name);
    va_list arguments;
    va_start(arguments, format);
    vfprintf(stderr, format, arguments);
    va_end(arguments);
    fputc('\n', stderr);
}

void check(elstar_status status)
{
    if (status != ELSTAR_OK)
        fail("%s", elstar_error_message());
}

/* An array of millions then takes hundreds of page faults, and not tens of thousands. */
static void prefer_huge_pages(char *memory, size_t bytes)
{
    const size_t huge_page = (size_t)2 << 20;
    const size_t skipped = (huge_page - (uintptr_t)memory % huge_page) % huge_page;
    if (bytes >= skipped + huge_page)
        madvise(memory + skipped, (bytes - skipped) / huge_page * huge_page, MADV_HUGEPAGE);
}

void *allocate(int64_t count, size_t size)
{
    void *memory = calloc(count > 0 ? (size_t)count : 1, size);
    if (!memory)
        fail("out of memory for %" PRId64 " items of %zu bytes", count, size);
    prefer_huge_pages(memory, count > 0 ? (size_t)count * size : 0);
    return memory;
}

void *reallocate(void *memory, int64_t count, size_t size)
{
    void *resized = reallocarray(memory, count > 0 ? (size_t)count : 1, size);
    if (!resized)
        fail("out of memory for %" PRId64 " items of %zu bytes", count, size);
    return resized;
}

/* The digits tell apart the cells of a mesh that lies far from the origin. */
char *format_point(int axes, const double *at)
{
    if (axes == 1)
        return format_text("x = %.9g", at[0]);
    if (axes == 2)
        return format_text("(%.9g, %.9g)", at[0], at[1]);
    return format_text("(%.9g, %.9g, %.9g)", at[0], at[1], at[2]);
}

char *format_text(const char *format, ...)
{
    char *text = NULL;
    va_list arguments;
    va_start(arguments, format);
    const int length = vasprintf(&text, format, arguments);
    va_end(arguments);
    if (length < 0)
        fail("out of memory");
    return text;
}

FILE *open_text(char **text, size_t *length)
{
    FILE *stream = open_memstream(text, length);
    if (!stream)
        fail("out of memory");
    return stream;
}

void close_text(FILE *stream)
{
    if (ferror(stream) || fclose(stream) != 0)
        fail("out of memory");
}

double seconds_now(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

double seconds_since(double began)
{
    return ranks_max(seconds_now() - began);
}

void progress(const char *format, ...)
{
    if (!ranks_is_first() || !isatty(STDERR_FILENO))
        return;
    fputs(erase_line, stderr);
    va_list arguments;
    va_start(arguments, format);
    vfprintf(stderr, format, arguments);
    va_end(arguments);
    progress_shown = true;
}

void progress_end(void)
{
    if (progress_shown)
        fputs(erase_line, stderr);
    progress_shown = false;
}

int finish_output(void)
{
    if (fflush(stdout) != 0 || ferror(stdout))
        fail("cannot write the results: %s", strerror(errno));
    return EXIT_SUCCESS;
}
