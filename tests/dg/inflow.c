/* Time steps allow for the state beyond the boundary, and check it. */
#include "dg/problem.h"

/* Burgers's equation along (1, 1). Beyond group 1 lies 3 + t around y = 0.8, and after t = 5 a NaN.
 */
static const char burgers[] =
    "#define FUNCTION(name, value) ELSTAR_QFUNCTION(name)(void *context, int n, \\\n"
    "    const elstar_scalar *const *in, elstar_scalar *const *out) \\\n"
    "    { for (int i = 0; i < n; i++) out[0][i] = value; return 0; }\n"
    "#define ALONG(k) (in[k][i] + in[k][i + n])\n"
    "FUNCTION(pair, ALONG(2) * in[0][i] * in[1][i] / 2)\n"
    "FUNCTION(open_side, ALONG(1) * in[0][i] * in[0][i] / 2)\n"
    "FUNCTION(speed, fabs(ALONG(1) * in[0][i]))\n"
    "FUNCTION(outer, in[4][i] != 1 || fabs(in[2][i + n] - 0.8) > 0.05 ? in[0][i]\n"
    "                : in[3][i] > 5 ? NAN : 3 + in[3][i])\n";

enum { DEGREE = 2, ACROSS = 7, UP = 3 };

typedef struct inflow {
    elstar_dg *dg;
    elstar_vector *u;
} inflow;

/* With u = 1, which stays, as the flux through the boundary is the inner one. */
static inflow inflow_create(const char *devices, int batch_count)
{
    static const char *const names[] = {"pair", "open_side", "speed", "outer"};
    elstar_runtime *runtime = test_runtime(devices);
    elstar_qfunction *parts[COUNT(names)];
    for (int i = 0; i < COUNT(names); i++) {
        assert_ok(elstar_qfunction_create(
            runtime, ELSTAR_OPTIONS(elstar_qfunction_options, .name = names[i], .source = burgers),
            &parts[i]));
        DEFER(elstar_qfunction_destroy, parts[i]);
    }
    const elstar_law law = {.size = sizeof law,
                            .variables = 1,
                            .volume_flux = parts[0],
                            .boundary_flux = parts[1],
                            .wave_speed = parts[2],
                            .outer_state = parts[3]};
    inflow made = {0};
    assert_ok(elstar_dg_create(runtime, BOX(.dimension = 2, .cells = {ACROSS, UP}),
                               ELSTAR_OPTIONS(elstar_dg_options, .law = &law, .degree = DEGREE,
                                              .batch_count = batch_count, .boundary_count = 2,
                                              .boundaries = (const char *const[]){"xmin", "xmax"}),
                               &made.dg));
    DEFER(elstar_dg_destroy, made.dg);
    elstar_dg_info info = {.size = sizeof info};
    assert_ok(elstar_dg_describe(made.dg, &info));
    made.u = data_of_nans(info.layout)->vector;
    assert_ok(elstar_vector_fill(made.u, 1));
    return made;
}

/* A cell of width h has the rate 2 u / h along it. */
static double step_from(double time)
{
    return 2 * 0.5 / ((DEGREE + 1) * 2 * (3 + time) * (ACROSS + UP));
}

static void a_step_allows_for_the_state_beyond_at_its_start(void **state)
{
    for (int batch_count = 1; batch_count <= 4; batch_count += 3) {
        const inflow made = inflow_create(*state, batch_count);
        for (int start = 0; start <= 2; start += 2) {
            elstar_clock clock = CLOCK(.time = start);
            assert_ok(elstar_dg_advance(made.dg, ADVANCE(.final_time = 9, .max_steps = 2), made.u,
                                        &clock));
            const double first = step_from(start);
            assert_close(clock.time - start, first + step_from(start + first), 1e-12);
        }
    }
}

static void a_bad_state_beyond_is_named_with_its_time_and_place(void **state)
{
    const inflow made = inflow_create(*state, 1);
    assert_fails(elstar_dg_advance(made.dg, ADVANCE(.final_time = 9, .step = 0.03125), made.u,
                                   &CLOCK(.time = 4.875)),
                 ELSTAR_ERROR_QFUNCTION, "at time 5.03125, in cell 20 at (1, 0.833333)",
                 "beyond the boundary");
    assert_ok(elstar_vector_fill(made.u, NAN));
    assert_fails(elstar_dg_advance(made.dg, ADVANCE(.final_time = 9), made.u, &CLOCK(.time = 6)),
                 ELSTAR_ERROR_BREAKDOWN, "check the starting state");
}

int main(void)
{
    TEST_ON_DEVICES(a_step_allows_for_the_state_beyond_at_its_start);
    TEST_ON_DEVICES(a_bad_state_beyond_is_named_with_its_time_and_place);
    return test_run();
}
