/* QFunctions: their making, their context, and their application by themselves. */
#include "element/qfunction.h"

#include <string.h>

#include "base/file.h"
#include "base/text.h"
#include "codelets/qfunction/context.h"
#include "jit/source.h"
#include "linalg/vector.h"

static void qfunction_clear(void *self)
{
    elstar_qfunction *qfunction = self;
    buffer_free(&qfunction->context);
    free(qfunction->name);
    free(qfunction->source);
    object_release(qfunction->runtime);
}

static bool is_identifier(const char *name)
{
    static const char letters[] = "0123456789_abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ";
    return *name > '9' && name[strspn(name, letters)] == '\0';
}

static elstar_status take_source(elstar_qfunction *self, const elstar_qfunction_options *given)
{
    REQUIRE(given->name && is_identifier(given->name),
            "qfunction: its name must be that of a C function in its source, not \"%s\"",
            given->name ? given->name : "");
    REQUIRE(!given->source || !given->path, "qfunction %s: give a source or a path, not both",
            self->name);
    REQUIRE(given->source_line >= 0, "qfunction %s: source_line is negative", self->name);
    if (given->source)
        return source_bundle(
            &(struct bundle_request){.name = given->source_name ? given->source_name : "source",
                                     .text = given->source,
                                     .first_line = MAX(1, given->source_line)},
            &self->source);
    SCOPED char *text = NULL;
    size_t bytes = 0;
    TRY(file_read(given->path, &text, &bytes));
    if (strlen(text) != bytes)
        return FAIL(ELSTAR_ERROR_FILE, "%s has NUL bytes, so it is no C source; save it as UTF-8",
                    given->path);
    return source_bundle(
        &(struct bundle_request){
            .name = given->path, .text = text, .first_line = 1, .is_file = true},
        &self->source);
}

elstar_status elstar_qfunction_create(elstar_runtime *runtime,
                                      const elstar_qfunction_options *options,
                                      elstar_qfunction **qfunction)
{
    REQUIRE_GIVEN(runtime);
    REQUIRE_GIVEN(options);
    REQUIRE_GIVEN(qfunction);
    elstar_qfunction_options given;
    TRY(OPTIONS_READ(given, options));
    REQUIRE(given.source || given.path || given.function,
            "qfunction: it needs a source, a path or a function");
    SCOPED_OBJECT elstar_qfunction *self = NULL;
    TRY(OBJECT_CREATE(self, qfunction_clear));
    self->runtime = object_retain(runtime);
    self->function = given.function;
    TRY(text_format(&self->name, "%s", given.name ? given.name : "without a name"));
    if (given.source || given.path)
        TRY(take_source(self, &given));
    *qfunction = TAKE(self);
    return ELSTAR_OK;
}

void elstar_qfunction_destroy(elstar_qfunction *qfunction)
{
    object_release(qfunction);
}

elstar_status elstar_qfunction_set_context(elstar_qfunction *qfunction, const void *context,
                                           size_t bytes)
{
    REQUIRE_GIVEN(qfunction);
    REQUIRE(context || bytes == 0, "qfunction %s: its context is NULL", qfunction->name);
    REQUIRE(bytes <= INT32_MAX, "qfunction %s: a context may have 2^31 bytes", qfunction->name);
    SUBMISSION(submission, qfunction->runtime);
    struct buffer copy = {0};
    const elstar_status status =
        bytes == 0 ? ELSTAR_OK
                   : context_upload(&copy, runtime_device(qfunction->runtime, 0)->host_node,
                                    context, bytes);
    buffer_free(status == ELSTAR_OK ? &qfunction->context : &copy);
    TRY(status);
    qfunction->context = copy;
    qfunction->version++;
    return ELSTAR_OK;
}

static elstar_status take_vector(struct submission *submission, const elstar_qfunction *qfunction,
                                 elstar_vector *const *vectors, int f, int input_count)
{
    elstar_vector *vector = vectors[f];
    REQUIRE(vector, "qfunction %s: one of its vectors is NULL", qfunction->name);
    const elstar_layout *layout = vector->layout, *first = vectors[0]->layout;
    REQUIRE(
        layout->kind == LAYOUT_STRIDED && layout->partition == first->partition &&
            layout->node_count == first->node_count && layout->precision == first->precision,
        "qfunction %s: its vectors must be of strided restrictions with the same elements, points "
        "and precision, and not borrowed",
        qfunction->name);
    for (int other = 0; f >= input_count && other < f; other++)
        REQUIRE(vectors[other] != vector,
                "qfunction %s: an output is also read or written as another field",
                qfunction->name);
    SCOPED_OBJECT elstar_vector *same = NULL;
    return f < input_count ? vector_for_reading(submission, vector, vector->layout, &same)
                           : vector_for_writing(submission, vector, vector->layout, false, &same);
}

elstar_status elstar_qfunction_apply(elstar_qfunction *qfunction, int input_count,
                                     elstar_vector *const *inputs, int output_count,
                                     elstar_vector *const *outputs)
{
    REQUIRE_GIVEN(qfunction);
    REQUIRE_GIVEN(outputs);
    REQUIRE(input_count >= 0 && output_count > 0 && input_count <= ELSTAR_MAX_FIELDS - output_count,
            "qfunction %s: it needs an output, and may have %d fields", qfunction->name,
            ELSTAR_MAX_FIELDS);
    REQUIRE(inputs || input_count == 0, "%s: inputs is NULL", __func__);
    const int count = input_count + output_count;
    elstar_vector *vectors[ELSTAR_MAX_FIELDS] = {NULL};
    int slots[ELSTAR_MAX_FIELDS], sizes[ELSTAR_MAX_FIELDS];
    SUBMISSION(submission, qfunction->runtime);
    for (int f = 0; f < count; f++) {
        vectors[f] = f < input_count ? inputs[f] : outputs[f - input_count];
        TRY(take_vector(&submission, qfunction, vectors, f, input_count));
        slots[f] = f;
        sizes[f] = vectors[f]->layout->components;
    }
    const elstar_layout *layout = outputs[0]->layout;
    const struct plan plan = {.precision = layout->precision,
                              .points_per_element = (int)layout->node_count,
                              .slot_count = count,
                              .slot_sizes = sizes};
    const struct plan_call call = {qfunction->name, qfunction->source, input_count, output_count,
                                   slots};
    struct qfunction_kernel kernel = {0};
    TRY(qfunction_load(qfunction->runtime, &plan, &call, qfunction->function,
                       partition_reach(layout->partition), &kernel));
    for (int f = 0; f < output_count; f++)
        TRY(vector_written(&submission, outputs[f]));
    for (int b = 0; b < layout->batch_count; b++) {
        struct span spans[ELSTAR_MAX_FIELDS];
        if (layout->batches[b].length == 0)
            continue;
        for (int f = 0; f < count; f++)
            spans[f] = whole(&vectors[f]->buffers[b]);
        struct commands commands =
            commands_begin(&submission, layout_site(layout, b),
                           (struct label){FAMILY_QFUNCTION, "qfunction", b, URGENCY_NORMAL});
        qfunction_add(&commands, &kernel, &plan, &call, &qfunction->context,
                      partition_elements(layout->partition, b, layout->precision), spans);
        TRY(commands_submit(&commands));
    }
    return ELSTAR_OK;
}
