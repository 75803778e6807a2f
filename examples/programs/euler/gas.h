/* An ideal gas at one point. Before it comes common/geometry.h.
 *
 * What runs in every stage is free of branches, so that loops over points vectorise. Constants
 * are integers or in REAL(), so that single precision stays single. */
#ifndef EULER_GAS_H
#define EULER_GAS_H

typedef elstar_scalar real;
#define REAL(constant) ((real)(constant))
#define IS_SINGLE (sizeof(real) == sizeof(float))

/* <math.h> in the kernel's precision: MATH(sqrt, x). */
#define MATH(name, a) (IS_SINGLE ? (real)name##f((float)(a)) : (real)name((double)(a)))

static inline real power(real base, real exponent)
{
    return IS_SINGLE ? (real)powf((float)base, (float)exponent)
                     : (real)pow((double)base, (double)exponent);
}

static inline real larger(real a, real b)
{
    return a > b ? a : b;
}

static inline real smaller(real a, real b)
{
    return a < b ? a : b;
}

typedef struct gas_law {
    real gamma;
    real heat_capacity; /* 1 / (γ - 1), the internal energy for a unit of pressure */
} gas_law;

/* Also their fluxes, sources and rates. */
typedef struct conserved {
    real mass, momentum[DIMENSION], energy;
} conserved;

static inline conserved conserved_load(const real *values, int n, int i)
{
    conserved u;
    u.mass = values[i];
    for (int axis = 0; axis < DIMENSION; axis++)
        u.momentum[axis] = values[i + n * (1 + axis)];
    u.energy = values[i + n * (1 + DIMENSION)];
    return u;
}

static inline void conserved_store(conserved u, real *values, int n, int i)
{
    values[i] = u.mass;
    for (int axis = 0; axis < DIMENSION; axis++)
        values[i + n * (1 + axis)] = u.momentum[axis];
    values[i + n * (1 + DIMENSION)] = u.energy;
}

static inline conserved conserved_select(bool first, conserved a, conserved b)
{
    conserved u;
    u.mass = first ? a.mass : b.mass;
    for (int axis = 0; axis < DIMENSION; axis++)
        u.momentum[axis] = first ? a.momentum[axis] : b.momentum[axis];
    u.energy = first ? a.energy : b.energy;
    return u;
}

static inline conserved conserved_of(gas_law law, real rho, const real *v, real p)
{
    conserved u;
    u.mass = rho;
    for (int axis = 0; axis < DIMENSION; axis++)
        u.momentum[axis] = rho * v[axis];
    u.energy = law.heat_capacity * p + rho * dot(v, v) / 2;
    return u;
}

/* A flux reads only some of these, and compilers drop the work for the rest. */
typedef struct gas {
    real rho, v[DIMENSION], p;
    real energy;          /* E */
    real specific_energy; /* E / ρ */
    real beta;            /* ρ / p */
    real log_rho, log_beta;
} gas;

static inline gas gas_from_conserved(gas_law law, conserved u)
{
    gas q;
    const real volume = 1 / u.mass;
    q.rho = u.mass;
    for (int axis = 0; axis < DIMENSION; axis++)
        q.v[axis] = u.momentum[axis] * volume;
    q.p = (law.gamma - 1) * (u.energy - dot(u.momentum, q.v) / 2);
    q.energy = u.energy;
    q.specific_energy = u.energy * volume;
    q.beta = q.rho / q.p;
    q.log_rho = MATH(log, q.rho);
    q.log_beta = q.log_rho - MATH(log, q.p);
    return q;
}

/* c², with the reciprocal that the velocity has already needed. */
static inline real squared_sound_speed(gas_law law, const gas *q)
{
    return law.gamma * q->p * (1 / q->rho);
}

/* log(p / ρ^γ) */
static inline real specific_entropy(gas_law law, const gas *q)
{
    return (1 - law.gamma) * q->log_rho - q->log_beta;
}

#endif
