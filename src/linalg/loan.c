/* The arrays that are lent at present. */
#include "linalg/loan.h"

#include <pthread.h>

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static LIST_HEAD(, loan) loans;

static bool overlap(const struct loan *a, const struct loan *b)
{
    return a->first < b->end && b->first < a->end;
}

static void count_overlaps(struct loan *loan, int change)
{
    for (struct loan *other = LIST_FIRST(&loans); other; other = LIST_NEXT(other, link)) {
        other->overlaps += overlap(loan, other) ? change : 0;
        loan->overlaps += overlap(loan, other) ? change : 0;
    }
}

elstar_status loan_begin(struct loan *loan, const void *array, size_t bytes)
{
    const struct loan wanted = {.first = (uintptr_t)array, .end = (uintptr_t)array + bytes};
    bool allowed = true;
    if (bytes == 0)
        return ELSTAR_OK;
    pthread_mutex_lock(&lock);
    for (const struct loan *other = LIST_FIRST(&loans); other; other = LIST_NEXT(other, link))
        allowed = allowed && !(other->written && overlap(&wanted, other));
    if (allowed) {
        *loan = wanted;
        count_overlaps(loan, 1);
        LIST_INSERT_HEAD(&loans, loan, link);
    }
    pthread_mutex_unlock(&lock);
    REQUIRE(allowed,
            "vector: the array, or a part of it, is already lent to a vector that has been "
            "written; give that one back first");
    return ELSTAR_OK;
}

void loan_end(struct loan *loan)
{
    if (loan->end == 0)
        return;
    pthread_mutex_lock(&lock);
    LIST_REMOVE(loan, link);
    count_overlaps(loan, -1);
    *loan = (struct loan){0};
    pthread_mutex_unlock(&lock);
}

elstar_status loan_write(struct loan *loan)
{
    if (loan->end == 0)
        return ELSTAR_OK;
    pthread_mutex_lock(&lock);
    const bool allowed = loan->overlaps == 0;
    loan->written = loan->written || allowed;
    pthread_mutex_unlock(&lock);
    REQUIRE(allowed, "vector: its array, or a part of it, is also lent to another vector, so it "
                     "cannot be written; give the result an array of its own");
    return ELSTAR_OK;
}
