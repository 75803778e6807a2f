/* The sparse matrix. libCEED promises a list of entries that add up, in no particular order, so
 * the pattern and the values are both in Elstar's. */
#include "operator.h"

struct pattern {
    CeedSize count;
    CeedInt *rows, *columns; /* from malloc(), as the program frees them */
};

static void pattern_clear(struct pattern *pattern)
{
    free(pattern->rows);
    free(pattern->columns);
}

#define SCOPED_PATTERN __attribute__((cleanup(pattern_clear)))

static int own_pattern(const struct translation *translation, struct pattern *pattern)
{
    elstar_matrix_info info = {.size = sizeof info};
    SCOPED int64_t *rows = NULL, *columns = NULL;
    FAIL_UNLESS(translation, "its matrix can no longer be given in the order of its pattern");
    if (translation->made)
        TRY_ELSTAR(elstar_operator_describe_matrix(translation->made, &info));
    TRY_ALLOCATE(rows, info.entry_count);
    TRY_ALLOCATE(columns, info.entry_count);
    if (translation->made)
        TRY_ELSTAR(
            elstar_operator_matrix_pattern(translation->made, info.entry_count, rows, columns));
    pattern->count = info.entry_count;
    TRY_ALLOCATE(pattern->rows, info.entry_count);
    TRY_ALLOCATE(pattern->columns, info.entry_count);
    for (int64_t i = 0; i < info.entry_count; i++) {
        pattern->rows[i] = (CeedInt)rows[i];
        pattern->columns[i] = (CeedInt)columns[i];
    }
    return 0;
}

static int pattern_on_elstar(struct operator_data *self, const void *arguments)
{
    TRY(own_pattern(self->translation, *(struct pattern *const *)arguments));
    self->own_order = true;
    return 0;
}

static int pattern_on_libceed(struct operator_data *self, CeedOperator fallback,
                              const void *arguments)
{
    struct pattern *pattern = *(struct pattern *const *)arguments;
    return self->own_order ? own_pattern(self->translation, pattern)
                           : CeedOperatorLinearAssembleSymbolic(fallback, &pattern->count,
                                                                &pattern->rows, &pattern->columns);
}

int operator_matrix_pattern(CeedOperator op, CeedSize *count, CeedInt **rows, CeedInt **columns)
{
    static const struct call call = {.on_elstar = pattern_on_elstar,
                                     .on_libceed = pattern_on_libceed};
    SCOPED_PATTERN struct pattern pattern = {0};
    TRY(operator_call(op, &call, &(struct pattern *){&pattern}));
    *count = pattern.count;
    *rows = pattern.rows;
    *columns = pattern.columns;
    pattern.rows = pattern.columns = NULL;
    return 0;
}

static int values_on_elstar(struct operator_data *self, const void *arguments)
{
    CeedVector values = *(const CeedVector *)arguments;
    elstar_operator *made = self->translation->made;
    elstar_matrix_info info = {.size = sizeof info};
    SCOPED_LOAN struct loan loan = {0};
    if (!made)
        return CeedVectorSetValue(values, 0);
    TRY_ELSTAR(elstar_operator_describe_matrix(made, &info));
    TRY(loan_begin(self->plugin, values, OVERWRITE, info.layout, &loan));
    TRY_ELSTAR(elstar_operator_matrix_values(made, loan.vector));
    TRY(loan_end(&loan));
    self->own_order = true;
    return 0;
}

struct entry {
    CeedInt row, column;
    CeedSize place;
};

static int compare_entries(const void *left, const void *right)
{
    const struct entry *a = left, *b = right;
    return a->row != b->row ? (a->row > b->row) - (a->row < b->row)
                            : (a->column > b->column) - (a->column < b->column);
}

/* Adds each of libCEED's entries to one of ours in the same row and column. Those that we lack
 * couple different points of a field without a basis, and are zero. */
static int reorder(const struct pattern *theirs, CeedVector from, const struct pattern *ours,
                   CeedVector to)
{
    SCOPED struct entry *entries = NULL;
    const double *given = NULL;
    double *values = NULL;
    CeedSize length = 0;
    TRY(check_length(to, ours->count, &length));
    TRY_ALLOCATE(entries, ours->count);
    for (CeedSize i = 0; i < ours->count; i++)
        entries[i] = (struct entry){ours->rows[i], ours->columns[i], i};
    qsort(entries, (size_t)ours->count, sizeof *entries, compare_entries);
    TRY(CeedVectorSetValue(to, 0));
    TRY(CeedVectorGetArray(to, CEED_MEM_HOST, &values));
    TRY(CeedVectorGetArrayRead(from, CEED_MEM_HOST, &given));
    for (CeedSize i = 0; i < theirs->count; i++) {
        const struct entry *found =
            bsearch(&(struct entry){theirs->rows[i], theirs->columns[i], 0}, entries,
                    (size_t)ours->count, sizeof *entries, compare_entries);
        if (found)
            values[found->place] += given[i];
    }
    TRY(CeedVectorRestoreArrayRead(from, &given));
    return CeedVectorRestoreArray(to, &values);
}

/* An operator can be handed back after the program has taken its pattern. */
static int values_on_libceed(struct operator_data *self, CeedOperator fallback,
                             const void *arguments)
{
    CeedVector values = *(const CeedVector *)arguments, unordered = NULL;
    SCOPED_PATTERN struct pattern ours = {0}, theirs = {0};
    if (!self->own_order)
        return CeedOperatorLinearAssemble(fallback, values);
    TRY(own_pattern(self->translation, &ours));
    TRY(CeedOperatorLinearAssembleSymbolic(fallback, &theirs.count, &theirs.rows, &theirs.columns));
    TRY(CeedVectorCreate(self->plugin->ceed, theirs.count, &unordered));
    int result = CeedOperatorLinearAssemble(fallback, unordered);
    if (result == 0)
        result = reorder(&theirs, unordered, &ours, values);
    CeedVectorDestroy(&unordered);
    return result;
}

int operator_matrix_values(CeedOperator op, CeedVector values)
{
    static const struct call call = {.on_elstar = values_on_elstar,
                                     .on_libceed = values_on_libceed};
    return operator_call(op, &call, &values);
}
