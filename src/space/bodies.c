/* Finds the bodies of a mesh. Each rank finds those of its share, its "fragments", and the ghosts
 * tell which fragments of different ranks are one. */
#include "space/bodies.h"

#include "base/table.h"
#include "mesh/topology.h"
#include "space/space.h"

/* Sets are trees whose root is their least member. */
static elstar_status create_sets(int64_t count, int64_t **parents)
{
    TRY(ALLOCATE(*parents, count));
    for (int64_t i = 0; i < count; i++)
        (*parents)[i] = i;
    return ELSTAR_OK;
}

static int64_t find_root(int64_t *parents, int64_t member)
{
    while (parents[member] != member)
        member = parents[member] = parents[parents[member]];
    return member;
}

static void unite(int64_t *parents, int64_t a, int64_t b)
{
    a = find_root(parents, a);
    b = find_root(parents, b);
    parents[a] = parents[b] = MIN(a, b);
}

/* Replaces each parent, which precedes its children, by the number of the set. Returns how many. */
static int64_t number_sets(int64_t count, int64_t *parents)
{
    int64_t sets = 0;
    for (int64_t i = 0; i < count; i++)
        parents[i] = parents[i] == i ? sets++ : parents[parents[i]];
    return sets;
}

static elstar_status find_fragments(const elstar_mesh *mesh, bool periodic, int64_t **fragments,
                                    int64_t *count)
{
    SCOPED mesh_index *found = NULL;
    TRY(topology_find_bodies(mesh->topology, periodic, &found));
    TRY(ALLOCATE_UNSET(*fragments, mesh_stored_count(mesh)));
    mesh_index last = -1;
    for (int64_t cell = 0; cell < mesh_stored_count(mesh); cell++) {
        (*fragments)[cell] = found[cell];
        last = MAX(last, found[cell]);
    }
    *count = last + 1;
    return ELSTAR_OK;
}

/* Tells the rank of each ghost the cell's number and its fragment here. */
static elstar_status describe_ghosts(const elstar_mesh *mesh, const int64_t *fragments,
                                     struct payloads *payloads)
{
    TRY(payloads_create(mesh->team, payloads));
    for (int64_t cell = mesh->cell_count; cell < mesh_stored_count(mesh); cell++)
        TRY(PAYLOAD_ADD_WORDS(&payloads->of_rank[mesh->labels[cell].rank],
                              mesh->labels[cell].number, fragments[cell]));
    return ELSTAR_OK;
}

/* Lists the pairs of fragments that have a cell in common, each pair once. */
static elstar_status list_overlaps(const elstar_mesh *mesh, const int64_t *fragments,
                                   const struct payloads *payloads, struct payload *pairs)
{
    SCOPED_TABLE table theirs = {0}, listed = {0};
    for (int r = 0; r < payloads->count; r++)
        for (int64_t i = 0; i < payloads->of_rank[r].count; i += 2)
            TRY(table_add(&theirs, payloads->of_rank[r].words[i],
                          payloads->of_rank[r].words[i + 1]));
    for (int64_t cell = 0; cell < mesh->cell_count; cell++)
        for (const table_entry *other = table_find(&theirs, mesh->labels[cell].number); other;
             other = table_next(&theirs, other)) {
            if (table_has(&listed, other->value, fragments[cell]))
                continue;
            TRY(table_add(&listed, other->value, fragments[cell]));
            TRY(PAYLOAD_ADD_WORDS(pairs, other->value, fragments[cell]));
        }
    return ELSTAR_OK;
}

/* Numbers the fragments of all ranks through, and replaces this rank's count by the total. */
static elstar_status number_through(const elstar_mesh *mesh, int64_t *fragments, int64_t *count)
{
    SCOPED_PAYLOAD struct payload counts = {0};
    TRY(team_gather(mesh->team, PAYLOAD_ADD_WORDS(&counts, *count), &counts));
    int64_t before = 0;
    for (int r = 0; r < team_rank(mesh->team); r++)
        before += counts.words[r];
    for (int64_t cell = 0; cell < mesh_stored_count(mesh); cell++)
        fragments[cell] += before;
    *count = team_sum(mesh->team, *count);
    return ELSTAR_OK;
}

static elstar_status join_fragments(const elstar_mesh *mesh, int64_t *fragments, int64_t *count)
{
    SCOPED_PAYLOADS struct payloads payloads = {0};
    SCOPED_PAYLOAD struct payload pairs = {0};
    SCOPED int64_t *bodies = NULL; /* [fragment] */
    TRY(number_through(mesh, fragments, count));
    TRY(team_exchange(mesh->team, describe_ghosts(mesh, fragments, &payloads), &payloads));
    TRY(team_gather(mesh->team, list_overlaps(mesh, fragments, &payloads, &pairs), &pairs));
    TRY_TOGETHER(mesh->team, create_sets(*count, &bodies));
    for (int64_t i = 0; i < pairs.count; i += 2)
        unite(bodies, pairs.words[i], pairs.words[i + 1]);
    *count = number_sets(*count, bodies);
    for (int64_t cell = 0; cell < mesh_stored_count(mesh); cell++)
        fragments[cell] = bodies[fragments[cell]];
    return ELSTAR_OK;
}

elstar_status bodies_find(const elstar_mesh *mesh, bool periodic, int64_t **bodies,
                          int64_t *body_count)
{
    TRY_TOGETHER(mesh->team, find_fragments(mesh, periodic, bodies, body_count));
    return mesh->team ? join_fragments(mesh, *bodies, body_count) : ELSTAR_OK;
}

elstar_status elstar_space_node_bodies(const elstar_space *space, int64_t *body_count,
                                       int64_t *bodies)
{
    enum { SEVERAL = -1, NONE_YET = -2 };
    REQUIRE_GIVEN(space);
    REQUIRE_GIVEN(body_count);
    const elstar_mesh *mesh = space->domain->mesh;
    const numbering *nodes = space->numbering;
    SCOPED int64_t *of_cells = NULL;
    TRY(bodies_find(mesh, true, &of_cells, body_count));
    if (!bodies)
        return ELSTAR_OK;
    for (int64_t node = 0; node < nodes->node_count; node++)
        bodies[node] = NONE_YET;
    for (int64_t cell = 0; cell < mesh_stored_count(mesh); cell++)
        for (int n = 0; n < nodes->node_counts[mesh_family(mesh, cell)]; n++) {
            const int64_t node = numbering_node(nodes, cell, n);
            if (node < nodes->node_count && bodies[node] != of_cells[cell])
                bodies[node] = bodies[node] == NONE_YET ? of_cells[cell] : SEVERAL;
        }
    return ELSTAR_OK;
}
