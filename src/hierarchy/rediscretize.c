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
        } else {
            const bool is_field = origin_has_data(origin, field) && origin->degree > 0;
            freedom->of_precision = freedom->of_precision && !is_field;
            freedom->varies = freedom->varies || is_field || !origin->is_affine ||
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
        REQUIRE(!active || (origin && fields->items[i].restriction->layout == space->layout),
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

const element_set *term_elements(const elstar_operator *member)
{
    return origin_of(member, true, 0)->elements;
}

/* ---- The copy ---- */

/* Of one term. What the original shares, the copy shares too, as kernels gain from that. */
struct copier {
    elstar_space *space;
    elstar_region *region;
    bool keeps_passive; /* the points and the precision stay, so stored data can be shared */
    int64_t count, capacity;
    struct copied {
        const elstar_operator *original;
        elstar_operator *copy;
    } * setups;
};

static void copier_clear(struct copier *copier)
{
    for (int64_t i = 0; i < copier->count; i++)
        object_release(copier->setups[i].copy);
    free(copier->setups);
    object_release(copier->region);
}

/* Constants are converted where the precision changes. */
static elstar_status copy_data(const struct copier *copier, elstar_field field,
                               const struct origin *origin, elstar_operator *copy)
{
    SCOPED_OBJECT elstar_restriction *recast = NULL;
    if (field.restriction->layout->precision != copier->space->precision) {
        TRY(elstar_restriction_create_strided(
            field.restriction->elements,
            ELSTAR_OPTIONS(elstar_strided_options, .nodes_per_element = 1,
                           .components = field.restriction->components,
                           .precision = copier->space->precision),
            &recast));
        field.restriction = recast;
    }
    return region_add_data(copier->region, copy, field, origin->node_rule, origin->degree);
}

static elstar_status copy_operator(struct copier *copier, const elstar_operator *original,
                                   elstar_operator **copy);

static elstar_status copy_derived(struct copier *copier, elstar_field field, elstar_operator *copy)
{
    int64_t i = 0;
    while (i < copier->count && copier->setups[i].original != field.derived)
        i++;
    if (i == copier->count) {
        SCOPED_OBJECT elstar_operator *setup = NULL;
        TRY(copy_operator(copier, field.derived, &setup));
        TRY(RESERVE(copier->setups, copier->capacity, copier->count + 1));
        i = copier->count++;
        copier->setups[i] = (struct copied){field.derived, TAKE(setup)};
    }
    field.derived = copier->setups[i].copy;
    return elstar_operator_add_input(copy, &field);
}

static elstar_status copy_field(struct copier *copier, const elstar_operator *original,
                                bool is_output, int64_t index, elstar_operator *copy)
{
    elstar_field field = (is_output ? original->outputs : original->inputs).items[index];
    const struct origin *origin = origin_of(original, is_output, index);
    field.size = sizeof field;
    if (is_output && !origin)
        return elstar_operator_add_output(
            copy, ELSTAR_OPTIONS(elstar_field, .components = field.components));
    if (copier->keeps_passive && !given_field_is_active(&field))
        return elstar_operator_add_input(copy, &field);
    if (field.derived)
        return copy_derived(copier, field, copy);
    if (origin_has_data(origin, &field))
        return copy_data(copier, field, origin, copy);
    return (is_output ? elstar_region_add_output : elstar_region_add_input)(
        copier->region, copy, origin->quantity, NULL, NULL);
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

/* Gauss's rule, if that has fewer points than the term's own. */
static struct point_rule fewer_points(const elstar_operator *member, int degree, bool varies,
                                      enum point_choice choice)
{
    const struct point_rule own = origin_of(member, true, 0)->rule;
    const bool only_gradients = !varies && !has_active_values(member) &&
                                term_elements(member)->shape->family == ELSTAR_SIMPLEX;
    const int points = choice == POINTS_ONE ? 1 : degree + 1;
    const int exactness = choice == POINTS_ONE ? 1 : MAX(1, 2 * (degree - only_gradients));
    if (own.points == 0)
        return (struct point_rule){.exactness = MIN(exactness, own.exactness)};
    return term_elements(member)->shape->family == ELSTAR_TENSOR && points < own.points
               ? (struct point_rule){ELSTAR_GAUSS, points, 0}
               : own;
}

static elstar_status copy_term(const elstar_operator *member, elstar_space *space,
                               enum point_choice choice, elstar_operator **copy)
{
    const struct origin *origin = origin_of(member, true, 0);
    struct copier copier __attribute__((cleanup(copier_clear))) = {.space = space};
    struct freedom freedom = {.of_points = true};
    restrict_freedom(member, &freedom);
    const struct point_rule rule =
        freedom.of_points && choice != POINTS_SAME
            ? fewer_points(member, space->numbering->degree, freedom.varies, choice)
            : origin->rule;
    copier.keeps_passive =
        rule.points == origin->rule.points && rule.exactness == origin->rule.exactness &&
        member->outputs.items->restriction->layout->precision == space->precision;
    TRY(region_create_on(space, origin->elements, rule, &copier.region));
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
