/* The physics of shallow_water/main.c. The state is the depth h and the discharge (h vx, h vy), and
 * the given field is the bottom's height b. Without a `prepare`, a node has those four values. */
#define GRAVITY ((elstar_scalar)9.81)

typedef struct water {
    elstar_scalar h, hvx, hvy, b;
} water;

static inline water water_at(const elstar_scalar *values, int n, int i)
{
    const water w = {values[i], values[i + n], values[i + 2 * n], values[i + 3 * n]};
    return w;
}

static inline elstar_scalar fastest_wave(water w, elstar_scalar nx, elstar_scalar ny)
{
    return fabs(w.hvx * nx + w.hvy * ny) / w.h + sqrt(GRAVITY * w.h * (nx * nx + ny * ny));
}

/* In: left, right, direction. Out: the flux as the left node sees it, and as the right one does.
 * They differ in the pressure, g h²/2, which takes in the force g h ∇b of the bottom: each node
 * counts the other's depth from its own bottom. On a level surface that is its own depth. */
ELSTAR_QFUNCTION(volume_flux)
(void *context, int n, const elstar_scalar *const *in, elstar_scalar *const *out)
{
    for (int i = 0; i < n; i++) {
        const water l = water_at(in[0], n, i), r = water_at(in[1], n, i);
        const elstar_scalar nx = in[2][i], ny = in[2][i + n];
        const elstar_scalar mass = ((l.hvx + r.hvx) * nx + (l.hvy + r.hvy) * ny) / 2;
        const elstar_scalar vx = (l.hvx / l.h + r.hvx / r.h) / 2;
        const elstar_scalar vy = (l.hvy / l.h + r.hvy / r.h) / 2;
        const elstar_scalar pressure[2] = {GRAVITY / 2 * l.h * (r.h + r.b - l.b),
                                           GRAVITY / 2 * r.h * (l.h + l.b - r.b)};
        for (int side = 0; side < 2; side++) {
            out[side][i] = mass;
            out[side][i + n] = mass * vx + pressure[side] * nx;
            out[side][i + 2 * n] = mass * vy + pressure[side] * ny;
        }
    }
    return 0;
}

/* The same, with damping. It acts on jumps of the surface, not of the depth, to spare a lake. */
ELSTAR_QFUNCTION(surface_flux)
(void *context, int n, const elstar_scalar *const *in, elstar_scalar *const *out)
{
    volume_flux(context, n, in, out);
    for (int i = 0; i < n; i++) {
        const water l = water_at(in[0], n, i), r = water_at(in[1], n, i);
        const elstar_scalar left = fastest_wave(l, in[2][i], in[2][i + n]);
        const elstar_scalar right = fastest_wave(r, in[2][i], in[2][i + n]);
        const elstar_scalar damping = (left > right ? left : right) / 2;
        for (int side = 0; side < 2; side++) {
            out[side][i] -= damping * ((r.h + r.b) - (l.h + l.b));
            out[side][i + n] -= damping * (r.hvx - l.hvx);
            out[side][i + 2 * n] -= damping * (r.hvy - l.hvy);
        }
    }
    return 0;
}

/* In: node, direction. */
ELSTAR_QFUNCTION(wave_speed)
(void *context, int n, const elstar_scalar *const *in, elstar_scalar *const *out)
{
    for (int i = 0; i < n; i++)
        out[0][i] = fastest_wave(water_at(in[0], n, i), in[1][i], in[1][i + n]);
    return 0;
}
