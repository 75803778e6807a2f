/* Transfers between degrees, against interpolation element by element. */
#include <math.h>

#include "solver/laplacian.h"

enum { MOST_PIECES = 2 };

typedef struct pair {
    const shape *basis;
    int count;
    const gather *coarse[MOST_PIECES], *fine[MOST_PIECES];
} pair;

static const shape *interpolation(const grid *cells, int nodes, int points)
{
    return shape_create(
        cells, (shape){.nodes = nodes, .points = points, .quadrature = ELSTAR_GAUSS_LOBATTO});
}

/* What element e sees of an entry at its node i. */
static double factor_of(const gather *from, int64_t e, int i, int64_t entry)
{
    if (from->constrained && from->constrained[entry])
        return 0;
    return from->negated && from->negated[e * from->nodes_per_element + i] ? -1 : 1;
}

/* The mean over the elements that have a fine entry. */
static double *reference_interpolate(const pair *p, const double *x)
{
    const int64_t length = p->fine[0]->length;
    double *y = NEW(double, length), *counts = NEW(double, length);
    double *row = NEW(double, p->coarse[0]->nodes_per_element);
    for (int k = 0; k < p->count; k++) {
        const gather *coarse = p->coarse[k], *fine = p->fine[k];
        for (int64_t set = 0; set < fine->elements->count * fine->components; set++)
            for (int i = 0; i < fine->nodes_per_element; i++) {
                const int64_t e = set / fine->components;
                const int64_t to = fine->entries[set * fine->nodes_per_element + i];
                reference_row(p->basis, i, -1, row);
                for (int j = 0; j < coarse->nodes_per_element; j++) {
                    const int64_t from = coarse->entries[set * coarse->nodes_per_element + j];
                    y[to] += factor_of(fine, e, i, to) * row[j] * factor_of(coarse, e, j, from) *
                             x[from];
                }
                counts[to]++;
            }
    }
    for (int64_t i = 0; i < length; i++)
        y[i] /= fmax(counts[i], 1);
    return y;
}

static void assert_adjoint(elstar_transfer *transfer, const data *coarse, const data *fine,
                           double tolerance)
{
    elstar_layout *layouts[2];
    assert_ok(elstar_vector_layout(coarse->vector, &layouts[0]));
    assert_ok(elstar_vector_layout(fine->vector, &layouts[1]));
    elstar_vector *down = data_of_nans(layouts[0])->vector, *up = data_of_nans(layouts[1])->vector;
    double left = 0, right = 0;
    assert_ok(elstar_transfer_apply(transfer, coarse->vector, up));
    assert_ok(elstar_transfer_apply_transpose(transfer, fine->vector, down));
    assert_ok(elstar_vector_dot(fine->vector, up, &left));
    assert_ok(elstar_vector_dot(down, coarse->vector, &right));
    assert_true(fabs(left) > 1e-3);
    assert_near(left, right, tolerance * sqrt((double)fine->length));
}

/* The last piece has `last_basis`. */
static void assert_transfers(const pair *p, elstar_basis *last_basis, double tolerance)
{
    elstar_transfer_piece pieces[MOST_PIECES];
    const elstar_transfer_piece *list[MOST_PIECES];
    for (int k = 0; k < p->count; k++) {
        pieces[k] = (elstar_transfer_piece){sizeof pieces[k], p->coarse[k]->restriction,
                                            p->fine[k]->restriction,
                                            k == p->count - 1 ? last_basis : p->basis->basis};
        list[k] = &pieces[k];
    }
    elstar_transfer *transfer = NULL;
    assert_ok(elstar_transfer_create(p->count, list, &transfer));
    DEFER(elstar_transfer_destroy, transfer);
    const data *x = data_random(p->coarse[0]->layout), *y = data_of_nans(p->fine[0]->layout);
    assert_ok(elstar_transfer_apply(transfer, x->vector, y->vector));
    assert_vector(y->vector, reference_interpolate(p, x->values), tolerance);
    assert_adjoint(transfer, x, data_random(p->fine[0]->layout), tolerance);
}

static const gather *constrained_nodes(const grid *cells, space options)
{
    const space *nodes = space_create(cells, options);
    return gather_create(nodes, (gather){.constrained = constrain_entries(nodes)});
}

static void interpolation_and_its_transpose_honour_constraints(void **state)
{
    const setting *where = *state;
    elstar_runtime *runtime = test_new_runtime(
        ELSTAR_OPTIONS(elstar_runtime_options, .devices = where->devices, .graph = where->graph));
    for (int batches = 1; batches < 100; batches *= 7) {
        const grid *cells =
            grid_create((grid){.runtime = runtime, .dimension = 2, .batch_count = batches});
        const pair p = {
            interpolation(cells, 3, 5),
            1,
            {constrained_nodes(cells, (space){.nodes = 3, .components = 2, .spare_nodes = 3})},
            {constrained_nodes(cells, (space){.nodes = 5,
                                              .components = 2,
                                              .ordering = ELSTAR_BLOCKED,
                                              .keep_numbering = true,
                                              .spare_nodes = 5})}};
        assert_transfers(&p, p.basis->basis, 1e-13);
    }
}

static elstar_basis *as_dense(const grid *cells, const shape *basis)
{
    const int nodes = power(basis->nodes, cells->dimension);
    const int points = power(basis->points, cells->dimension);
    double *values = NEW(double, (nodes * points));
    for (int i = 0; i < points; i++)
        reference_row(basis, i, -1, &values[(ptrdiff_t)i * nodes]);
    elstar_basis *dense = NULL;
    assert_ok(elstar_basis_create_dense(
        cells->runtime,
        ELSTAR_OPTIONS(elstar_dense_basis_options, .dimension = cells->dimension, .nodes = nodes,
                       .points = points, .values = values, .weights = NEW(double, points)),
        &dense));
    DEFER(elstar_basis_destroy, dense);
    return dense;
}

/* They overlap, and leave cells out. The second has signs and a dense basis. */
static void pieces_share_the_nodes_between_them(void **state)
{
    const grid *cells =
        grid_create((grid){.runtime = test_runtime(*state), .dimension = 2, .batch_count = 3});
    const space *coarse = space_create(cells, (space){.nodes = 2});
    const space *fine = space_create(cells, (space){.nodes = 3});
    pair p = {.basis = interpolation(cells, 2, 3), .count = 2};
    for (int k = 0; k < p.count; k++) {
        const gather options = {.elements = grid_cells(cells, 19), .oriented = k == 1};
        p.coarse[k] = gather_create(coarse, options);
        p.fine[k] = gather_create(fine, options);
    }
    assert_transfers(&p, as_dense(cells, p.basis), 1e-13);
}

/* Of degree 2 in each direction, and zero on the boundary. */
static double *bubble(const laplacian *on)
{
    double *values = NEW(double, on->length);
    for (int64_t i = 0; i < on->length; i++) {
        const double *at = &on->coordinates[2 * i];
        values[i] = at[0] * (1 - at[0]) * at[1] * (1 - at[1]);
    }
    return values;
}

static void spaces_of_any_precision_keep_a_coarse_polynomial(void **state)
{
    const laplacian *fine = laplacian_create((laplacian){.runtime = test_runtime(*state),
                                                         .dimension = 2,
                                                         .cells = 5,
                                                         .degree = 4,
                                                         .batch_count = 3});
    for (int single = 0; single <= 1; single++) {
        const laplacian *coarse = laplacian_like(fine, 2, (elstar_precision)single);
        const double tolerance = tolerance_of(coarse->precision);
        elstar_transfer *transfer = laplacian_transfer(coarse, fine);
        const data *x = data_of_nans(coarse->layout), *y = data_of_nans(fine->layout);
        double *values = bubble(coarse);
        for (int64_t i = 0; i < x->length; i++)
            values[i] = fabs(values[i]) < 1e-12 ? 9 : values[i]; /* constrained, so not read */
        assert_ok(elstar_vector_write(x->vector, x->length, values));
        assert_ok(elstar_transfer_apply(transfer, x->vector, y->vector));
        assert_vector(y->vector, bubble(fine), tolerance);
        assert_adjoint(transfer, data_random(coarse->layout), data_random(fine->layout), tolerance);
    }
}

static elstar_status create_from(const gather *coarse, const gather *fine, const shape *basis)
{
    const elstar_transfer_piece *piece =
        ELSTAR_OPTIONS(elstar_transfer_piece, .coarse = coarse->restriction,
                       .fine = fine->restriction, .basis = basis ? basis->basis : NULL);
    elstar_transfer *transfer = NULL;
    const elstar_status status = elstar_transfer_create(1, &piece, &transfer);
    elstar_transfer_destroy(transfer);
    return status;
}

static void pieces_that_do_not_fit_are_refused(void **state)
{
    (void)state;
    const elstar_status refused = ELSTAR_ERROR_ARGUMENT;
    const grid options = {.runtime = test_runtime("cpu"), .dimension = 2};
    const grid *cells = grid_create(options);
    const gather *coarse = gather_nodes(cells, 2, 1), *fine = gather_nodes(cells, 3, 1);
    const shape *basis = interpolation(cells, 2, 3);
    assert_fails(create_from(coarse, fine, NULL), refused, "piece 0", "basis");
    assert_fails(create_from(coarse, fine, interpolation(cells, 2, 4)), refused,
                 "a point for each");
    assert_fails(create_from(fine, coarse, basis), refused, "coarse element's nodes");
    assert_fails(create_from(coarse, gather_nodes(cells, 3, 2), basis), refused, "components");
    assert_fails(create_from(coarse, gather_nodes(grid_create(options), 3, 1), basis), refused,
                 "different elements");
    assert_fails(create_from(fine, fine, interpolation(cells, 3, 3)), refused, "same layout");
    const gather *mixed =
        gather_create(space_create(cells, (space){.nodes = 3}), (gather){.mixed = true});
    assert_fails(create_from(coarse, mixed, basis), refused, "tridiagonal");

    const elstar_transfer_piece *pieces[] = {
        ELSTAR_OPTIONS(elstar_transfer_piece, coarse->restriction, fine->restriction, basis->basis),
        ELSTAR_OPTIONS(elstar_transfer_piece, coarse->restriction,
                       gather_nodes(cells, 3, 1)->restriction, basis->basis),
        NULL};
    elstar_transfer *transfer = NULL;
    assert_fails(elstar_transfer_create(0, pieces, &transfer), refused, "at least one");
    assert_fails(elstar_transfer_create(2, pieces, &transfer), refused, "piece 1", "layouts");
    assert_fails(elstar_transfer_create(1, &pieces[2], &transfer), refused, "piece 0");
    assert_null(transfer);
}

static void spaces_and_vectors_that_do_not_fit_are_refused(void **state)
{
    (void)state;
    const elstar_status refused = ELSTAR_ERROR_ARGUMENT;
    const laplacian options = {
        .runtime = test_runtime("cpu"), .dimension = 2, .cells = 2, .degree = 2};
    const laplacian *fine = laplacian_create(options);
    const laplacian *coarse = laplacian_like(fine, 1, ELSTAR_DOUBLE);
    elstar_transfer *transfer = NULL;
    assert_fails(elstar_transfer_create_between(fine->space, coarse->space, &transfer), refused,
                 "degree");
    assert_fails(
        elstar_transfer_create_between(coarse->space, laplacian_create(options)->space, &transfer),
        refused, "like");
    assert_fails(elstar_transfer_apply(laplacian_transfer(coarse, fine),
                                       data_random(fine->layout)->vector,
                                       data_random(coarse->layout)->vector),
                 refused, "9 and 25", "25 and 9");
}

int main(void)
{
    TEST_ON_GRAPHS(interpolation_and_its_transpose_honour_constraints);
    TEST_ON_DEVICES(pieces_share_the_nodes_between_them);
    TEST_ON_DEVICES(spaces_of_any_precision_keep_a_coarse_polynomial);
    TEST(pieces_that_do_not_fit_are_refused);
    TEST(spaces_and_vectors_that_do_not_fit_are_refused);
    return test_run();
}
