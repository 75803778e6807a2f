/* A basis applied by itself. */
#include <inttypes.h>

#include "element/basis.h"
#include "linalg/vector.h"

static elstar_status check_vector(const elstar_vector *vector, const elstar_layout *other,
                                  int nodes, int components, const char *name)
{
    const elstar_layout *layout = vector->layout;
    REQUIRE(layout->kind == LAYOUT_STRIDED && layout->partition == other->partition &&
                layout->precision == other->precision,
            "basis: its vectors must be of strided restrictions with the same elements and "
            "precision, and not borrowed");
    REQUIRE(layout->node_count == nodes && layout->components == components,
            "basis: the vector at the %s has %" PRId64
            " %s and %d components, but %d and %d are needed",
            name, layout->node_count, name, layout->components, nodes, components);
    return ELSTAR_OK;
}

static elstar_status apply(elstar_basis *basis, elstar_mode mode, bool transposed,
                           elstar_vector *at_nodes, elstar_vector *at_points)
{
    const struct basis_sizes *sizes = &basis->loaded.sizes;
    const elstar_layout *layout = at_points->layout;
    const int components = at_nodes ? at_nodes->layout->components : 1;
    TRY(basis_check_mode(basis, mode));
    REQUIRE(mode != ELSTAR_WEIGHT || !transposed, "basis: the weight has no transpose");
    REQUIRE((mode == ELSTAR_WEIGHT) == !at_nodes,
            "basis: at_nodes is NULL for weights, and only then");
    REQUIRE(at_nodes != at_points, "basis: the same vector is both read and written");
    if (at_nodes)
        TRY(check_vector(at_nodes, layout, sizes->nodes, components, "nodes"));
    TRY(check_vector(at_points, layout, sizes->points, components * MAX(1, sizes->rows[mode]),
                     "points"));

    elstar_vector *read = transposed ? at_points : at_nodes,
                  *written = transposed ? at_nodes : at_points;
    SCOPED_OBJECT elstar_vector *in = NULL, *out = NULL;
    SUBMISSION(submission, basis->runtime);
    if (read)
        TRY(vector_for_reading(&submission, read, read->layout, &in));
    TRY(vector_for_writing(&submission, written, written->layout, false, &out));
    for (int b = 0; b < layout->batch_count; b++) {
        const struct basis_step step = {
            .basis = &basis->loaded,
            .elements = partition_elements(layout->partition, b, layout->precision),
            .components = components,
            .at_nodes = whole(at_nodes ? &at_nodes->buffers[b] : NULL),
            .at_points = whole(&at_points->buffers[b])};
        if (step.elements.count == 0)
            continue;
        struct commands commands =
            commands_begin(&submission, layout_site(layout, b),
                           (struct label){FAMILY_BASIS, transposed ? "basis transposed" : "basis",
                                          b, URGENCY_NORMAL});
        if (transposed)
            basis_add_transpose(&commands, &step, mode, false);
        else
            basis_add_apply(&commands, &step, mode);
        TRY(commands_submit(&commands));
    }
    return vector_finish_writing(&submission, written, out);
}

elstar_status elstar_basis_apply(elstar_basis *basis, elstar_mode mode, elstar_vector *at_nodes,
                                 elstar_vector *at_points)
{
    REQUIRE_GIVEN(basis);
    REQUIRE_GIVEN(at_points);
    return apply(basis, mode, false, at_nodes, at_points);
}

elstar_status elstar_basis_apply_transpose(elstar_basis *basis, elstar_mode mode,
                                           elstar_vector *at_points, elstar_vector *at_nodes)
{
    REQUIRE_GIVEN(basis);
    REQUIRE_GIVEN(at_points);
    return apply(basis, mode, true, at_nodes, at_points);
}
