/* Uniform refinement. Child c of cell i is cell i * 2^dimension + c, at the parent's corner c. */
#include <inttypes.h>
#include <math.h>

#include "base/lagrange.h"
#include "mesh/numbering.h"

/* From a cell's nodes to those of its lower and its upper half. */
static elstar_status tabulate_halves(int order, interpolation halves[2])
{
    double nodes[ELSTAR_MAX_NODES], points[2 * ELSTAR_MAX_NODES];
    TRY(elstar_rule_evaluate(ELSTAR_UNIFORM, order + 1, nodes, NULL));
    TRY(elstar_rule_evaluate(ELSTAR_UNIFORM, 2 * order + 1, points, NULL));
    for (int half = 0; half < 2; half++) {
        halves[half].from = halves[half].to = order + 1;
        lagrange_evaluate(order + 1, nodes, order + 1, half ? &points[order] : points,
                          halves[half].weights, NULL);
    }
    return ELSTAR_OK;
}

/* `nodes` numbers a grid of twice the order in each coarse cell. */
static elstar_status split_cells(const elstar_mesh *coarse, const numbering *nodes,
                                 elstar_mesh *fine)
{
    const int dimension = coarse->dimension, width = coarse->order + 1, wide = 2 * width - 1;
    const int64_t length = (int64_t)coarse->nodes_per_cell * dimension;
    interpolation halves[2];
    TRY(tabulate_halves(coarse->order, halves));
    SCOPED double *work = NULL;
    SCOPED int *offsets = NULL; /* of the first child's nodes in the grid */
    TRY(ALLOCATE(work, 2 * length));
    TRY(ALLOCATE(offsets, coarse->nodes_per_cell));
    for (int n = 0; n < coarse->nodes_per_cell; n++)
        offsets[n] = n % width + wide * (n / width % width + wide * (n / width / width));

    for (int64_t cell = 0; cell < fine->cell_count; cell++) {
        const int64_t parent = cell >> dimension;
        const int child = (int)(cell - (parent << dimension));
        const interpolation *const matrices[3] = {&halves[child & 1], &halves[child >> 1 & 1],
                                                  &halves[child >> 2]};
        mesh_cell_points(coarse, parent, work);
        const double *points =
            cell_interpolate(dimension, dimension, matrices, work, work + length);
        const int origin = offsets[coarse->corner_nodes[child]];
        for (int n = 0; n < fine->nodes_per_cell; n++) {
            const int64_t node = numbering_node(nodes, parent, origin + offsets[n]);
            fine->nodes[cell * fine->nodes_per_cell + n] = (mesh_index)node;
            for (int axis = 0; axis < dimension; axis++)
                fine->coordinates[node * dimension + axis] = points[n * dimension + axis];
        }
    }
    return ELSTAR_OK;
}

/* The piece of a coarse side that lies at one of its corners. */
static int64_t side_piece(int dimension, int64_t side, int corner)
{
    const int child = cell_side_node(2, side_number(side), corner);
    return side_code((side_cell(side) << dimension) + child, side_number(side));
}

static elstar_status split_group(const mesh_group *coarse, elstar_mesh *fine)
{
    const int dimension = fine->dimension, pieces = 1 << (dimension - coarse->of_sides);
    mesh_group *group = NULL;
    TRY(mesh_add_group(fine, coarse->name, coarse->number, coarse->of_sides, &group));
    for (int64_t i = 0; i < coarse->count; i++)
        for (int piece = 0; piece < pieces; piece++)
            TRY(mesh_group_add(group, coarse->of_sides
                                          ? side_piece(dimension, coarse->members[i], piece)
                                          : coarse->members[i] * pieces + piece));
    return ELSTAR_OK;
}

static elstar_status split_link(const mesh_link *link, elstar_mesh *fine)
{
    for (int corner = 0; corner < 1 << (fine->dimension - 1); corner++) {
        const int image = orientation_apply(link->orientation, 2, corner);
        TRY(mesh_add_link(fine, (mesh_link){{side_piece(fine->dimension, link->sides[0], corner),
                                             side_piece(fine->dimension, link->sides[1], image)},
                                            link->orientation}));
    }
    return ELSTAR_OK;
}

/* Replaces `*mesh` by a finer one, which has no topology yet. */
static elstar_status split_mesh(elstar_mesh **mesh)
{
    SCOPED_OBJECT elstar_mesh *coarse = TAKE(*mesh);
    SCOPED_OBJECT numbering *nodes = NULL;
    TRY(numbering_create_without_periodicity(coarse, 2 * coarse->order, &nodes));
    TRY(mesh_allocate(coarse->dimension, coarse->order, nodes->node_count,
                      coarse->cell_count << coarse->dimension, mesh));
    (*mesh)->affine = coarse->affine;
    TRY(split_cells(coarse, nodes, *mesh));
    for (int64_t g = 0; g < coarse->group_count; g++)
        TRY(split_group(&coarse->groups[g], *mesh));
    for (int64_t l = 0; l < coarse->link_count; l++)
        TRY(split_link(&coarse->links[l], *mesh));
    return ELSTAR_OK;
}

elstar_status elstar_mesh_refine(elstar_mesh *mesh, int times, elstar_mesh **refined)
{
    REQUIRE_GIVEN(refined);
    *refined = NULL;
    REQUIRE_GIVEN(mesh);
    REQUIRE(times >= 0, "a mesh cannot be refined %d times", times);
    /* A cell brings at least order^dimension nodes and 2^dimension entities. */
    REQUIRE((double)mesh->cell_count * pow(exp2(times) * MAX(mesh->order, 2), mesh->dimension) <=
                MESH_INDEX_MAX,
            "%" PRId64 " cells refined %d times are more than a mesh can hold; refine less",
            mesh->cell_count, times);

    SCOPED_OBJECT elstar_mesh *self = object_retain(mesh);
    for (int i = 0; i < times; i++) {
        TRY(split_mesh(&self));
        TRY(mesh_connect(self, 0, NULL, &NO_CULPRIT));
    }
    *refined = TAKE(self);
    return ELSTAR_OK;
}
