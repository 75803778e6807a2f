/* Forms that end with the case. */
#include "form/forms.h"

#include <math.h>

elstar_form *make_form(elstar_space *space, const elstar_form_options *options)
{
    elstar_form *form = NULL;
    assert_ok(elstar_form_create(space, options, &form));
    DEFER(elstar_form_destroy, form);
    return form;
}

elstar_vector *form_vector(elstar_form *form)
{
    elstar_vector *vector = NULL;
    assert_ok(elstar_form_create_vector(form, &vector));
    DEFER(elstar_vector_destroy, vector);
    return vector;
}

elstar_space *line(int degree)
{
    return SPREAD_SPACE(SHARED_BOX(.dimension = 1, .cells = {6}), .degree = degree);
}

elstar_form *rod(const char *source)
{
    elstar_form *form = FORM(line(2), .source = source);
    ADD(form, .function = "elstar_capacity");
    ADD(form, .function = "elstar_diffusion");
    ADD(form, .function = "elstar_source");
    SET(form, "capacity", NULL, 1);
    SET(form, "conductivity", NULL, 1);
    SET(form, "source", NULL, 1);
    return form;
}

elstar_form_info form_info(elstar_form *form)
{
    elstar_form_info info = {.size = sizeof info};
    assert_ok(elstar_form_describe(form, &info));
    return info;
}

elstar_solve_result solve_form(elstar_form *form, const elstar_solve_options *options,
                               elstar_vector *u)
{
    elstar_solve_result result = {.size = sizeof result};
    assert_ok(elstar_form_solve(form, options, u, &result));
    return result;
}

double integrate_one(elstar_form *form, const elstar_term *quantity, elstar_vector *u)
{
    double value = NAN;
    assert_ok(elstar_form_integrate(form, quantity, u, 1, &value));
    return value;
}

elstar_vector *field_of(elstar_form *form, elstar_space *space, const char *expression)
{
    elstar_vector *vector = make_vector(space);
    assert_ok(elstar_form_interpolate(form, TERM(.expression = expression), NULL, space, vector));
    return vector;
}

double root_of_integral(elstar_form *form, elstar_vector *u, const char *expression)
{
    return sqrt(INTEGRAL(form, u, .expression = expression, .points = 6));
}

void bend(void *data, double *point)
{
    const int dimension = *(const int *)data;
    const double old[3] = {point[0], dimension > 1 ? point[1] : 0, dimension > 2 ? point[2] : 0};
    for (int a = 0; a < dimension && a < 3; a++)
        point[a] +=
            0.3 * old[a] * (1 - old[a]) * (old[a + 1 < dimension && a < 2 ? a + 1 : 0] - 0.3);
}
