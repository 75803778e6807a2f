/* The problems of elstar-info --check. */
#include "info/problems.h"

#include "common/program.h"

#include <math.h>
#include <stdlib.h>

ELSTAR_EMBED(physics, "info/physics.h");

enum { SIDE = 8, DEGREE = 3 };
static const double pi = 3.14159265358979323846, flow_time = 0.05, flow_step = 0.005;

/* One problem on one runtime. */
typedef struct job {
    const venue *on;
    const char *what;
    elstar_runtime *runtime;
    elstar_layout *layout;
    int64_t length;
    double *places; /* [entry][axis] */
} job;

static void require(const job *run, elstar_status status)
{
    if (status != ELSTAR_OK)
        fail("the %s failed on %s: %s", run->what, run->on->name, elstar_error_message());
}

static job job_begin(const venue *on, const char *what)
{
    job run = {.on = on, .what = what};
    const elstar_runtime_options options = {
        .size = sizeof options, .devices = on->devices, .team = on->team};
    require(&run, elstar_runtime_create(&options, &run.runtime));
    return run;
}

static void job_end(job *run)
{
    free(run->places);
    elstar_runtime_destroy(run->runtime);
}

/* ---- Functions of the place ---- */

/* It curves the cells, and leaves the cube's sides where they are. */
static void bend(void *unused, double *x)
{
    (void)unused;
    const double shift = 0.03 * sin(pi * x[0]) * sin(pi * x[1]) * sin(pi * x[2]);
    for (int axis = 0; axis < 3; axis++)
        x[axis] += shift;
}

static double rough(const double *x)
{
    return sin(1 + 131 * x[0] + 277 * x[1] * x[1] + 419 * x[2] * (1 + x[0]));
}

static double mode(const double *x)
{
    return cos(pi * x[0]) * cos(pi * x[1]) * cos(pi * x[2]);
}

static double first_wave(const double *x)
{
    return sin(2 * pi * (x[0] + x[1] + x[2]));
}

static double last_wave(const double *x)
{
    return sin(2 * pi * (x[0] + x[1] + x[2] - 1.75 * flow_time));
}

/* Zeros, if `function` is NULL. */
static elstar_vector *vector_of(const job *run, double (*function)(const double *x))
{
    elstar_vector *vector = NULL;
    require(run, elstar_vector_create(run->layout, &vector));
    if (!function)
        return vector;
    double *values = allocate(run->length, sizeof *values);
    for (int64_t i = 0; i < run->length; i++)
        values[i] = function(run->places + 3 * i);
    require(run, elstar_vector_write(vector, run->length, values));
    free(values);
    return vector;
}

static answer answer_of(const job *run, elstar_vector *result, double error)
{
    answer kept = {.error = error};
    elstar_vector *weights = vector_of(run, rough);
    require(run, elstar_vector_norm(result, ELSTAR_NORM_2, &kept.norm));
    require(run, elstar_vector_dot(result, weights, &kept.projection));
    elstar_vector_destroy(weights);
    return kept;
}

static double distance(const job *run, elstar_vector *result, double (*exact)(const double *x))
{
    double largest = 0;
    elstar_vector *difference = vector_of(run, exact);
    require(run, elstar_vector_axpby(1, result, -1, difference));
    require(run, elstar_vector_norm(difference, ELSTAR_NORM_MAX, &largest));
    elstar_vector_destroy(difference);
    return largest;
}

/* ---- The operator and the solve ---- */

static elstar_mesh *create_cube(const job *run, int64_t side, bool periodic)
{
    const elstar_box_options box = {.size = sizeof box,
                                    .dimension = 3,
                                    .cells = {side, side, side},
                                    .periodic = {periodic, periodic, periodic},
                                    .map = periodic ? NULL : bend,
                                    .team = run->on->team};
    elstar_mesh *mesh = NULL;
    require(run, elstar_mesh_create_box(&box, &mesh));
    return mesh;
}

static elstar_qfunction *qfunction_of(const job *run, const char *name)
{
    const elstar_qfunction_options options = {
        .size = sizeof options, .name = name, .source = physics, .source_name = "physics.h"};
    elstar_qfunction *qfunction = NULL;
    require(run, elstar_qfunction_create(run->runtime, &options, &qfunction));
    return qfunction;
}

static elstar_operator *operator_of(const job *run, const char *name)
{
    elstar_qfunction *qfunction = qfunction_of(run, name);
    elstar_operator *op = NULL;
    require(run, elstar_operator_create(qfunction, &op));
    elstar_qfunction_destroy(qfunction);
    return op;
}

static elstar_space *create_space(job *run, int64_t side, elstar_space_info *info)
{
    elstar_mesh *mesh = create_cube(run, side, false);
    elstar_space *space = NULL;
    require(run,
            elstar_space_create(run->runtime, mesh,
                                ELSTAR_OPTIONS(elstar_space_options, .degree = DEGREE), &space));
    elstar_mesh_destroy(mesh);
    *info = (elstar_space_info){.size = sizeof *info};
    require(run, elstar_space_describe(space, info));
    run->layout = info->layout;
    run->length = info->length;
    return space;
}

static elstar_operator *create_helmholtz(const job *run, elstar_space *space)
{
    elstar_operator *setup = operator_of(run, "coefficients"), *op = operator_of(run, "helmholtz");
    elstar_region *cells = NULL;
    require(run, elstar_region_create(space, NULL, &cells));
    require(run, elstar_region_add_input(cells, setup, ELSTAR_POINT_WEIGHT, NULL, NULL));
    require(run, elstar_region_add_input(cells, setup, ELSTAR_POINT_JACOBIAN, NULL, NULL));
    require(run, elstar_operator_add_output(setup, ELSTAR_OPTIONS(elstar_field, .components = 7)));
    require(run, elstar_operator_add_input(op, ELSTAR_OPTIONS(elstar_field, .derived = setup)));
    require(run, elstar_region_add_input(cells, op, ELSTAR_SPACE_VALUE, NULL, NULL));
    require(run, elstar_region_add_input(cells, op, ELSTAR_SPACE_GRADIENT, NULL, NULL));
    require(run, elstar_region_add_output(cells, op, ELSTAR_SPACE_VALUE, NULL, NULL));
    require(run, elstar_region_add_output(cells, op, ELSTAR_SPACE_GRADIENT, NULL, NULL));
    elstar_region_destroy(cells);
    elstar_operator_destroy(setup);
    return op;
}

/* The mode's energy is known, and the solve must find the mode again from its image. */
static void apply_and_solve(const venue *on, answer answers[PROBLEM_COUNT])
{
    job run = job_begin(on, "operator");
    elstar_space_info info;
    elstar_space *space = create_space(&run, SIDE, &info);
    run.places = allocate(3 * run.length, sizeof *run.places);
    require(&run, elstar_space_coordinates(space, run.places));
    elstar_operator *op = create_helmholtz(&run, space);
    elstar_vector *u = vector_of(&run, mode), *image = vector_of(&run, NULL);
    double energy = 0;
    require(&run, elstar_operator_apply(op, u, image));
    require(&run, elstar_vector_dot(u, image, &energy));
    answers[PROBLEM_OPERATOR] = answer_of(&run, image, fabs(8 * energy / (3 * pi * pi + 1) - 1));

    run.what = "solve";
    const elstar_cg_options cg = {.size = sizeof cg, .op = op, .jacobi = true, .tolerance = 1e-11};
    require(&run, elstar_vector_fill(u, 0));
    require(&run, elstar_cg_solve(&cg, image, u, NULL));
    answers[PROBLEM_SOLVE] = answer_of(&run, u, distance(&run, u, mode));

    elstar_vector_destroy(image);
    elstar_vector_destroy(u);
    elstar_operator_destroy(op);
    elstar_space_destroy(space);
    job_end(&run);
}

/* ---- The flow ---- */

static void read_places(job *run, const elstar_dg_info *info)
{
    const int64_t nodes = info->nodes_per_cell;
    double *by_cell = allocate(3 * info->length, sizeof *by_cell);
    require(run, elstar_vector_read(info->coordinates, 3 * info->length, by_cell));
    run->layout = info->layout;
    run->length = info->length;
    run->places = allocate(3 * run->length, sizeof *run->places);
    for (int64_t i = 0; i < run->length; i++)
        for (int axis = 0; axis < 3; axis++)
            run->places[3 * i + axis] = by_cell[(i / nodes * 3 + axis) * nodes + i % nodes];
    free(by_cell);
}

static answer advance_flow(const venue *on)
{
    job run = job_begin(on, "flow");
    elstar_mesh *mesh = create_cube(&run, SIDE, true);
    const elstar_law law = {.size = sizeof law,
                            .variables = 1,
                            .volume_flux = qfunction_of(&run, "central_flux"),
                            .surface_flux = qfunction_of(&run, "upwind_flux")};
    const elstar_dg_options method = {.size = sizeof method, .law = &law, .degree = DEGREE};
    elstar_dg *dg = NULL;
    elstar_dg_info info = {.size = sizeof info};
    require(&run, elstar_dg_create(run.runtime, mesh, &method, &dg));
    require(&run, elstar_dg_describe(dg, &info));
    read_places(&run, &info);

    elstar_vector *u = vector_of(&run, first_wave);
    const elstar_advance_options until = {
        .size = sizeof until, .final_time = flow_time, .step = flow_step};
    elstar_clock clock = {.size = sizeof clock};
    require(&run, elstar_dg_advance(dg, &until, u, &clock));
    const answer found = answer_of(&run, u, distance(&run, u, last_wave));

    elstar_vector_destroy(u);
    elstar_dg_destroy(dg);
    elstar_qfunction_destroy(law.surface_flux);
    elstar_qfunction_destroy(law.volume_flux);
    elstar_mesh_destroy(mesh);
    job_end(&run);
    return found;
}

void problems_solve(const venue *on, answer answers[PROBLEM_COUNT])
{
    apply_and_solve(on, answers);
    answers[PROBLEM_FLOW] = advance_flow(on);
}

/* ---- Speed ---- */

static double time_applications(const job *run, elstar_operator *op, elstar_vector *x,
                                elstar_vector *y, int count)
{
    const double began = seconds_now();
    for (int i = 0; i < count; i++)
        require(run, elstar_operator_apply(op, x, y));
    require(run, elstar_vector_wait(y));
    return run->on->team ? seconds_since(began) : seconds_now() - began;
}

double problems_time(const venue *on, int64_t cells)
{
    const double least_seconds = 0.1;
    job run = job_begin(on, "timing");
    elstar_space_info info;
    elstar_space *space = create_space(&run, llround(cbrt((double)cells)), &info);
    elstar_operator *op = create_helmholtz(&run, space);
    elstar_vector *x = vector_of(&run, NULL), *y = vector_of(&run, NULL);
    require(&run, elstar_vector_fill(x, 1));
    time_applications(&run, op, x, y, 2); /* sets up, tunes and moves the data */
    double seconds = 0;
    int count = 1;
    do {
        count *= 2;
        seconds = time_applications(&run, op, x, y, count);
    } while (seconds < least_seconds);
    elstar_vector_destroy(y);
    elstar_vector_destroy(x);
    elstar_operator_destroy(op);
    elstar_space_destroy(space);
    job_end(&run);
    return (double)info.total_length * count / seconds;
}
