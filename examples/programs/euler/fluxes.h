/* Fluxes of the Euler equations along a direction n of any length. Before it come names.h and
 * gas.h. */
#ifndef EULER_FLUXES_H
#define EULER_FLUXES_H

typedef struct fraction {
    real numerator, denominator;
} fraction;

/* The logarithmic mean (b - a) / d, with d = log(b / a), left as a fraction so that a flux can do
 * all its divisions in one. For small d it is (a + b) / (d coth(d / 2)), by a series whose next
 * term, d^8 / 604800, is below the rounding error. */
static inline fraction logarithmic_mean(real a, real b, real d)
{
    const real square = d * d;
    const real series =
        2 + square * (REAL(1.0 / 6) + square * (REAL(-1.0 / 360) + square * REAL(1.0 / 15120)));
    const bool close = square < REAL(IS_SINGLE ? 0.4 : 3e-3);
    const fraction mean = {b + (close ? a : -a), close ? series : d};
    return mean;
}

/* Sets the mass flux, and the momentum flux `mass` {v} + `pressure` n. */
static inline conserved transport(const gas *left, const gas *right, const real *n, real mass,
                                  real pressure)
{
    conserved flux;
    flux.mass = mass;
    for (int axis = 0; axis < DIMENSION; axis++)
        flux.momentum[axis] = mass / 2 * (left->v[axis] + right->v[axis]) + pressure * n[axis];
    flux.energy = 0;
    return flux;
}

static inline conserved ranocha(gas_law law, const gas *left, const gas *right, const real *n)
{
    const real vn_left = dot(left->v, n), vn_right = dot(right->v, n);
    const fraction rho = logarithmic_mean(left->rho, right->rho, right->log_rho - left->log_rho);
    /* Of ρ/p, times both pressures. */
    const fraction beta = logarithmic_mean(left->rho * right->p, right->rho * left->p,
                                           right->log_beta - left->log_beta);
    const real inverse = 1 / (rho.denominator * beta.numerator);
    const real density = rho.numerator * (beta.numerator * inverse);
    const real temperature = left->p * (rho.denominator * inverse) * (right->p * beta.denominator);

    conserved flux =
        transport(left, right, n, density * (vn_left + vn_right) / 2, (left->p + right->p) / 2);
    flux.energy = flux.mass * (dot(left->v, right->v) / 2 + law.heat_capacity * temperature) +
                  (left->p * vn_right + right->p * vn_left) / 2;
    return flux;
}

static inline conserved shima(gas_law law, const gas *left, const gas *right, const real *n)
{
    const real vn_left = dot(left->v, n), vn_right = dot(right->v, n);
    const real vn = (vn_left + vn_right) / 2, p = (left->p + right->p) / 2;
    conserved flux = transport(left, right, n, (left->rho + right->rho) / 2 * vn, p);
    flux.energy =
        (flux.mass * dot(left->v, right->v) + left->p * vn_right + right->p * vn_left) / 2 +
        law.heat_capacity * p * vn;
    return flux;
}

static inline conserved kennedy_gruber(const gas *left, const gas *right, const real *n)
{
    const real vn = (dot(left->v, n) + dot(right->v, n)) / 2, p = (left->p + right->p) / 2;
    conserved flux = transport(left, right, n, (left->rho + right->rho) / 2 * vn, p);
    flux.energy = flux.mass / 2 * (left->specific_energy + right->specific_energy) + p * vn;
    return flux;
}

/* With ρ/p, which is twice Chandrashekar's β. In the energy, |{v}|² - {v·v}/2 is v_L·v_R / 2. */
static inline conserved chandrashekar(gas_law law, const gas *left, const gas *right, const real *n)
{
    const real vn = (dot(left->v, n) + dot(right->v, n)) / 2, beta_sum = left->beta + right->beta;
    const fraction rho = logarithmic_mean(left->rho, right->rho, right->log_rho - left->log_rho);
    const fraction beta =
        logarithmic_mean(left->beta, right->beta, right->log_beta - left->log_beta);
    const real both = rho.denominator * beta.numerator, inverse = 1 / (both * beta_sum);
    const real density = rho.numerator * (beta.numerator * (beta_sum * inverse));
    const real temperature = beta.denominator * (rho.denominator * (beta_sum * inverse));
    const real p = (left->rho + right->rho) * (both * inverse);

    conserved flux = transport(left, right, n, density * vn, p);
    flux.energy =
        flux.mass * (dot(left->v, right->v) / 2 + law.heat_capacity * temperature) + p * vn;
    return flux;
}

/* share f(u_left)·n + (1 - share) f(u_right)·n - damping (u_right - u_left) */
static inline conserved blend(const gas *left, const gas *right, const real *n, real share,
                              real damping)
{
    const real vn_left = share * dot(left->v, n), vn_right = (1 - share) * dot(right->v, n);
    const real speed_left = vn_left + damping, speed_right = vn_right - damping;
    const real mass_left = left->rho * speed_left, mass_right = right->rho * speed_right;
    const real p = share * left->p + (1 - share) * right->p;
    conserved flux;
    flux.mass = mass_left + mass_right;
    for (int axis = 0; axis < DIMENSION; axis++)
        flux.momentum[axis] = mass_left * left->v[axis] + mass_right * right->v[axis] + p * n[axis];
    flux.energy = left->energy * speed_left + right->energy * speed_right + left->p * vn_left +
                  right->p * vn_right;
    return flux;
}

static inline conserved local_lax_friedrichs(gas_law law, const gas *left, const gas *right,
                                             const real *n)
{
    const real flow = larger(MATH(fabs, dot(left->v, n)), MATH(fabs, dot(right->v, n)));
    const bool left_hotter = left->p * right->rho > right->p * left->rho;
    const real p = left_hotter ? left->p : right->p, rho = left_hotter ? left->rho : right->rho;
    const real sound = MATH(sqrt, law.gamma * p / rho * dot(n, n));
    return blend(left, right, n, REAL(0.5), (flow + sound) / 2);
}

/* With Davis's wave speeds. Cut off at 0, they also give the two supersonic cases. */
static inline conserved harten_lax_van_leer(gas_law law, const gas *left, const gas *right,
                                            const real *n)
{
    const real vn_left = dot(left->v, n), vn_right = dot(right->v, n);
    const real c_left = MATH(sqrt, squared_sound_speed(law, left) * dot(n, n));
    const real c_right = MATH(sqrt, squared_sound_speed(law, right) * dot(n, n));
    const real slowest = smaller(smaller(vn_left - c_left, vn_right - c_right), 0);
    const real fastest = larger(larger(vn_left + c_left, vn_right + c_right), 0);
    const real share = fastest / (fastest - slowest);
    return blend(left, right, n, share, -slowest * share);
}

/* Toro's, with Einfeldt's wave speeds. It is the flux of the side that the contact leaves behind,
 * plus the jump across that side's wave if the wave has passed too. */
static inline conserved hll_with_contact(gas_law law, const gas *left, const gas *right,
                                         const real *n)
{
    const real area2 = dot(n, n), vn_left = dot(left->v, n), vn_right = dot(right->v, n);
    const real c2_left = squared_sound_speed(law, left), c2_right = squared_sound_speed(law, right);
    const real share = 1 / (1 + MATH(sqrt, right->rho / left->rho)), rest = 1 - share;
    real jump[DIMENSION];
    for (int axis = 0; axis < DIMENSION; axis++)
        jump[axis] = right->v[axis] - left->v[axis];
    /* That of Roe's mean enthalpy, in a form without cancellation. */
    const real c2 =
        share * c2_left + rest * c2_right + (law.gamma - 1) / 2 * share * rest * dot(jump, jump);
    const real vn = share * vn_left + rest * vn_right, c = MATH(sqrt, c2 * area2);
    const real slowest = smaller(vn_left - MATH(sqrt, c2_left * area2), vn - c);
    const real fastest = larger(vn_right + MATH(sqrt, c2_right * area2), vn + c);
    const real m_left = left->rho * (slowest - vn_left),
               m_right = right->rho * (fastest - vn_right);
    const real contact =
        (area2 * (right->p - left->p) + m_left * vn_left - m_right * vn_right) / (m_left - m_right);

    const bool is_left = contact >= 0;
    gas q = *left;
    q.rho = is_left ? left->rho : right->rho;
    q.p = is_left ? left->p : right->p;
    q.energy = is_left ? left->energy : right->energy;
    for (int axis = 0; axis < DIMENSION; axis++)
        q.v[axis] = is_left ? left->v[axis] : right->v[axis];
    const real wave = is_left ? slowest : fastest, mass = is_left ? m_left : m_right;
    const real passed = is_left ? smaller(slowest, 0) : larger(fastest, 0);
    const real change = contact - (is_left ? vn_left : vn_right);
    const real swept = passed == 0 ? 0 : passed * change / (wave - contact);
    conserved flux = blend(&q, &q, n, 1, 0);
    flux.mass += swept * q.rho;
    for (int axis = 0; axis < DIMENSION; axis++)
        flux.momentum[axis] += swept * (q.rho * q.v[axis] + mass / area2 * n[axis]);
    flux.energy += swept * (q.energy + q.p + mass / area2 * contact);
    return flux;
}

/* In a kernel `name` is a constant, and only its flux is left. */
static inline conserved two_point_flux(int name, gas_law law, const gas *left, const gas *right,
                                       const real *n)
{
    switch (name) {
    case FLUX_RANOCHA:
        return ranocha(law, left, right, n);
    case FLUX_SHIMA:
        return shima(law, left, right, n);
    case FLUX_KENNEDY_GRUBER:
        return kennedy_gruber(left, right, n);
    case FLUX_CHANDRASHEKAR:
        return chandrashekar(law, left, right, n);
    case FLUX_LLF:
        return local_lax_friedrichs(law, left, right, n);
    case FLUX_HLL:
        return harten_lax_van_leer(law, left, right, n);
    case FLUX_HLLC:
        return hll_with_contact(law, left, right, n);
    default:
        return blend(left, right, n, REAL(0.5), 0);
    }
}

/* Between a state and its mirror image, for an outward n: behind a shock if the gas runs into the
 * wall, and else behind a rarefaction, which ends in a vacuum at a Mach number of 2 / (γ - 1). */
static inline real wall_pressure(gas_law law, const gas *q, const real *n)
{
    const real mach = dot(q->v, n) / MATH(sqrt, squared_sound_speed(law, q) * dot(n, n));
    const real piston = (law.gamma + 1) / 4 * mach;
    const real shock = 1 + law.gamma * mach * (piston + MATH(sqrt, 1 + piston * piston));
    const real sound_ratio = 1 + (law.gamma - 1) / 2 * mach;
    const real fan = power(sound_ratio > 0 ? sound_ratio : 1, 2 * law.gamma * law.heat_capacity);
    return q->p * (mach > 0 ? shock : sound_ratio > 0 ? fan : 0);
}

/* The mass that crosses a unit area of a shock in unit time, if it raises the pressure to p. */
static inline real shock_mass_flux(gas_law law, const gas *q, real p)
{
    return MATH(sqrt, q->rho / 2 * ((law.gamma + 1) * p + (law.gamma - 1) * q->p));
}

/* One step of Newton's method for the pressure between the waves of a Riemann problem whose states
 * move apart at `parting`. Both waves follow the shock adiabat, from which the isentrope of a
 * rarefaction differs only at third order. */
static inline real better_star_pressure(gas_law law, const gas *left, const gas *right,
                                        real parting, real p)
{
    const real a = 1 / shock_mass_flux(law, left, p), b = 1 / shock_mass_flux(law, right, p);
    const real jump_left = (p - left->p) * a, jump_right = (p - right->p) * b;
    const real slope =
        a + b -
        (law.gamma + 1) / 4 * (left->rho * jump_left * a * a + right->rho * jump_right * b * b);
    return larger(p - (jump_left + jump_right + parting) / slope, p / 16);
}

/* The state on a side, if the gas `q` comes from behind it along the unit vector n, and past
 * its wave has the pressure p and the speed v along n. A fan is taken as linear. */
static inline gas state_on_side(gas_law law, const gas *q, const real *n, real p, real v)
{
    const real vn = dot(q->v, n), mass_flux = shock_mass_flux(law, q, p);
    const real rho = q->rho * ((law.gamma + 1) * p + (law.gamma - 1) * q->p) /
                     ((law.gamma - 1) * p + (law.gamma + 1) * q->p);
    const real shock = vn - mass_flux / q->rho;
    const real head = p > q->p ? shock : vn - MATH(sqrt, squared_sound_speed(law, q));
    const real tail = p > q->p ? shock : v - MATH(sqrt, law.gamma * p / rho);
    const real share = head >= 0 ? 0 : tail <= 0 ? 1 : head / (head - tail);
    gas found = *q;
    found.rho = (1 - share) * q->rho + share * rho;
    found.p = (1 - share) * q->p + share * p;
    for (int axis = 0; axis < DIMENSION; axis++)
        found.v[axis] += share * (v - vn) * n[axis];
    found.energy = law.heat_capacity * found.p + found.rho / 2 * dot(found.v, found.v);
    return found;
}

/* For an outward n: Godunov's flux against the gas that lies beyond. Only waves that run inwards
 * then come from there, and a shock or a contact that runs into that gas leaves no echo. Gas that
 * leaves faster than sound hears nothing from outside. */
static inline conserved outflow_flux(gas_law law, const gas *inside, const gas *outside,
                                     const real *n)
{
    const real scale = 1 / MATH(sqrt, dot(n, n));
    real outward[DIMENSION], inward[DIMENSION];
    for (int axis = 0; axis < DIMENSION; axis++) {
        outward[axis] = scale * n[axis];
        inward[axis] = -outward[axis];
    }
    const real v_in = dot(inside->v, outward), v_out = dot(outside->v, outward);
    real p = inside->p; /* which is right already if the waves only leave */
    for (int i = 0; i < 6; i++)
        p = better_star_pressure(law, inside, outside, v_out - v_in, p);
    const real m_in = shock_mass_flux(law, inside, p), m_out = shock_mass_flux(law, outside, p);
    const real v = v_in + (m_out * (v_out - v_in) + inside->p - outside->p) / (m_in + m_out);
    const gas leaving = state_on_side(law, inside, outward, p, v);
    const gas entering = state_on_side(law, outside, inward, p, -v);
    const bool is_supersonic = v_in >= MATH(sqrt, squared_sound_speed(law, inside));
    return conserved_select(is_supersonic, blend(inside, inside, n, 1, 0),
                            blend(&leaving, &entering, n, v >= 0 ? 1 : 0, 0));
}

/* The gas of pressure p that a wave which runs inwards, against the unit vector n, leaves behind.
 */
static inline conserved gas_at_pressure(gas_law law, const gas *inside, const real *n, real p)
{
    const real rho = inside->rho * power(p / inside->p, 1 / law.gamma);
    const real change =
        2 * law.heat_capacity *
        (MATH(sqrt, squared_sound_speed(law, inside)) - MATH(sqrt, law.gamma * p / rho));
    real v[DIMENSION];
    for (int axis = 0; axis < DIMENSION; axis++)
        v[axis] = inside->v[axis] + change * n[axis];
    return conserved_of(law, rho, v, p);
}

/* The gas that comes from a reservoir against the unit vector n. Its speed and pressure are those
 * that a wave which runs inwards can give the inner gas, whatever entropy that has. The speed is
 * between rest and that of sound. */
static inline conserved gas_from_reservoir(gas_law law, const gas *inside, const real *n,
                                           real total_pressure, real total_temperature)
{
    const real k = (law.gamma - 1) / 2, c2 = law.gamma * total_temperature;
    const real sound = MATH(sqrt, squared_sound_speed(law, inside));
    const real invariant = k * dot(inside->v, n) + sound;
    /* At the total pressure. Then invariant + k speed = stagnant √(1 - k speed² / c2). */
    const real stagnant = sound * power(total_pressure / inside->p, k / law.gamma);
    const real a = k + stagnant * stagnant / c2;
    const real square =
        invariant * invariant + a / k * (stagnant - invariant) * (stagnant + invariant);
    const real root = (MATH(sqrt, larger(square, 0)) - invariant) / a;
    const real speed = smaller(larger(root, 0), MATH(sqrt, c2 / (1 + k)));
    const real cooling = 1 - k * speed * speed / c2;
    const real p = total_pressure * power(cooling, law.gamma * law.heat_capacity);
    real v[DIMENSION];
    for (int axis = 0; axis < DIMENSION; axis++)
        v[axis] = -speed * n[axis];
    return conserved_of(law, p / (cooling * total_temperature), v, p);
}

#endif
