/* From a vector to the points of elements: restrictions, bases and arbitrary points.
 * <elstar.h> includes this header and states the rules that hold for it. */
#ifndef ELSTAR_H
#include <elstar.h>
#elif !defined(ELSTAR_ELEMENT_H)
#define ELSTAR_ELEMENT_H

#ifdef __cplusplus
extern "C" {
#endif

/* ---- Restrictions ---------------------------------------------------------------------------- */

/** Gathers a vector's entries into elements.
 *
 * An "element vector" holds values[element][component][node or point]. Make one from the layout of
 * a strided restriction with the default strides. */
typedef struct elstar_restriction elstar_restriction;

typedef struct elstar_restriction_options {
    size_t size;
    /** The elements: a subset of the layout's partition, or by default that partition. */
    elstar_partition *elements;
    /** [element][nodes_per_element], in the basis's order: the first direction runs fastest. */
    const int64_t *nodes;
    int nodes_per_element;
    /** By default the layout's. With fewer, they begin at `first_component`. */
    int components, first_component;
    /** For several components in a layout that has one: component c of node i is the layout's node
     * i + c * component_stride. */
    int64_t component_stride;
    /** Optional, one for each entry of a vector: not 0 for a Dirichlet constraint. Such an entry
     * reads as zero and is not added to, and an operator's row for it is the identity's. */
    const uint8_t *constrained;
    /** Optional, [element][nodes_per_element]: not 0 where the element sees a node with the
     * opposite sign, as edge and face elements do whose edge or face runs the other way. */
    const uint8_t *negated;
    /** Or, where a face's functions mix as it turns, [element][nodes_per_element][3]: the element
     * sees at node n the sum of its nodes n - 1, n and n + 1 times these three. The two that lie
     * outside the element are ignored. Operators with such a restriction run staged. */
    const int8_t *tridiagonal;
} elstar_restriction_options;

elstar_status elstar_restriction_create(elstar_layout *layout,
                                        const elstar_restriction_options *options,
                                        elstar_restriction **restriction);

typedef struct elstar_strided_options {
    size_t size;
    int nodes_per_element; /**< or quadrature points */
    int components;        /**< 1 by default */
    /** Between nodes, components and elements in the caller's numbering, which must have neither
     * gaps nor overlaps. All 0 gives an element vector. */
    int64_t node_stride, component_stride, element_stride;
    elstar_precision precision;
} elstar_strided_options;

/** For data that elements do not share, such as values at quadrature points. It makes a layout of
 * its own, in which the data lie as the kernels want them. */
elstar_status elstar_restriction_create_strided(elstar_partition *elements,
                                                const elstar_strided_options *options,
                                                elstar_restriction **restriction);
void elstar_restriction_destroy(elstar_restriction *restriction);

/** The layout that it gathers from, which lives as long as it does and must not be destroyed. */
elstar_status elstar_restriction_layout(const elstar_restriction *restriction,
                                        elstar_layout **layout);

/** elements = R x, and y = Rᵀ elements, for an element vector. */
elstar_status elstar_restriction_apply(elstar_restriction *restriction, elstar_vector *x,
                                       elstar_vector *elements);
elstar_status elstar_restriction_apply_transpose(elstar_restriction *restriction,
                                                 elstar_vector *elements, elstar_vector *y);

/* ---- Bases ----------------------------------------------------------------------------------- */

/** Takes nodal values to quadrature points, for any number of components. */
typedef struct elstar_basis elstar_basis;

/** Per direction, of a tensor basis. */
#define ELSTAR_MAX_NODES 17
#define ELSTAR_MAX_POINTS 20

/** Per element, of a dense basis. */
#define ELSTAR_MAX_DENSE_NODES 1024
#define ELSTAR_MAX_DENSE_POINTS 4096

typedef enum elstar_rule {
    ELSTAR_RULE_DEFAULT = 0, /**< Gauss-Lobatto for nodes, Gauss for quadrature */
    ELSTAR_GAUSS,
    ELSTAR_GAUSS_LOBATTO, /**< a single point is the midpoint */
    ELSTAR_UNIFORM        /**< equally spaced, with both ends; not for quadrature */
} elstar_rule;

/** The rule's points on [-1, 1], ascending, and its weights if `weights` is not NULL. */
elstar_status elstar_rule_evaluate(elstar_rule rule, int count, double *points, double *weights);

typedef struct elstar_basis_options {
    size_t size;
    int dimension; /**< 1, 2 or 3 */
    int nodes;     /**< per direction: the degree plus 1 */
    int points;    /**< per direction; may be fewer than the nodes */
    /** Lagrange polynomials on these nodes, with this quadrature. */
    elstar_rule node_rule, quadrature;
    /** Or the caller's own 1-D basis, all three: [point][node], [point][node] and [point]. */
    const double *values, *derivatives, *weights;
    /** Optional with those, for operators at points: where the quadrature points are. There must be
     * at least as many as nodes, and the basis must be polynomials of a degree below `nodes`. */
    const double *abscissae;
} elstar_basis_options;

/** A tensor product on [-1, 1]^dimension. */
elstar_status elstar_basis_create(elstar_runtime *runtime, const elstar_basis_options *options,
                                  elstar_basis **basis);

/** Any basis, such as a simplex's, as whole matrices. A mode needs only its own. */
typedef struct elstar_dense_basis_options {
    size_t size;
    int dimension;     /**< of the reference cell: 1, 2 or 3 */
    int nodes, points; /**< of a whole element */
    /** The length of a basis function's value: 1 by default, and 2 or 3 for H(div) and H(curl). */
    int value_size;
    const double *values;      /**< [value_size][point][node] */
    const double *gradients;   /**< [direction][value_size][point][node] */
    const double *divergences; /**< [point][node] */
    const double *curls;       /**< [3][point][node] in 3-D, and [point][node] in 2-D */
    const double *weights;     /**< [point] */
} elstar_dense_basis_options;

elstar_status elstar_basis_create_dense(elstar_runtime *runtime,
                                        const elstar_dense_basis_options *options,
                                        elstar_basis **basis);
void elstar_basis_destroy(elstar_basis *basis);

/** What a field has at each point, on the reference cell. The component runs fastest. */
typedef enum elstar_mode {
    ELSTAR_NONE = 0,   /**< the data are at the points already */
    ELSTAR_VALUE,      /**< [value_size][component] */
    ELSTAR_GRADIENT,   /**< [direction][value_size][component] */
    ELSTAR_WEIGHT,     /**< the quadrature weight; an input without restriction or vector */
    ELSTAR_DIVERGENCE, /**< [component] */
    ELSTAR_CURL        /**< [3][component] in 3-D, and [component] in 2-D */
} elstar_mode;

/** at_points = B at_nodes, and at_nodes = Bᵀ at_points, for vectors of two strided restrictions on
 * the same elements, which give the number of components. They may not be borrowed. For weights,
 * `at_nodes` is NULL. */
elstar_status elstar_basis_apply(elstar_basis *basis, elstar_mode mode, elstar_vector *at_nodes,
                                 elstar_vector *at_points);
elstar_status elstar_basis_apply_transpose(elstar_basis *basis, elstar_mode mode,
                                           elstar_vector *at_points, elstar_vector *at_nodes);

/* ---- Points ---------------------------------------------------------------------------------- */

/** Places inside tensor cells, any number in each, that an operator uses in place of a quadrature.
 * Time and memory follow the number of points, however unevenly they are spread. */
typedef struct elstar_points elstar_points;

typedef struct elstar_points_options {
    size_t size;
    int64_t count;
    const int64_t *cells; /**< [point], in any order */
    int dimension;
    const double *coordinates; /**< [point][dimension], on the reference cell [-1, 1]^dimension */
    elstar_precision precision;
} elstar_points_options;

elstar_status elstar_points_create(elstar_partition *cells, const elstar_points_options *options,
                                   elstar_points **points);
void elstar_points_destroy(elstar_points *points);

/** Gives the points new coordinates in the same cells, for the work that is submitted later. */
elstar_status elstar_points_move(elstar_points *points, const double *coordinates);

/** For data at the points, in the mode ELSTAR_NONE. Its vectors are [point][component]. */
elstar_status elstar_restriction_create_at_points(elstar_points *points, int components,
                                                  elstar_restriction **restriction);

#ifdef __cplusplus
}
#endif

#endif
