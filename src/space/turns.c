/* Finds the rotations between periodic images, and the frames that fit their constraints. */
#include "space/turns.h"

#include "base/parallel.h"
#include "mesh/motion.h"

/* ---- The images and their rotations ---- */

typedef struct finder {
    const elstar_mesh *mesh;
    space_turns *turns;
    topology *unglued;
    mesh_index *images; /* [entity of `unglued`], or 0 */
    table entities;     /* from an entity of the mesh to its place in turns->entities */
    table steps;        /* from an image to (next image * link_count + link) * 2 + its end */
} finder;

static void finder_clear(finder *self)
{
    object_release(self->unglued);
    free(self->images);
    table_clear(&self->entities);
    table_clear(&self->steps);
}

static void turns_clear(void *self)
{
    space_turns *cleared = self;
    free(cleared->numbers);
    table_clear(&cleared->node_images);
    free(cleared->images);
    free(cleared->entities);
}

/* The image in one of a side's own slots. It is added if it is new. */
static elstar_status find_image(finder *self, int64_t side, int slot, mesh_index *image)
{
    space_turns *turns = self->turns;
    const int64_t place =
        side_cell(side) * turns->slot_count + mesh_side(self->mesh, side)->slots[slot];
    mesh_index *known = &self->images[self->unglued->entities[place]];
    if (!*known) {
        const mesh_index glued = self->mesh->topology->entities[place];
        if (!table_find(&self->entities, glued)) {
            TRY(RESERVE(turns->entities, turns->entity_capacity, turns->entity_count + 1));
            TRY(table_add(&self->entities, glued, turns->entity_count));
            turns->entities[turns->entity_count++] = (periodic_entity){0};
        }
        TRY(RESERVE(turns->images, turns->image_capacity, turns->image_count + 1));
        *known = (mesh_index)turns->image_count++;
        turns->images[*known] =
            (periodic_image){.entity = (mesh_index)table_find(&self->entities, glued)->value};
    }
    *image = *known;
    return ELSTAR_OK;
}

static elstar_status add_steps(finder *self, int64_t l)
{
    const mesh_link *link = &self->mesh->links[l];
    const cell_shape *shape = mesh_side(self->mesh, link->sides[0])->shape;
    for (int slot = 0; slot < shape->slot_count; slot++) {
        unsigned corners = 0;
        for (int c = 0; c < shape->slots[slot].shape->corner_count; c++)
            corners |= 1U << orientation_apply(link->orientation, 2, shape->slots[slot].corners[c]);
        mesh_index images[2] = {0};
        TRY(find_image(self, link->sides[0], slot, &images[0]));
        TRY(find_image(self, link->sides[1], cell_find_slot(shape, corners), &images[1]));
        for (int end = 0; end < 2; end++)
            TRY(table_add(&self->steps, images[1 - end],
                          (images[end] * self->mesh->link_count + l) * 2 + end));
    }
    return ELSTAR_OK;
}

/* The first image is that in the whole mesh's first cell, so that all ranks agree on it. */
static elstar_status number_places(finder *self)
{
    const elstar_mesh *mesh = self->mesh;
    space_turns *turns = self->turns;
    SCOPED int64_t *first_cells = NULL;
    TRY(ALLOCATE(first_cells, turns->entity_count));
    TRY(ALLOCATE(turns->numbers, mesh_stored_count(mesh) * turns->slot_count));
    for (int64_t cell = 0; cell < mesh_stored_count(mesh); cell++)
        for (int slot = 0; slot < mesh_shape(mesh, cell)->slot_count; slot++) {
            const int64_t place = cell * turns->slot_count + slot;
            const mesh_index image = self->images[self->unglued->entities[place]];
            turns->numbers[place] = image;
            if (!image)
                continue;
            int64_t *first_cell = &first_cells[turns->images[image].entity];
            if (!turns_entity(turns, image)->first_image ||
                mesh_cell_number(mesh, cell) < *first_cell) {
                turns_entity(turns, image)->first_image = image;
                *first_cell = mesh_cell_number(mesh, cell);
            }
        }
    return ELSTAR_OK;
}

/* Across a link, towards its side number `end`. */
static mat3 rotation_of(const elstar_mesh *mesh, int64_t link, int end)
{
    const rigid_motion motion = mesh_link_motion(mesh, &mesh->links[link]);
    mat3 rotation;
    for (int i = 0; i < 3; i++)
        for (int j = 0; j < 3; j++)
            rotation.rows[i].x[j] = end ? motion.rotation[i][j] : motion.rotation[j][i];
    return rotation;
}

/* Follows the links from the first image. Where two ways lead to one image, as on an axis, the
 * vector must be the same by both. `queue` has room for all images. */
static void follow_links(const finder *self, periodic_entity *entity, bool *reached,
                         mesh_index *queue)
{
    periodic_image *images = self->turns->images;
    const int64_t link_count = self->mesh->link_count;
    int64_t count = 0;
    queue[count++] = entity->first_image;
    reached[entity->first_image] = true;
    images[entity->first_image].rotation = MAT3_IDENTITY;
    for (int64_t i = 0; i < count; i++)
        for (const table_entry *step = table_find(&self->steps, queue[i]); step;
             step = table_next(&self->steps, step)) {
            const mesh_index next = (mesh_index)(step->value / 2 / link_count);
            const mat3 rotation = mat3_multiply(
                rotation_of(self->mesh, step->value / 2 % link_count, (int)(step->value % 2)),
                images[queue[i]].rotation);
            if (!reached[next]) {
                reached[next] = true;
                images[next].rotation = rotation;
                images[queue[count - 1]].next = next;
                queue[count++] = next;
            }
            for (int row = 0; row < 3; row++)
                projector_include(
                    &entity->across_axis,
                    vec3_subtract(rotation.rows[row], images[next].rotation.rows[row]),
                    TURNS_NEGLIGIBLE_ANGLE);
        }
    entity->held = entity->across_axis;
}

elstar_status turns_create(const elstar_mesh *mesh, space_turns **result)
{
    SCOPED_OBJECT space_turns *turns = NULL;
    TRY(OBJECT_CREATE(turns, turns_clear));
    turns->axes = mesh->axes;
    turns->slot_count = mesh->topology->slot_count;
    turns->image_count = 1;
    __attribute__((cleanup(finder_clear))) finder search = {.mesh = mesh, .turns = turns};
    TRY(topology_without_periodicity(mesh, &search.unglued));
    TRY(ALLOCATE(search.images, search.unglued->entity_count));
    for (int64_t link = 0; link < mesh->link_count; link++)
        TRY(add_steps(&search, link));
    TRY(number_places(&search));

    SCOPED bool *reached = NULL;
    SCOPED mesh_index *queue = NULL;
    TRY(ALLOCATE(reached, turns->image_count));
    TRY(ALLOCATE(queue, turns->image_count));
    for (int64_t e = 0; e < turns->entity_count; e++)
        follow_links(&search, &turns->entities[e], reached, queue);
    *result = TAKE(turns);
    return ELSTAR_OK;
}

/* ---- Nodes by themselves ---- */

elstar_status turns_copy(const elstar_mesh *mesh, const space_turns *plain, space_turns **result)
{
    TRY(OBJECT_CREATE(*result, turns_clear));
    space_turns *self = *result;
    self->axes = mesh->axes;
    self->slot_count = mesh->topology->slot_count;
    self->image_count = 1;
    if (!plain || plain->entity_count == 0)
        return ELSTAR_OK;
    const int64_t places = mesh_stored_count(mesh) * self->slot_count;
    TRY(ALLOCATE_UNSET(self->numbers, places));
    TRY(RESERVE(self->images, self->image_capacity, plain->image_count));
    TRY(RESERVE(self->entities, self->entity_capacity, plain->entity_count));
    parallel_copy(self->numbers, plain->numbers, places * (int64_t)sizeof *self->numbers);
    for (; self->image_count < plain->image_count; self->image_count++)
        self->images[self->image_count] = plain->images[self->image_count];
    for (; self->entity_count < plain->entity_count; self->entity_count++)
        self->entities[self->entity_count] = plain->entities[self->entity_count];
    return ELSTAR_OK;
}

elstar_status turns_add_node(space_turns *self, int64_t node, mesh_index image, mat3 held)
{
    const periodic_entity whole = image ? *turns_entity(self, image) : (periodic_entity){0};
    TRY(RESERVE(self->entities, self->entity_capacity, self->entity_count + 1));
    TRY(table_add(&self->node_images, node, self->image_count));
    self->entities[self->entity_count++] =
        (periodic_entity){(mesh_index)self->image_count, whole.across_axis, held};
    image = whole.first_image;
    do {
        REQUIRE(self->image_count < MESH_INDEX_MAX, "too many nodes of one rank lie on rollers");
        TRY(RESERVE(self->images, self->image_capacity, self->image_count + 1));
        const periodic_image own =
            image ? self->images[image] : (periodic_image){.rotation = MAT3_IDENTITY};
        self->images[self->image_count] =
            (periodic_image){(mesh_index)self->entity_count - 1,
                             own.next ? (mesh_index)self->image_count + 1 : 0, image, own.rotation};
        self->image_count++;
        image = own.next;
    } while (image);
    return ELSTAR_OK;
}

/* ---- Constraints ---- */

void turns_hold(space_turns *self, mesh_index image, int axis)
{
    projector_include(&turns_entity(self, image)->held, self->images[image].rotation.rows[axis],
                      TURNS_NEGLIGIBLE_ANGLE);
}

/* The frame nearest to the axes in which the held directions are entries, and a bit for each of
 * those. Unless all or none are held, one direction differs from the rest, and takes the place of
 * an axis near it. It depends on the projector alone, so all ranks find the same. */
static mat3 fit_frame(const space_turns *self, const mat3 *held, unsigned *mask)
{
    const unsigned all = (1U << self->axes) - 1;
    const long count = lround(held->rows[0].x[0] + held->rows[1].x[1] + held->rows[2].x[2]);
    *mask = count == 0 ? 0 : all;
    if (count == 0 || count >= self->axes)
        return MAT3_IDENTITY;
    const mat3 single = count == 1 ? *held : projector_complement(*held);
    int k = 0;
    while (k < 2 && single.rows[k].x[k] < 0.3) /* one is at least a third */
        k++;
    *mask = count == 1 ? 1U << k : all & ~(1U << k);
    const vec3 axis = MAT3_IDENTITY.rows[k], direction = vec3_unit(single.rows[k]);
    const vec3 sum = vec3_add(axis, 1, direction);
    return mat3_add_outer(mat3_add_outer(MAT3_IDENTITY, -1 / sum.x[k], sum, sum), 2, direction,
                          axis);
}

unsigned turns_mask_of(const space_turns *self, const mat3 *held)
{
    unsigned mask = 0;
    fit_frame(self, held, &mask);
    return mask;
}

unsigned turns_mask(const space_turns *self, mesh_index image)
{
    return turns_mask_of(self, &turns_entity(self, image)->held);
}

/* No entry moves a node off the axis, not even a constrained one that is given a value. */
mat3 turns_frame(const space_turns *self, mesh_index image)
{
    if (!image)
        return MAT3_IDENTITY;
    const periodic_entity *entity = turns_entity(self, image);
    unsigned mask = 0;
    return mat3_multiply(
        mat3_multiply(self->images[image].rotation, projector_complement(entity->across_axis)),
        fit_frame(self, &entity->held, &mask));
}
