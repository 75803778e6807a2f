/* A program solves with a Krylov method of its own, which is in own_cg.c. */
#include <stdlib.h>

#include "embedding/membrane.h"
#include "embedding/own_cg.h"

int main(void)
{
    static double values[NODES];
    elstar_runtime *runtime;
    check(elstar_runtime_create(NULL, &runtime));
    problem *membrane = problem_create(runtime, 1, 3);
    elstar_map *a;
    elstar_vector *u, *b;
    check(elstar_map_from_operator(membrane->op, &a));
    check(elstar_vector_create(membrane->layout, &u));
    check(elstar_vector_create(membrane->layout, &b));
    check(elstar_vector_fill(u, 1));
    check(elstar_operator_lift(membrane->op, u, b));
    check(own_cg(runtime, a, b, 1e-13, 2000, u));
    check(elstar_vector_read(u, NODES, values));
    const bool solved = problem_is_solved_by(membrane, values);
    elstar_vector_destroy(b);
    elstar_vector_destroy(u);
    elstar_map_destroy(a);
    problem_destroy(membrane);
    elstar_runtime_destroy(runtime);
    return solved ? EXIT_SUCCESS : EXIT_FAILURE;
}
