/* Checks an operator against an identity before it is timed: uᵀMu is |u|² times the volume for a
 * constant u, and uᵀKu is a known density times the volume for a linear one. */
#include "bench/verify.h"

#include "bench/material.h"
#include "common/nodes.h"
#include "common/program.h"

#include <math.h>
#include <stdlib.h>

#define DIMENSION 3
#include "common/geometry.h"

static const double tolerances[] = {[ELSTAR_DOUBLE] = 1e-9, [ELSTAR_SINGLE] = 1e-3};

/* [component][axis] */
static const double slopes[3][3] = {{1, 2, 3}, {-2, 1, 0.5}, {3, -1, 2}};

/* The Lagrange polynomials of the geometry's nodes at the points of a rule. */
typedef struct shape_table {
    int nodes, points;
    double weights[ELSTAR_MAX_POINTS];
    double values[ELSTAR_MAX_POINTS][ELSTAR_MAX_NODES];
    double slopes[ELSTAR_MAX_POINTS][ELSTAR_MAX_NODES];
} shape_table;

static void tabulate(elstar_rule rule, shape_table *table)
{
    double nodes[ELSTAR_MAX_NODES];
    double points[ELSTAR_MAX_POINTS];
    check(elstar_rule_evaluate(ELSTAR_GAUSS_LOBATTO, table->nodes, nodes, NULL));
    check(elstar_rule_evaluate(rule, table->points, points, table->weights));
    for (int q = 0; q < table->points; q++)
        for (int a = 0; a < table->nodes; a++)
            table->values[q][a] =
                nodes_lagrange(table->nodes, nodes, a, points[q], &table->slopes[q][a]);
}

static double determinant_at(const shape_table *table, const double *coordinates,
                             const int64_t *cell, const int q[3])
{
    double jacobian[9] = {0};
    for (int c = 0; c < table->nodes; c++) {
        for (int b = 0; b < table->nodes; b++) {
            for (int a = 0; a < table->nodes; a++) {
                const double *x = &coordinates[3 * *cell++];
                const double gradient[3] = {
                    table->slopes[q[0]][a] * table->values[q[1]][b] * table->values[q[2]][c],
                    table->values[q[0]][a] * table->slopes[q[1]][b] * table->values[q[2]][c],
                    table->values[q[0]][a] * table->values[q[1]][b] * table->slopes[q[2]][c]};
                for (int k = 0; k < 9; k++)
                    jacobian[k] += gradient[k / 3] * x[k % 3];
            }
        }
    }
    double cofactors[3][3];
    return cell_cofactors(jacobian, 1, 0, cofactors);
}

static double volume_on_host(const workload *work, elstar_rule rule, int points)
{
    shape_table table = {.nodes = work->mesh_info.order + 1, .points = points};
    geometry_nodes nodes = geometry_nodes_create(work);
    tabulate(rule, &table);
    const int64_t per_cell = tensor_size(table.nodes, 3);
    long double volume = 0;
    for (int64_t cell = 0; cell < work->mesh_info.cell_count; cell++) {
        for (int k = 0; k < points * points * points; k++) {
            const int q[3] = {k % points, k / points % points, k / points / points};
            volume += table.weights[q[0]] * table.weights[q[1]] * table.weights[q[2]] *
                      determinant_at(&table, nodes.coordinates, &nodes.cells[cell * per_cell], q);
        }
    }
    geometry_nodes_destroy(&nodes);
    return ranks_sum((double)volume);
}

/* Where the operator's rule is exact for the determinant, the smallest exact rule will do. */
static double quadrature_volume(const workload *work, bool is_unit_cube)
{
    const int determinant_degree = 3 * work->mesh_info.order - 1;
    const int exact_degree = 2 * work->points - (work->quadrature == ELSTAR_GAUSS ? 1 : 3);
    if (exact_degree < determinant_degree)
        return volume_on_host(work, work->quadrature, work->points);
    return is_unit_cube ? 1 : volume_on_host(work, ELSTAR_GAUSS, determinant_degree / 2 + 1);
}

static elstar_vector *constant_function(const workload *work)
{
    double *values = allocate(work->space_info.length, sizeof *values);
    for (int64_t i = 0; i < work->space_info.length; i++)
        values[i] = (double)(1 + i % work->spec.problem->components);
    elstar_vector *u = nodes_create_vector(work->space);
    check(elstar_vector_write(u, work->space_info.length, values));
    free(values);
    return u;
}

/* The neo-Hookean energy at F = I + strain + t slopes, where a linear solid has no strain. */
static long double stored_energy(bool deformed, long double t)
{
    long double f[3][3], square = 0, volume = 0;
    for (int i = 0; i < 3; i++)
        for (int j = 0; j < 3; j++) {
            f[i][j] = (i == j) + (deformed ? workload_strain[i][j] : 0.0L) + t * slopes[i][j];
            square += f[i][j] * f[i][j];
        }
    for (int j = 0; j < 3; j++)
        volume += f[0][j] *
                  (f[1][(j + 1) % 3] * f[2][(j + 2) % 3] - f[1][(j + 2) % 3] * f[2][(j + 1) % 3]);
    return SOLID_MU * (square - 3) / 2 +
           (SOLID_LAMBDA * logl(volume) / 2 - SOLID_MU) * logl(volume);
}

/* Its second derivative, by differences of order 8, which share no formula with the qfunctions. */
static double solid_density(bool deformed)
{
    static const long double weights[] = {8.0L / 5, -1.0L / 5, 8.0L / 315, -1.0L / 560};
    const long double step = 2e-3L;
    long double sum = 0;
    for (int k = 1; k <= COUNT(weights); k++)
        sum +=
            weights[k - 1] * (stored_energy(deformed, k * step) - 2 * stored_energy(deformed, 0) +
                              stored_energy(deformed, -k * step));
    return (double)(sum / (step * step));
}

/* The integrand of the energy, for the linear function or else the constant one. */
static double energy_density(const bake_off *problem, bool linear)
{
    if (problem->physics->elastic)
        return solid_density(problem->physics->deformed);
    double density = 0;
    for (int c = 0; c < problem->components && c < COUNT(slopes); c++)
        density += linear ? dot(slopes[c], slopes[c]) : (c + 1) * (c + 1);
    return density;
}

verdict verify(const workload *work, bool is_unit_cube)
{
    const bool gradient = work->spec.problem->physics->gradient;
    const bool linear = gradient && work->spec.degree >= work->mesh_info.order;
    const double density = energy_density(work->spec.problem, linear);
    elstar_vector *u = linear ? workload_linear_function(work, slopes) : constant_function(work);
    check(work->spec.problem->solved ? elstar_operator_apply_unconstrained(work->op, u, work->x)
                                     : elstar_operator_apply(work->op, u, work->x));

    verdict found = {.volume = quadrature_volume(work, is_unit_cube)};
    if (gradient && !linear) {
        /* Below the mesh's order the space has no linear functions, but constants still vanish. */
        double left = 0;
        double typical = 0;
        check(elstar_vector_norm(work->x, ELSTAR_NORM_MAX, &left));
        check(elstar_vector_norm(work->b, ELSTAR_NORM_MAX, &typical));
        found.error = left / typical;
    } else {
        double energy = 0;
        check(elstar_vector_dot(u, work->x, &energy));
        found.error = fabs(energy / (density * found.volume) - 1);
    }
    elstar_vector_destroy(u);
    if (!(found.error <= tolerances[work->run->precision]))
        fail("%s at degree %d is wrong: the energy of a %s function is off by %.3g, relatively",
             work->spec.problem->name, work->spec.degree, linear ? "linear" : "constant",
             found.error);
    return found;
}
