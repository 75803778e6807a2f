/* The functions of the forms. Before them come DIMENSION, the switches PLANE_STRESS, AXISYMMETRIC
 * and NEO_HOOKEAN, and the coefficients' functions of common/formulation.h. The parameter `lame` is
 * λ and μ over Young's modulus, and t is the fraction of the loads that acts. */

#define IN_CELL                                                                                    \
    {                                                                                              \
        x[0], x[1], x[2]                                                                           \
    }
#define ON_SIDE                                                                                    \
    {                                                                                              \
        x[0], x[1], x[2], 0, 0, normal[0], normal[1], normal[2]                                    \
    }

/* What a unit of the mesh's measure stands for. */
#define SWEEP (AXISYMMETRIC ? 2 * M_PI * x[0] : 1)

/* The displacement's gradient in space. The third axis of a ring is its hoop, whose strain is
 * u_r / r. On the axis that is the limit du_r / dr. */
static void find_gradient(const double *x, double cell_size, const double *u,
                          const double grad_u[][3], double h[3][3])
{
    for (int i = 0; i < 3; i++)
        for (int j = 0; j < 3; j++)
            h[i][j] = 0;
    for (int i = 0; i < DIMENSION; i++)
        for (int j = 0; j < DIMENSION; j++)
            h[i][j] = grad_u[i][j];
    if (AXISYMMETRIC)
        h[2][2] = x[0] > 1e-8 * cell_size ? u[0] / x[0] : grad_u[0][0];
}

/* Of I + h. */
static void find_cofactors(const double h[3][3], double c[3][3])
{
    for (int i = 0; i < 3; i++)
        for (int j = 0; j < 3; j++) {
            const int k = (i + 1) % 3, l = (i + 2) % 3, m = (j + 1) % 3, n = (j + 2) % 3;
            c[i][j] = ((k == m) + h[k][m]) * ((l == n) + h[l][n]) -
                      ((k == n) + h[k][n]) * ((l == m) + h[l][m]);
        }
}

/* det(I + h) - 1, in a form that keeps the digits of small strains. */
static double volume_change(const double h[3][3])
{
    double sum = 0;
    for (int i = 0; i < 3; i++) {
        const int j = (i + 1) % 3, k = (i + 2) % 3;
        sum += h[i][i] + h[i][i] * h[j][j] - h[i][j] * h[j][i] +
               h[0][i] * (h[1][j] * h[2][k] - h[1][k] * h[2][j]);
    }
    return sum;
}

/* Each law takes the elastic part of the gradient, `e`, and gives the stress and the energy per
 * volume. In plane stress it finds e[2][2], which frees the faces. */

static double hooke(double lambda, double mu, double e[3][3], double stress[3][3])
{
    if (PLANE_STRESS)
        e[2][2] = -lambda / (lambda + 2 * mu) * (e[0][0] + e[1][1]);
    const double trace = e[0][0] + e[1][1] + e[2][2];
    double energy = 0;
    for (int i = 0; i < 3; i++)
        for (int j = 0; j < 3; j++) {
            stress[i][j] = mu * (e[i][j] + e[j][i]) + (i == j ? lambda * trace : 0);
            energy += stress[i][j] * e[i][j] / 2;
        }
    return energy;
}

/* The energy is μ/2 (tr B - 3) - μ ln J + λ/2 ln² J, and the stress is Kirchhoff's. */
static double neo_hooke(double lambda, double mu, double e[3][3], double stress[3][3])
{
    if (PLANE_STRESS)
        e[2][2] = 0;
    const double change = volume_change(e);
    elstar_require(change > -1, "a cell is inverted");
    double log_j = log1p(change);
    if (PLANE_STRESS) {
        /* Newton's method for the logarithm of the thickness, from the linear law's. */
        double s = -lambda / (lambda + 2 * mu) * log_j;
        for (int k = 0; k < 8; k++) {
            const double grown = expm1(2 * s);
            s -= (mu * grown + lambda * (s + log_j)) / (2 * mu * (1 + grown) + lambda);
        }
        e[2][2] = expm1(s);
        log_j += s;
    }
    double energy = (lambda / 2 * log_j - mu) * log_j;
    for (int i = 0; i < 3; i++) {
        for (int j = 0; j < 3; j++) {
            double stretch = e[i][j] + e[j][i]; /* B - I */
            for (int k = 0; k < 3; k++)
                stretch += e[i][k] * e[j][k];
            stress[i][j] = mu * stretch + (i == j ? lambda * log_j : 0);
            energy += i == j ? mu / 2 * stretch : 0;
        }
    }
    return energy;
}

/* Sets the true stress, and the nominal one, whose divergence balances the loads. It returns the
 * energy per undeformed volume. A large deformation is an elastic one after a free expansion. */
static double respond(const double h[3][3], double young, const double *lame, double thermal,
                      double stress[3][3], double nominal[3][3])
{
    const double growth = NEO_HOOKEAN ? 1 + thermal : 1;
    double e[3][3], cofactors[3][3];
    for (int i = 0; i < 3; i++)
        for (int j = 0; j < 3; j++)
            e[i][j] = (h[i][j] - (i == j ? thermal : 0)) / growth;
    const double lambda = young * lame[0], mu = young * lame[1];
#if NEO_HOOKEAN
    const double volume = growth * growth * growth;
    const double energy = volume * neo_hooke(lambda, mu, e, stress);
    find_cofactors(h, cofactors);
    for (int i = 0; i < 3; i++)
        for (int j = 0; j < 3; j++) {
            nominal[i][j] = 0;
            for (int k = 0; k < 3; k++)
                nominal[i][j] += stress[i][k] * cofactors[k][j] * (volume / (1 + volume_change(h)));
        }
    for (int i = 0; i < 3; i++)
        for (int j = 0; j < 3; j++)
            stress[i][j] /= 1 + volume_change(e);
#else
    const double energy = hooke(lambda, mu, e, stress);
    for (int i = 0; i < 3; i++)
        for (int j = 0; j < 3; j++)
            nominal[i][j] = stress[i][j];
#endif
    if (PLANE_STRESS)
        stress[2][2] = 0;
    return energy;
}

#define MATERIAL_ARGUMENTS                                                                         \
    const double x[3], double t, double cell_size, const double u[DIMENSION],                      \
        const double grad_u[DIMENSION][3], const double *young, const double lame[2],              \
        const double *expansion, const double *temperature

#define RESPOND                                                                                    \
    const double at[] = IN_CELL;                                                                   \
    double h[3][3], stress[3][3], nominal[3][3];                                                   \
    find_gradient(x, cell_size, u, grad_u, h);                                                     \
    const double energy = respond(                                                                 \
        h, young_at(young, at, 0), lame,                                                           \
        t * expansion_at(expansion, at, 0) * temperature_at(temperature, at, 0), stress, nominal)

/* For modes, dt_u stands for the acceleration. */
void balance(MATERIAL_ARGUMENTS, const double dt_u[DIMENSION], const double *density,
             double test_u[DIMENSION], double test_grad_u[DIMENSION][3])
{
    RESPOND;
    for (int i = 0; i < DIMENSION; i++) {
        test_u[i] = SWEEP * density_at(density, at, 0) * dt_u[i];
        for (int j = 0; j < DIMENSION; j++)
            test_grad_u[i][j] = SWEEP * nominal[i][j];
    }
    if (AXISYMMETRIC)
        test_u[0] += SWEEP * nominal[2][2] / x[0];
}

void inertia(const double x[3], const double u[DIMENSION], const double *density,
             double test_u[DIMENSION])
{
    const double at[] = IN_CELL;
    for (int i = 0; i < DIMENSION; i++)
        test_u[i] = SWEEP * density_at(density, at, 0) * u[i];
}

void weigh(const double x[3], double t, const double *body_force, double test_u[DIMENSION])
{
    const double at[] = IN_CELL;
    for (int i = 0; i < DIMENSION; i++)
        test_u[i] = -t * SWEEP * body_force_at(body_force, at, i);
}

void pull(const double x[3], const double normal[3], double t, const double *traction,
          double test_u[DIMENSION])
{
    const double at[] = ON_SIDE;
    for (int i = 0; i < DIMENSION; i++)
        test_u[i] = -t * SWEEP * traction_at(traction, at, i);
}

/* The stretch of a sheet across its plane, which the displacement does not hold. */
static double find_thickness(const double h[3][3], const double *lame, double thermal)
{
    if (!PLANE_STRESS || !NEO_HOOKEAN)
        return 1;
    double e[3][3], stress[3][3];
    for (int i = 0; i < 3; i++)
        for (int j = 0; j < 3; j++)
            e[i][j] = (h[i][j] - (i == j ? thermal : 0)) / (1 + thermal);
    neo_hooke(lame[0], lame[1], e, stress);
    return (1 + thermal) * (1 + e[2][2]);
}

/* The deformed normal times the ratio of areas, by Nanson's formula. */
static void find_area(const double h[3][3], const double *normal, double area[3])
{
    double cofactors[3][3];
    find_cofactors(h, cofactors);
    for (int i = 0; i < 3; i++) {
        area[i] = 0;
        for (int j = 0; j < DIMENSION; j++)
            area[i] += (NEO_HOOKEAN ? cofactors[i][j] : i == j) * normal[j];
    }
}

#define PRESSURE_ARGUMENTS                                                                         \
    const double x[3], const double normal[3], double t, double cell_size,                         \
        const double u[DIMENSION], const double grad_u[DIMENSION][3], const double *pressure,      \
        const double lame[2], const double *expansion, const double *temperature

/* With large displacements, a pressure follows the side as that turns and stretches. */
void press(PRESSURE_ARGUMENTS, double test_u[DIMENSION])
{
    const double at[] = ON_SIDE;
    const double thermal = t * expansion_at(expansion, at, 0) * temperature_at(temperature, at, 0);
    double h[3][3], area[3];
    find_gradient(x, cell_size, u, grad_u, h);
    find_area(h, normal, area);
    const double force =
        t * SWEEP * pressure_at(pressure, at, 0) * find_thickness(h, lame, thermal);
    for (int i = 0; i < DIMENSION; i++)
        test_u[i] = force * area[i];
}

/* d ln(thickness) / d ln(length) at a sheet's edge whose normal stress stays the same. The
 * thickness also follows the gradient across the edge, but the symmetric part of that term would
 * turn indefinite on a fine mesh. */
static double find_thinning(const double h[3][3], const double *lame, double thermal, double length,
                            double thickness)
{
    const double across = (1 + volume_change(h)) / length;
    const double elastic = thickness / (1 + thermal);
    return -lame[0] / (lame[0] + lame[1] * elastic * elastic) * across * across /
           (across * across + thickness * thickness);
}

/* The derivative of find_area() by h[k][l]. The area is linear in each entry. */
static void find_area_slope(const double h[3][3], const double *normal, int k, int l,
                            double slope[3])
{
    double varied[3][3], without[3];
    for (int i = 0; i < 3; i++)
        for (int j = 0; j < 3; j++)
            varied[i][j] = h[i][j];
    varied[k][l] = 0;
    find_area(varied, normal, without);
    varied[k][l] = 1;
    find_area(varied, normal, slope);
    for (int i = 0; i < 3; i++)
        slope[i] -= without[i];
}

/* It is linear in u, and its Jacobian is the symmetric part of that of press() at `state`. */
void press_symmetrically(PRESSURE_ARGUMENTS, const double state[DIMENSION],
                         const double grad_state[DIMENSION][3], double test_u[DIMENSION],
                         double test_grad_u[DIMENSION][3])
{
    const double at[] = ON_SIDE;
    const double thermal = t * expansion_at(expansion, at, 0) * temperature_at(temperature, at, 0);
    double h[3][3], area[3], slope[3];
    find_gradient(x, cell_size, state, grad_state, h);
    find_area(h, normal, area);
    const double thickness = find_thickness(h, lame, thermal);
    const double half = t * SWEEP * pressure_at(pressure, at, 0) * thickness / 2;
    const double square = area[0] * area[0] + area[1] * area[1];
    const double thinning =
        PLANE_STRESS ? find_thinning(h, lame, thermal, sqrt(square), thickness) / square : 0;
    for (int k = 0; k < DIMENSION; k++)
        for (int l = 0; l < DIMENSION; l++) {
            find_area_slope(h, normal, k, l, slope);
            const double thickening = thinning * (area[0] * slope[0] + area[1] * slope[1]);
            for (int i = 0; i < DIMENSION; i++) {
                const double entry = half * (slope[i] + thickening * area[i]);
                test_u[i] += entry * grad_u[k][l];
                test_grad_u[k][l] += entry * u[i];
            }
        }
    if (!AXISYMMETRIC)
        return;
    /* The hoop's strain is u[0] / x[0], whose divisor cancels that of SWEEP. */
    find_area_slope(h, normal, 2, 2, slope);
    for (int i = 0; i < DIMENSION; i++) {
        const double entry = t * M_PI * pressure_at(pressure, at, 0) * slope[i];
        test_u[i] += entry * u[0];
        test_u[0] += entry * u[i];
    }
}

/* ---- Results --------------------------------------------------------------------------------- */

void measure_and_energy(MATERIAL_ARGUMENTS, double result[2])
{
    RESPOND;
    result[0] = 1;
    result[1] = SWEEP * energy;
}

static double equivalent(const double stress[3][3])
{
    double squares = 0;
    for (int i = 0; i < 3; i++) {
        const int j = (i + 1) % 3;
        const double difference = stress[i][i] - stress[j][j];
        squares += difference * difference / 2 + 3 * stress[i][j] * stress[i][j];
    }
    return sqrt(squares);
}

/* As xx, yy, zz, xy, yz, xz. */
static void list_components(const double stress[3][3], double *components)
{
    for (int i = 0; i < 3; i++) {
        components[i] = stress[i][i];
        components[3 + i] = stress[i][(i + 1) % 3];
    }
}

/* Where cells meet, each counts by its size there. That may be 0 at a corner, whose stress is then
 * not finite. */
double weight(double cell_size)
{
    return cell_size > 0 ? pow(cell_size, DIMENSION) : 0;
}

double weighted_von_mises(MATERIAL_ARGUMENTS)
{
    if (weight(cell_size) == 0)
        return 0;
    RESPOND;
    return weight(cell_size) * equivalent(stress);
}

void weighted_stress(MATERIAL_ARGUMENTS, double result[6])
{
    if (weight(cell_size) == 0)
        return;
    RESPOND;
    list_components(stress, result);
    for (int c = 0; c < 6; c++)
        result[c] *= weight(cell_size);
}

/* The stress, the von Mises stress, and the displacement. */
void reading(MATERIAL_ARGUMENTS, double result[7 + DIMENSION])
{
    RESPOND;
    list_components(stress, result);
    result[6] = equivalent(stress);
    for (int i = 0; i < DIMENSION; i++)
        result[7 + i] = u[i];
}
