/* Rough costs of a problem's methods. */
#include "hierarchy/costs.h"

#include <unistd.h>

#include "assembly/summed.h"
#include "sparse/coarsen.h"

static const double gpu_bytes_per_second = 2.5e12, core_bytes_per_second = 1e10;
static const double factor_flops_per_second = 2.5e10, seconds_per_assembled_entry = 20e-9;
static const double seconds_per_ordered_row = 4e-6;

static double bytes_per_second(const elstar_partition *cells)
{
    const struct machine *machine = &cells->runtime->machine;
    const device_set homes = partition_reach(cells);
    const int cores =
        MIN(machine_count_workers(machine, homes & machine->cpus), cells->batch_count);
    return MAX(cores, 1) * core_bytes_per_second +
           __builtin_popcount(homes & machine->gpus) * gpu_bytes_per_second;
}

/* It counts the bytes of stored factors. Recomputing them takes about as long. */
double application_seconds(const struct problem *problem)
{
    const double start_seconds = 15e-6, bytes_per_entry = 160;
    const elstar_space *space = problem->space;
    double seconds = start_seconds + bytes_per_entry * (double)space->layout->length /
                                         bytes_per_second(space->domain->partition);
    team_reduce(problem->op->runtime->team, ELSTAR_REDUCE_MAX, 1, &seconds);
    return seconds;
}

double refinement_seconds(const struct problem *problem)
{
    const double seconds_per_node = 0.5e-6;
    return seconds_per_node * (double)problem->space->total_length /
           team_size(problem->op->runtime->team);
}

/* The sum over all cells of a power of their entries. */
static double sum_over_cells(const struct problem *problem, int degree, int power)
{
    double sum = 0;
    for (int family = 0; family < SHAPE_COUNT; family++) {
        const element_set *cells = problem->space->domain->cells[family];
        if (cells)
            sum += (double)cells->total_count *
                   pow(cell_node_count(cells->shape, degree) * problem->space->components, power);
    }
    return sum;
}

static double count_entries(const struct problem *problem, int degree)
{
    const elstar_space *space = problem->space;
    return (double)space->total_length *
           pow((double)degree / space->numbering->degree, space->domain->mesh->dimension);
}

/* Each column of the elements' matrices takes a staged application. */
double assembly_seconds(const struct problem *problem, int degree)
{
    const double staged_over_fused =
        problem->space->domain->mesh->family == ELSTAR_TENSOR ? 15 : 45;
    const double columns = sum_over_cells(problem, degree, 1) / sum_over_cells(problem, degree, 0);
    return columns * staged_over_fused * application_seconds(problem) *
           count_entries(problem, degree) / (double)problem->space->total_length;
}

/* Each cell's inside is eliminated first. */
static double seconds_for(const struct problem *problem, int degree, double separator_flops)
{
    return seconds_per_ordered_row * count_entries(problem, degree) +
           seconds_per_assembled_entry * sum_over_cells(problem, degree, 2) +
           (separator_flops + sum_over_cells(problem, degree, 3) / 3) / factor_flops_per_second;
}

/* Nested dissection takes about ten times the cube of the first separator. */
double factor_seconds_on_cube(const struct problem *problem, int degree)
{
    const int components = problem->space->components;
    const double separator = components * pow(count_entries(problem, degree) / components,
                                              1 - 1.0 / problem->space->domain->mesh->dimension);
    return seconds_for(problem, degree, 10 * pow(separator, 3));
}

static elstar_status estimate_for_vertices(struct problem *problem, struct vertex_factor *vertices)
{
    elstar_team *team = problem->op->runtime->team;
    elstar_space *space = NULL;
    SCOPED_OBJECT elstar_operator *op = NULL;
    SCOPED_SUMMED struct summed summed = {0};
    SCOPED_SPARSE_LEVEL struct sparse_level spread = {0}, gathered = {0};
    struct prolongation p __attribute__((cleanup(prolongation_clear))) = {0};
    TRY(problem_space(problem, 1, problem->space->precision, &space));
    TRY_TOGETHER(team, operator_rediscretize(problem->op, space, POINTS_FEWEST, &op));
    TRY(summed_create(op, &summed));
    TRY_TOGETHER(team, sparse_level_take(&summed.spread, &summed.matrix, 0, &spread));
    TRY(sparse_level_gather(&spread, &p, &gathered));
    TRY_TOGETHER(team, team_rank(team) == 0 ? factor_estimate(&gathered.matrix, &vertices->cost)
                                            : ELSTAR_OK);
    team_broadcast(team, &vertices->cost, sizeof vertices->cost);
    vertices->vertex_count = (double)spread_total(&gathered.spread);
    vertices->is_known = true;
    return ELSTAR_OK;
}

/* Half of the memory of the first rank's host. */
static double room_bytes(elstar_team *team)
{
    double bytes = (double)sysconf(_SC_PHYS_PAGES) * (double)sysconf(_SC_PAGESIZE) / 2;
    team_broadcast(team, &bytes, sizeof bytes);
    return bytes;
}

elstar_status factor_seconds(struct problem *problem, int degree, double solves, double limit,
                             struct vertex_factor *vertices, double *seconds)
{
    const double bytes_per_assembled_entry = 32;
    const double assembly = assembly_seconds(problem, degree);
    *seconds = INFINITY;
    if (assembly + seconds_for(problem, degree, 0) > limit)
        return ELSTAR_OK;
    if (!vertices->is_known)
        TRY(estimate_for_vertices(problem, vertices));
    const elstar_space *space = problem->space;
    const double nodes_per_vertex =
        (double)space->total_length / space->components / MAX(vertices->vertex_count, 1);
    /* How many times larger a separator is. A thin body has fewer nodes for each vertex. */
    const double growth =
        space->components * MAX(1, nodes_per_vertex / space->numbering->degree) *
        pow((double)degree / space->numbering->degree, space->domain->mesh->dimension - 1);
    const double assembled = sum_over_cells(problem, degree, 2);
    const double bytes =
        sizeof(double) * (vertices->cost.entries * growth * growth + assembled / 2);
    if (bytes + bytes_per_assembled_entry * assembled <= room_bytes(problem->op->runtime->team))
        *seconds = assembly + seconds_for(problem, degree, vertices->cost.flops * pow(growth, 3)) +
                   solves * 2 * bytes / core_bytes_per_second;
    return ELSTAR_OK;
}
