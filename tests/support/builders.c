/* Operators with dense bases, signs or points, for the tests of applications and of assembly. */
#include "support/builders.h"

static const gather *constrained_field(const grid *cells, space nodes, bool oriented)
{
    const space *made = space_create(cells, nodes);
    return gather_create(made,
                         (gather){.constrained = constrain_entries(made), .oriented = oriented});
}

const model *dense_helmholtz(const grid *cells)
{
    const gather *u =
        constrained_field(cells, (space){.nodes = 3, .components = 2, .spare_nodes = 4}, false);
    return model_helmholtz(u, shape_dense(cells, u->nodes_per_element, 17, 1));
}

const model *vector_elements(const grid *cells)
{
    const gather *u =
        constrained_field(cells, (space){.nodes = 2, .pinched = cells->dimension == 2}, true);
    const shape *basis = shape_dense(cells, u->nodes_per_element, 5, cells->dimension);
    const field value = {ELSTAR_VALUE, u, basis}, curl = {ELSTAR_CURL, u, basis};
    const field divergence = {ELSTAR_DIVERGENCE, u, basis};
    return model_create(cells, FIELDS(curl, value, divergence), FIELDS(divergence, curl, value));
}

const model *tensor_beside_dense(const grid *cells)
{
    const int points = power(4, cells->dimension);
    const gather *u = gather_nodes(cells, 3, 1), *v = gather_nodes(cells, 2, 2);
    const gather *listed = gather_nodes(cells, 4, 1), *constant = gather_strided(cells, 1, 2, NULL);
    const shape *tensor = shape_gauss(cells, 3, 4);
    const shape *dense = shape_dense(cells, v->nodes_per_element, points, 1);
    const model *setup = model_create(
        cells,
        FIELDS({ELSTAR_GRADIENT, v, dense, data_random(v->layout)},
               {ELSTAR_VALUE, constant, shape_gauss(cells, 1, 4), data_random(constant->layout)},
               {.mode = ELSTAR_WEIGHT, .shape = tensor}),
        FIELDS({.components = 2}));
    return model_create(cells,
                        FIELDS({ELSTAR_GRADIENT, u, tensor}, {.derived = setup},
                               {.derived = setup, .recomputed = true},
                               {.gather = listed, .passive = data_random(listed->layout)}),
                        FIELDS({ELSTAR_VALUE, v, dense},
                               {.gather = listed, .passive = data_random(listed->layout)}));
}

const model *oriented_tensor_field(const grid *cells)
{
    const space *nodes = space_create(cells, (space){.nodes = 3, .components = 2, .pinched = true});
    return model_helmholtz(
        gather_create(nodes, (gather){.constrained = constrain_nodes(nodes), .oriented = true}),
        shape_gauss(cells, 3, 4));
}

static const model *at_uneven_points(const gather *u, const shape *basis)
{
    const cloud *at = cloud_create(u->elements, UNEVEN);
    const gather *charge = gather_points(at, 2);
    const field given = {.gather = charge, .passive = data_random(charge->layout)};
    const model *setup = model_at_points(at, FIELDS(given, {.mode = ELSTAR_WEIGHT, .shape = basis}),
                                         FIELDS({.components = 2}));
    const field value = {ELSTAR_VALUE, u, basis}, gradient = {ELSTAR_GRADIENT, u, basis};
    return model_at_points(at, FIELDS(value, gradient, given, {.derived = setup}),
                           FIELDS(value, gradient));
}

static const gather *mixed_field(const grid *cells, space options)
{
    const space *nodes = space_create(cells, options);
    return gather_create(nodes, (gather){.constrained = constrain_nodes(nodes), .mixed = true});
}

const model *mixed_vector_elements(const grid *cells)
{
    const bool flat = cells->dimension == 2;
    const gather *u =
        mixed_field(cells, (space){.nodes = 2, .components = flat ? 2 : 1, .pinched = flat});
    const shape *basis = shape_dense(cells, u->nodes_per_element, 5, cells->dimension);
    const field value = {ELSTAR_VALUE, u, basis}, curl = {ELSTAR_CURL, u, basis};
    return model_create(cells, FIELDS(curl, value), FIELDS(value, curl));
}

const model *mixed_without_a_basis(const grid *cells)
{
    const field u = {.gather = mixed_field(cells, (space){.nodes = 3, .components = 2})};
    return model_create(cells, FIELDS(u), FIELDS(u));
}

const model *mixed_at_points(const grid *cells)
{
    const field u = {ELSTAR_VALUE, mixed_field(cells, (space){.nodes = 3}),
                     shape_gauss(cells, 3, 3)};
    return model_at_points(cloud_create(cells, UNEVEN), FIELDS(u), FIELDS(u));
}

const model *helmholtz_at_points(const grid *cells)
{
    const space nodes = {.nodes = 3, .components = cells->dimension == 3 ? 1 : 2};
    return at_uneven_points(constrained_field(cells, nodes, true), shape_gauss(cells, 3, 2));
}

const model *nodes_to_points(const grid *cells)
{
    const cloud *at = cloud_create(cells, UNEVEN);
    return model_at_points(
        at, FIELDS({ELSTAR_GRADIENT, gather_nodes(cells, 4, 1), shape_gauss(cells, 4, 4)}),
        FIELDS({.gather = gather_points(at, 3)}));
}

const model *points_to_nodes(const grid *cells)
{
    const cloud *at = cloud_create(cells, 13);
    const shape *basis =
        shape_create(cells, (shape){.nodes = 6, .points = 1, .node_rule = ELSTAR_GAUSS});
    return model_at_points(at, FIELDS({.gather = gather_points(at, 2)}),
                           FIELDS({ELSTAR_VALUE, gather_nodes(cells, 6, 2), basis}));
}

const model *points_to_points(const grid *cells)
{
    const cloud *at = cloud_create(cells, UNEVEN);
    const field u = {.gather = gather_points(at, 2)};
    return model_at_points(at, FIELDS(u), FIELDS(u));
}

const model *strided_field_at_points(const grid *cells)
{
    const field u = {ELSTAR_VALUE, gather_strided(cells, power(2, cells->dimension), 2, "nec"),
                     shape_gauss(cells, 2, 2)};
    return model_at_points(cloud_create(cells, UNEVEN), FIELDS(u), FIELDS(u));
}

const model *quadrature_plus_points(const grid *cells)
{
    const gather *u = constrained_field(cells, (space){.nodes = 3, .components = 2}, true);
    const shape *basis = shape_gauss(cells, 3, 2);
    const model *terms[] = {at_uneven_points(u, basis),
                            model_helmholtz(u, shape_dense(cells, u->nodes_per_element, 3, 1))};
    return model_sum(COUNT(terms), terms);
}
