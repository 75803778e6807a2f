/* The commands of the split-form terms on stored fluxes. */
#include "codelets/split_form/stored.h"

#define KERNEL(kernel)                                                                             \
    {                                                                                              \
        .cpu = kernel##_cpu, .file = "codelets/split_form/stored_cuda.cu", .name = #kernel         \
    }

static double bytes_of(const struct buffer *buffer)
{
    return buffer ? (double)buffer->bytes : 0;
}

static struct cost cost_of(const struct stored_step *step)
{
    const double fluxes = bytes_of(step->fluxes) / (double)scalar_bytes(step->precision);
    return (struct cost){.bytes = bytes_of(step->fluxes) + bytes_of(step->metrics) +
                                  bytes_of(step->inverse_jacobian) +
                                  (1 + step->add) * bytes_of(step->result),
                         .flops = (step->metrics ? 4 : 2) * fluxes};
}

void stored_add_term(struct commands *commands, const struct stored_step *step)
{
    static const struct builtin kernels[STORED_TERMS] = {
        [STORED_DIVERGENCE] = KERNEL(stored_divergence),
        [STORED_MAPPED_DIVERGENCE] = KERNEL(stored_mapped_divergence),
        [STORED_SURFACE] = KERNEL(stored_surface)};
    const struct stored_arguments a = {.inverse_weight = step->inverse_weight,
                                       .shape = step->shape,
                                       .variables = step->variables,
                                       .add = step->add};
    if (a.shape.count == 0)
        return;
    builtin_add(commands, &kernels[step->term], step->precision,
                (int64_t)a.shape.count * a.shape.nodes, cost_of(step), &a, sizeof a);
    commands_bind(commands, PLACE(a, matrix), step->matrix, 0, ACCESS_READ);
    commands_bind(commands, PLACE(a, fluxes), step->fluxes, 0, ACCESS_READ);
    commands_bind(commands, PLACE(a, metrics), step->metrics, 0, ACCESS_READ);
    commands_bind(commands, PLACE(a, inverse_jacobian), step->inverse_jacobian, 0, ACCESS_READ);
    commands_bind(commands, PLACE(a, result), step->result, 0,
                  step->add ? ACCESS_UPDATE : ACCESS_WRITE);
}
