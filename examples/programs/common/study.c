/* A study's flags, mesh, probes and spaces. */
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
