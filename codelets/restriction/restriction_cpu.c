/* The restriction family's CPU kernels. */
#include "codelets/restriction/restriction.h"

ELSTAR_STAGE void restriction_gather(const struct restriction_gather_arguments *arguments,
                                     bool single)
{
    const struct restriction_gather_arguments a = *arguments;
    for (int32_t start = 0; start < a.count; start += a.lanes)
        for (int32_t within = 0; within < a.entries * MIN(a.lanes, a.count - start); within++)
            restriction_gather_one(&a, start, within, single);
}
DEFINE_CPU_KERNEL(restriction_gather);

ELSTAR_STAGE void restriction_orient(const struct restriction_gather_arguments *arguments,
                                     bool single)
{
    const struct restriction_gather_arguments a = *arguments;
    for (int32_t start = 0; start < a.count; start += a.lanes)
        for (int32_t within = 0; within < a.entries * MIN(a.lanes, a.count - start); within++)
            restriction_orient_one(&a, start, within, single);
}
DEFINE_CPU_KERNEL(restriction_orient);

ELSTAR_STAGE void restriction_turn(const struct restriction_turn_arguments *arguments, bool single)
{
    const struct restriction_turn_arguments a = *arguments;
    for (int64_t item = 0; item < (int64_t)a.count * a.nodes; item++)
        restriction_turn_one(&a, item, single);
}
DEFINE_CPU_KERNEL(restriction_turn);

ELSTAR_STAGE void restriction_mix(const struct restriction_turn_arguments *arguments, bool single)
{
    const struct restriction_turn_arguments a = *arguments;
    for (int64_t item = 0; item < (int64_t)a.count * a.components; item++)
        restriction_mix_one(&a, item, single);
}
DEFINE_CPU_KERNEL(restriction_mix);

ELSTAR_STAGE void restriction_rows(const struct restriction_rows_arguments *arguments, bool single)
{
    const struct restriction_rows_arguments a = *arguments;
    for (int32_t i = 0; i < a.count; i++)
        restriction_rows_one(&a, i, single);
}
DEFINE_CPU_KERNEL(restriction_rows);
