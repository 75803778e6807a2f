/* The operator −∇·(κ∇u) + cu, with its Robin terms, divided by the unit of stiffness. */
#include "poisson/operator.h"

#include "common/nodes.h"
#include "common/program.h"

#include <math.h>
#include <stdlib.h>

ELSTAR_EMBED(operator_header, "poisson/operator_qfunctions.h");

enum { REACTION, CONDUCTIVITY, COEFFICIENTS };

/* What a term's kernels are made of. A Robin term is a reaction on sides. */
typedef struct recipe {
    const term *part;
    int count;
    coefficient coefficients[COEFFICIENTS];
    bool reacts, varies, needs_position;
    double length; /* the unit in which the kernels take the Jacobian, or 0 for the user's */
} recipe;

/* Products of several lengths may be beyond a float, but not beyond a double. */
static recipe make_recipe(const scaled_model *scaled, const term *part)
{
    const bool on_sides = part->given->on_sides;
    const bool single = nodes_precision(part->where.space) == ELSTAR_SINGLE;
    const int dimension = scaled->discrete->mesh_info.dimension - on_sides;
    const double length = single ? scaled->unit.length : 1;
    recipe made = {.part = part,
                   .count = COEFFICIENTS - on_sides,
                   .coefficients = {[REACTION] = model_reaction(scaled->discrete, part),
                                    [CONDUCTIVITY] = model_conductivity()},
                   .length = single && dimension > 0 ? length : 0};
    made.coefficients[REACTION].scale = pow(length, dimension) / scaled->unit.stiffness;
    made.coefficients[CONDUCTIVITY].scale = pow(length, dimension - 2) / scaled->unit.stiffness;
    made.reacts = !coefficient_is_zero(part, &made.coefficients[REACTION]);
    for (int c = 0; c < made.count; c++) {
        made.varies = made.varies || coefficient_varies(part, &made.coefficients[c]);
        made.needs_position =
            made.needs_position || coefficient_needs_position(part, &made.coefficients[c]);
    }
    return made;
}

/* Both qfunctions of a term have the same source, so that a kernel can hold the two together. */
static elstar_operator *begin_operator(const model *discrete, const recipe *made, const char *name)
{
    source *code = model_begin_source(discrete);
    source_define(code, "ON_SIDES", made->part->given->on_sides);
    source_define(code, "REACTS", made->reacts);
    source_define(code, "NEEDS_POSITION", made->needs_position);
    source_define(code, "SCALES_LENGTHS", made->length > 0);
    if (made->length > 0)
        source_add_number(code, "inverse_length", 1 / made->length);
    coefficients_define(made->part, made->count, made->coefficients, 2 + made->needs_position,
                        code);
    source_add_header(code, "poisson/operator_qfunctions.h", operator_header);
    return source_finish(code, discrete->runtime, name);
}

static elstar_operator *create_term(const model *discrete, const recipe *made)
{
    const term *part = made->part;
    const bool on_sides = part->given->on_sides;
    const int dimension = discrete->mesh_info.dimension;
    const int factors = (on_sides ? 0 : dimension * (dimension + 1) / 2) + made->reacts;
    elstar_operator *setup = begin_operator(discrete, made, "poisson_factors");
    term_add_geometry(part, setup, made->needs_position);
    coefficients_add_inputs(part, made->count, made->coefficients, setup);
    check(elstar_operator_add_output(setup, ELSTAR_OPTIONS(elstar_field, .components = factors)));

    /* Sides are few, so their factors are always stored. */
    const bool recomputed = discrete->recomputed && !on_sides;
    elstar_operator *op = begin_operator(discrete, made, "poisson_apply");
    check(elstar_operator_add_input(
        op, ELSTAR_OPTIONS(elstar_field, .derived = setup, .recomputed = recomputed)));
    elstar_operator_destroy(setup);
    if (!on_sides) {
        check(elstar_region_add_input(part->region, op, ELSTAR_SPACE_GRADIENT, NULL, NULL));
        check(elstar_region_add_output(part->region, op, ELSTAR_SPACE_GRADIENT, NULL, NULL));
    }
    if (made->reacts) {
        check(elstar_region_add_input(part->region, op, ELSTAR_SPACE_VALUE, NULL, NULL));
        check(elstar_region_add_output(part->region, op, ELSTAR_SPACE_VALUE, NULL, NULL));
    }
    return op;
}

static elstar_operator *sum_terms(const scaled_model *scaled, const terms *all)
{
    elstar_operator **summands = allocate(all->count, sizeof(elstar_operator *));
    int count = 0;
    for (int i = 0; i < all->count; i++) {
        const recipe made = make_recipe(scaled, &all->items[i]);
        if (!made.part->given->on_sides || made.reacts)
            summands[count++] = create_term(scaled->discrete, &made);
    }
    elstar_operator *op = summands[0];
    if (count > 1) {
        check(elstar_operator_create_sum(scaled->discrete->runtime, count, summands, &op));
        for (int i = 0; i < count; i++)
            elstar_operator_destroy(summands[i]);
    }
    free((void *)summands);
    return op;
}

static quadrature reduce(const scaled_model *scaled)
{
    const model *discrete = scaled->discrete;
    for (int i = 0; i < discrete->all.count; i++) {
        const recipe made = make_recipe(scaled, &discrete->all.items[i]);
        if (made.varies || made.reacts)
            return discrete->rule;
    }
    return quadrature_for_stiffness(discrete->rule, discrete->space_info.degree,
                                    &discrete->mesh_info);
}

elstar_operator *operator_create(const scaled_model *scaled)
{
    const model *discrete = scaled->discrete;
    const quadrature rule = reduce(scaled);
    if (discrete->space == discrete->precise && rule.exactness == discrete->rule.exactness)
        return sum_terms(scaled, &discrete->all);
    terms all = model_terms(discrete, discrete->space, rule);
    elstar_operator *op = sum_terms(scaled, &all);
    terms_destroy(&all);
    return op;
}
