/* The terms of a split-form method, applied by themselves to stored fluxes. */
#include "codelets/split_form/stored.h"
#include "element/cell_array.h"

enum { HIGHEST_DEGREE = 15, MOST_VARIABLES = 1 << 20 };

enum { FLUXES, METRICS, INVERSE_JACOBIAN, RESULT, OPERANDS };

struct elstar_split_form {
    object base;
    struct tensor_cells cells;
    int variables;
    double inverse_weight;
    struct buffer matrix;
    /* Kept, so that the tables that convert borrowed arrays are built once. */
    struct cell_array fluxes[STORED_TERMS], metrics, inverse_jacobian, result;
};

static void split_form_clear(void *self)
{
    elstar_split_form *form = self;
    buffer_free(&form->matrix);
    for (int term = 0; term < STORED_TERMS; term++)
        object_release(form->fluxes[term].converted);
    object_release(form->metrics.converted);
    object_release(form->inverse_jacobian.converted);
    object_release(form->result.converted);
    object_release(form->cells.partition);
}

static void describe_arrays(elstar_split_form *form)
{
    const int d = form->cells.dimension, n = form->cells.n, variables = form->variables;
    form->fluxes[STORED_DIVERGENCE] =
        (struct cell_array){.name = "fluxes", .components = d * n * variables};
    form->fluxes[STORED_MAPPED_DIVERGENCE] =
        (struct cell_array){.name = "fluxes", .components = d * n * d * variables};
    form->fluxes[STORED_SURFACE] =
        (struct cell_array){.name = "fluxes", .components = 2 * d * variables, .on_sides = true};
    form->metrics = (struct cell_array){.name = "metrics", .components = d * d};
    form->inverse_jacobian = (struct cell_array){.name = "inverse_jacobian", .components = 1};
    form->result = (struct cell_array){.name = "result", .components = variables};
}

static elstar_status upload_matrix(elstar_split_form *form, const double *given)
{
    const int n = form->cells.n;
    double standard[ELSTAR_MAX_NODES * ELSTAR_MAX_NODES], weights[ELSTAR_MAX_NODES];
    TRY(lobatto_derivatives(n, standard, weights));
    form->inverse_weight = 1 / weights[0];
    for (int i = 0; i < n; i++)
        standard[i * n + i] = 0;
    for (int i = 0; given && i < n * n; i++)
        REQUIRE(isfinite(given[i]), "split form: matrix[%d][%d] is %g", i / n, i % n, given[i]);
    return buffer_upload(&form->matrix,
                         runtime_device(form->cells.partition->runtime, 0)->host_node,
                         given ? given : standard, n * n, sizeof *standard);
}

elstar_status elstar_split_form_create(elstar_partition *cells,
                                       const elstar_split_form_options *options,
                                       elstar_split_form **form)
{
    REQUIRE_GIVEN(cells);
    REQUIRE_GIVEN(options);
    REQUIRE_GIVEN(form);
    elstar_split_form_options given;
    TRY(OPTIONS_READ(given, options));
    REQUIRE(given.dimension == 2 || given.dimension == 3,
            "split form: its dimension is 2 or 3, not %d", given.dimension);
    REQUIRE(given.degree >= 1 && given.degree <= HIGHEST_DEGREE,
            "split form: its degree is 1 to %d, not %d", HIGHEST_DEGREE, given.degree);
    REQUIRE(given.variables >= 0 && given.variables <= MOST_VARIABLES,
            "split form: it has 1 to %d variables, not %d", MOST_VARIABLES, given.variables);
    REQUIRE((unsigned)given.precision <= ELSTAR_SINGLE, "split form: there is no precision %d",
            (int)given.precision);
    SCOPED_OBJECT elstar_split_form *self = NULL;
    TRY(OBJECT_CREATE(self, split_form_clear));
    self->cells = (struct tensor_cells){"split form", object_retain(cells), given.precision,
                                        given.dimension, given.degree + 1};
    self->variables = given.variables ? given.variables : 1;
    describe_arrays(self);
    TRY(upload_matrix(self, given.matrix));
    *form = TAKE(self);
    return ELSTAR_OK;
}

void elstar_split_form_destroy(elstar_split_form *form)
{
    object_release(form);
}

struct operands {
    elstar_vector *of[OPERANDS];
};

static void operands_release(struct operands *operands)
{
    for (int i = 0; i < OPERANDS; i++)
        object_release(operands->of[i]);
}

/* Nothing is submitted until all have been checked. */
static elstar_status find_natives(struct submission *submission, elstar_split_form *form,
                                  enum stored_term term, bool add, struct operands given,
                                  struct operands *native)
{
    struct cell_array *arrays[OPERANDS] = {&form->fluxes[term], &form->metrics,
                                           &form->inverse_jacobian, &form->result};
    elstar_layout *layouts[OPERANDS] = {0};
    for (int i = 0; i < OPERANDS; i++) {
        REQUIRE(i == RESULT || given.of[i] != given.of[RESULT],
                "split form: the same vector is both `%s` and `result`", arrays[i]->name);
        if (given.of[i])
            TRY(cell_array_layout(&form->cells, arrays[i], given.of[i], &layouts[i]));
    }
    for (int i = 0; i < RESULT; i++)
        if (given.of[i])
            TRY(vector_for_reading(submission, given.of[i], layouts[i], &native->of[i]));
    return vector_for_writing(submission, given.of[RESULT], layouts[RESULT], add,
                              &native->of[RESULT]);
}

static const struct buffer *batch_of(const elstar_vector *vector, int batch)
{
    return vector ? &vector->buffers[batch] : NULL;
}

static elstar_status apply(elstar_split_form *form, enum stored_term term, bool add,
                           struct operands given)
{
    static const char *const names[STORED_TERMS] = {"divergence", "mapped divergence", "surface"};
    const elstar_partition *partition = form->cells.partition;
    struct operands native __attribute__((cleanup(operands_release))) = {0};
    SUBMISSION(submission, partition->runtime);
    TRY(find_natives(&submission, form, term, add, given, &native));
    for (int b = 0; b < partition->batch_count; b++) {
        const struct stored_step step = {.term = term,
                                         .shape = tensor_cells_shape(&form->cells, b),
                                         .precision = form->cells.precision,
                                         .variables = form->variables,
                                         .add = add,
                                         .inverse_weight = form->inverse_weight,
                                         .matrix = term == STORED_SURFACE ? NULL : &form->matrix,
                                         .fluxes = batch_of(native.of[FLUXES], b),
                                         .metrics = batch_of(native.of[METRICS], b),
                                         .inverse_jacobian =
                                             batch_of(native.of[INVERSE_JACOBIAN], b),
                                         .result = batch_of(native.of[RESULT], b)};
        struct commands commands =
            commands_begin(&submission, partition_site(partition, b),
                           (struct label){FAMILY_SPLIT_FORM, names[term], b, URGENCY_NORMAL});
        stored_add_term(&commands, &step);
        TRY(commands_submit(&commands));
    }
    return vector_finish_writing(&submission, given.of[RESULT], native.of[RESULT]);
}

elstar_status elstar_split_form_divergence(elstar_split_form *form, elstar_vector *fluxes,
                                           elstar_vector *result)
{
    REQUIRE_GIVEN(form);
    REQUIRE_GIVEN(fluxes);
    REQUIRE_GIVEN(result);
    return apply(form, STORED_DIVERGENCE, false, (struct operands){{fluxes, NULL, NULL, result}});
}

elstar_status elstar_split_form_mapped_divergence(elstar_split_form *form, elstar_vector *fluxes,
                                                  elstar_vector *metrics,
                                                  elstar_vector *inverse_jacobian,
                                                  elstar_vector *result)
{
    REQUIRE_GIVEN(form);
    REQUIRE_GIVEN(fluxes);
    REQUIRE_GIVEN(metrics);
    REQUIRE_GIVEN(inverse_jacobian);
    REQUIRE_GIVEN(result);
    return apply(form, STORED_MAPPED_DIVERGENCE, false,
                 (struct operands){{fluxes, metrics, inverse_jacobian, result}});
}

elstar_status elstar_split_form_surface(elstar_split_form *form, elstar_vector *fluxes,
                                        elstar_vector *inverse_jacobian, elstar_vector *result)
{
    REQUIRE_GIVEN(form);
    REQUIRE_GIVEN(fluxes);
    REQUIRE_GIVEN(result);
    return apply(form, STORED_SURFACE, false,
                 (struct operands){{fluxes, NULL, inverse_jacobian, result}});
}

elstar_status elstar_split_form_surface_add(elstar_split_form *form, elstar_vector *fluxes,
                                            elstar_vector *inverse_jacobian, elstar_vector *result)
{
    REQUIRE_GIVEN(form);
    REQUIRE_GIVEN(fluxes);
    REQUIRE_GIVEN(result);
    return apply(form, STORED_SURFACE, true,
                 (struct operands){{fluxes, NULL, inverse_jacobian, result}});
}
