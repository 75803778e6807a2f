/* A program that knows nothing of StarPU, with its own arrays and its own solver. */
#include <stdlib.h>

#include "embedding/membrane.h"

/* y = A x, with Elstar's whole part in it. */
static void multiply(const problem *membrane, double *x, double *y)
{
    elstar_vector *input, *output;
    check(elstar_vector_borrow(membrane->layout, x, &input));
    check(elstar_vector_borrow(membrane->layout, y, &output));
    check(elstar_operator_apply(membrane->op, input, output));
    check(elstar_vector_give_back(output));
    check(elstar_vector_give_back(input));
}

static double dot(const double *x, const double *y)
{
    double sum = 0;
    for (int i = 0; i < NODES; i++)
        sum += x[i] * y[i];
    return sum;
}

/* y = alpha x + beta y */
static void update(double alpha, const double *x, double beta, double *y)
{
    for (int i = 0; i < NODES; i++)
        y[i] = alpha * x[i] + beta * y[i];
}

/* Conjugate gradients from u = 0. `r` is the right-hand side, and becomes the residual. */
static void solve(const problem *membrane, double *r, double *u)
{
    static double p[NODES], q[NODES];
    double squared = dot(r, r), beta = 0;
    const double goal = 1e-26 * squared;
    for (int iteration = 0; iteration < NODES && squared > goal; iteration++) {
        update(1, r, beta, p);
        multiply(membrane, p, q);
        const double alpha = squared / dot(p, q), previous = squared;
        update(alpha, p, 1, u);
        update(-alpha, q, 1, r);
        squared = dot(r, r);
        beta = squared / previous;
    }
}

int main(void)
{
    static double b[NODES], u[NODES];
    elstar_runtime *runtime;
    check(elstar_runtime_create(NULL, &runtime));
    problem *membrane = problem_create(runtime, 2, 0);

    elstar_vector *held, *right_side;
    check(elstar_vector_create(membrane->layout, &held));
    check(elstar_vector_fill(held, 1));
    check(elstar_vector_borrow(membrane->layout, b, &right_side));
    check(elstar_operator_lift(membrane->op, held, right_side));
    check(elstar_vector_give_back(right_side));
    elstar_vector_destroy(held);

    solve(membrane, b, u);
    const bool solved = problem_is_solved_by(membrane, u);
    problem_destroy(membrane);
    elstar_runtime_destroy(runtime);
    return solved ? EXIT_SUCCESS : EXIT_FAILURE;
}
