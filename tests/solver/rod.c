/* Difference equations on the host, behind vectors of three batches. */
#include "solver/rod.h"

rod rod_create(int length, elstar_precision precision)
{
    elstar_runtime *runtime = test_runtime("cpu");
    assert_true(length <= ROD_LONGEST);
    if (length < 4)
        return (rod){plain_layout(runtime, length, precision), length};
    const grid *cells = grid_create((grid){.runtime = runtime,
                                           .dimension = 1,
                                           .extent = {length - 1},
                                           .batch_count = 3,
                                           .precision = precision});
    const space *nodes = space_create(cells, (space){.nodes = 2, .components = 1});
    assert_int_equal(nodes->length, length);
    return (rod){nodes->layout, length};
}

elstar_vector *rod_vector(const rod *self, double (*value)(int i, int length))
{
    double values[ROD_LONGEST];
    elstar_vector *vector = data_of_nans(self->layout)->vector;
    for (int i = 0; i < self->length; i++)
        values[i] = value ? value(i, self->length) : 0;
    assert_ok(elstar_vector_write(vector, self->length, values));
    return vector;
}

void rod_write_residual(const rod *self, const rod_row *rows, elstar_vector *r)
{
    double values[ROD_LONGEST];
    for (int i = 0; i < self->length; i++)
        values[i] = rows[i].residual;
    assert_ok(elstar_vector_write(r, self->length, values));
}

void rod_solve(const rod *self, const rod_row *rows, double error, elstar_vector *b,
               elstar_vector *x)
{
    double values[ROD_LONGEST + 1] = {0}, upper[ROD_LONGEST] = {0};
    assert_ok(elstar_vector_read(b, self->length, values));
    for (int i = 0; i < self->length; i++) {
        const double pivot = rows[i].middle - (i > 0 ? rows[i].left * upper[i - 1] : 0);
        upper[i] = rows[i].right / pivot;
        values[i] = ((1 - error) * values[i] - (i > 0 ? rows[i].left * values[i - 1] : 0)) / pivot;
    }
    for (int i = self->length - 2; i >= 0; i--)
        values[i] -= upper[i] * values[i + 1];
    assert_ok(elstar_vector_write(x, self->length, values));
}

typedef struct matrix {
    rod on;
    const rod_row *rows;
} matrix;

static elstar_status multiply(void *given, elstar_vector *x, elstar_vector *y)
{
    const matrix *a = given;
    double in[ROD_LONGEST + 2] = {0}, out[ROD_LONGEST];
    assert_ok(elstar_vector_read(x, a->on.length, in + 1));
    for (int i = 0; i < a->on.length; i++)
        out[i] =
            a->rows[i].left * in[i] + a->rows[i].middle * in[i + 1] + a->rows[i].right * in[i + 2];
    return elstar_vector_write(y, a->on.length, out);
}

static elstar_status divide(void *given, elstar_vector *x, elstar_vector *y)
{
    const matrix *a = given;
    rod_solve(&a->on, a->rows, 0, x, y);
    return ELSTAR_OK;
}

elstar_map *rod_map(const rod *self, const rod_row *rows, bool inverse)
{
    matrix *a = NEW(matrix, 1);
    elstar_map *map = NULL;
    *a = (matrix){*self, rows};
    assert_ok(
        elstar_map_from_callback(ELSTAR_OPTIONS(elstar_callback_options, .layout = self->layout,
                                                .apply = inverse ? divide : multiply, .data = a),
                                 &map));
    DEFER(elstar_map_destroy, map);
    return map;
}
