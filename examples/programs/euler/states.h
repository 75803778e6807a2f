/* The named states, for kernels and for the host. Before it come names.h and gas.h. The host
 * compiles it with a DIMENSION of 3, whatever the mesh has. */
#ifndef EULER_STATES_H
#define EULER_STATES_H

#define PI REAL(3.14159265358979323846)

typedef struct setting {
    gas_law law;
    int dimension;
    real period_x, period_y; /* of a periodic box, or 0 */
    real sod_pressure;       /* between the tube's rarefaction and its shock */
} setting;

static inline conserved from_primitive(gas_law law, real rho, real vx, real vy, real vz, real p)
{
    const real v[3] = {vx, vy, vz};
    conserved u;
    u.mass = rho;
    for (int axis = 0; axis < DIMENSION; axis++)
        u.momentum[axis] = rho * v[axis];
    u.energy = law.heat_capacity * p + rho * dot(v, v) / 2;
    return u;
}

static inline real radius(point at)
{
    return MATH(sqrt, at.x * at.x + at.y * at.y + at.z * at.z);
}

static inline conserved blast(setting given, point at)
{
    const real r = radius(at);
    const bool outside = r > REAL(0.5);
    const real speed = outside ? 0 : REAL(0.1882);
    const real x = r > 0 ? at.x / r : REAL(given.dimension == 2);
    const real y = r > 0 ? at.y / r : 0;
    const real z = r > 0 ? at.z / r : REAL(given.dimension == 3);
    return from_primitive(given.law, outside ? 1 : REAL(1.1691), speed * x, speed * y, speed * z,
                          outside ? 1 : REAL(1.245));
}

/* The manufactured wave, `shift` half periods on. Its cosine is taken this way, since a sine and a
 * cosine of one argument become a call that does not vectorise. */
static inline real manufactured_wave(point at, real shift)
{
    return REAL(0.1) * MATH(sin, PI * (at.x + at.y + at.z - at.t + shift));
}

static inline conserved manufactured(setting given, point at)
{
    const real g = 2 + manufactured_wave(at, 0);
    conserved u;
    u.mass = g;
    for (int axis = 0; axis < DIMENSION; axis++)
        u.momentum[axis] = axis < given.dimension ? g : 0;
    u.energy = g * g;
    return u;
}

static inline conserved manufactured_source(gas_law law, point at)
{
    const real d = DIMENSION;
    const real g = 2 + manufactured_wave(at, 0), slope = PI * manufactured_wave(at, REAL(0.5));
    const real q = (2 * g - d / 2) * (law.gamma - 1);
    conserved s;
    s.mass = slope * (d - 1);
    for (int axis = 0; axis < DIMENSION; axis++)
        s.momentum[axis] = slope * (d - 1 + q);
    s.energy = slope * (2 * (d - 1) * g + d * q);
    return s;
}

static inline conserved taylor_green(setting given, point at)
{
    const real cx = MATH(cos, at.x), cy = MATH(cos, at.y), cz = MATH(cos, at.z);
    const real c2x = 2 * cx * cx - 1, c2y = 2 * cy * cy - 1, c2z = 2 * cz * cz - 1;
    return from_primitive(given.law, 1, MATH(sin, at.x) * cy * cz, -cx * MATH(sin, at.y) * cz, 0,
                          100 / given.law.gamma + (c2x + c2y) * (c2z + 2) / 16);
}

static inline conserved density_wave(setting given, point at)
{
    const real rho = 1 + REAL(0.98) * MATH(sin, 2 * PI * (at.x + at.y - REAL(0.3) * at.t));
    return from_primitive(given.law, rho, REAL(0.1), REAL(0.2), 0, 20);
}

static inline conserved constant_flow(setting given)
{
    conserved u = from_primitive(given.law, 1, REAL(0.1), REAL(-0.2),
                                 given.dimension == 3 ? REAL(0.7) : 0, 0);
    u.energy = 10;
    return u;
}

static inline real nearest_image(real x, real period)
{
    return period > 0 ? x - period * MATH(floor, x / period + REAL(0.5)) : x;
}

/* Isentropic, of strength 5, and carried from the origin by the flow (1, 1). */
static inline conserved vortex(setting given, point at)
{
    const gas_law law = given.law;
    const real x = nearest_image(at.x - at.t, given.period_x);
    const real y = nearest_image(at.y - at.t, given.period_y);
    const real swirl = 5 / (2 * PI) * MATH(exp, (1 - x * x - y * y) / 2);
    const real temperature = 1 - swirl * swirl / (2 * law.gamma * law.heat_capacity);
    const real rho = power(temperature, law.heat_capacity);
    return from_primitive(law, rho, 1 - swirl * y, 1 + swirl * x, 0, rho * temperature);
}

#define SOD_RIGHT_DENSITY REAL(0.125)
#define SOD_RIGHT_PRESSURE REAL(0.1)

/* The velocity behind the rarefaction of Sod's tube, if the pressure there is p. */
static inline real sod_rarefaction_velocity(gas_law law, real p)
{
    const real sound_ratio = power(p, 1 / (2 * law.gamma * law.heat_capacity));
    return 2 * law.heat_capacity * MATH(sqrt, law.gamma) * (1 - sound_ratio);
}

/* The mass that crosses its shock, likewise. */
static inline real sod_shock_mass_flux(gas_law law, real p)
{
    return MATH(sqrt, SOD_RIGHT_DENSITY / 2 *
                          ((law.gamma + 1) * p + (law.gamma - 1) * SOD_RIGHT_PRESSURE));
}

/* The exact solution for a tube without ends, whose membrane is at x = 1/2. */
static inline conserved sod(setting given, point at)
{
    const gas_law law = given.law;
    const real x = at.x - REAL(0.5), sound = MATH(sqrt, law.gamma);
    const real contact = sod_rarefaction_velocity(law, given.sod_pressure);
    const real mass_flux = sod_shock_mass_flux(law, given.sod_pressure);
    const real shock = mass_flux / SOD_RIGHT_DENSITY;
    if (x >= shock * at.t)
        return from_primitive(law, SOD_RIGHT_DENSITY, 0, 0, 0, SOD_RIGHT_PRESSURE);
    if (x >= contact * at.t)
        return from_primitive(law, mass_flux / (shock - contact), contact, 0, 0,
                              given.sod_pressure);
    const real v =
        x <= -sound * at.t ? 0 : smaller(2 / (law.gamma + 1) * (sound + x / at.t), contact);
    const real sound_ratio = 1 - (law.gamma - 1) / 2 * v / sound;
    const real rho = power(sound_ratio, 2 * law.heat_capacity);
    return from_primitive(law, rho, v, 0, 0, rho * sound_ratio * sound_ratio);
}

/* One unit of energy around the origin, in a cold gas at rest. It is spread as a Gaussian, since
 * the first step from a jump of that size needs the positivity limiter. */
static inline conserved sedov(setting given, point at)
{
    const real spread = 2 * REAL(0.15 * 0.15), r = radius(at);
    const real volume = power(PI * spread, REAL(given.dimension) / 2);
    const real energy = MATH(exp, -r * r / spread) / volume;
    return from_primitive(given.law, 1, 0, 0, 0, REAL(1e-5) + (given.law.gamma - 1) * energy);
}

static inline conserved named_state(int name, setting given, point at)
{
    switch (name) {
    case STATE_BLAST:
        return blast(given, at);
    case STATE_MANUFACTURED:
        return manufactured(given, at);
    case STATE_TAYLOR_GREEN:
        return taylor_green(given, at);
    case STATE_DENSITY_WAVE:
        return density_wave(given, at);
    case STATE_VORTEX:
        return vortex(given, at);
    case STATE_SOD:
        return sod(given, at);
    case STATE_SEDOV:
        return sedov(given, at);
    default:
        return constant_flow(given);
    }
}

#endif
