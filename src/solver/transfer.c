/* Transfers between degrees. */
#include "solver/transfer.h"

#include "base/text.h"
#include "linalg/node_exchange.h"
#include "solver/transfer_qfunction.h"

ELSTAR_EMBED(source_of_transfer, "solver/transfer_qfunction.h");

static void transfer_clear(void *self)
{
    elstar_transfer *transfer = self;
    object_release(transfer->up);
    object_release(transfer->down);
}

static elstar_status check_piece(const elstar_transfer_piece *piece,
                                 const elstar_transfer_piece *first)
{
    const elstar_restriction *coarse = piece->coarse, *fine = piece->fine;
    REQUIRE(coarse && fine && piece->basis, "it needs two restrictions and a basis");
    REQUIRE(coarse->elements == fine->elements,
            "its restrictions are on different elements; they must share one partition or subset");
    REQUIRE(coarse->components == fine->components,
            "its coarse restriction has %d components, and its fine one %d", coarse->components,
            fine->components);
    REQUIRE(coarse->layout->precision == fine->layout->precision,
            "its restrictions differ in precision; give them one, and vectors of the other are "
            "converted");
    REQUIRE(!restriction_mixes_nodes(fine),
            "its fine restriction has tridiagonal matrices, which a transfer cannot invert");
    REQUIRE(!layout_matches(coarse->layout, fine->layout),
            "its restrictions have the same layout; each degree needs its own");
    REQUIRE(layout_matches(coarse->layout, first->coarse->layout) &&
                layout_matches(fine->layout, first->fine->layout) &&
                fine->elements->root == first->fine->elements->root,
            "its layouts are not those of the first piece");
    return ELSTAR_OK;
}

static elstar_status count_in_batch(const elstar_restriction *fine, int b, elstar_vector *counts)
{
    const int node = layout_host_node(fine->layout, b);
    void *values = NULL;
    if (fine->elements->batches[b].count == 0)
        return ELSTAR_OK;
    TRY(buffer_open(&counts->buffers[b], ACCESS_UPDATE, node, &values));
    const elstar_status status = restriction_count_entries(fine, b, values);
    buffer_close(&counts->buffers[b], node);
    return status;
}

/* One over the number of elements that have each fine entry. */
static elstar_status create_weights(int count, const elstar_transfer_piece *pieces,
                                    elstar_vector **weights)
{
    elstar_layout *layout = pieces->fine->layout;
    TRY(elstar_vector_create(layout, weights));
    for (int i = 0; i < count; i++)
        for (int b = 0; b < layout->batch_count; b++)
            TRY(count_in_batch(pieces[i].fine, b, *weights));
    SUBMISSION(submission, layout->runtime);
    TRY(node_exchange_submit(&submission, *weights));
    TRY(vector_submit_update(&submission, VECTOR_INVERT, 0, *weights, 0, NULL, *weights));
    return vector_written(&submission, *weights);
}

static elstar_status create_qfunction(const elstar_restriction *fine, elstar_qfunction **qfunction)
{
    SCOPED char *source = NULL;
    TRY(text_format(&source, "#define COMPONENTS %d\n%s", fine->components, source_of_transfer));
    TRY(elstar_qfunction_create(fine->layout->runtime,
                                ELSTAR_OPTIONS(elstar_qfunction_options, .name = "transfer_weigh",
                                               .source = source, .function = transfer_weigh),
                                qfunction));
    return elstar_qfunction_set_context(*qfunction, &fine->components, sizeof fine->components);
}

static elstar_status create_term(const elstar_transfer_piece *piece, const elstar_field *weights,
                                 bool up, elstar_operator **op)
{
    const elstar_field *coarse = ELSTAR_OPTIONS(
        elstar_field, .mode = ELSTAR_VALUE, .restriction = piece->coarse, .basis = piece->basis);
    const elstar_field *fine = ELSTAR_OPTIONS(elstar_field, .restriction = piece->fine);
    SCOPED_OBJECT elstar_qfunction *qfunction = NULL;
    TRY(create_qfunction(piece->fine, &qfunction));
    TRY(elstar_operator_create(qfunction, op));
    TRY(elstar_operator_add_input(*op, up ? coarse : fine));
    TRY(elstar_operator_add_input(*op, weights));
    return elstar_operator_add_output(*op, up ? fine : coarse);
}

/* Its kernels come with its first use, so that a multigrid can compile them beside its others. */
static elstar_status plan(elstar_operator *op)
{
    SUBMISSION(submission, op->runtime);
    return operator_plan(op);
}

static elstar_status create_direction(int count, const elstar_transfer_piece *pieces,
                                      elstar_restriction *const *unturned, elstar_vector *weights,
                                      bool up, elstar_operator **op)
{
    SCOPED elstar_operator **terms = NULL;
    TRY(ALLOCATE(terms, count));
    elstar_status status = ELSTAR_OK;
    for (int i = 0; i < count && status == ELSTAR_OK; i++)
        status = create_term(&pieces[i],
                             ELSTAR_OPTIONS(elstar_field,
                                            .restriction = unturned ? unturned[i] : pieces[i].fine,
                                            .vector = weights),
                             up, &terms[i]);
    if (status == ELSTAR_OK)
        status = elstar_operator_create_sum(weights->layout->runtime, count, terms, op);
    for (int i = 0; i < count; i++)
        object_release(terms[i]);
    if (status == ELSTAR_OK)
        status = plan(*op);
    if (status == ELSTAR_ERROR_ARGUMENT)
        return FAIL(status,
                    "transfer: a basis must have the coarse element's nodes, and a point for each "
                    "of the fine element's (%s)",
                    elstar_error_message());
    return status;
}

elstar_status elstar_transfer_create(int count, const elstar_transfer_piece *const *pieces,
                                     elstar_transfer **transfer)
{
    REQUIRE_GIVEN(transfer);
    *transfer = NULL;
    REQUIRE_GIVEN(pieces);
    return transfer_create(count, pieces, NULL, transfer);
}

elstar_status transfer_create(int count, const elstar_transfer_piece *const *pieces,
                              elstar_restriction *const *unturned, elstar_transfer **transfer)
{
    REQUIRE(count > 0, "transfer: it needs at least one piece, not %d", count);
    SCOPED elstar_transfer_piece *given = NULL;
    TRY(ALLOCATE(given, count));
    for (int i = 0; i < count; i++) {
        TRY(OPTIONS_READ(given[i], pieces[i]));
        if (check_piece(&given[i], given) != ELSTAR_OK)
            return FAIL(ELSTAR_ERROR_ARGUMENT, "transfer, piece %d: %s", i, elstar_error_message());
    }
    SCOPED_OBJECT elstar_transfer *self = NULL;
    SCOPED_OBJECT elstar_vector *weights = NULL;
    TRY(OBJECT_CREATE(self, transfer_clear));
    self->coarse = given->coarse->layout;
    self->fine = given->fine->layout;
    TRY(create_weights(count, given, &weights));
    TRY(create_direction(count, given, unturned, weights, true, &self->up));
    TRY(create_direction(count, given, unturned, weights, false, &self->down));
    *transfer = TAKE(self);
    return ELSTAR_OK;
}

void elstar_transfer_destroy(elstar_transfer *transfer)
{
    object_release(transfer);
}

static elstar_status check_vectors(const elstar_transfer *transfer, const elstar_vector *coarse,
                                   const elstar_vector *fine)
{
    REQUIRE(coarse->layout->length == transfer->coarse->length &&
                fine->layout->length == transfer->fine->length,
            "transfer: the coarse and the fine vector need the lengths %lld and %lld, but have "
            "%lld and %lld",
            (long long)transfer->coarse->length, (long long)transfer->fine->length,
            (long long)coarse->layout->length, (long long)fine->layout->length);
    return ELSTAR_OK;
}

elstar_status elstar_transfer_apply(elstar_transfer *transfer, elstar_vector *coarse,
                                    elstar_vector *fine)
{
    REQUIRE_GIVEN(transfer);
    REQUIRE_GIVEN(coarse);
    REQUIRE_GIVEN(fine);
    TRY(check_vectors(transfer, coarse, fine));
    return elstar_operator_apply(transfer->up, coarse, fine);
}

elstar_status elstar_transfer_apply_transpose(elstar_transfer *transfer, elstar_vector *fine,
                                              elstar_vector *coarse)
{
    REQUIRE_GIVEN(transfer);
    REQUIRE_GIVEN(fine);
    REQUIRE_GIVEN(coarse);
    TRY(check_vectors(transfer, coarse, fine));
    return elstar_operator_apply(transfer->down, fine, coarse);
}
