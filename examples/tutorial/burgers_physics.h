/* The physics of burgers.c. The flux is u²/2 along x, and u²/4 along y. */

/* The flux along a direction is this times u²/2. */
static inline elstar_scalar along(const elstar_scalar *direction, int n, int i)
{
    return direction[i] + direction[i + n] / 2;
}

/* In: left, right, direction. This mean of u²/2 also conserves the integral of u². */
ELSTAR_QFUNCTION(volume_flux)
(void *context, int n, const elstar_scalar *const *in, elstar_scalar *const *out)
{
    for (int i = 0; i < n; i++) {
        const elstar_scalar l = in[0][i], r = in[1][i];
        out[0][i] = along(in[2], n, i) * (l * l + l * r + r * r) / 6;
    }
    return 0;
}

/* The same, less the jump times half the faster wave's speed. */
ELSTAR_QFUNCTION(surface_flux)
(void *context, int n, const elstar_scalar *const *in, elstar_scalar *const *out)
{
    volume_flux(context, n, in, out);
    for (int i = 0; i < n; i++) {
        const elstar_scalar l = in[0][i], r = in[1][i];
        const elstar_scalar faster = fabs(l) > fabs(r) ? l : r;
        out[0][i] -= fabs(along(in[2], n, i) * faster) * (r - l) / 2;
    }
    return 0;
}

/* In: state, direction. */
ELSTAR_QFUNCTION(wave_speed)
(void *context, int n, const elstar_scalar *const *in, elstar_scalar *const *out)
{
    for (int i = 0; i < n; i++)
        out[0][i] = fabs(along(in[1], n, i) * in[0][i]);
    return 0;
}
