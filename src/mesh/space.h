/* The inside of a space, and what spaces on the same batches share. */
#ifndef ELSTAR_MESH_SPACE_H
#define ELSTAR_MESH_SPACE_H

#include <pthread.h>

#include "mesh/numbering.h"

enum { PRECISION_COUNT = 2 };

/* Cells or sides of one shape, with the geometry that their regions have needed so far, by
 * precision. */
typedef struct element_set {
    object counted;
    const cell_shape *shape;
    bool of_sides;
    int64_t count, total_count;
    int64_t *members; /* cells or side codes; NULL for all cells of the mesh */
    int *groups;      /* [element], the index among a region's `groups`; NULL without those */
    elstar_partition *partition;
    elstar_restriction *coordinate_restrictions[PRECISION_COUNT];
    /* One Jacobian for each element, where it is constant. */
    elstar_restriction *jacobian_restrictions[PRECISION_COUNT];
    elstar_vector *jacobians[PRECISION_COUNT];
} element_set;

/* A mesh cut into batches. */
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

struct elstar_space {
    object counted;
    domain *domain;
    numbering *numbering;
    int components;
    elstar_ordering ordering;
    elstar_precision precision;
    elstar_layout *layout;
    uint8_t *constrained; /* [entry], or NULL if none is */
    int64_t total_length, total_constrained_count;
    bool constraints_in_use;
    /* To all cells of a shape: without the constraints, and with. */
    elstar_restriction *restrictions[SHAPE_COUNT][2];
};

static inline int64_t space_entry(const elstar_space *space, int64_t node, int component)
{
    return space->ordering == ELSTAR_BLOCKED ? component * space->numbering->node_count + node
                                             : node * space->components + component;
}

elstar_status domain_create(elstar_runtime *runtime, elstar_mesh *mesh, int batch_count,
                            int64_t bytes_per_cell, domain **result);

/* The elements of a region with these options, as new references, with NULL for a shape that it
 * lacks on all ranks. One without elements gets one empty set. The caller releases them, also on
 * failure. */
elstar_status domain_select(domain *self, const elstar_region_options *options,
                            element_set *result[SHAPE_COUNT]);

/* A restriction of `layout` to the elements, whose nodes are those of `nodes`, or with NULL those
 * of the mesh's geometry. The frame of a side gives its outward normal. */
elstar_status domain_restrict(const domain *self, const element_set *elements,
                              const numbering *nodes, elstar_layout *layout,
                              const uint8_t *constrained, elstar_restriction **restriction);

/* A space's restriction to the elements, from `kept`, where it is made on first use: without the
 * constraints, and with. An active one honours them, which makes them final. The caller holds the
 * lock. */
elstar_status space_restriction(elstar_space *space, const element_set *elements, bool active,
                                elstar_restriction *kept[2], elstar_restriction **restriction);

/* A vector of values[element][component] with its restriction, for the caller to destroy. */
elstar_status geometry_create_constants(const element_set *elements, elstar_precision precision,
                                        int components, const double *values,
                                        elstar_restriction **restriction, elstar_vector **vector);

/* These set the restriction and the vector of a field, which stay the domain's and the elements'.
 * The caller holds the lock. */
elstar_status geometry_coordinates(domain *self, element_set *elements, elstar_precision precision,
                                   elstar_field *field);
elstar_status geometry_constant_jacobians(const domain *self, element_set *elements,
                                          elstar_precision precision, elstar_field *field);

#endif
