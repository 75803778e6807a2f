/* What elstar-poisson and elstar-elasticity do alike. */
#include "common/study.h"

#include "common/files.h"
#include "common/nodes.h"
#include "common/program.h"

#include <math.h>
#include <stdlib.h>

enum { DEFAULT_DEGREE = 4 };

/* Multigrid's count also stands for its coarse levels. */
enum { JACOBI_VECTORS = 8, MULTIGRID_VECTORS = 16 };

static void take_probe(study_flags *chosen, flags *line)
{
    list parts;
    parse_list(line->name, flag_text(line), ',', &parts);
    if (parts.count > 3)
        fail_usage("--probe has at most 3 coordinates");
    chosen->probes = reallocate(chosen->probes, chosen->probe_count + 1, sizeof *chosen->probes);
    probe_flag *own = &chosen->probes[chosen->probe_count++];
    for (own->count = 0; own->count < parts.count; own->count++)
        own->point[own->count] = parse_real(line->name, parts.items[own->count]);
}

void study_flags_take(study_flags *chosen, flags *line)
{
    if (flag_is(line, "--output"))
        chosen->output_path = flag_text(line);
    else if (flag_is(line, "--probe"))
        take_probe(chosen, line);
    else if (!mesh_flags_take(&chosen->mesh, line) && !solver_flags_take(&chosen->solver, line) &&
             !run_flags_take(&chosen->run, line))
        flag_unknown(line);
}

void study_flags_widen(study_flags *chosen)
{
    if (chosen->run.precision != ELSTAR_SINGLE)
        return;
    warning("this kind of problem is solved in double precision, so --precision single serves only "
            "multigrid's cycle");
    chosen->run.precision = ELSTAR_DOUBLE;
    chosen->solver.cycle_precision = ELSTAR_CYCLE_SINGLE;
}

study study_begin(const study_flags *chosen)
{
    study self = {
        .chosen = chosen, .began = seconds_now(), .mesh_info = {.size = sizeof(elstar_mesh_info)}};
    const named_file files[] = {
        {"--mesh", chosen->mesh.path, FILE_INPUT, NULL},
        {"--output", chosen->output_path, chosen->writes_series ? FILE_SERIES : FILE_OUTPUT, NULL}};
    files_check(&chosen->run, COUNT(files), files);
    mesh_flags_check(&chosen->mesh);
    run_start_early(&chosen->run);
    self.mesh = mesh_flags_load(&chosen->mesh);
    check(elstar_mesh_describe(self.mesh, &self.mesh_info));
    self.runtime = run_start(&chosen->run);
    return self;
}

/* A point may have more coordinates than a flat mesh has axes, if it lies in the mesh's plane. */
static void find_probes(study *self)
{
    const int axes = self->mesh_info.axes, count = self->chosen->probe_count;
    double *points = allocate(count, (size_t)axes * sizeof *points);
    for (int i = 0; i < count; i++) {
        const probe_flag *own = &self->chosen->probes[i];
        if (own->count < axes)
            fail_usage("--probe needs %d coordinates on this mesh, not %d", axes, own->count);
        for (int axis = 0; axis < own->count; axis++) {
            const double place = self->mesh_info.place[axis];
            if (axis < axes)
                points[i * axes + axis] = own->point[axis];
            else if (fabs(own->point[axis] - place) > 1e-9 * fabs(place))
                fail("--probe: the point %s is outside the mesh, which lies at %c = %.9g",
                     format_point(own->count, own->point), "xyz"[axis], place);
        }
    }
    if (elstar_probe_create(self->mesh, count, points, &self->probe) != ELSTAR_OK)
        fail("--probe: %s", elstar_error_message());
    free(points);
}

/* It expects that the library recomputes the geometry of affine cells, and on a GPU that of all
 * straight-sided ones. */
static int64_t bytes_per_cell(const study *self, int degree, int components, int factors)
{
    const elstar_mesh_info *mesh = &self->mesh_info;
    const solver_flags *solver = &self->chosen->solver;
    const int d = mesh->dimension;
    const bool recomputed =
        solver->geometry ? solver->geometry == ELSTAR_RECOMPUTED
                         : mesh->order == 1 && (run_is_on_gpu(self->runtime) || mesh->affine);
    const int vectors =
        solver->preconditioner == ELSTAR_METHOD_JACOBI ? JACOBI_VECTORS : MULTIGRID_VECTORS;
    const int64_t scalars = tensor_size(degree, d) * vectors * components +
                            tensor_size(mesh->order + 1, d) * d +
                            tensor_size(self->rule.points, d) * (recomputed ? 0 : factors);
    const int64_t per_cube = scalars * run_scalar_bytes(&self->chosen->run) +
                             tensor_size(degree + 1, d) * (int64_t)sizeof(int32_t);
    return (int64_t)((double)per_cube * (nodes_cubes(mesh) / (double)mesh->total_cell_count));
}

void study_discretize(study *self, elstar_component_kind kind, int factors)
{
    const solver_flags *solver = &self->chosen->solver;
    const elstar_mesh_info *mesh = &self->mesh_info;
    const int degree = solver->degree                 ? solver->degree
                       : mesh->order > DEFAULT_DEGREE ? mesh->order
                                                      : DEFAULT_DEGREE;
    self->rule =
        solver->points ? quadrature_of_points(solver->points) : quadrature_default(degree, mesh);
    if (self->rule.points <= degree)
        fail_usage("--points must be above the degree, %d, or the operator is singular", degree);
    if (self->chosen->probe_count > 0)
        find_probes(self);

    progress("numbering the nodes");
    const elstar_space_options options = {
        .size = sizeof options,
        .degree = degree,
        .kind = kind,
        .precision = self->chosen->run.precision,
        .batch_count = self->chosen->run.batch_count,
        .bytes_per_cell =
            bytes_per_cell(self, degree, kind == ELSTAR_VECTOR ? mesh->axes : 1, factors)};
    check(elstar_space_create(self->runtime, self->mesh, &options, &self->space));
    self->space_info = nodes_describe(self->space);
    self->precise = self->space;
    if (options.precision != ELSTAR_DOUBLE)
        check(elstar_space_create(self->runtime, self->mesh,
                                  ELSTAR_OPTIONS(elstar_space_options, .degree = degree,
                                                 .kind = kind, .like = self->space),
                                  &self->precise));
}

int study_end(study *self)
{
    if (self->precise != self->space)
        elstar_space_destroy(self->precise);
    elstar_space_destroy(self->space);
    elstar_probe_destroy(self->probe);
    elstar_runtime_destroy(self->runtime);
    elstar_mesh_destroy(self->mesh);
    free(self->chosen->probes);
    return finish_output();
}

elstar_form_options study_form_options(const study *self, quadrature rule)
{
    return (elstar_form_options){.points = rule.points,
                                 .exactness = rule.exactness,
                                 .storage = self->chosen->solver.geometry};
}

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

/* For the caller to destroy. */
static elstar_operator *prepare_jacobian(study *self, elstar_form *form, elstar_vector *u,
                                         double shift)
{
    elstar_operator *op = NULL;
    check(elstar_form_jacobian(form, u, NULL, shift, &op));
    self->graph = run_prepare(&self->chosen->run, op);
    self->storage = describe(form).storage;
    return op;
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
    elstar_operator *op = prepare_jacobian(self, scaled, NULL, 0);
    nodes_scale(u, 1 / size);
    elstar_vector *x = nodes_copy_to(self->space, u);
    check(elstar_operator_lift(op, x, b));
    check(elstar_vector_axpby(-1, x, 1, b));
    check(elstar_vector_fill(x, 0));
    self->solver =
        solver_run(&self->chosen->solver, &self->chosen->run, self->runtime, op, self->space, b, x);
    check(elstar_vector_axpby(size, x, size, u));
    elstar_vector_destroy(x);
    elstar_vector_destroy(b);
    elstar_operator_destroy(op);
}

void study_begin_solve(study *self, elstar_form *form, elstar_vector *u, double shift,
                       attempt *solve)
{
    if (!self->graph)
        elstar_operator_destroy(prepare_jacobian(self, form, u, shift));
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

void study_write(const study *self, const char *path, int count, const elstar_output_field *fields,
                 const modes *found)
{
    progress("writing the solution");
    const int total = count + found->count;
    elstar_output_field *all = allocate(total, sizeof *all);
    const elstar_output_field **pointers = allocate(total, sizeof(elstar_output_field *));
    char(*names)[24] = allocate(total, sizeof *names);
    for (int i = 0; i < total; i++) {
        snprintf(names[i], sizeof names[i], "mode_%d", i - count + 1);
        all[i] = i < count ? fields[i]
                           : (elstar_output_field){.name = names[i],
                                                   .space = self->precise,
                                                   .vector = found->shapes[i - count]};
        all[i].size = sizeof *all;
        pointers[i] = &all[i];
    }
    check(elstar_mesh_write_vtu(self->mesh, path, total, pointers));
    free(names);
    free((void *)pointers);
    free(all);
}

report study_begin_report(const study *self, double measure)
{
    const elstar_mesh_info *mesh = &self->mesh_info;
    report out = report_begin(self->chosen->run.json);
    if (self->chosen->mesh.path)
        report_text(&out, "mesh", self->chosen->mesh.path);
    report_integer(&out, "dimension", mesh->dimension);
    report_integer(&out, "cells", mesh->total_cell_count);
    report_integer(&out, "degree", self->space_info.degree);
    if (mesh->shape_counts[ELSTAR_SIMPLEX] < mesh->total_cell_count)
        report_integer(&out, "points", self->rule.points);
    if (mesh->shape_counts[ELSTAR_TENSOR] < mesh->total_cell_count)
        report_integer(&out, "exactness", self->rule.exactness);
    report_integer(&out, "dofs", self->space_info.total_length);
    report_real(&out, "measure", measure, 14);
    solver_report_iterations(&out, &self->solver);
    return out;
}

void study_end_report(const study *self, report *out, elstar_vector *u)
{
    double *values = nodes_read(u);
    run_report_solution(out, run_checksum(self->space_info.length, values),
                        self->space_info.partition, self->graph);
    free(values);
    report_text(out, "geometry", geometry_names[self->storage == ELSTAR_RECOMPUTED]);
    run_report(&self->chosen->run, self->runtime, out);
    report_integer(out, "bytes_moved", self->solver.bytes_moved);
    report_real(out, "setup_seconds", self->solver.began - self->began, 3);
    report_real(out, "solve_seconds", self->solver.seconds, 3);
    report_end(out);
}

void study_begin_probe(const study *self, report *out, int probe)
{
    const probe_flag *own = &self->chosen->probes[probe];
    report_begin_object(out, NULL);
    report_reals(out, "point", own->count, own->point, 6);
}
