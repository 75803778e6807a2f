/* Forms that end with the case, and what the tests ask of them. All of it also runs on ranks. */
#ifndef ELSTAR_TESTS_FORM_FORMS_H
#define ELSTAR_TESTS_FORM_FORMS_H

#include "mesh/spread.h"

#define FORM(space, ...) make_form(space, ELSTAR_OPTIONS(elstar_form_options, __VA_ARGS__))
#define TERM(...) ELSTAR_OPTIONS(elstar_term, __VA_ARGS__)
#define ADD(form, ...) assert_ok(elstar_form_add(form, TERM(__VA_ARGS__)))
#define FIX(form, ...) assert_ok(elstar_form_fix(form, __VA_ARGS__))
#define SET(form, name, group, ...)                                                                \
    assert_ok(elstar_form_set(form, name, group, COUNT(((double[]){__VA_ARGS__})),                 \
                              (double[]){__VA_ARGS__}))
#define SOLVE(form, u, ...) solve_form(form, ELSTAR_OPTIONS(elstar_solve_options, __VA_ARGS__), u)
#define INTEGRAL(form, u, ...) integrate_one(form, TERM(__VA_ARGS__), u)
#define SHARED_BOX(...) spread(BOX(__VA_ARGS__))

elstar_form *make_form(elstar_space *space, const elstar_form_options *options);
elstar_vector *form_vector(elstar_form *form);
elstar_form_info form_info(elstar_form *form);
elstar_solve_result solve_form(elstar_form *form, const elstar_solve_options *options,
                               elstar_vector *u);
double integrate_one(elstar_form *form, const elstar_term *quantity, elstar_vector *u);

/* Six cells from 0 to 1, whose kernels are small. */
elstar_space *line(int degree);

/* -u'' = 1 on that line, with a capacity of 1. */
elstar_form *rod(const char *source);

/* A vector of a space, with an expression's values at the nodes. */
elstar_vector *field_of(elstar_form *form, elstar_space *space, const char *expression);

/* The square root of an expression's integral. */
double root_of_integral(elstar_form *form, elstar_vector *u, const char *expression);

/* A map for boxes that curves the inner cells, and keeps each side of the unit box in its plane. */
void bend(void *data, double *point);

#endif
