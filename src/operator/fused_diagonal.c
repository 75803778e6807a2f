/* The diagonal of a scalar operator on a tensor basis, as an operator of its own.
 *
 * At a point the qfunction is a matrix m, whose row and column 0 are the value and whose others are
 * the derivatives. Entry i of the diagonal sums m[a][b] ∂a φi ∂b φi over a, b and the points. With
 * B and D for the basis's matrices along an axis, each ∂a φi ∂b φi is a tensor product of BB, BD
 * and DD, taken entry by entry. Three bases made of those have all such products as their values
 * and gradients:
 *
 *     values  derivatives  its value takes       its derivative along a takes
 *     BB      DD           m[0][0]               m[a][a]
 *     BB      BD                                 m[0][a] + m[a][0]
 *     BD      BB           in 2-D, the mixed m   in 3-D, the mixed m of the other two axes
 *
 * So the diagonal is what an ordinary fused kernel adds into y from those bases. It gets m by
 * recomputing the qfunction for each unit input. */
#include "operator/fused_diagonal.h"

#include "base/text.h"

enum { MOST_ROWS = 4, BASIS_COUNT = 3, MOST_SINKS = BASIS_COUNT + 1 };

enum product_basis { SQUARES, VALUE_BY_DERIVATIVE, MIXED_DERIVATIVES };

struct sink {
    enum product_basis basis;
    elstar_mode mode;
};

struct design {
    elstar_operator *op;
    elstar_restriction *restriction;
    const struct tensor_basis *tensor;
    int first_column, end_column; /* of m, which the active inputs have */
    int sink_count;
    struct sink sinks[MOST_SINKS];
};

/* ---- What is needed ---- */

static bool takes_mode(const struct field_list *fields, elstar_mode mode)
{
    for (int64_t i = 0; i < fields->count; i++)
        if (given_field_is_active(&fields->items[i]) && fields->items[i].mode == mode)
            return true;
    return false;
}

/* The field that all active ones agree with, if they have an element's nodes once and unsigned. */
static const struct bound_field *common_field(const struct term *term)
{
    const struct bound_field *common = NULL;
    for (int f = 0; f < term->plan.field_count; f++) {
        const struct bound_field *field = &term->fields[f];
        if (!field_is_active(field))
            continue;
        common = common ? common : field;
        if (!field->basis || field->basis != common->basis ||
            field->restriction != common->restriction)
            return NULL;
    }
    const elstar_restriction *nodes = common ? common->restriction : NULL;
    return nodes && nodes->components == 1 && nodes->table != TABLE_NONE && !nodes->oriented &&
                   !nodes->turns && !nodes->has_repeats
               ? common
               : NULL;
}

/* Without sinks if the operator is of another kind. */
static struct design design_for(elstar_operator *op)
{
    const struct bound_field *common =
        op->term->plan.form == FORM_TENSOR ? common_field(op->term) : NULL;
    if (!common)
        return (struct design){0};
    const int dimension = common->basis->tensor->dimension;
    const bool value_in = takes_mode(&op->inputs, ELSTAR_VALUE);
    const bool value_out = takes_mode(&op->outputs, ELSTAR_VALUE);
    const bool gradient_in = takes_mode(&op->inputs, ELSTAR_GRADIENT);
    const bool gradient_out = takes_mode(&op->outputs, ELSTAR_GRADIENT);
    struct design design = {op, common->restriction, common->basis->tensor,
                            .first_column = value_in ? 0 : 1,
                            .end_column = gradient_in ? 1 + dimension : 1};
    if (value_in && value_out)
        design.sinks[design.sink_count++] = (struct sink){SQUARES, ELSTAR_VALUE};
    if (gradient_in && gradient_out)
        design.sinks[design.sink_count++] = (struct sink){SQUARES, ELSTAR_GRADIENT};
    if ((value_in && gradient_out) || (gradient_in && value_out))
        design.sinks[design.sink_count++] = (struct sink){VALUE_BY_DERIVATIVE, ELSTAR_GRADIENT};
    if (gradient_in && gradient_out && dimension > 1)
        design.sinks[design.sink_count++] =
            (struct sink){MIXED_DERIVATIVES, dimension == 2 ? ELSTAR_VALUE : ELSTAR_GRADIENT};
    return design;
}

/* ---- The two qfunctions ---- */

static void write_heading(FILE *stream, const char *name)
{
    fprintf(stream,
            "ELSTAR_QFUNCTION(%s)(void *elstar_context, int elstar_n,\n"
            "    const elstar_scalar *const *elstar_in, elstar_scalar *const *elstar_out)\n{\n"
            "    for (int elstar_i = 0; elstar_i < elstar_n; elstar_i++) {\n",
            name);
}

static void write_output(FILE *stream, int output, int array)
{
    fprintf(stream, "        elstar_out[%d][elstar_i + elstar_n * %d] = ", output, array);
}

/* For each column of m in turn, its outputs are the unit's value and the unit's gradient. */
static void write_units(FILE *stream, const struct design *design)
{
    write_heading(stream, "elstar_diagonal_units");
    for (int column = design->first_column; column < design->end_column; column++)
        for (int row = 0; row <= design->tensor->dimension; row++) {
            write_output(stream, 2 * (column - design->first_column) + (row > 0), MAX(0, row - 1));
            fprintf(stream, "%d;\n", row == column);
        }
    fputs("    }\n    return 0;\n}\n", stream);
}

static void write_sink(FILE *stream, const struct design *design, int s)
{
    const struct sink sink = design->sinks[s];
    const bool is_value = sink.mode == ELSTAR_VALUE;
    for (int axis = 0; axis < (is_value ? 1 : design->tensor->dimension); axis++) {
        int a = is_value ? 0 : 1 + axis, b = sink.basis == SQUARES ? a : 0;
        if (sink.basis == MIXED_DERIVATIVES) {
            a = is_value ? 1 : 1 + (axis + 1) % 3;
            b = is_value ? 2 : 1 + (axis + 2) % 3;
        }
        write_output(stream, s, axis);
        if (a != b)
            fprintf(stream, "elstar_m[%d][%d] + ", b, a);
        fprintf(stream, "elstar_m[%d][%d];\n", a, b);
    }
}

/* For each column of m in turn, its inputs are the operator's active outputs. */
static void write_products(FILE *stream, const struct design *design)
{
    const struct field_list *outputs = &design->op->outputs;
    write_heading(stream, "elstar_diagonal");
    fprintf(stream, "        elstar_scalar elstar_m[%d][%d] = {{0}};\n", MOST_ROWS, MOST_ROWS);
    for (int column = design->first_column, input = 0; column < design->end_column; column++)
        for (int64_t o = 0; o < outputs->count; o++) {
            if (!given_field_is_active(&outputs->items[o]))
                continue;
            const int first_row = outputs->items[o].mode == ELSTAR_GRADIENT;
            for (int array = 0; array < (first_row ? design->tensor->dimension : 1); array++)
                fprintf(stream,
                        "        elstar_m[%d][%d] += elstar_in[%d][elstar_i + elstar_n * %d];\n",
                        first_row + array, column, input, array);
            input++;
        }
    for (int s = 0; s < design->sink_count; s++)
        write_sink(stream, design, s);
    fputs("    }\n    return 0;\n}\n", stream);
}

/* Its names are all Elstar's, since a macro of the operator's own source may reach it. */
static elstar_status write_source(FILE *stream, void *design)
{
    write_units(stream, design);
    write_products(stream, design);
    return ELSTAR_OK;
}

/* ---- The operators ---- */

static elstar_status create_operator(const struct design *design, const char *name,
                                     elstar_operator **op)
{
    SCOPED char *source = NULL;
    SCOPED_OBJECT elstar_qfunction *qfunction = NULL;
    TRY(text_collect(&source, write_source, (void *)design));
    TRY(elstar_qfunction_create(
        design->op->runtime,
        ELSTAR_OPTIONS(elstar_qfunction_options, .name = name, .source = source), &qfunction));
    return elstar_operator_create(qfunction, op);
}

static elstar_status add_recomputed(elstar_operator *op, elstar_operator *setup, int output)
{
    return elstar_operator_add_input(op,
                                     ELSTAR_OPTIONS(elstar_field, .derived = setup,
                                                    .derived_output = output, .recomputed = true));
}

static elstar_status add_result(elstar_operator *setup, int components)
{
    return elstar_operator_add_output(setup,
                                      ELSTAR_OPTIONS(elstar_field, .components = components));
}

static elstar_status create_units(const struct design *design, elstar_operator **units)
{
    TRY(create_operator(design, "elstar_diagonal_units", units));
    for (int column = design->first_column; column < design->end_column; column++) {
        TRY(add_result(*units, 1));
        TRY(add_result(*units, design->tensor->dimension));
    }
    return ELSTAR_OK;
}

/* The operator's own qfunction, with the same context and passive inputs, gives a column of m. */
static elstar_status add_column(const struct design *design, elstar_operator *units, int unit,
                                elstar_operator *diagonal)
{
    const elstar_operator *op = design->op;
    const struct plan *plan = &op->term->plan;
    const int *result_slots = plan->calls[plan->call_count - 1].slots + op->inputs.count;
    SCOPED_OBJECT elstar_operator *probe = NULL;
    TRY(elstar_operator_create(op->qfunction, &probe));
    for (int64_t i = 0; i < op->inputs.count; i++) {
        const elstar_field *input = &op->inputs.items[i];
        TRY(given_field_is_active(input)
                ? add_recomputed(probe, units, 2 * unit + (input->mode == ELSTAR_GRADIENT))
                : elstar_operator_add_input(probe, input));
    }
    for (int o = 0; o < op->outputs.count; o++)
        TRY(add_result(probe, plan->slot_sizes[result_slots[o]]));
    for (int o = 0; o < op->outputs.count; o++)
        if (given_field_is_active(&op->outputs.items[o]))
            TRY(add_recomputed(diagonal, probe, o));
    return ELSTAR_OK;
}

static elstar_status create_basis(const struct design *design, enum product_basis kind,
                                  elstar_basis **basis)
{
    const struct tensor_basis *tensor = design->tensor;
    double values[ELSTAR_MAX_POINTS * ELSTAR_MAX_NODES];
    double derivatives[ELSTAR_MAX_POINTS * ELSTAR_MAX_NODES];
    for (int i = 0; i < tensor->points * tensor->nodes; i++) {
        const double b = tensor->values[i], d = tensor->derivatives[i];
        values[i] = kind == MIXED_DERIVATIVES ? b * d : b * b;
        derivatives[i] = kind == SQUARES ? d * d : kind == MIXED_DERIVATIVES ? b * b : b * d;
    }
    return elstar_basis_create(design->op->runtime,
                               ELSTAR_OPTIONS(elstar_basis_options, .dimension = tensor->dimension,
                                              .nodes = tensor->nodes, .points = tensor->points,
                                              .values = values, .derivatives = derivatives,
                                              .weights = tensor->weights),
                               basis);
}

/* A value and a gradient through one basis are scattered together. */
static elstar_status add_sinks(const struct design *design, elstar_operator *diagonal)
{
    for (int s = 0; s < design->sink_count;) {
        const enum product_basis kind = design->sinks[s].basis;
        SCOPED_OBJECT elstar_basis *basis = NULL;
        TRY(create_basis(design, kind, &basis));
        for (; s < design->sink_count && design->sinks[s].basis == kind; s++)
            TRY(elstar_operator_add_output(
                diagonal, ELSTAR_OPTIONS(elstar_field, .mode = design->sinks[s].mode,
                                         .restriction = design->restriction, .basis = basis)));
    }
    return ELSTAR_OK;
}

elstar_status fused_diagonal_create(elstar_operator *op)
{
    const struct design design = design_for(op);
    if (design.sink_count == 0)
        return ELSTAR_OK;
    SCOPED_OBJECT elstar_operator *units = NULL, *diagonal = NULL;
    TRY(create_units(&design, &units));
    TRY(create_operator(&design, "elstar_diagonal", &diagonal));
    for (int unit = 0; unit < design.end_column - design.first_column; unit++)
        TRY(add_column(&design, units, unit, diagonal));
    TRY(add_sinks(&design, diagonal));
    TRY(term_create(diagonal));
    diagonal->term->gives_diagonal = true;
    op->term->diagonal = TAKE(diagonal);
    return ELSTAR_OK;
}

/* Reproducible mode keeps one order of summation at all sizes. An operator beyond some limit on
 * fields keeps the staged diagonal too. */
elstar_status fused_diagonal_consider(elstar_operator *op)
{
    const double fewest_points = 0x1p20;
    struct term *term = op->term;
    double cells = 0;
    for (int b = 0; b < term->elements->batch_count; b++)
        cells += term->elements->batches[b].count;
    if (term->diagonal_is_considered || op->runtime->reproducible ||
        cells * term->plan.points_per_element < fewest_points)
        return ELSTAR_OK;
    const elstar_status status = fused_diagonal_create(op);
    if (status != ELSTAR_ERROR_ARGUMENT)
        TRY(status);
    term->diagonal_is_considered = true;
    return ELSTAR_OK;
}
