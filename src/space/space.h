/* The inside of a space, and what spaces on the same batches share. */
#ifndef ELSTAR_SPACE_SPACE_H
#define ELSTAR_SPACE_SPACE_H

#include <pthread.h>

#include "mesh/numbering.h"
#include "space/rollers.h"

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
    numbering *numbering; /* on the mesh's topology, or on one that is cut */
    elstar_rule node_rule;
    int components;
    elstar_component_kind kind;
    space_turns *turns; /* NULL but for a vector on a mesh that turns, or with oblique rollers */
    space_rollers rollers;
    elstar_ordering ordering;
    elstar_precision precision;
    elstar_layout *layout;
    elstar_space *original; /* whose layout this one's is a recast of, or NULL */
    uint8_t *constrained;   /* [entry], or NULL if none is */
    int64_t total_length, total_constrained_count;
    bool constraints_in_use;
    uint64_t mark_of_fixes; /* tells apart the conditions by which forms constrain it; else 0 */
    /* To all cells of a shape: without the constraints, and with. */
    elstar_restriction *restrictions[SHAPE_COUNT][2];
};

static inline int64_t space_entry(const elstar_space *space, int64_t node, int component)
{
    return space->ordering == ELSTAR_BLOCKED ? component * space->numbering->node_count + node
                                             : node * space->components + component;
}

static inline bool space_is_constrained(const elstar_space *space, int64_t node, int component)
{
    return space->constrained && space->constrained[space_entry(space, node, component)];
}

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

/* Lists the nodes of elements: those of a numbering, or with NULL those of the mesh's geometry. The
 * frame of a side gives its outward normal. */
typedef struct element_nodes {
    const elstar_mesh *mesh;
    const element_set *elements;
    const numbering *numbers;
    int count; /* of one element */
    side_lattices sides;
} element_nodes;

void element_nodes_clear(element_nodes *self);
#define SCOPED_ELEMENT_NODES __attribute__((cleanup(element_nodes_clear)))

elstar_status element_nodes_begin(element_nodes *self, const elstar_mesh *mesh,
                                  const element_set *elements, const numbering *numbers);

/* Fills nodes[count]. It is the function of a `node_lists`, whose data is an element_nodes. */
void element_nodes_list(const void *lister, int64_t element, int64_t *nodes);

/* A restriction of `layout` to the elements, with those nodes. For `like`, see
 * restriction_create_of_nodes(). */
elstar_status domain_restrict(const domain *self, const element_set *elements,
                              const numbering *nodes, elstar_layout *layout,
                              const uint8_t *constrained, const space_turns *turns,
                              const elstar_restriction *like, elstar_restriction **restriction);

/* The same for a space whose entries lie from `offset` on in a layout of single components. */
elstar_status domain_restrict_within(const element_set *elements, const elstar_space *space,
                                     elstar_layout *layout, int64_t offset,
                                     const uint8_t *constrained, elstar_restriction **restriction);

/* A topology in which two places of `whole` have one entity only if they had, and have the same
 * keys[place / places_per_key]. Without keys no two have. It has no list of the boundary. */
elstar_status topology_cut(const topology *whole, const mesh_index *keys, int places_per_key,
                           topology **result);

/* The same space in another precision, with its constraints, which are then final. */
elstar_status space_recast(elstar_space *space, elstar_precision precision, elstar_space **copy);

/* The same at a lower degree. Each entity has the constraints that it has in `space`, and
 * the rollers are on the same sides. */
elstar_status space_lower(elstar_space *space, int degree, elstar_precision precision,
                          elstar_space **lower);

/* Constrains what the space's turns hold by themselves. */
elstar_status space_constrain_axes(elstar_space *space);

/* A space's restriction to the elements, from `kept`, where it is made on first use: without the
 * constraints, and with. An active one honours them, which makes them final. So does any that
 * turns, whose frames depend on them. The caller holds the lock. */
elstar_status space_restriction(elstar_space *space, const element_set *elements, bool active,
                                elstar_restriction *kept[2], elstar_restriction **restriction);

/* To all cells of a shape, with the space's constraints, which are then final. The space keeps it.
 */
elstar_status space_cell_restriction(elstar_space *space, int family,
                                     elstar_restriction **restriction);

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
