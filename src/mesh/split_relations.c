/* Carries groups, links and labels over to the pieces of cells. */
#include "mesh/split_relations.h"

#include "mesh/motion.h"

elstar_status mesh_split_count(mesh_split *self)
{
    const elstar_mesh *coarse = self->coarse;
    bool varies = false;
    for (int family = 0; family < SHAPE_COUNT; family++) {
        const int count = coarse->blocks[family].count > 0 ? self->of_shapes[family].count : 0;
        varies |= count > 0 && count != self->of_shapes[coarse->family].count;
        self->most_pieces = MAX(self->most_pieces, count);
    }
    if (varies)
        TRY(ALLOCATE(self->first_pieces, mesh_stored_count(coarse) + 1));
    for (int64_t cell = 0; varies && cell < mesh_stored_count(coarse); cell++)
        self->first_pieces[cell + 1] = self->first_pieces[cell] + mesh_split_of(self, cell)->count;
    return ELSTAR_OK;
}

void mesh_split_clear(mesh_split *self)
{
    free(self->first_pieces);
}

/* The pieces of one side of a coarse cell. */
typedef struct cut_side {
    const cell_split *split;
    int64_t first_cell;
    int count;
    const side_piece *pieces;
} cut_side;

static cut_side cut(const mesh_split *self, int64_t side)
{
    const cell_split *split = mesh_split_of(self, side_cell(side));
    return (cut_side){split, mesh_split_first(self, side_cell(side)),
                      split->side_counts[side_number(side)], split->sides[side_number(side)]};
}

static int64_t piece_code(const cut_side *side, int i)
{
    return side_code(side->first_cell + side->pieces[i].piece, side->pieces[i].side);
}

/* Adds the pieces' edges that lie on an edge, or their vertices that lie at a vertex. */
static elstar_status split_slot(const mesh_split *self, int64_t member, mesh_group *group)
{
    const cell_split *split = mesh_split_of(self, member / MAX_SLOTS);
    const cell_entity *whole = &split->whole->slots[member % MAX_SLOTS];
    for (int piece = 0; piece < split->count; piece++) {
        const cell_shape *shape = split->shapes[piece];
        unsigned on_it = 0;
        for (int corner = 0; corner < shape->corner_count; corner++) {
            const int slot =
                cell_node_slot(split->whole, split->degree, split->corners[piece][corner]);
            on_it |= (unsigned)!(split->whole->slots[slot].mask & ~whole->mask) << corner;
        }
        if (__builtin_popcount(on_it) == whole->shape->corner_count)
            TRY(mesh_group_add(group, slot_code(mesh_split_first(self, member / MAX_SLOTS) + piece,
                                                cell_find_slot(shape, on_it))));
    }
    return ELSTAR_OK;
}

static elstar_status split_member(const mesh_split *self, int64_t member, mesh_group *group)
{
    if (group->codimension > OF_SIDES)
        return split_slot(self, member, group);
    if (group->codimension == OF_SIDES) {
        const cut_side side = cut(self, member);
        for (int i = 0; i < side.count; i++)
            TRY(mesh_group_add(group, piece_code(&side, i)));
        return ELSTAR_OK;
    }
    const int count = mesh_split_of(self, member)->count;
    TRY(RESERVE(group->members, group->capacity, group->count + count));
    for (int piece = 0; piece < count; piece++)
        group->members[group->count++] = mesh_split_first(self, member) + piece;
    return ELSTAR_OK;
}

static elstar_status split_link(const mesh_split *self, const mesh_link *link, elstar_mesh *fine)
{
    const cut_side from = cut(self, link->sides[0]);
    const cut_side to = cut(self, link->sides[1]);
    for (int i = 0; i < from.count; i++) {
        const cell_shape *shape =
            from.split->shapes[from.pieces[i].piece]->sides[from.pieces[i].side].shape;
        int turned[MAX_SIDE_CORNERS] = {0}, orientation = -1;
        for (int c = 0; c < shape->corner_count; c++)
            turned[c] = orientation_apply(link->orientation, from.split->degree + 1,
                                          from.pieces[i].corners[c]);
        for (int j = 0; j < to.count && orientation < 0; j++) {
            int images[MAX_SIDE_CORNERS] = {0};
            bool meets = true;
            for (int c = 0; meets && c < shape->corner_count; c++) {
                images[c] = place_among(shape->corner_count, to.pieces[j].corners, turned[c]);
                meets = images[c] >= 0;
            }
            orientation = meets ? cell_find_orientation(shape, images) : -1;
            if (orientation >= 0)
                TRY(mesh_add_link(fine, (mesh_link){{piece_code(&from, i), piece_code(&to, j)},
                                                    orientation,
                                                    link->motion}));
        }
    }
    return ELSTAR_OK;
}

elstar_status split_relations(const mesh_split *self, elstar_mesh *fine)
{
    const elstar_mesh *coarse = self->coarse;
    for (int64_t g = 0; g < coarse->group_count; g++) {
        const mesh_group *whole = &coarse->groups[g];
        mesh_group *group = NULL;
        TRY(mesh_add_group(fine, whole->name, whole->number, whole->codimension, &group));
        if (whole->codimension == OF_CELLS)
            TRY(RESERVE(group->members, group->capacity, whole->count * self->most_pieces));
        for (int64_t i = 0; i < whole->count; i++)
            TRY(split_member(self, whole->members[i], group));
    }
    for (int64_t l = 0; l < coarse->link_count; l++)
        TRY(split_link(self, &coarse->links[l], fine));
    TRY(mesh_add_motions(fine, coarse->motion_count, coarse->motions));
    for (int64_t cell = 0; coarse->labels && cell < mesh_stored_count(coarse); cell++)
        for (int piece = 0; piece < mesh_split_of(self, cell)->count; piece++) {
            cell_label *label = &fine->labels[mesh_split_first(self, cell) + piece];
            *label = coarse->labels[cell];
            label->number = label->number * self->most_pieces + piece;
        }
    return ELSTAR_OK;
}
