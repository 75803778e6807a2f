/* Sets up, checks and times one case, beside its peers. */
#include "bench/measure.h"

#include "bench/form.h"
#include "bench/peer.h"
#include "common/memory.h"
#include "common/mesh_flags.h"
#include "common/nodes.h"
#include "common/program.h"

#include <math.h>
#include <stdlib.h>

/* CG must not converge while it is timed, which it would soon on a small problem. */
enum { MOST_ITERATIONS = 60, DOFS_PER_ITERATION = 100 };

static const double apply_tolerance = 1e-10;
static const double residual_tolerance = 1e-6;

/* What the peers are given, and what they must give back. */
typedef struct trial {
    peer_input input;
    const double *product; /**< A b */
    double residual;       /**< after BASE_ITERATIONS, or NaN without CG */
} trial;

static double relative_difference(int64_t length, const double *actual, const double *expected)
{
    double difference = 0;
    double size = 0;
    for (int64_t i = 0; i < length; i++) {
        if (isnan(actual[i] - expected[i]))
            return NAN;
        difference = fmax(difference, fabs(actual[i] - expected[i]));
        size = fmax(size, fabs(expected[i]));
    }
    return difference / size;
}

static double require_agreement(const trial *task, const char *resource, peer *other)
{
    const workload *work = task->input.work;
    const contestant rival = peer_contestant(other);
    double *product = peer_read_product(other);
    const double difference = relative_difference(work->space_info.length, product, task->product);
    free(product);
    if (!(difference <= apply_tolerance))
        fail("%s at degree %d: Elstar and %s differ by %.3g, relatively", work->spec.problem->name,
             work->spec.degree, resource, difference);
    if (rival.iterate && !isnan(task->residual)) {
        const double residual = rival.iterate(rival.state, BASE_ITERATIONS);
        if (!(fabs(residual - task->residual) <= residual_tolerance * task->residual))
            fail("%s at degree %d: CG leaves a residual of %.10g in Elstar, but %.10g in %s",
                 work->spec.problem->name, work->spec.degree, task->residual, residual, resource);
    }
    return difference;
}

/* Checks each resource, and keeps the one whose application is fastest. */
static peer *choose_peer(const options *chosen, const trial *task, bool recomputed,
                         peer_result *figures)
{
    const schedule brief = {.seconds = chosen->seconds / 2, .rounds = 3};
    peer *best = NULL;
    double best_seconds = INFINITY;
    for (int i = 0; i < chosen->peers.count; i++) {
        const char *resource = chosen->peers.items[i];
        progress("setting up %s", resource);
        peer *next = peer_create(resource, &task->input, recomputed);
        const double difference = require_agreement(task, resource, next);
        const double seconds =
            chosen->peers.count > 1 ? timing_of_apply(peer_contestant(next), brief).value : 0;
        if (seconds >= best_seconds) {
            peer_destroy(next);
            continue;
        }
        peer_destroy(best);
        best = next;
        best_seconds = seconds;
        figures->resource = resource;
        figures->difference = difference;
    }
    return best;
}

/* The peer always runs with stored factors, and recomputes them too where Elstar does. */
static int create_peers(const options *chosen, workload *work, double residual, result *figures,
                        peer *peers[2])
{
    if (chosen->peers.count == 0)
        return 0;
    check(elstar_operator_apply(work->op, work->b, work->x));
    double *b = nodes_read(work->b);
    double *product = nodes_read(work->x);
    int64_t *cells = nodes_of_cells(work->space, &work->mesh_info);
    geometry_nodes geometry = geometry_nodes_create(work);
    const trial task = {.input = {.work = work, .cells = cells, .geometry = &geometry, .b = b},
                        .product = product,
                        .residual = residual};
    timing_let_settle();
    int count = 0;
    peers[count++] = choose_peer(chosen, &task, false, &figures->stored_peer);
    if (work->spec.recomputed)
        peers[count++] = choose_peer(chosen, &task, true, &figures->recomputing_peer);
    geometry_nodes_destroy(&geometry);
    free(cells);
    free(product);
    free(b);
    return count;
}

static contestant enter_form(const workload *work, form_rival *rival, form_result *figures)
{
    progress("setting up %s", work->spec.problem->physics->form);
    *rival = form_rival_create(work);
    figures->graph = rival->work.graph;
    figures->difference = form_rival_check(rival, work);
    contestant entered = workload_contestant(&rival->work);
    entered.iterate = NULL;
    return entered;
}

static void time_against_rivals(const options *chosen, workload *work, schedule plan,
                                double residual, result *figures)
{
    peer *peers[2] = {NULL, NULL};
    form_rival form = {0};
    const int peer_count = create_peers(chosen, work, residual, figures, peers);
    contestant contestants[4] = {workload_contestant(work)};
    timing seconds[4];
    int count = 1;
    for (int i = 0; i < peer_count; i++)
        contestants[count++] = peer_contestant(peers[i]);
    if (chosen->form)
        contestants[count++] = enter_form(work, &form, &figures->form);
    progress("timing %s at degree %d", work->spec.problem->name, work->spec.degree);
    timing_compare(count, contestants, plan, seconds);
    const timing none = {figure_exact(NAN), figure_exact(NAN)};
    figures->seconds = seconds[0];
    figures->stored_peer.seconds = peer_count > 0 ? seconds[1] : none;
    figures->recomputing_peer.seconds = peer_count > 1 ? seconds[2] : none;
    figures->form.apply_seconds = (chosen->form ? seconds[count - 1] : none).apply_seconds;
    form_rival_destroy(&form);
    for (int i = 0; i < peer_count; i++)
        peer_destroy(peers[i]);
}

static int64_t bytes_moved_by_solve(workload *work, int iterations)
{
    const contestant own = workload_contestant(work);
    const int64_t before = run_statistics(work->runtime).bytes_moved;
    own.iterate(own.state, iterations);
    return run_statistics(work->runtime).bytes_moved - before;
}

/* Where the scheduler moves data as it likes, the shorter solve may move more. That gives NaN. */
static double bytes_moved_per_iteration(workload *work, int most_iterations)
{
    const int more = most_iterations < BASE_ITERATIONS ? most_iterations : BASE_ITERATIONS;
    const int64_t base = bytes_moved_by_solve(work, BASE_ITERATIONS);
    const int64_t added = bytes_moved_by_solve(work, BASE_ITERATIONS + more) - base;
    return added >= 0 ? (double)added / more : NAN;
}

static void record_solve(workload *work, bool with_cg)
{
    const contestant own = workload_contestant(work);
    run_record(work->run, work->runtime);
    if (with_cg)
        own.iterate(own.state, BASE_ITERATIONS);
    else
        own.apply(own.state, BASE_ITERATIONS);
    run_write_record(work->run, work->runtime);
}

static elstar_mesh *create_mesh(const options *chosen, const bench_case *spec)
{
    if (!chosen->mesh_path)
        return workload_box(spec);
    return mesh_flags_load(&(mesh_flags){
        .path = chosen->mesh_path, .refinements = chosen->refinements, .no_periodic = true});
}

static void describe(const workload *work, result *figures)
{
    elstar_layout_info layout = {.size = sizeof layout};
    check(elstar_layout_describe(work->space_info.layout, &layout));
    figures->cells = work->mesh_info.total_cell_count;
    figures->points_per_cell = work->points_per_cell;
    figures->dofs = work->space_info.total_length;
    figures->batches = (int)ranks_total(layout.batch_count);
    figures->exchange_bytes = ranks_total(layout.exchange_bytes);
    figures->graph = work->graph;
    figures->traffic_bytes = workload_traffic(work);
    figures->footprint_bytes = workload_footprint(work);
    figures->first_setup_seconds = work->setup_seconds;
}

static void measure_operator(const options *chosen, workload *work, memory_mark mark, bool record,
                             result *figures)
{
    const int64_t iterations = chosen->no_cg ? 0 : figures->dofs / DOFS_PER_ITERATION;
    const schedule plan = {.seconds = chosen->seconds,
                           .rounds = chosen->rounds,
                           .most_iterations =
                               iterations < MOST_ITERATIONS ? (int)iterations : MOST_ITERATIONS};
    const bool with_cg = plan.most_iterations > 0;
    const contestant own = workload_contestant(work);
    const double residual = with_cg ? own.iterate(own.state, BASE_ITERATIONS) : NAN;
    figures->peak_host_bytes = ranks_max(memory_peak_since(mark));

    figures->checked = verify(work, !chosen->mesh_path);
    time_against_rivals(chosen, work, plan, residual, figures);
    if (with_cg)
        figures->bytes_moved = bytes_moved_per_iteration(work, plan.most_iterations);
    if (record)
        record_solve(work, with_cg);
}

static void measure_solves(const options *chosen, workload *work, memory_mark mark, bool record,
                           result *figures)
{
    const int64_t compilations = run_statistics(work->runtime).compilations;
    figures->solve = solves_begin(work);
    figures->first_setup_seconds += figures->solve.setup_seconds;
    figures->setup_compilations += run_statistics(work->runtime).compilations - compilations;
    figures->peak_host_bytes = ranks_max(memory_peak_since(mark));
    figures->checked = verify(work, true);
    figures->solve.seconds =
        solves_time(work, (schedule){.seconds = chosen->seconds, .rounds = chosen->rounds});
    if (record)
        solves_record(work);
}

/* The first set-up is one of the rounds, unless it had to compile and there are to be more. */
static void time_setups(const options *chosen, const run_flags *run, elstar_runtime *runtime,
                        double first_mesh_seconds, result *figures)
{
    double *meshes = allocate(chosen->rounds, sizeof *meshes);
    double *setups = allocate(chosen->rounds, sizeof *setups);
    const bool keeps_first = chosen->rounds == 1 || figures->setup_compilations == 0;
    meshes[0] = first_mesh_seconds;
    setups[0] = figures->first_setup_seconds;
    for (int round = keeps_first ? 1 : 0; round < chosen->rounds; round++) {
        const double began = seconds_now();
        elstar_mesh *mesh = create_mesh(chosen, &figures->spec);
        meshes[round] = seconds_since(began);
        workload work = workload_create(&figures->spec, run, runtime, mesh);
        setups[round] = work.setup_seconds +
                        (work.spec.problem->solved ? solves_begin(&work).setup_seconds : 0);
        workload_destroy(&work);
        elstar_mesh_destroy(mesh);
    }
    figures->mesh_seconds = figure_of_rounds(chosen->rounds, meshes);
    figures->setup_seconds = figure_of_rounds(chosen->rounds, setups);
    free(setups);
    free(meshes);
}

result measure(const options *chosen, const bench_case *spec, elstar_runtime *runtime, bool record)
{
    result figures = {.spec = *spec, .bytes_moved = NAN};
    const memory_mark mark = memory_mark_now();
    const int64_t compilations = run_statistics(runtime).compilations;
    const double began = seconds_now();
    elstar_mesh *mesh = create_mesh(chosen, spec);
    const double mesh_seconds = seconds_since(began);
    progress("setting up %s at degree %d", spec->problem->name, spec->degree);
    run_flags run = chosen->run;
    run.precision = spec->precision;
    workload work = workload_create(spec, &run, runtime, mesh);
    figures.setup_compilations = run_statistics(runtime).compilations - compilations;
    describe(&work, &figures);

    if (spec->problem->solved)
        measure_solves(chosen, &work, mark, record, &figures);
    else
        measure_operator(chosen, &work, mark, record, &figures);
    workload_destroy(&work);
    elstar_mesh_destroy(mesh);
    time_setups(chosen, &run, runtime, mesh_seconds, &figures);
    return figures;
}
