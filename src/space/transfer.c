/* The transfer between two spaces. */
#include "solver/transfer.h"
#include "cell/basis.h"
#include "space/space.h"

/* The pieces of a transfer, with what they own. */
typedef struct piece_list {
    int count;
    elstar_transfer_piece pieces[SHAPE_COUNT];
    const elstar_transfer_piece *addresses[SHAPE_COUNT];
    elstar_restriction *unturned[SHAPE_COUNT];
} piece_list;

static void piece_list_clear(piece_list *list)
{
    for (int i = 0; i < list->count; i++) {
        elstar_basis_destroy(list->pieces[i].basis);
        elstar_restriction_destroy(list->unturned[i]);
    }
}

static elstar_status add_piece(elstar_space *coarse, elstar_space *fine, int family,
                               piece_list *list)
{
    const element_set *cells = fine->domain->cells[family];
    const int i = list->count++;
    elstar_transfer_piece *piece = &list->pieces[i];
    list->addresses[i] = piece;
    __attribute__((cleanup(cell_points_clear))) cell_points nodes = {0};
    TRY(cell_points_of_rule(cells->shape, fine->node_rule, fine->numbering->degree + 1, &nodes));
    piece->size = sizeof *piece;
    TRY(cell_basis_create(fine->domain->runtime, &nodes, coarse->node_rule,
                          coarse->numbering->degree, &piece->basis));
    if (fine->turns)
        TRY(domain_restrict(fine->domain, cells, fine->numbering, fine->layout, NULL, NULL, NULL,
                            &list->unturned[i]));
    TRY(space_cell_restriction(coarse, family, &piece->coarse));
    return space_cell_restriction(fine, family, &piece->fine);
}

elstar_status elstar_transfer_create_between(elstar_space *coarse, elstar_space *fine,
                                             elstar_transfer **transfer)
{
    REQUIRE_GIVEN(transfer);
    *transfer = NULL;
    REQUIRE_GIVEN(coarse);
    REQUIRE_GIVEN(fine);
    REQUIRE(coarse->domain == fine->domain,
            "transfer: the spaces do not share their batches; create one with `like` set to the "
            "other");
    REQUIRE(coarse->numbering->degree < fine->numbering->degree,
            "transfer: the coarse space's degree, %d, must be below the fine one's, %d",
            coarse->numbering->degree, fine->numbering->degree);
    REQUIRE(coarse->components == fine->components,
            "transfer: the coarse space has %d components, and the fine one %d", coarse->components,
            fine->components);
    REQUIRE(
        !fine->domain->mesh->turns ||
            (coarse->kind == ELSTAR_VECTOR) == (fine->kind == ELSTAR_VECTOR),
        "transfer: one space is a vector that turns with the periodicity, and the other is not");
    SCOPED_OBJECT elstar_space *copy = NULL;
    if (coarse->precision != fine->precision)
        TRY(space_recast(coarse, fine->precision, &copy));
    __attribute__((cleanup(piece_list_clear))) piece_list list = {0};
    for (int family = 0; family < SHAPE_COUNT; family++)
        if (fine->domain->cells[family])
            TRY(add_piece(copy ? copy : coarse, fine, family, &list));
    return transfer_create(list.count, list.addresses, fine->turns ? list.unturned : NULL,
                           transfer);
}
