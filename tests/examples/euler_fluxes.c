/* The fluxes of elstar-euler, compiled in, against their definitions in extended precision. */
#include "support/test.h"

#include <math.h>

#define DIMENSION 3
#include "common/geometry.h"
#include "euler/gas.h"
#include "euler/names.h"

#include "euler/fluxes.h"

enum { VARIABLES = 5, TRIALS = 4000 };
static const gas_law air = {1.4, 1 / (1.4 - 1)};
static const char *const names[] = {"central",       "ranocha", "shima", "kennedy-gruber",
                                    "chandrashekar", "llf",     "hll",   "hllc"};

typedef long double wide;

static gas make_gas(double rho, double vx, double vy, double vz, double p)
{
    const double v[3] = {vx, vy, vz};
    const conserved u = {
        rho, {rho * vx, rho * vy, rho * vz}, air.heat_capacity * p + rho * dot(v, v) / 2};
    return gas_from_conserved(air, u);
}

typedef struct pair {
    gas sides[2];
    double n[3];
} pair;

/* Subsonic and supersonic, with jumps of all sizes from 1e-12 to 1. */
static pair random_pair(void)
{
    const double jump = pow(10, -12 * pow(test_random(), 4));
    const double *base = test_random_array(VARIABLES);
    pair found = {.n = {test_random(), test_random(), 2 * test_random()}};
    for (int side = 0; side < 2; side++) {
        double q[VARIABLES];
        for (int k = 0; k < VARIABLES; k++)
            q[k] = base[k] + jump * test_random();
        found.sides[side] = make_gas(exp(q[0]), 2 * q[1], 2 * q[2], q[3], exp(q[4]));
    }
    return found;
}

static double *flux_of(int name, const gas *left, const gas *right, const double *n)
{
    double *values = NEW(double, VARIABLES);
    conserved_store(two_point_flux(name, air, left, right, n), values, 1, 0);
    return values;
}

/* ---- The definitions ------------------------------------------------------------------------- */

typedef struct side {
    wide rho, v[3], p, vn, speed2, c, u[VARIABLES], f[VARIABLES];
} side;

static side describe(const gas *q, const double *n)
{
    side s = {.rho = q->rho, .v = {q->v[0], q->v[1], q->v[2]}, .p = q->p};
    for (int axis = 0; axis < 3; axis++) {
        s.vn += s.v[axis] * n[axis];
        s.speed2 += s.v[axis] * s.v[axis];
        s.u[1 + axis] = s.rho * s.v[axis];
    }
    s.c = sqrtl(air.gamma * s.p / s.rho * dot(n, n));
    s.u[0] = s.rho;
    s.u[4] = s.p / (air.gamma - 1) + s.rho * s.speed2 / 2;
    for (int k = 0; k < VARIABLES; k++)
        s.f[k] = s.u[k] * s.vn + (k == 0 ? 0 : k == 4 ? s.p * s.vn : s.p * n[k - 1]);
    return s;
}

static wide log_mean(wide a, wide b)
{
    return a == b ? a : (b - a) / log1pl((b - a) / a);
}

/* Toro, section 10.4, with the speeds from Roe's means. Speeds are along n, times its length. */
static wide hllc_flux(const side *l, const side *r, const double *n, int k)
{
    const wide a = sqrtl(l->rho), b = sqrtl(r->rho), area2 = dot(n, n);
    wide enthalpy = ((l->u[4] + l->p) / a + (r->u[4] + r->p) / b) / (a + b);
    for (int axis = 0; axis < 3; axis++)
        enthalpy -= powl((a * l->v[axis] + b * r->v[axis]) / (a + b), 2) / 2;
    const wide vn = (a * l->vn + b * r->vn) / (a + b),
               c = sqrtl((air.gamma - 1) * enthalpy * area2);
    const wide low = fminl(l->vn - l->c, vn - c), high = fmaxl(r->vn + r->c, vn + c);
    if (low >= 0 || high <= 0)
        return low >= 0 ? l->f[k] : r->f[k];
    const wide m_l = l->rho * (low - l->vn), m_r = r->rho * (high - r->vn);
    const wide contact = (area2 * (r->p - l->p) + m_l * l->vn - m_r * r->vn) / (m_l - m_r);
    const side *s = contact >= 0 ? l : r;
    const wide wave = contact >= 0 ? low : high, m = contact >= 0 ? m_l : m_r,
               change = contact - s->vn;
    const wide added = k == 0   ? 0
                       : k == 4 ? change * (contact / area2 + s->p / m)
                                : change * n[k - 1] / area2;
    return s->f[k] + wave * (m / (wave - contact) * (s->u[k] / s->rho + added) - s->u[k]);
}

static wide riemann_flux(int name, const side *l, const side *r, const double *n, int k)
{
    if (name == FLUX_HLLC)
        return hllc_flux(l, r, n, k);
    const wide central = (l->f[k] + r->f[k]) / 2, jump = r->u[k] - l->u[k];
    if (name == FLUX_CENTRAL)
        return central;
    if (name == FLUX_LLF)
        return central - (fmaxl(fabsl(l->vn), fabsl(r->vn)) + fmaxl(l->c, r->c)) / 2 * jump;
    const wide low = fminl(l->vn - l->c, r->vn - r->c), high = fmaxl(l->vn + l->c, r->vn + r->c);
    if (low >= 0 || high <= 0)
        return low >= 0 ? l->f[k] : r->f[k];
    return (high * l->f[k] - low * r->f[k] + low * high * jump) / (high - low);
}

static void split_flux(int name, const side *l, const side *r, const double *n, double *flux)
{
    const wide rho = (l->rho + r->rho) / 2, vn = (l->vn + r->vn) / 2, p = (l->p + r->p) / 2;
    const wide beta_l = l->rho / (2 * l->p), beta_r = r->rho / (2 * r->p);
    const bool logarithmic = name == FLUX_RANOCHA || name == FLUX_CHANDRASHEKAR;
    const wide mass = (logarithmic ? log_mean(l->rho, r->rho) : rho) * vn;
    const wide pressure = name == FLUX_CHANDRASHEKAR ? rho / (beta_l + beta_r) : p;
    const wide work = (l->p * r->vn + r->p * l->vn) / 2, heat = 1 / (air.gamma - 1);
    wide kinetic = 0, power = 0;
    flux[0] = mass;
    for (int axis = 0; axis < 3; axis++) {
        const wide v = (l->v[axis] + r->v[axis]) / 2, momentum = mass * v + pressure * n[axis];
        flux[1 + axis] = momentum;
        kinetic += l->v[axis] * r->v[axis] / 2;
        power += momentum * v;
    }
    if (name == FLUX_RANOCHA)
        flux[4] = mass * (kinetic + heat / log_mean(2 * beta_l, 2 * beta_r)) + work;
    else if (name == FLUX_SHIMA)
        flux[4] = mass * kinetic + p * vn * heat + work;
    else if (name == FLUX_KENNEDY_GRUBER)
        flux[4] = mass * (l->u[4] / l->rho + r->u[4] / r->rho) / 2 + p * vn;
    else
        flux[4] =
            mass / 2 * (heat / log_mean(beta_l, beta_r) - (l->speed2 + r->speed2) / 2) + power;
}

/* ---- The cases ------------------------------------------------------------------------------- */

static void flux_is_as_defined(void **state)
{
    const int name = *(int *)*state;
    for (int trial = 0; trial < TRIALS; trial++) {
        const pair at = random_pair();
        const side l = describe(&at.sides[0], at.n), r = describe(&at.sides[1], at.n);
        double expected[VARIABLES];
        if (name == FLUX_CENTRAL || name >= FLUX_LLF)
            for (int k = 0; k < VARIABLES; k++)
                expected[k] = riemann_flux(name, &l, &r, at.n, k);
        else
            split_flux(name, &l, &r, at.n, expected);
        assert_all_close(VARIABLES, flux_of(name, &at.sides[0], &at.sides[1], at.n), expected,
                         5e-14);
    }
}

static void flux_is_consistent_and_conservative(void **state)
{
    const int name = *(int *)*state;
    for (int trial = 0; trial < TRIALS; trial++) {
        const pair at = random_pair();
        const gas *left = &at.sides[0], *right = &at.sides[1];
        const side l = describe(left, at.n);
        const double physical[VARIABLES] = {l.f[0], l.f[1], l.f[2], l.f[3], l.f[4]};
        assert_all_close(VARIABLES, flux_of(name, left, left, at.n), physical, 5e-14);
        double *back = flux_of(name, right, left, (double[]){-at.n[0], -at.n[1], -at.n[2]});
        for (int k = 0; k < VARIABLES; k++)
            back[k] = -back[k];
        assert_all_close(VARIABLES, back, flux_of(name, left, right, at.n), 5e-14);
    }
}

/* Tadmor's condition: the jump of the entropy variables times the flux, less that of ρ v·n. */
static void flux_makes_no_entropy(void **state)
{
    const int name = *(int *)*state;
    for (int trial = 0; trial < TRIALS; trial++) {
        const pair at = random_pair();
        const double *f = flux_of(name, &at.sides[0], &at.sides[1], at.n);
        wide made = 0, size = 0;
        for (int which = 0; which < 2; which++) {
            const side s = describe(&at.sides[which], at.n);
            const wide beta = s.rho / s.p, entropy = logl(s.p) - air.gamma * logl(s.rho);
            const wide terms[] = {(air.gamma - entropy) / (air.gamma - 1) * f[0],
                                  -beta * s.speed2 / 2 * f[0],
                                  beta * (s.v[0] * f[1] + s.v[1] * f[2] + s.v[2] * f[3]),
                                  -beta * f[4], -s.rho * s.vn};
            for (int i = 0; i < COUNT(terms); i++) {
                made += which ? terms[i] : -terms[i];
                size += fabsl(terms[i]) + s.rho;
            }
        }
        assert_that((name >= FLUX_LLF ? made : fabsl(made)) <= 1e-14 * size, "it makes %Lg", made);
    }
}

/* Toro, Riemann Solvers and Numerical Methods for Fluid Dynamics, chapter 4: the change of velocity
 * across the wave that takes a gas to the pressure p. At a wall, it must stop the gas. */
static double velocity_change(const gas *q, double p)
{
    const double g = air.gamma;
    if (p > q->p)
        return (p - q->p) * sqrt(2 / ((g + 1) * q->rho) / (p + (g - 1) / (g + 1) * q->p));
    return 2 * sqrt(g * q->p / q->rho) / (g - 1) * (pow(p / q->p, (g - 1) / (2 * g)) - 1);
}

static void wall_pressure_stops_the_gas_or_is_zero(void **state)
{
    (void)state;
    static const double n[3] = {0, -3, 0};
    for (int tenths = -100; tenths <= 100; tenths++) {
        const double towards = tenths / 10.0 * sqrt(air.gamma * 3 / 2);
        const gas q = make_gas(2, 0.3, -towards, -1, 3);
        const double p = wall_pressure(air, &q, n);
        if (tenths <= -50)
            assert_near(p, 0, 1e-90);
        else
            assert_near(velocity_change(&q, p), towards, 1e-12);
    }
}

int main(void)
{
    for (int name = 0; name < COUNT(names); name++) {
        test_add(flux_is_as_defined, &name, sizeof name, "flux_is_as_defined %s", names[name]);
        test_add(flux_is_consistent_and_conservative, &name, sizeof name,
                 "flux_is_consistent_and_conservative %s", names[name]);
        if (name == FLUX_RANOCHA || (name >= FLUX_CHANDRASHEKAR && name != FLUX_HLLC))
            test_add(flux_makes_no_entropy, &name, sizeof name, "flux_makes_no_entropy %s",
                     names[name]);
    }
    TEST(wall_pressure_stops_the_gas_or_is_zero);
    return test_run();
}
