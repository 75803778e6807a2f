/* Cuts a rank's share from a mesh, as a payload, and makes a mesh of that. */
#include "mesh/subdomain.h"

#include <string.h>

#include "mesh/motion.h"
#include "mesh/topology.h"

enum { LEFT_OUT = -1 };

/* A payload has this, the coordinates, each cell's shape, label and nodes, each group with its name
 * and members, the links, and their motions. */
typedef struct heading {
    mesh_sizes sizes;
    bool affine[SHAPE_COUNT];
    int64_t ghost_count, group_count, link_count, motion_count;
} heading;

typedef struct group_heading {
    int64_t number, codimension, name_bytes, count;
} group_heading;

typedef struct cut {
    const elstar_mesh *source;
    heading head;
    mesh_index *cells, *nodes;         /* of the source, for each of the share's */
    mesh_index *new_cells, *new_nodes; /* the inverses, or LEFT_OUT */
} cut;

static void cut_clear(cut *self)
{
    free(self->cells);
    free(self->nodes);
    free(self->new_cells);
    free(self->new_nodes);
}

static void take_cell(cut *self, int64_t cell)
{
    const elstar_mesh *source = self->source;
    mesh_sizes *sizes = &self->head.sizes;
    self->new_cells[cell] = (mesh_index)sizes->stored_count;
    self->cells[sizes->stored_count++] = (mesh_index)cell;
    for (int n = 0; n < mesh_block_of(source, cell)->node_count; n++) {
        const mesh_index node = source->nodes[cell * source->nodes_per_cell + n];
        if (self->new_nodes[node] != LEFT_OUT)
            continue;
        self->new_nodes[node] = (mesh_index)sizes->node_count;
        self->nodes[sizes->node_count++] = node;
    }
}

static elstar_status choose_cells(cut *self, const cell_label *labels, int first, int end)
{
    const elstar_mesh *source = self->source;
    const topology *shared = source->topology;
    SCOPED bool *touched = NULL; /* [entity] */
    TRY(ALLOCATE(touched, shared->entity_count));
    for (int64_t cell = 0; cell < shared->cell_count; cell++) {
        if (labels[cell].rank < first || labels[cell].rank >= end)
            continue;
        take_cell(self, cell);
        for (int corner = 0; corner < mesh_shape(source, cell)->corner_count; corner++)
            touched[topology_vertex(shared, cell, corner)] = true;
    }
    for (int64_t cell = 0; cell < shared->cell_count; cell++)
        for (int corner = 0; corner < mesh_shape(source, cell)->corner_count; corner++)
            if (self->new_cells[cell] == LEFT_OUT &&
                touched[topology_vertex(shared, cell, corner)]) {
                take_cell(self, cell);
                self->head.ghost_count++;
            }
    return ELSTAR_OK;
}

static elstar_status cut_begin(cut *self, const elstar_mesh *source)
{
    const int64_t cell_count = mesh_stored_count(source);
    self->source = source;
    self->head.sizes = mesh_sizes_like(source);
    self->head.sizes.is_share = true;
    self->head.group_count = source->group_count;
    self->head.motion_count = source->motion_count;
    for (int family = 0; family < SHAPE_COUNT; family++) {
        self->head.sizes.cell_counts[family] = source->blocks[family].count;
        self->head.affine[family] = source->blocks[family].affine;
    }
    TRY(ALLOCATE(self->cells, cell_count));
    TRY(ALLOCATE(self->new_cells, cell_count));
    TRY(ALLOCATE(self->nodes, source->node_count));
    TRY(ALLOCATE(self->new_nodes, source->node_count));
    for (int64_t cell = 0; cell < cell_count; cell++)
        self->new_cells[cell] = LEFT_OUT;
    for (int64_t node = 0; node < source->node_count; node++)
        self->new_nodes[node] = LEFT_OUT;
    return ELSTAR_OK;
}

/* A member in the share's terms, or LEFT_OUT. */
static int64_t new_member(const cut *self, int codimension, int64_t member)
{
    const int stride = member_stride(codimension);
    const int64_t cell = self->new_cells[member / stride];
    return cell == LEFT_OUT ? LEFT_OUT : cell * stride + member % stride;
}

static bool keep_link(const cut *self, mesh_link *link)
{
    for (int i = 0; i < 2; i++)
        link->sides[i] = new_member(self, OF_SIDES, link->sides[i]);
    return link->sides[0] != LEFT_OUT && link->sides[1] != LEFT_OUT;
}

static elstar_status pack_cells(const cut *self, const cell_label *labels, struct payload *payload)
{
    const elstar_mesh *source = self->source;
    SCOPED mesh_index *nodes = NULL;
    TRY(ALLOCATE(nodes, source->nodes_per_cell));
    for (int64_t i = 0; i < self->head.sizes.node_count; i++)
        TRY(payload_add(payload, &source->coordinates[(int64_t)self->nodes[i] * source->axes],
                        (size_t)source->axes * sizeof(double)));
    for (int64_t i = 0; i < self->head.sizes.stored_count; i++) {
        const int64_t cell = self->cells[i];
        const int count = mesh_block_of(source, cell)->node_count;
        for (int n = 0; n < count; n++)
            nodes[n] = self->new_nodes[source->nodes[cell * source->nodes_per_cell + n]];
        TRY(PAYLOAD_ADD_WORDS(payload, mesh_family(source, cell)));
        TRY(payload_add(payload, &labels[cell], sizeof *labels));
        TRY(payload_add(payload, nodes, (size_t)count * sizeof *nodes));
    }
    return ELSTAR_OK;
}

/* Members keep their order, which decides the cell that a side between two counts for. */
static elstar_status pack_group(const cut *self, const mesh_group *group, struct payload *payload)
{
    const char *name = group->name ? group->name : "";
    group_heading head = {group->number, group->codimension, (int64_t)strlen(name) + 1, 0};
    for (int64_t i = 0; i < group->count; i++)
        head.count += new_member(self, group->codimension, group->members[i]) != LEFT_OUT;
    TRY(payload_add(payload, &head, sizeof head));
    TRY(payload_add(payload, name, (size_t)head.name_bytes));
    for (int64_t i = 0; i < group->count; i++) {
        const int64_t member = new_member(self, group->codimension, group->members[i]);
        if (member != LEFT_OUT)
            TRY(PAYLOAD_ADD_WORDS(payload, member));
    }
    return ELSTAR_OK;
}

elstar_status subdomain_pack(const elstar_mesh *source, const cell_label *labels, int first,
                             int end, struct payload *payload)
{
    __attribute__((cleanup(cut_clear))) cut self = {0};
    TRY(cut_begin(&self, source));
    TRY(choose_cells(&self, labels, first, end));
    for (int64_t l = 0; l < source->link_count; l++) {
        mesh_link link = source->links[l];
        self.head.link_count += keep_link(&self, &link);
    }
    TRY(payload_add(payload, &self.head, sizeof self.head));
    TRY(pack_cells(&self, labels, payload));
    for (int64_t g = 0; g < source->group_count; g++)
        TRY(pack_group(&self, &source->groups[g], payload));
    for (int64_t l = 0; l < source->link_count; l++) {
        mesh_link link = source->links[l];
        if (keep_link(&self, &link))
            TRY(PAYLOAD_ADD_WORDS(payload, link.sides[0], link.sides[1], link.orientation,
                                  link.motion));
    }
    for (int64_t m = 0; m < source->motion_count; m++)
        TRY(payload_add(payload, &source->motions[m], sizeof *source->motions));
    return ELSTAR_OK;
}

static elstar_status unpack_group(const int64_t **next, elstar_mesh *mesh)
{
    group_heading head;
    payload_take(next, &head, sizeof head);
    mesh_group *group = NULL;
    TRY(mesh_add_group(mesh, (const char *)*next, (int)head.number, (int)head.codimension, &group));
    *next += divide_up(head.name_bytes, sizeof **next);
    for (int64_t i = 0; i < head.count; i++)
        TRY(mesh_group_add(group, *(*next)++));
    return ELSTAR_OK;
}

elstar_status subdomain_unpack(const struct payload *payload, elstar_mesh **mesh)
{
    const int64_t *next = payload->words;
    heading head;
    payload_take(&next, &head, sizeof head);
    SCOPED_OBJECT elstar_mesh *self = NULL;
    TRY(mesh_allocate(&head.sizes, &self));
    for (int family = 0; family < SHAPE_COUNT; family++)
        self->blocks[family].affine = head.affine[family];
    payload_take(&next, self->coordinates,
                 (size_t)(self->node_count * self->axes) * sizeof(double));
    for (int64_t cell = 0; cell < self->cell_count; cell++) {
        const mesh_block *block = &self->blocks[*next++];
        payload_take(&next, &self->labels[cell], sizeof *self->labels);
        payload_take(&next, mesh_begin_cell(self, cell, block->shape),
                     (size_t)block->node_count * sizeof *self->nodes);
    }
    self->cell_count -= head.ghost_count;
    self->ghost_count = head.ghost_count;
    for (int64_t g = 0; g < head.group_count; g++)
        TRY(unpack_group(&next, self));
    for (int64_t l = 0; l < head.link_count; l++, next += 4)
        TRY(mesh_add_link(self, (mesh_link){{next[0], next[1]}, (int)next[2], (int)next[3]}));
    for (int64_t m = 0; m < head.motion_count; m++) {
        rigid_motion motion;
        payload_take(&next, &motion, sizeof motion);
        TRY(mesh_add_motions(self, 1, &motion));
    }
    TRY(mesh_connect(self, &NO_CULPRIT));
    *mesh = TAKE(self);
    return ELSTAR_OK;
}

elstar_status subdomain_trim(const elstar_team *team, elstar_mesh **mesh)
{
    SCOPED_PAYLOAD struct payload payload = {0};
    TRY(subdomain_pack(*mesh, (*mesh)->labels, team->rank, team->rank + 1, &payload));
    object_release(TAKE(*mesh));
    return subdomain_unpack(&payload, mesh);
}

elstar_status subdomain_join(elstar_team *team, elstar_status made, elstar_mesh *mesh)
{
    enum { PARTS = SHAPE_COUNT, PERIODIC, TURNS, FACT_COUNT };
    TRY_TOGETHER(team, made);
    int64_t facts[FACT_COUNT] = {[PERIODIC] = mesh->link_count > 0, [TURNS] = mesh->turns};
    int64_t sides = 0;
    for (int family = 0; family < SHAPE_COUNT; family++)
        facts[family] = !mesh->blocks[family].affine;
    for (int64_t cell = 0; cell < mesh->cell_count; cell++)
        facts[PARTS] = MAX(facts[PARTS], mesh->labels[cell].part + 1);
    for (int64_t b = 0; b < mesh->topology->boundary_count; b++)
        sides += side_cell(mesh->topology->boundary[b]) < mesh->cell_count;
    team_reduce_integers(team, ELSTAR_REDUCE_MAX, FACT_COUNT, facts);
    for (int family = 0; family < SHAPE_COUNT; family++)
        mesh->blocks[family].affine = !facts[family];
    mesh->team = object_retain(team);
    mesh->part_count = facts[PARTS];
    mesh->periodic = facts[PERIODIC];
    mesh->turns = facts[TURNS];
    mesh->boundary_side_count = team_sum(team, sides);
    return mesh_total_groups(mesh);
}
