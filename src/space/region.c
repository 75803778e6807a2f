/* Regions, which make the fields of operators.
 *
 * Restrictions and bases are made once and kept, because kernels share the work of fields that have
 * the very same ones. */
#include "space/region.h"

#include "space/side_basis.h"

/* A space's restrictions to some of the cells or to sides: without its constraints, and with. */
typedef struct restricted_space {
    elstar_space *space;
    elstar_restriction *restrictions[2];
} restricted_space;

struct elstar_region {
    object counted;
    elstar_space *space;
    /* With several shapes it has one of these for each, and nothing below. */
    int block_count;
    elstar_region *blocks[SHAPE_COUNT];
    element_set *elements;
    cell_points points;
    struct point_rule rule;
    elstar_basis *bases[2][ELSTAR_MAX_NODES]; /* [equally spaced][degree] */
    int64_t space_count, space_capacity;
    restricted_space *spaces;
};

static void region_clear(void *self)
{
    elstar_region *region = self;
    for (int64_t s = 0; s < region->space_count; s++) {
        elstar_restriction_destroy(region->spaces[s].restrictions[0]);
        elstar_restriction_destroy(region->spaces[s].restrictions[1]);
        object_release(region->spaces[s].space);
    }
    free(region->spaces);
    for (int degree = 0; degree < ELSTAR_MAX_NODES; degree++) {
        elstar_basis_destroy(region->bases[0][degree]);
        elstar_basis_destroy(region->bases[1][degree]);
    }
    for (int b = 0; b < region->block_count; b++)
        object_release(region->blocks[b]);
    cell_points_clear(&region->points);
    object_release(region->elements);
    object_release(region->space);
}

static bool has_constant_jacobians(const elstar_mesh *mesh, const element_set *elements)
{
    if (!elements->of_sides)
        return mesh->blocks[elements->shape->family].affine;
    return elements->shape->dimension == 0 || mesh_is_affine(mesh);
}

static int choose_exactness(const elstar_space *space, const element_set *elements,
                            const elstar_region_options *given)
{
    if (given->exactness || given->points)
        return given->exactness ? given->exactness : MIN(2 * given->points - 1, MAX_EXACTNESS);
    const elstar_mesh *mesh = space->domain->mesh;
    const cell_shape *shape = elements->shape;
    const int degree = space->numbering->degree;
    /* The degree of the determinant, or of a cofactor times a basis function's derivative. Each
     * derivative lowers it only in its own factor, which may be the line of a prism. A pyramid
     * counts as the cube that it is collapsed from. */
    const int curved = MAX(degree, mesh->order) + (shape->dimension - 1) * mesh->order -
                       (shape->kind == CELL_PYRAMID ? 1 : shape->factors[shape->factor_count - 1]);
    return MIN(MAX(2 * degree, has_constant_jacobians(mesh, elements) ? 0 : curved), MAX_EXACTNESS);
}

elstar_status region_create_on(elstar_space *space, element_set *elements, struct point_rule rule,
                               elstar_region **region)
{
    SCOPED_OBJECT elstar_region *self = NULL;
    TRY(OBJECT_CREATE(self, region_clear));
    self->space = object_retain(space);
    self->elements = object_retain(elements);
    self->rule = rule;
    const cell_shape *shape = elements_integrated_shape(elements);
    TRY(rule.points ? cell_points_of_rule(shape, rule.quadrature, rule.points, &self->points)
                    : cell_points_of_exactness(shape, rule.exactness, &self->points));
    *region = TAKE(self);
    return ELSTAR_OK;
}

elstar_status region_create_block(elstar_space *space, element_set *elements,
                                  const elstar_region_options *given, elstar_region **block)
{
    const cell_shape *shape = elements_integrated_shape(elements);
    const bool tensor = shape->family == ELSTAR_TENSOR;
    const elstar_rule rule = given->quadrature ? given->quadrature : ELSTAR_GAUSS;
    const int points = given->points ? given->points : space->numbering->degree + 2;
    REQUIRE(tensor || rule == ELSTAR_GAUSS || points <= max_degree(shape->family) + 1,
            "%s have at most %d Gauss-Lobatto or equally spaced points along an edge, not %d",
            shape->name, max_degree(shape->family) + 1, points);
    return region_create_on(
        space, elements,
        tensor || rule != ELSTAR_GAUSS
            ? (struct point_rule){.quadrature = rule, .points = points}
            : (struct point_rule){.exactness = choose_exactness(space, elements, given)},
        block);
}

elstar_status elstar_region_create(elstar_space *space, const elstar_region_options *options,
                                   elstar_region **region)
{
    REQUIRE_GIVEN(region);
    *region = NULL;
    REQUIRE_GIVEN(space);
    elstar_region_options given;
    TRY(OPTIONS_READ(given, options));
    REQUIRE(given.points >= 0 && given.points <= ELSTAR_MAX_POINTS,
            "a region has 1 to %d points per direction, not %d", ELSTAR_MAX_POINTS, given.points);
    REQUIRE(
        (unsigned)given.quadrature <= ELSTAR_UNIFORM,
        "a region's points are ELSTAR_GAUSS, ELSTAR_GAUSS_LOBATTO or ELSTAR_UNIFORM, not rule %d",
        (int)given.quadrature);
    REQUIRE(given.excluded_count >= 0, "a region cannot exclude %d groups", given.excluded_count);
    REQUIRE(given.group_count == 0 || (given.group_count > 0 && given.groups && !given.group),
            "a region whose `group_count` is %d needs so many `groups`, and no `group`",
            given.group_count);
    REQUIRE(given.exactness >= 0 && given.exactness <= MAX_EXACTNESS,
            "a region's exactness is 1 to %d, not %d", MAX_EXACTNESS, given.exactness);

    SCOPED_ELEMENT_SETS element_set *sets[SHAPE_COUNT] = {NULL};
    TRY(domain_select(space->domain, &given, sets));
    SCOPED_OBJECT elstar_region *self = NULL;
    TRY(OBJECT_CREATE(self, region_clear));
    for (int family = 0; family < SHAPE_COUNT; family++)
        if (sets[family])
            TRY(region_create_block(space, sets[family], &given,
                                    &self->blocks[self->block_count++]));
    *region = object_retain(self->block_count > 1 ? self : self->blocks[0]);
    return ELSTAR_OK;
}

void elstar_region_destroy(elstar_region *region)
{
    object_release(region);
}

elstar_status elstar_region_describe(const elstar_region *region, elstar_region_info *info)
{
    REQUIRE_GIVEN(region);
    elstar_region_info ours = {.block_count = region->block_count};
    for (int b = 0; b < region->block_count; b++) {
        ours.blocks[b] = region->blocks[b];
        ours.element_count += region->blocks[b]->elements->count;
        ours.total_element_count += region->blocks[b]->elements->total_count;
    }
    if (region->elements)
        ours = (elstar_region_info){.element_count = region->elements->count,
                                    .total_element_count = region->elements->total_count,
                                    .block_count = 1,
                                    .blocks = {(elstar_region *)region},
                                    .shape = region->elements->shape->family,
                                    .points_per_element = region->points.count,
                                    .elements = region->elements->partition};
    return INFO_WRITE(ours, info);
}

struct point_rule region_rule(const elstar_region *region)
{
    return region->rule;
}

static elstar_status require_one_block(const elstar_region *region)
{
    REQUIRE(
        region->elements,
        "the region has %s and %s, and an operator works on one shape; make one for each of the "
        "`blocks` of elstar_region_describe(), and add them with elstar_operator_create_sum()",
        region->blocks[0]->elements->shape->name, region->blocks[1]->elements->shape->name);
    return ELSTAR_OK;
}

elstar_status elstar_region_element_groups(const elstar_region *region, int *indices)
{
    REQUIRE_GIVEN(region);
    TRY(require_one_block(region));
    const element_set *elements = region->elements;
    REQUIRE(indices || elements->count == 0, "%s: indices is NULL", __func__);
    for (int64_t element = 0; element < elements->count; element++)
        indices[element] = elements->groups ? elements->groups[element] : 0;
    return ELSTAR_OK;
}

static elstar_status find_basis(elstar_region *region, elstar_rule node_rule, int degree,
                                elstar_basis **basis)
{
    degree = region->elements->shape->dimension > 0 ? degree : 0;
    /* Up to three nodes on an edge, the two rules are the same. */
    const bool uniform = node_rule == ELSTAR_UNIFORM && degree > 2;
    elstar_basis **kept = &region->bases[uniform][degree];
    elstar_runtime *runtime = region->space->domain->runtime;
    const element_set *elements = region->elements;
    const elstar_rule rule = uniform ? ELSTAR_UNIFORM : ELSTAR_GAUSS_LOBATTO;
    if (!*kept)
        TRY(elements->seen_from
                ? side_basis_create(runtime, elements->shape, elements->seen_from - 1,
                                    &region->points, rule, degree, kept)
                : cell_basis_create(runtime, &region->points, rule, degree, kept));
    *basis = *kept;
    return ELSTAR_OK;
}

elstar_status region_basis(elstar_region *region, elstar_rule node_rule, int degree,
                           elstar_basis **basis)
{
    pthread_mutex_t *lock = &region->space->domain->lock;
    pthread_mutex_lock(lock);
    const elstar_status status = find_basis(region, node_rule, degree, basis);
    pthread_mutex_unlock(lock);
    return status;
}

/* Restrictions to all cells are the space's, so that regions of several quadratures share them. */
static elstar_status find_restrictions(elstar_region *region, elstar_space *space,
                                       elstar_restriction ***restrictions)
{
    const elstar_shape family = region->elements->shape->family;
    if (region->elements == space->domain->cells[family]) {
        *restrictions = space->restrictions[family];
        return ELSTAR_OK;
    }
    int64_t s = 0;
    while (s < region->space_count && region->spaces[s].space != space)
        s++;
    if (s == region->space_count) {
        TRY(RESERVE(region->spaces, region->space_capacity, s + 1));
        region->spaces[region->space_count++] = (restricted_space){.space = object_retain(space)};
    }
    *restrictions = region->spaces[s].restrictions;
    return ELSTAR_OK;
}

/* Completes a field that has its mode, and its vector if it is passive. */
static elstar_status space_field(elstar_region *region, elstar_space *space, elstar_field *field)
{
    REQUIRE(space->domain == region->space->domain,
            "the field's space does not share the region's batches; create it with `like` set to "
            "the region's space");
    REQUIRE(region->elements->shape->dimension > 0 || field->mode != ELSTAR_GRADIENT,
            "the ends of a line have no direction, so there is no gradient on them");
    elstar_restriction **restrictions = NULL;
    TRY(find_restrictions(region, space, &restrictions));
    TRY(space_restriction(space, region->elements, !field->vector, restrictions,
                          &field->restriction));
    return find_basis(region, space->node_rule, space->numbering->degree, &field->basis);
}

static elstar_status geometry_field(elstar_region *region, elstar_quantity quantity,
                                    elstar_field *field)
{
    const elstar_space *space = region->space;
    const elstar_mesh *mesh = space->domain->mesh;
    if (quantity == ELSTAR_POINT_WEIGHT) {
        field->mode = ELSTAR_WEIGHT;
        return find_basis(region, ELSTAR_GAUSS_LOBATTO, space->numbering->degree, &field->basis);
    }
    if (quantity == ELSTAR_POINT_JACOBIAN && has_constant_jacobians(mesh, region->elements)) {
        field->mode = ELSTAR_VALUE;
        TRY(geometry_constant_jacobians(space->domain, region->elements, space->precision, field));
        return find_basis(region, ELSTAR_GAUSS_LOBATTO, 0, &field->basis);
    }
    field->mode = quantity == ELSTAR_POINT_JACOBIAN ? ELSTAR_GRADIENT : ELSTAR_VALUE;
    TRY(quantity == ELSTAR_POINT_JACOBIAN
            ? geometry_for_gradient(space->domain, region->elements, space->precision, field)
            : geometry_coordinates(space->domain, region->elements, space->precision, field));
    return find_basis(region, ELSTAR_UNIFORM, mesh->order, &field->basis);
}

static bool is_of_space(elstar_quantity quantity)
{
    return quantity == ELSTAR_SPACE_VALUE || quantity == ELSTAR_SPACE_GRADIENT;
}

static elstar_status make_field(elstar_region *region, elstar_quantity quantity,
                                elstar_space *space, elstar_vector *vector, elstar_field *field)
{
    TRY(require_one_block(region));
    REQUIRE((unsigned)quantity <= ELSTAR_POINT_JACOBIAN, "%d is no elstar_quantity", (int)quantity);
    REQUIRE(is_of_space(quantity) || (!space && !vector),
            "weights, positions and Jacobians are the region's own; give NULL for the space and "
            "the vector");
    *field =
        (elstar_field){.size = sizeof *field,
                       .mode = quantity == ELSTAR_SPACE_GRADIENT ? ELSTAR_GRADIENT : ELSTAR_VALUE,
                       .vector = vector};
    pthread_mutex_t *lock = &region->space->domain->lock;
    pthread_mutex_lock(lock);
    const elstar_status status = is_of_space(quantity)
                                     ? space_field(region, space ? space : region->space, field)
                                     : geometry_field(region, quantity, field);
    pthread_mutex_unlock(lock);
    return status;
}

static struct origin origin_in(const elstar_region *region, elstar_quantity quantity,
                               elstar_rule node_rule, int degree)
{
    return (struct origin){
        .elements = region->elements,
        .rule = region->rule,
        .is_affine = has_constant_jacobians(region->space->domain->mesh, region->elements),
        .quantity = quantity,
        .node_rule = node_rule,
        .degree = degree};
}

static elstar_status add_field(elstar_region *region, elstar_operator *op, bool is_output,
                               elstar_quantity quantity, elstar_space *space, elstar_vector *vector)
{
    elstar_field field;
    TRY(make_field(region, quantity, space, vector, &field));
    space = space ? space : region->space;
    struct origin origin = origin_in(region, quantity, space->node_rule, space->numbering->degree);
    origin.is_output = is_output;
    return origin_add_field(op, &field, origin);
}

elstar_status elstar_region_add_input(elstar_region *region, elstar_operator *op,
                                      elstar_quantity quantity, elstar_space *space,
                                      elstar_vector *vector)
{
    REQUIRE_GIVEN(region);
    REQUIRE_GIVEN(op);
    return add_field(region, op, false, quantity, space, vector);
}

elstar_status elstar_region_add_output(elstar_region *region, elstar_operator *op,
                                       elstar_quantity quantity, elstar_space *space,
                                       elstar_vector *vector)
{
    REQUIRE_GIVEN(region);
    REQUIRE_GIVEN(op);
    REQUIRE(is_of_space(quantity),
            "a region's output is ELSTAR_SPACE_VALUE or ELSTAR_SPACE_GRADIENT, not quantity %d",
            (int)quantity);
    return add_field(region, op, true, quantity, space, vector);
}

elstar_status region_add_data(elstar_region *region, elstar_operator *op, elstar_field field,
                              elstar_rule node_rule, int degree)
{
    TRY(region_basis(region, node_rule, degree, &field.basis));
    return origin_add_field(op, &field, origin_in(region, ELSTAR_SPACE_VALUE, node_rule, degree));
}

elstar_status elstar_region_add_constants(elstar_region *region, elstar_operator *op,
                                          int components, const double *values)
{
    REQUIRE_GIVEN(region);
    REQUIRE_GIVEN(op);
    TRY(require_one_block(region));
    REQUIRE(components > 0, "an input cannot have %d components", components);
    REQUIRE(values || region->elements->count == 0, "%s: values is NULL", __func__);
    SCOPED_OBJECT elstar_restriction *restriction = NULL;
    SCOPED_OBJECT elstar_vector *vector = NULL;
    TRY(geometry_create_constants(region->elements, region->space->precision, components, values,
                                  &restriction, &vector));
    const elstar_field field = {
        .size = sizeof field, .mode = ELSTAR_VALUE, .restriction = restriction, .vector = vector};
    return region_add_data(region, op, field, ELSTAR_GAUSS_LOBATTO, 0);
}
