/* How the vectors of a space turn with a rotational periodicity.
 *
 * An entity on periodic sides has several images. Its nodes store the vector at the first image,
 * and each other image sees that rotated. A constraint holds one direction at one image, and a
 * rotation's axis holds all directions across it. Only whole entries can be constrained, so where
 * the held directions are oblique to the axes, the entries are components in a frame that fits. */
#ifndef ELSTAR_SPACE_TURNS_H
#define ELSTAR_SPACE_TURNS_H

#include "mesh/point.h"
#include "mesh/topology.h"

typedef struct mat3 {
    vec3 rows[3];
} mat3;

#define MAT3_IDENTITY ((mat3){{{{1, 0, 0}}, {{0, 1, 0}}, {{0, 0, 1}}}})

static inline vec3 mat3_apply(const mat3 *matrix, vec3 v)
{
    return (vec3){
        {vec3_dot(matrix->rows[0], v), vec3_dot(matrix->rows[1], v), vec3_dot(matrix->rows[2], v)}};
}

bool mat3_is_identity(const mat3 *matrix);

/* The projectors act on vectors at the first image. */
typedef struct periodic_entity {
    mesh_index first_image;
    mat3 across_axis; /* onto the directions that periodicity itself holds */
    mat3 held;        /* onto those and the constrained ones */
} periodic_entity;

typedef struct periodic_image {
    mesh_index entity; /* in `entities` */
    mat3 rotation;     /* from the first image to this one */
} periodic_image;

typedef struct space_turns {
    object counted;
    int axes, slot_count;
    mesh_index *numbers; /* [cell][slot], with the ghosts: the image, or 0 off periodic sides */
    int64_t image_count, image_capacity; /* with image 0, which is not used */
    periodic_image *images;
    int64_t entity_count, entity_capacity;
    periodic_entity *entities;
} space_turns;

elstar_status turns_create(const elstar_mesh *mesh, space_turns **result);

/* `self` may be NULL. */
static inline mesh_index turns_image(const space_turns *self, int64_t cell, int slot)
{
    return self ? self->numbers[cell * self->slot_count + slot] : 0;
}

static inline periodic_entity *turns_entity(const space_turns *self, mesh_index image)
{
    return &self->entities[self->images[image].entity];
}

/* Constrains the component along an axis at this image. */
void turns_hold(space_turns *self, mesh_index image, int axis);

/* A bit for each constrained entry of the image's nodes. A further constraint may move the bits. */
unsigned turns_mask(const space_turns *self, mesh_index image);

/* Takes a node's entries to its vector at this image. It is the identity for image 0. */
mat3 turns_frame(const space_turns *self, mesh_index image);

#endif
