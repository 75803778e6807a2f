/* How the vectors of a space turn with a rotational periodicity, and at rollers.
 *
 * An entity on periodic sides has several images. Its nodes store the vector at the first image,
 * and each other image sees that rotated. A constraint holds one direction at one image, and a
 * rotation's axis holds all directions across it. Only whole entries can be constrained, so where
 * the held directions are oblique to the axes, the entries are components in a frame that fits.
 *
 * The normal of a roller changes from node to node. So a node where that is oblique, or periodic,
 * is an entity by itself, with images of its own. */
#ifndef ELSTAR_SPACE_TURNS_H
#define ELSTAR_SPACE_TURNS_H

#include "base/table.h"
#include "mesh/numbering.h"
#include "space/mat3.h"

/* Unit vectors that differ by less are one direction, seen through rounded coordinates. */
#define TURNS_NEGLIGIBLE_ANGLE 1e-5

/* The projectors act on vectors at the first image. */
typedef struct periodic_entity {
    mesh_index first_image;
    mat3 across_axis; /* onto the directions that periodicity itself holds */
    mat3 held;        /* onto those and the constrained ones */
} periodic_entity;

typedef struct periodic_image {
    mesh_index entity; /* in `entities` */
    mesh_index next;   /* of that entity, from its first image on, or 0 */
    mesh_index whole;  /* of a node by itself: the periodic image that it is part of, or 0 */
    mat3 rotation;     /* from the first image to this one */
} periodic_image;

typedef struct space_turns {
    object counted;
    int axes, slot_count;
    /* [cell][slot], with the ghosts: the image, or 0 off periodic sides. NULL if none turns. */
    mesh_index *numbers;
    table node_images;                   /* from a node by itself to its first image */
    int64_t image_count, image_capacity; /* with image 0, which is not used */
    periodic_image *images;
    int64_t entity_count, entity_capacity;
    periodic_entity *entities;
} space_turns;

elstar_status turns_create(const elstar_mesh *mesh, space_turns **result);

/* A copy, to which nodes can be added. `plain` has none, and may be NULL. */
elstar_status turns_copy(const elstar_mesh *mesh, const space_turns *plain, space_turns **result);

/* Makes a node an entity by itself. `image` is any of its periodic ones, or 0. */
elstar_status turns_add_node(space_turns *self, int64_t node, mesh_index image, mat3 held);

/* The periodic image in a slot, which knows nothing of rollers. `self` may be NULL. */
static inline mesh_index turns_image(const space_turns *self, int64_t cell, int slot)
{
    return self && self->numbers ? self->numbers[cell * self->slot_count + slot] : 0;
}

/* The image of a node as a cell sees it, whose frame its entries have. `self` may be NULL. */
static inline mesh_index turns_node_image(const space_turns *self, const numbering *nodes,
                                          int64_t cell, const node_place *place)
{
    const mesh_index whole = turns_image(self, cell, place->slot);
    const table_entry *first =
        self && self->node_images.count > 0
            ? table_find(&self->node_images, numbering_node_at(nodes, cell, place))
            : NULL;
    mesh_index image = first ? (mesh_index)first->value : whole;
    while (first && image && self->images[image].whole != whole)
        image = self->images[image].next;
    return image;
}

static inline periodic_entity *turns_entity(const space_turns *self, mesh_index image)
{
    return &self->entities[self->images[image].entity];
}

/* Constrains the component along an axis at this image. */
void turns_hold(space_turns *self, mesh_index image, int axis);

/* A bit for each constrained entry of the image's nodes. A further constraint may move the bits. */
unsigned turns_mask(const space_turns *self, mesh_index image);
unsigned turns_mask_of(const space_turns *self, const mat3 *held);

/* Takes a node's entries to its vector at this image. It is the identity for image 0. */
mat3 turns_frame(const space_turns *self, mesh_index image);

#endif
