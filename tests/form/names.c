/* A form that does not fit its functions is refused, with the cause. */
#include <math.h>
#include <string.h>

#include "form/forms.h"

static elstar_space *plane(void)
{
    return SPACE(read_mesh(test_source_path("tests/cases/two_materials.msh"), true), .degree = 1);
}

struct mistake {
    const char *source, *words;
    elstar_status status;
};

static const struct mistake mistakes[] = {
    {"void f(double kapa, double test_u[1]) {}", "nothing called \"kapa\"", ELSTAR_ERROR_ARGUMENT},
    {"void f(const double u[2], double test_u[1]) {}", "with 2 values, but has 1",
     ELSTAR_ERROR_ARGUMENT},
    {"void f(double grad_u, double test_u[1]) {}", "[1][2] on this mesh", ELSTAR_ERROR_ARGUMENT},
    {"void f(const double grad_u[1], double test_u[1]) {}", "[1][2]", ELSTAR_ERROR_ARGUMENT},
    {"void f(const double kappa[2], double test_u[1]) {}", "kappa is declared",
     ELSTAR_ERROR_ARGUMENT},
    {"void f(double u, double test_u) {}", "array or pointer", ELSTAR_ERROR_ARGUMENT},
    {"void f(double u) {}", "adds nothing", ELSTAR_ERROR_ARGUMENT},
    {"void f(const double normal[3], double test_u[1]) {}", "only a side", ELSTAR_ERROR_ARGUMENT},
    {"void f(const double *grad_u, double *test_u) { *test_u = grad_u[2]; }", "bounds",
     ELSTAR_ERROR_COMPILE},
    {"void f(double u, double *test_u) { while (u > 1) u /= 2; *test_u = u; }",
     "cannot be differentiated", ELSTAR_ERROR_COMPILE},
    {"void g(double *test_u) {}", "no function f", ELSTAR_ERROR_COMPILE}};

static void a_mismatch_is_an_error(void **state)
{
    const struct mistake *own = *state;
    elstar_form *form = FORM(plane(), .source = own->source);
    SET(form, "kappa", NULL, 1);
    ADD(form, .function = "f");
    assert_fails(elstar_form_prepare(form), own->status, own->words);
}

static void names_are_checked(void **state)
{
    (void)state;
    elstar_form *form = FORM(plane(), .source = NULL);
    const double one = 1;
    assert_fails(elstar_form_set(form, "u", NULL, 1, &one), ELSTAR_ERROR_ARGUMENT, "already");
    assert_fails(elstar_form_set(form, "t", NULL, 1, &one), ELSTAR_ERROR_ARGUMENT, "own meaning");
    assert_fails(elstar_form_set(form, "grad_k", NULL, 1, &one), ELSTAR_ERROR_ARGUMENT, "grad_");
    assert_fails(elstar_form_set(form, "a b", NULL, 1, &one), ELSTAR_ERROR_ARGUMENT, "no name");
    assert_fails(elstar_form_set(form, "k", "lead", 1, &one), ELSTAR_ERROR_ARGUMENT, "copper");
    assert_fails(elstar_form_fix(form, "p", NULL, 0, NULL), ELSTAR_ERROR_ARGUMENT, "no unknown");
    assert_fails(elstar_form_add_unknown(form, "p", plane()), ELSTAR_ERROR_ARGUMENT, "`like`");
    assert_fails(elstar_form_integrate(form, TERM(.expression = "1, 2"), NULL, 1, (double[1]){0}),
                 ELSTAR_ERROR_ARGUMENT, "gives 2 values");
}

static elstar_form *conductor(elstar_space *space)
{
    elstar_form *form = FORM(space, .source = NULL);
    ADD(form, .function = "elstar_diffusion");
    SET(form, "conductivity", "copper", 1);
    return form;
}

static void a_missing_or_misspelt_value_is_noticed(void **state)
{
    (void)state;
    elstar_form *form = conductor(plane());
    elstar_vector *r = form_vector(form);
    assert_fails(elstar_form_residual(form, NULL, NULL, r), ELSTAR_ERROR_ARGUMENT, "conductivity",
                 "no value in cell");
    SET(form, "conductivity", NULL, 1);
    SET(form, "conductivty", "glass", 2);
    assert_fails(elstar_form_residual(form, NULL, NULL, r), ELSTAR_ERROR_ARGUMENT, "conductivty");
}

static void a_space_does_not_pass_on_another_forms_conditions(void **state)
{
    (void)state;
    elstar_space *space = plane();
    elstar_form *first = conductor(space), *same = conductor(space), *other = conductor(space);
    FIX(first, NULL, "left", 0, "1");
    FIX(same, NULL, "left", 0, "2");
    assert_ok(elstar_form_prepare(first));
    assert_ok(elstar_form_prepare(same));
    assert_fails(elstar_form_prepare(other), ELSTAR_ERROR_ARGUMENT, "another form");
    assert_fails(elstar_form_fix(first, NULL, "right", 0, NULL), ELSTAR_ERROR_ARGUMENT, "prepared");
}

static void what_cannot_be_solved_gets_its_cause(void **state)
{
    (void)state;
    elstar_form *form = conductor(plane());
    SET(form, "conductivity", NULL, 1);
    FIX(form, NULL, "left", 0, "1 / x[0]");
    elstar_vector *u = form_vector(form);
    double value = 0;
    assert_fails(elstar_form_solve(form, NULL, u, NULL), ELSTAR_ERROR_BREAKDOWN,
                 "infinite at (0, ");
    assert_fails(elstar_form_advance(form, NULL, u, 1, NULL), ELSTAR_ERROR_ARGUMENT, "dt_u");
    assert_fails(elstar_form_eigenpairs(form, NULL, NULL, 1, &value, NULL, NULL),
                 ELSTAR_ERROR_ARGUMENT, "dt_u", "mass");
}

/* Nothing holds u, and the source has nowhere to go. */
static void a_problem_without_a_solution_is_refused(void **state)
{
    (void)state;
    elstar_form *form = conductor(plane());
    ADD(form, .function = "elstar_source");
    SET(form, "conductivity", NULL, 1);
    SET(form, "source", NULL, 1);
    const elstar_status status = elstar_form_solve(form, NULL, form_vector(form), NULL);
    assert_that(status == ELSTAR_ERROR_CONVERGENCE || status == ELSTAR_ERROR_BREAKDOWN, "status %d",
                (int)status);
    assert_contains(elstar_error_message(), "singular");
}

static void a_thousand_materials_make_one_kernel(void **state)
{
    (void)state;
    enum { CELLS = 1000 };
    double *places = NEW(double, CELLS + 1);
    int64_t *cells = NEW(int64_t, 2 * CELLS), *numbers = NEW(int64_t, CELLS);
    elstar_mesh_group *groups = NEW(elstar_mesh_group, CELLS);
    const elstar_mesh_group **list = NEW(const elstar_mesh_group *, CELLS);
    for (int i = 0; i < CELLS; i++) {
        places[i + 1] = i + 1;
        cells[2 * i] = numbers[i] = i;
        cells[2 * i + 1] = i + 1;
        groups[i] = (elstar_mesh_group){.size = sizeof *groups,
                                        .name = test_format("layer%d", i),
                                        .count = 1,
                                        .cells = &numbers[i]};
        list[i] = &groups[i];
    }
    elstar_form *form =
        FORM(SPACE(MESH(.dimension = 1, .node_count = CELLS + 1, .coordinates = places,
                        .cell_count = CELLS, .cells = cells, .group_count = CELLS, .groups = list),
                   .degree = 1),
             .source = NULL);
    ADD(form, .function = "elstar_diffusion");
    for (int i = 0; i < CELLS; i++)
        SET(form, "conductivity", groups[i].name, 1.0 / (i + 1));
    FIX(form, NULL, NULL, 0, "x[0]");
    elstar_vector *u = form_vector(form);
    const elstar_statistics before = test_statistics(test_runtime(NULL));
    SOLVE(form, u, .tolerance = 0);
    const elstar_statistics after = test_statistics(test_runtime(NULL));
    assert_in_range(after.compilations - before.compilations, 0, 8);
    /* The resistances sum to 1000 · 1001 / 2. */
    assert_close(INTEGRAL(form, u, .expression = "conductivity * grad_u[0]"),
                 2.0 * CELLS / (CELLS + 1), 1e-8);
}

int main(void)
{
    for (int i = 0; i < COUNT(mistakes); i++)
        test_add(a_mismatch_is_an_error, &mistakes[i], sizeof *mistakes,
                 "a_mismatch_is_an_error %d", i);
    TEST(names_are_checked);
    TEST(a_missing_or_misspelt_value_is_noticed);
    TEST(a_space_does_not_pass_on_another_forms_conditions);
    TEST(what_cannot_be_solved_gets_its_cause);
    TEST(a_problem_without_a_solution_is_refused);
    TEST(a_thousand_materials_make_one_kernel);
    return test_run();
}
