/* The choices that the program and its kernels both know. */
#ifndef EULER_NAMES_H
#define EULER_NAMES_H

/** Those before FLUX_LLF are symmetric, and so may be volume fluxes. */
typedef enum flux_name {
    FLUX_CENTRAL,
    FLUX_RANOCHA,
    FLUX_SHIMA,
    FLUX_KENNEDY_GRUBER,
    FLUX_CHANDRASHEKAR,
    FLUX_LLF,
    FLUX_HLL,
    FLUX_HLLC
} flux_name;

typedef enum state_name {
    STATE_BLAST,
    STATE_MANUFACTURED,
    STATE_VISCOUS_MANUFACTURED,
    STATE_TAYLOR_GREEN,
    STATE_DENSITY_WAVE,
    STATE_CONSTANT,
    STATE_VORTEX,
    STATE_SOD,
    STATE_SEDOV,
    STATE_EXPRESSIONS,
    STATE_NONE /**< a restart needs none */
} state_name;

/** Those before BOUNDARY_STATE are walls, and those after it are open ends. */
typedef enum boundary_kind {
    BOUNDARY_WALL,
    BOUNDARY_NO_SLIP,
    BOUNDARY_ISOTHERMAL,
    BOUNDARY_STATE,
    BOUNDARY_OUTFLOW,
    BOUNDARY_PRESSURE,
    BOUNDARY_TOTAL,
    BOUNDARY_FAR_FIELD
} boundary_kind;

/** The values that a boundary may be given. */
enum {
    GIVEN_DENSITY,
    GIVEN_VELOCITY,
    GIVEN_PRESSURE = GIVEN_VELOCITY + 3,
    GIVEN_TEMPERATURE,
    GIVEN_VALUES
};

#endif
