/* Joins a small struct from every rank, inside the task graph. */
#include "exec/tree.h"

struct ranks {
    int first, count;
};

static int count_parts(struct ranks whole)
{
    return MIN(whole.count, TREE_BRANCHES);
}

static struct ranks part_of(struct ranks whole, int part)
{
    const int64_t first = (int64_t)whole.count * part / count_parts(whole);
    const int64_t end = (int64_t)whole.count * (part + 1) / count_parts(whole);
    return (struct ranks){whole.first + (int)first, (int)(end - first)};
}

static int find_part(struct ranks whole, int rank)
{
    int part = count_parts(whole) - 1;
    while (part_of(whole, part).first > rank)
        part--;
    return part;
}

/* Two ranks meet on one level only, so one lane will do. */
static void plan_level(struct tree_level *level, struct ranks whole, int rank, int64_t channel)
{
    level->part_count = count_parts(whole);
    level->own = find_part(whole, rank);
    const struct ranks own = part_of(whole, level->own);
    const int place = rank - own.first;
    for (int part = 0; part < level->part_count; part++) {
        const struct ranks other = part_of(whole, part);
        level->from[part] = route_open(channel, other.first + place % other.count, 0);
        for (int there = place; part != level->own && there < other.count; there += own.count)
            level->to[level->send_count++] = route_open(channel, other.first + there, 0);
    }
}

elstar_status tree_plan(struct tree *tree, int rank, int size, int64_t channel)
{
    int count = 0;
    for (struct ranks at = {0, size}; at.count > 1; at = part_of(at, find_part(at, rank)))
        count++;
    TRY(ALLOCATE(tree->levels, count));
    tree->level_count = count;
    for (struct ranks at = {0, size}; at.count > 1; at = part_of(at, find_part(at, rank)))
        plan_level(&tree->levels[--count], at, rank, channel);
    return ELSTAR_OK;
}

elstar_status tree_create(struct tree *tree, elstar_runtime *runtime, size_t bytes)
{
    elstar_team *team = runtime->team;
    tree->runtime = runtime;
    if (team)
        TRY(tree_plan(tree, team->rank, team->size, channel_open(team)));
    for (int l = 0; l < tree->level_count; l++)
        for (int part = 0; part < tree->levels[l].part_count; part++)
            TRY(buffer_create_on_host(&tree->levels[l].parts[part], (int64_t)bytes, 1));
    return ELSTAR_OK;
}

void tree_clear(struct tree *tree)
{
    for (int l = 0; l < tree->level_count; l++)
        for (int part = 0; part < tree->levels[l].part_count; part++)
            buffer_free(&tree->levels[l].parts[part]);
    free(tree->levels);
}

elstar_status tree_submit(const struct tree *tree, struct tree_level *level)
{
    for (int i = 0; i < level->send_count; i++)
        TRY(message_send(tree->runtime, &level->to[i], &level->parts[level->own]));
    for (int part = 0; part < level->part_count; part++)
        if (part != level->own)
            message_receive(tree->runtime, &level->from[part], &level->parts[part]);
    return ELSTAR_OK;
}
