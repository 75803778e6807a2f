/* Jacobians, metric terms, geometric factors and normals from nodal coordinates. */
#include <math.h>

#include "codelets/cell_arrays.h"

enum { DERIVATIVES, JACOBIAN, INVERSE, COFACTORS, METRICS, FACTORS, MASS, NORMALS, AREAS, RESULTS };
enum { ALL = (1 << RESULTS) - 1 };

typedef struct geometry {
    array *of[RESULTS];
} geometry;

static geometry geometry_new(const cells *c, int wanted, array *(*make)(const cells *, int, int))
{
    const int d = c->dimension;
    const int components[] = {d * d, 1, 1, d * d, d * d, d * (d + 1) / 2, 1, 2 * d * d, 2 * d};
    geometry g = {0};
    for (int i = 0; i < RESULTS; i++)
        if (wanted >> i & 1)
            g.of[i] = make(c, i >= NORMALS ? c->side_nodes : c->nodes, components[i]);
    return g;
}

static elstar_geometry_options options_for(const cells *c, geometry g)
{
    elstar_geometry_options o = {
        .size = sizeof o, .cells = c->partition, .dimension = c->dimension, .degree = c->degree};
    elstar_vector **members[] = {&o.derivatives, &o.jacobian, &o.inverse_jacobian,
                                 &o.cofactors,   &o.metrics,  &o.factors,
                                 &o.mass,        &o.normals,  &o.areas};
    for (int i = 0; i < RESULTS; i++)
        *members[i] = g.of[i] ? g.of[i]->vector : NULL;
    return o;
}

static geometry compute(const array *x, int wanted)
{
    const geometry g = geometry_new(x->cells, wanted, array_of_nans);
    const elstar_geometry_options options = options_for(x->cells, g);
    assert_ok(elstar_geometry_compute(&options, x->vector));
    for (int i = 0; i < RESULTS; i++)
        if (g.of[i])
            array_download(g.of[i]);
    return g;
}

/* A row of cells along the first axis, bent by waves and then shifted. It is not uploaded yet. */
static array *curved_row(const cells *c, double shift)
{
    array *x = array_new(c, c->nodes, c->dimension);
    for (int cell = 0; cell < c->count; cell++)
        for (int node = 0; node < c->nodes; node++) {
            double p[3] = {2 * cell, 0, 0};
            for (int r = 0; r < 3; r++)
                p[r] += r < c->dimension ? c->points[place_along(c, node, r)] : 0;
            for (int k = 0; k < 3 && k < c->dimension; k++)
                AT(x, cell, k, node) =
                    shift + (1 + 0.25 * k) * p[k] +
                    0.1 * sin(1.3 * p[0] + k) * cos(1.7 * p[1] - k) * cos(1.1 * p[2] + 2 * k + 1);
        }
    return x;
}

/* ---- The formulas, as they are written ------------------------------------------------------- */

static double derivative(const array *field, int cell, int component, int node, int r)
{
    const cells *c = field->cells;
    const int i = place_along(c, node, r), first = node_along(c, node, r, 0);
    const int stride = node_along(c, node, r, 1) - first;
    long double sum = 0;
    for (int m = 0; m < c->n; m++)
        sum += (long double)c->derivative[i][m] * AT(field, cell, component, first + m * stride);
    return (double)sum;
}

static void reference_at_node(const array *x, int cell, int node, geometry g, array *potential)
{
    const cells *c = x->cells;
    const int d = c->dimension;
    double dx[3][3] = {[2][2] = 1}, ja[3][3], w = 1;
    for (int r = 0; r < d; r++) {
        w *= c->weights[place_along(c, node, r)];
        for (int k = 0; k < d; k++)
            AT(g.of[DERIVATIVES], cell, r * d + k, node) = dx[r][k] =
                derivative(x, cell, k, node, r);
    }
    for (int r = 0; r < 3; r++) {
        const double *u = dx[(r + 1) % 3], *v = dx[(r + 2) % 3];
        ja[r][0] = u[1] * v[2] - u[2] * v[1];
        ja[r][1] = u[2] * v[0] - u[0] * v[2];
        ja[r][2] = u[0] * v[1] - u[1] * v[0];
    }
    const double j = dx[2][0] * ja[2][0] + dx[2][1] * ja[2][1] + dx[2][2] * ja[2][2];
    AT(g.of[JACOBIAN], cell, 0, node) = j;
    AT(g.of[INVERSE], cell, 0, node) = 1 / j;
    AT(g.of[MASS], cell, 0, node) = w * j;
    for (int r = 0, factor = 0; r < d; r++) {
        for (int k = 0; k < d; k++)
            AT(g.of[COFACTORS], cell, r * d + k, node) = ja[r][k];
        for (int s = r; s < d; s++, factor++)
            AT(g.of[FACTORS], cell, factor, node) =
                w * (ja[r][0] * ja[s][0] + ja[r][1] * ja[s][1] + ja[r][2] * ja[s][2]) / j;
        for (int k = 0; d == 3 && k < 3; k++) {
            const int m = (k + 1) % 3, l = (k + 2) % 3;
            AT(potential, cell, 3 * r + k, node) =
                (AT(x, cell, m, node) * dx[r][l] - AT(x, cell, l, node) * dx[r][m]) / 2;
        }
    }
}

static void reference_metrics(const array *potential, int cell, int node, int r, geometry g)
{
    const cells *c = potential->cells;
    const int d = c->dimension, s = (r + 1) % 3, t = (r + 2) % 3, i = place_along(c, node, r);
    double ja[3] = {0};
    for (int k = 0; k < d; k++)
        AT(g.of[METRICS], cell, r * d + k, node) = ja[k] =
            d == 2 ? AT(g.of[COFACTORS], cell, r * d + k, node)
                   : derivative(potential, cell, 3 * t + k, node, s) -
                         derivative(potential, cell, 3 * s + k, node, t);
    if (i != 0 && i != c->degree)
        return;
    const int side = 2 * r + (i != 0), at = node_on_side(c, node, r);
    const double area = hypot(hypot(ja[0], ja[1]), ja[2]);
    AT(g.of[AREAS], cell, side, at) = area;
    for (int k = 0; k < d; k++)
        AT(g.of[NORMALS], cell, side * d + k, at) = (i == 0 ? -ja[k] : ja[k]) / area;
}

static geometry reference(const array *x)
{
    const cells *c = x->cells;
    const geometry g = geometry_new(c, ALL, array_new);
    array *potential = array_new(c, c->nodes, 9);
    for (int cell = 0; cell < c->count; cell++) {
        for (int node = 0; node < c->nodes; node++)
            reference_at_node(x, cell, node, g, potential);
        for (int node = 0; node < c->nodes; node++)
            for (int r = 0; r < c->dimension; r++)
                reference_metrics(potential, cell, node, r, g);
    }
    return g;
}

static void assert_same(geometry actual, geometry expected, double tolerance)
{
    for (int i = 0; i < RESULTS; i++)
        if (actual.of[i])
            test_check_all_close(__FILE__, __LINE__, test_format("result %d", i),
                                 actual.of[i]->length, actual.of[i]->values, expected.of[i]->values,
                                 tolerance);
}

static void assert_matches_reference(const cells *c)
{
    const array *x = array_upload(curved_row(c, 0));
    assert_same(compute(x, ALL), reference(x), c->precision == ELSTAR_SINGLE ? 1e-7 : 1e-11);
}

static void every_degree_matches_the_formulas(void **state)
{
    for (int degree = 1; degree <= 16; degree++)
        for (int dimension = 2; dimension <= 3; dimension++)
            assert_matches_reference(cells_create((cells){.runtime = test_runtime(*state),
                                                          .dimension = dimension,
                                                          .degree = degree,
                                                          .count = degree < 5 ? 11 : 2,
                                                          .batch_count = degree % 2 ? 1 : 7}));
}

static void every_arrangement_matches_the_formulas(void **state)
{
    for_every_arrangement(*state, assert_matches_reference);
}

static const cells *few_cells(const char *devices, int dimension, int degree, int count)
{
    return cells_create((cells){.runtime = test_runtime(devices),
                                .dimension = dimension,
                                .degree = degree,
                                .count = count});
}

static void each_result_can_be_asked_for_alone(void **state)
{
    for (int dimension = 2; dimension <= 3; dimension++) {
        const array *x = array_upload(curved_row(few_cells(*state, dimension, 3, 3), 0));
        const geometry expected = reference(x);
        for (int i = 0; i <= RESULTS; i++) /* and lastly none */
            assert_same(compute(x, 1 << i & ALL), expected, 1e-12);
    }
}

/* ---- Mathematics ----------------------------------------------------------------------------- */

/* A quarter of a pipe with radii 1 and 3 and a length of 6: its volume is 12π, and the normal of
 * its inner and outer wall is radial. */
static void a_pipe_has_its_volume_areas_and_normals(void **state)
{
    const cells *c = few_cells(*state, 3, 14, 1);
    array *x = array_new(c, c->nodes, 3);
    for (int node = 0; node < c->nodes; node++) {
        const double radius = 2 + c->points[place_along(c, node, 0)];
        const double angle = M_PI / 4 * (1 + c->points[place_along(c, node, 1)]);
        AT(x, 0, 0, node) = radius * cos(angle);
        AT(x, 0, 1, node) = radius * sin(angle);
        AT(x, 0, 2, node) = 3 * c->points[place_along(c, node, 2)];
    }
    const geometry g = compute(array_upload(x), ALL);
    double volume = 0, areas[6] = {0};
    for (int node = 0; node < c->nodes; node++)
        volume += AT(g.of[MASS], 0, 0, node);
    assert_close(volume, 12 * M_PI, 1e-12);
    for (int at = 0; at < c->side_nodes; at++) {
        const double angle = M_PI / 4 * (1 + c->points[at % c->n]);
        for (int side = 0; side < 6; side++)
            areas[side] +=
                c->weights[at % c->n] * c->weights[at / c->n] * AT(g.of[AREAS], 0, side, at);
        assert_near(AT(g.of[NORMALS], 0, 0, at), -cos(angle), 1e-11);
        assert_near(AT(g.of[NORMALS], 0, 3 + 1, at), sin(angle), 1e-11);
        assert_near(AT(g.of[NORMALS], 0, 3 * 4 + 2, at), -1, 1e-11);
    }
    const double expected[] = {3 * M_PI, 9 * M_PI, 12, 12, 2 * M_PI, 2 * M_PI};
    assert_all_close(6, areas, expected, 1e-12);
}

/* The largest Σ_r ∂(Ja^r)/∂ξ_r, which is what a constant flow would change by. */
static double identity_residual(const array *ja)
{
    const cells *c = ja->cells;
    double largest = 0;
    for (int cell = 0; cell < c->count; cell++)
        for (int node = 0; node < c->nodes; node++)
            for (int k = 0; k < c->dimension; k++) {
                double sum = 0;
                for (int r = 0; r < c->dimension; r++)
                    sum += derivative(ja, cell, r * c->dimension + k, node, r);
                largest = isnan(sum) || fabs(sum) > largest ? fabs(sum) : largest;
            }
    return largest;
}

static void only_the_curl_form_keeps_the_metric_identities(void **state)
{
    const array *x = array_upload(curved_row(few_cells(*state, 3, 3, 2), 0));
    const geometry g = compute(x, 1 << COFACTORS | 1 << METRICS);
    assert_near(identity_residual(g.of[METRICS]), 0, 2e-14);
    assert_true(identity_residual(g.of[COFACTORS]) > 1e-4);
}

static void metrics_keep_a_constant_flow_far_from_the_origin(void **state)
{
    for (int d = 2; d <= 3; d++) {
        const cells *c = few_cells(*state, d, 5, 2);
        const array *ja = compute(array_upload(curved_row(c, 1e7)), 1 << METRICS).of[METRICS];
        assert_near(identity_residual(ja), 0, 1e-13);
        for (int node = 0; node < c->nodes; node += c->n) /* the side that the two cells share */
            for (int k = 0; k < d; k++)
                assert_near(AT(ja, 0, k, node + c->degree), AT(ja, 1, k, node), 5e-14);
    }
}

/* ---- Costs and errors ------------------------------------------------------------------------ */

static void strided_vectors_are_used_as_they_are(void **state)
{
    (void)state;
    const cells *c = cells_create((cells){.runtime = test_runtime("cpu"),
                                          .dimension = 3,
                                          .degree = 2,
                                          .count = 40,
                                          .batch_count = 3,
                                          .storage = OWN_STRIDES});
    const elstar_statistics before = test_statistics(c->runtime);
    compute(array_upload(curved_row(c, 0)), ALL);
    const elstar_statistics after = test_statistics(c->runtime);
    assert_int_equal(after.conversions, before.conversions);
    assert_int_equal(after.geometry_tasks, before.geometry_tasks + 3);
}

enum { MIRRORED, FLAT, ONE_NODE_ASTRAY, NOT_A_NUMBER, INFINITE, DAMAGES };

static void damage(array *x, int cell, int kind)
{
    const int last = x->nodes - 1;
    for (int node = 0; kind <= FLAT && node < x->nodes; node++)
        AT(x, cell, 1, node) *= kind == MIRRORED ? -1 : 0;
    if (kind > FLAT)
        AT(x, cell, 0, last) += kind == ONE_NODE_ASTRAY ? -1.5 : kind == INFINITE ? INFINITY : NAN;
}

static void the_lowest_bad_cell_is_named(void **state)
{
    for (int variant = 0; variant < 4 * DAMAGES; variant++) {
        const cells *c = cells_create((cells){.runtime = test_runtime(*state),
                                              .dimension = variant & 1 ? 3 : 2,
                                              .degree = 2,
                                              .count = 37,
                                              .batch_count = variant & 2 ? 7 : 1});
        array *x = curved_row(c, 0);
        damage(x, 21, variant / 4);
        damage(x, 22, variant / 4);
        damage(x, 36, variant / 4);
        const elstar_geometry_options options = options_for(c, (geometry){0});
        assert_fails(elstar_geometry_compute(&options, array_upload(x)->vector), ELSTAR_ERROR_MESH,
                     "cell 21 ", "Jacobian", "3 of 37 cells");
    }
}

/* The curl form takes about a dozen cells of this degree at a time. */
static void a_batch_of_several_runs_is_done_whole(void **state)
{
    const cells *c = few_cells(*state, 3, 16, 27);
    assert_matches_reference(c);
    array *x = curved_row(c, 0);
    damage(x, 25, MIRRORED);
    const elstar_geometry_options options = options_for(c, geometry_new(c, ALL, array_of_nans));
    assert_fails(elstar_geometry_compute(&options, array_upload(x)->vector), ELSTAR_ERROR_MESH,
                 "cell 25 ", "1 of 27 cells");
}

static void the_jacobian_of_a_bad_cell_can_still_be_read(void **state)
{
    const cells *c = few_cells(*state, 2, 1, 2);
    array *x = curved_row(c, 0);
    damage(x, 1, MIRRORED);
    const geometry g = geometry_new(c, 1 << JACOBIAN, array_of_nans);
    const elstar_geometry_options options = options_for(c, g);
    assert_fails(elstar_geometry_compute(&options, array_upload(x)->vector), ELSTAR_ERROR_MESH,
                 "cell 1 ");
    array_download(g.of[JACOBIAN]);
    assert_same(g, reference(x), 1e-14);
}

static void no_cells_are_no_error(void **state)
{
    compute(array_upload(curved_row(few_cells(*state, 3, 2, 0), 0)), ALL);
}

static void bad_arguments_are_refused(void **state)
{
    (void)state;
    const cells *c = few_cells("cpu", 2, 3, 2);
    cells other = *c;
    other.precision = ELSTAR_SINGLE;
    elstar_vector *floats = array_of_nans(&other, c->nodes, 1)->vector;
    other.precision = ELSTAR_DOUBLE;
    other.runtime = test_new_runtime(NULL);
    elstar_vector *foreign = array_of_nans(cells_create(other), c->nodes, 1)->vector;
    elstar_vector *x = array_upload(curved_row(c, 0))->vector;
    elstar_vector *scalars = array_of_nans(c, c->nodes, 1)->vector;

#define OPTIONS(d, n, ...)                                                                         \
    ELSTAR_OPTIONS(elstar_geometry_options, .dimension = (d), .degree = (n), __VA_ARGS__)
#define assert_refused(options, coordinates, ...)                                                  \
    assert_fails(elstar_geometry_compute(options, coordinates), ELSTAR_ERROR_ARGUMENT, __VA_ARGS__)
    elstar_partition *p = c->partition;
    assert_refused(NULL, x, "options");
    assert_refused(&(elstar_geometry_options){0}, x, "size");
    assert_refused(OPTIONS(2, 3, .cells = p), NULL, "coordinates");
    assert_refused(OPTIONS(2, 3, .cells = NULL), x, "cells");
    assert_refused(OPTIONS(1, 3, .cells = p), x, "dimension", "not 1");
    assert_refused(OPTIONS(4, 3, .cells = p), x, "dimension", "not 4");
    assert_refused(OPTIONS(2, 0, .cells = p), x, "degree", "not 0");
    assert_refused(OPTIONS(2, 17, .cells = p), x, "1 to 16", "not 17");
    assert_refused(OPTIONS(2, 2, .cells = p), x, "`coordinates`", "length of 64", "need 36");
    assert_refused(OPTIONS(2, 3, .cells = p, .factors = scalars), x, "`factors`", "3 components");
    assert_refused(OPTIONS(2, 3, .cells = p, .mass = floats), x, "`mass`", "double precision");
    assert_refused(OPTIONS(2, 3, .cells = p, .mass = foreign), x, "`mass`", "another runtime");
    assert_refused(OPTIONS(2, 3, .cells = p, .normals = x), x, "`normals` and `coordinates`");
    assert_refused(OPTIONS(2, 3, .cells = p, .jacobian = scalars, .mass = scalars), x,
                   "`jacobian` and `mass`");
    assert_ok(elstar_geometry_compute(OPTIONS(2, 3, .cells = p, .mass = scalars), x));
}

int main(void)
{
    TEST_ON_DEVICES(every_degree_matches_the_formulas);
    TEST_ON_DEVICES(every_arrangement_matches_the_formulas);
    TEST_ON_DEVICES(each_result_can_be_asked_for_alone);
    TEST_ON_DEVICES(a_pipe_has_its_volume_areas_and_normals);
    TEST_ON_DEVICES(only_the_curl_form_keeps_the_metric_identities);
    TEST_ON_DEVICES(metrics_keep_a_constant_flow_far_from_the_origin);
    TEST(strided_vectors_are_used_as_they_are);
    TEST_ON_DEVICES(the_lowest_bad_cell_is_named);
    TEST_ON_DEVICES(a_batch_of_several_runs_is_done_whole);
    TEST_ON_DEVICES(the_jacobian_of_a_bad_cell_can_still_be_read);
    TEST_ON_DEVICES(no_cells_are_no_error);
    TEST(bad_arguments_are_refused);
    return test_run();
}
