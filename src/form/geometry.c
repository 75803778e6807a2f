/* The map from a reference element to space, as expressions. */
#include "form/geometry.h"

#include "cell/basis.h"

typedef struct triple {
    expr x[3];
} triple;

struct mapping {
    symbols *all;
    int directions;
    triple inverse[3], normal;
    expr measure, size;
};

static expr dot(graph *g, triple a, triple b)
{
    expr sum = EXPR_ZERO;
    for (int i = 0; i < 3; i++)
        sum = expr_add_product(g, sum, a.x[i], b.x[i]);
    return sum;
}

static triple cross(graph *g, triple a, triple b)
{
    triple result;
    for (int i = 0; i < 3; i++) {
        const int j = (i + 1) % 3, k = (i + 2) % 3;
        const expr forward = expr_multiply(g, a.x[j], b.x[k]);
        result.x[i] = expr_subtract(g, forward, expr_multiply(g, a.x[k], b.x[j]));
    }
    return result;
}

static triple scale(graph *g, expr factor, triple a)
{
    for (int i = 0; i < 3; i++)
        a.x[i] = expr_multiply(g, factor, a.x[i]);
    return a;
}

/* Makes it a unit vector, and returns the length that it had. */
static expr normalize(graph *g, triple *a)
{
    const expr length = expr_sqrt(g, dot(g, *a, *a));
    *a = scale(g, expr_divide(g, EXPR_ONE, length), *a);
    return length;
}

/* Fills the dual basis of the tangents, and returns the measure that they span. Missing tangents
 * are unit vectors across the element. */
static expr invert(graph *g, int directions, int axes, triple tangents[3], triple inverse[3])
{
    if (directions == 1 && axes > 1) {
        const expr length = normalize(g, &tangents[0]);
        inverse[0] = scale(g, expr_divide(g, EXPR_ONE, length), tangents[0]);
        return length;
    }
    for (int d = directions; d < 3; d++)
        tangents[d].x[d] = EXPR_ONE;
    if (directions < axes) {
        tangents[2] = cross(g, tangents[0], tangents[1]);
        normalize(g, &tangents[2]);
    }
    for (int d = 0; d < directions; d++)
        inverse[d] = cross(g, tangents[(d + 1) % 3], tangents[(d + 2) % 3]);
    const expr determinant = dot(g, tangents[0], inverse[0]);
    for (int d = 0; d < directions; d++)
        inverse[d] = scale(g, expr_divide(g, EXPR_ONE, determinant), inverse[d]);
    return determinant;
}

/* Sets the normal of a side without its cell, and returns its measure. That normal is right only
 * where the mesh fills its space. */
static expr map_side(struct mapping *self, const triple tangents[3])
{
    graph *g = self->all->graph;
    const triple up = {{EXPR_ZERO, EXPR_ZERO, EXPR_ONE}};
    if (self->directions == 0) {
        self->normal.x[0] = SYMBOL(self->all, .kind = SYMBOL_JACOBIAN);
        return EXPR_ONE;
    }
    self->normal = cross(g, tangents[0], self->directions == 2 ? tangents[1] : up);
    const expr area = normalize(g, &self->normal);
    return self->directions == 2 ? area : expr_sqrt(g, dot(g, tangents[0], tangents[0]));
}

static elstar_status reference_measure(const cell_shape *shape, double *measure)
{
    __attribute__((cleanup(cell_points_clear))) cell_points points = {0};
    TRY(cell_points_of_exactness(shape, 1, &points));
    *measure = 1;
    for (int f = 0; f < 3 && points.factors[f].count > 0; f++) {
        double sum = 0;
        for (int q = 0; q < points.factors[f].count; q++)
            sum += points.factors[f].weights[q];
        *measure *= sum;
    }
    return ELSTAR_OK;
}

static elstar_status map_cell(struct mapping *self, const element_set *elements, int axes,
                              triple tangents[3])
{
    graph *g = self->all->graph;
    double reference = 0;
    TRY(reference_measure(elements->shape, &reference));
    self->measure = invert(g, self->directions, axes, tangents, self->inverse);
    const expr volume = expr_multiply(g, self->measure, expr_constant(g, reference));
    self->size = expr_power(g, volume, expr_constant(g, 1.0 / self->directions));
    if (!elements->seen_from)
        return ELSTAR_OK;
    /* Nanson's formula. */
    for (int d = 0; d < self->directions; d++) {
        const expr area = SYMBOL(self->all, .kind = SYMBOL_AREA, .index = d);
        for (int a = 0; a < axes; a++)
            self->normal.x[a] = expr_add_product(g, self->normal.x[a], area, self->inverse[d].x[a]);
    }
    self->measure = expr_multiply(g, self->measure, normalize(g, &self->normal));
    return ELSTAR_OK;
}

static elstar_status map_element(const elstar_form *form, const element_set *elements,
                                 struct mapping *self)
{
    graph *g = self->all->graph;
    const int axes = form_mesh(form)->axes;
    const expr per_unit =
        form->given.length_unit == 1 ? EXPR_ONE : SYMBOL(self->all, .kind = SYMBOL_PER_UNIT);
    triple tangents[3] = {{{EXPR_ZERO}}};
    for (int d = 0; d < self->directions; d++)
        for (int a = 0; a < axes; a++)
            tangents[d].x[a] = expr_multiply(
                g, per_unit, SYMBOL(self->all, .kind = SYMBOL_JACOBIAN, .index = d * axes + a));
    if (elements->of_sides)
        self->measure = map_side(self, tangents);
    else
        TRY(map_cell(self, elements, axes, tangents));
    self->measure = expr_multiply(g, self->measure, SYMBOL(self->all, .kind = SYMBOL_WEIGHT));
    return ELSTAR_OK;
}

static expr gradient_from_slopes(const struct mapping *self, struct symbol gradient)
{
    const int component = slot_component(gradient.index), axis = slot_derivative(gradient.index);
    expr sum = EXPR_ZERO;
    for (int d = 0; d < self->directions; d++)
        sum = expr_add_product(self->all->graph, sum, self->inverse[d].x[axis],
                               SYMBOL(self->all, SYMBOL_SLOPE, field_slot(component, d),
                                      gradient.owner, gradient.role));
    return sum;
}

static expr resolve(void *data, struct symbol symbol, expr own)
{
    const struct mapping *self = data;
    switch (symbol.kind) {
    case SYMBOL_NORMAL:
        return self->normal.x[symbol.index];
    case SYMBOL_SIZE:
        return self->size;
    case SYMBOL_INVERSE:
        return self->inverse[symbol.index / 3].x[symbol.index % 3];
    case SYMBOL_MEASURE:
        return self->measure;
    default:
        return symbol_is_gradient(symbol) ? gradient_from_slopes(self, symbol) : own;
    }
}

elstar_status geometry_resolve(const elstar_form *form, symbols *all, const struct piece *piece,
                               int count, const expr *roots, expr *results)
{
    struct mapping mapping = {.all = all, .directions = piece->elements->shape->dimension};
    TRY(map_element(form, piece->elements, &mapping));
    return symbols_substitute(all, count, roots, resolve, &mapping, results);
}

static expr resolve_direction(void *data, struct symbol symbol, expr own)
{
    return symbol_is_gradient(symbol) && symbol.role == ROLE_DIRECTION
               ? gradient_from_slopes(data, symbol)
               : own;
}

elstar_status geometry_pull_back(const elstar_form *form, symbols *all, const struct piece *piece,
                                 const expr *tests, expr *results)
{
    graph *g = all->graph;
    struct mapping mapping = {.all = all, .directions = piece->elements->shape->dimension};
    for (int d = 0; d < mapping.directions; d++)
        for (int a = 0; a < form_mesh(form)->axes; a++)
            mapping.inverse[d].x[a] = SYMBOL(all, .kind = SYMBOL_INVERSE, .index = 3 * d + a);
    const expr measure = SYMBOL(all, .kind = SYMBOL_MEASURE);
    for (int slot = 0; slot < form->slot_count; slot += SLOTS_PER_COMPONENT) {
        const triple flux = {{tests[slot + 1], tests[slot + 2], tests[slot + 3]}};
        results[slot] = expr_multiply(g, measure, tests[slot]);
        for (int d = 0; d < 3; d++)
            results[slot + 1 + d] = expr_multiply(g, measure, dot(g, mapping.inverse[d], flux));
    }
    return symbols_substitute(all, form->slot_count, results, resolve_direction, &mapping, results);
}
