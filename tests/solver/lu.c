/* The LU factor, on Oseen's equations with Taylor and Hood's elements in one scalar layout.
 * tests/ranks/multigrid.c also runs these cases on several ranks. */
#include <math.h>
#include <unistd.h>

#include "solver/lu.h"
#include "solver/sheet.h"

ELSTAR_EMBED(oseen_source, "solver/lu_qfunction.h");

/* A square of cells, of which each rank has some rows. A vector is [u][v][p], each row by row. */
typedef struct flow {
    int cells;
    bool outlet; /* on the right. Without it, a constant pressure is free. */
    double viscosity, wind, mass_unit;
    elstar_precision precision;

    const sheet *host; /* for its team and runtime */
    int first_row, rows;
    int64_t velocities, length; /* the nodes of one component, and all entries */
    int64_t *numbers;           /* [entry], over all ranks */
    elstar_layout *layout;
    elstar_operator *op;
} flow;

static int64_t count_nodes(const flow *self, int degree)
{
    return self->rows ? (int64_t)(degree * self->cells + 1) * (degree * self->rows + 1) : 0;
}

/* Writes each cell's nodes of a field that begins at entry `first`, `step` items apart. */
static int64_t *list_nodes(const flow *self, int degree, int64_t first, int step, int64_t *nodes)
{
    const int side = degree + 1, width = degree * self->cells + 1;
    for (int cell = 0; cell < self->cells * self->rows; cell++)
        for (int k = 0; k < side * side; k++)
            nodes[cell * step + k] = first + (degree * (cell % self->cells) + k % side +
                                              (degree * (cell / self->cells) + k / side) * width);
    return nodes;
}

static void lay_out(flow *self)
{
    const int64_t cell_count = (int64_t)self->cells * self->rows, n = self->velocities;
    int64_t *nodes = NEW(int64_t, 22 * cell_count + 22);
    elstar_partition *partition = NULL;
    self->numbers = NEW(int64_t, self->length + 1);
    for (int field = 0; field < 3; field++) {
        const int64_t degree = field < 2 ? 2 : 1, width = degree * self->cells + 1;
        list_nodes(self, (int)degree, field * n, 22, nodes + (int64_t)9 * field);
        for (int64_t i = 0; i < count_nodes(self, (int)degree); i++)
            self->numbers[field * n + i] = field + 3 * (i + degree * self->first_row * width);
    }
    assert_ok(elstar_partition_create(
        self->host->runtime,
        ELSTAR_OPTIONS(elstar_partition_options, .cell_count = cell_count, .batch_count = 2),
        &partition));
    DEFER(elstar_partition_destroy, partition);
    assert_ok(
        elstar_layout_create(partition,
                             ELSTAR_OPTIONS(elstar_layout_options, .node_count = self->length,
                                            .precision = self->precision, .nodes = nodes,
                                            .nodes_per_cell = 22, .global_nodes = self->numbers),
                             &self->layout));
    DEFER(elstar_layout_destroy, self->layout);
}

static elstar_field field_of(const flow *self, int degree)
{
    const int count = (degree + 1) * (degree + 1), last = 2 * self->cells;
    const int64_t *nodes = list_nodes(self, degree, degree == 2 ? 0 : 2 * self->velocities, count,
                                      NEW(int64_t, count * self->cells * self->rows + 1));
    uint8_t *walls = NEW(uint8_t, self->length + 1);
    elstar_field field = {.size = sizeof field, .mode = ELSTAR_VALUE};
    for (int64_t i = 0; i < 2 * self->velocities; i++) {
        const int64_t x = self->numbers[i] / 3 % (last + 1), y = self->numbers[i] / 3 / (last + 1);
        walls[i] = x == 0 || y == 0 || y == last || (x == last && !self->outlet);
    }
    assert_ok(elstar_restriction_create(
        self->layout,
        ELSTAR_OPTIONS(elstar_restriction_options, .nodes = nodes, .nodes_per_element = count,
                       .components = degree, .constrained = walls,
                       .component_stride = degree == 2 ? self->velocities + !self->rows : 0),
        &field.restriction));
    DEFER(elstar_restriction_destroy, field.restriction);
    assert_ok(elstar_basis_create(
        self->host->runtime,
        ELSTAR_OPTIONS(elstar_basis_options, .dimension = 2, .nodes = degree + 1, .points = 3),
        &field.basis));
    DEFER(elstar_basis_destroy, field.basis);
    return field;
}

static void create_operator(flow *self)
{
    const double context[] = {self->viscosity, self->wind, self->mass_unit};
    const elstar_field velocity = field_of(self, 2), pressure = field_of(self, 1);
    elstar_field gradient = velocity;
    elstar_qfunction *qfunction = NULL;
    gradient.mode = ELSTAR_GRADIENT;
    assert_ok(elstar_qfunction_create(
        self->host->runtime,
        ELSTAR_OPTIONS(elstar_qfunction_options, .source = oseen_source, .name = "oseen"),
        &qfunction));
    DEFER(elstar_qfunction_destroy, qfunction);
    assert_ok(elstar_qfunction_set_context(qfunction, context, sizeof context));
    assert_ok(elstar_operator_create(qfunction, &self->op));
    DEFER(elstar_operator_destroy, self->op);
    assert_ok(elstar_operator_set_graph(self->op, ELSTAR_GRAPH_STAGED));
    assert_ok(elstar_operator_add_input(
        self->op, ELSTAR_OPTIONS(elstar_field, .mode = ELSTAR_WEIGHT, .basis = velocity.basis)));
    assert_ok(elstar_operator_add_input(self->op, &gradient));
    assert_ok(elstar_operator_add_input(self->op, &pressure));
    assert_ok(elstar_operator_add_output(self->op, &gradient));
    assert_ok(elstar_operator_add_output(self->op, &velocity));
    assert_ok(elstar_operator_add_output(self->op, &pressure));
}

static const flow *flow_create(const char *devices, flow options)
{
    flow *self = NEW(flow, 1);
    elstar_team_info team = {.size = sizeof team};
    NEEDS_CHOLMOD();
    *self = options;
    self->viscosity = options.viscosity != 0 ? options.viscosity : 1;
    self->mass_unit = options.mass_unit != 0 ? options.mass_unit : 1;
    self->host = sheet_create((sheet){.devices = devices, .cells = 3, .degree = 1});
    assert_ok(elstar_team_describe(self->host->team, &team));
    self->first_row = self->cells * team.rank / team.rank_count;
    self->rows = self->cells * (team.rank + 1) / team.rank_count - self->first_row;
    self->velocities = count_nodes(self, 2);
    self->length = 2 * self->velocities + count_nodes(self, 1);
    lay_out(self);
    create_operator(self);
    return self;
}

#define FLOW(...) flow_create(*state, (flow){__VA_ARGS__})

static elstar_vector *vector_of(const flow *self, const double *values)
{
    elstar_vector *vector = NULL;
    assert_ok(elstar_vector_create(self->layout, &vector));
    DEFER(elstar_vector_destroy, vector);
    assert_ok(values ? elstar_vector_write(vector, self->length, values)
                     : elstar_vector_fill(vector, 0));
    return vector;
}

/* A rough field, whose pressure has the size of its stresses. */
static double *make_solution(const flow *self)
{
    double *values = NEW(double, self->length + 1);
    for (int64_t i = 0; i < self->length; i++)
        values[i] =
            sin((double)self->numbers[i]) * (i < 2 * self->velocities ? 1 : self->viscosity);
    return values;
}

static void assert_is_solution(const flow *self, elstar_vector *x, double tolerance)
{
    const double *expected = make_solution(self);
    double *found = NEW(double, self->length + 1);
    const int64_t last = self->length - 1;
    assert_ok(elstar_vector_read(x, self->length, found));
    const double constant = self->outlet || last < 0 ? 0 : found[last] - expected[last];
    assert_near(constant / self->viscosity, 0, 1 + tolerance);
    for (int64_t i = 0; i < self->length; i++)
        assert_near(i < 2 * self->velocities
                        ? found[i] - expected[i]
                        : (found[i] - expected[i] - constant) / self->viscosity,
                    0, tolerance);
}

static elstar_map *lu_of(elstar_operator *op)
{
    elstar_map *inverse = NULL;
    assert_ok(elstar_map_from_lu(op, &inverse));
    DEFER(elstar_map_destroy, inverse);
    return inverse;
}

static elstar_vector *make_load(const flow *self)
{
    elstar_vector *b = vector_of(self, NULL);
    assert_ok(elstar_operator_apply(self->op, vector_of(self, make_solution(self)), b));
    return b;
}

static void assert_lu_solves(const flow *self)
{
    elstar_vector *x = vector_of(self, NULL);
    assert_ok(elstar_map_apply(lu_of(self->op), make_load(self), x));
    assert_is_solution(self, x, self->precision == ELSTAR_SINGLE ? 1e-2 : 1e-8);
}

static void a_saddle_point_is_inverted(void **state)
{
    assert_lu_solves(FLOW(.cells = 2, .outlet = true));
    assert_lu_solves(FLOW(.cells = 7, .outlet = true, .wind = 20));
    assert_lu_solves(FLOW(.cells = 7, .outlet = true, .precision = ELSTAR_SINGLE));
}

static void a_free_pressure_stays_bounded(void **state)
{
    for (int cells = 2; cells < 18; cells += 3) {
        assert_lu_solves(FLOW(.cells = cells, .wind = cells % 2));
        assert_lu_solves(FLOW(.cells = cells, .precision = ELSTAR_SINGLE));
    }
}

static void units_do_not_matter(void **state)
{
    for (int i = 0; i < 8; i++)
        assert_lu_solves(FLOW(.cells = 5, .outlet = i % 2, .viscosity = i / 2 % 2 ? 1e21 : 1e-21,
                              .mass_unit = i / 4 ? 1e15 : 1e-15));
}

/* Two velocities cannot determine four pressures, and the scaling has no limit. */
static void a_single_cell_has_a_solution(void **state)
{
    const flow *given = FLOW(.cells = 1);
    elstar_vector *b = make_load(given), *x = vector_of(given, NULL), *r = vector_of(given, NULL);
    assert_ok(elstar_map_apply(lu_of(given->op), b, x));
    assert_ok(elstar_operator_apply(given->op, x, r));
    assert_ok(elstar_vector_axpby(-1, b, 1, r));
    assert_near(sqrt(dot(r, r)), 0, 1e-12);
    assert_near(sqrt(dot(x, x)), 0, 100);
}

static void gmres_needs_one_iteration_with_it(void **state)
{
    const flow *given = FLOW(.cells = 8, .wind = 5);
    elstar_vector *x = vector_of(given, NULL);
    elstar_krylov_result result = {.size = sizeof result};
    assert_ok(elstar_gmres_solve(
        ELSTAR_OPTIONS(elstar_krylov_options, .op = given->op, .preconditioner = lu_of(given->op)),
        make_load(given), x, &result));
    assert_int_equal(result.iterations, 1);
    assert_is_solution(given, x, 1e-8);
}

/* Their rows are blocks. The first has three motions without energy, the second is indefinite, and
 * the third has small pivots that are not rounding. */
static void operators_on_spaces_are_inverted(void **state)
{
    NEEDS_CHOLMOD();
    const sheet *sheets[] = {
        SHEET(.cells = 7, .degree = 1, .support = FLOATING, .elastic = true,
              .ordering = ELSTAR_BLOCKED),
        SHEET(.cells = 5, .degree = 2, .jump = -3),
        SHEET(.cells = 5, .degree = 2, .jump = 1e8),
    };
    for (int i = 0; i < COUNT(sheets); i++) {
        const task solved = sheet_task(sheets[i]);
        assert_ok(elstar_map_apply(lu_of(sheets[i]->op), solved.b, solved.x));
        assert_solved(solved, 1e-6);
    }
}

static void entries_that_are_not_finite_are_refused(void **state)
{
    elstar_map *inverse = NULL;
    assert_fails(elstar_map_from_lu(FLOW(.cells = 3, .wind = NAN)->op, &inverse),
                 ELSTAR_ERROR_BREAKDOWN, "an entry of the matrix is", "nan");
    assert_null(inverse);
}

/* A cell's matrix has (2 * 17^2)^2 entries, so these alone would take half of the memory. */
static void a_matrix_beyond_the_memory_is_refused(void **state)
{
    const double host_bytes = (double)sysconf(_SC_PHYS_PAGES) * (double)sysconf(_SC_PAGESIZE);
    const int cells = (int)ceil(sqrt(host_bytes / 2 / (8 * 578.0 * 578)));
    elstar_map *inverse = NULL;
    NEEDS_CHOLMOD();
    if (cells > 200)
        test_skip("the host's memory is too large");
    const sheet *given = SHEET(.cells = cells, .degree = 16, .elastic = true, .prelude = "");
    assert_fails(elstar_map_from_lu(given->op, &inverse), ELSTAR_ERROR_MEMORY, "the host has");
}

/* Assembly grows as the n cells do, and nested dissection as n^1.5. */
static void a_limit_on_the_work_is_kept(void **state)
{
    elstar_map *inverse = NULL;
    NEEDS_CHOLMOD();
    const sheet *given = SHEET(.cells = 300, .degree = 1);
    assert_fails(map_from_lu(given->op, 1e6, &inverse), ELSTAR_ERROR_MEMORY, "assembling");
    assert_fails(map_from_lu(given->op, 7.5e8, &inverse), ELSTAR_ERROR_MEMORY,
                 "factorisation would");
    assert_null(inverse);
    assert_ok(map_from_lu(SHEET(.cells = 3, .degree = 1)->op, 1e6, &inverse));
    elstar_map_destroy(inverse);
}

int main(void)
{
    TEST_ON_DEVICES(a_saddle_point_is_inverted);
    TEST_WITH(a_free_pressure_stays_bounded, "cpu");
    TEST_WITH(units_do_not_matter, "cpu");
    TEST_WITH(a_single_cell_has_a_solution, "cpu");
    TEST_ON_DEVICES(gmres_needs_one_iteration_with_it);
    TEST_WITH(operators_on_spaces_are_inverted, "cpu");
    TEST_WITH(entries_that_are_not_finite_are_refused, "cpu");
    TEST_WITH(a_matrix_beyond_the_memory_is_refused, "cpu");
    TEST_WITH(a_limit_on_the_work_is_kept, "cpu");
    return test_run();
}
