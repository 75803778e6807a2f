/* Fits a quadric by least squares. What the points leave open is taken as flat as possible, but for
 * the terms in z, which are those of a circle. */
#include "space/quadric.h"

enum { ONE, X, Y, XX, XY, YY, XZ, YZ, ZZ };

/* With it, the coefficients' sum of squares does not depend on the axes. */
static const double root_two = 1.4142135623730951;

static vec3 to_local(const quadric *self, vec3 offset)
{
    vec3 local;
    for (int d = 0; d < 3; d++)
        local.x[d] = vec3_dot(self->axes[d], offset) / self->size;
    return local;
}

static void list_terms(vec3 local, double terms[QUADRIC_TERMS])
{
    const double x = local.x[0], y = local.x[1], z = local.x[2];
    terms[ONE] = 1;
    terms[X] = x;
    terms[Y] = y;
    terms[XX] = x * x;
    terms[XY] = root_two * x * y;
    terms[YY] = y * y;
    terms[XZ] = root_two * x * z;
    terms[YZ] = root_two * y * z;
    terms[ZZ] = z * z;
}

double quadric_height(const quadric *self, vec3 offset, vec3 *gradient)
{
    const vec3 local = to_local(self, offset);
    const double *c = self->coefficients, x = local.x[0], y = local.x[1], z = local.x[2];
    const double slopes[3] = {-c[X] - 2 * c[XX] * x - root_two * (c[XY] * y + c[XZ] * z),
                              -c[Y] - 2 * c[YY] * y - root_two * (c[XY] * x + c[YZ] * z),
                              1 - 2 * c[ZZ] * z - root_two * (c[XZ] * x + c[YZ] * y)};
    *gradient = (vec3){{0}};
    for (int d = 0; d < 3; d++)
        *gradient = vec3_add(*gradient, slopes[d], self->axes[d]);
    double terms[QUADRIC_TERMS], height = z;
    list_terms(local, terms);
    for (int t = 0; t < QUADRIC_TERMS; t++)
        height -= c[t] * terms[t];
    return height * self->size;
}

/* They square the condition, which long double makes up for. */
typedef struct normal_equations {
    long double matrix[QUADRIC_TERMS][QUADRIC_TERMS]; /* the lower triangle; then its factor */
    long double right[QUADRIC_TERMS];
    long double ridge; /* on the diagonal */
} normal_equations;

static void factorise(normal_equations *self)
{
    for (int i = 0; i < QUADRIC_TERMS; i++)
        for (int j = 0; j <= i; j++) {
            long double sum = self->matrix[i][j] + (i == j ? self->ridge : 0);
            for (int k = 0; k < j; k++)
                sum -= self->matrix[i][k] * self->matrix[j][k];
            self->matrix[i][j] = i == j ? sqrtl(sum) : sum / self->matrix[j][j];
        }
}

/* Replaces the coefficients that the ridge pulls towards by the solution. */
static void solve(const normal_equations *self, long double c[QUADRIC_TERMS])
{
    for (int i = 0; i < QUADRIC_TERMS; i++) {
        c[i] = self->right[i] + self->ridge * c[i];
        for (int k = 0; k < i; k++)
            c[i] -= self->matrix[i][k] * c[k];
        c[i] /= self->matrix[i][i];
    }
    for (int i = QUADRIC_TERMS - 1; i >= 0; i--) {
        for (int k = i + 1; k < QUADRIC_TERMS; k++)
            c[i] -= self->matrix[k][i] * c[k];
        c[i] /= self->matrix[i][i];
    }
}

/* The term in z² that a sphere or a cylinder has: that along its most curved tangent. */
static long double round_term(const long double c[QUADRIC_TERMS])
{
    const long double mean = (c[XX] + c[YY]) / 2, half = (c[XX] - c[YY]) / 2;
    return mean + copysignl(sqrtl(half * half + c[XY] * c[XY] / 2), mean);
}

quadric quadric_fit(vec3 centre, vec3 normal, int64_t count, const vec3 *points)
{
    enum { ROUNDS = 24, FREE_ROUNDS = 6 };
    const vec3 tangent = vec3_unit(vec3_perpendicular(normal));
    quadric self = {.centre = centre, .axes = {tangent, vec3_cross(normal, tangent), normal}};
    double height = 0;
    for (int64_t p = 0; p < count; p++) {
        self.size = fmax(self.size, vec3_distance(points[p], centre));
        height = fmax(height, fabs(vec3_dot(normal, vec3_subtract(points[p], centre))));
    }
    if (height <= 1e-9 * self.size + 1e-15 * vec3_length(centre))
        return (quadric){0};

    normal_equations equations = {.ridge = 1e-11L * (long double)count};
    for (int64_t p = 0; p < count; p++) {
        const vec3 local = to_local(&self, vec3_subtract(points[p], centre));
        double terms[QUADRIC_TERMS];
        list_terms(local, terms);
        for (int i = 0; i < QUADRIC_TERMS; i++) {
            equations.right[i] += (long double)terms[i] * local.x[2];
            for (int j = 0; j <= i; j++)
                equations.matrix[i][j] += (long double)terms[i] * terms[j];
        }
    }
    factorise(&equations);
    /* Each round pulls towards the last one's answer, which takes the ridge's bias out. The first
     * ones make that answer round beforehand. */
    long double c[QUADRIC_TERMS] = {0};
    for (int round = 0; round < ROUNDS; round++) {
        if (round < ROUNDS - FREE_ROUNDS) {
            c[ZZ] = round_term(c);
            c[XZ] = c[YZ] = 0;
        }
        solve(&equations, c);
    }
    for (int t = 0; t < QUADRIC_TERMS; t++)
        self.coefficients[t] = (double)c[t];
    return self;
}
