/* Formatted text that does not depend on the host program's locale. */
#include "base/text.h"

#include <stdarg.h>

#include "base/memory.h"

locale_t locale_enter_c(void)
{
    return uselocale(newlocale(LC_ALL_MASK, "C", (locale_t)0));
}

void locale_leave(locale_t previous)
{
    freelocale(uselocale(previous));
}

static elstar_status no_room(char **text)
{
    *text = NULL;
    return FAIL(ELSTAR_ERROR_MEMORY, "out of host memory for a text");
}

elstar_status text_format(char **text, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    const locale_t previous = locale_enter_c();
    const int length = vasprintf(text, format, arguments);
    locale_leave(previous);
    va_end(arguments);
    return length < 0 ? no_room(text) : ELSTAR_OK;
}

elstar_status text_collect(char **text, elstar_status (*write)(FILE *stream, void *data),
                           void *data)
{
    size_t bytes = 0;
    SCOPED char *collected = NULL;
    FILE *stream = open_memstream(&collected, &bytes);
    if (!stream)
        return no_room(text);
    const locale_t previous = locale_enter_c();
    const elstar_status status = write(stream, data);
    locale_leave(previous);
    const bool failed = ferror(stream) != 0;
    if (fclose(stream) != 0 || failed)
        return no_room(text);
    TRY(status);
    *text = TAKE(collected);
    return ELSTAR_OK;
}

void text_of_place(int axes, const double *place, int digits, char text[PLACE_BYTES])
{
    const locale_t previous = locale_enter_c();
    for (int axis = 0, length = 0; axis < axes; axis++)
        length += snprintf(text + length, (size_t)(PLACE_BYTES - length), "%s%.*g%s",
                           axis ? ", " : "(", digits, place[axis], axis + 1 < axes ? "" : ")");
    locale_leave(previous);
}
