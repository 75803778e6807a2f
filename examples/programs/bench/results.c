/* The benchmark's figures, as rows of a table and as keys of a report. */
#include "bench/results.h"

#include "common/program.h"
#include "common/solver.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

enum { DIGITS = 4, FIGURE_WIDTH = 14 };

static const double giga = 1e9;

static figure per_second(double amount, figure seconds)
{
    return figure_ratio(figure_exact(amount), seconds);
}

static figure apply_ratio(const result *figures)
{
    return figure_ratio(figures->stored_peer.seconds.apply_seconds, figures->seconds.apply_seconds);
}

static figure cg_ratio(const result *figures)
{
    return figure_ratio(figures->stored_peer.seconds.iteration_seconds,
                        figures->seconds.iteration_seconds);
}

static figure form_ratio(const result *figures)
{
    return figure_ratio(figures->seconds.apply_seconds, figures->form.apply_seconds);
}

static figure setup_applications(const result *figures)
{
    return figure_ratio(figures->setup_seconds, figures->seconds.apply_seconds);
}

/* Each stands over a value, which its spread follows. */
static void print_titles(FILE *stream, const char *const *titles)
{
    for (; *titles; titles++)
        fprintf(stream, " %8s%*s", *titles, FIGURE_WIDTH - 8, "");
}

void results_print_heading(FILE *stream, const options *chosen)
{
    progress_end();
    fprintf(stream, "%s Each is a median, and all rounds lie within its ±.\n",
            chosen->solves ? "Times are in seconds."
                           : "Speeds are in GDoF/s, and set-up is in applications.");
    if (chosen->solves) {
        fprintf(stream, "%-4s %2s %-10s %8s %10s %-14s %10s %8s", "", "p", "geometry", "epsilon",
                "dofs", "preconditioner", "iterations", "residual");
        print_titles(stream, (const char *[]){"set-up", "solve", NULL});
    } else {
        fprintf(stream, "%-11s %-10s %2s %-10s %-6s %10s", "", "elements", "p", "geometry", "type",
                "dofs");
        print_titles(stream, (const char *[]){"apply", "GB/s", "CG", "set-up", NULL});
    }
    if (chosen->form)
        print_titles(stream, (const char *[]){"form", "ratio", NULL});
    if (chosen->peers.count > 0)
        print_titles(stream, (const char *[]){"peer", "ratio", "peer CG", "ratio", "recomp.",
                                              "resource", NULL});
    fputc('\n', stream);
}

static void print_figure(FILE *stream, figure measured)
{
    const double percent = ceil(100 * figure_spread(measured));
    if (isnan(measured.value))
        fprintf(stream, " %8s", "-");
    else if (measured.value >= 1000)
        fprintf(stream, " %8.0f", measured.value);
    else
        fprintf(stream, " %8.3g", measured.value);
    if (isnan(percent))
        fprintf(stream, "%*s", FIGURE_WIDTH - 8, "");
    else
        fprintf(stream, " ±%3.0f%%", percent);
}

static void print_speed(FILE *stream, const result *figures, figure seconds)
{
    print_figure(stream, per_second((double)figures->dofs / giga, seconds));
}

static void print_solve_row(FILE *stream, const result *figures)
{
    const bench_case *spec = &figures->spec;
    const solve_figures *solve = &figures->solve;
    fprintf(stream, "%-4s %2d %-10s %8g %10" PRId64 " %-14s %10" PRId64 " %8.1e",
            spec->problem->name, spec->degree, geometry_names[spec->recomputed], spec->epsilon,
            figures->dofs, preconditioner_names[solve->first.method - ELSTAR_METHOD_JACOBI],
            solve->first.iterations, solve->true_residual);
    print_figure(stream, figures->setup_seconds);
    print_figure(stream, solve->seconds);
}

static void print_operator_row(FILE *stream, const result *figures)
{
    const bench_case *spec = &figures->spec;
    fprintf(stream, "%-11s %-10s %2d %-10s %-6s %10" PRId64, spec->problem->name,
            element_names[spec->elements], spec->degree, geometry_names[spec->recomputed],
            precision_names[spec->precision], figures->dofs);
    print_speed(stream, figures, figures->seconds.apply_seconds);
    print_figure(stream,
                 per_second((double)figures->traffic_bytes / giga, figures->seconds.apply_seconds));
    print_speed(stream, figures, figures->seconds.iteration_seconds);
    print_figure(stream, setup_applications(figures));
    if (figures->form.graph) {
        print_speed(stream, figures, figures->form.apply_seconds);
        print_figure(stream, form_ratio(figures));
    }
    const peer_result *peer = &figures->stored_peer;
    if (peer->resource) {
        print_speed(stream, figures, peer->seconds.apply_seconds);
        print_figure(stream, apply_ratio(figures));
        print_speed(stream, figures, peer->seconds.iteration_seconds);
        print_figure(stream, cg_ratio(figures));
        print_speed(stream, figures, figures->recomputing_peer.seconds.apply_seconds);
        fprintf(stream, " %s", peer->resource);
    }
}

void results_print_row(FILE *stream, const result *figures)
{
    progress_end();
    if (figures->spec.problem->solved)
        print_solve_row(stream, figures);
    else
        print_operator_row(stream, figures);
    fputc('\n', stream);
    fflush(stream);
}

void results_report_figure(report *out, const char *key, figure measured)
{
    char *spread_key = format_text("%s_spread", key);
    report_real(out, key, measured.value, DIGITS);
    report_real(out, spread_key, figure_spread(measured), 2);
    free(spread_key);
}

static void report_rate(report *out, const char *key, const result *figures, figure seconds)
{
    results_report_figure(out, key, per_second((double)figures->dofs, seconds));
}

static void report_peers(report *out, const result *figures)
{
    const peer_result *peer = &figures->stored_peer;
    if (peer->resource) {
        report_text(out, "peer", peer->resource);
        report_real(out, "peer_difference", peer->difference, DIGITS);
        report_rate(out, "peer_apply_dofs_per_second", figures, peer->seconds.apply_seconds);
        report_rate(out, "peer_cg_dofs_per_second", figures, peer->seconds.iteration_seconds);
    }
    peer = &figures->recomputing_peer;
    if (peer->resource) {
        report_text(out, "peer_recomputed", peer->resource);
        report_rate(out, "peer_recomputed_apply_dofs_per_second", figures,
                    peer->seconds.apply_seconds);
    }
}

static void report_form(report *out, const result *figures)
{
    report_text(out, "form", figures->spec.problem->physics->form);
    report_text(out, "form_graph", figures->form.graph);
    report_real(out, "form_difference", figures->form.difference, DIGITS);
    report_rate(out, "form_apply_dofs_per_second", figures, figures->form.apply_seconds);
    results_report_figure(out, "form_ratio", form_ratio(figures));
}

static void report_operator(report *out, const result *figures)
{
    report_rate(out, "apply_dofs_per_second", figures, figures->seconds.apply_seconds);
    report_rate(out, "cg_dofs_per_second", figures, figures->seconds.iteration_seconds);
    results_report_figure(
        out, "bytes_per_second",
        per_second((double)figures->traffic_bytes, figures->seconds.apply_seconds));
    report_real(out, "bytes_moved", figures->bytes_moved, DIGITS);
    results_report_figure(out, "setup_applications", setup_applications(figures));
    report_integer(out, "needed_bytes", figures->footprint_bytes);
}

static void report_solve(report *out, const result *figures)
{
    const solve_figures *solve = &figures->solve;
    report_real(out, "kershaw", figures->spec.epsilon, DIGITS);
    solver_report_iterations(out, &solve->first);
    report_real(out, "true_residual", solve->true_residual, DIGITS);
    report_real(out, "energy", solve->energy, DIGITS);
    report_real(out, "first_solve_seconds", solve->first.seconds, DIGITS);
    results_report_figure(out, "solve_seconds", solve->seconds);
}

void results_report_case(report *out, const result *figures)
{
    report_text(out, "problem", figures->spec.problem->name);
    report_text(out, "elements", element_names[figures->spec.elements]);
    report_integer(out, "points_per_cell", figures->points_per_cell);
    report_integer(out, "degree", figures->spec.degree);
    report_text(out, "geometry", geometry_names[figures->spec.recomputed]);
    report_integer(out, "cells", figures->cells);
    report_integer(out, "dofs", figures->dofs);
    report_real(out, "measure", figures->checked.volume, DIGITS);
    report_real(out, "check_error", figures->checked.error, DIGITS);
    report_integer(out, "batches", figures->batches);
    report_text(out, "graph", figures->graph);
    if (figures->spec.problem->solved)
        report_solve(out, figures);
    else
        report_operator(out, figures);
    report_integer(out, "exchange_bytes", figures->exchange_bytes);
    results_report_figure(out, "mesh_seconds", figures->mesh_seconds);
    results_report_figure(out, "setup_seconds", figures->setup_seconds);
    report_real(out, "first_setup_seconds", figures->first_setup_seconds, DIGITS);
    report_integer(out, "setup_compilations", figures->setup_compilations);
    report_real(out, "peak_host_bytes", figures->peak_host_bytes, DIGITS);
    if (figures->form.graph)
        report_form(out, figures);
    report_peers(out, figures);
}

static figure geometric_mean(int count, const result *all, figure (*ratio)(const result *))
{
    figure mean = figure_exact(1);
    for (int i = 0; i < count; i++) {
        const figure one = ratio(&all[i]);
        mean.value *= pow(one.value, 1.0 / count);
        mean.least *= pow(one.least, 1.0 / count);
        mean.most *= pow(one.most, 1.0 / count);
    }
    return mean;
}

void results_report_means(report *out, int count, const result *all)
{
    const figure cg = geometric_mean(count, all, cg_ratio);
    results_report_figure(out, "mean_apply_ratio", geometric_mean(count, all, apply_ratio));
    if (!isnan(cg.value))
        results_report_figure(out, "mean_cg_ratio", cg);
}
