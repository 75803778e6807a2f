/* The sizes and costs that follow from a plan. */
#include "plan/plan.h"

#include "base/memory.h"
#include "runtime/runtime.h"

void plan_clear(struct plan *plan)
{
    for (int i = 0; i < plan->call_count; i++)
        free(plan->calls[i].slots);
    free(plan->calls);
    free(plan->fields);
    free(plan->slot_sizes);
    *plan = (struct plan){0};
}

int plan_nodes(const struct plan *plan, const struct plan_field *field)
{
    return field->basis ? field->basis->nodes : plan->points;
}

int plan_nodes_per_element(const struct plan *plan, const struct plan_field *field)
{
    return field->basis ? integer_power(field->basis->nodes, plan->dimension)
                        : plan->points_per_element;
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
                         (field->gradient_slot == NO_SLOT ? 1 : plan->dimension);
    }
    return per_point * plan->points_per_element;
}
