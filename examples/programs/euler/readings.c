/* What --force and --probe ask for. */
#include "euler/readings.h"

#include "common/program.h"

#include <stdlib.h>
#include <string.h>

int readings_count(const model *flow)
{
    return flow->posed->force_count * flow->info.dimension +
           flow->posed->probe_count * flow->info.variables;
}

elstar_dg_measurements readings_ask(const model *flow)
{
    const problem *posed = flow->posed;
    const int64_t variables = flow->info.variables;
    elstar_dg_measurements asked = {.size = sizeof asked, .probes = flow->probes};
    if (posed->force_count > 0)
        asked.boundary_fluxes = allocate(posed->group_count * variables, sizeof(double));
    if (flow->probes)
        asked.probe_values = allocate(posed->probe_count * variables, sizeof(double));
    return asked;
}

void readings_release(const elstar_dg_measurements *asked)
{
    free(asked->boundary_fluxes);
    free(asked->probe_values);
}

/* The density, the velocity and the pressure. */
static void make_primitive(const model *flow, const double *u, double *values)
{
    const int d = flow->info.dimension;
    double internal = u[d + 1];
    values[0] = u[0];
    for (int axis = 1; axis <= d; axis++) {
        values[axis] = u[axis] / u[0];
        internal -= u[0] * values[axis] * values[axis] / 2;
    }
    values[d + 1] = internal * (flow->posed->gamma - 1);
}

/* A force is the momentum that leaves the gas. */
double *readings_from(const model *flow, const elstar_dg_measurements *taken)
{
    const problem *posed = flow->posed;
    const int d = flow->info.dimension, variables = flow->info.variables;
    const int force_values = posed->force_count * d;
    double *readings = allocate(readings_count(flow) + 1, sizeof *readings);
    for (int i = 0; taken->boundary_fluxes && i < force_values; i++) {
        const int group = problem_find_group(posed, posed->forces[i / d]);
        readings[i] = taken->boundary_fluxes[group * variables + 1 + i % d];
    }
    for (int i = 0; taken->probe_values && i < posed->probe_count * variables; i += variables)
        make_primitive(flow, &taken->probe_values[i], &readings[force_values + i]);
    return readings;
}

double *readings_take(const model *flow)
{
    const elstar_dg_measurements asked = readings_ask(flow);
    check(elstar_dg_measure(flow->dg, &asked, flow->clock.time, flow->u));
    double *readings = readings_from(flow, &asked);
    readings_release(&asked);
    return readings;
}

/* A spreadsheet would split some names, and evaluate others. */
static void write_force_name(const char *group, char axis, FILE *stream)
{
    const char *quote = strpbrk(group, ",;\"\t") ? "\"" : "";
    fprintf(stream, ",%s%s", quote, strchr("=+-@", group[strspn(group, " \t")]) ? "'" : "");
    for (const char *at = group; *at; at++) {
        if (*at == '"')
            fputc('"', stream);
        fputc(strchr("\r\n", *at) ? '_' : *at, stream);
    }
    fprintf(stream, "_force_%c%s", axis, quote);
}

void readings_write_names(const model *flow, FILE *stream)
{
    const int d = flow->info.dimension;
    for (int i = 0; i < flow->posed->force_count * d; i++)
        write_force_name(flow->posed->forces[i / d], "xyz"[i % d], stream);
    for (int number = 1; number <= flow->posed->probe_count; number++) {
        fprintf(stream, ",probe%d_density", number);
        for (int axis = 0; axis < d; axis++)
            fprintf(stream, ",probe%d_velocity_%c", number, "xyz"[axis]);
        fprintf(stream, ",probe%d_pressure", number);
    }
}

static void report_vector(report *out, const char *key, int count, const double *values)
{
    report_begin_array(out, key);
    for (int i = 0; i < count; i++)
        report_real(out, NULL, values[i], 8);
    report_end(out);
}

void readings_report(const model *flow, const double *readings, report *out)
{
    const problem *posed = flow->posed;
    const int d = flow->info.dimension;
    if (posed->force_count > 0) {
        report_begin_object(out, "forces");
        for (int i = 0; i < posed->force_count; i++, readings += d)
            report_vector(out, posed->forces[i], d, readings);
        report_end(out);
    }
    if (posed->probe_count == 0)
        return;
    report_begin_array(out, "probes");
    for (int i = 0; i < posed->probe_count; i++, readings += flow->info.variables) {
        report_begin_object(out, NULL);
        report_vector(out, "point", d, posed->probes[i].values);
        report_real(out, "density", readings[0], 8);
        report_vector(out, "velocity", d, readings + 1);
        report_real(out, "pressure", readings[d + 1], 8);
        report_end(out);
    }
    report_end(out);
}
