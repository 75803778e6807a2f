/* The problem on a space, and its operators. */
#include "elasticity/body.h"

#include "common/nodes.h"
#include "common/program.h"
#include "common/source.h"
#include "elasticity/supports.h"

#include <math.h>
#include <stdlib.h>

ELSTAR_EMBED(qfunctions_header, "elasticity/qfunctions.h");

body body_create(const problem *posed, elstar_runtime *runtime, elstar_mesh *mesh)
{
    body solid = {.posed = posed,
                  .runtime = runtime,
                  .mesh = mesh,
                  .mesh_info = {.size = sizeof(elstar_mesh_info)},
                  .space_info = {.size = sizeof(elstar_space_info)}};
    check(elstar_mesh_describe(mesh, &solid.mesh_info));
    const int d = solid.mesh_info.dimension;
    problem_require_dimension(posed, d);
    if (solid.mesh_info.axes > d)
        fail("the mesh is a surface in 3-D, and there is no model of shells; give a solid, or for "
             "plane strain a mesh at constant z");
    solid.made = choices_make(&posed->solver, runtime, &solid.mesh_info, 0);
    solid.space = choices_create_space(&solid.made, &posed->run, runtime, mesh, d, d * d);
    solid.given = supports_apply(posed, solid.space, mesh);
    check(elstar_space_describe(solid.space, &solid.space_info));
    check(
        elstar_space_create(runtime, mesh,
                            ELSTAR_OPTIONS(elstar_space_options, .degree = solid.made.degree,
                                           .precision = posed->run.precision, .like = solid.space),
                            &solid.scalars));
    return solid;
}

void body_destroy(body *solid)
{
    elstar_vector_destroy(solid->given);
    elstar_space_destroy(solid->scalars);
    elstar_space_destroy(solid->space);
}

static elstar_operator *finish(const body *solid, source *code, const char *name)
{
    source_add_header(code, "elasticity/qfunctions.h", qfunctions_header);
    return source_finish(code, solid->runtime, name);
}

static elstar_operator *begin_material(const body *solid, const material *own, const char *name)
{
    const double nu = own->poisson_ratio;
    source *code = source_begin(solid->mesh_info.dimension);
    source_add_number(code, "lambda", own->young * nu / ((1 + nu) * (1 - 2 * nu)));
    source_add_number(code, "mu", own->young / (2 * (1 + nu)));
    return finish(solid, code, name);
}

static void add_geometry(elstar_region *region, elstar_operator *op)
{
    check(elstar_region_add_input(region, op, ELSTAR_POINT_JACOBIAN, NULL, NULL));
    check(elstar_region_add_input(region, op, ELSTAR_POINT_WEIGHT, NULL, NULL));
}

static elstar_region_info describe(const elstar_region *region)
{
    elstar_region_info info = {.size = sizeof info};
    check(elstar_region_describe(region, &info));
    return info;
}

/* The cells of material m that no later one has, or NULL if those leave the first one none. */
static elstar_region *cells_of(const body *solid, int m, quadrature rule, elstar_rule kind)
{
    const problem *posed = solid->posed;
    const char *group = posed->materials[m].group;
    const int later = posed->material_count - m - 1;
    const char **excluded = allocate(later, sizeof *excluded);
    for (int i = 0; i < later; i++)
        excluded[i] = posed->materials[m + 1 + i].group;
    elstar_region *region = NULL;
    if (elstar_region_create(solid->space,
                             ELSTAR_OPTIONS(elstar_region_options, .group = group,
                                            .points = rule.points, .exactness = rule.exactness,
                                            .quadrature = kind, .excluded_count = later,
                                            .excluded = excluded),
                             &region) != ELSTAR_OK)
        fail("--young or --poisson-ratio: %s", elstar_error_message());
    free((void *)excluded);

    if (describe(region).total_element_count > 0)
        return region;
    if (group)
        fail("later groups take all the cells of the material '%s'; give a group the same name in "
             "--young and --poisson-ratio",
             group);
    elstar_region_destroy(region);
    return NULL;
}

static elstar_operator *stiffness_of(const body *solid, const material *own, elstar_region *cells)
{
    const int d = solid->mesh_info.dimension;
    elstar_operator *setup = begin_material(solid, own, "elastic_factors");
    add_geometry(cells, setup);
    check(elstar_operator_add_output(setup, ELSTAR_OPTIONS(elstar_field, .components = d * d)));
    elstar_operator *op = begin_material(solid, own, "elastic_apply");
    check(elstar_operator_add_input(
        op, ELSTAR_OPTIONS(elstar_field, .derived = setup, .recomputed = solid->made.recomputed)));
    check(elstar_region_add_input(cells, op, ELSTAR_SPACE_GRADIENT, NULL, NULL));
    check(elstar_region_add_output(cells, op, ELSTAR_SPACE_GRADIENT, NULL, NULL));
    elstar_operator_destroy(setup);
    return op;
}

elstar_operator *body_stiffness(const body *solid)
{
    const problem *posed = solid->posed;
    const quadrature rule = quadrature_for_stiffness(
        solid->made.rule, nodes_describe(solid->space).degree, &solid->mesh_info);
    elstar_operator **terms =
        allocate(ELSTAR_MAX_SHAPES * posed->material_count, sizeof(elstar_operator *));
    int count = 0;
    for (int m = 0; m < posed->material_count; m++) {
        elstar_region *cells = cells_of(solid, m, rule, ELSTAR_GAUSS);
        for (int b = 0; cells && b < describe(cells).block_count; b++)
            terms[count++] = stiffness_of(solid, &posed->materials[m], describe(cells).blocks[b]);
        elstar_region_destroy(cells);
    }
    elstar_operator *op = NULL;
    check(elstar_operator_create_sum(solid->runtime, count, terms, &op));
    for (int i = 0; i < count; i++)
        elstar_operator_destroy(terms[i]);
    free((void *)terms);
    return op;
}

static void constrain_level(const void *data, elstar_space *space)
{
    const problem *posed = ((const body *)data)->posed;
    for (int i = 0; i < posed->support_count; i++)
        check(elstar_space_constrain(space, posed->supports[i].group, posed->supports[i].axis));
}

static elstar_operator *create_level(const void *data, elstar_space *space, quadrature rule)
{
    body level = *(const body *)data;
    level.space = space;
    level.made.rule = rule;
    return body_stiffness(&level);
}

discretization body_describe(const body *solid, elstar_operator *stiffness)
{
    return (discretization){.runtime = solid->runtime,
                            .mesh = solid->mesh,
                            .space = solid->space,
                            .op = stiffness,
                            .rule = solid->made.rule,
                            .constrain = constrain_level,
                            .create_operator = create_level,
                            .data = solid};
}

static void add_force_on(const body *solid, const force *item, elstar_region *region,
                         elstar_vector *b)
{
    static const char *const names[MOST_AXES] = {"force_x", "force_y", "force_z"};
    source *code = source_begin(solid->mesh_info.dimension);
    source_define(code, "ON_SIDES", item->group != NULL);
    source_define(code, "COMPONENTS", item->count);
    for (int axis = 0; axis < item->count && axis < MOST_AXES; axis++)
        source_add_expression(code, names[axis], item->components[axis]);
    elstar_operator *op = finish(solid, code, "elastic_load");
    add_geometry(region, op);
    check(elstar_region_add_input(region, op, ELSTAR_POINT_POSITION, NULL, NULL));
    check(elstar_region_add_output(region, op, ELSTAR_SPACE_VALUE, NULL, b));
    check(elstar_operator_apply_add(op, NULL, NULL));
    elstar_operator_destroy(op);
}

/* Adds the integrals of the force against the test functions of `space`. */
static void add_force(const body *solid, const force *item, elstar_space *space, elstar_vector *b)
{
    elstar_region *region = NULL;
    if (elstar_region_create(space,
                             ELSTAR_OPTIONS(elstar_region_options, .boundary = item->group != NULL,
                                            .group = item->group, .points = solid->made.rule.points,
                                            .exactness = solid->made.rule.exactness),
                             &region) != ELSTAR_OK)
        fail("%s: %s", item->flag, elstar_error_message());
    for (int block = 0; block < describe(region).block_count; block++)
        add_force_on(solid, item, describe(region).blocks[block], b);
    elstar_region_destroy(region);
}

elstar_vector *body_load(const body *solid)
{
    elstar_vector *b = nodes_create_vector(solid->space);
    for (int i = 0; i < solid->posed->force_count; i++) {
        const force *item = &solid->posed->forces[i];
        double total = 0;
        add_force(solid, item, solid->space, b);
        check(elstar_vector_sum(b, &total));
        if (!isfinite(total))
            fail("%s is NaN or infinite somewhere %s%s", item->flag,
                 item->group ? "on " : "in the body", item->group ? item->group : "");
    }
    return b;
}

double body_measure(const body *solid)
{
    const force unit = {
        .flag = "the measure", .count = 1, .components = {expression_parse("", "1")}};
    elstar_vector *masses = nodes_create_vector(solid->scalars);
    double measure = 0;
    add_force(solid, &unit, solid->scalars, masses);
    check(elstar_vector_sum(masses, &measure));
    elstar_vector_destroy(masses);
    expression_destroy(unit.components[0]);
    return measure;
}

/* The quadrature's points are the nodes, so each cell adds its own value there. */
elstar_vector *body_von_mises(const body *solid, elstar_vector *u)
{
    elstar_vector *stress = nodes_create_vector(solid->scalars);
    elstar_vector *masses = nodes_create_vector(solid->scalars);
    for (int m = 0; m < solid->posed->material_count; m++) {
        elstar_region *cells =
            cells_of(solid, m, quadrature_least(solid->made.degree), ELSTAR_GAUSS_LOBATTO);
        for (int b = 0; cells && b < describe(cells).block_count; b++) {
            elstar_region *block = describe(cells).blocks[b];
            elstar_operator *op =
                begin_material(solid, &solid->posed->materials[m], "elastic_von_mises");
            add_geometry(block, op);
            check(elstar_region_add_input(block, op, ELSTAR_SPACE_GRADIENT, NULL, u));
            check(elstar_region_add_output(block, op, ELSTAR_SPACE_VALUE, solid->scalars, stress));
            check(elstar_region_add_output(block, op, ELSTAR_SPACE_VALUE, solid->scalars, masses));
            check(elstar_operator_apply_add(op, NULL, NULL));
            elstar_operator_destroy(op);
        }
        elstar_region_destroy(cells);
    }
    check(elstar_vector_invert(masses));
    check(elstar_vector_multiply(masses, stress, stress));
    elstar_vector_destroy(masses);
    return stress;
}
