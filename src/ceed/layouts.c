/* Finds the partition and the layouts that libCEED's restrictions imply. */
#include <string.h>

#include "translation.h"

/* The nodes of one store that each cell touches: [cell][per_cell]. */
struct node_table {
    int64_t first_cell, cell_count;
    int per_cell;
    int64_t *nodes;
};

static void node_table_clear(struct node_table *table)
{
    free(table->nodes);
}

#define SCOPED_TABLE __attribute__((cleanup(node_table_clear)))

/* The store's only use, or NULL. */
static struct use *only_use(const struct translation *self, int s)
{
    struct use *found = NULL;
    for (int u = 0; u < self->use_count; u++)
        if (self->uses[u].store == s) {
            if (found)
                return NULL;
            found = &self->uses[u];
        }
    return found;
}

/* Whether its only restriction makes the layout. */
static bool lays_itself_out(const struct translation *self, int s)
{
    const struct use *use = only_use(self, s);
    return use && (use->indices.cells || indices_are_dense(&use->indices));
}

static bool has_ordering(const struct indices *indices, int components, elstar_ordering ordering)
{
    const int64_t node_count = indices->length / components;
    const bool blocked = ordering == ELSTAR_BLOCKED;
    bool has = indices->components == components && indices->length % components == 0 &&
               indices->strides[1] == (blocked ? node_count : 1);
    /* Blocked offsets that are in range are nodes. */
    for (int64_t e = 0; has && !blocked && e < indices->element_count; e++)
        for (int n = 0; n < indices->nodes; n++)
            has = has && indices_entry(indices, e, n) % components == 0;
    return has;
}

/* A layout keeps a node's components together, if all restrictions agree on what they are.
 * Otherwise each entry is a node. */
static int choose_ordering(struct translation *self, int s)
{
    struct store *store = &self->stores[s];
    const struct indices *first = NULL;
    bool interlaced = true, blocked = true;
    for (int u = 0; u < self->use_count; u++) {
        const struct indices *indices = &self->uses[u].indices;
        if (self->uses[u].store != s)
            continue;
        first = first ? first : indices;
        DECLINE_UNLESS(!indices->cells && indices->length == first->length,
                       "one vector has restrictions of different lengths, or one at points and "
                       "others");
        DECLINE_UNLESS(indices->components == 1 || indices->strides[1] > 0,
                       "a restriction has no stride between its components");
        interlaced = interlaced && has_ordering(indices, first->components, ELSTAR_INTERLACED);
        blocked = blocked && has_ordering(indices, first->components, ELSTAR_BLOCKED);
    }
    store->components = first && (interlaced || blocked) ? first->components : 1;
    store->ordering = blocked ? ELSTAR_BLOCKED : ELSTAR_INTERLACED;
    return 0;
}

/* Writes an element's nodes, for the first `copies` of the components that count as nodes. */
static int64_t *write_nodes(const struct store *store, const struct indices *indices,
                            int64_t element, int copies, int64_t *nodes)
{
    const int divisor = store->ordering == ELSTAR_INTERLACED ? store->components : 1;
    for (int c = 0; c < copies; c++)
        for (int n = 0; n < indices->nodes; n++)
            *nodes++ =
                indices_entry(indices, element, n) / divisor + (int64_t)c * indices->strides[1];
    return nodes;
}

static int copies_of(const struct translation *self, const struct use *use)
{
    return use->indices.components / self->stores[use->store].components;
}

/* A cell with fewer nodes than others repeats its first, and one with none has node 0. */
static int list_nodes(const struct translation *self, int s, struct node_table *table)
{
    int counts[CEED_COMPOSITE_MAX] = {0};
    for (int u = 0; u < self->use_count; u++) {
        const struct use *use = &self->uses[u];
        if (use->store == s)
            counts[use->term] += use->indices.nodes * copies_of(self, use);
        table->per_cell = CeedIntMax(table->per_cell, counts[use->term]);
    }
    TRY_ALLOCATE(table->nodes, table->cell_count * table->per_cell);
    for (int t = 0; t < self->term_count; t++)
        for (int64_t e = 0; counts[t] > 0 && e < self->terms[t].element_count; e++) {
            int64_t *row = table->nodes +
                           (self->terms[t].first_cell + e - table->first_cell) * table->per_cell;
            int64_t *next = row;
            for (const struct use *use = self->uses; use < self->uses + self->use_count; use++)
                if (use->store == s && use->term == t)
                    next =
                        write_nodes(&self->stores[s], &use->indices, e, copies_of(self, use), next);
            while (next < row + table->per_cell)
                *next++ = row[0];
        }
    return 0;
}

/* The store whose nodes say which cells are neighbours, or NO_STORE. */
static int leading_store(const struct translation *self)
{
    if (self->y != NO_STORE && !lays_itself_out(self, self->y))
        return self->y;
    if (self->x != NO_STORE && !lays_itself_out(self, self->x))
        return self->x;
    for (int s = 0; self->term_count == 1 && s < self->store_count; s++)
        if (!lays_itself_out(self, s))
            return s;
    return NO_STORE;
}

static int64_t bytes_per_cell(const struct translation *self)
{
    int64_t bytes = 0;
    for (int u = 0; u < self->use_count; u++) {
        const struct indices *indices = &self->uses[u].indices;
        const int64_t nodes =
            indices->point_count + (int64_t)indices->element_count * indices->nodes;
        bytes += nodes * (indices->components * (int64_t)sizeof(double) +
                          (indices->entries ? (int64_t)sizeof(uint32_t) : 0));
    }
    return bytes / self->cell_count + 1;
}

/* Each application converts x and y, which is fastest if a batch's entries lie close together in
 * the program's arrays. So the cells keep the program's order, with each term spread evenly. */
static int make_partition(struct translation *self)
{
    SCOPED double *places = NULL;
    SCOPED_TABLE struct node_table table = {.cell_count = self->cell_count};
    const int leader = leading_store(self);
    if (leader != NO_STORE)
        TRY(list_nodes(self, leader, &table));
    TRY_ALLOCATE(places, self->cell_count);
    for (const struct term *term = self->terms; term < self->terms + self->term_count; term++)
        for (int e = 0; e < term->element_count; e++)
            places[term->first_cell + e] = (e + 0.5) / term->element_count;
    return result_of(elstar_partition_create(
        self->plugin->runtime,
        ELSTAR_OPTIONS(elstar_partition_options, .cell_count = self->cell_count,
                       .nodes = table.nodes, .nodes_per_cell = table.per_cell, .centroids = places,
                       .dimension = 1, .bytes_per_cell = bytes_per_cell(self)),
        &self->partition));
}

static int make_elements(const struct translation *self, struct term *term)
{
    SCOPED int64_t *parents = NULL;
    if (self->term_count == 1) {
        term->elements = self->partition;
        return 0;
    }
    TRY_ALLOCATE(parents, term->element_count);
    for (int64_t e = 0; e < term->element_count; e++)
        parents[e] = term->first_cell + e;
    return result_of(elstar_partition_create_subset(self->partition, term->element_count, parents,
                                                    &term->elements));
}

/* They get their places with the first refresh. */
static int make_points(const struct translation *self, struct term *term)
{
    const struct indices *places = &term->place_indices;
    SCOPED double *centres = NULL;
    CeedSize length = 0;
    TRY(indices_read(self->plugin, term->places, &term->place_indices));
    DECLINE_UNLESS(places->cells && places->element_count == term->element_count,
                   "its points are not on its elements");
    TRY(check_length(term->coordinates, places->length, &length));
    TRY_ALLOCATE(centres, places->length);
    return result_of(elstar_points_create(
        term->elements,
        ELSTAR_OPTIONS(elstar_points_options, .count = places->point_count, .cells = places->cells,
                       .dimension = places->components, .coordinates = centres),
        &term->points));
}

int restriction_create_alone(const struct term *term, const struct indices *indices,
                             elstar_restriction **restriction)
{
    const struct indices *places = &term->place_indices;
    if (!indices->cells)
        return result_of(elstar_restriction_create_strided(
            term->elements,
            ELSTAR_OPTIONS(elstar_strided_options, .nodes_per_element = indices->nodes,
                           .components = indices->components, .node_stride = indices->strides[0],
                           .component_stride = indices->strides[1],
                           .element_stride = indices->strides[2]),
            restriction));
    DECLINE_UNLESS(indices->point_count == places->point_count &&
                       memcmp(indices->cells, places->cells,
                              (size_t)places->point_count * sizeof *places->cells) == 0,
                   "its restrictions number the points differently");
    return result_of(
        elstar_restriction_create_at_points(term->points, indices->components, restriction));
}

static int make_alone(struct translation *self, struct use *use)
{
    struct store *store = &self->stores[use->store];
    store->is_point_data = true;
    store->components = use->indices.components;
    TRY(restriction_create_alone(&self->terms[use->term], &use->indices, &use->made));
    return result_of(elstar_restriction_layout(use->made, &store->layout));
}

static int make_restriction(const struct translation *self, struct use *use)
{
    const struct store *store = &self->stores[use->store];
    const struct indices *indices = &use->indices;
    SCOPED int64_t *nodes = NULL;
    TRY_ALLOCATE(nodes, (int64_t)indices->element_count * indices->nodes);
    for (int64_t e = 0; e < indices->element_count; e++)
        write_nodes(store, indices, e, 1, nodes + e * indices->nodes);
    return result_of(elstar_restriction_create(
        store->layout,
        ELSTAR_OPTIONS(elstar_restriction_options, .elements = self->terms[use->term].elements,
                       .nodes = nodes, .nodes_per_element = indices->nodes,
                       .components = indices->components, .negated = indices->negated,
                       .tridiagonal = indices->tridiagonal,
                       .component_stride = copies_of(self, use) > 1 ? indices->strides[1] : 0),
        &use->made));
}

static int make_layout(struct translation *self, int s)
{
    struct store *store = &self->stores[s];
    const struct use *only = only_use(self, s), *first = self->uses;
    const struct term *term = only ? &self->terms[only->term] : NULL;
    SCOPED_TABLE struct node_table table = {.first_cell = term ? term->first_cell : 0,
                                            .cell_count =
                                                term ? term->element_count : self->cell_count};
    while (first->store != s)
        first++;
    TRY(list_nodes(self, s, &table));
    return result_of(elstar_layout_create(
        term ? term->elements : self->partition,
        ELSTAR_OPTIONS(
            elstar_layout_options, .node_count = first->indices.length / store->components,
            .components = store->components, .ordering = store->ordering, .nodes = table.nodes,
            .nodes_per_cell = table.per_cell, .keep_numbering = true),
        &store->layout));
}

static int make_shared(struct translation *self, int s)
{
    int result = make_layout(self, s);
    for (int u = 0; result == 0 && u < self->use_count; u++)
        if (self->uses[u].store == s)
            result = make_restriction(self, &self->uses[u]);
    elstar_layout_destroy(self->stores[s].layout);
    return result;
}

int layouts_create(struct translation *self)
{
    for (int s = 0; s < self->store_count; s++)
        if (!lays_itself_out(self, s))
            TRY(choose_ordering(self, s));
    TRY(make_partition(self));
    for (int t = 0; t < self->term_count; t++) {
        TRY(make_elements(self, &self->terms[t]));
        if (self->terms[t].places)
            TRY(make_points(self, &self->terms[t]));
    }
    for (int s = 0; s < self->store_count; s++)
        TRY(lays_itself_out(self, s) ? make_alone(self, only_use(self, s)) : make_shared(self, s));
    for (int u = 0; u < self->use_count; u++)
        indices_clear(&self->uses[u].indices);
    return 0;
}
