/* The benchmark's figures, as rows of a table and as keys of a report. */
#include "bench/results.h"

#include "common/program.h"
#include "common/solver.h"

#include <inttypes.h>
#include <math.h>

enum { DIGITS = 4 };

static const double giga = 1e9;

static double rate(const result *figures, double seconds)
{
    return (double)figures->dofs / seconds;
}

static double apply_ratio(const result *figures)
{
    return figures->stored_peer.seconds.apply_seconds / figures->seconds.apply_seconds;
}

static double cg_ratio(const result *figures)
{
    return figures->stored_peer.seconds.iteration_seconds / figures->seconds.iteration_seconds;
}

static double setup_applications(const result *figures)
{
    return figures->setup_seconds / figures->seconds.apply_seconds;
}

static void print_solve_heading(FILE *stream)
{
    fprintf(stream, "Times are in seconds.\n");
    fprintf(stream, "%-4s %2s %-10s %8s %10s %-14s %10s %8s %8s %8s\n", "", "p", "geometry",
            "epsilon", "dofs", "preconditioner", "iterations", "residual", "set-up", "solve");
}

void results_print_heading(FILE *stream, const options *chosen)
{
    progress_end();
    if (chosen->solves) {
        print_solve_heading(stream);
        return;
    }
    fprintf(stream, "Speeds are in GDoF/s, and set-up is in applications.\n");
    fprintf(stream, "%-4s %-10s %2s %-10s %-6s %10s %8s %8s %8s %8s", "", "elements", "p",
            "geometry", "type", "dofs", "apply", "GB/s", "CG", "set-up");
    if (chosen->peers.count > 0)
        fprintf(stream, " %8s %8s %8s %8s %8s  %s", "peer", "ratio", "peer CG", "ratio", "recomp.",
                "resource");
    fputc('\n', stream);
}

static void print_figure(FILE *stream, double value)
{
    if (isnan(value))
        fprintf(stream, " %8s", "-");
    else if (value >= 1000)
        fprintf(stream, " %8.0f", value);
    else
        fprintf(stream, " %8.3g", value);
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
    fprintf(stream, "%-4s %-10s %2d %-10s %-6s %10" PRId64, spec->problem->name,
            element_names[spec->elements], spec->degree, geometry_names[spec->recomputed],
            precision_names[spec->precision], figures->dofs);
    print_figure(stream, rate(figures, figures->seconds.apply_seconds) / giga);
    print_figure(stream, (double)figures->traffic_bytes / figures->seconds.apply_seconds / giga);
    print_figure(stream, rate(figures, figures->seconds.iteration_seconds) / giga);
    print_figure(stream, setup_applications(figures));
    const peer_result *peer = &figures->stored_peer;
    if (peer->resource) {
        print_figure(stream, rate(figures, peer->seconds.apply_seconds) / giga);
        print_figure(stream, apply_ratio(figures));
        print_figure(stream, rate(figures, peer->seconds.iteration_seconds) / giga);
        print_figure(stream, cg_ratio(figures));
        print_figure(stream, rate(figures, figures->recomputing_peer.seconds.apply_seconds) / giga);
        fprintf(stream, "  %s", peer->resource);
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

static void report_rate(report *out, const char *key, const result *figures, double seconds)
{
    report_real(out, key, rate(figures, seconds), DIGITS);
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

static void report_operator(report *out, const result *figures)
{
    report_rate(out, "apply_dofs_per_second", figures, figures->seconds.apply_seconds);
    report_rate(out, "cg_dofs_per_second", figures, figures->seconds.iteration_seconds);
    report_real(out, "bytes_per_second",
                (double)figures->traffic_bytes / figures->seconds.apply_seconds, DIGITS);
    report_real(out, "bytes_moved", figures->bytes_moved, DIGITS);
    report_real(out, "setup_applications", setup_applications(figures), DIGITS);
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
    report_real(out, "solve_seconds", solve->seconds, DIGITS);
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
    report_real(out, "mesh_seconds", figures->mesh_seconds, DIGITS);
    report_real(out, "setup_seconds", figures->setup_seconds, DIGITS);
    report_integer(out, "setup_compilations", figures->setup_compilations);
    report_real(out, "peak_host_bytes", figures->peak_host_bytes, DIGITS);
    report_peers(out, figures);
}

static double geometric_mean(int count, const result *all, double (*ratio)(const result *))
{
    double sum = 0;
    for (int i = 0; i < count; i++)
        sum += log(ratio(&all[i]));
    return exp(sum / count);
}

void results_report_means(report *out, int count, const result *all)
{
    const double cg = geometric_mean(count, all, cg_ratio);
    report_real(out, "mean_apply_ratio", geometric_mean(count, all, apply_ratio), DIGITS);
    if (!isnan(cg))
        report_real(out, "mean_cg_ratio", cg, DIGITS);
}
