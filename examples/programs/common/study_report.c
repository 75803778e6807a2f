/* A study's output file, and the frame of its report. */
#include "common/nodes.h"
#include "common/program.h"
#include "common/study.h"

#include <stdlib.h>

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
