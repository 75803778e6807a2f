/* How the backend's functions end. They return 0, an error that libCEED has already raised, or one
 * of the codes below with this thread's reason set. */
#ifndef ELSTAR_CEED_RESULT_H
#define ELSTAR_CEED_RESULT_H

#include <elstar.h>
#include <stdlib.h>

enum {
    DECLINED = 1000, /* libCEED can do it instead */
    CONTEXT_WRITTEN, /* the same, and from now on */
    FAILED
};

const char *result_reason(void);
void result_explain(const char *format, ...) __attribute__((format(printf, 1, 2)));
int result_of(elstar_status status);

#define TRY(call)                                                                                  \
    do {                                                                                           \
        const int result_ = (call);                                                                \
        if (result_ != 0)                                                                          \
            return result_;                                                                        \
    } while (0)

#define TRY_ELSTAR(call) TRY(result_of(call))

#define RETURN_UNLESS(result, condition, ...)                                                      \
    do {                                                                                           \
        if (!(condition)) {                                                                        \
            result_explain(__VA_ARGS__);                                                           \
            return result;                                                                         \
        }                                                                                          \
    } while (0)

#define DECLINE_UNLESS(...) RETURN_UNLESS(DECLINED, __VA_ARGS__)
#define FAIL_UNLESS(...) RETURN_UNLESS(FAILED, __VA_ARGS__)

/* Points `pointer` at `count` zeroed items, or returns. */
#define TRY_ALLOCATE(pointer, count)                                                               \
    FAIL_UNLESS((pointer) = calloc((size_t)(count) + 1, sizeof(__typeof__(*(pointer)))),           \
                "there is no memory for %lld items", (long long)(count))

static inline void free_at(void *pointer_address)
{
    free(*(void **)pointer_address);
}

/* Marks a local pointer that is freed when it goes out of scope. Initialise it. */
#define SCOPED __attribute__((cleanup(free_at)))

#endif
