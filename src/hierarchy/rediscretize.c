/* An operator's qfunctions and data, on another space and with other points. The copy shares the
 * qfunctions and the passive vectors, so it follows their changes. */
#include "hierarchy/rediscretize.h"

/* ---- What the fields allow ---- */

static void restrict_freedom(const elstar_operator *op, struct freedom *freedom)
{
    freedom->has_context = freedom->has_context || op->qfunction->context.bytes > 0;
    freedom->of_precision = freedom->of_precision && op->qfunction->source;
    for (int64_t i = 0; i < op->inputs.count; i++) {
        const elstar_field *field = &op->inputs.items[i];
        const struct origin *origin = origin_of(op, false, i);
        if (field->derived) {
            restrict_freedom(field->derived, freedom);
        } else if (!origin) {
            freedom->of_points = freedom->of_precision = false;
        } else if (!origin->is_constant) {
            const bool is_field = origin->quantity <= ELSTAR_SPACE_GRADIENT && field->vector;
            freedom->of_precision = freedom->of_precision && !is_field;
            freedom->varies = freedom->varies || is_field || !region_is_affine(origin->region) ||
                              origin->quantity == ELSTAR_POINT_POSITION;
        }
    }
}

static elstar_status check_fields(const elstar_operator *member, const elstar_space *space,
                                  bool outputs)
{
    const struct field_list *fields = outputs ? &member->outputs : &member->inputs;
    for (int64_t i = 0; i < fields->count; i++) {
        const struct origin *origin = origin_of(member, outputs, i);
        const bool active = given_field_is_active(&fields->items[i]);
        REQUIRE(active || !outputs,
                "operator %s: output %d is passive, and multigrid's levels would write it too",
                operator_name(member), (int)i);
        REQUIRE(!active || (origin && origin->space == space),
                "operator %s: %s %d is active, so multigrid needs it to be a region's field of the "
                "space that is given; for other operators, use elstar_multigrid_create() or "
                "elstar_multigrid_create_algebraic()",
                operator_name(member), outputs ? "output" : "input", (int)i);
    }
    return ELSTAR_OK;
}

elstar_status operator_find_freedom(const elstar_operator *op, const elstar_space *space,
                                    struct freedom *freedom)
{
    *freedom = (struct freedom){.of_points = true, .of_precision = true};
    for (int m = 0; m < op->member_count; m++) {
        TRY(check_fields(op->members[m], space, false));
        TRY(check_fields(op->members[m], space, true));
        restrict_freedom(op->members[m], freedom);
    }
    return ELSTAR_OK;
}

elstar_region *term_region(const elstar_operator *member)
{
    return origin_of(member, true, 0)->region;
}

/* ---- The copy ---- */

/* Of one term. What the original shares, the copy shares too, as kernels gain from that. */
struct copier {
    elstar_space *space;
    int points, exactness; /* 0 to keep them */
    bool keeps_passive;    /* the points and the precision stay, so stored data can be shared */
    int64_t count, capacity;
    struct copied {
        const void *original;
        void *copy; /* a region or a set-up operator */
    } * items;
};

static void copier_clear(struct copier *copier)
{
    for (int64_t i = 0; i < copier->count; i++)
        object_release(copier->items[i].copy);
    free(copier->items);
}

static void *find_copy(const struct copier *copier, const void *original)
{
    for (int64_t i = 0; i < copier->count; i++)
        if (copier->items[i].original == original)
            return copier->items[i].copy;
    return NULL;
}

static elstar_status keep_copy(struct copier *copier, const void *original, void *copy)
{
    TRY(RESERVE(copier->items, copier->capacity, copier->count + 1));
    copier->items[copier->count++] = (struct copied){original, object_retain(copy)};
    return ELSTAR_OK;
}

static elstar_status copy_region(struct copier *copier, const elstar_region *original,
                                 elstar_region **copy)
{
    *copy = object_retain(find_copy(copier, original));
    if (*copy)
        return ELSTAR_OK;
    TRY(region_create_like(original, copier->space, copier->points, copier->exactness, copy));
    return keep_copy(copier, original, *copy);
}

static elstar_status copy_constants(const struct copier *copier, const elstar_field *field,
                                    elstar_region *region, elstar_operator *copy)
{
    SCOPED_OBJECT elstar_restriction *restriction = NULL;
    TRY(elstar_restriction_create_strided(
        field->restriction->elements,
        ELSTAR_OPTIONS(elstar_strided_options, .nodes_per_element = 1,
                       .components = field->restriction->components,
                       .precision = copier->space->precision),
        &restriction));
    return region_add_constants(region, copy, restriction, field->vector);
}

static elstar_status copy_operator(struct copier *copier, const elstar_operator *original,
                                   elstar_operator **copy);

static elstar_status copy_derived(struct copier *copier, elstar_field field, elstar_operator *copy)
{
    SCOPED_OBJECT elstar_operator *setup = object_retain(find_copy(copier, field.derived));
    if (!setup) {
        TRY(copy_operator(copier, field.derived, &setup));
        TRY(keep_copy(copier, field.derived, setup));
    }
    field.derived = setup;
    return elstar_operator_add_input(copy, &field);
}

static elstar_status copy_field(struct copier *copier, const elstar_operator *original,
                                bool is_output, int64_t index, elstar_operator *copy)
{
    elstar_field field = (is_output ? original->outputs : original->inputs).items[index];
    const struct origin *origin = origin_of(original, is_output, index);
    SCOPED_OBJECT elstar_region *region = NULL;
    field.size = sizeof field;
    if (is_output && !origin)
        return elstar_operator_add_output(
            copy, ELSTAR_OPTIONS(elstar_field, .components = field.components));
    if (copier->keeps_passive && !given_field_is_active(&field))
        return elstar_operator_add_input(copy, &field);
    if (field.derived)
        return copy_derived(copier, field, copy);
    TRY(copy_region(copier, origin->region, &region));
    if (origin->is_constant)
        return copy_constants(copier, &field, region, copy);
    if (is_output)
        return elstar_region_add_output(region, copy, origin->quantity, NULL, NULL);
    const bool is_field = origin->quantity <= ELSTAR_SPACE_GRADIENT && field.vector;
    return elstar_region_add_input(region, copy, origin->quantity, is_field ? origin->space : NULL,
                                   is_field ? field.vector : NULL);
}

static elstar_status copy_operator(struct copier *copier, const elstar_operator *original,
                                   elstar_operator **copy)
{
    TRY(elstar_operator_create(original->qfunction, copy));
    (*copy)->graph = original->graph;
    for (int64_t i = 0; i < original->inputs.count; i++)
        TRY(copy_field(copier, original, false, i, *copy));
    for (int64_t i = 0; i < original->outputs.count; i++)
        TRY(copy_field(copier, original, true, i, *copy));
    return ELSTAR_OK;
}

static bool has_active_values(const elstar_operator *member)
{
    for (int64_t i = 0; i < member->outputs.count; i++)
        if (member->outputs.items[i].mode == ELSTAR_VALUE)
            return true;
    return false;
}

static elstar_status copy_term(const elstar_operator *member, elstar_space *space,
                               enum point_choice points, elstar_operator **copy)
{
    struct copier copier __attribute__((cleanup(copier_clear))) = {.space = space};
    struct freedom freedom = {.of_points = true};
    const int degree = space->numbering->degree;
    restrict_freedom(member, &freedom);
    if (freedom.of_points && points != POINTS_SAME) {
        const bool only_gradients =
            !freedom.varies && !has_active_values(member) &&
            region_elements(term_region(member))->shape->family == ELSTAR_SIMPLEX;
        copier.points = points == POINTS_ONE ? 1 : degree + 1;
        copier.exactness = points == POINTS_ONE ? 1 : MAX(1, 2 * (degree - only_gradients));
    }
    copier.keeps_passive =
        copier.points == 0 && origin_of(member, true, 0)->space->precision == space->precision;
    return copy_operator(&copier, member, copy);
}

elstar_status operator_rediscretize(const elstar_operator *op, elstar_space *space,
                                    enum point_choice points, elstar_operator **copy)
{
    SCOPED elstar_operator **terms = NULL;
    elstar_status status = ALLOCATE(terms, op->member_count);
    for (int m = 0; m < op->member_count && status == ELSTAR_OK; m++)
        status = copy_term(op->members[m], space, points, &terms[m]);
    if (status == ELSTAR_OK && op->member_count == 1)
        *copy = object_retain(terms[0]);
    else if (status == ELSTAR_OK)
        status = elstar_operator_create_sum(op->runtime, op->member_count, terms, copy);
    for (int m = 0; terms && m < op->member_count; m++)
        object_release(terms[m]);
    return status;
}
