/* The launch shape of a fused CUDA kernel in the dense or the scattered form. */
#include "codelets/fused/fused_shape.h"
#include "exec/runtime.h"

static int arrays_of(const struct plan_field *field)
{
    return field->components * (plan_value_rows(field) + plan_derivative_rows(field));
}

static int shapes_of(const struct plan *plan, const struct plan_field *field)
{
    return plan->dimension * field->basis->nodes * (field->derivative_slot == NO_SLOT ? 1 : 2);
}

/* What a thread holds for each element of its run. Sinks take over the sources' registers. */
static int held_scalars(const struct plan *plan)
{
    int held[2] = {0, 0}, shapes = 0;
    for (int f = 0; f < plan->field_count; f++) {
        const struct plan_field *field = &plan->fields[f];
        if (field->kind == FIELD_DENSE || field->kind == FIELD_SCATTERED)
            held[f >= plan->source_count] += arrays_of(field);
        if (field->kind == FIELD_SCATTERED)
            shapes = MAX(shapes, shapes_of(plan, field));
    }
    return MAX(held[0], held[1]) + shapes;
}

int fused_flat_run(const struct plan *plan)
{
    enum { LONGEST = 4, REGISTERS = 80 };
    const int words = (int)scalar_bytes(plan->precision) / 4;
    int run = plan->form == FORM_DENSE ? LONGEST : 1;
    while (run > 1 && run * words * held_scalars(plan) > REGISTERS)
        run /= 2;
    return run;
}

/* One element's scalars in shared memory. An odd number keeps neighbouring runs in other banks. */
static int64_t part_of(const struct plan *plan, int f)
{
    const struct plan_field *field = &plan->fields[f];
    if (field->kind != FIELD_DENSE && field->kind != FIELD_SCATTERED)
        return 0;
    if (f < plan->source_count)
        return (int64_t)field->components * field->sizes->nodes | 1;
    const int per_point = field->kind == FIELD_DENSE
                              ? arrays_of(field)
                              : (shapes_of(plan, field) + arrays_of(field)) | 1;
    return (int64_t)per_point * plan->points_per_element | 1;
}

/* The share of a stage's threads that have work, when each run has `items` for them. */
static double filling(int runs, int items, int threads)
{
    return (double)runs * items / (double)(divide_up((int64_t)runs * items, threads) * threads);
}

/* The fewest runs that keep the threads about as busy as any number does, at the points and in the
 * sums that follow, which are as much work. */
static int choose_runs(const struct plan *plan, int threads, int most_runs)
{
    const int points = plan->points_per_element;
    int sums = points, best = 1;
    for (int f = plan->source_count; f < plan->field_count; f++)
        if (plan->fields[f].kind == FIELD_DENSE)
            sums = plan->fields[f].sizes->nodes;
        else if (plan->fields[f].kind == FIELD_SCATTERED)
            sums = plan->fields[f].sizes->nodes / plan->fields[f].basis->nodes;
    double least = 0;
    for (int runs = 1; runs <= MIN(most_runs, threads); runs++) {
        const double cost = 1 / filling(runs, points, threads) + 1 / filling(runs, sums, threads);
        if (runs == 1 || cost < 0.95 * least) {
            least = cost;
            best = runs;
        }
    }
    return best;
}

elstar_status fused_flat_shape(const struct plan *plan, const struct cuda_card *card,
                               struct fused_variant variant, struct fused_shape *shape)
{
    const int bytes = (int)scalar_bytes(plan->precision);
    int64_t element_bytes = 0;
    for (int f = 0; f < plan->field_count; f++)
        element_bytes += part_of(plan, f) * bytes;
    TRY(fused_check_fit(element_bytes, card));
    const int64_t most_elements = fused_most_elements(element_bytes, card);
    shape->run = variant.run;
    while (shape->run > 1 && shape->run > most_elements)
        shape->run /= 2;
    const int runs = choose_runs(plan, variant.most_threads, (int)(most_elements / shape->run));
    shape->elements = runs * shape->run;
    shape->threads = variant.most_threads;
    shape->fetch = variant.fetch ? FETCH_TO_CACHE : FETCH_AT_USE;
    for (int f = 0; f < plan->field_count; f++) {
        shape->fields[f].place = shape->shared_bytes / bytes;
        shape->fields[f].stride = (int)part_of(plan, f) * shape->run;
        shape->shared_bytes += runs * shape->fields[f].stride * bytes;
    }
    fused_choose_occupancy(plan, card, variant.spare_registers, shape->run * held_scalars(plan),
                           shape);
    return ELSTAR_OK;
}
