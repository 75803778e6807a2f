/* The split-form terms on stored fluxes. */
#include <math.h>

#include "codelets/cell_arrays.h"

static elstar_split_form *form_create(const cells *c, int variables, const double *matrix)
{
    elstar_split_form *form = NULL;
    assert_ok(elstar_split_form_create(
        c->partition,
        ELSTAR_OPTIONS(elstar_split_form_options, .dimension = c->dimension, .degree = c->degree,
                       .variables = variables > 1 ? variables : 0, .precision = c->precision,
                       .matrix = matrix),
        &form));
    DEFER(elstar_split_form_destroy, form);
    return form;
}

static void assert_result(array *result, const array *expected)
{
    assert_all_close(result->length, array_download(result)->values, expected->values,
                     result->cells->precision == ELSTAR_SINGLE ? 1e-7 : 1e-13);
}

/* ---- The formulas, as they are written, on random numbers ------------------------------------ */

/* Without `ja`, on the reference cell. */
static double pair_flux(const array *f, const array *ja, int cell, int node, int pair, int partner,
                        int v)
{
    const int d = f->cells->dimension, n = f->cells->n, r = pair / n;
    if (!ja)
        return AT(f, cell, pair * (f->components / (d * n)) + v, node);
    double sum = 0;
    for (int k = 0; k < d; k++)
        sum += AT(f, cell, (pair * d + k) * (f->components / (d * n * d)) + v, node) *
               (AT(ja, cell, r * d + k, node) + AT(ja, cell, r * d + k, partner)) / 2;
    return sum;
}

/* Each direction has fluxes of its own, and the matrix has no symmetry. */
static void assert_divergence(const cells *c, int variables, bool mapped)
{
    const int d = c->dimension, n = c->n;
    const double *matrix = test_random_array(n * n);
    elstar_split_form *form = form_create(c, variables, matrix);
    const array *f = array_random(c, c->nodes, d * n * (mapped ? d : 1) * variables);
    const array *ja = mapped ? array_random(c, c->nodes, d * d) : NULL;
    const array *inverse = mapped ? array_random(c, c->nodes, 1) : NULL;
    array *result = array_of_nans(c, c->nodes, variables);
    assert_ok(mapped ? elstar_split_form_mapped_divergence(form, f->vector, ja->vector,
                                                           inverse->vector, result->vector)
                     : elstar_split_form_divergence(form, f->vector, result->vector));

    const array *expected = array_new(c, c->nodes, variables);
    for (int cell = 0; cell < c->count; cell++)
        for (int pair = 0; pair < d * n; pair++)
            for (int node = 0; node < c->nodes; node++) {
                const int r = pair / n, m = pair % n, partner = node_along(c, node, r, m);
                const double factor = 2 * matrix[place_along(c, node, r) * n + m] *
                                      (mapped ? AT(inverse, cell, 0, node) : 1);
                for (int v = 0; v < variables; v++)
                    AT(expected, cell, v, node) +=
                        factor * pair_flux(f, ja, cell, node, pair, partner, v);
            }
    assert_result(result, expected);
}

static void assert_surface(const cells *c, int variables, bool mapped, bool add)
{
    const int d = c->dimension;
    const array *f = array_random(c, c->side_nodes, 2 * d * variables);
    const array *inverse = mapped ? array_random(c, c->nodes, 1) : NULL;
    array *result = (add ? array_random : array_of_nans)(c, c->nodes, variables);
    assert_ok((add ? elstar_split_form_surface_add
                   : elstar_split_form_surface)(form_create(c, variables, NULL), f->vector,
                                                mapped ? inverse->vector : NULL, result->vector));

    const array *expected = array_new(c, c->nodes, variables);
    const double weight = 2.0 / (c->n * c->degree);
    for (int64_t i = 0; add && i < result->length; i++)
        expected->values[i] = result->values[i];
    for (int cell = 0; cell < c->count; cell++)
        for (int side = 0; side < 2 * d; side++)
            for (int node = 0; node < c->nodes; node++) {
                if (place_along(c, node, side / 2) != side % 2 * c->degree)
                    continue;
                for (int v = 0; v < variables; v++)
                    AT(expected, cell, v, node) +=
                        (side % 2 ? 1 : -1) * (mapped ? AT(inverse, cell, 0, node) : 1) / weight *
                        AT(f, cell, side * variables + v, node_on_side(c, node, side / 2));
            }
    assert_result(result, expected);
}

static void assert_terms(const cells *c, int variables)
{
    assert_divergence(c, variables, false);
    assert_divergence(c, variables, true);
    for (int variant = 0; variant < 4; variant++)
        assert_surface(c, variables, variant & 1, variant & 2);
}

static void every_degree_matches_the_formulas(void **state)
{
    for (int degree = 1; degree <= 15; degree++)
        for (int dimension = 2; dimension <= 3; dimension++) {
            const bool large = dimension == 3 && degree > 4;
            const cells *c = cells_create((cells){.runtime = test_runtime(*state),
                                                  .dimension = dimension,
                                                  .degree = degree,
                                                  .count = large ? 1 + (degree < 8) : 11,
                                                  .batch_count = degree % 2 ? 1 : 7});
            assert_terms(c, large ? 1 + (degree == 7 || degree == 10) : 1 + degree % 5);
        }
}

static void assert_terms_of_two_variables(const cells *c)
{
    assert_terms(c, 2);
}

static void every_arrangement_matches_the_formulas(void **state)
{
    for_every_arrangement(*state, assert_terms_of_two_variables);
}

static const cells *few_cells(const char *devices, int dimension, int degree, int count)
{
    return cells_create((cells){.runtime = test_runtime(devices),
                                .dimension = dimension,
                                .degree = degree,
                                .count = count});
}

static void many_variables_match_the_formulas(void **state)
{
    assert_terms(few_cells(*state, 3, 1, 3), 300);
}

/* ---- Mathematics, with the default matrix ---------------------------------------------------- */

/* A flux of degree N in each direction, F^r = (2 + ξ_r)^N (3 + ξ_s) / 3^N with s the next one, and
 * its derivative along r. */
static double polynomial(const cells *c, int node, int r, bool differentiated)
{
    const double own = c->points[place_along(c, node, r)];
    const double next = c->points[place_along(c, node, (r + 1) % c->dimension)];
    return pow((2 + own) / 3, c->degree) * (3 + next) *
           (differentiated ? c->degree / (2 + own) : 1);
}

static void central_fluxes_differentiate_polynomials_exactly(void **state)
{
    for (int variant = 2; variant < 2 * 16; variant++) {
        const cells *c = few_cells(*state, 2 + variant % 2, variant / 2, 1);
        const int d = c->dimension, n = c->n;
        array *pairs = array_new(c, c->nodes, d * n), *sides = array_new(c, c->side_nodes, 2 * d);
        array *expected = array_new(c, c->nodes, 1), *result = array_of_nans(c, c->nodes, 1);
        for (int r = 0; r < d; r++) {
            double *flux = NEW(double, c->nodes);
            for (int node = 0; node < c->nodes; node++)
                flux[node] = polynomial(c, node, r, false);
            for (int node = 0; node < c->nodes; node++) {
                const int i = place_along(c, node, r);
                for (int m = 0; m < n; m++)
                    AT(pairs, 0, r * n + m, node) =
                        (flux[node] + flux[node_along(c, node, r, m)]) / 2;
                if (i == 0 || i == c->degree)
                    AT(sides, 0, 2 * r + (i > 0), node_on_side(c, node, r)) = flux[node];
                AT(expected, 0, 0, node) += polynomial(c, node, r, true);
            }
        }
        elstar_split_form *form = form_create(c, 1, NULL);
        assert_ok(elstar_split_form_divergence(form, array_upload(pairs)->vector, result->vector));
        assert_ok(
            elstar_split_form_surface_add(form, array_upload(sides)->vector, NULL, result->vector));
        assert_all_close(c->nodes, array_download(result)->values, expected->values, 1e-12);
    }
}

/* The largest change of a flow with a constant flux, with metrics from the geometry kernels. */
static double constant_flow_residual(const cells *c, bool curl_form)
{
    static const double flux[3] = {0.3, -1.1, 0.7};
    array *x = array_new(c, c->nodes, 3), *ja = array_of_nans(c, c->nodes, 9);
    array *inverse = array_of_nans(c, c->nodes, 1), *result = array_of_nans(c, c->nodes, 1);
    for (int node = 0; node < c->nodes; node++)
        for (int k = 0; k < 3; k++)
            AT(x, 0, k, node) = 1000 + c->points[place_along(c, node, k)] + 0.01 * test_random();
    assert_ok(elstar_geometry_compute(ELSTAR_OPTIONS(elstar_geometry_options, .cells = c->partition,
                                                     .dimension = 3, .degree = c->degree,
                                                     .inverse_jacobian = inverse->vector,
                                                     .metrics = curl_form ? ja->vector : NULL,
                                                     .cofactors = curl_form ? NULL : ja->vector),
                                      array_upload(x)->vector));
    array_download(ja);

    array *pairs = array_new(c, c->nodes, 3 * c->n * 3), *sides = array_new(c, c->side_nodes, 6);
    for (int64_t i = 0; i < pairs->length; i++)
        pairs->values[i] = flux[i / c->nodes % 3];
    for (int side = 0; side < 6; side++)
        for (int node = 0; node < c->nodes; node++)
            for (int k = 0; k < 3 && place_along(c, node, side / 2) == side % 2 * c->degree; k++)
                AT(sides, 0, side, node_on_side(c, node, side / 2)) +=
                    flux[k] * AT(ja, 0, side / 2 * 3 + k, node);
    elstar_split_form *form = form_create(c, 1, NULL);
    assert_ok(elstar_split_form_mapped_divergence(form, array_upload(pairs)->vector, ja->vector,
                                                  inverse->vector, result->vector));
    assert_ok(elstar_split_form_surface_add(form, array_upload(sides)->vector, inverse->vector,
                                            result->vector));
    double largest = NAN;
    assert_ok(elstar_vector_norm(result->vector, ELSTAR_NORM_MAX, &largest));
    return largest;
}

static void a_constant_flow_stays_constant_on_a_curved_cell(void **state)
{
    const cells *c = few_cells(*state, 3, 4, 1);
    assert_near(constant_flow_residual(c, true), 0, 1e-13);
    assert_true(constant_flow_residual(c, false) > 1e-3);
}

/* ---- Life cycle and errors ------------------------------------------------------------------- */

static void a_form_and_its_inputs_may_go_while_it_works(void **state)
{
    const cells *c = cells_create((cells){.runtime = test_runtime(*state),
                                          .dimension = 2,
                                          .degree = 1,
                                          .count = 40,
                                          .batch_count = 7});
    elstar_split_form *form = NULL;
    elstar_layout *layout = NULL;
    elstar_vector *ones = NULL;
    double matrix[4] = {1, 2, 3, 4}, sum = 0;
    assert_ok(elstar_split_form_create(
        c->partition,
        ELSTAR_OPTIONS(elstar_split_form_options, .dimension = 2, .degree = 1, .matrix = matrix),
        &form));
    matrix[0] = NAN;
    assert_ok(elstar_layout_create_plain(c->runtime, 40 * 4 * 4, ELSTAR_DOUBLE, &layout));
    assert_ok(elstar_vector_create(layout, &ones));
    assert_ok(elstar_vector_fill(ones, 1));
    const array *result = array_of_nans(c, c->nodes, 1);
    assert_ok(elstar_split_form_divergence(form, ones, result->vector));
    elstar_split_form_destroy(form);
    elstar_vector_destroy(ones);
    elstar_layout_destroy(layout);
    assert_ok(elstar_vector_sum(result->vector, &sum));
    assert_close(sum, 40 * 4 * 2 * (1 + 2 + 3 + 4), 0); /* cells, lines, and 2 Σ M */
}

static void no_cells_are_no_error(void **state)
{
    const cells *c = few_cells(*state, 2, 1, 0);
    assert_ok(elstar_split_form_divergence(form_create(c, 1, NULL), array_random(c, 4, 4)->vector,
                                           array_random(c, 4, 1)->vector));
}

#define assert_refused(call, ...) assert_fails(call, ELSTAR_ERROR_ARGUMENT, __VA_ARGS__)

static void bad_options_are_refused(void **state)
{
    (void)state;
    elstar_partition *p = few_cells("cpu", 2, 1, 2)->partition;
    elstar_split_form *form = NULL;
#define OPTIONS(...) ELSTAR_OPTIONS(elstar_split_form_options, __VA_ARGS__)
#define CREATE(...) elstar_split_form_create(p, OPTIONS(__VA_ARGS__), &form)
    assert_refused(elstar_split_form_create(NULL, OPTIONS(.dimension = 2), &form), "cells");
    assert_refused(elstar_split_form_create(p, NULL, &form), "options");
    assert_refused(elstar_split_form_create(p, OPTIONS(.dimension = 2), NULL), "form");
    assert_refused(CREATE(.dimension = 1, .degree = 1), "dimension", "not 1");
    assert_refused(CREATE(.dimension = 4, .degree = 1), "dimension", "not 4");
    assert_refused(CREATE(.dimension = 2), "degree", "not 0");
    assert_refused(CREATE(.dimension = 2, .degree = 16), "1 to 15", "not 16");
    assert_refused(CREATE(.dimension = 2, .degree = 1, .variables = -1), "variables", "not -1");
    assert_refused(CREATE(.dimension = 2, .degree = 1, .variables = INT32_MAX), "variables");
    assert_refused(CREATE(.dimension = 2, .degree = 1, .precision = 2), "precision 2");
    assert_refused(CREATE(.dimension = 2, .degree = 1, .matrix = (double[]){0, 0, NAN, 0}),
                   "matrix[1][0]");
    assert_null(form);
    elstar_split_form_destroy(NULL);
}

static void bad_vectors_are_refused(void **state)
{
    (void)state;
    const cells *c = few_cells("cpu", 2, 3, 2);
    cells other = *c;
    other.precision = ELSTAR_SINGLE;
    elstar_vector *floats = array_random(&other, 16, 1)->vector;
    other.precision = ELSTAR_DOUBLE;
    other.runtime = test_new_runtime(NULL);
    elstar_vector *foreign = array_random(cells_create(other), 16, 1)->vector;
    elstar_split_form *form = form_create(c, 1, NULL);
    elstar_vector *pairs = array_random(c, 16, 8)->vector, *sides = array_random(c, 4, 4)->vector;
    elstar_vector *f = array_random(c, 16, 16)->vector, *ja = array_random(c, 16, 4)->vector;
    elstar_vector *j = array_random(c, 16, 1)->vector, *y = array_random(c, 16, 1)->vector;

    assert_refused(elstar_split_form_divergence(NULL, pairs, y), "form");
    assert_refused(elstar_split_form_divergence(form, NULL, y), "fluxes");
    assert_refused(elstar_split_form_divergence(form, pairs, NULL), "result");
    assert_refused(elstar_split_form_divergence(form, f, y), "`fluxes`", "8 components");
    assert_refused(elstar_split_form_divergence(form, pairs, ja), "`result`", "need 32");
    assert_refused(elstar_split_form_divergence(form, pairs, floats), "double precision");
    assert_refused(elstar_split_form_divergence(form, pairs, foreign), "another runtime");
    assert_refused(elstar_split_form_mapped_divergence(NULL, f, ja, j, y), "form");
    assert_refused(elstar_split_form_mapped_divergence(form, NULL, ja, j, y), "fluxes");
    assert_refused(elstar_split_form_mapped_divergence(form, f, NULL, j, y), "metrics");
    assert_refused(elstar_split_form_mapped_divergence(form, f, ja, NULL, y), "inverse_jacobian");
    assert_refused(elstar_split_form_mapped_divergence(form, f, ja, j, NULL), "result");
    assert_refused(elstar_split_form_mapped_divergence(form, pairs, ja, j, y), "`fluxes`");
    assert_refused(elstar_split_form_mapped_divergence(form, f, j, j, y), "`metrics`");
    assert_refused(elstar_split_form_mapped_divergence(form, f, ja, ja, y), "`inverse_jacobian`");
    assert_refused(elstar_split_form_mapped_divergence(form, f, ja, j, j), "same vector");
    assert_refused(elstar_split_form_surface(NULL, sides, j, y), "form");
    assert_refused(elstar_split_form_surface(form, NULL, j, y), "fluxes");
    assert_refused(elstar_split_form_surface(form, sides, j, NULL), "result");
    assert_refused(elstar_split_form_surface(form, pairs, j, y), "4 components at 4 nodes");
    assert_refused(elstar_split_form_surface_add(form, sides, j, sides), "same vector");
    assert_ok(elstar_split_form_mapped_divergence(form, f, ja, j, y));
    assert_ok(elstar_vector_wait(y));
}

int main(void)
{
    TEST_ON_DEVICES(every_degree_matches_the_formulas);
    TEST_ON_DEVICES(every_arrangement_matches_the_formulas);
    TEST_ON_DEVICES(many_variables_match_the_formulas);
    TEST_ON_DEVICES(central_fluxes_differentiate_polynomials_exactly);
    TEST_ON_DEVICES(a_constant_flow_stays_constant_on_a_curved_cell);
    TEST_ON_DEVICES(a_form_and_its_inputs_may_go_while_it_works);
    TEST_ON_DEVICES(no_cells_are_no_error);
    TEST(bad_options_are_refused);
    TEST(bad_vectors_are_refused);
    return test_run();
}
