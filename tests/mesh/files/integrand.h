/* The qfunction of integrate(), which defines AXES and DIRECTIONS. Its inputs are the weight, the
 * position and the Jacobian, and its context is an `integrand`. */
#include <elstar/qfunction.h>
#include <math.h>

#define MISSING (AXES - DIRECTIONS)

ELSTAR_QFUNCTION(integrand)
(void *context, int n, const elstar_scalar *const *in, elstar_scalar *const *out)
{
    const int what = *(const int *)context;
    for (int i = 0; i < n; i++) {
        elstar_scalar t[3][3] = {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}, x[3] = {0, 0, 0};
        for (int axis = 0; axis < AXES; axis++) {
            x[axis] = in[1][i + n * axis];
            for (int d = 0; d < DIRECTIONS; d++)
                t[d + MISSING][axis] = in[2][i + n * (axis + AXES * d)];
        }
        elstar_scalar normal[3] = {t[1][1] * t[2][2] - t[1][2] * t[2][1],
                                   t[1][2] * t[2][0] - t[1][0] * t[2][2],
                                   t[1][0] * t[2][1] - t[1][1] * t[2][0]};
        if (DIRECTIONS == 0)
            normal[0] = in[2][i];
        for (int axis = 0; MISSING == 2 && axis < 3; axis++)
            normal[axis] = t[2][axis];
        const elstar_scalar size =
            MISSING ? sqrt(normal[0] * normal[0] + normal[1] * normal[1] + normal[2] * normal[2])
                    : t[0][0] * normal[0] + t[0][1] * normal[1] + t[0][2] * normal[2];
        const elstar_scalar flux = x[0] * normal[0] + x[1] * normal[1] + x[2] * normal[2];
        out[0][i] = in[0][i] * (what == 0 ? size : what == 1 ? size * x[0] : flux);
    }
    return 0;
}
