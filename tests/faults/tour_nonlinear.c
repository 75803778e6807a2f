/* The tour of Newton's method, time steps and eigenvalues, on vectors of one entry. */
#include "faults/tour.h"

static elstar_status identity(void *data, elstar_vector *u, elstar_vector *r)
{
    (void)data;
    return elstar_vector_copy(u, r);
}

static elstar_status solve(void *data, elstar_vector *u, elstar_vector *b, elstar_vector *step,
                           double tolerance, int64_t *iterations)
{
    (void)data, (void)u, (void)tolerance;
    *iterations = 1;
    return elstar_vector_copy(b, step);
}

/* The rate is 1, which is the vector at `data`. */
static elstar_status rise(void *data, double time, elstar_vector *u, elstar_vector *rate,
                          elstar_vector *r)
{
    (void)time, (void)u;
    const elstar_status status = elstar_vector_copy(rate, r);
    return status == ELSTAR_OK ? elstar_vector_axpby(-1, data, 1, r) : status;
}

static elstar_status solve_stage(void *data, double time, elstar_vector *u, elstar_vector *rate,
                                 double shift, elstar_vector *b, elstar_vector *step,
                                 double tolerance, int64_t *iterations)
{
    (void)data, (void)time, (void)u, (void)rate, (void)tolerance;
    *iterations = 1;
    return elstar_vector_axpby(1 / shift, b, 0, step);
}

static void visit_stepper(elstar_layout *layout, elstar_vector *one)
{
    elstar_stepper *stepper = NULL;
    elstar_vector *u = tour_vector(layout, 5);
    CALL(elstar_stepper_create, NEEDED(layout),
         OPTIONS(elstar_stepper_options, .residual = NEEDED(rise), .solve = NEEDED(solve_stage),
                 .data = one, .linear = true, .time_step = NOT_NEGATIVE(2)),
         NEEDED(&stepper));
    KEEP(elstar_stepper_destroy, stepper);
    CALL(elstar_stepper_advance, NEEDED(stepper), NEEDED(u), NOT_NEGATIVE(2),
         OPTIONAL(ELSTAR_OPTIONS(elstar_stepper_result, .steps = 0)));
    assert_sum(u, 7);
    CALL(elstar_stepper_rate, NEEDED(stepper), NEEDED(u));
    assert_sum(u, 1);
}

static void visit_eigenvalues(elstar_layout *layout, elstar_vector *one)
{
    elstar_map *stiffness = NULL, *mass = NULL;
    elstar_vector *three = tour_vector(layout, 3);
    double value = 0;
    CALL(elstar_map_from_diagonal, three, &stiffness);
    tour_keep_map(stiffness);
    CALL(elstar_map_from_diagonal, one, &mass);
    tour_keep_map(mass);
    CALL(elstar_eigen_solve,
         OPTIONS(elstar_eigen_options, .stiffness = NEEDED(stiffness), .mass = NEEDED(mass),
                 .preconditioner = mass, .count = POSITIVE(1)),
         NEEDED(&value), NULL, OPTIONAL(ELSTAR_OPTIONS(elstar_eigen_result, .count = 0)));
    assert_near(value, 3, 1e-12);
}

void tour_nonlinear(elstar_runtime *runtime)
{
    elstar_layout *layout = NULL;
    CALL(elstar_layout_create_plain, runtime, 1, ELSTAR_DOUBLE, &layout);
    KEEP(elstar_layout_destroy, layout);
    elstar_vector *u = tour_vector(layout, 3), *one = tour_vector(layout, 1);
    CALL(elstar_newton_solve,
         OPTIONS(elstar_newton_options, .residual = NEEDED(identity), .solve = NEEDED(solve),
                 .max_iterations = NOT_NEGATIVE(0)),
         NEEDED(u), OPTIONAL(ELSTAR_OPTIONS(elstar_newton_result, .iterations = 0)));
    assert_sum(u, 0);
    visit_stepper(layout, one);
    visit_eigenvalues(layout, one);
}
