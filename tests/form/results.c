/* Integrals, probes, fields and reactions of forms. */
#include <math.h>

#include "form/forms.h"

/* The divergence theorem, with the gradient that a side takes from its cell. */
static void sides_have_normals_and_whole_gradients(void **state)
{
    const cell_type *type = *state;
    elstar_space *space = SPREAD_SPACE(SHARED_BOX(.dimension = type->dimension, .cells = {3, 2, 1},
                                                  .shape = type->shape, .order = 2, .map = bend,
                                                  .data = (void *)&type->dimension),
                                       .degree = 4, .batch_count = 2);
    elstar_form *form =
        FORM(space, .source = "double flux(const double grad_u[3], const double normal[3]) {\n"
                              "    return grad_u[0] * normal[0] + grad_u[1] * normal[1] +\n"
                              "           grad_u[2] * normal[2];\n"
                              "}\n");
    elstar_vector *u = field_of(form, space, "x[0] * x[0] + 3 * x[0] * x[1] + x[2] * x[2]");
    assert_close(INTEGRAL(form, u, .function = "flux", .boundary = true),
                 type->dimension == 3 ? 4 : 2, 1e-11);
    assert_close(INTEGRAL(form, u, .expression = "u * normal[0]", .boundary = true),
                 type->dimension == 1 ? 1 : 2.5, 1e-11);
}

static elstar_form *two_materials(elstar_mesh **mesh, elstar_space **space)
{
    *mesh = spread_case("two_materials");
    *space = SPREAD_SPACE(*mesh, .degree = 2, .batch_count = 2);
    elstar_form *form = FORM(*space, .source = NULL);
    ADD(form, .function = "elstar_diffusion");
    SET(form, "conductivity", NULL, 9);
    SET(form, "conductivity", "copper", 0.5);
    SET(form, "level", NULL, 3);
    FIX(form, NULL, "left", 0, "level");
    FIX(form, NULL, "right", 0, NULL);
    return form;
}

/* Copper reaches to x = 0.1, and glass to 1. Their resistances are 0.2 and 0.1, so the flux is 10.
 */
static void results_see_each_groups_parameters(void **state)
{
    (void)state;
    elstar_mesh *mesh = NULL;
    elstar_space *space = NULL;
    elstar_form *form = two_materials(&mesh, &space);
    elstar_vector *u = form_vector(form);
    SOLVE(form, u, .tolerance = 0);
    const elstar_term *flux = TERM(.expression = "-conductivity * grad_u[0], u");
    elstar_probe *probe = NULL;
    double probed[4];
    assert_ok(elstar_probe_create(mesh, 2, (double[]){0.05, 0.01, 0.55, 0.02}, &probe));
    DEFER(elstar_probe_destroy, probe);
    assert_ok(elstar_form_probe(form, flux, u, probe, 2, probed));
    assert_all_close(4, probed, ((double[]){10, 2, 10, 0.5}), 1e-9);

    const double height = INTEGRAL(form, NULL, .expression = "1");
    double inflows[2];
    assert_ok(elstar_form_reactions(form, u, NULL, 2, (const char *[]){"left", "right"}, inflows));
    assert_all_close(2, inflows, ((double[]){10 * height, -10 * height}), 1e-9);
    assert_close(INTEGRAL(form, u, .expression = "conductivity", .boundary = true, .group = "left"),
                 0.5 * height, 1e-12);
    assert_ok(elstar_form_set_on_sides(form, "conductivity", "left", 1, (double[]){7}));
    assert_close(INTEGRAL(form, u, .expression = "conductivity", .boundary = true, .group = "left"),
                 7 * height, 1e-12);

    SET(form, "level", NULL, 6);
    SET(form, "conductivity", "copper", 1);
    SOLVE(form, u, .tolerance = 0);
    assert_ok(elstar_form_probe(form, flux, u, probe, 2, probed));
    assert_all_close(4, probed, ((double[]){30, 4.5, 30, 1.5}), 1e-9);
}

static void grow_with_x(void *data, const double *x, double *values)
{
    values[0] = *(const double *)data * x[0];
}

/* Copper reaches to x = 0.1, and its function overrides the general value there. */
static void the_host_may_give_a_parameter_at_each_point(void **state)
{
    (void)state;
    elstar_mesh *mesh = NULL;
    elstar_space *space = NULL;
    elstar_form *form = two_materials(&mesh, &space);
    double slope = 200, probed[2];
    assert_ok(
        elstar_form_set_function(form, "conductivity", false, "copper", 1, grow_with_x, &slope));
    assert_close(INTEGRAL(form, NULL, .expression = "conductivity"), 1 + 0.9 * 9, 1e-12);
    elstar_probe *probe = NULL;
    assert_ok(elstar_probe_create(mesh, 2, (double[]){0.03, 0.01, 0.55, 0.02}, &probe));
    DEFER(elstar_probe_destroy, probe);
    assert_ok(elstar_form_probe(form, TERM(.expression = "conductivity"), NULL, probe, 1, probed));
    assert_all_close(2, probed, ((double[]){6, 9}), 1e-12);
    assert_fails(elstar_form_set_function(form, "conductivity", true, NULL, 1, grow_with_x, &slope),
                 ELSTAR_ERROR_ARGUMENT, "need a group");
}

/* u = xy is fixed on the whole boundary, which each of the other groups overlaps. */
static void fluxes_may_be_asked_of_groups_that_overlap(void **state)
{
    (void)state;
    elstar_space *space = SPREAD_SPACE(spread_case("two_materials"), .degree = 2, .batch_count = 2);
    elstar_form *form = FORM(space, .source = NULL);
    ADD(form, .function = "elstar_diffusion");
    SET(form, "conductivity", NULL, 2);
    FIX(form, NULL, NULL, 0, "x[0] * x[1]");
    elstar_vector *u = field_of(form, space, "x[0] * x[1]");
    double outflows[4];
    assert_ok(elstar_form_fluxes(form, u, NULL, 4, (const char *[]){"left", NULL, "top", "left"},
                                 outflows));
    assert_all_close(4, outflows, ((double[]){1, 0, -1, 1}), 1e-11);
}

static void a_derived_field_keeps_its_jump(void **state)
{
    elstar_mesh *mesh = NULL;
    elstar_space *space = NULL;
    elstar_form *form = two_materials(&mesh, &space);
    elstar_space *cut = SPREAD_SPACE(mesh, .degree = 2, .like = space, .separate_count = 1,
                                     .separate = (const char *[]){"copper"});
    elstar_vector *slope = make_vector(cut);
    assert_ok((*(const char *)*state == 'p' ? elstar_form_project : elstar_form_interpolate)(
        form, TERM(.expression = "x[0] * x[1] / conductivity"), NULL, cut, slope));
    assert_ok(elstar_form_set_field(form, "slope", cut, slope));
    assert_near(root_of_integral(form, NULL, "pow(slope - x[0] * x[1] / conductivity, 2)"), 0,
                1e-11);
}

/* u = x² + 2xy + y has the inflows -1, 3, -2 and 2, whose sum the source takes away. */
static void supports_that_meet_get_their_own_fluxes(void **state)
{
    (void)state;
    elstar_space *space = SPREAD_SPACE(SHARED_BOX(.dimension = 2, .cells = {3, 2}), .degree = 2);
    elstar_form *form = FORM(space, .source = NULL);
    ADD(form, .function = "elstar_diffusion");
    ADD(form, .function = "elstar_source");
    SET(form, "conductivity", NULL, 1);
    SET(form, "source", NULL, -2);
    elstar_vector *given = make_vector(space);
    assert_ok(elstar_form_set_field(form, "given", space, given));
    FIX(form, NULL, NULL, 0, "given");
    assert_ok(
        elstar_vector_copy(field_of(form, space, "x[0] * x[0] + 2 * x[0] * x[1] + x[1]"), given));
    elstar_vector *u = form_vector(form);
    SOLVE(form, u, .tolerance = 0);
    double inflows[4];
    assert_ok(elstar_form_reactions(form, u, NULL, 4,
                                    (const char *[]){"xmin", "xmax", "ymin", "ymax"}, inflows));
    assert_all_close(4, inflows, ((double[]){-1, 3, -2, 2}), 1e-9);
}

static void turn(void *data, double *point)
{
    (void)data;
    const double x = point[0], y = point[1];
    point[0] = 0.8 * x - 0.6 * y;
    point[1] = 0.6 * x + 0.8 * y;
}

/* A turned square between three rollers is squeezed by 1% along its first edge, e = (0.8, 0.6). */
static void oblique_rollers_meet_a_given_displacement(void **state)
{
    (void)state;
    elstar_form *form = FORM(SPREAD_SPACE(SHARED_BOX(.dimension = 2, .cells = {3, 2}, .map = turn),
                                          .degree = 2, .kind = ELSTAR_VECTOR),
                             .source = NULL);
    ADD(form, .function = "elstar_linear_elasticity");
    SET(form, "young", NULL, 2.6);
    SET(form, "poisson_ratio", NULL, 0.3);
    const char *const groups[] = {"xmin", "ymin", "ymax", "xmax"};
    for (int i = 0; i < 3; i++)
        FIX(form, NULL, groups[i], ELSTAR_NORMAL_COMPONENT, NULL);
    FIX(form, NULL, "xmax", ELSTAR_ALL_COMPONENTS, "-0.008, -0.006");
    elstar_vector *u = form_vector(form);
    SOLVE(form, u, .tolerance = 0);
    double forces[4][2];
    assert_ok(elstar_form_reactions(form, u, NULL, 4, groups, forces[0]));
    assert_all_close(8, forces[0],
                     ((double[]){0.028, 0.021, -0.009, 0.012, 0.009, -0.012, -0.028, -0.021}),
                     1e-8);
}

static void loads_on_overlapping_groups_add_up(void **state)
{
    (void)state;
    elstar_form *form = FORM(SPREAD_SPACE(SHARED_BOX(.dimension = 2, .cells = {3, 2}), .degree = 1),
                             .source = NULL);
    SET(form, "load", NULL, 1);
    assert_ok(elstar_form_set_on_sides(form, "load", "xmin", 1, (double[]){10}));
    assert_close(INTEGRAL(form, NULL, .expression = "load + 100 * group", .boundary = true,
                          .groups = (const char *[]){"xmin", "ymin"}, .group_count = 2),
                 111, 1e-13);
    assert_close(INTEGRAL(form, NULL, .expression = "load + 100 * group", .boundary = true,
                          .groups = (const char *[]){"xmin", "xmin"}, .group_count = 2,
                          .repeated = true),
                 120, 1e-13);
    /* The group xmin has the number 1. */
    assert_ok(elstar_form_set_on_sides(form, "load", "1", 1, (double[]){20}));
    assert_close(INTEGRAL(form, NULL, .expression = "load + 100 * group", .boundary = true,
                          .groups = (const char *[]){"xmin", "1"}, .group_count = 2,
                          .repeated = true),
                 140, 1e-13);
}

int main(void)
{
    static const cell_type tensors[] = {{"segments", ELSTAR_TENSOR, 1},
                                        {"quadrilaterals", ELSTAR_TENSOR, 2},
                                        {"hexahedra", ELSTAR_TENSOR, 3}};
    for (int i = 0; i < COUNT(tensors); i++)
        test_add(sides_have_normals_and_whole_gradients, &tensors[i], sizeof *tensors,
                 "sides_have_normals_and_whole_gradients %s", tensors[i].name);
    TEST_ON_CELL_TYPES(sides_have_normals_and_whole_gradients);
    TEST(results_see_each_groups_parameters);
    TEST_WITH(a_derived_field_keeps_its_jump, "interpolated");
    TEST_WITH(a_derived_field_keeps_its_jump, "projected");
    TEST(the_host_may_give_a_parameter_at_each_point);
    TEST(fluxes_may_be_asked_of_groups_that_overlap);
    TEST(supports_that_meet_get_their_own_fluxes);
    TEST(oblique_rollers_meet_a_given_displacement);
    TEST(loads_on_overlapping_groups_add_up);
    return test_run();
}
