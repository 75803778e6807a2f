/* Finds what lies behind each side of each batch's cells. */
#include "dg/faces.h"

#include "base/hash.h"
#include "base/table.h"
#include "dg/turns.h"
#include "mesh/topology.h"

enum { NO_SIDE = -1, NO_NUMBER = -1 };

struct search {
    const elstar_mesh *mesh;
    elstar_precision precision;
    int64_t *others;           /* [side code]: the side behind it */
    int32_t *numbers;          /* [entity], of a boundary */
    struct cell_place *places; /* [cell] */
    table arrivals; /* from a side, in the whole mesh's terms, to its message * 2^32 + its place */
    struct turns turns;
};

static void search_clear(struct search *search)
{
    free(search->others);
    free(search->numbers);
    free(search->places);
    table_clear(&search->arrivals);
    turns_clear(&search->turns);
}

static int64_t whole_side(const elstar_mesh *mesh, int64_t side)
{
    return side == NO_SIDE ? NO_SIDE
                           : side_code(mesh_cell_number(mesh, side_cell(side)), side_number(side));
}

static bool is_of_ghost(const elstar_mesh *mesh, int64_t side)
{
    return side != NO_SIDE && side_cell(side) >= mesh->cell_count;
}

static elstar_status pair_sides(struct search *search)
{
    const elstar_mesh *mesh = search->mesh;
    SCOPED int64_t *first_sides = NULL; /* [entity], plus 1 */
    TRY(ALLOCATE(first_sides, mesh->topology->entity_count));
    TRY(ALLOCATE(search->others, side_code(mesh_stored_count(mesh), 0)));
    for (int64_t cell = 0; cell < mesh_stored_count(mesh); cell++)
        for (int number = 0; number < 2 * mesh->dimension; number++) {
            const int64_t side = side_code(cell, number);
            int64_t *first = &first_sides[topology_side_entity(mesh->topology, side)];
            search->others[side] = *first - 1;
            if (*first)
                search->others[*first - 1] = side;
            *first = side + 1;
        }
    return ELSTAR_OK;
}

static elstar_status refuse_periodic_boundaries(const struct search *search,
                                                const elstar_dg_options *given)
{
    const elstar_mesh *mesh = search->mesh;
    int64_t number = NO_NUMBER;
    for (int64_t l = 0; l < mesh->link_count; l++)
        number = MAX(
            number, search->numbers[topology_side_entity(mesh->topology, mesh->links[l].sides[0])]);
    team_reduce_integers(mesh->team, ELSTAR_REDUCE_MAX, 1, &number);
    REQUIRE(number == NO_NUMBER,
            "DG: the group \"%s\" is no boundary, as it has periodic sides; name a group without "
            "them, or ignore the periodicity",
            given->boundaries[number]);
    return ELSTAR_OK;
}

/* A named side between two cells parts them. */
static elstar_status number_boundaries(struct search *search, const elstar_dg_options *given)
{
    const elstar_mesh *mesh = search->mesh;
    TRY(ALLOCATE(search->numbers, mesh->topology->entity_count));
    for (int64_t i = 0; i < mesh->topology->entity_count; i++)
        search->numbers[i] = NO_NUMBER;
    for (int number = 0; number < given->boundary_count; number++) {
        const char *name = given->boundaries ? given->boundaries[number] : NULL;
        REQUIRE(name, "DG: boundary_count is %d, but name %d in boundaries is NULL",
                given->boundary_count, number);
        SCOPED int64_t *sides = NULL;
        int64_t count = 0;
        TRY(mesh_select(mesh, &(elstar_region_options){.boundary = true, .group = name}, &count,
                        &sides));
        for (int64_t i = 0; i < count; i++) {
            const int64_t other = search->others[sides[i]];
            search->numbers[topology_side_entity(mesh->topology, sides[i])] = number;
            if (other != NO_SIDE)
                search->others[other] = search->others[sides[i]] = NO_SIDE;
        }
    }
    return refuse_periodic_boundaries(search, given);
}

/* From a side's frame to that of the side behind it. */
static int orientation_to_other(const struct search *search, int64_t side)
{
    const topology *shared = search->mesh->topology;
    const int64_t other = search->others[side];
    return other == NO_SIDE
               ? 0
               : orientation_compose(
                     shared->orientations[topology_side_place(shared, side)],
                     orientation_invert(shared->orientations[topology_side_place(shared, other)]));
}

static struct dg_link link_to_side(const struct faces *faces, int number, int orientation)
{
    const int n = faces->nodes;
    int nodes[3] = {0};
    for (int i = 0; i < faces->dimension; i++)
        nodes[i] = tensor_side_node(n, number, orientation_apply(orientation, n, i == 2 ? n : i));
    return (struct dg_link){.first = (int16_t)nodes[0],
                            .along = {(int16_t)(faces->dimension > 1 ? nodes[1] - nodes[0] : 0),
                                      (int16_t)(faces->dimension == 3 ? nodes[2] - nodes[0] : 0)}};
}

struct dg_link faces_link_of_item(const struct faces *faces, int64_t item)
{
    const int64_t side = item / SQUARE_ORIENTATIONS;
    struct dg_link link = link_to_side(faces, side_number(side), (int)(item % SQUARE_ORIENTATIONS));
    link.index = (int32_t)side_cell(side);
    return link;
}

/* For each rank behind the batch's sides: each face as an item, and as that rank's side. */
static elstar_status list_outgoing(const struct search *search, const elstar_partition *cells,
                                   int b, struct payloads *lists)
{
    const elstar_mesh *mesh = search->mesh;
    for (int32_t i = 0; i < cells->batches[b].count; i++)
        for (int number = 0; number < 2 * mesh->dimension; number++) {
            const int64_t cell = cells->cells[cells->batches[b].first + i];
            const int64_t other = search->others[side_code(cell, number)];
            if (is_of_ghost(mesh, other))
                TRY(PAYLOAD_ADD_WORDS(&lists->of_rank[mesh->labels[side_cell(other)].rank],
                                      side_code(i, number) * SQUARE_ORIENTATIONS +
                                          orientation_to_other(search, other),
                                      whole_side(mesh, other)));
        }
    return ELSTAR_OK;
}

static elstar_status announce(struct faces *faces, const struct search *search,
                              const elstar_partition *cells, int64_t channel,
                              struct payloads *payloads)
{
    SCOPED_PAYLOADS struct payloads lists = {0};
    TRY(payloads_create(search->mesh->team, &lists));
    TRY(payloads_create(search->mesh->team, payloads));
    for (int b = 0; b < cells->batch_count; b++) {
        TRY(list_outgoing(search, cells, b, &lists));
        TRY(messages_announce(&faces->out, channel, b, &lists, payloads));
    }
    return ELSTAR_OK;
}

static elstar_status plan_messages(struct faces *faces, struct search *search,
                                   const elstar_partition *cells)
{
    elstar_team *team = search->mesh->team;
    const int64_t channel = channel_open(team);
    SCOPED_PAYLOADS struct payloads payloads = {0};
    TRY(team_exchange(team, announce(faces, search, cells, channel, &payloads), &payloads));
    TRY(messages_expect(&faces->in, channel, &payloads));
    for (int64_t p = 0; p < faces->in.count; p++)
        for (int64_t i = 0; i < faces->in.items[p].count; i++)
            TRY(table_add(&search->arrivals, faces->in.items[p].items[i], p << 32 | i));
    return ELSTAR_OK;
}

static struct cell_place place_behind(const struct faces *faces, const struct search *search,
                                      int64_t side)
{
    const int64_t other = search->others[side];
    if (!is_of_ghost(search->mesh, other))
        return search->places[side_cell(other)];
    const int64_t arrival = table_find(&search->arrivals, whole_side(search->mesh, side))->value;
    return (struct cell_place){faces->batch_count + (int32_t)(arrival >> 32), (int32_t)arrival};
}

static elstar_status link_side(struct faces *faces, const struct search *search, int64_t side,
                               struct dg_link *link)
{
    const int64_t other = search->others[side];
    *link = link_to_side(faces, side_number(other == NO_SIDE ? side : other),
                         orientation_to_other(search, side));
    if (other == NO_SIDE) {
        link->kind = DG_LINK_BOUNDARY;
        link->index = search->numbers[topology_side_entity(search->mesh->topology, side)];
        faces->boundary_count++;
        faces->unnamed_count += link->index == NO_NUMBER;
        return ELSTAR_OK;
    }
    const struct cell_place here = search->places[side_cell(side)];
    const struct cell_place there = place_behind(faces, search, side);
    link->index = there.index;
    if (there.batch == here.batch)
        return ELSTAR_OK;
    struct batch_faces *own = &faces->batches[here.batch];
    TRY(RESERVE(own->halo, own->halo_capacity, own->halo_count + 1));
    own->halo[own->halo_count] = (struct halo_face){there.batch, *link};
    own->rim_count = here.index + 1;
    *link = (struct dg_link){.index = (int32_t)own->halo_count++,
                             .kind = DG_LINK_HALO,
                             .along = {1, (int16_t)faces->nodes}};
    return ELSTAR_OK;
}

/* Side i of a batch, whose cells' sides are counted through. */
static int64_t side_in_batch(const struct faces *faces, const elstar_partition *cells, int b,
                             int64_t i)
{
    const int64_t sides = 2 * (int64_t)faces->dimension;
    return side_code(cells->cells[cells->batches[b].first + i / sides], (int)(i % sides));
}

/* Marks the links that turn, and makes the batch's rotations if there are any. */
static elstar_status turn_links(struct faces *faces, const struct search *search,
                                const elstar_partition *cells, int b, struct dg_link *links)
{
    const int64_t d = faces->dimension, count = 2 * d * cells->batches[b].count;
    const size_t bytes = (size_t)(d * d) * scalar_bytes(search->precision);
    SCOPED char *rotations = NULL;
    for (int64_t i = 0; i < count; i++) {
        const struct rotation *rotation =
            turns_rotation(&search->turns, side_in_batch(faces, cells, b, i));
        if (!rotation)
            continue;
        if (!rotations)
            TRY(ALLOCATE(rotations, count * (int64_t)bytes));
        links[i].turns = true;
        for (int64_t k = 0; k < d * d; k++)
            elstar_store(rotations, i * d * d + k, rotation->entries[k / d][k % d],
                         search->precision == ELSTAR_SINGLE);
    }
    const int node = runtime_device(cells->runtime, partition_home(cells, b))->host_node;
    return rotations ? buffer_upload(&faces->batches[b].rotations, node, rotations, count, bytes)
                     : ELSTAR_OK;
}

static bool is_named(struct dg_link link)
{
    return link.kind == DG_LINK_BOUNDARY && link.index != NO_NUMBER;
}

static elstar_status list_named(struct batch_faces *own, const struct dg_link *links, int64_t count,
                                int sides, int host_node)
{
    for (int64_t i = 0; i < count; i++)
        own->named_count += is_named(links[i]);
    if (own->named_count == 0)
        return ELSTAR_OK;
    SCOPED struct dg_side *named = NULL;
    TRY(ALLOCATE(named, own->named_count));
    TRY(ALLOCATE(own->groups, own->named_count));
    for (int64_t i = 0, k = 0; i < count; i++)
        if (is_named(links[i])) {
            named[k] = (struct dg_side){(int32_t)(i / sides), (int32_t)(i % sides)};
            own->groups[k++] = links[i].index;
        }
    return buffer_upload(&own->named, host_node, named, own->named_count, sizeof *named);
}

static elstar_status link_batch(struct faces *faces, const struct search *search,
                                const elstar_partition *cells, int b)
{
    const struct batch *batch = &cells->batches[b];
    const int64_t count = 2 * (int64_t)faces->dimension * batch->count;
    struct batch_faces *own = &faces->batches[b];
    SCOPED struct dg_link *links = NULL;
    TRY(ALLOCATE(links, count));
    for (int64_t i = 0; i < count; i++)
        TRY(link_side(faces, search, side_in_batch(faces, cells, b, i), &links[i]));
    if (faces->turns)
        TRY(turn_links(faces, search, cells, b, links));
    own->rim_count = (int32_t)MIN(batch->count, divide_up(own->rim_count, MOST_LANES) * MOST_LANES);
    const int host_node = runtime_device(cells->runtime, partition_home(cells, b))->host_node;
    TRY(list_named(own, links, count, 2 * faces->dimension, host_node));
    return buffer_upload(&own->links, host_node, links, count, sizeof *links);
}

/* A sum, which the ranks can share. */
static uint64_t hash_neighbours(const struct search *search)
{
    const elstar_mesh *mesh = search->mesh;
    uint64_t sum = 0;
    for (int64_t cell = 0; cell < mesh->cell_count; cell++)
        for (int number = 0; number < 2 * mesh->dimension; number++) {
            const int64_t side = side_code(cell, number);
            const int64_t behind =
                (whole_side(mesh, search->others[side]) + 1) * SQUARE_ORIENTATIONS +
                orientation_to_other(search, side);
            sum += hash_word(hash_word((uint64_t)whole_side(mesh, side)) + (uint64_t)behind);
        }
    return (uint64_t)team_sum(mesh->team, (int64_t)sum);
}

elstar_status faces_place_cells(const elstar_partition *cells, struct cell_place **places)
{
    TRY(ALLOCATE(*places, cells->cell_count));
    for (int b = 0; b < cells->batch_count; b++)
        for (int32_t i = 0; i < cells->batches[b].count; i++)
            (*places)[cells->cells[cells->batches[b].first + i]] = (struct cell_place){b, i};
    return ELSTAR_OK;
}

elstar_status faces_find(struct faces *faces, const elstar_mesh *mesh,
                         const elstar_partition *cells, const elstar_dg_options *given)
{
    struct search search
        __attribute__((cleanup(search_clear))) = {.mesh = mesh, .precision = given->precision};
    *faces = (struct faces){.dimension = mesh->dimension,
                            .nodes = given->degree + 1,
                            .batch_count = cells->batch_count,
                            .group_count = given->boundary_count};
    const bool may_turn = given->law->vector_count > 0 || given->law->only_scalars;
    TRY_TOGETHER(mesh->team, turns_find(&search.turns, mesh, given, may_turn));
    faces->turns = team_sum(mesh->team, search.turns.count) > 0;
    TRY(pair_sides(&search));
    TRY(number_boundaries(&search, given));
    TRY(faces_place_cells(cells, &search.places));
    if (mesh->team)
        TRY(plan_messages(faces, &search, cells));
    TRY(ALLOCATE(faces->batches, cells->batch_count));
    for (int b = 0; b < cells->batch_count; b++)
        if (cells->batches[b].count > 0)
            TRY(link_batch(faces, &search, cells, b));
    faces->boundary_count = team_sum(mesh->team, faces->boundary_count);
    faces->unnamed_count = team_sum(mesh->team, faces->unnamed_count);
    faces->hash = hash_neighbours(&search);
    return ELSTAR_OK;
}

void faces_clear(struct faces *faces)
{
    for (int b = 0; faces->batches && b < faces->batch_count; b++) {
        buffer_free(&faces->batches[b].links);
        buffer_free(&faces->batches[b].rotations);
        buffer_free(&faces->batches[b].named);
        free(faces->batches[b].groups);
        free(faces->batches[b].halo);
    }
    free(faces->batches);
    messages_clear(&faces->out);
    messages_clear(&faces->in);
}
