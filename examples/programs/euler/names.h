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
    FLUX_HLL
} flux_name;

typedef enum state_name {
    STATE_BLAST,
    STATE_MANUFACTURED,
    STATE_TAYLOR_GREEN,
    STATE_DENSITY_WAVE,
    STATE_CONSTANT,
    STATE_VORTEX,
    STATE_SOD,
    STATE_SEDOV,
    STATE_EXPRESSIONS,
    STATE_NONE /**< a restart needs none */
} state_name;

typedef enum boundary_kind { BOUNDARY_WALL, BOUNDARY_STATE, BOUNDARY_OUTFLOW } boundary_kind;

#endif
