/* The restriction family's arguments, and its work on one entry of a table. */
#ifndef ELSTAR_CODELETS_RESTRICTION_KERNEL_H
#define ELSTAR_CODELETS_RESTRICTION_KERNEL_H

#include "codelets/kernel.h"

/* The table is an element array of `entries` items, and the result one of [component][entries]. */
struct restriction_gather_arguments {
    void *elements;
    const void *vector;
    const uint32_t *table;
    int64_t component_stride;
    int32_t count, lanes, entries, components;
    uint32_t masked; /* ELSTAR_ENTRY_CONSTRAINED, or 0 to ignore constraints */
};

/* Entry `within` of the group of lanes that begins at element `start`. */
ELSTAR_STAGE void restriction_gather_one(const struct restriction_gather_arguments *a,
                                         int32_t start, int32_t within, bool single)
{
    const int32_t width = a->count - start < a->lanes ? a->count - start : a->lanes;
    const int64_t first = (int64_t)start * a->entries;
    const uint32_t entry = a->table[first + within];
    for (int32_t c = 0; c < a->components; c++) {
        const double value =
            elstar_load(a->vector, (entry & ELSTAR_ENTRY_OFFSET) + c * a->component_stride, single);
        elstar_store(a->elements, first * a->components + (int64_t)c * a->entries * width + within,
                     entry & a->masked ? 0 : value, single);
    }
}

/* Turns the signs of the same `elements` where the table says so. There is no vector. */
ELSTAR_STAGE void restriction_orient_one(const struct restriction_gather_arguments *a,
                                         int32_t start, int32_t within, bool single)
{
    const int32_t width = a->count - start < a->lanes ? a->count - start : a->lanes;
    const int64_t first = (int64_t)start * a->entries;
    for (int32_t c = 0; c < a->components && a->table[first + within] & ELSTAR_ENTRY_NEGATED; c++) {
        const int64_t place = first * a->components + (int64_t)c * a->entries * width + within;
        elstar_store(a->elements, place, -elstar_load(a->elements, place, single), single);
    }
}

/* The matrices of turns are [row][column] of this width, whatever the number of components. */
enum { TURN_WIDTH = 3, TURN_SCALARS = TURN_WIDTH * TURN_WIDTH };

/* Multiplies the components of an element array's nodes by matrices, in place. */
struct restriction_turn_arguments {
    void *elements;
    const int32_t *table; /* [element][node], under any lanes: a matrix, or 0 for none */
    const double *matrices;
    int32_t count, lanes, nodes, components, transposed;
};

ELSTAR_STAGE void restriction_turn_one(const struct restriction_turn_arguments *a, int64_t item,
                                       bool single)
{
    if (a->table[item] == 0)
        return;
    const double *matrix = a->matrices + (int64_t)a->table[item] * TURN_SCALARS;
    const struct elstar_element_view view =
        elstar_element((int32_t)(item / a->nodes), a->nodes * a->components, a->count, a->lanes);
    const int64_t first = view.first + item % a->nodes * view.stride;
    const int64_t step = (int64_t)a->nodes * view.stride;
    double values[TURN_WIDTH] = {0};
    for (int32_t c = 0; c < a->components; c++)
        values[c] = elstar_load(a->elements, first + c * step, single);
    for (int32_t row = 0; row < a->components; row++) {
        double sum = 0;
        for (int32_t c = 0; c < a->components; c++)
            sum += matrix[a->transposed ? c * TURN_WIDTH + row : row * TURN_WIDTH + c] * values[c];
        elstar_store(a->elements, first + row * step, sum, single);
    }
}

/* A row of a tridiagonal matrix is packed into an int32_t, as a signed byte for each of the columns
 * at -1, 0 and 1 from the diagonal. The middle one has its lowest bit flipped, so that 0 is a row
 * of the identity. */
ELSTAR_STAGE int32_t tridiagonal_entry(int32_t row, int32_t offset)
{
    const uint32_t byte = ((uint32_t)row ^ 0x100U) >> 8 * (offset + 1) & 0xffU;
    return (int32_t)(byte ^ 0x80U) - 0x80;
}

/* Multiplies one component of one element by the tridiagonal matrix whose rows are in the table.
 * There are no `matrices`. */
ELSTAR_STAGE void restriction_mix_one(const struct restriction_turn_arguments *a, int64_t item,
                                      bool single)
{
    const int32_t element = (int32_t)(item / a->components);
    const int32_t *rows = a->table + (int64_t)element * a->nodes;
    const struct elstar_element_view view =
        elstar_element(element, a->nodes * a->components, a->count, a->lanes);
    int64_t place = view.first + item % a->components * a->nodes * view.stride;
    double before = 0, own = elstar_load(a->elements, place, single);
    for (int32_t n = 0; n < a->nodes; n++, place += view.stride) {
        const bool is_last = n + 1 == a->nodes;
        const double after = is_last ? 0 : elstar_load(a->elements, place + view.stride, single);
        const int32_t lower = a->transposed && n > 0 ? tridiagonal_entry(rows[n - 1], 1)
                                                     : tridiagonal_entry(rows[n], -1);
        const int32_t upper = a->transposed && !is_last ? tridiagonal_entry(rows[n + 1], -1)
                                                        : tridiagonal_entry(rows[n], 1);
        elstar_store(a->elements, place,
                     lower * before + tridiagonal_entry(rows[n], 0) * own + upper * after, single);
        before = own;
        own = after;
    }
}

/* At the listed entries, y (+)= x, or y (+)= value without an x. */
struct restriction_rows_arguments {
    void *y;
    const void *x;
    const uint32_t *rows;
    double value;
    int32_t count, add;
};

ELSTAR_STAGE void restriction_rows_one(const struct restriction_rows_arguments *a, int32_t i,
                                       bool single)
{
    const uint32_t row = a->rows[i];
    const double value = a->x ? elstar_load(a->x, row, single) : a->value;
    elstar_store(a->y, row, a->add ? elstar_load(a->y, row, single) + value : value, single);
}

#endif
