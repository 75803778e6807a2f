/* An operator's summed matrix in PETSc, in a KSP solve on any number of ranks. It takes PETSc's
 * options, such as -pc_type bjacobi or -ksp_monitor. */
#include <petscksp.h>
#include <stdlib.h>

#include "embedding/membrane.h"

static PetscErrorCode to_petsc(elstar_status status)
{
    PetscCheck(status == ELSTAR_OK, PETSC_COMM_SELF, PETSC_ERR_LIB, "%s", elstar_error_message());
    return 0;
}

/* PETSc copies the arrays. `numbers` gets the row of each entry of this rank's vectors. */
static PetscErrorCode assemble(const problem *membrane, Mat *A, IS *numbers)
{
    elstar_csr *csr;
    elstar_csr_info info = {.size = sizeof info};
    PetscFunctionBeginUser;
    PetscCall(to_petsc(elstar_operator_assemble(membrane->op, sizeof(PetscInt), &csr)));
    PetscCall(to_petsc(elstar_csr_describe(csr, &info)));
    const PetscInt own = (PetscInt)info.row_count, total = (PetscInt)info.total_rows;
    PetscCall(MatCreateMPIAIJWithArrays(PETSC_COMM_WORLD, own, own, total, total, info.starts,
                                        info.columns, info.values, A));
    PetscCall(ISCreateGeneral(PETSC_COMM_SELF, membrane->node_count, info.numbers,
                              PETSC_COPY_VALUES, numbers));
    elstar_csr_destroy(csr);
    PetscFunctionReturn(0);
}

/* The right-hand side that holds the membrane's edge at 1. */
static PetscErrorCode lift(const problem *membrane, double *values)
{
    elstar_vector *held, *right_side;
    PetscFunctionBeginUser;
    PetscCall(to_petsc(elstar_vector_create(membrane->layout, &held)));
    PetscCall(to_petsc(elstar_vector_create(membrane->layout, &right_side)));
    PetscCall(to_petsc(elstar_vector_fill(held, 1)));
    PetscCall(to_petsc(elstar_operator_lift(membrane->op, held, right_side)));
    PetscCall(to_petsc(elstar_vector_read(right_side, membrane->node_count, values)));
    elstar_vector_destroy(right_side);
    elstar_vector_destroy(held);
    PetscFunctionReturn(0);
}

static PetscErrorCode solve(Mat A, Vec b, Vec u)
{
    KSP ksp;
    PC pc;
    PetscFunctionBeginUser;
    PetscCall(KSPCreate(PETSC_COMM_WORLD, &ksp));
    PetscCall(KSPSetOperators(ksp, A, A));
    PetscCall(KSPSetType(ksp, KSPCG));
    PetscCall(KSPGetPC(ksp, &pc));
    PetscCall(PCSetType(pc, PCGAMG));
    PetscCall(KSPSetTolerances(ksp, 1e-13, 0, 1e4, NODES));
    PetscCall(KSPSetErrorIfNotConverged(ksp, PETSC_TRUE));
    PetscCall(KSPSetFromOptions(ksp));
    PetscCall(KSPSolve(ksp, b, u));
    PetscCall(KSPDestroy(&ksp));
    PetscFunctionReturn(0);
}

/* `values` is in Elstar's numbering, and holds first the right-hand side and then the solution. */
static PetscErrorCode solve_in_place(const problem *membrane, double *values)
{
    Mat A;
    IS numbers;
    Vec u, b, local;
    VecScatter to_local;
    PetscFunctionBeginUser;
    PetscCall(assemble(membrane, &A, &numbers));
    PetscCall(MatCreateVecs(A, &u, &b));
    PetscCall(VecCreateSeqWithArray(PETSC_COMM_SELF, 1, membrane->node_count, values, &local));
    PetscCall(VecScatterCreate(u, numbers, local, NULL, &to_local));

    /* Ranks that share a node all have its whole value, so it is inserted and not added. */
    PetscCall(VecScatterBegin(to_local, local, b, INSERT_VALUES, SCATTER_REVERSE));
    PetscCall(VecScatterEnd(to_local, local, b, INSERT_VALUES, SCATTER_REVERSE));
    PetscCall(solve(A, b, u));
    PetscCall(VecScatterBegin(to_local, u, local, INSERT_VALUES, SCATTER_FORWARD));
    PetscCall(VecScatterEnd(to_local, u, local, INSERT_VALUES, SCATTER_FORWARD));

    PetscCall(VecScatterDestroy(&to_local));
    PetscCall(VecDestroy(&local));
    PetscCall(VecDestroy(&b));
    PetscCall(VecDestroy(&u));
    PetscCall(ISDestroy(&numbers));
    PetscCall(MatDestroy(&A));
    PetscFunctionReturn(0);
}

int main(int argc, char **argv)
{
    elstar_team *team;
    elstar_runtime *runtime;
    PETSC_MPI_THREAD_REQUIRED = MPI_THREAD_MULTIPLE; /* StarPU sends from a thread of its own */
    PetscCall(PetscInitialize(&argc, &argv, NULL, NULL));
    PetscCall(to_petsc(elstar_team_create(&team)));
    PetscCall(to_petsc(
        elstar_runtime_create(ELSTAR_OPTIONS(elstar_runtime_options, .team = team), &runtime)));
    problem *membrane = problem_create_shared(runtime, team, 2, 0);

    double values[NODES];
    PetscCall(lift(membrane, values));
    PetscCall(solve_in_place(membrane, values));
    const bool solved = problem_is_solved_by(membrane, values);

    problem_destroy(membrane);
    elstar_runtime_destroy(runtime);
    elstar_team_destroy(team);
    PetscCall(PetscFinalize());
    return solved ? EXIT_SUCCESS : EXIT_FAILURE;
}
