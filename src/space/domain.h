/* A mesh cut into batches, sets of its cells or sides, and their geometry. */
#ifndef ELSTAR_SPACE_DOMAIN_H
#define ELSTAR_SPACE_DOMAIN_H

#include <pthread.h>

#include "mesh/numbering.h"

enum { PRECISION_COUNT = 2 };

/* Cells or sides of one shape, with the geometry that their regions have needed so far, by
 * precision. */
typedef struct element_set {
    object counted;
    const cell_shape *shape;
    bool of_sides;
    int seen_from; /* for cells that stand for one of their sides, its number plus 1; else 0 */
    int64_t count, total_count;
    int64_t *members; /* cells or side codes; NULL for all cells of the mesh */
    int *groups;      /* [element], the index among a region's `groups`; NULL without those */
    elstar_partition *partition;
    elstar_restriction *coordinate_restrictions[PRECISION_COUNT];
    /* What each element has by itself for its Jacobian: the matrix where that is constant, and else
     * in single precision its nodes. */
    elstar_restriction *jacobian_restrictions[PRECISION_COUNT];
    elstar_vector *jacobians[PRECISION_COUNT];
} element_set;

/* The cell that an element is, or is a side of. */
static inline int64_t element_cell(const element_set *elements, int64_t element)
{
    if (!elements->members)
        return element;
    return elements->of_sides ? side_cell(elements->members[element]) : elements->members[element];
}

/* What the spaces on the same batches share. */
typedef struct domain {
    object counted;
    elstar_runtime *runtime;
    elstar_mesh *mesh;
    elstar_partition *partition;
    element_set *cells[SHAPE_COUNT]; /* NULL for a shape that the mesh lacks */
    elstar_vector *coordinates[PRECISION_COUNT];
    /* Guards what is made on demand here, and in the domain's spaces and regions. */
    pthread_mutex_t lock;
} domain;

elstar_status domain_create(elstar_runtime *runtime, elstar_mesh *mesh, int batch_count,
                            int64_t bytes_per_cell, domain **result);

/* The elements of a region with these options, as new references, with NULL for a shape that it
 * lacks on all ranks. One without elements gets one empty set. The caller releases them, also on
 * failure. */
elstar_status domain_select(domain *self, const elstar_region_options *options,
                            element_set *result[SHAPE_COUNT]);

static inline void element_sets_release(element_set *(*sets)[SHAPE_COUNT])
{
    for (int family = 0; family < SHAPE_COUNT; family++)
        object_release((*sets)[family]);
}

#define SCOPED_ELEMENT_SETS __attribute__((cleanup(element_sets_release)))

/* The cells of those sides that have this number in a cell of this family. The result is a new
 * reference, or NULL if no rank has any. */
elstar_status domain_select_cells_of(const domain *self, const element_set *sides,
                                     elstar_shape family, int number, element_set **result);

/* A vector of values[element][component] with its restriction, for the caller to destroy. */
elstar_status geometry_create_constants(const element_set *elements, elstar_precision precision,
                                        int components, const double *values,
                                        elstar_restriction **restriction, elstar_vector **vector);

/* These set the restriction and the vector of a field, which stay the domain's and the elements'.
 * The caller holds the lock. */
elstar_status geometry_coordinates(domain *self, element_set *elements, elstar_precision precision,
                                   elstar_field *field);
/* Coordinates whose gradient is the Jacobian. */
elstar_status geometry_for_gradient(domain *self, element_set *elements, elstar_precision precision,
                                    elstar_field *field);
elstar_status geometry_constant_jacobians(const domain *self, element_set *elements,
                                          elstar_precision precision, elstar_field *field);

#endif
