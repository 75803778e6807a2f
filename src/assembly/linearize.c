/* The matrix of a linear qfunction at each point, from its responses to unit inputs. */
#include "codelets/assembly/assembly.h"
#include "operator/staged.h"

/* The last call with a slot for each argument, since two inputs may share one in the plan. */
struct probing {
    const elstar_operator *op;
    struct plan plan;
    struct plan_call call;
    int slots[ELSTAR_MAX_FIELDS], sizes[ELSTAR_MAX_FIELDS];
    int inputs, outputs;         /* active values at a point */
    const elstar_vector *result; /* an element array in each batch */
};

static bool is_active(const struct probing *probing, int argument)
{
    const elstar_operator *op = probing->op;
    const elstar_field *field = argument < op->inputs.count
                                    ? &op->inputs.items[argument]
                                    : &op->outputs.items[argument - op->inputs.count];
    return given_field_is_active(field);
}

static void describe_call(const elstar_operator *op, struct probing *probing)
{
    const struct plan *plan = &op->term->plan;
    const struct plan_call *last = &plan->calls[plan->call_count - 1];
    *probing = (struct probing){.op = op, .plan = *plan, .call = *last};
    probing->plan.slot_sizes = probing->sizes;
    probing->call.slots = probing->slots;
    for (int i = 0; i < last->input_count + last->output_count; i++) {
        probing->slots[i] = i;
        probing->sizes[i] = plan->slot_sizes[last->slots[i]];
        if (is_active(probing, i))
            *(i < last->input_count ? &probing->inputs : &probing->outputs) += probing->sizes[i];
    }
}

/* `input` is the unit's number among all active values. */
static elstar_status submit_unit(const struct chunk *chunk, const struct probing *probing,
                                 int argument, int array, int input)
{
    const struct term *term = chunk->on->term;
    const int last = term->plan.call_count - 1, points = term->plan.points_per_element;
    const int count = probing->call.input_count + probing->call.output_count;
    const int items = probing->inputs * probing->outputs * points;
    const struct span result = {&probing->result->buffers[chunk->on->batch],
                                (int64_t)chunk->first * items};
    struct buffer unit __attribute__((cleanup(buffer_free))) = {0};
    TRY(buffer_create(&unit, (int64_t)chunk->elements.count * probing->sizes[argument] * points,
                      scalar_bytes(term->plan.precision)));
    struct commands commands = chunk_commands(chunk, FAMILY_QFUNCTION, "qfunction of a unit");
    if (input == 0)
        chunk_add_unit(&commands, chunk, NO_SLOT, 0);
    if (input == 0 && chunk->first == 0)
        commands_overwrite(&commands, result.buffer);
    struct span spans[ELSTAR_MAX_FIELDS];
    for (int i = 0; i < count; i++)
        spans[i] = i == argument ? whole(&unit) : chunk->slots[term->plan.calls[last].slots[i]];
    assembly_add_unit(&commands, chunk->elements, probing->sizes[argument], points, array,
                      whole(&unit));
    qfunction_add(&commands, &term->staged[last], &probing->plan, &probing->call,
                  &term->qfunctions[last]->context, chunk->elements, spans);
    chunk_add_drops(&commands, chunk);
    for (int i = probing->call.input_count, output = 0; i < count; i++)
        if (is_active(probing, i)) {
            assembly_add_insert(&commands, chunk->elements, probing->sizes[i] * points, spans[i],
                                items, (input * probing->outputs + output) * points, result);
            output += probing->sizes[i];
        }
    return commands_submit(&commands);
}

static elstar_status submit_chunk(const struct chunk *chunk, void *data)
{
    const struct probing *probing = data;
    for (int argument = 0, input = 0; argument < probing->call.input_count; argument++)
        for (int array = 0; is_active(probing, argument) && array < probing->sizes[argument];
             array++)
            TRY(submit_unit(chunk, probing, argument, array, input++));
    return ELSTAR_OK;
}

static elstar_status check_result(const struct probing *probing,
                                  const elstar_restriction *restriction)
{
    const elstar_operator *op = probing->op;
    const struct term *term = op->term;
    REQUIRE(op->x_layout && op->y_layout,
            "operator %s: linearizing needs an active input and output", operator_name(op));
    REQUIRE(restriction->elements == term->elements &&
                restriction->nodes == term->plan.points_per_element &&
                restriction->layout->precision == term->plan.precision &&
                (restriction->table == TABLE_NONE || op->points),
            "operator %s: linearizing needs a strided restriction with its elements, its %d points "
            "and its precision, or one at its points",
            operator_name(op), term->plan.points_per_element);
    REQUIRE(restriction->components == (int64_t)probing->inputs * probing->outputs,
            "operator %s: it has %d active input values and %d output values, so the restriction "
            "needs their product as its components, not %d",
            operator_name(op), probing->inputs, probing->outputs, restriction->components);
    return ELSTAR_OK;
}

elstar_status elstar_operator_linearize(elstar_operator *op, elstar_restriction *restriction,
                                        elstar_vector *result)
{
    REQUIRE_GIVEN(op);
    REQUIRE_GIVEN(restriction);
    REQUIRE_GIVEN(result);
    REQUIRE(op->qfunction, "operator sum: it has no qfunction of its own; linearize its terms");
    SCOPED_OBJECT elstar_vector *elements = NULL;
    SUBMISSION(submission, op->runtime);
    TRY(operator_prepare(op));
    struct probing probing;
    describe_call(op, &probing);
    TRY(check_result(&probing, restriction));
    TRY(term_check_unread(op->term, result));
    const bool is_strided = restriction->table == TABLE_NONE;
    TRY(is_strided ? vector_for_writing(&submission, result, restriction->layout, false, &elements)
                   : vector_new(restriction->element_layout, &elements));
    probing.result = elements;
    TRY(term_probe(&submission, op->term, submit_chunk, &probing));
    if (is_strided)
        return vector_finish_writing(&submission, result, elements);
    TRY(vector_written(&submission, elements));
    return elstar_restriction_apply_transpose(restriction, elements, result);
}
