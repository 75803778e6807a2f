/* Regions, which make the fields of operators.
 *
 * Restrictions and bases are made once and kept, because kernels share the work of fields that have
 * the very same ones. */
#include "mesh/space.h"

/* A space's restrictions to some of the cells or to sides: without its constraints, and with. */
typedef struct restricted_space {
    elstar_space *space;
    elstar_restriction *restrictions[2];
} restricted_space;

struct elstar_region {
    object counted;
    elstar_space *space;
    element_set *elements;
    int dimension; /* of the elements */
    int points;    /* per direction */
    elstar_rule quadrature;
    elstar_basis *bases[2][ELSTAR_MAX_NODES + 1]; /* [equally spaced][nodes] */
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
    for (int nodes = 0; nodes <= ELSTAR_MAX_NODES; nodes++) {
        elstar_basis_destroy(region->bases[0][nodes]);
        elstar_basis_destroy(region->bases[1][nodes]);
    }
    object_release(region->elements);
    object_release(region->space);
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
    REQUIRE(given.quadrature == ELSTAR_RULE_DEFAULT || given.quadrature == ELSTAR_GAUSS ||
                given.quadrature == ELSTAR_GAUSS_LOBATTO,
            "a region's quadrature is ELSTAR_GAUSS or ELSTAR_GAUSS_LOBATTO, not rule %d",
            (int)given.quadrature);
    REQUIRE(given.excluded_count >= 0, "a region cannot exclude %d groups", given.excluded_count);

    SCOPED_OBJECT elstar_region *self = NULL;
    TRY(OBJECT_CREATE(self, region_clear));
    self->space = object_retain(space);
    self->dimension = space->domain->mesh->dimension - given.boundary;
    self->points = given.points ? given.points : space->numbering->degree + 2;
    self->quadrature = given.quadrature;
    TRY(domain_select(space->domain, &given, &self->elements));
    *region = TAKE(self);
    return ELSTAR_OK;
}

void elstar_region_destroy(elstar_region *region)
{
    object_release(region);
}

elstar_status elstar_region_describe(const elstar_region *region, elstar_region_info *info)
{
    REQUIRE_GIVEN(region);
    const elstar_region_info ours = {.element_count = region->elements->count,
                                     .points_per_element =
                                         integer_power(region->points, region->dimension),
                                     .elements = region->elements->partition};
    return INFO_WRITE(ours, info);
}

static elstar_status find_basis(elstar_region *region, elstar_rule node_rule, int nodes,
                                elstar_basis **basis)
{
    static const double one = 1, zero = 0;
    /* Up to three nodes, the two rules are the same. */
    const bool uniform = node_rule == ELSTAR_UNIFORM && nodes > 3;
    elstar_basis_options options = {.dimension = region->dimension,
                                    .nodes = nodes,
                                    .points = region->points,
                                    .node_rule = uniform ? ELSTAR_UNIFORM : ELSTAR_GAUSS_LOBATTO,
                                    .quadrature = region->quadrature};
    if (region->dimension == 0)
        options = (elstar_basis_options){.dimension = 1,
                                         .nodes = 1,
                                         .points = 1,
                                         .values = &one,
                                         .derivatives = &zero,
                                         .weights = &one};
    options.size = sizeof options;
    elstar_basis **kept = &region->bases[options.node_rule == ELSTAR_UNIFORM][options.nodes];
    if (!*kept)
        TRY(elstar_basis_create(region->space->domain->runtime, &options, kept));
    *basis = *kept;
    return ELSTAR_OK;
}

/* Restrictions to all cells are the space's, so that regions of several quadratures share them. */
static elstar_status find_restrictions(elstar_region *region, elstar_space *space,
                                       elstar_restriction ***restrictions)
{
    if (region->elements == space->domain->cells) {
        *restrictions = space->restrictions;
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
    REQUIRE(region->dimension > 0 || field->mode != ELSTAR_GRADIENT,
            "the ends of a line have no direction, so there is no gradient on them");
    const bool active = !field->vector, masked = active && space->constrained;
    elstar_restriction **restrictions = NULL;
    TRY(find_restrictions(region, space, &restrictions));
    if (!restrictions[masked])
        TRY(domain_restrict(space->domain, region->elements, space->numbering, space->layout,
                            masked ? space->constrained : NULL, &restrictions[masked]));
    if (active)
        space->constraints_in_use = true;
    field->restriction = restrictions[masked];
    return find_basis(region, ELSTAR_GAUSS_LOBATTO, space->numbering->degree + 1, &field->basis);
}

static elstar_status geometry_field(elstar_region *region, elstar_quantity quantity,
                                    elstar_field *field)
{
    const elstar_space *space = region->space;
    const elstar_mesh *mesh = space->domain->mesh;
    if (quantity == ELSTAR_POINT_WEIGHT) {
        field->mode = ELSTAR_WEIGHT;
        return find_basis(region, ELSTAR_GAUSS_LOBATTO, space->numbering->degree + 1,
                          &field->basis);
    }
    if (quantity == ELSTAR_POINT_JACOBIAN && (mesh->affine || region->dimension == 0)) {
        field->mode = ELSTAR_VALUE;
        TRY(geometry_constant_jacobians(space->domain, region->elements, space->precision, field));
        return find_basis(region, ELSTAR_GAUSS_LOBATTO, 1, &field->basis);
    }
    field->mode = quantity == ELSTAR_POINT_JACOBIAN ? ELSTAR_GRADIENT : ELSTAR_VALUE;
    TRY(geometry_coordinates(space->domain, region->elements, space->precision, field));
    return find_basis(region, ELSTAR_UNIFORM, mesh->order + 1, &field->basis);
}

static bool is_of_space(elstar_quantity quantity)
{
    return quantity == ELSTAR_SPACE_VALUE || quantity == ELSTAR_SPACE_GRADIENT;
}

static elstar_status make_field(elstar_region *region, elstar_quantity quantity,
                                elstar_space *space, elstar_vector *vector, elstar_field *field)
{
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

elstar_status elstar_region_add_input(elstar_region *region, elstar_operator *op,
                                      elstar_quantity quantity, elstar_space *space,
                                      elstar_vector *vector)
{
    REQUIRE_GIVEN(region);
    REQUIRE_GIVEN(op);
    elstar_field field;
    TRY(make_field(region, quantity, space, vector, &field));
    return elstar_operator_add_input(op, &field);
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
    elstar_field field;
    TRY(make_field(region, quantity, space, vector, &field));
    return elstar_operator_add_output(op, &field);
}
