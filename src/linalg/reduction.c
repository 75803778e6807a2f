/* Sums and maxima over all batches, devices and ranks. */
#include "linalg/reduction.h"

#include "exec/tree.h"
#include "linalg/replicas.h"

struct part {
    struct buffer buffers[2][2]; /* [whether it is on the host][turn] */
    struct site site;
};

/* A runtime's. Two sets of buffers take turns, so that a device can write its next part in the same
 * task as it reads the others' last ones. */
struct reducer {
    object base;
    int turn;
    struct part **parts;
    int64_t part_count, part_capacity; /* that have been made */
    struct part of_device[MAX_DEVICES];
    struct tree tree;
    /* The terms, and those of one device. */
    const struct buffer **terms, **chosen;
    int64_t term_capacity, chosen_capacity;
};

static void part_clear(struct part *part)
{
    for (int i = 0; i < 4; i++)
        buffer_free(&part->buffers[i / 2][i % 2]);
}

static void reducer_clear(void *self)
{
    struct reducer *reducer = self;
    for (int64_t i = 0; i < reducer->part_count; i++) {
        part_clear(reducer->parts[i]);
        free(reducer->parts[i]);
    }
    for (int d = 0; d < MAX_DEVICES; d++)
        part_clear(&reducer->of_device[d]);
    tree_clear(&reducer->tree);
    free(reducer->parts);
    free(reducer->terms);
    free(reducer->chosen);
}

static elstar_status create_reducer(elstar_runtime *runtime)
{
    SCOPED_OBJECT struct reducer *reducer = NULL;
    TRY(OBJECT_CREATE(reducer, reducer_clear));
    TRY(RESERVE(reducer->terms, reducer->term_capacity, TREE_BRANCHES));
    TRY(tree_create(&reducer->tree, runtime, PART_WORDS * sizeof(double)));
    runtime->reducer = &TAKE(reducer)->base;
    return ELSTAR_OK;
}

elstar_status reduction_begin(struct reduction *reduction, struct submission *submission, int words,
                              bool largest, const elstar_layout *layout)
{
    if (!submission->runtime->reducer)
        TRY(create_reducer(submission->runtime));
    struct reducer *reducer = (struct reducer *)submission->runtime->reducer;
    reducer->turn = !reducer->turn;
    *reduction = (struct reduction){submission,
                                    reducer,
                                    {.parts = reducer->terms,
                                     .words = words,
                                     .largest = largest,
                                     .precision = layout->precision},
                                    __builtin_popcount(placement_of(layout, false).devices) > 1};
    return ELSTAR_OK;
}

static elstar_status open_part(struct part *part, bool on_host, int turn,
                               const struct buffer **buffer)
{
    struct buffer *own = &part->buffers[on_host][turn];
    *buffer = own;
    return own->handle
               ? ELSTAR_OK
               : (on_host ? buffer_create_on_host : buffer_create)(own, PART_WORDS, sizeof(double));
}

static elstar_status add_part(struct reduction *reduction, struct site site)
{
    struct reducer *reducer = reduction->reducer;
    const int i = reduction->terms.count;
    TRY(RESERVE(reducer->terms, reducer->term_capacity, i + 1));
    reduction->terms.parts = reducer->terms;
    if (i == reducer->part_count) {
        TRY(RESERVE(reducer->parts, reducer->part_capacity, i + 1));
        TRY(ALLOCATE(reducer->parts[i], 1));
        reducer->part_count++;
    }
    reducer->parts[i]->site = site;
    TRY(open_part(reducer->parts[i], reduction->crosses, reducer->turn, &reducer->terms[i]));
    reduction->terms.count++;
    return ELSTAR_OK;
}

const struct buffer *reduction_add_part(struct reduction *reduction, struct commands *commands)
{
    return commands_try(commands, add_part(reduction, commands->site))
               ? reduction->terms.parts[reduction->terms.count - 1]
               : NULL;
}

static elstar_status submit_join(const struct reduction *reduction, struct site site,
                                 struct terms terms, const struct buffer *result)
{
    struct span results[PART_WORDS];
    for (int word = 0; word < terms.words; word++)
        results[word] = (struct span){result, word};
    struct commands commands = commands_begin(
        reduction->submission, site, (struct label){FAMILY_VECTOR, "join", 0, URGENCY_HIGH});
    number_add_join(&commands, terms, results);
    return commands_submit(&commands);
}

/* Leaves one term for each of the devices. */
static elstar_status join_on_each_device(struct reduction *reduction, device_set devices)
{
    struct reducer *reducer = reduction->reducer;
    const struct buffer *joined[MAX_DEVICES];
    int count = 0;
    TRY(RESERVE(reducer->chosen, reducer->chosen_capacity, reduction->terms.count));
    FOR_EACH_DEVICE(d, devices) {
        struct terms own = reduction->terms;
        struct site site = {0};
        own.parts = reducer->chosen;
        own.count = 0;
        for (int i = 0; i < reduction->terms.count; i++)
            if (reducer->parts[i]->site.home == d) {
                site = reducer->parts[i]->site;
                reducer->chosen[own.count++] = reducer->terms[i];
            }
        joined[count] = own.parts[0];
        if (own.count > 1) {
            TRY(open_part(&reducer->of_device[d], reduction->crosses, reducer->turn,
                          &joined[count]));
            TRY(submit_join(reduction, site, own, joined[count]));
        }
        count++;
    }
    for (int i = 0; i < count; i++)
        reducer->terms[i] = joined[i];
    reduction->terms.count = count;
    return ELSTAR_OK;
}

static elstar_status join_ranks(struct reduction *reduction, struct site site)
{
    struct reducer *reducer = reduction->reducer;
    for (int l = 0; l < reducer->tree.level_count; l++) {
        struct tree_level *level = &reducer->tree.levels[l];
        TRY(submit_join(reduction, site, reduction->terms, &level->parts[level->own]));
        TRY(tree_submit(&reducer->tree, level));
        for (int i = 0; i < level->part_count; i++)
            reducer->terms[i] = &level->parts[i];
        reduction->terms.count = level->part_count;
    }
    return ELSTAR_OK;
}

elstar_status reduction_finish(struct reduction *reduction)
{
    _Static_assert((int)MAX_DEVICES <= MOST_TERMS && (int)TREE_BRANCHES <= MOST_TERMS,
                   "what is left after a join fits a kernel's arguments");
    const struct reducer *reducer = reduction->reducer;
    const int count = reduction->terms.count;
    device_set devices = 0;
    for (int i = 0; i < count; i++)
        devices |= device_bit(reducer->parts[i]->site.home);
    if (__builtin_popcount(devices) > 1 || (count > MOST_TERMS && reducer->tree.level_count == 0))
        TRY(join_on_each_device(reduction, devices));
    return join_ranks(reduction, count > 0 ? reducer->parts[0]->site
                                           : runtime_lead_site(reduction->submission->runtime));
}
