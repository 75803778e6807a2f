/* The geometry family's CPU kernels. */
#include "codelets/geometry/geometry.h"

ELSTAR_STAGE void geometry_map(const struct geometry_arguments *arguments, bool single)
{
    const struct geometry_arguments a = *arguments;
    for (int32_t start = 0; start < a.shape.count; start += a.shape.lanes)
        for (int32_t index = 0; index < a.shape.nodes; index++)
            for (struct cell_node node = cell_node_at(a.shape, start, index);
                 node.lane < node.width; node.lane++)
                if (a.shape.dimension == 2)
                    geometry_map_one(&a, &node, 2, single);
                else
                    geometry_map_one(&a, &node, 3, single);
}
DEFINE_CPU_KERNEL(geometry_map);

ELSTAR_STAGE void geometry_curl(const struct geometry_arguments *arguments, bool single)
{
    const struct geometry_arguments a = *arguments;
    for (int32_t start = 0; start < a.shape.count; start += a.shape.lanes)
        for (int32_t index = 0; index < a.shape.nodes; index++)
            for (struct cell_node node = cell_node_at(a.shape, start, index);
                 node.lane < node.width; node.lane++)
                geometry_curl_one(&a, &node, single);
}
DEFINE_CPU_KERNEL(geometry_curl);
