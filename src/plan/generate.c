/* Writes a plan as the macros and tables that the hand-written kernels are made from. */
#include <string.h>

#include "base/memory.h"
#include "plan/plan.h"

void plan_write_prelude(FILE *stream, elstar_precision precision)
{
    fprintf(stream, "#define ELSTAR_SCALAR %s\n#include \"codelets/prelude.h\"\n",
            precision == ELSTAR_SINGLE ? "float" : "double");
}

static int slot_offset(const struct plan *plan, int slot)
{
    int offset = 0;
    for (int s = 0; s < slot; s++)
        offset += plan->slot_sizes[s];
    return slot == NO_SLOT ? -1 : offset;
}

/* Folding two nodes saves nothing. */
static bool is_folded(const struct plan *plan, const struct tensor_basis *basis)
{
    return plan->form == FORM_SCATTERED ? basis->mirrored
                                        : basis->symmetric && basis->nodes > 2 && basis->points > 1;
}

/* Dense matrices are too large for a kernel's source, and come as operands. */
static int table_length(const struct plan *plan, const struct tensor_basis *basis)
{
    return plan->form == FORM_TENSOR      ? (4 * basis->nodes + 1) * basis->points
           : plan->form == FORM_SCATTERED ? 2 * basis->nodes * basis->nodes
                                          : 0;
}

/* Where a field's basis is in the table. Fields with the same basis share it. */
static int table_offset(const struct plan *plan, int field, bool *is_first)
{
    int offset = 0;
    for (int f = 0; f <= field; f++) {
        const struct tensor_basis *basis = plan->fields[f].basis;
        if (basis == plan->fields[field].basis) {
            *is_first = f == field && basis;
            break;
        }
        bool seen = !basis;
        for (int earlier = 0; earlier < f; earlier++)
            seen = seen || plan->fields[earlier].basis == basis;
        offset += seen ? 0 : table_length(plan, basis);
    }
    return offset;
}

/* Folded, a row has its even part in the first half of the columns and its odd part in the rest. */
static void write_matrix(FILE *stream, const struct tensor_basis *basis, const double *matrix,
                         bool folded)
{
    const int nodes = basis->nodes;
    for (int r = 0; r < basis->points; r++) {
        for (int c = 0; c < nodes; c++) {
            const double own = matrix[r * nodes + c], mirrored = matrix[r * nodes + nodes - 1 - c];
            fprintf(stream, "%a,",
                    !folded         ? own
                    : 2 * c < nodes ? (own + mirrored) / 2
                                    : (mirrored - own) / 2);
        }
        fputs(" \\\n", stream);
    }
}

static void write_table(FILE *stream, const struct plan *plan)
{
    fputs("#define ELSTAR_TABLE \\\n", stream);
    for (int f = 0; f < plan->field_count; f++) {
        const struct tensor_basis *basis = plan->fields[f].basis;
        bool is_first = false;
        table_offset(plan, f, &is_first);
        for (int i = 0; is_first && plan->form == FORM_SCATTERED && i < table_length(plan, basis);
             i++)
            fprintf(stream, "%a,", basis->coefficients[i]);
        if (!is_first || plan->form != FORM_TENSOR)
            continue;
        write_matrix(stream, basis, basis->values, false);
        write_matrix(stream, basis, basis->derivatives, false);
        write_matrix(stream, basis, basis->values, true);
        write_matrix(stream, basis, basis->derivatives, true);
        for (int q = 0; q < basis->points; q++)
            fprintf(stream, "%a,", basis->weights[q]);
    }
    fputs("0\n", stream);
}

/* codelets/fused/fused_kernel.h names the items. */
static void write_field(FILE *stream, const struct plan *plan, int f)
{
    const struct plan_field *field = &plan->fields[f];
    const struct tensor_basis *basis = field->basis;
    const bool is_dense = plan->form == FORM_DENSE && field->sizes;
    bool is_first = false;
    fprintf(stream, " X(%d, %d, %d, %d, %d, %d, %d, %d, %d, %d, %d", f, (int)field->kind,
            field->components, (int)field->table, slot_offset(plan, field->value_slot),
            slot_offset(plan, field->derivative_slot), plan_nodes(plan, field),
            basis && is_folded(plan, basis), !basis || basis->collocated, basis && basis->linear,
            table_offset(plan, f, &is_first));
    fprintf(stream, ", %d, %d, %d, %d, %d)", field->oriented, plan_value_rows(field),
            plan_derivative_rows(field),
            is_dense ? basis_first_row(field->sizes, (int)field->derivative) : 0,
            is_dense ? basis_first_row(field->sizes, MODE_COUNT) : 0);
}

static void write_field_list(FILE *stream, const struct plan *plan, const char *name, int first,
                             int end)
{
    fprintf(stream, "#define %s(X)", name);
    for (int f = first; f < end; f++)
        write_field(stream, plan, f);
    fputs("\n", stream);
}

static void write_slots(FILE *stream, const struct plan *plan, const int *slots, int count)
{
    fputs(", (", stream);
    for (int i = 0; i < count; i++)
        fprintf(stream, "ELSTAR_AT(%d), ", slot_offset(plan, slots[i]));
    fputs("0)", stream);
}

void plan_write_fields(FILE *stream, const struct plan *plan)
{
    fprintf(stream,
            "#define ELSTAR_DIMENSION %d\n#define ELSTAR_POINTS %d\n#define ELSTAR_FIELD_COUNT %d\n"
            "#define ELSTAR_CALL_COUNT %d\n#define ELSTAR_VALUES_PER_POINT %d\n",
            plan->dimension, plan->points, plan->field_count, plan->call_count,
            slot_offset(plan, plan->slot_count));
    fprintf(stream, "#define ELSTAR_FORM %d\n#define ELSTAR_POINTS_PER_ELEMENT %d\n",
            (int)plan->form, plan->points_per_element);
    write_table(stream, plan);
    write_field_list(stream, plan, "ELSTAR_SOURCES", 0, plan->source_count);
    write_field_list(stream, plan, "ELSTAR_SINKS", plan->source_count, plan->field_count);
    fputs("#define ELSTAR_CALLS(X)", stream);
    for (int i = 0; i < plan->call_count; i++) {
        const struct plan_call *call = &plan->calls[i];
        fprintf(stream, " X(%d", i);
        write_slots(stream, plan, call->slots, call->input_count);
        write_slots(stream, plan, call->slots + call->input_count, call->output_count);
        fputs(")", stream);
    }
    fputs("\n", stream);
}

void plan_write_arguments(FILE *stream, const struct plan *plan, const struct plan_call *call)
{
    const int count = call->input_count + call->output_count;
    fprintf(stream, "#define ELSTAR_FIELD_COUNT %d\n#define ELSTAR_INPUTS(X)", count);
    for (int i = 0; i < count; i++)
        fprintf(stream, "%s X(%d, %d)", i == call->input_count ? "\n#define ELSTAR_OUTPUTS(X)" : "",
                i, plan->slot_sizes[call->slots[i]]);
    fputs("\n", stream);
}

void plan_write_qfunctions(FILE *stream, const struct plan_call *calls, int count)
{
    for (int i = 0; i < count; i++) {
        bool written = false;
        for (int earlier = 0; earlier < i; earlier++)
            written = written || strcmp(calls[earlier].source, calls[i].source) == 0;
        if (!written)
            fputs(calls[i].source, stream);
        fprintf(stream, "#line 1 \"the call of %s\"\nELSTAR_DEFINE_CALL(%d, %s)\n", calls[i].name,
                i, calls[i].name);
    }
}
