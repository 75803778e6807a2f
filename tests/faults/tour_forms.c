/* The tour of forms, on a line of two cells. */
#include "faults/tour.h"

static const char source[] =
    "void bar(double dt_u, const double grad_u[1], double stiffness, double known,\n"
    "         double test_u[1], double test_grad_u[1]) {\n"
    "    test_u[0] = dt_u - known;\n"
    "    test_grad_u[0] = stiffness * grad_u[0];\n"
    "}\n";

static void give_two(void *data, const double *x, double *values)
{
    (void)data;
    (void)x;
    values[0] = 2;
}

static void visit_statements(elstar_form *form, elstar_space *space, elstar_vector *known)
{
    const double two = 2;
    CALL(elstar_form_add, NEEDED(form), OPTIONS(elstar_term, .function = "bar"));
    CALL(elstar_form_set, NEEDED(form), TEXT("stiffness"), NULL, POSITIVE(1), NEEDED(&two));
    CALL(elstar_form_set_on_sides, NEEDED(form), TEXT("stiffness"), TEXT("xmin"), POSITIVE(1),
         NEEDED(&two));
    CALL(elstar_form_set_function, NEEDED(form), TEXT("stiffness"), false, NULL, POSITIVE(1),
         NEEDED(give_two), NULL);
    CALL(elstar_form_set_field, NEEDED(form), TEXT("known"), NEEDED(space), NEEDED(known));
    CALL(elstar_form_set_time, NEEDED(form), 1);
    CALL(elstar_form_fix, NEEDED(form), "u", "xmin", 0, "1");
    CALL(elstar_form_prepare, NEEDED(form));
}

/* With a source of 4 it is 1 + 2x - x², whose nodal values are exact. */
static void visit_solves(elstar_form *form, elstar_vector *u)
{
    elstar_vector *r = NULL;
    elstar_operator *jacobian = NULL;
    elstar_solve_result result = {.size = sizeof result};
    const elstar_solve_options options = {
        .size = sizeof options, .method = ELSTAR_METHOD_JACOBI, .time_step = 1};
    double lowest = 0;
    CALL(elstar_form_create_vector, NEEDED(form), NEEDED(&r));
    KEEP(elstar_vector_destroy, r);
    CALL(elstar_form_impose, NEEDED(form), NEEDED(u));
    CALL(elstar_form_jacobian, NEEDED(form), u, NULL, 0, NEEDED(&jacobian));
    KEEP(elstar_operator_destroy, jacobian);
    CALL(elstar_form_solve, NEEDED(form), OPTIONAL(&options), NEEDED(u), OPTIONAL(&result));
    CALL(elstar_form_advance, NEEDED(form), OPTIONAL(&options), NEEDED(u), 2, NULL);
    assert_sum(u, 4.75);
    CALL(elstar_form_residual, NEEDED(form), u, NULL, NEEDED(r));
    assert_sum(r, 0);
    CALL(elstar_form_eigenpairs, NEEDED(form), OPTIONAL(&options), NULL, POSITIVE(1),
         NEEDED(&lowest), NULL, NULL);
    assert_near(lowest, 2 * 2.5966605, 1e-6); /* 24 (1 - cos(π/4)) / (2 + cos(π/4)) for each */
}

static void visit_results(elstar_form *form, elstar_mesh *mesh, elstar_space *space,
                          elstar_vector *u)
{
    elstar_vector *field = NULL;
    elstar_probe *probe = NULL;
    double value = 0;
    CALL(elstar_form_integrate, NEEDED(form), OPTIONS(elstar_term, .expression = "grad_u"), u,
         POSITIVE(1), NEEDED(&value));
    assert_near(value, 1, 1e-8);
    CALL(elstar_probe_create, mesh, 1, (double[]){0.5}, &probe);
    KEEP(elstar_probe_destroy, probe);
    CALL(elstar_form_probe, NEEDED(form), OPTIONS(elstar_term, .expression = "u"), u, NEEDED(probe),
         POSITIVE(1), NEEDED(&value));
    assert_near(value, 1.75, 1e-8);
    CALL(elstar_form_reactions, NEEDED(form), u, "u", NOT_NEGATIVE(1),
         NEEDED(((const char *[]){"xmin"})), NEEDED(&value));
    assert_near(value, -4, 1e-7);
    CALL(elstar_form_fluxes, NEEDED(form), u, "u", NOT_NEGATIVE(1),
         NEEDED(((const char *[]){"xmin"})), NEEDED(&value));
    assert_near(value, 4, 1e-7);
    CALL(elstar_form_create_vector, form, &field);
    KEEP(elstar_vector_destroy, field);
    CALL(elstar_form_interpolate, NEEDED(form), OPTIONS(elstar_term, .expression = "2 * u"), u,
         NEEDED(space), NEEDED(field));
    assert_sum(field, 9.5);
    CALL(elstar_form_project, NEEDED(form), OPTIONS(elstar_term, .expression = "x[0]"), u,
         NEEDED(space), NEEDED(field));
    assert_sum(field, 1.5);
}

static void visit_two_unknowns(elstar_space *space, elstar_vector *part)
{
    elstar_form *form = NULL;
    elstar_vector *whole = NULL;
    elstar_form_info info = {.size = sizeof info};
    CALL(elstar_form_create, space, NULL, &form);
    KEEP(elstar_form_destroy, form);
    CALL(elstar_form_add_unknown, NEEDED(form), TEXT("p"), NEEDED(space));
    CALL(elstar_form_describe, NEEDED(form), SIZED(&info));
    whole = tour_vector(info.layout, 1);
    CALL(elstar_form_insert, NEEDED(form), "p", NEEDED(part), NEEDED(whole));
    assert_sum(whole, 3 + 4.75);
    CALL(elstar_form_extract, NEEDED(form), "u", NEEDED(whole), NEEDED(part));
    assert_sum(part, 3);
}

void tour_forms(elstar_runtime *runtime)
{
    elstar_mesh *mesh = NULL;
    elstar_space *space = NULL;
    elstar_form *form = NULL;
    elstar_space_info info = {.size = sizeof info};
    CALL(elstar_mesh_create_box, ELSTAR_OPTIONS(elstar_box_options, .dimension = 1, .cells = {2}),
         &mesh);
    KEEP(elstar_mesh_destroy, mesh);
    CALL(elstar_space_create, runtime, mesh, ELSTAR_OPTIONS(elstar_space_options, .degree = 1),
         &space);
    KEEP(elstar_space_destroy, space);
    CALL(elstar_space_describe, space, &info);
    CALL(
        elstar_form_create, NEEDED(space),
        OPTIONAL(ELSTAR_OPTIONS(elstar_form_options, .source = source, .storage = NOT_NEGATIVE(0))),
        NEEDED(&form));
    KEEP(elstar_form_destroy, form);
    elstar_vector *u = tour_vector(info.layout, 0);
    visit_statements(form, space, tour_vector(info.layout, 4));
    visit_solves(form, u);
    visit_results(form, mesh, space, u);
    visit_two_unknowns(space, u);
}
