/* A form's Jacobian is the derivative of its residual. */
#include <math.h>

#include "form/forms.h"

struct cells {
    const char *name;
    elstar_shape shape;
    int dimension, axes;
};

static const struct cells all_cells[] = {
    {"segments", ELSTAR_TENSOR, 1, 1},    {"quadrilaterals", ELSTAR_TENSOR, 2, 2},
    {"triangles", ELSTAR_SIMPLEX, 2, 2},  {"hexahedra", ELSTAR_TENSOR, 3, 3},
    {"tetrahedra", ELSTAR_SIMPLEX, 3, 3}, {"prisms", ELSTAR_PRISM, 3, 3},
    {"pyramids", ELSTAR_PYRAMID, 3, 3}};

static elstar_mesh *curved_box(const struct cells *cells)
{
    return SHARED_BOX(.dimension = cells->dimension, .cells = {3, 2, 1}, .shape = cells->shape,
                      .order = 2, .map = bend, .data = (void *)&cells->dimension);
}

static elstar_vector *random_vector(elstar_form *form, double scale)
{
    const int64_t length = form_info(form).length;
    elstar_vector *vector = form_vector(form);
    assert_ok(elstar_vector_write(vector, length, test_random_array(length)));
    assert_ok(elstar_vector_axpby(scale, vector, 0, vector));
    return vector;
}

static double norm_of(elstar_vector *vector)
{
    double norm = NAN;
    assert_ok(elstar_vector_norm(vector, ELSTAR_NORM_2, &norm));
    return norm;
}

/* By central differences along a direction d, in which the rate moves by `shift` d. */
static void assert_jacobian_is_derivative(elstar_form *form, double shift)
{
    const double step = 1e-4;
    elstar_vector *u = random_vector(form, 0.01), *rate = random_vector(form, 0.01);
    elstar_vector *direction = random_vector(form, 0.01), *product = form_vector(form);
    elstar_vector *ahead = form_vector(form), *behind = form_vector(form);
    elstar_operator *jacobian = NULL;
    assert_ok(elstar_form_jacobian(form, u, rate, shift, &jacobian));
    DEFER(elstar_operator_destroy, jacobian);
    for (int side = 0; side < 2; side++) {
        assert_ok(elstar_vector_axpby(side ? -2 * step : step, direction, 1, u));
        assert_ok(elstar_vector_axpby(shift * (side ? -2 * step : step), direction, 1, rate));
        assert_ok(elstar_form_residual(form, u, rate, side ? behind : ahead));
    }
    assert_ok(elstar_operator_apply(jacobian, direction, product));
    assert_ok(elstar_vector_axpby(-0.5 / step, behind, 0.5 / step, ahead));
    assert_ok(elstar_vector_axpby(-1, product, 1, ahead));
    assert_that(norm_of(product) > 0 && norm_of(ahead) <= 1e-8 * norm_of(product),
                "the Jacobian gives %g, and misses by %g", norm_of(product), norm_of(ahead));
}

struct ready_made {
    const char *function, *parameters[2];
    bool is_vector, is_linear, is_symmetric;
};

static const struct ready_made all_ready_made[] = {
    {"elstar_mass", {"mass"}, false, true, true},
    {"elstar_capacity", {"capacity"}, true, true, true},
    {"elstar_diffusion", {"conductivity"}, false, true, true},
    {"elstar_advection", {NULL}, false, true, false},
    {"elstar_linear_elasticity", {"young", "poisson_ratio"}, true, true, true},
    {"elstar_neo_hookean", {"young", "poisson_ratio"}, true, false, true}};

struct pairing {
    const struct cells *cells;
    const struct ready_made *term;
};

static void ready_made_jacobian_matches_differences(void **state)
{
    const struct pairing *own = *state;
    const struct ready_made *term = own->term;
    elstar_form *form = FORM(SPREAD_SPACE(curved_box(own->cells), .degree = 2, .batch_count = 2,
                                          .kind = term->is_vector ? ELSTAR_VECTOR : ELSTAR_SCALARS),
                             .source = NULL);
    ADD(form, .function = term->function);
    for (int i = 0; i < 2 && term->parameters[i]; i++)
        SET(form, term->parameters[i], NULL, 0.3);
    if (!term->parameters[0])
        assert_ok(elstar_form_set(form, "velocity", NULL, own->cells->axes, (double[]){1, -2, 3}));
    assert_int_equal(form_info(form).linear, term->is_linear);
    assert_int_equal(form_info(form).symmetric, term->is_symmetric);
    assert_jacobian_is_derivative(form, 1.5);
}

static const char tangled[] =
    "void inside(const double x[3], double u, const double grad_u[3], double dt_u, double p,\n"
    "            const double grad_p[3], double cell_size, double test_u[1],\n"
    "            double test_grad_u[3], double *test_p, double test_grad_p[3]) {\n"
    "    double squares = 1;\n"
    "    for (int a = 0; a < 3; a++) squares += grad_u[a] * grad_u[a];\n"
    "    for (int a = 0; a < 3; a++) {\n"
    "        test_grad_u[a] = pow(squares, 0.7) * grad_u[a] + p * x[a];\n"
    "        test_grad_p[a] = cell_size * grad_p[a] * exp(u);\n"
    "    }\n"
    "    test_u[0] = (x[0] > 0.4 ? sin(u) : u * p) * dt_u;\n"
    "    *test_p = grad_u[0] * p;\n"
    "}\n"
    "void outside(const double normal[3], double u, const double grad_p[3], double test_u[1],\n"
    "             double test_grad_p[3]) {\n"
    "    for (int a = 0; a < 3; a++) {\n"
    "        test_u[0] += grad_p[a] * normal[a] * (1 + u);\n"
    "        test_grad_p[a] = u * u * normal[a];\n"
    "    }\n"
    "}\n";

static void two_unknowns_with_sides_match_differences(void **state)
{
    elstar_mesh *mesh = curved_box(&all_cells[2]);
    elstar_space *first = SPREAD_SPACE(mesh, .degree = 2, .batch_count = 3);
    elstar_form *form = FORM(first, .source = tangled, .storage = *(const elstar_storage *)*state);
    assert_ok(elstar_form_add_unknown(form, "p", SPREAD_SPACE(mesh, .degree = 1, .like = first)));
    ADD(form, .function = "inside");
    ADD(form, .function = "outside", .boundary = true, .group = "xmax");
    assert_false(form_info(form).linear || form_info(form).symmetric);
    assert_jacobian_is_derivative(form, 2);
    assert_int_equal(form_info(form).storage, *(const elstar_storage *)*state);
}

/* Each is linear or symmetric almost everywhere, or in its derivative. */
static void rare_branches_count_in_the_proofs(void **state)
{
    (void)state;
    static const char source[] =
        "void step(double u, double test_u[1]) { test_u[0] = u + (u > 1e9); }\n"
        "void kink(double u, double test_u[1]) { test_u[0] = fabs(u); }\n"
        "void far(const double x[3], const double grad_u[3], double test_u[1]) {\n"
        "    if (x[0] > 1e9) test_u[0] = grad_u[0];\n"
        "}\n"
        "void skew(const double grad_u[1], double u, double test_u[1], double test_grad_u[1]) {\n"
        "    test_u[0] = 512 * grad_u[0];\n"
        "    test_grad_u[0] = DBL_EPSILON * u;\n"
        "}\n"
        "void spread(double u, const double x[3], double test_u[1]) {\n"
        "    test_u[0] = (u + 1) * (u + sin(x[0])) - u * u;\n"
        "}\n";
    const struct {
        const char *function;
        bool is_linear, is_symmetric;
    } cases[] = {{"step", false, true},
                 {"kink", false, true},
                 {"far", true, false},
                 {"skew", true, false},
                 {"spread", true, true}};
    elstar_space *space = SPREAD_SPACE(curved_box(&all_cells[0]), .degree = 1);
    for (int i = 0; i < COUNT(cases); i++) {
        elstar_form *form = FORM(space, .source = source);
        ADD(form, .function = cases[i].function);
        assert_int_equal(form_info(form).linear, cases[i].is_linear);
        assert_int_equal(form_info(form).symmetric, cases[i].is_symmetric);
    }
}

/* The energy of a stretch by λ along x, in plane strain, is μ (λ² - 1) / 2 - μ ln λ + Λ ln² λ / 2.
 */
static void neo_hookean_stress_is_its_energys_derivative(void **state)
{
    (void)state;
    elstar_space *space =
        SPREAD_SPACE(curved_box(&all_cells[1]), .degree = 2, .kind = ELSTAR_VECTOR);
    elstar_form *form = FORM(space, .source = "double pull(const double grad_u[3][3]) {\n"
                                              "    double p[3][3] = {{0}};\n"
                                              "    elstar_neo_hookean(grad_u, 2.6, 0.3, p);\n"
                                              "    return p[0][0];\n"
                                              "}\n");
    const double mu = 1, lame = 1.5, stretch = 1.7;
    assert_close(INTEGRAL(form, field_of(form, space, "0.7 * x[0], 0"), .function = "pull"),
                 mu * (stretch - 1 / stretch) + lame * log(stretch) / stretch, 1e-12);
}

int main(void)
{
    for (int c = 0; c < COUNT(all_cells); c++)
        for (int t = 0; t < COUNT(all_ready_made); t++)
            test_add(ready_made_jacobian_matches_differences,
                     &(struct pairing){&all_cells[c], &all_ready_made[t]}, sizeof(struct pairing),
                     "ready_made_jacobian_matches_differences %s %s%s", all_ready_made[t].function,
                     all_cells[c].name, c == t ? "" : " (further)");
    for (elstar_storage storage = ELSTAR_STORED; storage <= ELSTAR_RECOMPUTED; storage++)
        test_add(two_unknowns_with_sides_match_differences, &storage, sizeof storage,
                 "two_unknowns_with_sides_match_differences %s",
                 storage == ELSTAR_STORED ? "stored" : "recomputed");
    TEST(rare_branches_count_in_the_proofs);
    TEST(neo_hookean_stress_is_its_energys_derivative);
    return test_run();
}
