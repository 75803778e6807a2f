/* The CPU kernels that only assembly needs. */
#include "codelets/assembly/assembly.h"

ELSTAR_STAGE void assembly_unit(const struct assembly_unit_arguments *arguments, bool single)
{
    const struct assembly_unit_arguments a = *arguments;
    int64_t place = 0;
    for (int32_t start = 0; start < a.count; start += a.lanes)
        for (int32_t array = 0; array < a.arrays; array++)
            for (int32_t i = 0; i < a.length * MIN(a.lanes, a.count - start); i++)
                elstar_store(a.result, place++, array == a.chosen, single);
}
DEFINE_CPU_KERNEL(assembly_unit);

ELSTAR_STAGE void assembly_pairs(const struct assembly_pairs_arguments *a, bool single)
{
    for (int32_t element = 0; element < a->count; element++)
        assembly_pairs_one(a, element, single);
}
DEFINE_CPU_KERNEL(assembly_pairs);

ELSTAR_STAGE void assembly_insert(const struct assembly_insert_arguments *arguments, bool single)
{
    const struct assembly_insert_arguments a = *arguments;
    for (int32_t element = 0; element < a.count; element++)
        for (int32_t item = 0; item < a.items; item++)
            assembly_insert_one(&a, element, item, single);
}
DEFINE_CPU_KERNEL(assembly_insert);

ELSTAR_STAGE void assembly_place(const struct assembly_place_arguments *arguments, bool single)
{
    const struct assembly_place_arguments a = *arguments;
    for (int32_t element = 0; element < a.count; element++)
        for (int32_t row = 0; row < a.rows; row++)
            assembly_place_one(&a, element, row, single);
}
DEFINE_CPU_KERNEL(assembly_place);
