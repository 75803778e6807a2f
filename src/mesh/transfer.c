/* The transfer between two spaces. */
#include "mesh/space.h"

/* To all cells, with the space's constraints, which are then final. The space keeps it. */
static elstar_status find_restriction(elstar_space *space, elstar_restriction **restriction)
{
    domain *shared = space->domain;
    elstar_restriction **kept = &space->restrictions[space->constrained != NULL];
    pthread_mutex_lock(&shared->lock);
    const elstar_status status = *kept ? ELSTAR_OK
                                       : domain_restrict(shared, shared->cells, space->numbering,
                                                         space->layout, space->constrained, kept);
    space->constraints_in_use = true;
    pthread_mutex_unlock(&shared->lock);
    *restriction = *kept;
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
    SCOPED_OBJECT elstar_basis *basis = NULL;
    if (coarse->precision != fine->precision)
        TRY(recast(coarse, fine->precision, &copy));
    TRY(elstar_basis_create(
        fine->domain->runtime,
        ELSTAR_OPTIONS(elstar_basis_options, .dimension = fine->domain->mesh->dimension,
                       .nodes = coarse->numbering->degree + 1,
                       .points = fine->numbering->degree + 1, .quadrature = ELSTAR_GAUSS_LOBATTO),
        &basis));
    elstar_transfer_piece piece = {.size = sizeof piece, .basis = basis};
    TRY(find_restriction(copy ? copy : coarse, &piece.coarse));
    TRY(find_restriction(fine, &piece.fine));
    return elstar_transfer_create(1, (const elstar_transfer_piece *[]){&piece}, transfer);
}
