/* Any bytes are a mesh that can be refined and written, or are refused with the file's name. */
#include <elstar.h>
#include <string.h>

#include "faults/fuzz.h"

const char *const fuzz_inputs[] = {"tests/mesh/files/*.msh", "tests/faults/inputs/gmsh/*", NULL};

static void use(elstar_mesh *mesh)
{
    elstar_mesh_info info = {.size = sizeof info}, finer = {.size = sizeof finer};
    INSIST(elstar_mesh_describe(mesh, &info) == ELSTAR_OK);
    INSIST(info.cell_count > 0 && info.part_count > 0 && info.part_count <= info.cell_count);
    INSIST(info.dimension >= 1 && info.dimension <= info.axes && info.axes <= 3);
    if (info.order > 2) /* the rest would take most of the time */
        return;
    INSIST(elstar_mesh_write_vtu(mesh, "/dev/null", 0, NULL) == ELSTAR_OK);
    elstar_mesh *refined = NULL;
    const elstar_status status = elstar_mesh_refine(mesh, 1, &refined);
    INSIST(status == ELSTAR_OK || status == ELSTAR_ERROR_MESH);
    if (status == ELSTAR_OK) {
        INSIST(elstar_mesh_describe(refined, &finer) == ELSTAR_OK);
        /* A pyramid has ten children. */
        INSIST(finer.cell_count ==
               (info.cell_count << info.dimension) + 2 * info.shape_counts[ELSTAR_PYRAMID]);
    }
    elstar_mesh_destroy(refined);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t bytes)
{
    const char *path = fuzz_file(data, bytes);
    elstar_mesh *mesh = NULL;
    const elstar_status status = elstar_mesh_read_gmsh(path, NULL, &mesh);
    if (status == ELSTAR_OK)
        use(mesh);
    else
        INSIST(status == ELSTAR_ERROR_MESH && !mesh && strstr(elstar_error_message(), path));
    elstar_mesh_destroy(mesh);
    return 0;
}
