/* Builds the library's operator for a list of fields. */
#include "support/model.h"

ELSTAR_EMBED(mix_source, "support/mix.h");

static bool is_given(const field *f)
{
    return f->gather || f->shape || f->derived || f->components;
}

static bool is_active(const field *f)
{
    return f->gather && !f->passive;
}

static int values_per_point(const field *f)
{
    if (f->derived)
        return f->derived->context.fields.output_sizes[f->derived_output];
    if (!f->gather)
        return f->mode == ELSTAR_WEIGHT ? 1 : f->components;
    return f->gather->components * shape_rows(f->shape, f->mode);
}

/* Returns their number. */
static int take_fields(model *term, const field *given, field *kept, int *sizes,
                       const gather **active)
{
    int count = 0;
    for (const field *f = given; is_given(f); f++, count++) {
        assert_that(count < MIX_FIELDS, "too many fields");
        kept[count] = *f;
        sizes[count] = values_per_point(f);
        if (is_active(f) && !*active)
            *active = f->gather;
        if (f->shape)
            term->points_per_element = shape_point_count(f->shape);
        else if (f->gather)
            term->points_per_element = f->gather->nodes_per_element;
    }
    return count;
}

static const char *initialiser(const int *numbers)
{
    const char *text = "";
    for (int i = 0; i < MIX_FIELDS; i++)
        text = test_format("%s%d,", text, numbers[i]);
    return text;
}

static void create_qfunction(model *term, qfunction_form form)
{
    const mix_fields *fields = &term->context.fields;
    const char *sizes = test_format("{%d, %d, {%s}, {%s}, {%s}}", fields->input_count,
                                    fields->output_count, initialiser(fields->input_sizes),
                                    initialiser(fields->output_sizes), initialiser(fields->linear));
    uint32_t hash = 0;
    for (const char *c = sizes; *c; c++)
        hash = 31 * hash + (uint32_t)*c;
    const char *name = test_format("mix_%x", hash);
    const char *source = test_format("#define MIX_NAME %s\n#define MIX_FIXED_FIELDS %s\n%s", name,
                                     sizes, mix_source);
    assert_ok(elstar_qfunction_create(term->elements->runtime,
                                      ELSTAR_OPTIONS(elstar_qfunction_options, .name = name,
                                                     .source = form == FROM_POINTER ? NULL : source,
                                                     .function = form == FROM_SOURCE ? NULL : mix),
                                      &term->qfunction));
    DEFER(elstar_qfunction_destroy, term->qfunction);
    model_set_context(term, 0.75, 1);
}

static elstar_field library_field(const field *f)
{
    return (elstar_field){.size = sizeof(elstar_field),
                          .mode = f->mode,
                          .restriction = f->gather ? f->gather->restriction : NULL,
                          .basis = f->shape ? f->shape->basis : NULL,
                          .vector = f->passive ? f->passive->vector : NULL,
                          .derived = f->derived ? f->derived->op : NULL,
                          .derived_output = f->derived_output,
                          .recomputed = f->recomputed,
                          .components = f->components};
}

model *model_create_from(qfunction_form form, const grid *elements, const field *inputs,
                         const field *outputs)
{
    model *term = NEW(model, 1);
    mix_fields *fields = &term->context.fields;
    term->elements = elements;
    fields->input_count =
        take_fields(term, inputs, term->inputs, fields->input_sizes, &term->input);
    fields->output_count =
        take_fields(term, outputs, term->outputs, fields->output_sizes, &term->output);
    for (int i = 0; i < fields->input_count; i++)
        fields->linear[i] = !term->input || is_active(&inputs[i]);
    create_qfunction(term, form);

    assert_ok(elstar_operator_create(term->qfunction, &term->op));
    DEFER(elstar_operator_destroy, term->op);
    for (int i = 0; i < fields->input_count; i++) {
        const elstar_field added = library_field(&inputs[i]);
        assert_ok(elstar_operator_add_input(term->op, &added));
    }
    for (int i = 0; i < fields->output_count; i++) {
        const elstar_field added = library_field(&outputs[i]);
        assert_ok(elstar_operator_add_output(term->op, &added));
    }
    assert_ok(elstar_operator_set_graph(term->op, elements->graph));
    return term;
}

model *model_create(const grid *elements, const field *inputs, const field *outputs)
{
    return model_create_from(FROM_SOURCE, elements, inputs, outputs);
}

model *model_at_points(const cloud *at, const field *inputs, const field *outputs)
{
    model *term = model_create(at->cells, inputs, outputs);
    term->at = at;
    assert_ok(elstar_operator_set_points(term->op, at->points));
    return term;
}

model *model_sum(int count, const model *const *terms)
{
    model *sum = NEW(model, 1);
    elstar_operator *operators[COUNT(sum->terms)];
    assert_that(count <= COUNT(sum->terms), "too many terms");
    *sum = (model){.elements = terms[0]->elements,
                   .input = terms[0]->input,
                   .output = terms[0]->output,
                   .term_count = count};
    for (int t = 0; t < count; t++) {
        sum->terms[t] = terms[t];
        operators[t] = terms[t]->op;
    }
    assert_ok(elstar_operator_create_sum(terms[0]->elements->runtime, count, operators, &sum->op));
    DEFER(elstar_operator_destroy, sum->op);
    return sum;
}

model *model_helmholtz(const gather *u, const shape *basis)
{
    const field value = {.mode = ELSTAR_VALUE, .gather = u, .shape = basis};
    const field gradient = {.mode = ELSTAR_GRADIENT, .gather = u, .shape = basis};
    return model_create(u->elements,
                        FIELDS(value, gradient, {.mode = ELSTAR_WEIGHT, .shape = basis}),
                        FIELDS(value, gradient));
}

void model_set_context(model *term, double scale, double coupling)
{
    term->context.scale = scale;
    term->context.coupling = coupling;
    assert_ok(elstar_qfunction_set_context(term->qfunction, &term->context, sizeof term->context));
}
