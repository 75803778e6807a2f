/* Meshes from other projects, in $ELSTAR_SHARED/meshes or ../shared/meshes beside the sources. */
#include <glob.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "mesh/meshes.h"

static const char *collection(const char *name)
{
    const char *shared = getenv("ELSTAR_SHARED");
    const char *folder = test_format("%s/meshes", shared ? shared : test_source_path("../shared"));
    if (access(folder, R_OK) != 0)
        test_skip("there is no collection of meshes; set ELSTAR_SHARED");
    return test_format("%s/%s", folder, name);
}

static void assert_measure(const char *path, double expected)
{
    elstar_mesh *mesh = read_mesh(path, true);
    const elstar_mesh_info info = mesh_info(mesh);
    /* The determinant has degree dimension * order - 1. */
    const double measure = INTEGRATE(mesh, SPACE(mesh, .degree = 1), MEASURE,
                                     .points = (info.dimension * info.order + 1) / 2);
    assert_that(measure > expected * (1 - 1e-10) && measure < expected * (1 + 1e-10),
                "%s has measure %.15g, not %.15g", path, measure, expected);
}

static void public_meshes_give_their_measure(void **state)
{
    (void)state;
    char *rest = test_read_file(collection("public/INDEX.tsv"), NULL);
    strsep(&rest, "\n");
    int measured = 0;
    for (char *line = strsep(&rest, "\n"); line && *line; line = strsep(&rest, "\n")) {
        const char *path = collection(test_format("public/%s", strsep(&line, "\t")));
        assert_that(line, "%s has no measure in the index", path);
        assert_measure(path, strtod(line, NULL));
        measured++;
    }
    assert_true(measured > 0);
}

static void awkward_squares_have_nine_cells_and_unit_area(void **state)
{
    (void)state;
    glob_t *files = NEW(glob_t, 1);
    assert_int_equal(glob(collection("awkward/*.msh"), 0, NULL, files), 0);
    DEFER(globfree, files);
    for (size_t f = 0; f < files->gl_pathc; f++) {
        const char *path = files->gl_pathv[f];
        if (strstr(path, "boundary_only")) {
            assert_fails(elstar_mesh_read_gmsh(path, NULL, &(elstar_mesh *){NULL}),
                         ELSTAR_ERROR_MESH, "only lines were saved", "Physical Surface");
            continue;
        }
        assert_int_equal(mesh_info(read_mesh(path, true)).cell_count, 9);
        assert_measure(path, 1);
    }
}

static void periodic_meshes_are_tori(void **state)
{
    (void)state;
    elstar_mesh *square = read_mesh(collection("public/mfem_periodic-square.msh"), true);
    elstar_mesh *cube = read_mesh(collection("public/mfem_periodic-cube.msh"), true);
    assert_int_equal(mesh_info(square).boundary_side_count, 0);
    assert_int_equal(mesh_info(cube).boundary_side_count, 0);
    assert_int_equal(sample(square, 3).node_count, 12 * 12);
    assert_int_equal(sample(cube, 3).node_count, 12 * 12 * 12);
}

int main(void)
{
    TEST(public_meshes_give_their_measure);
    TEST(awkward_squares_have_nine_cells_and_unit_area);
    TEST(periodic_meshes_are_tori);
    return test_run();
}
