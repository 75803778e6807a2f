/* An operator as a PETSc shell matrix, in a KSP solve in one process. It takes PETSc's options,
 * such as -ksp_type gmres or -ksp_monitor. */
#include <petscksp.h>
#include <stdlib.h>

#include "embedding/membrane.h"

static PetscErrorCode to_petsc(elstar_status status)
{
    PetscCheck(status == ELSTAR_OK, PETSC_COMM_SELF, PETSC_ERR_LIB, "%s", elstar_error_message());
    return 0;
}

/* Both arrays go back to PETSc, also after a failure. Elstar does not write to an input. */
static elstar_status apply(const problem *membrane, const double *x, double *y)
{
    elstar_vector *input = NULL, *output = NULL;
    elstar_status status = elstar_vector_borrow(membrane->layout, (double *)x, &input);
    if (status == ELSTAR_OK)
        status = elstar_vector_borrow(membrane->layout, y, &output);
    if (status == ELSTAR_OK)
        status = elstar_operator_apply(membrane->op, input, output);
    const elstar_status written = output ? elstar_vector_give_back(output) : ELSTAR_OK;
    const elstar_status read = input ? elstar_vector_give_back(input) : ELSTAR_OK;
    return status != ELSTAR_OK ? status : written != ELSTAR_OK ? written : read;
}

static PetscErrorCode multiply(Mat A, Vec x, Vec y)
{
    problem *membrane;
    const PetscScalar *from;
    PetscScalar *to;
    PetscFunctionBeginUser;
    PetscCall(MatShellGetContext(A, &membrane));
    PetscCall(VecGetArrayRead(x, &from));
    PetscCall(VecGetArrayWrite(y, &to));
    const elstar_status status = apply(membrane, from, to);
    PetscCall(VecRestoreArrayWrite(y, &to));
    PetscCall(VecRestoreArrayRead(x, &from));
    PetscCall(to_petsc(status));
    PetscFunctionReturn(0);
}

static PetscErrorCode copy_out(elstar_vector *from, Vec to)
{
    PetscScalar *values;
    PetscFunctionBeginUser;
    PetscCall(VecGetArrayWrite(to, &values));
    const elstar_status status = elstar_vector_read(from, NODES, values);
    PetscCall(VecRestoreArrayWrite(to, &values));
    PetscCall(to_petsc(status));
    PetscFunctionReturn(0);
}

/* For Jacobi's preconditioner. */
static PetscErrorCode get_diagonal(Mat A, Vec d)
{
    problem *membrane;
    elstar_vector *diagonal;
    PetscFunctionBeginUser;
    PetscCall(MatShellGetContext(A, &membrane));
    PetscCall(to_petsc(elstar_vector_create(membrane->layout, &diagonal)));
    PetscCall(to_petsc(elstar_operator_diagonal(membrane->op, diagonal)));
    PetscCall(copy_out(diagonal, d));
    elstar_vector_destroy(diagonal);
    PetscFunctionReturn(0);
}

/* The right-hand side that holds the membrane's edge at 1. */
static PetscErrorCode lift(const problem *membrane, Vec b)
{
    elstar_vector *held, *right_side;
    PetscFunctionBeginUser;
    PetscCall(to_petsc(elstar_vector_create(membrane->layout, &held)));
    PetscCall(to_petsc(elstar_vector_create(membrane->layout, &right_side)));
    PetscCall(to_petsc(elstar_vector_fill(held, 1)));
    PetscCall(to_petsc(elstar_operator_lift(membrane->op, held, right_side)));
    PetscCall(copy_out(right_side, b));
    elstar_vector_destroy(right_side);
    elstar_vector_destroy(held);
    PetscFunctionReturn(0);
}

static PetscErrorCode solve(Mat A, Vec b, Vec u)
{
    KSP ksp;
    PC pc;
    PetscFunctionBeginUser;
    PetscCall(KSPCreate(PETSC_COMM_SELF, &ksp));
    PetscCall(KSPSetOperators(ksp, A, A));
    PetscCall(KSPSetType(ksp, KSPCG));
    PetscCall(KSPGetPC(ksp, &pc));
    PetscCall(PCSetType(pc, PCJACOBI));
    PetscCall(KSPSetTolerances(ksp, 1e-13, 0, 1e4, NODES));
    PetscCall(KSPSetErrorIfNotConverged(ksp, PETSC_TRUE));
    PetscCall(KSPSetFromOptions(ksp));
    PetscCall(KSPSolve(ksp, b, u));
    PetscCall(KSPDestroy(&ksp));
    PetscFunctionReturn(0);
}

int main(int argc, char **argv)
{
    elstar_runtime *runtime;
    PetscCall(PetscInitialize(&argc, &argv, NULL, NULL));
    PetscCall(to_petsc(elstar_runtime_create(NULL, &runtime)));
    problem *membrane = problem_create(runtime, 2, 0);

    Mat A;
    PetscCall(MatCreateShell(PETSC_COMM_SELF, NODES, NODES, NODES, NODES, membrane, &A));
    PetscCall(MatShellSetOperation(A, MATOP_MULT, (void (*)(void))multiply));
    PetscCall(MatShellSetOperation(A, MATOP_GET_DIAGONAL, (void (*)(void))get_diagonal));

    Vec u, b;
    const PetscScalar *solution;
    PetscCall(MatCreateVecs(A, &u, &b));
    PetscCall(lift(membrane, b));
    PetscCall(solve(A, b, u));
    PetscCall(VecGetArrayRead(u, &solution));
    const bool solved = problem_is_solved_by(membrane, solution);
    PetscCall(VecRestoreArrayRead(u, &solution));

    PetscCall(VecDestroy(&b));
    PetscCall(VecDestroy(&u));
    PetscCall(MatDestroy(&A));
    problem_destroy(membrane);
    elstar_runtime_destroy(runtime);
    PetscCall(PetscFinalize());
    return solved ? EXIT_SUCCESS : EXIT_FAILURE;
}
