/* Tensor cells, and arrays on them in each of the forms that a caller may choose. */
#include "codelets/cell_arrays.h"

#include <math.h>
#include <string.h>

static int stride_of(const cells *c, int r)
{
    int stride = 1;
    for (int i = 0; i < r; i++)
        stride *= c->n;
    return stride;
}

/* By the barycentric formula. */
static void differentiate(cells *c)
{
    long double products[ELSTAR_MAX_NODES];
    for (int i = 0; i < c->n; i++) {
        products[i] = 1;
        for (int m = 0; m < c->n; m++)
            products[i] *= m == i ? 1 : (long double)c->points[i] - c->points[m];
    }
    for (int i = 0; i < c->n; i++) {
        long double diagonal = 0;
        for (int m = 0; m < c->n; m++) {
            if (m == i)
                continue;
            const long double gap = (long double)c->points[i] - c->points[m];
            c->derivative[i][m] = (double)(products[i] / products[m] / gap);
            diagonal += 1 / gap;
        }
        c->derivative[i][i] = (double)diagonal;
    }
}

const cells *cells_create(cells wanted)
{
    cells *c = NEW(cells, 1);
    *c = wanted;
    c->batch_count = c->batch_count ? c->batch_count : 1;
    c->n = c->degree + 1;
    c->nodes = stride_of(c, c->dimension);
    c->side_nodes = stride_of(c, c->dimension - 1);
    assert_ok(elstar_rule_evaluate(ELSTAR_GAUSS_LOBATTO, c->n, c->points, c->weights));
    differentiate(c);
    int32_t *batches = NEW(int32_t, c->count);
    for (int i = 0; i < c->count; i++)
        batches[i] = (int32_t)test_random_below(c->batch_count);
    assert_ok(
        elstar_partition_create(c->runtime,
                                ELSTAR_OPTIONS(elstar_partition_options, .cell_count = c->count,
                                               .batch_count = c->batch_count, .batches = batches),
                                &c->partition));
    DEFER(elstar_partition_destroy, c->partition);
    return c;
}

int place_along(const cells *c, int node, int r)
{
    return node / stride_of(c, r) % c->n;
}

int node_along(const cells *c, int node, int r, int m)
{
    return node + (m - place_along(c, node, r)) * stride_of(c, r);
}

int node_on_side(const cells *c, int node, int r)
{
    return node % stride_of(c, r) + node / stride_of(c, r + 1) * stride_of(c, r);
}

void for_every_arrangement(const char *devices, void (*check)(const cells *))
{
    for (int variant = 0; variant < 8 * STORAGES; variant++)
        check(cells_create((cells){.runtime = test_runtime(devices),
                                   .dimension = variant & 1 ? 3 : 2,
                                   .degree = 2,
                                   .count = 19,
                                   .batch_count = variant & 2 ? 7 : 1,
                                   .precision = variant & 4 ? ELSTAR_SINGLE : ELSTAR_DOUBLE,
                                   .storage = (storage)(variant / 8)}));
    /* Where there is a GPU, it may then get arrays in a CPU's lanes, and the reverse. */
    elstar_runtime *anywhere = test_new_runtime(
        ELSTAR_OPTIONS(elstar_runtime_options, .placement = ELSTAR_PLACEMENT_FREE,
                       .devices = strcmp(devices, "cuda") == 0 ? "cpu=1,cuda=1" : devices));
    for (int dimension = 2; dimension <= 3; dimension++)
        check(cells_create((cells){.runtime = anywhere,
                                   .dimension = dimension,
                                   .degree = 2,
                                   .count = 75,
                                   .batch_count = 7}));
}

array *array_new(const cells *c, int nodes, int components)
{
    array *a = NEW(array, 1);
    *a = (array){.cells = c, .nodes = nodes, .components = components};
    a->length = (int64_t)c->count * components * nodes;
    a->values = NEW(double, a->length);
    return a;
}

/* Where value i is in the caller's numbering. */
static int64_t entry_of(const array *a, int64_t i)
{
    return a->cells->storage == OWN_STRIDES ? i % a->nodes * (a->length / a->nodes) + i / a->nodes
                                            : i;
}

static void release(void *pointer)
{
    array *a = pointer;
    if (a->borrowed && a->vector)
        elstar_vector_give_back(a->vector);
    else
        elstar_vector_destroy(a->vector);
}

array *array_upload(array *a)
{
    const cells *c = a->cells;
    const bool single = c->precision == ELSTAR_SINGLE;
    elstar_strided_options options = {.size = sizeof options,
                                      .nodes_per_element = a->nodes,
                                      .components = a->components,
                                      .precision = c->precision};
    if (c->storage == OWN_STRIDES) {
        options.component_stride = 1;
        options.element_stride = a->components;
        options.node_stride = a->components * c->count;
    }
    elstar_restriction *restriction = NULL;
    elstar_layout *layout = NULL;
    assert_ok(elstar_restriction_create_strided(c->partition, &options, &restriction));
    DEFER(elstar_restriction_destroy, restriction);
    assert_ok(elstar_restriction_layout(restriction, &layout));

    double *entries = NEW(double, a->length);
    for (int64_t i = 0; i < a->length; i++)
        entries[entry_of(a, i)] = a->values[i] = single ? (float)a->values[i] : a->values[i];
    if (c->storage == BORROWED_ARRAYS) {
        a->borrowed = single ? (void *)NEW(float, a->length) : entries;
        for (int64_t i = 0; single && i < a->length; i++)
            ((float *)a->borrowed)[i] = (float)entries[i];
        assert_ok(elstar_vector_borrow(layout, a->borrowed, &a->vector));
    } else {
        assert_ok(elstar_vector_create(layout, &a->vector));
        assert_ok(elstar_vector_write(a->vector, a->length, entries));
    }
    test_defer(release, a);
    return a;
}

array *array_of_nans(const cells *c, int nodes, int components)
{
    array *a = array_new(c, nodes, components);
    for (int64_t i = 0; i < a->length; i++)
        a->values[i] = NAN;
    return array_upload(a);
}

array *array_random(const cells *c, int nodes, int components)
{
    array *a = array_new(c, nodes, components);
    for (int64_t i = 0; i < a->length; i++)
        a->values[i] = test_random();
    return array_upload(a);
}

array *array_download(array *a)
{
    if (a->borrowed) {
        elstar_vector *vector = a->vector;
        a->vector = NULL;
        assert_ok(elstar_vector_give_back(vector));
        for (int64_t i = 0; i < a->length; i++)
            a->values[i] = a->cells->precision == ELSTAR_SINGLE ? ((float *)a->borrowed)[i]
                                                                : ((double *)a->borrowed)[i];
        return a;
    }
    double *entries = NEW(double, a->length);
    assert_ok(elstar_vector_read(a->vector, a->length, entries));
    for (int64_t i = 0; i < a->length; i++)
        a->values[i] = entries[entry_of(a, i)];
    return a;
}
