/* Split-form discontinuous Galerkin methods for conservation laws,
 * du/dt + ∇·f(u) = ∇·f_v(u, ∇u) + s. <elstar.h> includes this header and states the rules that hold
 * for it. */
#ifndef ELSTAR_H
#include <elstar.h>
#elif !defined(ELSTAR_DG_H)
#define ELSTAR_DG_H

#ifdef __cplusplus
extern "C" {
#endif

/* ---- Laws ------------------------------------------------------------------------------------ */

/** For each of the counts in a law. */
#define ELSTAR_MAX_VARIABLES 250

/** A law is a set of qfunctions, each given as source. All go into one kernel, so different sources
 * must not define the same names. Below, `u` is the state at a node, `g` the given fields there,
 * and `q` what `prepare` makes of them. `n` is a direction of any length, to which a result is
 * proportional. `x` and `t` are the place and the time. */
typedef struct elstar_law {
    size_t size;
    int variables; /**< of u */
    int fields;    /**< of g; see elstar_dg_set_fields() */
    /** Optional: (u, g) → q, once for each node. Without it, q is u followed by g. */
    elstar_qfunction *prepare;
    int prepared; /**< values of q, with `prepare` */
    /** (q_left, q_right, n) → flux along n. It is symmetric, and f(u)·n for equal states. */
    elstar_qfunction *volume_flux;
    /** Likewise between cells, with n from left to right; by default `volume_flux`. Exchanging the
     * states and reversing n must reverse it. */
    elstar_qfunction *surface_flux;
    /** For non-conservative products, such as that of a bottom height: both fluxes have a second
     * output. The first is then the flux as the left node sees it, and the second as the right. */
    bool two_sided;
    /** Where the mesh has a boundary: (q, outward n, x, t, number) → outward flux. The number is
     * that of the side's group in elstar_dg_options.boundaries, or -1. */
    elstar_qfunction *boundary_flux;
    elstar_qfunction *source;     /**< optional: (q, x, t) → s */
    elstar_qfunction *wave_speed; /**< for CFL steps: (q, n) → the largest magnitude along n */
    /** Turns shock capturing on: (q) → one value, whose smoothness is judged. */
    elstar_qfunction *sensor;
    /** Optional: (u, g) → values that must stay positive, or the run stops. For the limiter, each
     * is concave in u wherever those before it are positive. */
    elstar_qfunction *positive;
    int positive_count;
    const char *const *positive_names; /**< optional, for messages: "density", "pressure" */
    /** Which values are vectors, and so turn with a periodicity that is a rotation. Each entry is
     * the place of a vector's x component in u followed by g; its other components come next. The
     * entries ascend. A law without any vector sets `only_scalars` instead. */
    int vector_count;
    const int *vectors;
    bool only_scalars;
    /** Turns the viscous terms on: (q, ∇φ[axis][component]) → f_v[axis][variable]. */
    elstar_qfunction *viscous_flux;
    /** Optional: (q) → φ, the values whose gradient `viscous_flux` gets. Without it, φ is u. */
    elstar_qfunction *gradient_variables;
    int gradient_count; /**< values of φ, with `gradient_variables` */
    /** With `viscous_flux`, where the mesh has a boundary: (q, outward n, x, t, number) → φ on it.
     */
    elstar_qfunction *boundary_values;
    /** Optional: (q, outward n, x, t, number, the inner f_v·n) → f_v·n on the boundary. Without it,
     * that is the inner one. */
    elstar_qfunction *viscous_boundary_flux;
    /** With `viscous_flux`, for CFL steps: (q) → the largest diffusivity, in length² / time. */
    elstar_qfunction *diffusivity;
    /** Optional: (q, outward n, x, t, number) → the u beyond the boundary, or the inner u at a
     * wall. CFL steps then allow for its wave speed too, as a fast inflow into a slow state needs.
     * It is checked before each step, and one that is not physical gives ELSTAR_ERROR_QFUNCTION. */
    elstar_qfunction *outer_state;
} elstar_law;

/* ---- Discretisations ------------------------------------------------------------------------- */

/** A law on the Gauss-Lobatto nodes of a mesh of segments, quadrilaterals or hexahedra. */
typedef struct elstar_dg elstar_dg;

typedef struct elstar_dg_options {
    size_t size;
    const elstar_law *law;
    int degree; /**< 1 to 15 */
    elstar_precision precision;
    int batch_count; /**< as in elstar_partition_options */
    /** Groups of sides, by name or number. Where they overlap, the later one holds. A side between
     * two cells becomes a boundary of both. A periodic side is refused. */
    int boundary_count;
    const char *const *boundaries;
    /** Optional: moves each node of the solution, in place, which curves the cells. */
    void (*map)(void *data, double *point);
    void *data;
    /** With a sensor, the largest share of finite volumes in a cell: up to 1, and 0.5 by default.
     */
    double shock_limit;
} elstar_dg_options;

/** Refuses a cell that is folded at these nodes, and a periodicity that is a rotation if the law
 * does not say which values are vectors. */
elstar_status elstar_dg_create(elstar_runtime *runtime, elstar_mesh *mesh,
                               const elstar_dg_options *options, elstar_dg **dg);
void elstar_dg_destroy(elstar_dg *dg);

/** The objects live as long as the discretisation, and must be neither destroyed nor written. All
 * vectors are element vectors, [cell][component][node], as elstar_qfunction_apply() and
 * elstar_geometry_compute() take them. */
typedef struct elstar_dg_info {
    size_t size;
    int dimension, degree, nodes_per_cell, variables;
    int64_t cell_count, total_cell_count;
    int64_t length;              /**< of a state */
    int64_t unnamed_sides;       /**< on the boundary, but in none of `boundaries`; of all ranks */
    elstar_partition *cells;     /**< for strided restrictions */
    elstar_layout *layout;       /**< of states, for elstar_vector_create() */
    elstar_layout *field_layout; /**< NULL for a law without */
    elstar_vector *coordinates, *metrics, *inverse_jacobian;
    /** `coordinates` itself, or a copy in double if those are single and the mesh lies more than 64
     * times its width from the origin. */
    elstar_vector *precise_coordinates;
} elstar_dg_info;

elstar_status elstar_dg_describe(const elstar_dg *dg, elstar_dg_info *info);

/** The vector of the law's given fields. Each call reads the values that it has at the time. */
elstar_status elstar_dg_set_fields(elstar_dg *dg, elstar_vector *fields);

/** rate = du/dt of the semi-discretisation. */
elstar_status elstar_dg_apply(elstar_dg *dg, double time, elstar_vector *u, elstar_vector *rate);

/* ---- Measurements ---------------------------------------------------------------------------- */

/** Points at which to read a state. */
typedef struct elstar_dg_probes elstar_dg_probes;

/** Finds the cells of points[point][axis], which all ranks give alike. A point that cells share is
 * in the first of them. One that lies outside by more than 1% of a cell is refused. */
elstar_status elstar_dg_probes_create(elstar_dg *dg, int count, const double *points,
                                      elstar_dg_probes **probes);
void elstar_dg_probes_destroy(elstar_dg_probes *probes);

/** What to find of a state, and the arrays that get it. Each of the three parts is optional. */
typedef struct elstar_dg_measurements {
    size_t size;
    /** (u followed by g, ∇u[axis][variable], x, t) → values to integrate over the mesh, by the
     * quadrature of the nodes. The gradient is that of each cell's own polynomial. */
    elstar_qfunction *integrand;
    int integral_count;
    double *integrals;
    /** [group][variable], for the groups in elstar_dg_options.boundaries: the integral of the
     * outward flux f·n - f_v·n that the method uses there. For a momentum, it is the force on a
     * wall. */
    double *boundary_fluxes;
    elstar_dg_probes *probes;
    double *probe_values; /**< [point][variable], from the cells' polynomials */
} elstar_dg_measurements;

/** The devices compute them, and the call waits for that. All ranks ask for the same, and get the
 * same results. */
elstar_status elstar_dg_measure(elstar_dg *dg, const elstar_dg_measurements *measurements,
                                double time, elstar_vector *u);

/* ---- Time steps ------------------------------------------------------------------------------ */

typedef struct elstar_clock {
    size_t size;
    double time;
    int64_t steps;
} elstar_clock;

typedef struct elstar_advance_options {
    size_t size;
    double final_time; /**< the last step is cut to land on it; may be INFINITY with `max_steps` */
    int64_t max_steps; /**< in this call; by default there is no limit */
    /** By default 3 / degree, or 1 / degree with a sensor or a floor, but at most 0.5. */
    double cfl;
    double step; /**< if positive, a fixed step, which needs no wave speed or diffusivity */
    /** If positive, each stage ends by pulling a cell's state towards its mean, as far as it takes
     * to lift the law's positive values to this. */
    double floor;
    /** Optional: taken of the state that the steps leave. For a history of single steps, this is
     * faster than elstar_dg_measure(), as the devices need not pause in between. */
    const elstar_dg_measurements *measurements;
} elstar_advance_options;

/** Advances u and the clock by a five-stage, fourth-order Runge-Kutta method, and waits for them.
 * It first checks u, also if there is no step to take. A NaN, or a value that should be positive
 * and is not, gives ELSTAR_ERROR_BREAKDOWN with the time and the place; u is then of no use. */
elstar_status elstar_dg_advance(elstar_dg *dg, const elstar_advance_options *options,
                                elstar_vector *u, elstar_clock *clock);

/* ---- Files ----------------------------------------------------------------------------------- */

/* An existing file is replaced only once the new one is complete. */

/** A checkpoint depends on neither batches, devices, ranks nor precision. `method`, which may be
 * NULL, is the caller's one-line description of what a restart must share with it. */
elstar_status elstar_dg_write_checkpoint(elstar_dg *dg, const char *path, const char *method,
                                         elstar_vector *u, const elstar_clock *clock);

/** Refuses a damaged file, and one for another mesh, degree, number of variables or, unless that is
 * NULL, `method`. u and the clock then stay as they were. */
elstar_status elstar_dg_read_checkpoint(elstar_dg *dg, const char *path, const char *method,
                                        elstar_vector *u, elstar_clock *clock);

/** The time and the steps in the header of a checkpoint of any problem. It does not check the rest
 * of the file, and a rank may call it alone. */
elstar_status elstar_dg_read_checkpoint_clock(const char *path, elstar_clock *clock);

/** Some components of an element vector on the discretisation's nodes. */
typedef struct elstar_dg_output_field {
    size_t size;
    const char *name;
    elstar_vector *vector;
    int first_component;
    int components; /**< 1 by default */
} elstar_dg_output_field;

/** Writes Lagrange cells that share no points, for ParaView. A component that is positive, or not
 * negative, at all of a cell's nodes is so at all of its points in the file. The path is as for
 * elstar_mesh_write_vtu(). */
elstar_status elstar_dg_write_vtu(elstar_dg *dg, const char *path, int field_count,
                                  const elstar_dg_output_field *const *fields);

#ifdef __cplusplus
}
#endif

#endif
