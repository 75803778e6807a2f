/* An operator's matrix in hypre, and conjugate gradients on it with BoomerAMG. */
#include "boomer.h"

#include <HYPRE.h>
#include <HYPRE_parcsr_ls.h>
#include <math.h>
#include <stdlib.h>

#include "common/nodes.h"
#include "common/program.h"

struct boomer {
    elstar_space_info space;
    elstar_csr *csr;
    elstar_csr_info info;
    HYPRE_BigInt first, last; /* of this rank's rows */
    HYPRE_BigInt *rows;       /* and all of their numbers */
    HYPRE_IJMatrix matrix;
    HYPRE_ParCSRMatrix object;
};

typedef struct vector {
    HYPRE_IJVector entries;
    HYPRE_ParVector object;
} vector;

/* hypre gathers its errors in one flag, so one look after several calls sees them all. */
static void check_hypre(const char *task)
{
    if (HYPRE_GetError() != 0)
        fail("hypre gave the error %d while %s", (int)HYPRE_GetError(), task);
}

void boomer_begin(void)
{
    int provided = 0;
    MPI_Init_thread(NULL, NULL, MPI_THREAD_MULTIPLE, &provided);
    HYPRE_Init();
}

void boomer_end(void)
{
    HYPRE_Finalize();
    MPI_Finalize();
}

boomer *boomer_create(elstar_operator *op, const elstar_space *space)
{
    boomer *self = allocate(1, sizeof *self);
    self->space = nodes_describe(space);
    self->info.size = sizeof self->info;
    check(elstar_operator_assemble(op, sizeof(HYPRE_BigInt), &self->csr));
    check(elstar_csr_describe(self->csr, &self->info));
    const HYPRE_Int count = (HYPRE_Int)self->info.row_count;
    const HYPRE_BigInt *starts = self->info.starts;
    self->first = (HYPRE_BigInt)self->info.first_row;
    self->last = self->first + count - 1;
    self->rows = allocate(count, sizeof *self->rows);
    HYPRE_Int *lengths = allocate(count, sizeof *lengths);
    for (HYPRE_Int i = 0; i < count; i++) {
        self->rows[i] = self->first + i;
        lengths[i] = (HYPRE_Int)(starts[i + 1] - starts[i]);
    }
    HYPRE_IJMatrixCreate(MPI_COMM_WORLD, self->first, self->last, self->first, self->last,
                         &self->matrix);
    HYPRE_IJMatrixSetObjectType(self->matrix, HYPRE_PARCSR);
    HYPRE_IJMatrixSetRowSizes(self->matrix, lengths);
    HYPRE_IJMatrixInitialize(self->matrix);
    HYPRE_IJMatrixSetValues(self->matrix, count, lengths, self->rows, self->info.columns,
                            self->info.values);
    HYPRE_IJMatrixAssemble(self->matrix);
    HYPRE_IJMatrixGetObject(self->matrix, (void **)&self->object);
    check_hypre("taking the matrix");
    free(lengths);
    return self;
}

void boomer_destroy(boomer *self)
{
    HYPRE_IJMatrixDestroy(self->matrix);
    elstar_csr_destroy(self->csr);
    free(self->rows);
    free(self);
}

void boomer_fill_roughly(const boomer *self, elstar_vector *x)
{
    const HYPRE_BigInt *numbers = self->info.numbers;
    double *values = allocate(self->space.length, sizeof *values);
    for (int64_t i = 0; i < self->space.length; i++) {
        uint64_t bits = (uint64_t)numbers[i] * UINT64_C(0x9e3779b97f4a7c15);
        bits = (bits ^ (bits >> 32U)) * UINT64_C(6364136223846793005);
        values[i] = (double)(bits >> 11U) * 0x1p-53;
    }
    check(elstar_vector_write(x, self->space.length, values));
    free(values);
}

/* The entries of this rank's rows, for free(). The vector also has nodes that others own. */
static double *read_own_rows(const boomer *self, elstar_vector *x)
{
    const HYPRE_BigInt *numbers = self->info.numbers;
    double *values = nodes_read(x);
    double *own = allocate(self->info.row_count, sizeof *own);
    for (int64_t i = 0; i < self->space.length; i++)
        if (numbers[i] >= self->first && numbers[i] <= self->last)
            own[numbers[i] - self->first] = values[i];
    free(values);
    return own;
}

/* A copy of x, or zero if that is NULL. */
static vector create_vector(const boomer *self, elstar_vector *x)
{
    vector made = {NULL, NULL};
    double *own = x ? read_own_rows(self, x) : allocate(self->info.row_count, sizeof *own);
    HYPRE_IJVectorCreate(MPI_COMM_WORLD, self->first, self->last, &made.entries);
    HYPRE_IJVectorSetObjectType(made.entries, HYPRE_PARCSR);
    HYPRE_IJVectorInitialize(made.entries);
    HYPRE_IJVectorSetValues(made.entries, (HYPRE_Int)self->info.row_count, self->rows, own);
    HYPRE_IJVectorAssemble(made.entries);
    HYPRE_IJVectorGetObject(made.entries, (void **)&made.object);
    check_hypre("taking a vector");
    free(own);
    return made;
}

double boomer_product_error(const boomer *self, elstar_vector *x, elstar_vector *y)
{
    const HYPRE_BigInt *starts = self->info.starts;
    const vector input = create_vector(self, x), output = create_vector(self, y);
    double *differences = allocate(self->info.row_count, sizeof *differences), largest = 0;
    HYPRE_ParCSRMatrixMatvec(1, self->object, input.object, -1, output.object);
    HYPRE_IJVectorGetValues(output.entries, (HYPRE_Int)self->info.row_count, self->rows,
                            differences);
    check_hypre("multiplying");
    for (int64_t row = 0; row < self->info.row_count; row++) {
        double magnitude = 0;
        for (HYPRE_BigInt e = starts[row]; e < starts[row + 1]; e++)
            magnitude += fabs(self->info.values[e]);
        const double error = fabs(differences[row]) / magnitude;
        largest = isnan(error) ? INFINITY : fmax(largest, error);
    }
    free(differences);
    HYPRE_IJVectorDestroy(output.entries);
    HYPRE_IJVectorDestroy(input.entries);
    return ranks_max(largest);
}

/* One V-cycle, which coarsens each component by itself. */
static HYPRE_Solver create_cycle(const boomer *self, double threshold)
{
    HYPRE_Solver cycle = NULL;
    HYPRE_BoomerAMGCreate(&cycle);
    HYPRE_BoomerAMGSetMaxIter(cycle, 1);
    HYPRE_BoomerAMGSetTol(cycle, 0);
    HYPRE_BoomerAMGSetNumFunctions(cycle, self->space.components);
    if (threshold > 0)
        HYPRE_BoomerAMGSetStrongThreshold(cycle, threshold);
    return cycle;
}

int boomer_count_iterations(const boomer *self, boomer_options options, elstar_vector *b)
{
    const vector given = create_vector(self, b), x = create_vector(self, NULL);
    HYPRE_Solver cg = NULL, cycle = create_cycle(self, options.threshold);
    HYPRE_ParCSRPCGCreate(MPI_COMM_WORLD, &cg);
    HYPRE_ParCSRPCGSetTol(cg, options.tolerance);
    HYPRE_ParCSRPCGSetTwoNorm(cg, 1);
    HYPRE_ParCSRPCGSetMaxIter(cg, options.max_iterations);
    HYPRE_ParCSRPCGSetPrecond(cg, HYPRE_BoomerAMGSolve, HYPRE_BoomerAMGSetup, cycle);
    HYPRE_ParCSRPCGSetup(cg, self->object, given.object, x.object);
    check_hypre("making its levels");
    HYPRE_ParCSRPCGSolve(cg, self->object, given.object, x.object);
    HYPRE_ClearError(HYPRE_ERROR_CONV);
    HYPRE_Int iterations = 0, converged = 0;
    HYPRE_PCGGetNumIterations(cg, &iterations);
    HYPRE_PCGGetConverged(cg, &converged);
    check_hypre("solving");
    HYPRE_BoomerAMGDestroy(cycle);
    HYPRE_ParCSRPCGDestroy(cg);
    HYPRE_IJVectorDestroy(x.entries);
    HYPRE_IJVectorDestroy(given.entries);
    return converged ? (int)iterations : -1;
}
