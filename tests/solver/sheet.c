/* Diffusion or plane strain on a rectangle. */
#include "solver/sheet.h"

#include <math.h>

ELSTAR_EMBED(sheet_source, "solver/sheet_qfunctions.h");

/* On several ranks, the devices of the first case serve all. */
static void find_runtime(sheet *made)
{
    static elstar_team *team;
    static elstar_runtime *shared;
    elstar_team_info info = {.size = sizeof info};
    if (!team) {
        assert_ok(elstar_team_create(&team));
        test_defer_to_exit((void (*)(void *))elstar_team_destroy, team);
    }
    assert_ok(elstar_team_describe(team, &info));
    if (info.rank_count > 1 && !shared) {
        assert_ok(elstar_runtime_create(
            ELSTAR_OPTIONS(elstar_runtime_options, .devices = made->devices, .team = team),
            &shared));
        test_defer_to_exit((void (*)(void *))elstar_runtime_destroy, shared);
    }
    made->team = team;
    made->runtime = shared ? shared : test_runtime(made->devices);
}

static double profile(double epsilon, double t)
{
    return t <= 0.5 ? (2 - epsilon) * t : 1 + epsilon * (t - 1);
}

/* Kershaw's map, which moves between two profiles in each sixth of the width. */
static void bend(void *epsilon, double *point)
{
    static const double blends[] = {0, 0, 1, 0.5, 0, 1, 1};
    const int k = (int)fmin(6 * point[0], 5);
    const double blend = blends[k] + (blends[k + 1] - blends[k]) * (6 * point[0] - k);
    point[1] = (1 - blend) * (1 - profile(*(double *)epsilon, 1 - point[1])) +
               blend * profile(*(double *)epsilon, point[1]);
}

static void constrain(const sheet *made)
{
    if (made->support == HELD_AROUND || made->support == HELD_LEFT)
        assert_ok(elstar_space_constrain(made->space, made->support == HELD_LEFT ? "xmin" : NULL,
                                         ELSTAR_ALL_COMPONENTS));
    for (int c = 0; made->support == ON_ROLLERS && c < 2; c++)
        assert_ok(elstar_space_constrain(made->space, c ? "ymin" : "xmin", c));
}

static void create_space(sheet *made)
{
    const bool periodic = made->support == ON_A_TORUS;
    assert_ok(elstar_mesh_create_box(
        ELSTAR_OPTIONS(elstar_box_options, .dimension = 2,
                       .cells = {made->cells, made->rows ? made->rows : made->cells},
                       .upper = {1, made->height}, .periodic = {periodic, periodic},
                       .map = made->kershaw > 0 ? bend : NULL, .data = &made->kershaw,
                       .shape = made->shape, .team = made->team),
        &made->mesh));
    DEFER(elstar_mesh_destroy, made->mesh);
    assert_ok(elstar_space_create(
        made->runtime, made->mesh,
        ELSTAR_OPTIONS(elstar_space_options, .degree = made->degree, .precision = made->precision,
                       .kind = made->elastic ? ELSTAR_VECTOR : ELSTAR_SCALARS,
                       .ordering = made->ordering, .keep_numbering = made->keep_numbering,
                       .batch_count = made->batch_count),
        &made->space));
    DEFER(elstar_space_destroy, made->space);
    constrain(made);
    elstar_space_info info = {.size = sizeof info};
    assert_ok(elstar_space_describe(made->space, &info));
    made->layout = info.layout;
    made->length = info.length;
    made->node_count = info.node_count;
    made->coordinates = NEW(double, 2 * info.node_count);
    assert_ok(elstar_space_coordinates(made->space, made->coordinates));
}

static double *cell_coefficients(const sheet *made, int64_t cell_count)
{
    elstar_space_info info = {.size = sizeof info};
    assert_ok(elstar_space_describe(made->space, &info));
    int64_t *nodes = NEW(int64_t, (cell_count * info.nodes_per_cell));
    double *values = NEW(double, cell_count);
    assert_ok(elstar_space_cell_nodes(made->space, nodes));
    for (int64_t cell = 0; cell < cell_count; cell++) {
        double centre[2] = {0};
        for (int64_t k = 0; k < 2 * (int64_t)info.nodes_per_cell; k++)
            centre[k % 2] +=
                made->coordinates[2 * nodes[cell * info.nodes_per_cell + k / 2] + k % 2] /
                info.nodes_per_cell;
        const bool on_island = (int)(5 * centre[0]) % 2 && (int)(5 * centre[1]) % 2;
        values[cell] = on_island && made->jump != 0 ? made->jump : 1;
    }
    return values;
}

static void add_coefficient(sheet *made, elstar_region *cells)
{
    elstar_region_info info = {.size = sizeof info};
    elstar_restriction *at_points = NULL;
    elstar_layout *layout = made->layout;
    assert_ok(elstar_region_describe(cells, &info));
    if (made->coefficient == BY_CELL || made->coefficient == BY_CONTEXT) {
        assert_ok(elstar_region_add_constants(cells, made->op, 1,
                                              cell_coefficients(made, info.element_count)));
        return;
    }
    if (made->coefficient == BY_POINT) {
        assert_ok(elstar_restriction_create_strided(
            info.elements,
            ELSTAR_OPTIONS(elstar_strided_options, .nodes_per_element = info.points_per_element),
            &at_points));
        DEFER(elstar_restriction_destroy, at_points);
        assert_ok(elstar_restriction_layout(at_points, &layout));
    }
    assert_ok(elstar_vector_create(layout, &made->passive));
    DEFER(elstar_vector_destroy, made->passive);
    if (at_points)
        assert_ok(elstar_operator_add_input(
            made->op,
            ELSTAR_OPTIONS(elstar_field, .restriction = at_points, .vector = made->passive)));
    else
        assert_ok(
            elstar_region_add_input(cells, made->op, ELSTAR_SPACE_VALUE, NULL, made->passive));
}

static void create_operator(sheet *made)
{
    const char *source = test_format(
        "%s%s\n%s",
        made->coefficient == BY_CONTEXT ? "#define COEFFICIENT *(const double *)context\n" : "",
        made->prelude ? made->prelude : "", sheet_source);
    elstar_region *cells = NULL;
    assert_ok(elstar_qfunction_create(made->runtime,
                                      ELSTAR_OPTIONS(elstar_qfunction_options, .source = source,
                                                     .name = made->elastic ? "strain" : "conduct"),
                                      &made->qfunction));
    DEFER(elstar_qfunction_destroy, made->qfunction);
    /* The points of multigrid's levels, whose kernels it then shares. */
    assert_ok(elstar_region_create(
        made->space, ELSTAR_OPTIONS(elstar_region_options, .points = made->degree + 1), &cells));
    DEFER(elstar_region_destroy, cells);
    assert_ok(elstar_operator_create(made->qfunction, &made->op));
    DEFER(elstar_operator_destroy, made->op);
    /* Few cases use these, and staged operators take less time to compile. */
    if (made->coefficient != BY_CELL || made->prelude || made->shape != ELSTAR_TENSOR)
        assert_ok(elstar_operator_set_graph(made->op, ELSTAR_GRAPH_STAGED));
    assert_ok(elstar_region_add_input(cells, made->op, ELSTAR_POINT_WEIGHT, NULL, NULL));
    assert_ok(elstar_region_add_input(cells, made->op, ELSTAR_POINT_JACOBIAN, NULL, NULL));
    add_coefficient(made, cells);
    assert_ok(elstar_region_add_input(cells, made->op, ELSTAR_SPACE_GRADIENT, NULL, NULL));
    assert_ok(elstar_region_add_output(cells, made->op, ELSTAR_SPACE_GRADIENT, NULL, NULL));
}

const sheet *sheet_create(sheet options)
{
    sheet *made = NEW(sheet, 1);
    *made = options;
    made->height = made->height > 0 ? made->height : 1;
    find_runtime(made);
    create_space(made);
    create_operator(made);
    sheet_set_coefficient(made, 1);
    return made;
}

void sheet_set_coefficient(const sheet *self, double value)
{
    if (self->passive)
        assert_ok(elstar_vector_fill(self->passive, value));
    if (self->coefficient == BY_CONTEXT)
        assert_ok(elstar_qfunction_set_context(self->qfunction, &value, sizeof value));
}

int64_t sheet_entry(const sheet *self, int64_t node, int component)
{
    return self->ordering == ELSTAR_BLOCKED ? node + component * self->node_count
                                            : node * (1 + self->elastic) + component;
}

elstar_vector *sheet_zeros(const sheet *self)
{
    elstar_vector *vector = NULL;
    assert_ok(elstar_vector_create(self->layout, &vector));
    DEFER(elstar_vector_destroy, vector);
    assert_ok(elstar_vector_fill(vector, 0));
    return vector;
}

elstar_vector *sheet_noise(const sheet *self)
{
    elstar_vector *vector = sheet_zeros(self);
    assert_ok(elstar_vector_write(vector, self->length, test_random_array(self->length)));
    return vector;
}

double *sheet_read(const sheet *self, elstar_vector *vector)
{
    double *values = NEW(double, self->length);
    assert_ok(elstar_vector_read(vector, self->length, values));
    return values;
}

double dot(elstar_vector *x, elstar_vector *y)
{
    double product = 0;
    assert_ok(elstar_vector_dot(x, y, &product));
    return product;
}

/* It vanishes on the sides that may be held, so that the load is smooth too. */
task sheet_task(const sheet *self)
{
    const task made = {self, sheet_zeros(self), sheet_zeros(self), sheet_zeros(self)};
    double *values = NEW(double, self->length);
    for (int64_t node = 0; node < self->node_count; node++) {
        const double x = self->coordinates[2 * node];
        const double y = self->coordinates[2 * node + 1] / self->height;
        const double shape = self->support == HELD_LEFT ? x * x : sin(M_PI * x) * sin(M_PI * y);
        for (int c = 0; c <= self->elastic; c++)
            values[sheet_entry(self, node, c)] = shape * (c + exp(x - y) + 1e-4 * test_random());
    }
    assert_ok(elstar_vector_write(made.solution, self->length, values));
    assert_ok(elstar_operator_apply(self->op, made.solution, made.b));
    return made;
}

void assert_solved(task solved, double tolerance)
{
    const sheet *self = solved.sheet;
    elstar_vector *error = sheet_zeros(self), *force = sheet_zeros(self);
    assert_ok(elstar_vector_copy(solved.x, error));
    assert_ok(elstar_vector_axpby(-1, solved.solution, 1, error));
    assert_ok(elstar_operator_apply(self->op, error, force));
    assert_near(sqrt(dot(force, force) / dot(solved.b, solved.b)), 0, tolerance);
    /* What has no energy may be anything of a size that costs no digits. */
    assert_near(sqrt(dot(error, error) / dot(solved.solution, solved.solution)), 0,
                self->support >= FLOATING ? 100 : tolerance);
}

int64_t iterations_with(const sheet *self, elstar_multigrid *multigrid)
{
    const bool single = self->precision == ELSTAR_SINGLE;
    const task given = sheet_task(self);
    elstar_cg_result result = {.size = sizeof result};
    elstar_map *cycle = NULL;
    assert_ok(elstar_map_from_multigrid(multigrid, &cycle));
    DEFER(elstar_map_destroy, cycle);
    assert_ok(
        elstar_cg_solve(ELSTAR_OPTIONS(elstar_cg_options, .op = self->op, .preconditioner = cycle,
                                       .max_iterations = 500, .tolerance = single ? 1e-5 : 1e-9),
                        given.b, given.x, &result));
    assert_solved(given, single ? 1e-3 : 1e-6);
    return result.iterations;
}

elstar_multigrid_info multigrid_info(const elstar_multigrid *multigrid)
{
    elstar_multigrid_info info = {.size = sizeof info};
    assert_ok(elstar_multigrid_describe(multigrid, &info));
    return info;
}
