/* The sizes and costs that follow from a plan. */
#include "plan/plan.h"

#include "base/memory.h"
#include "exec/runtime.h"

void plan_clear(struct plan *plan)
{
    for (int i = 0; i < plan->call_count; i++)
        free(plan->calls[i].slots);
    free(plan->calls);
    free(plan->fields);
    free(plan->slot_sizes);
    *plan = (struct plan){0};
}

int basis_first_row(const struct basis_sizes *sizes, int mode)
{
    int row = 0;
    for (int earlier = 0; earlier < mode; earlier++)
        row += sizes->rows[earlier];
    return row;
}

int dense_line_length(int points)
{
    enum { LONGEST = 12 }; /* a line's sums and two operands fit in 16 vector registers */
    return (int)divide_up(points, divide_up(points, LONGEST));
}

int dense_padded_points(int points)
{
    const int line = dense_line_length(points);
    return (int)divide_up(points, line) * line;
}

int plan_nodes(const struct plan *plan, const struct plan_field *field)
{
    if (plan->form == FORM_DENSE)
        return plan_nodes_per_element(plan, field);
    return field->basis ? field->basis->nodes : plan->points;
}

int plan_nodes_per_element(const struct plan *plan, const struct plan_field *field)
{
    return field->sizes ? field->sizes->nodes : plan->points_per_element;
}

int plan_value_rows(const struct plan_field *field)
{
    if (field->value_slot == NO_SLOT)
        return 0;
    return field->sizes && field->kind != FIELD_WEIGHT ? field->sizes->rows[ELSTAR_VALUE] : 1;
}

int plan_derivative_rows(const struct plan_field *field)
{
    return field->derivative_slot == NO_SLOT ? 0 : field->sizes->rows[field->derivative];
}

bool plan_drops_padding(const struct plan *plan, const struct plan_field *sink)
{
    return plan->form == FORM_SCATTERED && sink->kind != FIELD_POINTS;
}

double plan_bytes(const struct plan *plan)
{
    double bytes = 0;
    for (int f = 0; f < plan->field_count; f++) {
        const struct plan_field *field = &plan->fields[f];
        if (field->kind != FIELD_WEIGHT)
            bytes += plan_nodes_per_element(plan, field) *
                     (field->components * (double)scalar_bytes(plan->precision) +
                      (field->table == TABLE_NONE ? 0 : (double)sizeof(uint32_t)));
    }
    return bytes;
}

double plan_flops(const struct plan *plan)
{
    const double per_slot_value = 4; /* a guess at the qfunctions */
    double per_point = 0;
    for (int s = 0; s < plan->slot_count; s++)
        per_point += per_slot_value * plan->slot_sizes[s];
    for (int f = 0; f < plan->field_count; f++) {
        const struct plan_field *field = &plan->fields[f];
        if (field->kind == FIELD_TENSOR && field->basis)
            per_point += field->components * plan_nodes(plan, field) * plan->dimension *
                         (field->derivative_slot == NO_SLOT ? 1 : plan->dimension);
        else if (field->kind == FIELD_DENSE || field->kind == FIELD_SCATTERED)
            per_point += 2.0 * field->components * field->sizes->nodes *
                         (plan_value_rows(field) + plan_derivative_rows(field));
    }
    return per_point * plan->points_per_element;
}
