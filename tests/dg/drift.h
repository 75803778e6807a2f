/* A scalar that drifts along every axis alike, with a Lax-Friedrichs flux. DIMENSION comes first.
 */
#include <math.h>

#include <elstar/qfunction.h>

/* The context has these, as doubles. They are parts of the wave speed. */
enum { DRIFT, DAMPING };

static inline void drift_flux(const double *given, double damping, int n,
                              const elstar_scalar *const *in, elstar_scalar *flux)
{
    for (int i = 0; i < n; i++) {
        double along = 0;
        for (int axis = 0; axis < DIMENSION; axis++)
            along += in[2][i + n * axis];
        flux[i] = given[DRIFT] * along * (in[0][i] + in[1][i]) / 2 -
                  damping * fabs(along) * (in[1][i] - in[0][i]) / 2;
    }
}

ELSTAR_QFUNCTION(drift_volume_flux)
(void *context, int n, const elstar_scalar *const *in, elstar_scalar *const *out)
{
    drift_flux((const double *)context, 0, n, in, out[0]);
    return 0;
}

ELSTAR_QFUNCTION(drift_surface_flux)
(void *context, int n, const elstar_scalar *const *in, elstar_scalar *const *out)
{
    drift_flux((const double *)context, ((const double *)context)[DAMPING], n, in, out[0]);
    return 0;
}

ELSTAR_QFUNCTION(drift_wave_speed)
(void *context, int n, const elstar_scalar *const *in, elstar_scalar *const *out)
{
    (void)context;
    for (int i = 0; i < n; i++) {
        double along = 0;
        for (int axis = 0; axis < DIMENSION; axis++)
            along += in[1][i + n * axis];
        out[0][i] = fabs(along);
    }
    return 0;
}

ELSTAR_QFUNCTION(drift_sensor)
(void *context, int n, const elstar_scalar *const *in, elstar_scalar *const *out)
{
    (void)context;
    for (int i = 0; i < n; i++)
        out[0][i] = in[0][i];
    return 0;
}
