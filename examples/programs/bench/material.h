/* The solid of the elastic problems, for the program and for its qfunctions. */
#ifndef BENCH_MATERIAL_H
#define BENCH_MATERIAL_H

#define SOLID_YOUNG 1.0
#define SOLID_POISSON 0.3
#define SOLID_MU ((elstar_scalar)(SOLID_YOUNG / (2 * (1 + SOLID_POISSON))))
#define SOLID_LAMBDA                                                                               \
    ((elstar_scalar)(SOLID_YOUNG * SOLID_POISSON / ((1 + SOLID_POISSON) * (1 - 2 * SOLID_POISSON))))

#endif
