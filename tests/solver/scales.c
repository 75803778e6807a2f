/* Krylov methods where rows, loads and units differ by many powers of ten. The problem is a
 * bar of layers, whose solution is known. */
#include <math.h>
#include <string.h>

#include "support/model.h"

enum { LAYERS = 4, CELLS = 3 * LAYERS, LEVELS = 2 };

/* In: the weight, the Jacobian, the position and the gradient. */
static const char source[] =
    "ELSTAR_QFUNCTION(conduct)(void *context, int n, const elstar_scalar *const *in,\n"
    "                          elstar_scalar *const *out)\n"
    "{\n"
    "    const double *given = (const double *)context;\n"
    "    for (int i = 0; i < n; i++)\n"
    "        out[0][i] = (elstar_scalar)(given[1 + (int)(in[2][i] * given[0])] / in[1][i]) *\n"
    "                    in[0][i] * in[3][i];\n"
    "    return 0;\n"
    "}\n";

typedef enum method { CG, GMRES, MINRES, METHODS } method;
static const char *const names[] = {"conjugate gradients", "GMRES", "MINRES"};

typedef struct variant {
    method method;
    const char *devices;
} variant;

typedef enum preconditioner { NONE, JACOBI, CYCLE, PRECONDITIONERS } preconditioner;

/* u is `left` at 0. At the other end it is `right`, or else `flux` flows in there. */
typedef struct bar {
    method method;
    elstar_runtime *runtime;
    elstar_precision precision;
    double length, conductivities[LAYERS];
    double left, right, flux;
    bool floating; /* neither end is held */
    preconditioner preconditioner;
    elstar_space *spaces[LEVELS];
    elstar_operator *operators[LEVELS];
} bar;

static void add_level(bar *self, elstar_mesh *mesh, int l)
{
    double context[1 + LAYERS] = {LAYERS / self->length};
    for (int k = 0; k < LAYERS; k++)
        context[1 + k] = self->conductivities[k];
    assert_ok(elstar_space_create(self->runtime, mesh,
                                  ELSTAR_OPTIONS(elstar_space_options, .degree = LEVELS - l,
                                                 .precision = self->precision, .batch_count = 3,
                                                 .like = l ? self->spaces[0] : NULL),
                                  &self->spaces[l]));
    DEFER(elstar_space_destroy, self->spaces[l]);
    if (!self->floating)
        assert_ok(elstar_space_constrain(self->spaces[l], self->flux != 0 ? "xmin" : NULL, 0));
    elstar_qfunction *qfunction = NULL;
    elstar_region *cells = NULL;
    assert_ok(elstar_qfunction_create(
        self->runtime,
        ELSTAR_OPTIONS(elstar_qfunction_options, .name = "conduct", .source = source), &qfunction));
    DEFER(elstar_qfunction_destroy, qfunction);
    assert_ok(elstar_qfunction_set_context(qfunction, context, sizeof context));
    assert_ok(elstar_region_create(self->spaces[l], NULL, &cells));
    DEFER(elstar_region_destroy, cells);
    assert_ok(elstar_operator_create(qfunction, &self->operators[l]));
    DEFER(elstar_operator_destroy, self->operators[l]);
    const elstar_quantity inputs[] = {ELSTAR_POINT_WEIGHT, ELSTAR_POINT_JACOBIAN,
                                      ELSTAR_POINT_POSITION, ELSTAR_SPACE_GRADIENT};
    for (int i = 0; i < COUNT(inputs); i++)
        assert_ok(elstar_region_add_input(cells, self->operators[l], inputs[i], NULL, NULL));
    assert_ok(
        elstar_region_add_output(cells, self->operators[l], ELSTAR_SPACE_GRADIENT, NULL, NULL));
}

static elstar_status run_cycle(void *multigrid, elstar_vector *r, elstar_vector *z)
{
    return elstar_multigrid_apply(multigrid, r, z);
}

static elstar_multigrid *create_cycle(bar *self, elstar_mesh *mesh)
{
    elstar_transfer *transfer = NULL;
    elstar_multigrid *multigrid = NULL;
    add_level(self, mesh, 1);
    assert_ok(elstar_transfer_create_between(self->spaces[1], self->spaces[0], &transfer));
    DEFER(elstar_transfer_destroy, transfer);
    assert_ok(elstar_multigrid_create(
        ELSTAR_OPTIONS(elstar_multigrid_options, .level_count = LEVELS,
                       .operators = self->operators, .transfers = &transfer),
        &multigrid));
    DEFER(elstar_multigrid_destroy, multigrid);
    return multigrid;
}

static double resistance_up_to(const bar *self, double x)
{
    const double width = self->length / LAYERS;
    double sum = 0;
    for (int k = 0; k < LAYERS; k++)
        sum += fmax(0, fmin(width, x - k * width)) / self->conductivities[k];
    return sum;
}

typedef struct solved {
    elstar_status status;
    int64_t iterations;
    double error; /* the largest, relative to the largest value */
} solved;

static solved run_method(bar *self, elstar_mesh *mesh, elstar_vector *b, elstar_vector *u)
{
    elstar_multigrid *cycle = self->preconditioner == CYCLE ? create_cycle(self, mesh) : NULL;
    elstar_krylov_options options = {.size = sizeof options,
                                     .op = self->operators[0],
                                     .jacobi = self->preconditioner == JACOBI,
                                     .tolerance = self->precision == ELSTAR_SINGLE ? 1e-5 : 0,
                                     .max_iterations = self->method == CG ? 1500 : 400};
    if (self->method == CG) {
        elstar_cg_result result = {.size = sizeof result};
        const elstar_status status = elstar_cg_solve(
            ELSTAR_OPTIONS(elstar_cg_options, .op = options.op, .jacobi = options.jacobi,
                           .precondition = cycle ? run_cycle : NULL, .data = cycle,
                           .tolerance = options.tolerance,
                           .max_iterations = options.max_iterations),
            b, u, &result);
        return (solved){.status = status, .iterations = result.iterations};
    }
    if (cycle) {
        assert_ok(elstar_map_from_multigrid(cycle, &options.preconditioner));
        DEFER(elstar_map_destroy, options.preconditioner);
    }
    elstar_krylov_result result = {.size = sizeof result};
    const elstar_status status =
        (self->method == GMRES ? elstar_gmres_solve : elstar_minres_solve)(&options, b, u, &result);
    return (solved){.status = status, .iterations = result.iterations};
}

static solved solve(bar self)
{
    elstar_mesh *mesh = NULL;
    assert_ok(elstar_mesh_create_box(ELSTAR_OPTIONS(elstar_box_options, .dimension = 1,
                                                    .cells = {CELLS}, .upper = {self.length}),
                                     &mesh));
    DEFER(elstar_mesh_destroy, mesh);
    add_level(&self, mesh, 0);
    elstar_space_info info = {.size = sizeof info};
    assert_ok(elstar_space_describe(self.spaces[0], &info));
    double *x = NEW(double, info.length), *exact = NEW(double, info.length);
    double *load = NEW(double, info.length);
    assert_ok(elstar_space_coordinates(self.spaces[0], x));
    const double flux = self.flux != 0
                            ? self.flux
                            : (self.right - self.left) / resistance_up_to(&self, self.length);
    for (int64_t i = 0; i < info.length; i++) {
        exact[i] = self.left + flux * resistance_up_to(&self, x[i]);
        load[i] = x[i] > 0.999 * self.length ? self.flux : 0;
    }
    elstar_vector *values = data_of_nans(info.layout)->vector;
    elstar_vector *b = data_of_nans(info.layout)->vector, *u = data_of_nans(info.layout)->vector;
    assert_ok(elstar_vector_write(values, info.length, exact));
    assert_ok(elstar_vector_write(b, info.length, load));
    assert_ok(elstar_vector_fill(u, 0));
    assert_ok(elstar_operator_lift(self.operators[0], values, b));

    solved found = run_method(&self, mesh, b, u);
    const double *actual = vector_values(u);
    double largest = 0;
    for (int64_t i = 0; i < info.length; i++) {
        const double error = fabs(actual[i] - exact[i]);
        largest = fmax(largest, fabs(exact[i]));
        found.error = error <= found.error ? found.error : error;
    }
    found.error /= largest;
    return found;
}

static bool is_right(const bar *self, solved found)
{
    return found.status == ELSTAR_OK &&
           found.error < (self->precision == ELSTAR_SINGLE ? 3e-3 : 3e-6);
}

static solved assert_solved(bar self)
{
    const solved found = solve(self);
    assert_that(
        is_right(&self, found),
        "precision %d, preconditioner %d, layers %g %g %g %g: error %g after %d iterations %s",
        self.precision, self.preconditioner, self.conductivities[0], self.conductivities[1],
        self.conductivities[2], self.conductivities[3], found.error, (int)found.iterations,
        found.status == ELSTAR_OK ? "" : elstar_error_message());
    return found;
}

static double random_power(double decades)
{
    return pow(10, decades * test_random());
}

static void units_change_neither_the_answer_nor_the_work(void **state)
{
    const variant *given = *state;
    for (int i = 0; i < 4 * PRECONDITIONERS; i++) {
        const bar plain = {.method = given->method,
                           .runtime = test_runtime(given->devices),
                           .precision = i % 2 ? ELSTAR_SINGLE : ELSTAR_DOUBLE,
                           .length = 1,
                           .conductivities = {3, 1, 2, 5},
                           .left = 2,
                           .right = 7,
                           .flux = i / 2 % 2,
                           .preconditioner = (preconditioner)(i / 4)};
        const int64_t iterations = assert_solved(plain).iterations;
        for (int trial = 0; trial < (test_all_requested()  ? 40
                                     : given->method == CG ? 3
                                                           : 1);
             trial++) {
            const double conductivity = random_power(12), value = random_power(12);
            bar scaled = plain;
            scaled.length = random_power(12);
            for (int k = 0; k < LAYERS; k++)
                scaled.conductivities[k] *= conductivity;
            scaled.left *= value;
            scaled.right *= value;
            scaled.flux *= value * conductivity / scaled.length;
            /* Rounding decides whether the other methods solve once more. */
            assert_near((double)assert_solved(scaled).iterations, (double)iterations,
                        given->method == CG ? 6 : 6 + 2 * (double)iterations);
        }
    }
}

static void loads_near_the_ends_of_the_range_are_solved_for(void **state)
{
    const variant *given = *state;
    for (int i = 0; i < 4 * PRECONDITIONERS; i++) {
        const double size = pow(i % 2 ? 1e30 : 1e250, i / 2 % 2 ? 1 : -1);
        assert_solved((bar){.method = given->method,
                            .runtime = test_runtime(given->devices),
                            .precision = i % 2 ? ELSTAR_SINGLE : ELSTAR_DOUBLE,
                            .length = 1,
                            .conductivities = {3, 1, 2, 5},
                            .flux = size,
                            .preconditioner = (preconditioner)(i / 4)});
    }
}

/* In the last, nothing but the insulators holds the second conductor's level. The methods that
 * minimise the residual reach less far, and only with a preconditioner. */
static void conductors_beside_insulators_are_solved_everywhere(void **state)
{
    const variant *given = *state;
    const double k = given->method == CG ? 1e6 : 1e4;
    const double layers[][LAYERS] = {
        {1e-9, 1e-9, 1e-9, 1e-9}, {6e7, 1e-12, 1e-12, 1e-12}, {k, 1 / k, k, 1 / k}};
    for (int i = 0; i < COUNT(layers) * PRECONDITIONERS; i++) {
        const double *own = layers[i / PRECONDITIONERS];
        if (given->method != CG && i % PRECONDITIONERS == NONE)
            continue;
        assert_solved((bar){.method = given->method,
                            .runtime = test_runtime(given->devices),
                            .length = 1,
                            .conductivities = {own[0], own[1], own[2], own[3]},
                            .left = 1,
                            .preconditioner = (preconditioner)(i % PRECONDITIONERS)});
    }
}

static void a_solve_is_right_or_says_that_it_is_not(void **state)
{
    const variant *given = *state;
    const int trials = test_all_requested() ? 1200 : given->method == CG ? 24 : 12;
    int successes = 0;
    for (int i = 0; i < trials; i++) {
        bar self = {.method = given->method,
                    .runtime = test_runtime(given->devices),
                    .precision = i % 2 ? ELSTAR_SINGLE : ELSTAR_DOUBLE,
                    .length = random_power(3),
                    .left = test_random(),
                    .right = test_random(),
                    .flux = i / 2 % 2 ? random_power(6) : 0,
                    .preconditioner = (preconditioner)(i / 4 % PRECONDITIONERS)};
        for (int k = 0; k < LAYERS; k++)
            self.conductivities[k] = random_power(i % 2 ? 6 : 12);
        const solved found = solve(self);
        successes += found.status == ELSTAR_OK;
        if (found.status != ELSTAR_OK)
            assert_contains(elstar_error_message(), names[self.method]);
        else
            assert_that(is_right(&self, found), "trial %d has an error of %g", i, found.error);
    }
    assert_that(successes >= (given->method == CG ? 3 : 1) * trials / 4,
                "only %d of %d were solved", successes, trials);
}

static void a_load_that_nothing_balances_ends_the_solve_early(void **state)
{
    const variant *given = *state;
    int explained = 0;
    for (int i = 0; i < 2 * PRECONDITIONERS; i++) {
        const solved found = solve((bar){.method = given->method,
                                         .runtime = test_runtime(given->devices),
                                         .precision = i % 2 ? ELSTAR_SINGLE : ELSTAR_DOUBLE,
                                         .length = 1,
                                         .conductivities = {3, 1, 2, 5},
                                         .flux = 1,
                                         .floating = true,
                                         .preconditioner = (preconditioner)(i / 2)});
        assert_int_not_equal(found.status, ELSTAR_OK);
        explained += strstr(elstar_error_message(), "boundary conditions") != NULL;
        assert_in_range(found.iterations, 0, 500);
    }
    /* MINRES may run out of iterations before its solution has grown enough. */
    assert_in_range(explained, (given->method == MINRES ? 1 : 2) * PRECONDITIONERS,
                    2 * PRECONDITIONERS);
}

static void add_methods(CMUnitTestFunction function, const char *name)
{
    for (int i = 0; i < 2 * METHODS; i++) {
        const variant given = {(method)(i / 2), i % 2 ? "cuda" : "cpu"};
        test_add(function, &given, sizeof given, "%s %s %s", name, names[given.method],
                 given.devices);
    }
}

#define TEST_METHODS(function) add_methods(function, #function)

int main(void)
{
    TEST_METHODS(units_change_neither_the_answer_nor_the_work);
    TEST_METHODS(loads_near_the_ends_of_the_range_are_solved_for);
    TEST_METHODS(conductors_beside_insulators_are_solved_everywhere);
    TEST_METHODS(a_solve_is_right_or_says_that_it_is_not);
    TEST_METHODS(a_load_that_nothing_balances_ends_the_solve_early);
    return test_run();
}
