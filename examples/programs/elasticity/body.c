/* The problem on a space, and its operators. */
#include "elasticity/body.h"

#include "common/coefficient.h"
#include "common/nodes.h"
#include "common/program.h"
#include "common/tally.h"
#include "elasticity/supports.h"

#include <math.h>
#include <stdlib.h>

ELSTAR_EMBED(qfunctions_header, "elasticity/qfunctions.h");

static elstar_space *create_precise_space(const body *solid)
{
    elstar_space *precise = NULL;
    check(elstar_space_create(solid->runtime, solid->mesh,
                              ELSTAR_OPTIONS(elstar_space_options, .degree = solid->made.degree,
                                             .kind = ELSTAR_VECTOR, .like = solid->space),
                              &precise));
    supports_constrain(&solid->posed->supports, precise);
    return precise;
}

/* Its nodes are the points of the output. Between other nodes, a polynomial through values of the
 * von Mises stress would miss it, and even dip below zero, wherever the stress changes its sign. */
static elstar_space *create_stress_space(const body *solid)
{
    const int order = solid->mesh_info.order;
    int count = 0;
    const char **groups = materials_groups(solid->posed, &count);
    elstar_space *stresses = NULL;
    check(elstar_space_create(
        solid->runtime, solid->mesh,
        ELSTAR_OPTIONS(elstar_space_options,
                       .degree = order > solid->made.degree ? order : solid->made.degree,
                       .node_rule = ELSTAR_UNIFORM, .separate = groups, .separate_count = count,
                       .like = solid->space),
        &stresses));
    free((void *)groups);
    return stresses;
}

static elstar_operator *finish(const body *solid, source *code, const char *name)
{
    source_add_header(code, "elasticity/qfunctions.h", qfunctions_header);
    return source_finish(code, solid->runtime, name);
}

static elstar_operator *begin_material(const body *solid, const char *name)
{
    source *code = source_begin(solid->mesh_info.dimension);
    materials_define(&solid->constants, code);
    source_define(code, "SCALES_LENGTHS", solid->posed->run.precision == ELSTAR_SINGLE);
    source_add_number(code, "inverse_length", 1 / solid->length);
    return finish(solid, code, name);
}

static void add_geometry(elstar_region *region, elstar_operator *op)
{
    check(elstar_region_add_input(region, op, ELSTAR_POINT_JACOBIAN, NULL, NULL));
    check(elstar_region_add_input(region, op, ELSTAR_POINT_WEIGHT, NULL, NULL));
}

/* Fills `info` with the blocks of a new region of all cells. */
static elstar_region *create_cells(elstar_space *space, quadrature rule, elstar_rule kind,
                                   elstar_region_info *info)
{
    elstar_region *region = NULL;
    check(elstar_region_create(space,
                               ELSTAR_OPTIONS(elstar_region_options, .points = rule.points,
                                              .exactness = rule.exactness, .quadrature = kind),
                               &region));
    *info = (elstar_region_info){.size = sizeof *info};
    check(elstar_region_describe(region, info));
    return region;
}

/* Of the strain's energy, in the material's unit, or without `u` of 1. It runs once, so a fused
 * kernel would not repay its compilation. */
static double integrate(const body *solid, elstar_vector *u)
{
    tally integral = tally_create(solid->runtime, solid->mesh, solid->space, ELSTAR_DOUBLE, 1);
    elstar_region_info cells;
    elstar_region *region = create_cells(solid->precise, solid->made.rule, ELSTAR_GAUSS, &cells);
    for (int b = 0; b < cells.block_count; b++) {
        elstar_region *block = cells.blocks[b];
        elstar_operator *op =
            u ? begin_material(solid, "elastic_energy")
              : finish(solid, source_begin(solid->mesh_info.dimension), "elastic_measure");
        check(elstar_operator_set_graph(op, ELSTAR_GRAPH_STAGED));
        add_geometry(block, op);
        if (u) {
            check(elstar_region_add_input(block, op, ELSTAR_SPACE_GRADIENT, NULL, u));
            materials_add_input(&solid->constants, b, block, op);
        }
        tally_attach(&integral, block, op);
        check(elstar_operator_apply_add(op, NULL, NULL));
        elstar_operator_destroy(op);
    }
    elstar_region_destroy(region);
    tally_read(&integral);
    const double total = tally_total(&integral, 0);
    tally_destroy(&integral);
    return total;
}

double body_strain_energy(const body *solid, elstar_vector *u)
{
    return solid->constants.unit * integrate(solid, u);
}

body body_create(const problem *posed, elstar_runtime *runtime, elstar_mesh *mesh)
{
    body solid = {.posed = posed,
                  .runtime = runtime,
                  .mesh = mesh,
                  .mesh_info = {.size = sizeof(elstar_mesh_info)}};
    check(elstar_mesh_describe(mesh, &solid.mesh_info));
    const int d = solid.mesh_info.dimension;
    problem_require_dimension(posed, d);
    if (solid.mesh_info.axes > d)
        fail("the mesh is a surface in 3-D, and there is no model of shells; give a solid, or for "
             "plane strain a mesh at constant z");
    solid.made = choices_make(&posed->solver, runtime, &solid.mesh_info, 0);
    solid.space = choices_create_space(&solid.made, &posed->run, runtime, mesh, d, d * d);
    solid.constants = materials_create(posed, solid.space);
    supports_constrain(&posed->supports, solid.space);
    const elstar_status held = elstar_space_check_supports(solid.space);
    if (held == ELSTAR_ERROR_ARGUMENT)
        fail("%s with --clamp or --fix", elstar_error_message());
    check(held);
    solid.space_info = nodes_describe(solid.space);
    solid.precise =
        posed->run.precision == ELSTAR_DOUBLE ? solid.space : create_precise_space(&solid);
    solid.given = supports_values(&posed->supports, solid.precise,
                                  solid.mesh_info.turns ? NULL : solid.translation);
    solid.stresses = create_stress_space(&solid);
    solid.measure = integrate(&solid, NULL);
    const double cell = pow(solid.measure / (double)solid.mesh_info.total_cell_count, 1.0 / d);
    solid.length = posed->run.precision == ELSTAR_SINGLE ? power_of_two_near(cell) : 1;
    return solid;
}

void body_destroy(body *solid)
{
    materials_destroy(&solid->constants);
    elstar_vector_destroy(solid->given);
    elstar_space_destroy(solid->stresses);
    if (solid->precise != solid->space)
        elstar_space_destroy(solid->precise);
    elstar_space_destroy(solid->space);
}

static elstar_operator *stiffness_of(const body *solid, int block, elstar_region *cells)
{
    const int d = solid->mesh_info.dimension;
    elstar_operator *setup = begin_material(solid, "elastic_factors");
    add_geometry(cells, setup);
    check(elstar_operator_add_output(setup, ELSTAR_OPTIONS(elstar_field, .components = d * d)));
    elstar_operator *op = begin_material(solid, "elastic_apply");
    check(elstar_operator_add_input(
        op, ELSTAR_OPTIONS(elstar_field, .derived = setup, .recomputed = solid->made.recomputed)));
    check(elstar_region_add_input(cells, op, ELSTAR_SPACE_GRADIENT, NULL, NULL));
    materials_add_input(&solid->constants, block, cells, op);
    check(elstar_region_add_output(cells, op, ELSTAR_SPACE_GRADIENT, NULL, NULL));
    elstar_operator_destroy(setup);
    return op;
}

elstar_operator *body_stiffness(const body *solid)
{
    const quadrature rule = quadrature_for_stiffness(
        solid->made.rule, nodes_describe(solid->space).degree, &solid->mesh_info);
    elstar_region_info cells;
    elstar_region *region = create_cells(solid->space, rule, ELSTAR_GAUSS, &cells);
    elstar_operator *parts[ELSTAR_MAX_SHAPES] = {NULL}, *op = NULL;
    for (int b = 0; b < cells.block_count; b++)
        parts[b] = stiffness_of(solid, b, cells.blocks[b]);
    check(elstar_operator_create_sum(solid->runtime, cells.block_count, parts, &op));
    for (int b = 0; b < cells.block_count; b++)
        elstar_operator_destroy(parts[b]);
    elstar_region_destroy(region);
    return op;
}

double body_stiffness_unit(const body *solid)
{
    return solid->constants.unit * pow(solid->length, solid->mesh_info.dimension - 2);
}

static bool is_finite(double value)
{
    return isfinite(value);
}

/* Adds the integrals of the term's forces against the test functions. */
static void add_forces(const body *solid, const term *part, elstar_vector *b)
{
    enum { OWN_INPUTS = 3 };
    static const coefficient forces[MOST_AXES] = {{.name = "force_x", .value = 0},
                                                  {.name = "force_y", .value = 1},
                                                  {.name = "force_z", .value = 2}};
    const int d = solid->mesh_info.dimension;
    source *code = source_begin(d);
    source_define(code, "ON_SIDES", part->given->on_sides);
    coefficients_define(part, d, forces, OWN_INPUTS, code);
    elstar_operator *op = finish(solid, code, "elastic_load");
    add_geometry(part->region, op);
    check(elstar_region_add_input(part->region, op, ELSTAR_POINT_POSITION, NULL, NULL));
    coefficients_add_inputs(part, d, forces, op);
    check(elstar_region_add_output(part->region, op, ELSTAR_SPACE_VALUE, NULL, b));
    check(elstar_operator_apply_add(op, NULL, NULL));
    elstar_operator_destroy(op);

    double total = 0;
    check(elstar_vector_sum(b, &total));
    for (int axis = 0; !isfinite(total) && axis < d; axis++)
        coefficient_require(part, &forces[axis], is_finite, "NaN or infinite");
    if (ranks_any(!isfinite(total)))
        fail("the integral of %s is NaN or infinite", part->given->flags);
}

elstar_vector *body_load(const body *solid)
{
    const site where = {.runtime = solid->runtime,
                        .mesh = &solid->mesh_info,
                        .space = solid->precise,
                        .precise = solid->precise,
                        .rule = solid->made.rule};
    terms all = {0};
    terms_add(&all, &where, &solid->posed->tractions);
    terms_add(&all, &where, &solid->posed->body_forces);
    elstar_vector *sum = nodes_create_vector(solid->precise);
    for (int i = 0; i < all.count; i++)
        add_forces(solid, &all.items[i], sum);
    terms_destroy(&all);
    return sum;
}

/* A basis function of a simplex is zero at the other nodes only to rounding. */
static void clear_negative_rounding(const elstar_space *space, elstar_vector *vector)
{
    const int64_t length = nodes_describe(space).length;
    double *values = nodes_read(vector);
    for (int64_t i = 0; i < length; i++)
        values[i] = values[i] < 0 ? 0 : values[i];
    check(elstar_vector_write(vector, length, values));
    free(values);
}

/* The region's points are the nodes of the stress, so each cell adds its own value there. It runs
 * once, so a fused kernel would not repay its compilation. */
elstar_vector *body_von_mises(const body *solid, elstar_vector *u)
{
    elstar_vector *stress = nodes_create_vector(solid->stresses);
    elstar_vector *masses = nodes_create_vector(solid->stresses);
    const quadrature nodes = {.points = nodes_describe(solid->stresses).degree + 1};
    elstar_region_info cells;
    elstar_region *region = create_cells(solid->precise, nodes, ELSTAR_UNIFORM, &cells);
    for (int b = 0; b < cells.block_count; b++) {
        elstar_region *block = cells.blocks[b];
        elstar_operator *op = begin_material(solid, "elastic_von_mises");
        check(elstar_operator_set_graph(op, ELSTAR_GRAPH_STAGED));
        add_geometry(block, op);
        check(elstar_region_add_input(block, op, ELSTAR_SPACE_GRADIENT, NULL, u));
        materials_add_input(&solid->constants, b, block, op);
        check(elstar_region_add_output(block, op, ELSTAR_SPACE_VALUE, solid->stresses, stress));
        check(elstar_region_add_output(block, op, ELSTAR_SPACE_VALUE, solid->stresses, masses));
        check(elstar_operator_apply_add(op, NULL, NULL));
        elstar_operator_destroy(op);
    }
    elstar_region_destroy(region);
    check(elstar_vector_invert(masses));
    check(elstar_vector_multiply(masses, stress, stress));
    elstar_vector_destroy(masses);
    nodes_scale(stress, solid->constants.unit);
    clear_negative_rounding(solid->stresses, stress);
    return stress;
}
