/* Two ranks, which in most cases have the same cells and nodes, so that the first owns them all.
 * The argument names what is to hold. */
#include "tutorial/check.h"

#include <math.h>
#include <string.h>
#include <unistd.h>

typedef struct pair {
    elstar_team *team;
    elstar_runtime *runtime;
    int rank, nodes_per_cell;
    int64_t length, *nodes;
    elstar_layout *layout;
    elstar_vector *x, *y;
} pair;

/* Each cell is a batch, and has nodes of its own, in descending order. */
static void lay_out(pair *self, int cells, int nodes_per_cell)
{
    elstar_partition *partition = NULL;
    self->nodes_per_cell = nodes_per_cell;
    self->length = (int64_t)cells * nodes_per_cell;
    self->nodes = (int64_t *)allocate(self->length);
    for (int64_t i = 0; i < self->length; i++)
        self->nodes[i] = self->length - 1 - i;
    check(elstar_partition_create(
        self->runtime,
        ELSTAR_OPTIONS(elstar_partition_options, .cell_count = cells, .batch_count = cells),
        &partition));
    check(elstar_layout_create(
        partition,
        ELSTAR_OPTIONS(elstar_layout_options, .node_count = self->length, .nodes = self->nodes,
                       .nodes_per_cell = nodes_per_cell, .global_nodes = self->nodes),
        &self->layout));
    elstar_partition_destroy(partition);
    check(elstar_vector_create(self->layout, &self->x));
    check(elstar_vector_create(self->layout, &self->y));
    check(elstar_vector_fill(self->x, 1));
}

/* Each rank writes its own values, and must then have those of the first. */
static bool gets_the_owners_values(const pair *self, elstar_vector *vector)
{
    double *values = allocate(self->length);
    for (int64_t i = 0; i < self->length; i++)
        values[i] = (double)i + 0.5 * self->rank;
    check(elstar_vector_write(vector, self->length, values));
    check(elstar_vector_read(vector, self->length, values));
    bool holds = true;
    for (int64_t i = 0; i < self->length; i++)
        holds &= values[i] == (double)i;
    free(values);
    return holds;
}

/* The messages are too large for MPI to send before they are asked for. */
static bool exchange_more_messages_than_may_be_in_flight(pair *self)
{
    lay_out(self, 1100, 600);
    return gets_the_owners_values(self, self->x);
}

static bool write_the_owners_values_to_a_borrowed_array(pair *self)
{
    lay_out(self, 3, 5);
    double array[15] = {0};
    elstar_vector *borrowed = NULL;
    check(elstar_vector_borrow(self->layout, array, &borrowed));
    const bool holds = gets_the_owners_values(self, borrowed);
    check(elstar_vector_give_back(borrowed));
    return holds && array[7] == 7;
}

static bool refuse_a_mirror_that_writes_to_shared_nodes(pair *self)
{
    lay_out(self, 3, 5);
    elstar_mirror *mirror = NULL;
    elstar_layout *plain = NULL;
    elstar_vector *buffer = NULL;
    double value = 0;
    check(elstar_mirror_create(
        self->runtime,
        ELSTAR_OPTIONS(elstar_mirror_options, .count = 1, .indices32 = (const int32_t[]){7}),
        &mirror));
    check(elstar_layout_create_plain(self->runtime, 1, ELSTAR_DOUBLE, &plain));
    check(elstar_vector_create(plain, &buffer));
    check(elstar_mirror_gather(mirror, self->x, buffer, 0));
    check(elstar_vector_read(buffer, 1, &value));
    const bool holds =
        value == 1 && elstar_mirror_gather(mirror, self->x, self->y, 0) == ELSTAR_ERROR_ARGUMENT &&
        elstar_mirror_scatter(mirror, self->rank, buffer, 0, self->x) == ELSTAR_ERROR_ARGUMENT &&
        strstr(elstar_error_message(), "ranks may share");
    elstar_vector_destroy(buffer);
    elstar_layout_destroy(plain);
    elstar_mirror_destroy(mirror);
    return holds;
}

static int copy(void *context, int n, const elstar_scalar *const *in, elstar_scalar *const *out)
{
    const int *fails = context;
    for (int i = 0; i < n; i++)
        out[0][i] = in[0][i];
    if (*fails)
        usleep(200000); /* long after the other rank has its part of a sum */
    return *fails;
}

/* With both ranks' elements, twice the identity. */
static elstar_operator *create_copy(const pair *self, int fails)
{
    elstar_qfunction *qfunction = NULL;
    elstar_operator *op = NULL;
    elstar_field field = {.size = sizeof field};
    check(elstar_qfunction_create(
        self->runtime, ELSTAR_OPTIONS(elstar_qfunction_options, .name = "copy", .function = copy),
        &qfunction));
    check(elstar_qfunction_set_context(qfunction, &fails, sizeof fails));
    check(elstar_restriction_create(self->layout,
                                    ELSTAR_OPTIONS(elstar_restriction_options, .nodes = self->nodes,
                                                   .nodes_per_element = self->nodes_per_cell),
                                    &field.restriction));
    check(elstar_operator_create(qfunction, &op));
    check(elstar_operator_add_input(op, &field));
    check(elstar_operator_add_output(op, &field));
    elstar_restriction_destroy(field.restriction);
    elstar_qfunction_destroy(qfunction);
    return op;
}

static bool learn_of_a_failure_where_nothing_is_owned(pair *self)
{
    lay_out(self, 1, 5);
    double sum = 0;
    elstar_operator *op = create_copy(self, self->rank == 1);
    check(elstar_operator_apply(op, self->x, self->y));
    elstar_operator_destroy(op);
    return elstar_vector_sum(self->y, &sum) == ELSTAR_ERROR_QFUNCTION;
}

static void count_report(void *data, int64_t iteration, double residual)
{
    (void)iteration;
    (void)residual;
    ++*(int *)data;
}

static bool solve_with_a_monitor_on_one(pair *self)
{
    lay_out(self, 2, 5);
    int reports = 0;
    double sum = 0;
    const elstar_cg_options cg = {.size = sizeof cg,
                                  .op = create_copy(self, 0),
                                  .tolerance = -1,
                                  .max_iterations = 40,
                                  .monitor = self->rank == 0 ? count_report : NULL,
                                  .data = &reports};
    check(elstar_cg_solve(&cg, self->x, self->y, NULL));
    check(elstar_vector_sum(self->y, &sum));
    elstar_operator_destroy(cg.op);
    return fabs(sum - 5) < 1e-14 && (reports > 0) == (self->rank == 0);
}

static bool need_no_arrays_without_cells(pair *self)
{
    elstar_mesh *mesh = NULL;
    elstar_space *space = NULL;
    elstar_space_info info = {.size = sizeof info};
    check(elstar_mesh_create_box(
        ELSTAR_OPTIONS(elstar_box_options, .dimension = 1, .cells = {1}, .team = self->team),
        &mesh));
    check(elstar_space_create(self->runtime, mesh,
                              ELSTAR_OPTIONS(elstar_space_options, .degree = 1), &space));
    check(elstar_space_describe(space, &info));
    const elstar_status expected = info.node_count == 0 ? ELSTAR_OK : ELSTAR_ERROR_ARGUMENT;
    const bool holds = elstar_space_coordinates(space, NULL) == expected &&
                       elstar_space_cell_nodes(space, NULL) == expected &&
                       elstar_space_mark_boundary(space, NULL, NULL) == expected;
    elstar_space_destroy(space);
    elstar_mesh_destroy(mesh);
    return holds;
}

/* -u'' + speed u' - wavenumber² u = 0 on (0, 1), with u(0) = 0 and u(1) = 1. */
typedef struct line {
    double speed, wavenumber;
} line;

/* In: the weight, the Jacobian, the value and the gradient. */
static int carry(void *context, int n, const elstar_scalar *const *in, elstar_scalar *const *out)
{
    const line *given = context;
    for (int i = 0; i < n; i++) {
        const double slope = in[3][i] / in[1][i];
        out[0][i] = in[0][i] * in[1][i] *
                    (given->speed * slope - given->wavenumber * given->wavenumber * in[2][i]);
        out[1][i] = in[0][i] * slope;
    }
    return 0;
}

static elstar_operator *create_line(const pair *self, elstar_space *space, line given)
{
    const elstar_quantity inputs[] = {ELSTAR_POINT_WEIGHT, ELSTAR_POINT_JACOBIAN,
                                      ELSTAR_SPACE_VALUE, ELSTAR_SPACE_GRADIENT};
    elstar_qfunction *qfunction = NULL;
    elstar_region *cells = NULL;
    elstar_operator *op = NULL;
    check(elstar_qfunction_create(
        self->runtime, ELSTAR_OPTIONS(elstar_qfunction_options, .name = "carry", .function = carry),
        &qfunction));
    check(elstar_qfunction_set_context(qfunction, &given, sizeof given));
    check(elstar_region_create(space, NULL, &cells));
    check(elstar_operator_create(qfunction, &op));
    for (int i = 0; i < 4; i++)
        check(elstar_region_add_input(cells, op, inputs[i], NULL, NULL));
    for (int i = 2; i < 4; i++)
        check(elstar_region_add_output(cells, op, inputs[i], NULL, NULL));
    elstar_region_destroy(cells);
    elstar_qfunction_destroy(qfunction);
    return op;
}

/* By GMRES if it has a speed, and else by MINRES. CG must refuse it, and name that method. */
static bool solves_line(pair *self, line given)
{
    const bool carries = given.speed != 0;
    elstar_mesh *mesh = NULL;
    elstar_space *space = NULL;
    elstar_space_info info = {.size = sizeof info};
    check(elstar_mesh_create_box(
        ELSTAR_OPTIONS(elstar_box_options, .dimension = 1, .cells = {12}, .team = self->team),
        &mesh));
    check(elstar_space_create(self->runtime, mesh,
                              ELSTAR_OPTIONS(elstar_space_options, .degree = 4, .batch_count = 2),
                              &space));
    check(elstar_space_constrain(space, NULL, 0));
    check(elstar_space_describe(space, &info));
    double *exact = allocate(info.length), *found = allocate(info.length);
    check(elstar_space_coordinates(space, exact));
    for (int64_t i = 0; i < info.length; i++)
        exact[i] = carries ? expm1(given.speed * exact[i]) / expm1(given.speed)
                           : sin(given.wavenumber * exact[i]) / sin(given.wavenumber);
    const elstar_krylov_options options = {.size = sizeof options,
                                           .op = create_line(self, space, given),
                                           .jacobi = true,
                                           .restart = 20,
                                           .tolerance = 1e-10};
    check(elstar_vector_create(info.layout, &self->x));
    check(elstar_vector_create(info.layout, &self->y));
    check(elstar_vector_write(self->x, info.length, exact));
    check(elstar_operator_lift(options.op, self->x, self->y));
    check(elstar_vector_fill(self->x, 0));
    bool holds = elstar_cg_solve(ELSTAR_OPTIONS(elstar_cg_options, .op = options.op), self->y,
                                 self->x, NULL) == ELSTAR_ERROR_BREAKDOWN &&
                 strstr(elstar_error_message(), carries ? "GMRES" : "MINRES");
    check((carries ? elstar_gmres_solve : elstar_minres_solve)(&options, self->y, self->x, NULL));
    check(elstar_vector_read(self->x, info.length, found));
    for (int64_t i = 0; i < info.length; i++)
        holds &= fabs(found[i] - exact[i]) < 1e-6;
    free(found);
    free(exact);
    elstar_operator_destroy(options.op);
    elstar_space_destroy(space);
    elstar_mesh_destroy(mesh);
    return holds;
}

static bool solve_advection_and_diffusion(pair *self)
{
    return solves_line(self, (line){.speed = 3});
}

static bool solve_for_a_wave(pair *self)
{
    return solves_line(self, (line){.wavenumber = 8});
}

/* M rate + K u = 0 on the line. */
typedef struct heat {
    elstar_map *stiffness, *mass;
    elstar_vector *work;
} heat;

static elstar_status heat_residual(void *data, double time, elstar_vector *u, elstar_vector *rate,
                                   elstar_vector *r)
{
    (void)time;
    const heat *h = data;
    check(elstar_map_apply(h->stiffness, u, r));
    check(elstar_map_apply(h->mass, rate, h->work));
    return elstar_vector_axpby(1, h->work, 1, r);
}

static elstar_status heat_solve(void *data, double time, elstar_vector *u, elstar_vector *rate,
                                double shift, elstar_vector *b, elstar_vector *step,
                                double tolerance, int64_t *iterations)
{
    (void)time, (void)u, (void)rate;
    const heat *h = data;
    elstar_map *sum = NULL;
    elstar_cg_result result = {.size = sizeof result};
    check(elstar_map_from_sum(2, (double[]){1, shift}, (elstar_map *[]){h->stiffness, h->mass},
                              &sum));
    const elstar_status status = elstar_cg_solve(
        ELSTAR_OPTIONS(elstar_cg_options, .map = sum, .tolerance = tolerance), b, step, &result);
    elstar_map_destroy(sum);
    *iterations = result.iterations;
    return status;
}

/* The lowest mode of the line has the value π², and decays at that rate. */
static bool find_a_mode_and_let_it_decay(pair *self)
{
    elstar_mesh *mesh = NULL;
    elstar_space *space = NULL;
    elstar_space_info info = {.size = sizeof info};
    elstar_map *terms[2] = {NULL};
    elstar_stepper *stepper = NULL;
    heat h = {0};
    double values[2] = {0}, norms[2] = {0};
    check(elstar_mesh_create_box(
        ELSTAR_OPTIONS(elstar_box_options, .dimension = 1, .cells = {5}, .team = self->team),
        &mesh));
    check(elstar_space_create(self->runtime, mesh,
                              ELSTAR_OPTIONS(elstar_space_options, .degree = 4, .batch_count = 2),
                              &space));
    check(elstar_space_constrain(space, NULL, 0));
    check(elstar_space_describe(space, &info));
    for (int i = 0; i < 2; i++) {
        elstar_operator *op = create_line(self, space, (line){.wavenumber = i});
        check(elstar_map_from_operator(op, &terms[i]));
        elstar_operator_destroy(op);
    }
    h.stiffness = terms[0];
    check(elstar_map_from_sum(2, (double[]){1, -1}, terms, &h.mass));
    check(elstar_vector_create(info.layout, &self->x));
    check(elstar_vector_create(info.layout, &self->y));
    h.work = self->y;
    check(elstar_eigen_solve(
        ELSTAR_OPTIONS(elstar_eigen_options, .stiffness = h.stiffness, .mass = h.mass, .count = 2),
        values, (elstar_vector *[]){self->x, self->y}, NULL));
    check(elstar_stepper_create(info.layout,
                                ELSTAR_OPTIONS(elstar_stepper_options, .residual = heat_residual,
                                               .solve = heat_solve, .data = &h, .first_step = 0.005,
                                               .longest_step = 0.005, .tolerance = 1e-4),
                                &stepper));
    check(elstar_vector_norm(self->x, ELSTAR_NORM_2, &norms[0]));
    check(elstar_stepper_advance(stepper, self->x, 0.01, NULL));
    check(elstar_vector_norm(self->x, ELSTAR_NORM_2, &norms[1]));
    elstar_stepper_destroy(stepper);
    elstar_map_destroy(h.mass);
    elstar_map_destroy(terms[1]);
    elstar_map_destroy(terms[0]);
    elstar_space_destroy(space);
    elstar_mesh_destroy(mesh);
    const double lowest = pow(acos(-1), 2);
    return fabs(values[0] / lowest - 1) < 1e-7 && fabs(values[1] / lowest - 4) < 1e-4 &&
           fabs(norms[1] / norms[0] - exp(-0.01 * lowest)) < 1e-5;
}

/* A strip of 4 x 1 squares, with a point at each end, and one where the ranks meet. */
static bool constrain_points_that_both_touch(pair *self)
{
    static const double coordinates[] = {0, 0, 0, 1, 1, 0, 1, 1, 2, 0,
                                         2, 1, 3, 0, 3, 1, 4, 0, 4, 1};
    static const int64_t cells[] = {0, 2, 1, 3, 2, 4, 3, 5, 4, 6, 5, 7, 6, 8, 7, 9};
    const elstar_mesh_group *pins =
        ELSTAR_OPTIONS(elstar_mesh_group, .name = "pins", .count = 3,
                       .corners = (int64_t[]){0, 4, 8}, .corner_count = 1);
    elstar_mesh *whole = NULL, *share = NULL, *mesh = NULL;
    elstar_space *space = NULL;
    check(elstar_mesh_create(ELSTAR_OPTIONS(elstar_mesh_options, .dimension = 2, .node_count = 10,
                                            .coordinates = coordinates, .cell_count = 4,
                                            .cells = cells, .group_count = 1, .groups = &pins),
                             &whole));
    check(elstar_mesh_distribute(self->team, whole, &share));
    check(elstar_mesh_refine(share, 1, &mesh));
    check(elstar_space_create(self->runtime, mesh,
                              ELSTAR_OPTIONS(elstar_space_options, .degree = 1), &space));
    check(elstar_space_constrain(space, "pins", 0));
    elstar_space_info info = {.size = sizeof info};
    elstar_group_info group = {.size = sizeof group};
    uint8_t marks[27] = {0};
    double places[27][2];
    check(elstar_space_describe(space, &info));
    check(elstar_mesh_describe_group(mesh, 0, &group));
    check(elstar_space_mark_boundary(space, "pins", marks));
    check(elstar_space_coordinates(space, places[0]));
    bool holds = group.count == 3 && info.total_constrained_count == 3;
    for (int64_t n = 0; n < info.node_count; n++)
        holds &= marks[n] == (places[n][1] == 0 && fmod(places[n][0], 2) == 0);
    elstar_space_destroy(space);
    elstar_mesh_destroy(mesh);
    elstar_mesh_destroy(share);
    elstar_mesh_destroy(whole);
    return holds;
}

#define CLAIM(function)                                                                            \
    {                                                                                              \
#function, function                                                                        \
    }

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        bool (*holds)(pair *self);
    } claims[] = {CLAIM(exchange_more_messages_than_may_be_in_flight),
                  CLAIM(write_the_owners_values_to_a_borrowed_array),
                  CLAIM(refuse_a_mirror_that_writes_to_shared_nodes),
                  CLAIM(learn_of_a_failure_where_nothing_is_owned),
                  CLAIM(solve_with_a_monitor_on_one),
                  CLAIM(solve_advection_and_diffusion),
                  CLAIM(solve_for_a_wave),
                  CLAIM(find_a_mode_and_let_it_decay),
                  CLAIM(constrain_points_that_both_touch),
                  CLAIM(need_no_arrays_without_cells)};
    pair self = {0};
    elstar_team_info info = {.size = sizeof info};
    check(elstar_team_create(&self.team));
    check(elstar_team_describe(self.team, &info));
    self.rank = info.rank;
    check(elstar_runtime_create(
        ELSTAR_OPTIONS(elstar_runtime_options, .team = self.team, .devices = "cpu"),
        &self.runtime));
    for (size_t i = 0; argc > 1 && i < sizeof claims / sizeof *claims; i++)
        if (strcmp(argv[1], claims[i].name) == 0 && claims[i].holds(&self))
            puts("it holds");
    elstar_vector_destroy(self.y);
    elstar_vector_destroy(self.x);
    elstar_layout_destroy(self.layout);
    elstar_runtime_destroy(self.runtime);
    elstar_team_destroy(self.team);
    free(self.nodes);
    return EXIT_SUCCESS;
}
