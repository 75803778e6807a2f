/* The CUDA kernels that only assembly needs. */
#include "codelets/assembly/assembly_kernel.h"

ELSTAR_CUDA_KERNEL(256) assembly_unit(const assembly_unit_arguments a)
{
    const int items = a.arrays * a.length;
    const int element = ELSTAR_THREAD / items, item = ELSTAR_THREAD % items;
    const auto view = elstar_element(element, items, a.count, a.lanes);
    if (element < a.count)
        ((elstar_scalar *)a.result)[view.first + (int64_t)item * view.stride] =
            item / a.length == a.chosen;
}

ELSTAR_CUDA_KERNEL(256) assembly_pairs(const assembly_pairs_arguments a)
{
    if (ELSTAR_THREAD < a.count)
        assembly_pairs_one(&a, ELSTAR_THREAD, ELSTAR_IS_SINGLE);
}

ELSTAR_CUDA_KERNEL(256) assembly_insert(const assembly_insert_arguments a)
{
    if (ELSTAR_THREAD / a.items < a.count)
        assembly_insert_one(&a, ELSTAR_THREAD / a.items, ELSTAR_THREAD % a.items, ELSTAR_IS_SINGLE);
}

ELSTAR_CUDA_KERNEL(256) assembly_place(const assembly_place_arguments a)
{
    if (ELSTAR_THREAD / a.rows < a.count)
        assembly_place_one(&a, ELSTAR_THREAD / a.rows, ELSTAR_THREAD % a.rows, ELSTAR_IS_SINGLE);
}
