/* The inside of a space, and its restrictions. */
#ifndef ELSTAR_SPACE_SPACE_H
#define ELSTAR_SPACE_SPACE_H

#include "space/domain.h"
#include "space/rollers.h"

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

/* The same space in another precision, with its constraints, which are then final. */
elstar_status space_recast(elstar_space *space, elstar_precision precision, elstar_space **copy);

/* The same at a lower degree. Each entity has the constraints that it has in `space`, and
 * the rollers are on the same sides. */
elstar_status space_lower(elstar_space *space, int degree, elstar_precision precision,
                          elstar_space **lower);

/* Fills at_nodes[node][width] with the components of `entries` from `first` on, as the cell sees
 * them, and with zeros past the last one. A vector that turns is taken whole. */
void space_gather_cell(const elstar_space *space, const double *entries, int64_t cell, int first,
                       int width, double *at_nodes);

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

#endif
