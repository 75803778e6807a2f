/* A form's lowest eigenpairs. */
#include "form/solvers.h"
#include "solver/probe.h"

static void show_eigen(void *data, int64_t iteration, int converged, double residual)
{
    (void)converged;
    const elstar_solve_options *options = data;
    if (options->monitor)
        options->monitor(options->data, iteration, residual);
}

/* A solver moves to a stronger preconditioner only in a solve. So this makes a trial solve, whose
 * load is the image of a smooth vector, and so is in the range even of a singular stiffness. */
static elstar_status train(struct solvers *self, elstar_operator *mass, elstar_vector *free)
{
    struct linear *stiffness = self->latest;
    SCOPED_OBJECT elstar_map *first = NULL;
    SCOPED_OBJECT elstar_vector *x = NULL, *b = NULL;
    TRY(linear_preconditioner(stiffness, &first));
    if (linear_method(stiffness) != ELSTAR_METHOD_MULTIGRID || stiffness->pace > 0)
        return ELSTAR_OK;
    TRY(vector_new(free->layout, &x));
    TRY(vector_new(free->layout, &b));
    TRY(elstar_operator_apply(mass, free, b));
    TRY(elstar_map_apply(first, b, x));
    TRY(elstar_operator_apply(stiffness->jacobian->op, x, b));
    TRY(elstar_vector_fill(x, 0));
    object_release(TAKE(first));
    int64_t iterations = 0;
    stiffness->options.monitor = NULL;
    const elstar_status status = linear_solve(stiffness, b, x, 1e-8, &iterations);
    return linear_failure_is_numerical(status) ? ELSTAR_OK : status;
}

/* A Jacobian alone says nothing of the functions' requirements. */
static elstar_status check_requirements(struct equations *equations, elstar_vector *u)
{
    SCOPED_OBJECT elstar_vector *r = NULL;
    if (!equations->has_requirements)
        return ELSTAR_OK;
    TRY(vector_new(equations->form->layout, &r));
    return equations_evaluate(equations, u, NULL, r);
}

/* The parameters' values may give a symmetry that the functions do not, as a material's matrix
 * does. */
static elstar_status check_symmetry(const struct linear *linear, elstar_map *map, const char *name)
{
    bool is_symmetric = linear->is_symmetric;
    if (!is_symmetric)
        TRY(probe_symmetry(map, &is_symmetric));
    REQUIRE(is_symmetric, "eigenpairs need a symmetric form, and this one's %s is not", name);
    return ELSTAR_OK;
}

/* 1 at the entries that are not constrained, and have a term. Those of other cells have rows of
 * zeros in both operators. */
static elstar_status find_free(elstar_operator *stiffness, elstar_operator *mass,
                               elstar_vector *free)
{
    elstar_layout *layout = free->layout;
    SCOPED_OBJECT elstar_vector *random = NULL, *zeros = NULL;
    SCOPED double *forces = NULL, *entries = NULL;
    TRY_TOGETHER(layout->runtime->team, ALLOCATE(forces, layout->length));
    TRY_TOGETHER(layout->runtime->team, ALLOCATE(entries, layout->length));
    TRY(vector_new(layout, &random));
    TRY(elstar_vector_create(layout, &zeros));
    TRY(vector_randomize(random, 0));
    TRY(elstar_operator_apply(stiffness, random, free));
    TRY_TOGETHER(layout->runtime->team, elstar_vector_read(free, layout->length, forces));
    TRY(elstar_operator_apply(mass, random, free));
    TRY_TOGETHER(layout->runtime->team, elstar_vector_read(free, layout->length, entries));
    for (int64_t i = 0; i < layout->length; i++)
        entries[i] = entries[i] != 0 || forces[i] != 0;
    TRY(elstar_vector_write(free, layout->length, entries));
    return operator_copy_constrained(stiffness, zeros, free);
}

elstar_status elstar_form_eigenpairs(elstar_form *form, const elstar_solve_options *options,
                                     elstar_vector *u, int count, double *values,
                                     elstar_vector *const *vectors, elstar_solve_result *result)
{
    REQUIRE_GIVEN(form);
    REQUIRE_GIVEN(values);
    SOLVING(form);
    struct solvers *self = NULL;
    TRY(solvers_begin(form, options, __func__, BY_RATE, &self));
    struct linear *mass = self->latest;
    TRY(solvers_begin(form, options, __func__, BY_VALUE, &self));
    struct linear *stiffness = self->latest;
    TRY(check_requirements(self->equations, u));
    TRY(linear_set_state(mass, u, NULL, 0));
    TRY(linear_set_state(stiffness, u, NULL, 0));
    SCOPED_OBJECT elstar_vector *free = NULL;
    SCOPED_OBJECT elstar_map *k = NULL, *m = NULL, *preconditioner = NULL;
    TRY(vector_new(form->layout, &free));
    TRY(elstar_map_from_operator(stiffness->jacobian->op, &k));
    TRY(elstar_map_from_operator(mass->jacobian->op, &m));
    TRY(check_symmetry(mass, m, "mass"));
    TRY(check_symmetry(stiffness, k, "Jacobian"));
    TRY(find_free(stiffness->jacobian->op, mass->jacobian->op, free));
    TRY(train(self, mass->jacobian->op, free));
    TRY(linear_preconditioner(stiffness, &preconditioner));
    /* An eigenvalue's error is about the square of the residual. */
    const elstar_eigen_options eigen = {.size = sizeof eigen,
                                        .stiffness = k,
                                        .mass = m,
                                        .preconditioner = preconditioner,
                                        .free = free,
                                        .count = count,
                                        .tolerance = sqrt(self->options.tolerance) / 10,
                                        .max_iterations = self->options.max_iterations,
                                        .monitor = show_eigen,
                                        .data = &self->options};
    elstar_eigen_result done = {.size = sizeof done};
    const elstar_status status = elstar_eigen_solve(&eigen, values, vectors, &done);
    return solvers_finish(
        self, status,
        (elstar_solve_result){.iterations = done.iterations, .residual = done.residual}, result);
}
