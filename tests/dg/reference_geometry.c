/* The reference's nodes, matrices and metric terms, and its neighbours, found by their places. */
#include "dg/problem.h"

enum { MOST_NODES = 16 };

static long double orthonormal_legendre(int degree, long double x)
{
    long double previous = 0, current = 1;
    for (int k = 0; k < degree; k++) {
        const long double next = ((2 * k + 1) * x * current - k * previous) / (k + 1);
        previous = current;
        current = next;
    }
    return current * sqrtl(degree + 0.5L);
}

static long double lagrange(int n, const long double *nodes, int m, long double x,
                            long double *slope)
{
    long double value = 1;
    *slope = 0;
    for (int j = 0; j < n; j++)
        if (j != m) {
            *slope = (*slope * (x - nodes[j]) + value) / (nodes[m] - nodes[j]);
            value *= (x - nodes[j]) / (nodes[m] - nodes[j]);
        }
    return value;
}

/* A mode is the integral against its polynomial, for which Gauss's rule of n points is exact. */
static void tabulate(problem *p, long double *nodes)
{
    const int n = p->degree + 1;
    long double weights[MOST_NODES], gauss[MOST_NODES], gauss_weights[MOST_NODES], slope = 0;
    reference_rule(ELSTAR_GAUSS_LOBATTO, n, nodes, weights);
    reference_rule(ELSTAR_GAUSS, n, gauss, gauss_weights);
    for (int i = 0; i < n; i++) {
        p->weights[i] = (double)weights[i];
        for (int m = 0; m < n; m++) {
            long double integral = 0;
            for (int q = 0; q < n; q++)
                integral += gauss_weights[q] * orthonormal_legendre(i, gauss[q]) *
                            lagrange(n, nodes, m, gauss[q], &slope);
            p->to_modes[i][m] = (double)integral;
            lagrange(n, nodes, m, nodes[i], &p->derivative[i][m]);
        }
    }
}

/* [node][3], before the map. */
static double *straight_places(const problem *p, const long double *nodes)
{
    const int corners = 1 << p->dimension;
    double *places = NEW(double, 3 * p->node_count);
    for (int64_t node = 0; node < p->node_count; node++) {
        const double *corner = p->cells->corners + 3 * corners * (node / p->nodes_per_cell);
        long double sums[3] = {0};
        for (int c = 0; c < corners; c++) {
            long double weight = 1;
            for (int r = 0; r < p->dimension; r++)
                weight *= (1 + (c >> r & 1 ? 1 : -1) * nodes[index_along(p, node, r)]) / 2;
            for (int axis = 0; axis < 3; axis++)
                sums[axis] += weight * corner[3 * c + axis];
        }
        for (int axis = 0; axis < 3; axis++)
            places[3 * node + axis] = (double)sums[axis];
    }
    return places;
}

/* ---- Metric terms ---------------------------------------------------------------------------- */

static long double *differentiate(const problem *p, const long double *values, int r)
{
    long double *slopes = NEW(long double, p->node_count);
    const int stride = stride_of(p, r);
    for (int64_t node = 0; node < p->node_count && r < p->dimension; node++) {
        const int i = index_along(p, node, r);
        for (int m = 0; m <= p->degree; m++)
            slopes[node] += p->derivative[i][m] * values[node + (m - i) * stride];
    }
    return slopes;
}

typedef struct mapping {
    long double *x[3];
    const long double *slopes[3][3]; /* [direction][axis] */
} mapping;

static void cofactors_in_2d(problem *p, const mapping *map)
{
    for (int64_t node = 0; node < p->node_count; node++) {
        double *metrics = p->metrics + 9 * node;
        metrics[0] = (double)map->slopes[1][1][node];
        metrics[1] = (double)-map->slopes[1][0][node];
        metrics[3] = (double)-map->slopes[0][1][node];
        metrics[4] = (double)map->slopes[0][0][node];
        p->jacobians[node] = metrics[0] * metrics[4] - metrics[1] * metrics[3];
    }
}

static void curl_form(problem *p, const mapping *map)
{
    for (int n = 0; n < 3; n++) {
        const int m = (n + 1) % 3, l = (n + 2) % 3;
        long double *v[3];
        for (int r = 0; r < 3; r++) {
            v[r] = NEW(long double, p->node_count);
            for (int64_t node = 0; node < p->node_count; node++)
                v[r][node] = (map->x[m][node] * map->slopes[r][l][node] -
                              map->x[l][node] * map->slopes[r][m][node]) /
                             2;
        }
        for (int r = 0; r < 3; r++) {
            const long double *plus = differentiate(p, v[(r + 2) % 3], (r + 1) % 3);
            const long double *minus = differentiate(p, v[(r + 1) % 3], (r + 2) % 3);
            for (int64_t node = 0; node < p->node_count; node++)
                p->metrics[9 * node + 3 * r + n] = (double)(plus[node] - minus[node]);
        }
        for (int64_t node = 0; node < p->node_count; node++)
            p->jacobians[node] += (double)(map->slopes[0][n][node] *
                                           (map->slopes[1][m][node] * map->slopes[2][l][node] -
                                            map->slopes[1][l][node] * map->slopes[2][m][node]));
    }
}

static void compute_metrics(problem *p)
{
    mapping map;
    for (int axis = 0; axis < 3; axis++) {
        map.x[axis] = NEW(long double, p->node_count);
        for (int64_t node = 0; node < p->node_count; node++)
            map.x[axis][node] = p->places[3 * node + axis];
        for (int r = 0; r < 3; r++)
            map.slopes[r][axis] = differentiate(p, map.x[axis], r);
    }
    p->metrics = NEW(double, 9 * p->node_count);
    p->jacobians = NEW(double, p->node_count);
    (p->dimension == 2 ? cofactors_in_2d : curl_form)(p, &map);
}

/* ---- Neighbours. A face is 2 * dimension * cell + side. -------------------------------------- */

/* [face][3] */
static double *face_centres(const lattice *box)
{
    const int corners = 1 << box->dimension, sides = 2 * box->dimension;
    double *centres = NEW(double, 3 * sides * box->cell_count);
    for (int64_t face = 0; face < sides * box->cell_count; face++)
        for (int c = 0; c < corners; c++)
            for (int axis = 0; axis < 3 && (c >> face % sides / 2 & 1) == face % 2; axis++)
                centres[3 * face + axis] +=
                    box->corners[3 * (face / sides * corners + c) + axis] * 2 / corners;
    return centres;
}

static bool is_tiny(double distance)
{
    return fabs(distance) < 1e-9;
}

/* The other face at the same place, but for whole periods, or -1 minus the lattice's side. */
static int64_t face_across(const lattice *box, const double *centres, int64_t face)
{
    for (int64_t other = 0; other < 2 * box->dimension * box->cell_count; other++) {
        bool meets = other != face;
        for (int axis = 0; axis < box->dimension && meets; axis++) {
            const double distance = fabs(centres[3 * other + axis] - centres[3 * face + axis]);
            meets =
                is_tiny(distance) || (box->periodic[axis] && is_tiny(distance - box->length[axis]));
        }
        if (meets)
            return other;
    }
    for (int side = 0; side < 2 * box->dimension; side++)
        if (is_tiny(centres[3 * face + side / 2] - box->lower[side / 2] -
                    side % 2 * box->length[side / 2]))
            return -1 - side;
    fail_with("an inner face has no neighbour");
}

static int64_t node_of_face(const problem *p, int64_t face, int number)
{
    const int n = p->degree + 1, side = (int)(face % (2 * p->dimension));
    const int stride = stride_of(p, side / 2);
    return face / (2 * p->dimension) * p->nodes_per_cell + number % stride +
           side % 2 * p->degree * stride + number / stride * stride * n;
}

static int64_t node_at(const problem *p, const double *straight, int64_t face, const double *place)
{
    for (int number = 0; number < stride_of(p, p->dimension - 1); number++) {
        const int64_t node = node_of_face(p, face, number);
        const double *x = straight + 3 * node;
        if (is_tiny(x[0] - place[0]) && is_tiny(x[1] - place[1]) && is_tiny(x[2] - place[2]))
            return node;
    }
    fail_with("a node has no partner");
}

static void find_neighbours(problem *p, const double *straight)
{
    const int sides = 2 * p->dimension;
    const double *centres = face_centres(p->cells);
    p->across = NEW(int64_t, 6 * p->node_count);
    for (int64_t face = 0; face < sides * p->cells->cell_count; face++) {
        const int64_t other = face_across(p->cells, centres, face);
        for (int number = 0; number < stride_of(p, p->dimension - 1); number++) {
            const int64_t node = node_of_face(p, face, number);
            double image[3] = {0};
            for (int axis = 0; axis < 3 && other >= 0; axis++)
                image[axis] = straight[3 * node + axis] + centres[3 * other + axis] -
                              centres[3 * face + axis];
            p->across[6 * node + face % sides] =
                other < 0 ? other : node_at(p, straight, other, image);
        }
    }
}

void reference_geometry(problem *p)
{
    long double nodes[MOST_NODES];
    tabulate(p, nodes);
    p->places = straight_places(p, nodes);
    find_neighbours(p, p->places);
    for (int64_t node = 0; node < p->node_count; node++)
        lattice_bend((void *)p->cells, p->places + 3 * node);
    compute_metrics(p);
}

double reference_mass(const problem *p, int64_t node)
{
    double mass = p->jacobians[node];
    for (int r = 0; r < p->dimension; r++)
        mass *= p->weights[index_along(p, node, r)];
    return mass;
}
