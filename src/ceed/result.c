/* The reason that goes with a result. */
#include "result.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "guard.h"

#define TEXT(number) #number
#define TEXT_OF(macro) TEXT(macro)

static _Thread_local char reason[2048];

const char *result_reason(void)
{
    return reason;
}

void result_explain(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(reason, sizeof reason, format, arguments);
    va_end(arguments);
}

int result_of(elstar_status status)
{
    if (status == ELSTAR_OK)
        return 0;
    const char *message = elstar_error_message();
    if (status == ELSTAR_ERROR_QFUNCTION && strstr(message, TEXT_OF(ELSTAR_CEED_WROTE))) {
        result_explain("its qfunction writes to its context");
        return CONTEXT_WRITTEN;
    }
    result_explain("%s", message);
    return status == ELSTAR_ERROR_ARGUMENT || status == ELSTAR_ERROR_COMPILE ? DECLINED : FAILED;
}
