/* Describes a mesh's groups. */
#include <inttypes.h>

#include "mesh/mesh.h"

static elstar_status count_all(const elstar_mesh *mesh, int64_t **counts)
{
    TRY(ALLOCATE(*counts, mesh->group_count));
    for (int64_t g = 0; g < mesh->group_count; g++)
        TRY(mesh_count_members(mesh, &mesh->groups[g], &(*counts)[g]));
    return ELSTAR_OK;
}

elstar_status mesh_total_groups(elstar_mesh *mesh)
{
    SCOPED int64_t *counts = NULL;
    TRY_TOGETHER(mesh->team, count_all(mesh, &counts));
    team_reduce_integers(mesh->team, ELSTAR_REDUCE_SUM, mesh->group_count, counts);
    for (int64_t g = 0; g < mesh->group_count; g++)
        mesh->groups[g].total_count = counts[g];
    return ELSTAR_OK;
}

elstar_status elstar_mesh_describe_group(const elstar_mesh *mesh, int64_t index,
                                         elstar_group_info *info)
{
    REQUIRE_GIVEN(mesh);
    REQUIRE(index >= 0 && index < mesh->group_count,
            "the mesh has %" PRId64 " groups, so none has the index %" PRId64, mesh->group_count,
            index);
    const mesh_group *group = &mesh->groups[index];
    elstar_group_info ours = {.name = group->name,
                              .number = group->number,
                              .dimension = mesh->dimension - group->codimension,
                              .count = group->total_count};
    if (!mesh->team)
        TRY(mesh_count_members(mesh, group, &ours.count));
    return INFO_WRITE(ours, info);
}
