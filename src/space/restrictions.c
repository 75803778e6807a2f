/* The restrictions of layouts to sets of cells or sides. */
#include "element/restriction.h"
#include "space/space.h"

void element_nodes_clear(element_nodes *self)
{
    side_lattices_clear(&self->sides);
}

elstar_status element_nodes_begin(element_nodes *self, const elstar_mesh *mesh,
                                  const element_set *elements, const numbering *numbers)
{
    const int degree = numbers ? numbers->degree : mesh->order;
    *self = (element_nodes){.mesh = mesh,
                            .elements = elements,
                            .numbers = numbers,
                            .count = cell_node_count(elements->shape, degree)};
    return elements->of_sides ? side_lattices_fill(&self->sides, mesh, degree) : ELSTAR_OK;
}

/* Which of its cell's nodes an element has, or NULL for all. */
static const int *nodes_in_cell(const element_nodes *self, int64_t element)
{
    if (!self->elements->of_sides)
        return NULL;
    const int64_t side = self->elements->members[element];
    return self->sides.nodes[mesh_family(self->mesh, side_cell(side))][side_number(side)];
}

void element_nodes_list(const void *lister, int64_t element, int64_t *nodes)
{
    const element_nodes *self = lister;
    const int64_t cell = element_cell(self->elements, element);
    const int *on_side = nodes_in_cell(self, element);
    if (!self->numbers)
        for (int n = 0; n < self->count; n++)
            nodes[n] =
                self->mesh->nodes[cell * self->mesh->nodes_per_cell + (on_side ? on_side[n] : n)];
    else if (on_side)
        for (int n = 0; n < self->count; n++)
            nodes[n] = numbering_node(self->numbers, cell, on_side[n]);
    else
        numbering_list_cell(self->numbers, cell, nodes);
}

/* The periodic images of the elements' nodes, as [element][node]. */
static elstar_status list_images(const element_nodes *self, const space_turns *turns,
                                 mesh_index **images)
{
    TRY(ALLOCATE(*images, self->elements->count * self->count));
    for (int64_t element = 0; element < self->elements->count; element++) {
        const int64_t cell = element_cell(self->elements, element);
        const node_place *places = self->numbers->places[mesh_family(self->mesh, cell)];
        const int *on_side = nodes_in_cell(self, element);
        for (int n = 0; n < self->count; n++)
            (*images)[element * self->count + n] =
                turns_node_image(turns, self->numbers, cell, &places[on_side ? on_side[n] : n]);
    }
    return ELSTAR_OK;
}

/* Gives the restriction a matrix for each image that it sees with another frame than the identity,
 * and replaces `images` by their numbers. */
static elstar_status set_turns(const space_turns *turns, int64_t count, mesh_index *images,
                               elstar_restriction *restriction)
{
    enum { UNSEEN = 0, IDENTITY = -1 };
    SCOPED mesh_index *numbers = NULL; /* [image] */
    SCOPED mat3 *matrices = NULL;
    TRY(ALLOCATE(numbers, turns->image_count));
    TRY(ALLOCATE(matrices, turns->image_count));
    mesh_index matrix_count = 1;
    for (int64_t i = 0; i < count; i++) {
        mesh_index *number = &numbers[images[i]];
        if (*number == UNSEEN) {
            const mat3 frame = turns_frame(turns, images[i]);
            *number = mat3_is_identity(&frame) ? IDENTITY : matrix_count++;
            matrices[MAX(*number, 0)] = frame;
        }
        images[i] = MAX(*number, 0);
    }
    _Static_assert(sizeof(mat3) == TURN_SCALARS * sizeof(double), "a mat3 is a turn's matrix");
    return restriction_set_turns(restriction, images, matrix_count, (const double *)matrices);
}

static elstar_status restrict_turned(const element_nodes *lister, elstar_layout *layout,
                                     elstar_restriction_options options,
                                     const struct node_lists *lists, const space_turns *turns,
                                     const elstar_restriction *like,
                                     elstar_restriction **restriction)
{
    SCOPED mesh_index *images = NULL;
    SCOPED_OBJECT elstar_restriction *made = NULL;
    options.elements = lister->elements->members ? lister->elements->partition : NULL;
    TRY(restriction_create_of_nodes(layout, &options, lists, like, &made));
    if (turns) {
        TRY(list_images(lister, turns, &images));
        TRY(set_turns(turns, lister->elements->count * lister->count, images, made));
    }
    *restriction = TAKE(made);
    return ELSTAR_OK;
}

elstar_status domain_restrict(const domain *self, const element_set *elements,
                              const numbering *nodes, elstar_layout *layout,
                              const uint8_t *constrained, const space_turns *turns,
                              const elstar_restriction *like, elstar_restriction **restriction)
{
    SCOPED_ELEMENT_NODES element_nodes lister = {0};
    TRY(element_nodes_begin(&lister, self->mesh, elements, nodes));
    /* Only periodicity can join a cell to itself, but a cell may give several of its inner nodes
     * one node of the geometry. */
    const struct node_lists lists = {.per_element = lister.count,
                                     .function = element_nodes_list,
                                     .data = &lister,
                                     .distinct =
                                         nodes ? !self->mesh->periodic : self->mesh->order == 1};
    return restrict_turned(&lister, layout,
                           (elstar_restriction_options){.constrained = constrained}, &lists, turns,
                           like, restriction);
}

typedef struct embedded_nodes {
    const element_nodes *lister;
    const elstar_space *space;
    int64_t offset;
} embedded_nodes;

static void list_embedded(const void *data, int64_t element, int64_t *nodes)
{
    const embedded_nodes *self = data;
    element_nodes_list(self->lister, element, nodes);
    for (int n = 0; n < self->lister->count; n++)
        nodes[n] = self->offset + space_entry(self->space, nodes[n], 0);
}

elstar_status domain_restrict_within(const element_set *elements, const elstar_space *space,
                                     elstar_layout *layout, int64_t offset,
                                     const uint8_t *constrained, elstar_restriction **restriction)
{
    const elstar_mesh *mesh = space->domain->mesh;
    SCOPED_ELEMENT_NODES element_nodes lister = {0};
    TRY(element_nodes_begin(&lister, mesh, elements, space->numbering));
    const struct node_lists lists = {.per_element = lister.count,
                                     .function = list_embedded,
                                     .data = &(embedded_nodes){&lister, space, offset},
                                     .distinct = !mesh->periodic};
    const elstar_restriction_options options = {
        .components = space->components,
        .component_stride = space->components > 1 ? MAX(1, space_entry(space, 0, 1)) : 0,
        .constrained = constrained};
    return restrict_turned(&lister, layout, options, &lists, space->turns, NULL, restriction);
}
