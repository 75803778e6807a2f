/* The sections of Gmsh's formats 4.0 and 4.1. */
#include <inttypes.h>

#include "io/gmsh_file.h"

static elstar_status read_parent(gmsh_file *self, gmsh_entity entity, int *parent_dimension)
{
    int parent = 0;
    int64_t count = 0;
    TRY(gmsh_read_dimension(self, parent_dimension));
    TRY(scan_int(&self->input, "the tag of an entity's parent", &parent));
    TRY(table_add(&self->parents, entity, gmsh_entity_of(*parent_dimension, parent)));
    TRY(scan_short_count(&self->input, "partitions", 1, &count));
    return gmsh_skip_ints(self, "a tag", count);
}

static elstar_status read_bounding(gmsh_file *self, gmsh_entity entity, bool partitioned)
{
    int64_t count = 0;
    TRY(scan_count(&self->input, "bounding entities", 1, &count));
    for (int64_t i = 0; i < count; i++) {
        int tag = 0;
        TRY(scan_int(&self->input, "a tag", &tag));
        if (!partitioned)
            TRY(table_add(&self->bounding, entity,
                          gmsh_entity_of(gmsh_entity_dimension(entity) - 1, tag)));
    }
    return ELSTAR_OK;
}

static elstar_status read_entity(gmsh_file *self, int dimension, bool partitioned)
{
    int tag = 0, parent_dimension = dimension;
    TRY(scan_int(&self->input, "an entity's tag", &tag));
    const gmsh_entity entity = gmsh_entity_of(dimension, tag);
    if (partitioned)
        TRY(read_parent(self, entity, &parent_dimension));
    TRY(gmsh_skip_reals(self, "a coordinate of an entity",
                        dimension == 0 && self->version == GMSH_4_1 ? 3 : 6));
    int64_t group_count = 0;
    TRY(scan_count(&self->input, "physical groups", 1, &group_count));
    for (int64_t g = 0; g < group_count; g++) {
        int group = 0;
        TRY(scan_int(&self->input, "a physical group", &group));
        /* A cut between partitions repeats the groups of what was cut, of another dimension. */
        if (parent_dimension == dimension)
            TRY(table_add(&self->entity_groups[dimension], tag, group));
    }
    return dimension > 0 ? read_bounding(self, entity, partitioned) : ELSTAR_OK;
}

elstar_status gmsh4_read_entities(gmsh_file *self, bool partitioned)
{
    scanner_begin_data(&self->input);
    if (partitioned) {
        int64_t partition_count = 0, ghost_count = 0;
        TRY(scan_tag(&self->input, "the number of partitions", &partition_count));
        TRY(scan_short_count(&self->input, "ghost entities", 2, &ghost_count));
        TRY(gmsh_skip_ints(self, "a ghost entity", 2 * ghost_count));
    }
    int64_t counts[4] = {0};
    for (int dimension = 0; dimension < 4; dimension++)
        TRY(scan_count(&self->input, "entities", 5, &counts[dimension]));
    for (int dimension = 0; dimension < 4; dimension++)
        for (int64_t i = 0; i < counts[dimension]; i++) {
            TRY(read_entity(self, dimension, partitioned));
            self->model_dimension = MAX(self->model_dimension, dimension);
        }
    return ELSTAR_OK;
}

/* Reads the blocks of $Nodes or $Elements, each of which says how many `things` it had. */
static elstar_status read_blocks(gmsh_file *self, const char *things,
                                 elstar_status (*read_block)(gmsh_file *self, int64_t *count))
{
    scanner *input = &self->input;
    int64_t block_count = 0, announced = 0, tag = 0, total = 0;
    scanner_begin_data(input);
    TRY(scan_count(input, "blocks", 4, &block_count));
    TRY(scan_count(input, things, 2, &announced));
    const int64_t place = input->item;
    if (self->version == GMSH_4_1) {
        TRY(scan_size(input, "the least tag", &tag));
        TRY(scan_size(input, "the greatest tag", &tag));
    }
    for (int64_t block = 0; block < block_count; block++) {
        int64_t count = 0;
        TRY(read_block(self, &count));
        total += count;
    }
    if (total != announced)
        return FAIL_AT(input, place, "%" PRId64 " %s are announced, but the blocks have %" PRId64,
                       announced, things, total);
    return ELSTAR_OK;
}

/* What a block of nodes or elements lies on. */
typedef struct block_entity {
    int dimension, tag;
    gmsh_entity in_model; /* itself, or the one that partitioning cut it from */
} block_entity;

static elstar_status read_block_entity(gmsh_file *self, block_entity *entity)
{
    if (self->version == GMSH_4_1)
        TRY(gmsh_read_dimension(self, &entity->dimension));
    TRY(scan_int(&self->input, "an entity's tag", &entity->tag));
    if (self->version == GMSH_4_0)
        TRY(gmsh_read_dimension(self, &entity->dimension));
    const gmsh_entity own = gmsh_entity_of(entity->dimension, entity->tag);
    const table_entry *parent = table_find(&self->parents, own);
    entity->in_model = parent ? parent->value : own;
    return ELSTAR_OK;
}

/* Format 4.1 has all tags of a block before its points, and 4.0 has each before its own. */
static elstar_status read_node_block(gmsh_file *self, int64_t *count)
{
    const bool tags_first = self->version == GMSH_4_1;
    block_entity entity = {0};
    int parametric = 0;
    TRY(read_block_entity(self, &entity));
    TRY(scan_int(&self->input, "0 or 1 for parametric nodes", &parametric));
    TRY(scan_count(&self->input, "nodes", 4, count));
    const int parameters =
        parametric && (tags_first || entity.dimension < 3) ? entity.dimension : 0;
    const int64_t first = self->node_tags.count;
    for (int64_t i = 0; tags_first && i < *count; i++)
        TRY(gmsh_read_node_tag(self));
    for (int64_t i = 0; i < *count; i++) {
        if (!tags_first)
            TRY(gmsh_read_node_tag(self));
        self->nodes[first + i].entity = entity.in_model;
        TRY(gmsh_read_point(self, first + i));
        TRY(gmsh_skip_reals(self, "a parametric coordinate", parameters));
    }
    return ELSTAR_OK;
}

elstar_status gmsh4_read_nodes(gmsh_file *self)
{
    return read_blocks(self, "nodes", read_node_block);
}

/* Each element is listed in each group, so a short file could else ask for any amount of memory. */
static elstar_status check_group_count(const gmsh_file *self, const table *groups, int entity)
{
    enum { MOST_GROUPS = 256 };
    int count = 0;
    for (const table_entry *group = table_find(groups, entity); group;
         group = table_next(groups, group))
        if (++count > MOST_GROUPS)
            return SCAN_FAIL(&self->input, "entity %d is in more than %d physical groups", entity,
                             MOST_GROUPS);
    return ELSTAR_OK;
}

static elstar_status read_element_block(gmsh_file *self, int64_t *count)
{
    block_entity entity = {0};
    TRY(read_block_entity(self, &entity));
    gmsh_element element = {.entity = entity.in_model};
    TRY(gmsh_read_type(self, &element.type));
    TRY(scan_count(&self->input, "elements", 1 + element.type->node_count, count));
    const table *groups = &self->entity_groups[entity.dimension];
    TRY(check_group_count(self, groups, entity.tag));
    for (int64_t i = 0; i < *count; i++) {
        TRY(scan_tag(&self->input, "an element's tag", &element.tag));
        element.place = self->input.item;
        TRY(gmsh_read_element_nodes(self, element));
        for (const table_entry *group = table_find(groups, entity.tag); group;
             group = table_next(groups, group))
            TRY(gmsh_add_membership(self, (int)group->value));
    }
    return ELSTAR_OK;
}

elstar_status gmsh4_read_elements(gmsh_file *self)
{
    return read_blocks(self, "elements", read_element_block);
}
