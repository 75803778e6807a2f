/* The physics of beam.c, whose energy is ∫ (bending θ'² + shear (w' - θ)²) / 2 dx. */

typedef struct stiffness {
    double bending, shear;
} stiffness;

/* In: weight, dx/dξ, dw/dξ, θ, dθ/dξ. Out: what multiplies the test functions of the last three. */
ELSTAR_QFUNCTION(beam)
(void *context, int n, const elstar_scalar *const *in, elstar_scalar *const *out)
{
    const stiffness *k = (const stiffness *)context;
    for (int i = 0; i < n; i++) {
        const elstar_scalar weight = in[0][i], dx = in[1][i];
        const elstar_scalar force = (elstar_scalar)k->shear * (in[2][i] / dx - in[3][i]);
        const elstar_scalar moment = (elstar_scalar)k->bending * in[4][i] / dx;
        out[0][i] = weight * force;
        out[1][i] = -weight * dx * force;
        out[2][i] = weight * moment;
    }
    return 0;
}
