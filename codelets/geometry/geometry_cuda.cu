/* The geometry family's CUDA kernels: one thread for each node. */
#include "codelets/geometry/geometry_kernel.h"

ELSTAR_CUDA_KERNEL(256) geometry_map(const geometry_arguments a)
{
    if (ELSTAR_THREAD >= (int64_t)a.shape.count * a.shape.nodes)
        return;
    const cell_node node = cell_node_of_item(a.shape, (uint32_t)ELSTAR_THREAD);
    if (a.shape.dimension == 2)
        geometry_map_one(&a, &node, 2, ELSTAR_IS_SINGLE);
    else
        geometry_map_one(&a, &node, 3, ELSTAR_IS_SINGLE);
}

ELSTAR_CUDA_KERNEL(256) geometry_curl(const geometry_arguments a)
{
    if (ELSTAR_THREAD >= (int64_t)a.shape.count * a.shape.nodes)
        return;
    const cell_node node = cell_node_of_item(a.shape, (uint32_t)ELSTAR_THREAD);
    geometry_curl_one(&a, &node, ELSTAR_IS_SINGLE);
}
