/* Turns text into tokens, and obeys its directives. */
#ifndef ELSTAR_SYMBOLIC_PREPROCESSOR_H
#define ELSTAR_SYMBOLIC_PREPROCESSOR_H

#include "symbolic/words.h"

enum text_role { TEXT_SOURCE, TEXT_EXPRESSION /* which has no directives */ };

/* Reads `text`, or if that is NULL the file that `start` names. The tokens end with CODE_END. */
elstar_status preprocess_text(struct words *words, const char *text, struct site start,
                              enum text_role role, struct lexemes *tokens);

#endif
