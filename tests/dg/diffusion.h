/* A scalar that is carried and diffuses, with an upwind flux. DIMENSION comes first. */
#include <math.h>

#include <elstar/qfunction.h>

typedef elstar_scalar real;

/* The context of all functions. The solution is mean + amplitude sin π Σ(x - v t), decaying. */
typedef struct medium {
    double velocity[3], diffusivity, mean, amplitude;
    double is_insulated; /* or the boundary has the solution's values */
} medium;

static inline double speed_along(const medium *given, const real *direction, int n, int i)
{
    double speed = 0;
    for (int axis = 0; axis < DIMENSION; axis++)
        speed += given->velocity[axis] * direction[i + n * axis];
    return speed;
}

static inline double solution(const medium *given, const real *x, double t, int n, int i)
{
    const double pi = 3.14159265358979323846;
    double phase = 0;
    for (int axis = 0; axis < DIMENSION; axis++)
        phase += x[i + n * axis] - given->velocity[axis] * t;
    return given->mean +
           given->amplitude * sin(pi * phase) * exp(-DIMENSION * given->diffusivity * pi * pi * t);
}

ELSTAR_QFUNCTION(central)(void *context, int n, const real *const *in, real *const *out)
{
    for (int i = 0; i < n; i++)
        out[0][i] = speed_along((const medium *)context, in[2], n, i) * (in[0][i] + in[1][i]) / 2;
    return 0;
}

ELSTAR_QFUNCTION(upwind)(void *context, int n, const real *const *in, real *const *out)
{
    for (int i = 0; i < n; i++) {
        const double speed = speed_along((const medium *)context, in[2], n, i);
        out[0][i] = speed * (speed > 0 ? in[0][i] : in[1][i]);
    }
    return 0;
}

ELSTAR_QFUNCTION(open_side)(void *context, int n, const real *const *in, real *const *out)
{
    const medium *given = (const medium *)context;
    for (int i = 0; i < n; i++) {
        const double speed = speed_along(given, in[1], n, i);
        out[0][i] = speed * (speed > 0 ? in[0][i] : solution(given, in[2], in[3][i], n, i));
    }
    return 0;
}

ELSTAR_QFUNCTION(wave_speed)(void *context, int n, const real *const *in, real *const *out)
{
    for (int i = 0; i < n; i++)
        out[0][i] = fabs(speed_along((const medium *)context, in[1], n, i));
    return 0;
}

ELSTAR_QFUNCTION(fick)(void *context, int n, const real *const *in, real *const *out)
{
    for (int i = 0; i < n * DIMENSION; i++)
        out[0][i] = ((const medium *)context)->diffusivity * in[1][i];
    return 0;
}

ELSTAR_QFUNCTION(side_value)(void *context, int n, const real *const *in, real *const *out)
{
    const medium *given = (const medium *)context;
    for (int i = 0; i < n; i++)
        out[0][i] = given->is_insulated != 0 ? in[0][i] : solution(given, in[2], in[3][i], n, i);
    return 0;
}

ELSTAR_QFUNCTION(side_flux)(void *context, int n, const real *const *in, real *const *out)
{
    for (int i = 0; i < n; i++)
        out[0][i] = ((const medium *)context)->is_insulated != 0 ? 0 : in[5][i];
    return 0;
}

ELSTAR_QFUNCTION(diffusivity)(void *context, int n, const real *const *in, real *const *out)
{
    (void)in;
    for (int i = 0; i < n; i++)
        out[0][i] = ((const medium *)context)->diffusivity;
    return 0;
}
