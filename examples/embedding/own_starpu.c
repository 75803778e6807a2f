/* A program that owns StarPU. Its tasks set u, Elstar's compute A u, and its own take u · A u.
 * Only the handles order the three. */
#include <elstar/starpu.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "embedding/membrane.h"

enum { BATCHES = 4 };

typedef struct batch {
    const problem *membrane;
    int64_t length, owned, entries[NODES];
    double energy;
} batch;

static double *values_of(void *buffer)
{
    return (double *)STARPU_VECTOR_GET_PTR(buffer);
}

/* u = x, at the copies of other batches' nodes too. */
static void set_slope(void *buffers[], void *argument)
{
    const batch *self = argument;
    for (int64_t i = 0; i < self->length; i++)
        values_of(buffers[0])[i] = self->membrane->points[self->entries[i]][0];
}

/* Over the owned nodes, so that each counts once. */
static void sum_energy(void *buffers[], void *argument)
{
    batch *self = argument;
    for (int64_t i = 0; i < self->owned; i++)
        self->energy += values_of(buffers[0])[i] * values_of(buffers[1])[i];
}

static struct starpu_codelet slope = {.cpu_funcs = {set_slope}, .nbuffers = 1, .modes = {STARPU_W}};
static struct starpu_codelet energy = {
    .cpu_funcs = {sum_energy}, .nbuffers = 2, .modes = {STARPU_R, STARPU_R}};

static void submit(struct starpu_codelet *codelet, batch *batches, elstar_vector *const *vectors)
{
    for (int b = 0; b < BATCHES; b++) {
        struct starpu_task *task = starpu_task_create();
        task->cl = codelet;
        task->cl_arg = &batches[b];
        for (int i = 0; i < codelet->nbuffers; i++)
            check(elstar_vector_handle(vectors[i], b, codelet->modes[i], &task->handles[i]));
        if (starpu_task_submit(task) != 0) {
            fputs("StarPU has no CPU worker\n", stderr);
            exit(EXIT_FAILURE);
        }
    }
}

int main(void)
{
    if (starpu_init(NULL) != 0) {
        fputs("StarPU did not start\n", stderr);
        return EXIT_FAILURE;
    }
    const double k = 2;
    static batch batches[BATCHES];
    elstar_runtime *runtime;
    elstar_vector *u, *force;
    check(elstar_runtime_create(NULL, &runtime));
    problem *membrane = problem_create(runtime, k, BATCHES);
    check(elstar_vector_create(membrane->layout, &u));
    check(elstar_vector_create(membrane->layout, &force));
    for (int b = 0; b < BATCHES; b++) {
        batches[b].membrane = membrane;
        check(elstar_layout_describe_batch(membrane->layout, b, &batches[b].length,
                                           &batches[b].owned, batches[b].entries));
    }

    submit(&slope, batches, (elstar_vector *[]){u});
    check(elstar_operator_apply(membrane->op, u, force));
    submit(&energy, batches, (elstar_vector *[]){u, force});
    starpu_task_wait_for_all();

    const double exact = 1 + k * k / 3; /* the integral of |∇u|² + k²u² */
    double total = 0;
    for (int b = 0; b < BATCHES; b++)
        total += batches[b].energy;
    printf("energy %.12f, exact %.12f\n", total, exact);

    elstar_vector_destroy(force);
    elstar_vector_destroy(u);
    problem_destroy(membrane);
    elstar_runtime_destroy(runtime);
    starpu_shutdown();
    return fabs(total - exact) < 1e-11 ? EXIT_SUCCESS : EXIT_FAILURE;
}
