/* The ready-made terms. Every form reads this text before its own source. */

void elstar_mass(const double u[], double mass, double test_u[])
{
    for (int c = 0; c < elstar_length(u); c++)
        test_u[c] += mass * u[c];
}

void elstar_capacity(const double dt_u[], double capacity, double test_u[])
{
    for (int c = 0; c < elstar_length(dt_u); c++)
        test_u[c] += capacity * dt_u[c];
}

void elstar_source(const double source[], double test_u[])
{
    elstar_require(elstar_length(source) == elstar_length(test_u),
                   "the parameter source needs a value for each component of u");
    for (int c = 0; c < elstar_length(source) && c < elstar_length(test_u); c++)
        test_u[c] -= source[c];
}

void elstar_diffusion(const double grad_u[][3], double conductivity, double test_grad_u[][3])
{
    for (int c = 0; c < elstar_length(grad_u); c++)
        for (int a = 0; a < 3; a++)
            test_grad_u[c][a] += conductivity * grad_u[c][a];
}

void elstar_advection(const double grad_u[][3], const double velocity[3], double test_u[])
{
    for (int c = 0; c < elstar_length(grad_u); c++)
        for (int a = 0; a < 3; a++)
            test_u[c] += velocity[a] * grad_u[c][a];
}

double elstar_shear_modulus(double young, double poisson_ratio)
{
    elstar_require(young > 0, "Young's modulus is not positive");
    elstar_require(poisson_ratio > -1 && poisson_ratio < 0.5,
                   "Poisson's ratio is not above -1 and below 0.5");
    return young / (2 * (1 + poisson_ratio));
}

double elstar_lame_modulus(double young, double poisson_ratio)
{
    return young * poisson_ratio / ((1 + poisson_ratio) * (1 - 2 * poisson_ratio));
}

/* In two dimensions, this is plane strain. */
void elstar_linear_elasticity(const double grad_u[3][3], double young, double poisson_ratio,
                              double test_grad_u[3][3])
{
    const double mu = elstar_shear_modulus(young, poisson_ratio);
    const double pressure =
        elstar_lame_modulus(young, poisson_ratio) * (grad_u[0][0] + grad_u[1][1] + grad_u[2][2]);
    for (int i = 0; i < 3; i++)
        for (int j = 0; j < 3; j++)
            test_grad_u[i][j] += mu * (grad_u[i][j] + grad_u[j][i]) + (i == j ? pressure : 0);
}

/* The first Piola-Kirchhoff stress of the energy μ (|F|² - 3) / 2 - μ ln J + λ (ln J)² / 2, with
 * F = I + H. The identity is kept out of the sums, so that small strains keep their digits. */
void elstar_neo_hookean(const double grad_u[3][3], double young, double poisson_ratio,
                        double test_grad_u[3][3])
{
    const double(*h)[3] = grad_u;
    double cofactor[3][3]; /* of H */
    for (int i = 0; i < 3; i++)
        for (int j = 0; j < 3; j++) {
            const int k = (i + 1) % 3, l = (i + 2) % 3, m = (j + 1) % 3, n = (j + 2) % 3;
            cofactor[i][j] = h[k][m] * h[l][n] - h[k][n] * h[l][m];
        }
    const double trace = h[0][0] + h[1][1] + h[2][2];
    const double growth = trace + cofactor[0][0] + cofactor[1][1] + cofactor[2][2] +
                          h[0][0] * cofactor[0][0] + h[0][1] * cofactor[0][1] +
                          h[0][2] * cofactor[0][2]; /* J - 1 */
    elstar_require(growth > -1, "the displacement inverts a cell");
    const double mu = elstar_shear_modulus(young, poisson_ratio);
    const double pressure = elstar_lame_modulus(young, poisson_ratio) * log1p(growth);
    const double scale = (pressure - mu) / (1 + growth);
    for (int i = 0; i < 3; i++)
        for (int j = 0; j < 3; j++) {
            /* Of J times the inverse transpose of F, less J times the identity. */
            const double inverse = cofactor[i][j] - h[j][i] + (i == j ? trace - growth : 0);
            test_grad_u[i][j] += mu * h[i][j] + scale * inverse + (i == j ? pressure : 0);
        }
}
