/* A study's solves and eigenpairs, with the figures that the report gives of them. */
#include "common/nodes.h"
#include "common/program.h"
#include "common/study.h"

#include <stdlib.h>

elstar_vector *study_load(const study *self, elstar_form *form, elstar_vector *given)
{
    elstar_vector *load = nodes_create_vector(self->precise);
    check(elstar_form_residual(form, NULL, NULL, load));
    check(elstar_vector_axpby(-1, given, -1, load));
    return load;
}

static elstar_form_info describe(elstar_form *form)
{
    elstar_form_info info = {.size = sizeof info};
    check(elstar_form_describe(form, &info));
    return info;
}

static void prepare_jacobian(study *self, elstar_form *form, elstar_operator *op)
{
    self->graph = run_prepare(&self->chosen->run, op);
    self->storage = describe(form).storage;
}

/* The solver finds the solution less the Dirichlet values, so that the reported residual does not
 * depend on the coefficients' units. */
void study_solve_linear(study *self, elstar_form *scaled, double stiffness, double size,
                        elstar_vector *load, elstar_vector *u)
{
    progress("preparing the operator");
    nodes_scale(load, 1 / (stiffness * size));
    elstar_vector *b = nodes_copy_to(self->space, load);
    elstar_vector_destroy(load);
    elstar_operator *op = NULL;
    check(elstar_form_jacobian(scaled, NULL, NULL, 0, &op));
    /* It comes first, so that the operator's kernel is compiled beside the preconditioner's. */
    elstar_solver *solver =
        solver_create(&self->chosen->solver, &self->chosen->run, op, self->space);
    prepare_jacobian(self, scaled, op);
    nodes_scale(u, 1 / size);
    elstar_vector *x = nodes_copy_to(self->space, u);
    check(elstar_operator_lift(op, x, b));
    check(elstar_vector_axpby(-1, x, 1, b));
    check(elstar_vector_fill(x, 0));
    self->solver =
        solver_run(&self->chosen->solver, &self->chosen->run, self->runtime, solver, b, x);
    check(elstar_vector_axpby(size, x, size, u));
    elstar_vector_destroy(x);
    elstar_vector_destroy(b);
    elstar_operator_destroy(op);
}

void study_begin_solve(study *self, elstar_form *form, elstar_vector *u, double shift,
                       attempt *solve)
{
    if (!self->graph) {
        elstar_operator *op = NULL;
        check(elstar_form_jacobian(form, u, NULL, shift, &op));
        prepare_jacobian(self, form, op);
        elstar_operator_destroy(op);
    }
    *solve = (attempt){.result = {.size = sizeof solve->result},
                       .bytes_moved = run_statistics(self->runtime).bytes_moved,
                       .began = seconds_now()};
    solve->options = solver_options(&self->chosen->solver, &solve->multigrid);
    if (self->solver.began == 0) {
        run_record(&self->chosen->run, self->runtime);
        self->solver.began = solve->began;
    }
}

void study_end_solve(study *self, elstar_form *form, const attempt *solve)
{
    solver_result *all = &self->solver;
    check(elstar_runtime_wait(self->runtime));
    all->seconds += seconds_since(solve->began);
    all->bytes_moved += run_statistics(self->runtime).bytes_moved - solve->bytes_moved;
    all->iterations += solve->result.iterations;
    all->residual = solve->result.residual;
    self->newton_iterations += solve->result.newton_iterations;
    self->steps += solve->result.steps;
    self->rejected_steps += solve->result.rejected_steps;
    const elstar_form_info info = describe(form);
    all->method = solve->result.method;
    if (info.solver && all->method != ELSTAR_METHOD_DIRECT)
        solver_describe(info.solver, all);
}

modes study_find_modes(study *self, elstar_form *form, elstar_vector *u, int count,
                       const char *flag)
{
    modes found = {.count = count, .values = allocate(count, sizeof(double))};
    if (count == 0)
        return found;
    const elstar_space_info space = nodes_describe(self->precise);
    const int64_t free_count = space.total_length - space.total_constrained_count;
    if (count > free_count)
        fail(
            "%s asks for %d, but the problem has only %d free unknowns; raise --refine or --degree",
            flag, count, (int)free_count);
    progress("finding the modes");
    if (self->chosen->output_path)
        found.shapes = allocate(count, sizeof(elstar_vector *));
    for (int i = 0; found.shapes && i < count; i++)
        found.shapes[i] = nodes_create_vector(self->precise);
    attempt solve;
    study_begin_solve(self, form, u, 0, &solve);
    solve.options.max_iterations = self->chosen->solver.max_iterations; /* or LOBPCG's default */
    if (elstar_form_eigenpairs(form, &solve.options, u, count, found.values, found.shapes,
                               &solve.result) != ELSTAR_OK)
        fail("%s: %s", flag, elstar_error_message());
    study_end_solve(self, form, &solve);
    return found;
}

void study_modes_destroy(modes *found)
{
    for (int i = 0; found->shapes && i < found->count; i++)
        elstar_vector_destroy(found->shapes[i]);
    free((void *)found->shapes);
    free(found->values);
}
