/* The transfer between two spaces. */
#include "mesh/cell_basis.h"
#include "mesh/space.h"

/* To all cells of a shape, with the space's constraints, which are then final. The space keeps it.
 */
static elstar_status find_restriction(elstar_space *space, int family,
                                      elstar_restriction **restriction)
{
    domain *shared = space->domain;
    pthread_mutex_lock(&shared->lock);
    const elstar_status status = space_restriction(space, shared->cells[family], true,
                                                   space->restrictions[family], restriction);
    pthread_mutex_unlock(&shared->lock);
    return status;
}

/* The same space in another precision. */
static elstar_status recast(elstar_space *space, elstar_precision precision, elstar_space **copy)
{
    TRY(elstar_space_create(space->domain->runtime, space->domain->mesh,
                            ELSTAR_OPTIONS(elstar_space_options, .degree = space->numbering->degree,
                                           .components = space->components,
                                           .ordering = space->ordering, .precision = precision,
                                           .like = space),
                            copy));
    space->constraints_in_use = true;
    if (!space->constrained)
        return ELSTAR_OK;
    const int64_t length = space->numbering->node_count * space->components;
    TRY(ALLOCATE((*copy)->constrained, length));
    for (int64_t i = 0; i < length; i++)
        (*copy)->constrained[i] = space->constrained[i];
    return ELSTAR_OK;
}

static elstar_status fill_piece(elstar_space *coarse, elstar_space *fine, int family,
                                elstar_transfer_piece *piece)
{
    __attribute__((cleanup(cell_points_clear))) cell_points nodes = {0};
    TRY(cell_points_of_rule(fine->domain->cells[family]->shape, ELSTAR_GAUSS_LOBATTO,
                            fine->numbering->degree + 1, &nodes));
    piece->size = sizeof *piece;
    TRY(cell_basis_create(fine->domain->runtime, &nodes, ELSTAR_GAUSS_LOBATTO,
                          coarse->numbering->degree, &piece->basis));
    TRY(find_restriction(coarse, family, &piece->coarse));
    return find_restriction(fine, family, &piece->fine);
}

static void release_bases(elstar_transfer_piece (*pieces)[SHAPE_COUNT])
{
    for (int i = 0; i < SHAPE_COUNT; i++)
        elstar_basis_destroy((*pieces)[i].basis);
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
    SCOPED_OBJECT elstar_space *copy = NULL;
    if (coarse->precision != fine->precision)
        TRY(recast(coarse, fine->precision, &copy));
    __attribute__((cleanup(release_bases))) elstar_transfer_piece pieces[SHAPE_COUNT] = {{0}};
    const elstar_transfer_piece *used[SHAPE_COUNT];
    int count = 0;
    for (int family = 0; family < SHAPE_COUNT; family++)
        if (fine->domain->cells[family]) {
            TRY(fill_piece(copy ? copy : coarse, fine, family, &pieces[family]));
            used[count++] = &pieces[family];
        }
    return elstar_transfer_create(count, used, transfer);
}
