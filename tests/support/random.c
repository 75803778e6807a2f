/* Random numbers that are the same with every C library. */
#include "support/test.h"

static uint64_t state;

void test_random_restart(void)
{
    state = 0;
}

/* The high half of a linear congruential generator, with Knuth's constants. */
static uint32_t next(void)
{
    state = state * 6364136223846793005U + 1442695040888963407U;
    return (uint32_t)(state >> 32);
}

double test_random(void)
{
    return (double)(next() >> 8) / (1 << 23) - 1;
}

double *test_random_array(int64_t count)
{
    double *values = NEW(double, count);
    for (int64_t i = 0; i < count; i++)
        values[i] = test_random();
    return values;
}

int64_t test_random_below(int64_t limit)
{
    return (int64_t)(((uint64_t)next() * (uint64_t)limit) >> 32);
}

int64_t *test_random_order(int64_t count)
{
    int64_t *order = NEW(int64_t, count);
    for (int64_t i = 0; i < count; i++) {
        const int64_t other = test_random_below(i + 1);
        order[i] = order[other];
        order[other] = i;
    }
    return order;
}
