/* Whether small motions grow, for a stiffness that is not symmetric. Arnoldi's method finds the
 * largest eigenvalues of K⁻¹M, in the inner product of M. */
#include "elasticity/spectrum.h"

#include "common/nodes.h"
#include "common/program.h"

#include <complex.h>
#include <float.h>
#include <math.h>

enum { STEPS = 40 };

typedef struct arnoldi {
    int size;
    elstar_vector *basis[STEPS + 1];
    double hessenberg[STEPS + 1][STEPS];
} arnoldi;

/* Orthonormalizes basis[j] against those before it, and leaves its product with the mass in
 * `image`. It returns false if they span it. */
static bool orthonormalize(arnoldi *self, int j, elstar_operator *mass, elstar_vector *image)
{
    elstar_vector *w = self->basis[j];
    double removed = 0, square = 0;
    for (int pass = 0; pass < 2 && j > 0; pass++) {
        check(elstar_operator_apply(mass, w, image));
        for (int i = 0; i < j; i++) {
            double part = 0;
            check(elstar_vector_dot(self->basis[i], image, &part));
            check(elstar_vector_axpby(-part, self->basis[i], 1, w));
            self->hessenberg[i][j - 1] += part;
            removed = hypot(removed, part);
        }
    }
    check(elstar_operator_apply(mass, w, image));
    check(elstar_vector_dot(w, image, &square));
    const double length = sqrt(square);
    if (!(length > 1e-13 * removed))
        return false;
    if (j > 0)
        self->hessenberg[j][j - 1] = length;
    nodes_scale(w, 1 / length);
    nodes_scale(image, 1 / length);
    return true;
}

/* One step of the QR algorithm on the leading n rows, with Wilkinson's shift. */
static void sweep(int n, double complex h[STEPS][STEPS])
{
    const double complex half = (h[n - 2][n - 2] - h[n - 1][n - 1]) / 2;
    const double complex root = csqrt(half * half + h[n - 2][n - 1] * h[n - 1][n - 2]);
    const double complex shift =
        h[n - 1][n - 1] + half + (cabs(half + root) < cabs(half - root) ? root : -root);
    double complex c[STEPS], s[STEPS];
    for (int k = 0; k < n; k++)
        h[k][k] -= shift;
    for (int k = 0; k + 1 < n; k++) {
        const double length = hypot(cabs(h[k][k]), cabs(h[k + 1][k]));
        c[k] = length > 0 ? h[k][k] / length : 1;
        s[k] = length > 0 ? h[k + 1][k] / length : 0;
        for (int j = k; j < n; j++) {
            const double complex upper = h[k][j], lower = h[k + 1][j];
            h[k][j] = conj(c[k]) * upper + conj(s[k]) * lower;
            h[k + 1][j] = c[k] * lower - s[k] * upper;
        }
    }
    for (int k = 0; k + 1 < n; k++)
        for (int i = 0; i <= k + 1; i++) {
            const double complex left = h[i][k], right = h[i][k + 1];
            h[i][k] = left * c[k] + right * s[k];
            h[i][k + 1] = right * conj(c[k]) - left * conj(s[k]);
        }
    for (int k = 0; k < n; k++)
        h[k][k] += shift;
}

/* Those of the first `count` steps, over the Hessenberg matrix's largest entry. */
static void find_ritz_values(const arnoldi *self, int count, double complex *values)
{
    enum { MOST_SWEEPS = 100 };
    double complex h[STEPS][STEPS];
    double largest = 0;
    for (int i = 0; i < STEPS; i++)
        for (int j = 0; j < STEPS; j++)
            largest = fmax(largest, fabs(self->hessenberg[i][j]));
    for (int i = 0; i < STEPS; i++)
        for (int j = 0; j < STEPS; j++)
            h[i][j] = self->hessenberg[i][j] / largest;
    for (int n = count; n > 0; n--) {
        for (int k = 0; n > 1 && k < MOST_SWEEPS && cabs(h[n - 1][n - 2]) > DBL_EPSILON; k++)
            sweep(n, h);
        values[n - 1] = h[n - 1][n - 1];
    }
}

/* A slight asymmetry makes close eigenvalues complex. So flutter counts only where 5% of the
 * critical damping, as in rubber, would not stop it, and where the value has converged. */
static stability judge(const arnoldi *self)
{
    enum { LAST_STEPS = 5 };
    const double rounding = 1e-10, damping = 0.05, settled = 1e-3;
    const int earlier_count = self->size < STEPS ? self->size : STEPS - LAST_STEPS;
    double complex values[STEPS], earlier[STEPS];
    find_ritz_values(self, self->size, values);
    find_ritz_values(self, earlier_count, earlier);
    stability verdict = STABLE;
    for (int i = 0; i < self->size; i++) {
        const double size = cabs(values[i]);
        const bool is_real = fabs(cimag(values[i])) <= 2 * damping * size;
        if (size < rounding)
            continue;
        if (is_real && creal(values[i]) < 0)
            return BUCKLES;
        for (int j = 0; !is_real && j < earlier_count; j++)
            verdict = cabs(values[i] - earlier[j]) <= settled * size ? FLUTTERS : verdict;
    }
    return verdict;
}

stability spectrum_judge(const elstar_space *space, elstar_map *inverse, elstar_operator *mass,
                         elstar_vector *start)
{
    arnoldi self = {.basis = {nodes_create_vector(space)}};
    elstar_vector *image = nodes_create_vector(space), *zeros = nodes_create_vector(space);
    check(elstar_vector_copy(start, self.basis[0]));
    while (orthonormalize(&self, self.size, mass, image) && self.size < STEPS) {
        self.basis[++self.size] = nodes_create_vector(space);
        check(elstar_map_apply(inverse, image, self.basis[self.size]));
        /* The constrained rows are the identity's, whose eigenvalues would grow from rounding. */
        check(elstar_operator_lift(mass, zeros, self.basis[self.size]));
    }
    for (int i = 0; i <= self.size; i++)
        elstar_vector_destroy(self.basis[i]);
    elstar_vector_destroy(zeros);
    elstar_vector_destroy(image);
    return judge(&self);
}
