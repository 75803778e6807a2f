/* The geometry and split-form kernels, each by itself. <elstar.h> includes this header and states
 * the rules that hold for it.
 *
 * Cells have 2 or 3 dimensions and n Gauss-Lobatto nodes per direction, the first direction running
 * fastest. Side 2r + 1 is the upper end of direction r, and side 2r the lower. A side's nodes run
 * along the cell's other directions, ascending.
 *
 * Arrays are written as element vectors: [cell][component][node]. A vector of a strided restriction
 * on the same cells, with the same nodes and components, is used as it is, whatever its strides.
 * Any other vector of the right length, such as a borrowed array, is taken as an element vector and
 * converted. No vector may be written twice, or both read and written, by one call. */
#ifndef ELSTAR_H
#include <elstar.h>
#elif !defined(ELSTAR_GEOMETRY_H)
#define ELSTAR_GEOMETRY_H

#ifdef __cplusplus
extern "C" {
#endif

/* ---- Geometry -------------------------------------------------------------------------------- */

/** What to compute, with its components. Any vector may be NULL. */
typedef struct elstar_geometry_options {
    size_t size;
    elstar_partition *cells;
    int dimension;
    int degree;                      /**< n - 1, from 1 to 16 */
    elstar_vector *derivatives;      /**< [direction][axis]: dx/dξ */
    elstar_vector *jacobian;         /**< J = det(dx/dξ) */
    elstar_vector *inverse_jacobian; /**< 1 / J */
    elstar_vector *cofactors;        /**< [direction][axis]: Ja^r = J ∇ξ_r */
    /** The same in curl form, which keeps a constant flow constant on curved 3-D cells. */
    elstar_vector *metrics;
    /** w (Ja^r · Ja^s) / J from the cofactors, for rs = 00, 01, 11, or 00, 01, 02, 11, 12, 22. */
    elstar_vector *factors;
    elstar_vector *mass; /**< w J */
    /** From `metrics`, at the nodes of a side: the outward unit normal as [side][axis], and the
     * area element |Ja^r|, without weights, as [side]. */
    elstar_vector *normals, *areas;
} elstar_geometry_options;

/** `coordinates` has one component for each axis, and the results' precision. The call waits to
 * check the Jacobian. If that is not positive and finite at every node, it sets the results all the
 * same, and returns ELSTAR_ERROR_MESH with a message that names the lowest such cell. */
elstar_status elstar_geometry_compute(const elstar_geometry_options *options,
                                      elstar_vector *coordinates);

/* ---- Split form ------------------------------------------------------------------------------ */

/** The terms of a split-form method, on fluxes that the caller has stored. An elstar_dg evaluates
 * them on the fly instead. Every result has one component for each variable. */
typedef struct elstar_split_form elstar_split_form;

typedef struct elstar_split_form_options {
    size_t size;
    int dimension;
    int degree;    /**< n - 1, from 1 to 15 */
    int variables; /**< 1 by default */
    elstar_precision precision;
    /** M[i][m]. By default the derivative matrix with a zero diagonal, which is the one that goes
     * with the surface term. */
    const double *matrix;
} elstar_split_form_options;

elstar_status elstar_split_form_create(elstar_partition *cells,
                                       const elstar_split_form_options *options,
                                       elstar_split_form **form);
void elstar_split_form_destroy(elstar_split_form *form);

/** result_i = 2 Σ_r Σ_m M_im F^r(i, m), where i is a node's place along direction r, and m runs
 * along that line. `fluxes` has the components [r][m][variable], and is also read at m = i. */
elstar_status elstar_split_form_divergence(elstar_split_form *form, elstar_vector *fluxes,
                                           elstar_vector *result);

/** The same with F^r(i, m) = f^r(i, m) · (Ja^r_i + Ja^r_m) / 2, and divided by J. `fluxes` has the
 * components [r][m][axis][variable]. */
elstar_status elstar_split_form_mapped_divergence(elstar_split_form *form, elstar_vector *fluxes,
                                                  elstar_vector *metrics,
                                                  elstar_vector *inverse_jacobian,
                                                  elstar_vector *result);

/** result = Σ_r (F_upper at the upper end - F_lower at the lower end) / (w_0 J), and result += the
 * same. `fluxes` are along Ja^r, at the nodes of a side, with the components [side][variable].
 * Without `inverse_jacobian`, J is 1. */
elstar_status elstar_split_form_surface(elstar_split_form *form, elstar_vector *fluxes,
                                        elstar_vector *inverse_jacobian, elstar_vector *result);
elstar_status elstar_split_form_surface_add(elstar_split_form *form, elstar_vector *fluxes,
                                            elstar_vector *inverse_jacobian, elstar_vector *result);

#ifdef __cplusplus
}
#endif

#endif
