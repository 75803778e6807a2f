/* Lists the nodes that some roots need, and makes the simple passes over them. */
#include "symbolic/listing.h"

#include "base/table.h"

void listing_clear(struct listing *self)
{
    free(self->lines);
    free(self->roots);
}

/* `listed` has the line of each node so far. */
static elstar_status list_root(const graph *source, expr root, table *listed, struct listing *self)
{
    SCOPED expr *stack = NULL;
    int64_t depth = 0, capacity = 0;
    TRY(RESERVE(stack, capacity, 1));
    stack[depth++] = root;
    while (depth > 0) {
        const struct node *node = &source->nodes[stack[depth - 1]];
        struct listing_line line = {node->operation, stack[depth - 1], {0}, node->value};
        const int arity = operation_infos[node->operation].arity;
        int ready = 0;
        for (const table_entry *entry = NULL;
             ready < arity && (entry = table_find(listed, node->operands[ready])); ready++)
            line.operands[ready] = (int)entry->value;
        if (ready < arity) {
            TRY(RESERVE(stack, capacity, depth + 1));
            stack[depth++] = node->operands[ready];
            continue;
        }
        TRY(RESERVE(self->lines, self->capacity, self->count + 1));
        TRY(table_add(listed, stack[--depth], self->count));
        self->lines[self->count++] = line;
    }
    return ELSTAR_OK;
}

elstar_status listing_make(const graph *source, int count, const expr *roots, struct listing *self)
{
    SCOPED_TABLE table listed = {0};
    TRY(graph_status(source));
    TRY(ALLOCATE(self->roots, count));
    for (int i = 0; i < count; i++) {
        if (!table_find(&listed, roots[i]))
            TRY(list_root(source, roots[i], &listed, self));
        self->roots[i] = (int)table_find(&listed, roots[i])->value;
    }
    return ELSTAR_OK;
}

elstar_status graph_find_variables(const graph *self, int count, const expr *roots, bool *used)
{
    SCOPED_LISTING struct listing listing = {0};
    TRY(listing_make(self, count, roots, &listing));
    for (int64_t i = 0; i < listing.count; i++)
        if (listing.lines[i].operation == OP_VARIABLE)
            used[(int)listing.lines[i].value] = true;
    return ELSTAR_OK;
}

elstar_status graph_cost(const graph *self, int count, const expr *roots, int64_t *operations)
{
    SCOPED_LISTING struct listing listing = {0};
    TRY(listing_make(self, count, roots, &listing));
    *operations = 0;
    for (int64_t i = 0; i < listing.count; i++)
        *operations += operation_infos[listing.lines[i].operation].cost;
    return ELSTAR_OK;
}

static expr apply_to_images(graph *self, const struct listing_line *line, const expr *images)
{
    expr operands[MOST_OPERANDS] = {EXPR_ZERO};
    for (int k = 0; k < operation_infos[line->operation].arity; k++)
        operands[k] = images[line->operands[k]];
    return expr_apply(self, line->operation, operands[0], operands[1], operands[2]);
}

elstar_status graph_substitute(graph *self, int count, const expr *roots, const expr *replacements,
                               expr *results)
{
    SCOPED_LISTING struct listing listing = {0};
    SCOPED expr *images = NULL;
    TRY(listing_make(self, count, roots, &listing));
    TRY(ALLOCATE(images, listing.count));
    for (int64_t i = 0; i < listing.count; i++) {
        const struct listing_line *line = &listing.lines[i];
        if (line->operation == OP_CONSTANT)
            images[i] = line->node;
        else if (line->operation == OP_VARIABLE)
            images[i] = replacements[(int)line->value];
        else
            images[i] = apply_to_images(self, line, images);
    }
    for (int i = 0; i < count; i++)
        results[i] = images[listing.roots[i]];
    return graph_status(self);
}

/* Replaces the outermost of the lines that are `picked`. */
static elstar_status replace_lines(graph *self, const struct listing *listing, const bool *picked,
                                   expr (*rule)(void *data, expr node), void *data, int count,
                                   expr *results)
{
    SCOPED expr *images = NULL;
    SCOPED bool *needed = NULL;
    TRY(ALLOCATE(images, listing->count));
    TRY(ALLOCATE(needed, listing->count));
    for (int i = 0; i < count; i++)
        needed[listing->roots[i]] = true;
    for (int64_t i = listing->count - 1; i >= 0; i--) {
        const struct listing_line *line = &listing->lines[i];
        for (int k = 0; needed[i] && !picked[i] && k < operation_infos[line->operation].arity; k++)
            needed[line->operands[k]] = true;
    }
    for (int64_t i = 0; i < listing->count; i++) {
        const struct listing_line *line = &listing->lines[i];
        if (needed[i] && picked[i])
            images[i] = rule(data, line->node);
        else if (needed[i] && operation_infos[line->operation].arity > 0)
            images[i] = apply_to_images(self, line, images);
        else
            images[i] = line->node;
    }
    for (int i = 0; i < count; i++)
        results[i] = images[listing->roots[i]];
    return graph_status(self);
}

elstar_status graph_replace_calls(graph *self, int count, const expr *roots,
                                  expr (*rule)(void *data, expr call), void *data, expr *results)
{
    SCOPED_LISTING struct listing listing = {0};
    SCOPED bool *picked = NULL;
    TRY(listing_make(self, count, roots, &listing));
    TRY(ALLOCATE(picked, listing.count));
    for (int64_t i = 0; i < listing.count; i++)
        picked[i] = operation_infos[listing.lines[i].operation].cost > 1;
    return replace_lines(self, &listing, picked, rule, data, count, results);
}

/* Constants are folded, so any other line whose operands are constant or picked has a variable. */
elstar_status graph_replace_parts(graph *self, int count, const expr *roots, const bool *chosen,
                                  expr (*rule)(void *data, expr part), void *data, expr *results)
{
    SCOPED_LISTING struct listing listing = {0};
    SCOPED bool *picked = NULL;
    TRY(listing_make(self, count, roots, &listing));
    TRY(ALLOCATE(picked, listing.count));
    for (int64_t i = 0; i < listing.count; i++) {
        const struct listing_line *line = &listing.lines[i];
        picked[i] = line->operation == OP_VARIABLE ? chosen[(int)line->value]
                                                   : line->operation != OP_CONSTANT;
        for (int k = 0; k < operation_infos[line->operation].arity; k++)
            picked[i] = picked[i] && (picked[line->operands[k]] ||
                                      listing.lines[line->operands[k]].operation == OP_CONSTANT);
    }
    return replace_lines(self, &listing, picked, rule, data, count, results);
}

struct found_parts {
    int *count;
    expr *items;
};

static expr note_part(void *data, expr part)
{
    const struct found_parts *found = data;
    found->items[(*found->count)++] = part;
    return part;
}

elstar_status graph_find_parts(graph *self, int count, const expr *roots, const bool *chosen,
                               int *part_count, expr **parts)
{
    SCOPED_LISTING struct listing listing = {0};
    SCOPED expr *same = NULL;
    TRY(listing_make(self, count, roots, &listing));
    TRY(ALLOCATE(same, count));
    TRY(ALLOCATE(*parts, listing.count));
    *part_count = 0;
    return graph_replace_parts(self, count, roots, chosen, note_part,
                               &(struct found_parts){part_count, *parts}, same);
}
