/* The tour of the other headers: meshes, spaces, multigrid, and advection on a periodic square. */
#include "faults/advection.h"
#include "faults/tour.h"

static elstar_mesh *visit_team(elstar_mesh *whole)
{
    elstar_team *team = NULL;
    elstar_team_info info = {.size = sizeof info};
    elstar_mesh *share = NULL;
    double value = 3;
    CALL(elstar_team_create, NEEDED(&team));
    KEEP(elstar_team_destroy, team);
    CALL(elstar_team_describe, NEEDED(team), SIZED(&info));
    CALL(elstar_team_reduce, NEEDED(team), NOT_NEGATIVE(ELSTAR_REDUCE_SUM), NOT_NEGATIVE(1),
         NEEDED(&value));
    assert_true(info.rank_count == 1 && value == 3);
    CALL(elstar_mesh_distribute, NEEDED(team), NEEDED(whole), NEEDED(&share));
    KEEP(elstar_mesh_destroy, share);
    return share;
}

static elstar_mesh *visit_meshes(void)
{
    static const double coordinates[] = {0, 1, 2};
    static const int64_t cells[] = {0, 1, 1, 2}, pair[] = {0, 2};
    elstar_mesh *line = NULL, *ring = NULL, *read = NULL, *refined = NULL;
    elstar_mesh_info info = {.size = sizeof info};
    CALL(elstar_mesh_create,
         OPTIONS(elstar_mesh_options, .dimension = POSITIVE(1), .node_count = POSITIVE(3),
                 .coordinates = NEEDED(coordinates), .cell_count = POSITIVE(2),
                 .cells = NEEDED(cells), .group_count = NOT_NEGATIVE(1),
                 .groups = NEEDED((const elstar_mesh_group *[]){SIZED(
                     ELSTAR_OPTIONS(elstar_mesh_group, .name = "end", .count = NOT_NEGATIVE(1),
                                    .cells = NEEDED(cells), .sides = (const int[]){0}))})),
         NEEDED(&line));
    KEEP(elstar_mesh_destroy, line);
    CALL(elstar_mesh_create,
         ELSTAR_OPTIONS(elstar_mesh_options, .dimension = 1, .node_count = 3,
                        .coordinates = coordinates, .cell_count = 2, .cells = cells,
                        .periodic_count = NOT_NEGATIVE(1), .periodic = NEEDED(pair)),
         &ring);
    KEEP(elstar_mesh_destroy, ring);
    const char *path = test_source_path("tests/mesh/files/blocks_41.msh");
    CALL(elstar_mesh_read_gmsh, TEXT(path),
         OPTIONAL(ELSTAR_OPTIONS(elstar_gmsh_options, .ignore_periodic = false)), NEEDED(&read));
    KEEP(elstar_mesh_destroy, read);
    elstar_mesh *joined = NULL;
    CALL(elstar_mesh_join_periodic, NEEDED(read), TEXT("cold inlet"), TEXT("7"), NEEDED(&joined));
    KEEP(elstar_mesh_destroy, joined);
    CALL(elstar_mesh_refine, NEEDED(line), NOT_NEGATIVE(1), NEEDED(&refined));
    KEEP(elstar_mesh_destroy, refined);
    CALL(elstar_mesh_describe, NEEDED(refined), SIZED(&info));
    assert_int_equal(info.cell_count, 4);
    elstar_group_info group = {.size = sizeof group};
    CALL(elstar_mesh_describe_group, NEEDED(refined), NOT_NEGATIVE(0), SIZED(&group));
    elstar_mesh *pinned = NULL;
    CALL(elstar_mesh_create,
         ELSTAR_OPTIONS(elstar_mesh_options, .dimension = 2, .shape = ELSTAR_SIMPLEX,
                        .node_count = 3, .coordinates = (const double[]){0, 0, 1, 0, 0, 1},
                        .cell_count = 1, .cells = (const int64_t[]){0, 1, 2}, .group_count = 1,
                        .groups = (const elstar_mesh_group *[]){ELSTAR_OPTIONS(
                            elstar_mesh_group, .count = 2, .corners = pair, .corner_count = 1)}),
         &pinned);
    KEEP(elstar_mesh_destroy, pinned);
    elstar_mesh *pyramid = NULL, *pieces = NULL;
    CALL(elstar_mesh_create,
         ELSTAR_OPTIONS(
             elstar_mesh_options, .dimension = 3, .shape = ELSTAR_PYRAMID, .node_count = 5,
             .coordinates = (const double[]){0, 0, 0, 1, 0, 0, 0, 1, 0, 2, 2, 0, 0, 0, 1},
             .cell_count = 1, .cells = (const int64_t[]){0, 1, 2, 3, 4}),
         &pyramid);
    KEEP(elstar_mesh_destroy, pyramid);
    CALL(elstar_mesh_refine, pyramid, 1, &pieces);
    KEEP(elstar_mesh_destroy, pieces);
    int64_t parts[4];
    CALL(elstar_mesh_cell_parts, NEEDED(refined), NEEDED(parts));
    return visit_team(refined);
}

typedef struct level {
    elstar_space *space;
    elstar_space_info info;
    elstar_operator *op;
} level;

/* A mass operator whose weight is the position, with one end constrained. */
static level visit_level(elstar_runtime *runtime, elstar_mesh *mesh, int degree, elstar_space *like)
{
    enum { MOST_NODES = 16 };
    level made = {.info.size = sizeof made.info};
    uint8_t marks[MOST_NODES] = {0};
    double coordinates[MOST_NODES];
    int64_t nodes[MOST_NODES];
    CALL(elstar_space_create, NEEDED(runtime), NEEDED(mesh),
         OPTIONS(elstar_space_options, .degree = POSITIVE(degree), .components = NOT_NEGATIVE(1),
                 .like = like, .batch_count = like ? 0 : 2),
         NEEDED(&made.space));
    KEEP(elstar_space_destroy, made.space);
    CALL(elstar_space_constrain, NEEDED(made.space), spoils("no name") ? "" : "end", 0);
    CALL(elstar_space_describe, NEEDED(made.space), SIZED(&made.info));
    assert_true(made.info.length == 4 * degree + 1 && made.info.total_constrained_count == 1);
    CALL(elstar_space_mark_boundary, NEEDED(made.space), NULL, NEEDED(marks));
    CALL(elstar_space_coordinates, NEEDED(made.space), NEEDED(coordinates));
    CALL(elstar_space_cell_nodes, NEEDED(made.space), NEEDED(nodes));

    elstar_region *cells = NULL, *ends = NULL;
    elstar_region_info region = {.size = sizeof region};
    CALL(elstar_region_create, made.space,
         OPTIONAL(ELSTAR_OPTIONS(elstar_region_options, .boundary = true,
                                 .excluded_count = NOT_NEGATIVE(1),
                                 .excluded = NEEDED((const char *[]){TEXT("end")}))),
         &ends);
    KEEP(elstar_region_destroy, ends);
    CALL(elstar_region_describe, NEEDED(ends), SIZED(&region));
    assert_int_equal(region.element_count, 1);
    CALL(elstar_region_create, NEEDED(made.space), NULL, NEEDED(&cells));
    KEEP(elstar_region_destroy, cells);
    assert_ok(elstar_operator_create(tour_qfunction(runtime, "mass"), &made.op));
    KEEP(elstar_operator_destroy, made.op);
    CALL(elstar_region_add_input, NEEDED(cells), NEEDED(made.op), ELSTAR_SPACE_VALUE, NULL, NULL);
    CALL(elstar_region_add_input, cells, made.op, ELSTAR_POINT_POSITION, NULL, NULL);
    CALL(elstar_region_add_output, NEEDED(cells), NEEDED(made.op), ELSTAR_SPACE_VALUE, NULL, NULL);
    return made;
}

static void count_node(void *count, const elstar_node_view *view)
{
    *(int *)count += view->constrained[0];
}

/* The point is just outside, so that both passes of the search run. */
static void visit_probe(elstar_mesh *mesh, elstar_space *space)
{
    static const double point[] = {0.3, 1.001};
    elstar_space_info info = {.size = sizeof info};
    elstar_probe *probe = NULL;
    double values[2] = {0};
    assert_ok(elstar_space_describe(space, &info));
    elstar_vector *u = tour_vector(info.layout, 3);
    CALL(elstar_probe_create, NEEDED(mesh), NOT_NEGATIVE(1), NEEDED(&point[0]), NEEDED(&probe));
    KEEP(elstar_probe_destroy, probe);
    CALL(elstar_probe_read, NEEDED(probe), NEEDED(space), NEEDED(u), values, NULL);
    assert_true(values[0] == 3 && values[1] == 3);
}

static void shear(void *data, double *point)
{
    (void)data;
    point[1] += point[0];
}

/* One corner of the parallelogram is also held along x. */
static void visit_roller(elstar_runtime *runtime)
{
    elstar_mesh *mesh = NULL;
    elstar_space *space = NULL;
    elstar_space_info info = {.size = sizeof info};
    assert_ok(elstar_mesh_create_box(
        ELSTAR_OPTIONS(elstar_box_options, .dimension = 2, .cells = {1, 1}, .map = shear), &mesh));
    KEEP(elstar_mesh_destroy, mesh);
    assert_ok(elstar_space_create(
        runtime, mesh, ELSTAR_OPTIONS(elstar_space_options, .degree = 1, .kind = ELSTAR_VECTOR),
        &space));
    KEEP(elstar_space_destroy, space);
    CALL(elstar_space_constrain, space, "ymin", ELSTAR_NORMAL_COMPONENT);
    CALL(elstar_space_constrain, space, "xmin", 0);
    assert_ok(elstar_space_describe(space, &info));
    assert_int_equal(info.total_constrained_count, 4);
}

/* A displacement of two squares that is clamped at both ends. */
static void visit_solid(elstar_runtime *runtime)
{
    enum { NODES = 6 };
    static const char *const ends[] = {"xmin", "xmax"};
    elstar_mesh *mesh = NULL;
    elstar_space *space = NULL, *broken = NULL;
    assert_ok(elstar_mesh_create_box(
        ELSTAR_OPTIONS(elstar_box_options, .dimension = 2, .cells = {2, 1}), &mesh));
    KEEP(elstar_mesh_destroy, mesh);
    CALL(elstar_space_create, runtime, mesh,
         ELSTAR_OPTIONS(elstar_space_options, .degree = 1, .kind = NOT_NEGATIVE(ELSTAR_VECTOR)),
         &space);
    KEEP(elstar_space_destroy, space);
    CALL(elstar_space_create, runtime, mesh,
         ELSTAR_OPTIONS(elstar_space_options, .degree = 1, .like = space,
                        .separate_count = NOT_NEGATIVE(1),
                        .separate = NEEDED((const char *[]){NULL})),
         &broken);
    KEEP(elstar_space_destroy, broken);
    CALL(elstar_space_constrain_groups, NEEDED(space), NOT_NEGATIVE(2), NEEDED(&ends[0]),
         ELSTAR_ALL_COMPONENTS);
    CALL(elstar_space_check_supports, NEEDED(space));
    int indices[NODES], held = 0;
    int64_t bodies[NODES], body_count = 0;
    CALL(elstar_space_node_groups, NEEDED(space), NOT_NEGATIVE(2), NEEDED(&ends[0]),
         NEEDED(indices));
    CALL(elstar_space_node_bodies, NEEDED(space), NEEDED(&body_count), bodies);
    CALL_AFTER(held = 0, elstar_space_visit_nodes, NEEDED(space), true, NOT_NEGATIVE(2),
               NEEDED(&ends[0]), NEEDED(count_node), &held);
    assert_true(body_count == 1 && held == 4);
    visit_probe(mesh, space);
    visit_roller(runtime);

    elstar_region *sides = NULL;
    elstar_operator *op = NULL;
    CALL(elstar_region_create, space,
         ELSTAR_OPTIONS(elstar_region_options, .boundary = true, .group_count = NOT_NEGATIVE(2),
                        .groups = NEEDED(&ends[0])),
         &sides);
    KEEP(elstar_region_destroy, sides);
    CALL(elstar_region_element_groups, NEEDED(sides), NEEDED(indices));
    assert_true(indices[0] == 0 && indices[1] == 1);
    assert_ok(elstar_operator_create(tour_qfunction(runtime, "mass"), &op));
    KEEP(elstar_operator_destroy, op);
    CALL(elstar_region_add_constants, NEEDED(sides), NEEDED(op), POSITIVE(1),
         NEEDED(((const double[]){2, 3})));
}

static void visit_multigrid(level fine, level coarse)
{
    elstar_vector *b = tour_vector(fine.info.layout, 1), *x = tour_vector(fine.info.layout, 0);
    elstar_vector *few = tour_vector(coarse.info.layout, 1);
    elstar_transfer *transfer = NULL;
    CALL(elstar_transfer_create_between, NEEDED(coarse.space), NEEDED(fine.space),
         NEEDED(&transfer));
    KEEP(elstar_transfer_destroy, transfer);
    CALL(elstar_transfer_apply, NEEDED(transfer), NEEDED(few), NEEDED(x));
    assert_sum(x, 7.5); /* the constrained end is 0, and the node beside it 1/2 */
    CALL(elstar_transfer_apply_transpose, NEEDED(transfer), NEEDED(b), NEEDED(few));
    assert_sum(few, 7.5);

    elstar_chebyshev *chebyshev = NULL;
    elstar_chebyshev_info info = {.size = sizeof info};
    CALL(elstar_chebyshev_create,
         OPTIONS(elstar_chebyshev_options, .op = NEEDED(fine.op), .degree = NOT_NEGATIVE(2)),
         NEEDED(&chebyshev));
    KEEP(elstar_chebyshev_destroy, chebyshev);
    CALL(elstar_chebyshev_describe, NEEDED(chebyshev), SIZED(&info));
    CALL(elstar_chebyshev_apply, NEEDED(chebyshev), NEEDED(b), NEEDED(x));
    const double from_zero = tour_sum(x);
    CALL_AFTER(FILL(x, 0), elstar_chebyshev_smooth, NEEDED(chebyshev), NEEDED(b), NEEDED(x));
    assert_sum(x, from_zero);
    elstar_map *map = NULL;
    CALL(elstar_map_from_chebyshev, NEEDED(chebyshev), NEEDED(&map));
    assert_ok(elstar_map_apply(tour_keep_map(map), b, x));
    assert_sum(x, from_zero);

    elstar_multigrid *multigrid = NULL;
    CALL(elstar_multigrid_create,
         OPTIONS(elstar_multigrid_options, .level_count = POSITIVE(2),
                 .operators = NEEDED(((elstar_operator *[]){NEEDED(fine.op), NEEDED(coarse.op)})),
                 .transfers = NEEDED((elstar_transfer *[]){NEEDED(transfer)})),
         NEEDED(&multigrid));
    KEEP(elstar_multigrid_destroy, multigrid);
    CALL(elstar_multigrid_describe_level, NEEDED(multigrid), NOT_NEGATIVE(0), SIZED(&info));
    CALL(elstar_multigrid_apply, NEEDED(multigrid), NEEDED(b), NEEDED(x));
    const double repeated = tour_sum(x);
    CALL(elstar_map_from_multigrid, NEEDED(multigrid), NEEDED(&map));
    assert_ok(elstar_map_apply(tour_keep_map(map), b, x));
    assert_sum(x, repeated);
}

static elstar_vector *cell_array(elstar_partition *cells, int nodes, int components)
{
    elstar_restriction *strided = NULL;
    elstar_layout *layout = NULL;
    assert_ok(elstar_restriction_create_strided(cells,
                                                ELSTAR_OPTIONS(elstar_strided_options,
                                                               .nodes_per_element = nodes,
                                                               .components = components),
                                                &strided));
    KEEP(elstar_restriction_destroy, strided);
    assert_ok(elstar_restriction_layout(strided, &layout));
    return tour_vector(layout, 1);
}

/* Fluxes that are the same everywhere give terms that cancel in each cell. */
static void visit_split_form(const elstar_dg_info *info)
{
    elstar_vector *result = cell_array(info->cells, ADVECTION_NODES, 1);
    CALL(elstar_geometry_compute,
         OPTIONS(elstar_geometry_options, .cells = NEEDED(info->cells), .dimension = POSITIVE(2),
                 .degree = POSITIVE(1), .mass = result),
         NEEDED(info->coordinates));
    assert_sum(result, 1);
    elstar_split_form *form = NULL;
    CALL(elstar_split_form_create, NEEDED(info->cells),
         OPTIONS(elstar_split_form_options, .dimension = POSITIVE(2), .degree = POSITIVE(1)),
         NEEDED(&form));
    KEEP(elstar_split_form_destroy, form);
    elstar_vector *along = cell_array(info->cells, ADVECTION_NODES, 4);
    elstar_vector *by_axis = cell_array(info->cells, ADVECTION_NODES, 8);
    elstar_vector *on_sides = cell_array(info->cells, 2, 4);
    CALL(elstar_split_form_divergence, NEEDED(form), NEEDED(along), NEEDED(result));
    assert_sum(result, 0);
    CALL(elstar_split_form_mapped_divergence, NEEDED(form), NEEDED(by_axis), NEEDED(info->metrics),
         NEEDED(info->inverse_jacobian), NEEDED(result));
    assert_sum(result, 0);
    CALL(elstar_split_form_surface, NEEDED(form), NEEDED(on_sides), NULL, NEEDED(result));
    CALL(elstar_split_form_surface_add, NEEDED(form), NEEDED(on_sides), NULL, NEEDED(result));
    assert_sum(result, 0);
}

/* u is 2 everywhere. */
static void visit_dg_measurements(elstar_dg *dg, elstar_qfunction *nothing, elstar_vector *u)
{
    elstar_dg_probes *probes = NULL;
    double integral = 1, flux = 1, value = 1, point[] = {0.3, 0.6};
    CALL(elstar_dg_probes_create, NEEDED(dg), POSITIVE(1), NEEDED(point), NEEDED(&probes));
    KEEP(elstar_dg_probes_destroy, probes);
    CALL(elstar_dg_measure, NEEDED(dg),
         SIZED(ELSTAR_OPTIONS(elstar_dg_measurements, .integrand = NEEDED(nothing),
                              .integral_count = POSITIVE(1), .integrals = NEEDED(&integral),
                              .boundary_fluxes = &flux, .probes = NEEDED(probes),
                              .probe_values = NEEDED(&value))),
         0, NEEDED(u));
    assert_near(integral, 0, 0);
    assert_near(flux, 0, 0);
    assert_near(value, 2, 1e-12);
}

static void visit_dg(elstar_runtime *runtime)
{
    static const char *const sides[] = {"ymin"};
    elstar_mesh *mesh = NULL;
    elstar_dg *dg = NULL;
    elstar_dg_info info = {.size = sizeof info};
    elstar_qfunction *flux = tour_qfunction(runtime, "flux");
    elstar_qfunction *nothing = tour_qfunction(runtime, "no_flux");
    CALL(elstar_mesh_create_box,
         OPTIONS(elstar_box_options, .dimension = POSITIVE(2), .cells = {POSITIVE(2), 2},
                 .periodic = {true, false}),
         NEEDED(&mesh));
    KEEP(elstar_mesh_destroy, mesh);
    CALL(elstar_dg_create, NEEDED(runtime), NEEDED(mesh),
         OPTIONS(elstar_dg_options, .degree = POSITIVE(1), .batch_count = NOT_NEGATIVE(2),
                 .law = OPTIONS(elstar_law, .variables = POSITIVE(1), .fields = NOT_NEGATIVE(1),
                                .volume_flux = NEEDED(flux), .boundary_flux = NEEDED(nothing)),
                 .boundary_count = NOT_NEGATIVE(1), .boundaries = NEEDED(sides)),
         NEEDED(&dg));
    KEEP(elstar_dg_destroy, dg);
    CALL(elstar_dg_describe, NEEDED(dg), SIZED(&info));
    elstar_vector *u = tour_vector(info.layout, 2), *other = tour_vector(info.layout, 1);
    elstar_vector *fields = tour_vector(info.field_layout, 0);
    CALL(elstar_dg_set_fields, NEEDED(dg), NEEDED(fields));
    CALL(elstar_dg_apply, NEEDED(dg), 0, NEEDED(u), NEEDED(other));
    assert_sum(other, 0);
    elstar_clock clock = {.size = sizeof clock}, read = clock;
    double outflow = 1;
    CALL_AFTER((FILL(u, 2), clock = read), elstar_dg_advance, NEEDED(dg),
               OPTIONS(elstar_advance_options, .final_time = 0.25, .step = POSITIVE(0.125),
                       .measurements =
                           ELSTAR_OPTIONS(elstar_dg_measurements, .boundary_fluxes = &outflow)),
               NEEDED(u), SIZED(&clock));
    assert_near(outflow, 0, 0);
    visit_dg_measurements(dg, nothing, u);
    CALL(elstar_dg_write_checkpoint, NEEDED(dg), TEXT(tour_path()), NULL, NEEDED(u), SIZED(&clock));
    CALL(elstar_dg_read_checkpoint_clock, TEXT(tour_path()), SIZED(&read));
    assert_int_equal(read.steps, 2);
    read.steps = 0;
    CALL(elstar_dg_read_checkpoint, NEEDED(dg), TEXT(tour_path()), NULL, NEEDED(other),
         SIZED(&read));
    assert_int_equal(read.steps, 2);
    assert_sum(other, 2.0 * (double)info.length);
    CALL(elstar_dg_write_vtu, NEEDED(dg), TEXT("/dev/null"), NOT_NEGATIVE(1),
         NEEDED((const elstar_dg_output_field *[]){
             OPTIONS(elstar_dg_output_field, .name = NEEDED("u"), .vector = NEEDED(u))}));
    visit_split_form(&info);
}

void tour_upper_level(elstar_runtime *runtime)
{
    elstar_mesh *mesh = visit_meshes();
    const level fine = visit_level(runtime, mesh, 2, NULL);
    visit_multigrid(fine, visit_level(runtime, mesh, 1, fine.space));
    tour_solvers(fine.op, fine.space, fine.info.layout);
    elstar_vector *u = tour_vector(fine.info.layout, 1);
    CALL(elstar_mesh_write_vtu, NEEDED(mesh), TEXT("/dev/null"), NOT_NEGATIVE(1),
         NEEDED((const elstar_output_field *[]){OPTIONS(elstar_output_field, .name = NEEDED("u"),
                                                        .space = NEEDED(fine.space),
                                                        .vector = NEEDED(u))}));
    visit_solid(runtime);
    visit_dg(runtime);
}
