/* Two threads of a program share a runtime, and each builds and solves a problem of its own. */
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

#include "embedding/membrane.h"

typedef struct job {
    elstar_runtime *runtime;
    double k, u[NODES];
    bool solved;
} job;

static void *solve(void *argument)
{
    job *self = argument;
    problem *membrane = problem_create(self->runtime, self->k, 3);
    elstar_vector *u, *b;
    check(elstar_vector_create(membrane->layout, &u));
    check(elstar_vector_create(membrane->layout, &b));
    check(elstar_vector_fill(u, 1));
    check(elstar_operator_lift(membrane->op, u, b));
    check(elstar_cg_solve(ELSTAR_OPTIONS(elstar_cg_options, .op = membrane->op, .tolerance = 1e-13),
                          b, u, NULL));
    check(elstar_vector_read(u, NODES, self->u));
    self->solved = problem_is_solved_by(membrane, self->u);
    elstar_vector_destroy(b);
    elstar_vector_destroy(u);
    problem_destroy(membrane);
    return NULL;
}

int main(void)
{
    elstar_runtime *runtime;
    check(elstar_runtime_create(NULL, &runtime));
    job first = {.runtime = runtime, .k = 1}, second = {.runtime = runtime, .k = 2};
    pthread_t other;
    if (pthread_create(&other, NULL, solve, &second) != 0) {
        fputs("cannot start a thread\n", stderr);
        return EXIT_FAILURE;
    }
    solve(&first);
    pthread_join(other, NULL);
    elstar_runtime_destroy(runtime);
    return first.solved && second.solved ? EXIT_SUCCESS : EXIT_FAILURE;
}
