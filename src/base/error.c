/* Statuses with a message for each thread. */
#include "base/error.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

static _Thread_local char message[MESSAGE_BYTES];
static _Thread_local const volatile int *interruption;

void error_set(const char *format, ...)
{
    char text[MESSAGE_BYTES];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    memcpy(message, text, strlen(text) + 1);
}

elstar_status error_guard_callback(elstar_apply_callback callback, void *data, elstar_vector *x,
                                   elstar_vector *y, const char *what)
{
    message[0] = '\0';
    const elstar_status status = callback(data, x, y);
    return status == ELSTAR_OK ? status
                               : FAIL(status, "%s failed%s%s", what, *message ? ": " : "", message);
}

void elstar_interrupt_when(const volatile int *flag)
{
    interruption = flag;
}

elstar_status error_check_interruption(void)
{
    return interruption && *interruption
               ? FAIL(ELSTAR_ERROR_INTERRUPTED, "the program has interrupted the call")
               : ELSTAR_OK;
}

void warn_user(const char *format, ...)
{
    char text[MESSAGE_BYTES];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    fprintf(stderr, "elstar: %s\n", text);
}

const char *elstar_error_message(void)
{
    return message;
}

const char *elstar_version(void)
{
    return PACKAGE_VERSION;
}
