/* Holds the normals of sides at the nodes of a space. */
#include "base/parallel.h"
#include "cell/basis.h"
#include "mesh/facets.h"
#include "space/space.h"

/* A node as one side sees it. */
typedef struct sighting {
    int64_t node, order;
    mesh_index image;
    const side_shape *shape;
    vec3 normal; /* at the first image */
} sighting;

typedef struct layer {
    const elstar_space *space;
    const smooth_sides *sides;
    /* What lies beneath it. Both may be NULL. */
    const uint8_t *plain_constrained;
    const space_turns *plain_turns;
    normal_finder finder;
    side_lattices lattices;
    cell_points nodes[CELL_KINDS];
    int64_t sighting_count, sighting_capacity;
    sighting *sightings;
    /* What it makes. */
    uint8_t *constrained;
    space_turns *turns;
    table places;
    int64_t normal_capacity;
    node_normals *normals;
} layer;

static void layer_clear(layer *self)
{
    normal_finder_clear(&self->finder);
    side_lattices_clear(&self->lattices);
    for (int kind = 0; kind < CELL_KINDS; kind++)
        cell_points_clear(&self->nodes[kind]);
    free(self->sightings);
    free(self->constrained);
    object_release(self->turns);
    table_clear(&self->places);
    free(self->normals);
}

void rollers_clear(space_rollers *self)
{
    object_release(self->sides);
    free(self->constrained);
    object_release(self->turns);
    table_clear(&self->places);
    free(self->normals);
}

void rollers_swap(elstar_space *space)
{
    space_rollers *rollers = &space->rollers;
    if (!rollers->sides)
        return;
    uint8_t *const constrained = space->constrained;
    space_turns *const turns = space->turns;
    space->constrained = rollers->constrained;
    space->turns = rollers->turns;
    rollers->constrained = constrained;
    rollers->turns = turns;
}

const node_normals *rollers_find(const space_rollers *self, int64_t node)
{
    const table_entry *entry = table_find(&self->places, node);
    return entry ? &self->normals[entry->value] : NULL;
}

/* ---- The sides' normals at the nodes ---- */

static elstar_status sight_side(layer *self, const smooth_side *side)
{
    const elstar_mesh *mesh = self->space->domain->mesh;
    const numbering *numbers = self->space->numbering;
    const int64_t cell = side_cell(side->code);
    const elstar_shape family = mesh_family(mesh, cell);
    const cell_shape *shape = mesh_side(mesh, side->code)->shape;
    cell_points *points = &self->nodes[shape->kind];
    if (!points->shape)
        TRY(cell_points_of_rule(shape, self->space->node_rule, numbers->degree + 1, points));
    TRY(RESERVE(self->sightings, self->sighting_capacity, self->sighting_count + points->count));
    normal_finder_load(&self->finder, side);
    for (int n = 0; n < points->count; n++) {
        const node_place *place =
            &numbers->places[family][self->lattices.nodes[family][side_number(side->code)][n]];
        sighting seen = {numbering_node_at(numbers, cell, place), self->sighting_count,
                         turns_image(self->plain_turns, cell, place->slot), &side->shape,
                         normal_finder_at(&self->finder, cell_points_place(points, n, NULL))};
        if (seen.image)
            seen.normal =
                mat3_apply_transpose(&self->plain_turns->images[seen.image].rotation, seen.normal);
        if (seen.node < numbers->node_count)
            self->sightings[self->sighting_count++] = seen;
    }
    return ELSTAR_OK;
}

/* A node's sides stay in the whole mesh's order, so that all ranks get the same bits. */
static int compare_sightings(const void *first, const void *second)
{
    const sighting *a = first, *b = second;
    return a->node != b->node ? (a->node > b->node) - (a->node < b->node)
                              : (a->order > b->order) - (a->order < b->order);
}

/* ---- One node ---- */

static bool are_smooth(const sighting *a, const sighting *b)
{
    /* No side knows its bend across a periodic cut. */
    return angle_between_sides(a->shape, a->normal, b->shape, b->normal) <=
           (a->image != b->image ? SMOOTH_ANGLE : smooth_limit(a->shape, b->shape));
}

/* Moves the sides that are smoothly joined to the first one up behind it, and counts them. */
static int64_t gather_face(sighting *sightings, int64_t count)
{
    int64_t size = 1;
    for (int64_t i = 0; i < size; i++)
        for (int64_t j = size; j < count; j++)
            if (are_smooth(&sightings[i], &sightings[j])) {
                sighting joined = sightings[j];
                if (vec3_dot(joined.normal, sightings[i].normal) < 0)
                    joined.normal = vec3_scale(-1, joined.normal);
                sightings[j] = sightings[size];
                sightings[size++] = joined;
            }
    return size;
}

typedef struct holder {
    mat3 held;    /* a projector onto all directions that are */
    mat3 spanned; /* onto the normals among them */
    node_normals normals;
} holder;

/* A curved side's normal is an estimate. So one that is nearly held already adds nothing. */
static void hold_normal(holder *self, vec3 normal, bool is_curved)
{
    const double least_angle = is_curved ? 0.05 : TURNS_NEGLIGIBLE_ANGLE;
    projector_include(&self->held, normal, least_angle);
    if (projector_include(&self->spanned, normal, least_angle) && self->normals.count < 3)
        self->normals.items[self->normals.count++] = normal;
}

/* A smooth face of the shape has one normal, but at the tip of a cone. */
static void hold_face(holder *self, const sighting *sightings, int64_t count, bool curved_ones)
{
    vec3 mean = {{0}};
    bool is_curved = false, is_tip = false;
    for (int64_t i = 0; i < count; i++) {
        mean = vec3_add(mean, 1, sightings[i].normal);
        is_curved = is_curved || sightings[i].shape->is_curved;
    }
    if (is_curved != curved_ones)
        return;
    mean = vec3_unit(mean);
    for (int64_t i = 0; i < count; i++)
        is_tip = is_tip || vec3_dot(mean, sightings[i].normal) < cos(SMOOTH_ANGLE);
    for (int64_t i = 0; i < (is_tip ? count : 1); i++)
        hold_normal(self, is_tip ? sightings[i].normal : mean, is_curved);
}

static mat3 held_beneath(const layer *self, const sighting *seen)
{
    if (seen->image)
        return turns_entity(self->plain_turns, seen->image)->held;
    mat3 held = {{{{0}}}};
    for (int c = 0; self->plain_constrained && c < self->space->components; c++)
        held.rows[c].x[c] = self->plain_constrained[space_entry(self->space, seen->node, c)];
    return held;
}

/* Whether the held directions are axes, to the rounding of coordinates. If so, they become that. */
static bool snap_to_axes(mat3 *held)
{
    mat3 snapped = {{{{0}}}};
    for (int i = 0; i < 3; i++) {
        snapped.rows[i].x[i] = round(held->rows[i].x[i]);
        if (vec3_distance(snapped.rows[i], held->rows[i]) > 1e-8)
            return false;
    }
    *held = snapped;
    return true;
}

static elstar_status hold_node(layer *self, sighting *sightings, int64_t count)
{
    const int64_t node = sightings->node;
    holder own = {.held = held_beneath(self, sightings)};
    for (int curved_ones = 0; curved_ones < 2; curved_ones++)
        for (int64_t first = 0, size = 0; first < count; first += size) {
            size = gather_face(&sightings[first], count - first);
            hold_face(&own, &sightings[first], size, curved_ones);
        }
    if (!snap_to_axes(&own.held) || sightings->image)
        TRY(turns_add_node(self->turns, node, sightings->image, own.held));
    const unsigned mask = turns_mask_of(self->turns, &own.held);
    for (int c = 0; c < self->space->components; c++)
        self->constrained[space_entry(self->space, node, c)] = mask >> c & 1;
    TRY(RESERVE(self->normals, self->normal_capacity, self->places.count + 1));
    self->normals[self->places.count] = own.normals;
    return table_add(&self->places, node, self->places.count);
}

/* ---- The layer ---- */

static elstar_status layer_make(layer *self)
{
    const elstar_space *space = self->space;
    const elstar_mesh *mesh = space->domain->mesh;
    const int64_t length = space->numbering->node_count * space->components;
    self->plain_constrained =
        space->rollers.sides ? space->rollers.constrained : space->constrained;
    self->plain_turns = space->rollers.sides ? space->rollers.turns : space->turns;
    TRY(ALLOCATE_IN_PARALLEL(self->constrained, length));
    if (self->plain_constrained)
        parallel_copy(self->constrained, self->plain_constrained, length);
    TRY(turns_copy(mesh, self->plain_turns, &self->turns));
    TRY(normal_finder_begin(&self->finder, mesh));
    TRY(side_lattices_fill(&self->lattices, mesh, space->numbering->degree));
    TRY(RESERVE(self->sightings, self->sighting_capacity, 1));
    for (int64_t s = 0; s < self->sides->count; s++)
        TRY(sight_side(self, &self->sides->sides[s]));
    qsort(self->sightings, (size_t)self->sighting_count, sizeof *self->sightings,
          compare_sightings);
    for (int64_t first = 0, end = 0; first < self->sighting_count; first = end) {
        while (end < self->sighting_count &&
               self->sightings[end].node == self->sightings[first].node)
            end++;
        TRY(hold_node(self, &self->sightings[first], end - first));
    }
    return ELSTAR_OK;
}

static void layer_install(layer *self, elstar_space *space, smooth_sides *sides, bool turns)
{
    object_retain(sides);
    rollers_swap(space);
    rollers_clear(&space->rollers);
    space->rollers =
        (space_rollers){sides, space->constrained, space->turns, self->places, TAKE(self->normals)};
    self->places = (table){0};
    space->constrained = TAKE(self->constrained);
    space->turns = turns ? TAKE(self->turns) : NULL;
}

elstar_status rollers_lay(elstar_space *space, smooth_sides *sides)
{
    elstar_team *team = space->domain->mesh->team;
    __attribute__((cleanup(layer_clear))) layer self = {.space = space, .sides = sides};
    TRY_TOGETHER(team, layer_make(&self));
    layer_install(&self, space, sides,
                  self.plain_turns || team_sum(team, self.turns->node_images.count) > 0);
    return ELSTAR_OK;
}

elstar_status rollers_lay_like(elstar_space *space, const elstar_space *fine)
{
    __attribute__((cleanup(layer_clear)))
    layer self = {.space = space, .sides = fine->rollers.sides};
    TRY(layer_make(&self));
    layer_install(&self, space, fine->rollers.sides, fine->turns != NULL);
    return ELSTAR_OK;
}
