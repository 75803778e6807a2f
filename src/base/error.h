/* Statuses with a message for each thread. */
#ifndef ELSTAR_BASE_ERROR_H
#define ELSTAR_BASE_ERROR_H

#include <elstar.h>

enum { MESSAGE_BYTES = 8192 };

/* Sets this thread's message. The arguments may include the previous message. */
void error_set(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* Sets the message and has the value `status`. */
#define FAIL(status, ...) (error_set(__VA_ARGS__), (elstar_status)(status))

#define TRY(call)                                                                                  \
    do {                                                                                           \
        const elstar_status try_status = (call);                                                   \
        if (try_status != ELSTAR_OK)                                                               \
            return try_status;                                                                     \
    } while (0)

#define REQUIRE(condition, ...)                                                                    \
    do {                                                                                           \
        if (!(condition))                                                                          \
            return FAIL(ELSTAR_ERROR_ARGUMENT, __VA_ARGS__);                                       \
    } while (0)

/* For a public function's own pointer arguments. */
#define REQUIRE_GIVEN(pointer) REQUIRE(pointer, "%s: %s is NULL", __func__, #pointer)

/* Calls a user's callback. If that fails, the message has `what` and any message that it left. */
elstar_status error_guard_callback(elstar_apply_callback callback, void *data, elstar_vector *x,
                                   elstar_vector *y, const char *what);

/* Fails if the caller has asked this thread to stop. Ranks must agree on the result. */
elstar_status error_check_interruption(void);

/* One line on standard error, for what carries on but should be known. */
void warn_user(const char *format, ...) __attribute__((format(printf, 1, 2)));

#endif
