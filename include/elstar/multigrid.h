/* Multigrid: transfers, Chebyshev's iteration, the V-cycle, and the making of its levels.
 * <elstar.h> includes this header and states the rules that hold for it. */
#ifndef ELSTAR_H
#include <elstar.h>
#elif !defined(ELSTAR_MULTIGRID_H)
#define ELSTAR_MULTIGRID_H

#ifdef __cplusplus
extern "C" {
#endif

/* ---- Transfers ------------------------------------------------------------------------------- */

/** The interpolation P from a coarse space to a fine one on the same cells, and its transpose. Both
 * read constrained entries as zero, and set them to zero. */
typedef struct elstar_transfer elstar_transfer;

/** Elements of one shape. The restrictions have the same elements, components and precision. */
typedef struct elstar_transfer_piece {
    size_t size;
    elstar_restriction *coarse, *fine;
    /** Its nodes are the coarse element's, and its points the fine element's nodes. */
    elstar_basis *basis;
} elstar_transfer_piece;

/** All pieces have the same two layouts. A fine node gets the mean of its elements' values. */
elstar_status elstar_transfer_create(int count, const elstar_transfer_piece *const *pieces,
                                     elstar_transfer **transfer);

/** For two spaces that share their batches and have all their constraints. It works in the fine
 * one's precision. */
elstar_status elstar_transfer_create_between(elstar_space *coarse, elstar_space *fine,
                                             elstar_transfer **transfer);
void elstar_transfer_destroy(elstar_transfer *transfer);

/** fine = P coarse, and coarse = Pᵀ fine. */
elstar_status elstar_transfer_apply(elstar_transfer *transfer, elstar_vector *coarse,
                                    elstar_vector *fine);
elstar_status elstar_transfer_apply_transpose(elstar_transfer *transfer, elstar_vector *fine,
                                              elstar_vector *coarse);

/* ---- Chebyshev's iteration ------------------------------------------------------------------- */

/** A fixed number of steps towards the solution of A x = b, for a symmetric A that is positive
 * definite or semidefinite, with diagonal D. They multiply the error by the polynomial in D⁻¹A that
 * is smallest on an interval. It keeps the D and the interval that it was created with. */
typedef struct elstar_chebyshev elstar_chebyshev;

typedef struct elstar_chebyshev_options {
    size_t size;
    elstar_operator *op; /**< or `map` */
    int degree;          /**< 2 by default */
    /** The interval's upper end, which no eigenvalue of D⁻¹A may exceed. By default 1.1 times an
     * estimate of the largest, which does not depend on the batches. */
    double upper;
    double range;    /**< the upper end over the lower, above 1; by default what suits a smoother */
    elstar_map *map; /**< which must know its diagonal */
    /** Polynomials of the fourth kind, which are made for smoothing and need no `range`. */
    bool fourth_kind;
} elstar_chebyshev_options;

/** It waits for the diagonal and the estimate. */
elstar_status elstar_chebyshev_create(const elstar_chebyshev_options *options,
                                      elstar_chebyshev **chebyshev);
void elstar_chebyshev_destroy(elstar_chebyshev *chebyshev);

typedef struct elstar_chebyshev_info {
    size_t size;
    int degree;
    double lower, upper; /**< the former is 0 for the fourth kind */
} elstar_chebyshev_info;

elstar_status elstar_chebyshev_describe(const elstar_chebyshev *chebyshev,
                                        elstar_chebyshev_info *info);

/** The first starts from zero, and is a symmetric, positive preconditioner. The second starts from
 * the x given, and applies A once more: as often as the degree says. */
elstar_status elstar_chebyshev_apply(elstar_chebyshev *chebyshev, elstar_vector *b,
                                     elstar_vector *x);
elstar_status elstar_chebyshev_smooth(elstar_chebyshev *chebyshev, elstar_vector *b,
                                      elstar_vector *x);

/** A map that calls elstar_chebyshev_apply(). */
elstar_status elstar_map_from_chebyshev(elstar_chebyshev *chebyshev, elstar_map **map);

/* ---- The V-cycle ----------------------------------------------------------------------------- */

/** A fixed, symmetric, positive preconditioner. Three calls create one, and each waits. */
typedef struct elstar_multigrid elstar_multigrid;

typedef enum elstar_smoother {
    ELSTAR_SMOOTHER_AUTOMATIC = 0, /**< Schwarz's where the cells are stretched or skewed */
    ELSTAR_SMOOTHER_JACOBI,
    /** Solves on each cell, by fast diagonalisation. Where the mesh has other cells than tensor
     * ones, or the space turns, Jacobi's takes its place. */
    ELSTAR_SMOOTHER_SCHWARZ
} elstar_smoother;

typedef enum elstar_cycle_precision {
    ELSTAR_CYCLE_AUTOMATIC = 0, /**< single where that is safe, and repays its kernels */
    ELSTAR_CYCLE_SAME,          /**< the operator's */
    ELSTAR_CYCLE_SINGLE         /**< single where that is safe */
} elstar_cycle_precision;

/** What lies below the finest level. */
typedef enum elstar_coarsening {
    ELSTAR_COARSENING_AUTOMATIC = 0, /**< refined where most cells are very flat or long */
    ELSTAR_COARSENING_BY_DEGREE,
    /** A matrix of degree 1 on the mesh of the space's nodes, for scalars on tensor cells. It copes
     * with any stretching, but its set-up takes longer. Other spaces go by degree. */
    ELSTAR_COARSENING_REFINED
} elstar_coarsening;

typedef struct elstar_hierarchy_options {
    size_t size;
    elstar_smoother smoother;
    int smoother_degree; /**< by default from the shapes of the cells */
    elstar_coarsening coarsening;
    int lowest_degree; /**< 1 by default; thin solids and rubber may need 2 */
    bool direct;       /**< the lowest degree is factored, rather than coarsened algebraically */
    elstar_cycle_precision precision;
    /** Says that no context of the operator's qfunctions holds an elstar_scalar, whose size would
     * change. Otherwise a qfunction with a context keeps the cycle in the operator's precision. */
    bool portable_contexts;
} elstar_hierarchy_options;

/** Makes all levels, for a symmetric and positive operator whose active fields are this space's and
 * come from regions. They follow the operator's vectors and contexts. `options` may be NULL. */
elstar_status elstar_multigrid_create_for(elstar_operator *op, elstar_space *space,
                                          const elstar_hierarchy_options *options,
                                          elstar_multigrid **multigrid);

typedef struct elstar_algebraic_options {
    size_t size;
    /** Fields that cost almost no energy, as [mode][entry], such as a solid's rotations. A constant
     * in each component need not be given. There may be up to 16. */
    int mode_count;
    const double *modes;
} elstar_algebraic_options;

/** Algebraic multigrid, for any symmetric and positive operator of a low degree. Its set-up takes
 * the sparse matrix to the host. `options` may be NULL. */
elstar_status elstar_multigrid_create_algebraic(elstar_operator *op,
                                                const elstar_algebraic_options *options,
                                                elstar_multigrid **multigrid);

typedef struct elstar_multigrid_options {
    size_t size;
    int level_count; /**< 1 or more */
    /** [level], the finest first, each of any precision. With `coarse_solve` the last is only asked
     * for its layout. */
    elstar_operator *const *operators;
    /** [level_count - 1]: from the next level to this one. */
    elstar_transfer *const *transfers;
    int smoother_degree; /**< 2 by default */
    /** The last level's solver is Chebyshev's iteration, of a degree that by default follows from
     * an estimate of the spectrum. */
    int coarse_degree;
    /** Or it is the caller's y = A⁻¹ x, which may wait and may be inexact, but must be linear,
     * symmetric and positive. */
    elstar_apply_callback coarse_solve;
    void *data;
    /** Maps, in place of `operators` and of `coarse_solve`. */
    elstar_map *const *maps;
    elstar_map *coarse_solver;
} elstar_multigrid_options;

/** On the caller's own levels. */
elstar_status elstar_multigrid_create(const elstar_multigrid_options *options,
                                      elstar_multigrid **multigrid);
void elstar_multigrid_destroy(elstar_multigrid *multigrid);

/** Call it when the operators' vectors or contexts have changed, while no other thread uses the
 * multigrid. It keeps the spaces and the transfers. Its maps follow it, and after a failure it is
 * as it was. */
elstar_status elstar_multigrid_renew(elstar_multigrid *multigrid);

typedef struct elstar_multigrid_info {
    size_t size;
    int level_count;
    int algebraic_count; /**< of those, the ones below the last operator */
    /** Of the finest level. */
    elstar_smoother smoother;
    int smoother_degree;
    elstar_precision precision;
    bool refined;         /**< the second level is that of ELSTAR_COARSENING_REFINED */
    bool direct;          /**< the last level is solved by a sparse factor */
    int64_t sparse_bytes; /**< of this rank's matrices and factor */
} elstar_multigrid_info;

elstar_status elstar_multigrid_describe(const elstar_multigrid *multigrid,
                                        elstar_multigrid_info *info);

/** A level's polynomial. For a level without one it is all zero. */
elstar_status elstar_multigrid_describe_level(const elstar_multigrid *multigrid, int level,
                                              elstar_chebyshev_info *info);

/** x = one V-cycle on b, from zero. */
elstar_status elstar_multigrid_apply(elstar_multigrid *multigrid, elstar_vector *b,
                                     elstar_vector *x);

/** A map that calls elstar_multigrid_apply(), for the `preconditioner` of elstar_cg_options. */
elstar_status elstar_map_from_multigrid(elstar_multigrid *multigrid, elstar_map **map);

#ifdef __cplusplus
}
#endif

#endif
