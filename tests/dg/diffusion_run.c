/* Advection and diffusion as in the tests of Trixi.jl, on any ranks. Its arguments are the batches
 * and the devices, and it prints the error as JSON. */
#include "tutorial/check.h"

#define DIMENSION 2
#include "dg/diffusion.h"

ELSTAR_EMBED(diffusion_text, "dg/diffusion.h");

enum { N = 6, NODES = N * N, POINTS = 2 * N - 1 };
static const medium given = {
    .velocity = {1.5, 1}, .diffusivity = 0.05, .mean = 1, .amplitude = 0.5};

static elstar_dg *discretise(elstar_team *team, elstar_runtime *runtime, int batch_count)
{
    static const char *const names[] = {"central", "upwind", "fick"};
    enum { PARTS = sizeof names / sizeof *names };
    char source[8192];
    elstar_qfunction *parts[PARTS];
    snprintf(source, sizeof source, "#define DIMENSION %d\n%s", DIMENSION, diffusion_text);
    for (int i = 0; i < PARTS; i++) {
        check(elstar_qfunction_create(
            runtime, ELSTAR_OPTIONS(elstar_qfunction_options, .name = names[i], .source = source),
            &parts[i]));
        check(elstar_qfunction_set_context(parts[i], &given, sizeof given));
    }
    const elstar_law law = {.size = sizeof law,
                            .variables = 1,
                            .volume_flux = parts[0],
                            .surface_flux = parts[1],
                            .viscous_flux = parts[2]};
    elstar_mesh *mesh = NULL;
    elstar_dg *dg = NULL;
    check(elstar_mesh_create_box(ELSTAR_OPTIONS(elstar_box_options, .dimension = DIMENSION,
                                                .cells = {4, 4}, .lower = {-1, -1}, .upper = {1, 1},
                                                .periodic = {true, true}, .team = team),
                                 &mesh));
    check(elstar_dg_create(
        runtime, mesh,
        ELSTAR_OPTIONS(elstar_dg_options, .law = &law, .degree = N - 1, .batch_count = batch_count),
        &dg));
    elstar_mesh_destroy(mesh);
    for (int i = 0; i < PARTS; i++)
        elstar_qfunction_destroy(parts[i]);
    return dg;
}

static double lagrange(const double *nodes, int node, double x)
{
    double value = 1;
    for (int m = 0; m < N; m++)
        value *= m == node ? 1 : (x - nodes[m]) / (nodes[node] - nodes[m]);
    return value;
}

/* The mean over one cell. */
static double squared_error(const double *u, const double *x, double time)
{
    double nodes[N], points[POINTS], weights[POINTS], sum = 0;
    check(elstar_rule_evaluate(ELSTAR_GAUSS_LOBATTO, N, nodes, NULL));
    check(elstar_rule_evaluate(ELSTAR_GAUSS_LOBATTO, POINTS, points, weights));
    for (int p = 0; p < POINTS * POINTS; p++) {
        double value = 0, place[DIMENSION] = {0};
        for (int i = 0; i < NODES; i++) {
            const double shape = lagrange(nodes, i % N, points[p % POINTS]) *
                                 lagrange(nodes, i / N, points[p / POINTS]);
            value += shape * u[i];
            place[0] += shape * x[i];
            place[1] += shape * x[NODES + i];
        }
        sum += weights[p % POINTS] * weights[p / POINTS] / 4 *
               pow(value - solution(&given, place, time, 1, 0), 2);
    }
    return sum;
}

/* This rank's part of the mean squared error. */
static double solve(elstar_dg *dg)
{
    elstar_dg_info info = {.size = sizeof info};
    elstar_clock clock = {.size = sizeof clock};
    elstar_vector *u = NULL;
    check(elstar_dg_describe(dg, &info));
    double *x = allocate(DIMENSION * info.length), *values = allocate(info.length), sum = 0;
    check(elstar_vector_read(info.coordinates, DIMENSION * info.length, x));
    for (int64_t i = 0; i < info.length; i++)
        values[i] = solution(&given, &x[i / NODES * DIMENSION * NODES], 0, NODES, (int)(i % NODES));
    check(elstar_vector_create(info.layout, &u));
    check(elstar_vector_write(u, info.length, values));
    check(elstar_dg_advance(
        dg, ELSTAR_OPTIONS(elstar_advance_options, .final_time = 0.4, .step = 5e-4), u, &clock));
    check(elstar_vector_read(u, info.length, values));
    for (int64_t cell = 0; cell < info.cell_count; cell++)
        sum += squared_error(&values[cell * NODES], &x[cell * DIMENSION * NODES], clock.time);
    elstar_vector_destroy(u);
    free(values);
    free(x);
    return sum / (double)info.total_cell_count;
}

int main(int argc, char **argv)
{
    if (argc != 3)
        return EXIT_FAILURE;
    elstar_team *team = NULL;
    elstar_team_info info = {.size = sizeof info};
    elstar_runtime *runtime = NULL;
    check(elstar_team_create(&team));
    check(elstar_team_describe(team, &info));
    check(elstar_runtime_create(
        ELSTAR_OPTIONS(elstar_runtime_options, .team = team, .devices = argv[2]), &runtime));
    elstar_dg *dg = discretise(team, runtime, (int)strtol(argv[1], NULL, 10));
    double squares = solve(dg);
    check(elstar_team_reduce(team, ELSTAR_REDUCE_SUM, 1, &squares));
    if (info.rank == 0)
        printf("{\"l2\": [%.17g]}\n", sqrt(squares));
    elstar_dg_destroy(dg);
    elstar_runtime_destroy(runtime);
    elstar_team_destroy(team);
    return EXIT_SUCCESS;
}
