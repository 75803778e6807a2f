/* The operator −∇·(κ∇u) + cu, with its Robin terms. */
#include "poisson/operator.h"

#include "common/nodes.h"
#include "common/program.h"
#include "common/source.h"

#include <stdlib.h>

ELSTAR_EMBED(operator_header, "poisson/operator_qfunctions.h");

/* A Robin term is a reaction on sides. */
static const expression *reaction_of(const model *discrete, const term *part)
{
    return part->boundary ? part->data->alpha : discrete->posed->reaction;
}

static bool varies(const model *discrete, const term *part)
{
    return !expression_is_constant(reaction_of(discrete, part)) ||
           (!part->boundary && !expression_is_constant(part->data->value));
}

/* Both qfunctions of a term have the same source, so that a kernel can hold the two together. */
static elstar_operator *begin_operator(const model *discrete, const term *part, const char *name)
{
    source *code = model_begin_source(discrete);
    source_define(code, "ON_SIDES", part->boundary);
    source_define(code, "REACTS", !expression_is_zero(reaction_of(discrete, part)));
    source_define(code, "VARIES", varies(discrete, part));
    if (!part->boundary)
        source_add_expression(code, "conductivity", part->data->value);
    source_add_expression(code, "reaction", reaction_of(discrete, part));
    source_add_header(code, "poisson/operator_qfunctions.h", operator_header);
    return source_finish(code, discrete->runtime, name);
}

static elstar_operator *create_term(const model *discrete, const term *part)
{
    const int dimension = discrete->mesh_info.dimension;
    const bool reacts = !expression_is_zero(reaction_of(discrete, part));
    const int factors = (part->boundary ? 0 : dimension * (dimension + 1) / 2) + reacts;
    elstar_operator *setup = begin_operator(discrete, part, "poisson_factors");
    term_add_geometry(part, setup, varies(discrete, part));
    check(elstar_operator_add_output(setup, ELSTAR_OPTIONS(elstar_field, .components = factors)));

    /* Sides are few, so their factors are always stored. */
    const bool recomputed = discrete->recomputed && !part->boundary;
    elstar_operator *op = begin_operator(discrete, part, "poisson_apply");
    check(elstar_operator_add_input(
        op, ELSTAR_OPTIONS(elstar_field, .derived = setup, .recomputed = recomputed)));
    elstar_operator_destroy(setup);
    if (!part->boundary) {
        check(elstar_region_add_input(part->region, op, ELSTAR_SPACE_GRADIENT, NULL, NULL));
        check(elstar_region_add_output(part->region, op, ELSTAR_SPACE_GRADIENT, NULL, NULL));
    }
    if (reacts) {
        check(elstar_region_add_input(part->region, op, ELSTAR_SPACE_VALUE, NULL, NULL));
        check(elstar_region_add_output(part->region, op, ELSTAR_SPACE_VALUE, NULL, NULL));
    }
    return op;
}

static elstar_operator *sum_terms(const model *discrete)
{
    elstar_operator **summands = allocate(discrete->all.count, sizeof(elstar_operator *));
    int count = 0;
    for (int i = 0; i < discrete->all.count; i++) {
        const term *part = &discrete->all.items[i];
        if (!part->boundary || !expression_is_zero(part->data->alpha))
            summands[count++] = create_term(discrete, part);
    }
    elstar_operator *op = summands[0];
    if (count > 1) {
        check(elstar_operator_create_sum(discrete->runtime, count, summands, &op));
        for (int i = 0; i < count; i++)
            elstar_operator_destroy(summands[i]);
    }
    free((void *)summands);
    return op;
}

static bool has_only_constant_diffusion(const model *discrete)
{
    bool only = true;
    for (int i = 0; i < discrete->all.count; i++) {
        const term *part = &discrete->all.items[i];
        only = only && !varies(discrete, part) && expression_is_zero(reaction_of(discrete, part));
    }
    return only;
}

static quadrature reduce(const model *discrete, const elstar_space *space, quadrature rule)
{
    return has_only_constant_diffusion(discrete)
               ? quadrature_for_stiffness(rule, nodes_describe(space).degree, &discrete->mesh_info)
               : rule;
}

static void constrain_level(const void *data, elstar_space *space)
{
    const conditions *dirichlet = &((const model *)data)->posed->dirichlet;
    for (int i = 0; i < dirichlet->count; i++)
        check(elstar_space_constrain(space, dirichlet->items[i].group, ELSTAR_ALL_COMPONENTS));
}

static elstar_operator *create_level(const void *data, elstar_space *space, quadrature rule)
{
    model level = *(const model *)data;
    level.space = space;
    level.all = terms_create(&level, reduce(data, space, rule));
    elstar_operator *op = sum_terms(&level);
    terms_destroy(&level.all);
    return op;
}

elstar_operator *operator_create(const model *discrete)
{
    if (reduce(discrete, discrete->space, discrete->rule).exactness == discrete->rule.exactness)
        return sum_terms(discrete);
    return create_level(discrete, discrete->space, discrete->rule);
}

discretization operator_describe(const model *discrete, elstar_operator *op)
{
    bool any_varies = false;
    for (int i = 0; i < discrete->all.count; i++)
        any_varies = any_varies || varies(discrete, &discrete->all.items[i]);
    return (discretization){.runtime = discrete->runtime,
                            .mesh = discrete->mesh,
                            .space = discrete->space,
                            .op = op,
                            .rule = discrete->rule,
                            .varies = any_varies,
                            .constrain = constrain_level,
                            .create_operator = create_level,
                            .data = discrete};
}
