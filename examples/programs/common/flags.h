/* A cursor over the command line. A wrong flag or value ends the program with status 2.
 *
 *     for (flags line = flags_begin(argc, argv, help); flags_next(&line);)
 *         if (flag_is(&line, "--degree"))
 *             degree = flag_integer(&line, 1, 16);
 *         else
 *             flag_unknown(&line);
 */
#ifndef EXAMPLES_FLAGS_H
#define EXAMPLES_FLAGS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct flags {
    char *const *rest;
    const char *const *help;
    const char *argument; /**< the current one, as it was given */
    const char *name;     /**< once flag_is() has matched it */
    const char *attached; /**< the value of --name=value, until it is taken */
} flags;

/** `help` is the text for --help, in pieces, ending with NULL. */
flags flags_begin(int argc, char *const *argv, const char *const *help);

/** Moves to the next flag. It answers --help and --version itself, and exits. */
bool flags_next(flags *line);

bool flag_is(flags *line, const char *name);
_Noreturn void flag_unknown(const flags *line);

/** Each of these takes the current flag's value. `choices` ends with NULL. */
const char *flag_text(flags *line);
int flag_integer(flags *line, int least, int most);
double flag_positive(flags *line);
int flag_choice(flags *line, const char *const *choices);

/** Takes a value [GROUP=]TEXT, and returns its TEXT. `*group` is NULL, or a copy for free(). */
const char *flag_after_group(flags *line, char **group);

/** These read a part of a value. A number may be arithmetic, as in 2*pi or 1e7. */
int64_t parse_integer(const char *flag, const char *text, int64_t least, int64_t most);
double parse_real(const char *flag, const char *text);
int parse_choice(const char *flag, const char *text, const char *const *choices);

/** The characters before the first separator that is not inside parentheses. */
size_t parse_item_length(const char *text, char separator);

enum { LIST_CAPACITY = 64, LIST_BYTES = 1024 };

/** A value cut at a separator. */
typedef struct list {
    int count;
    const char *items[LIST_CAPACITY];
    char text[LIST_BYTES];
} list;

void parse_list(const char *flag, const char *text, char separator, list *result);

#endif
