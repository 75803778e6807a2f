/* Carries groups, links and labels over to the pieces of cells. */
#include "mesh/split_relations.h"

#include "mesh/motion.h"

/* The pieces of one side of a coarse cell. */
typedef struct cut_side {
    const cell_split *split;
    int64_t first_cell;
    int count;
    const side_piece *pieces;
} cut_side;

static cut_side cut(const elstar_mesh *coarse, const cell_split *splits, int64_t side)
{
    const cell_split *split = &splits[mesh_family(coarse, side_cell(side))];
    return (cut_side){split, side_cell(side) * split->count, split->side_counts[side_number(side)],
                      split->sides[side_number(side)]};
}

static int64_t piece_code(const cut_side *side, int i)
{
    return side_code(side->first_cell + side->pieces[i].piece, side->pieces[i].side);
}

/* Adds the pieces' edges that lie on an edge, or their vertices that lie at a vertex. */
static elstar_status split_slot(const cell_split *split, int64_t member, mesh_group *group)
{
    const cell_entity *whole = &split->whole->slots[member % MAX_SLOTS];
    for (int piece = 0; piece < split->count; piece++) {
        const cell_shape *shape = split->shape;
        unsigned on_it = 0;
        for (int corner = 0; corner < shape->corner_count; corner++) {
            const int slot =
                cell_node_slot(split->whole, split->degree, split->corners[piece][corner]);
            on_it |= (unsigned)!(split->whole->slots[slot].mask & ~whole->mask) << corner;
        }
        if (__builtin_popcount(on_it) == whole->shape->corner_count)
            TRY(mesh_group_add(group, slot_code(member / MAX_SLOTS * split->count + piece,
                                                cell_find_slot(shape, on_it))));
    }
    return ELSTAR_OK;
}

static elstar_status split_member(const elstar_mesh *coarse, const cell_split *splits,
                                  int64_t member, mesh_group *group)
{
    if (group->codimension > OF_SIDES)
        return split_slot(&splits[mesh_family(coarse, member / MAX_SLOTS)], member, group);
    if (group->codimension == OF_SIDES) {
        const cut_side side = cut(coarse, splits, member);
        for (int i = 0; i < side.count; i++)
            TRY(mesh_group_add(group, piece_code(&side, i)));
        return ELSTAR_OK;
    }
    const int count = splits[mesh_family(coarse, member)].count;
    TRY(RESERVE(group->members, group->capacity, group->count + count));
    for (int piece = 0; piece < count; piece++)
        group->members[group->count++] = member * count + piece;
    return ELSTAR_OK;
}

static elstar_status split_link(const elstar_mesh *coarse, const cell_split *splits,
                                const mesh_link *link, elstar_mesh *fine)
{
    const cut_side from = cut(coarse, splits, link->sides[0]);
    const cut_side to = cut(coarse, splits, link->sides[1]);
    for (int i = 0; i < from.count; i++) {
        const cell_shape *shape = from.split->shape->sides[from.pieces[i].side].shape;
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

elstar_status split_relations(const elstar_mesh *coarse, const cell_split *splits,
                              elstar_mesh *fine)
{
    for (int64_t g = 0; g < coarse->group_count; g++) {
        const mesh_group *whole = &coarse->groups[g];
        mesh_group *group = NULL;
        TRY(mesh_add_group(fine, whole->name, whole->number, whole->codimension, &group));
        if (whole->codimension == OF_CELLS)
            TRY(RESERVE(group->members, group->capacity,
                        whole->count * splits[coarse->family].count));
        for (int64_t i = 0; i < whole->count; i++)
            TRY(split_member(coarse, splits, whole->members[i], group));
    }
    for (int64_t l = 0; l < coarse->link_count; l++)
        TRY(split_link(coarse, splits, &coarse->links[l], fine));
    TRY(mesh_add_motions(fine, coarse->motion_count, coarse->motions));
    const int count = splits[coarse->family].count;
    for (int64_t cell = 0; coarse->labels && cell < fine->cell_count; cell++) {
        fine->labels[cell] = coarse->labels[cell / count];
        fine->labels[cell].number = fine->labels[cell].number * count + cell % count;
    }
    return ELSTAR_OK;
}
