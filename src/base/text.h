/* Formatted text that does not depend on the host program's locale. */
#ifndef ELSTAR_BASE_TEXT_H
#define ELSTAR_BASE_TEXT_H

#include <locale.h>
#include <stdio.h>

#include "base/error.h"

/* Put this thread, and no other, in the C locale, and back. */
locale_t locale_enter_c(void);
void locale_leave(locale_t previous);

enum { PLACE_BYTES = 96, PLACE_DIGITS = 6 };

/* For a message, as "(0.5, 1)", with up to three axes. */
void text_of_place(int axes, const double *place, int digits, char text[PLACE_BYTES]);

/* The caller frees `*text`. */
elstar_status text_format(char **text, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

/* Collects what `write` prints, in the C locale. The caller frees `*text`. */
elstar_status text_collect(char **text, elstar_status (*write)(FILE *stream, void *data),
                           void *data);

#endif
