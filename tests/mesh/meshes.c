/* Meshes and spaces that end with the case, and what the tests ask of them. */
#include "mesh/meshes.h"

elstar_mesh *make_box(const elstar_box_options *options)
{
    elstar_mesh *mesh = NULL;
    assert_ok(elstar_mesh_create_box(options, &mesh));
    DEFER(elstar_mesh_destroy, mesh);
    return mesh;
}

elstar_mesh *make_mesh(const elstar_mesh_options *options)
{
    elstar_mesh *mesh = NULL;
    assert_ok(elstar_mesh_create(options, &mesh));
    DEFER(elstar_mesh_destroy, mesh);
    return mesh;
}

elstar_mesh *read_mesh(const char *path, bool periodic)
{
    elstar_mesh *mesh = NULL;
    assert_ok(elstar_mesh_read_gmsh(
        path, ELSTAR_OPTIONS(elstar_gmsh_options, .ignore_periodic = !periodic), &mesh));
    DEFER(elstar_mesh_destroy, mesh);
    return mesh;
}

elstar_mesh *refine(elstar_mesh *mesh, int times)
{
    elstar_mesh *refined = NULL;
    assert_ok(elstar_mesh_refine(mesh, times, &refined));
    DEFER(elstar_mesh_destroy, refined);
    return refined;
}

elstar_space *make_space(elstar_mesh *mesh, const elstar_space_options *options)
{
    elstar_space *space = NULL;
    assert_ok(elstar_space_create(test_runtime(NULL), mesh, options, &space));
    DEFER(elstar_space_destroy, space);
    return space;
}

elstar_region *make_region(elstar_space *space, const elstar_region_options *options)
{
    elstar_region *region = NULL;
    assert_ok(elstar_region_create(space, options, &region));
    DEFER(elstar_region_destroy, region);
    return region;
}

elstar_vector *make_vector(const elstar_space *space)
{
    elstar_vector *vector = NULL;
    assert_ok(elstar_vector_create(space_info(space).layout, &vector));
    DEFER(elstar_vector_destroy, vector);
    return vector;
}

void test_add_on_cell_types(CMUnitTestFunction function, const char *name)
{
    static const cell_type types[] = {{"triangles", ELSTAR_SIMPLEX, 2, 3, 2},
                                      {"tetrahedra", ELSTAR_SIMPLEX, 3, 4, 6},
                                      {"prisms", ELSTAR_PRISM, 3, 6, 2}};
    for (int i = 0; i < COUNT(types); i++)
        test_add(function, &types[i], sizeof types[i], "%s %s", name, types[i].name);
}

const char *fixture(const char *name)
{
    return test_source_path(test_format("tests/mesh/files/%s", name));
}

elstar_mesh_info mesh_info(const elstar_mesh *mesh)
{
    elstar_mesh_info info = {.size = sizeof info};
    assert_ok(elstar_mesh_describe(mesh, &info));
    return info;
}

elstar_space_info space_info(const elstar_space *space)
{
    elstar_space_info info = {.size = sizeof info};
    assert_ok(elstar_space_describe(space, &info));
    return info;
}

elstar_region_info region_info(const elstar_region *region)
{
    elstar_region_info info = {.size = sizeof info};
    assert_ok(elstar_region_describe(region, &info));
    return info;
}

int64_t element_count(const elstar_region *region)
{
    return region_info(region).element_count;
}

sampling sample(elstar_mesh *mesh, int degree)
{
    sampling result = {.space = SPACE(mesh, .degree = degree),
                       .dimension = mesh_info(mesh).dimension,
                       .axes = mesh_info(mesh).axes,
                       .cell_count = mesh_info(mesh).cell_count};
    result.nodes_per_cell = space_info(result.space).nodes_per_cell;
    result.node_count = space_info(result.space).node_count;
    double *coordinates = NEW(double, result.node_count *result.axes);
    int64_t *nodes = NEW(int64_t, result.cell_count * result.nodes_per_cell);
    assert_ok(elstar_space_coordinates(result.space, coordinates));
    assert_ok(elstar_space_cell_nodes(result.space, nodes));
    result.coordinates = coordinates;
    result.nodes = nodes;
    return result;
}

const double *sample_point(const sampling *nodes, int64_t cell, int node)
{
    const int64_t index = nodes->nodes[cell * nodes->nodes_per_cell + node];
    assert_in_range(index, 0, nodes->node_count - 1);
    return &nodes->coordinates[index * nodes->axes];
}

void unit_point(int dimension, int degree, int node, double *xi)
{
    static double points[ELSTAR_MAX_NODES][ELSTAR_MAX_NODES];
    if (points[degree][0] == 0)
        assert_ok(elstar_rule_evaluate(ELSTAR_GAUSS_LOBATTO, degree + 1, points[degree], NULL));
    for (int d = 0; d < 3; d++, node /= degree + 1)
        xi[d] = d < dimension ? (1 + points[degree][node % (degree + 1)]) / 2 : 0;
}

void assert_group_on_plane(const sampling *nodes, const char *group, int64_t count, int axis,
                           double coordinate)
{
    uint8_t *marks = NEW(uint8_t, nodes->node_count);
    assert_ok(elstar_space_mark_boundary(nodes->space, group, marks));
    int64_t marked = 0;
    for (int64_t node = 0; node < nodes->node_count; node++) {
        marked += marks[node];
        if (marks[node])
            assert_near(nodes->coordinates[node * nodes->axes + axis], coordinate, 1e-14);
    }
    assert_int_equal(marked, count);
}

elstar_operator *make_operator(const char *name, const char *source, const void *context,
                               size_t bytes)
{
    elstar_qfunction *qfunction = NULL;
    assert_ok(elstar_qfunction_create(
        test_runtime(NULL),
        ELSTAR_OPTIONS(elstar_qfunction_options, .name = name, .source = source), &qfunction));
    DEFER(elstar_qfunction_destroy, qfunction);
    if (context)
        assert_ok(elstar_qfunction_set_context(qfunction, context, bytes));
    elstar_operator *op = NULL;
    assert_ok(elstar_operator_create(qfunction, &op));
    DEFER(elstar_operator_destroy, op);
    return op;
}

double integrate(elstar_mesh *mesh, elstar_space *space, const elstar_region_options *options,
                 integrand what)
{
    const elstar_mesh_info info = mesh_info(mesh);
    const char *source = test_format("#define AXES %d\n#define DIRECTIONS %d\n%s", info.axes,
                                     info.dimension - options->boundary,
                                     test_read_file(fixture("integrand.h"), NULL));
    const elstar_region_info region = region_info(make_region(space, options));
    elstar_operator *terms[ELSTAR_MAX_SHAPES], *op = NULL;
    for (int b = 0; b < region.block_count; b++) {
        elstar_region *block = region.blocks[b];
        terms[b] = make_operator("integrand", source, &(int){what}, sizeof(int));
        assert_ok(elstar_region_add_input(block, terms[b], ELSTAR_POINT_WEIGHT, NULL, NULL));
        assert_ok(elstar_region_add_input(block, terms[b], ELSTAR_POINT_POSITION, NULL, NULL));
        assert_ok(elstar_region_add_input(block, terms[b], ELSTAR_POINT_JACOBIAN, NULL, NULL));
        assert_ok(elstar_region_add_output(block, terms[b], ELSTAR_SPACE_VALUE, NULL, NULL));
    }
    assert_ok(elstar_operator_create_sum(test_runtime(NULL), region.block_count, terms, &op));
    DEFER(elstar_operator_destroy, op);
    /* The basis functions sum to 1. */
    elstar_vector *weighted = make_vector(space);
    double sum = 0;
    assert_ok(elstar_operator_apply(op, NULL, weighted));
    assert_ok(elstar_vector_sum(weighted, &sum));
    return sum;
}
