/* How the fused CPU kernel fetches the next group's data while it works on this one's. Each step of
 * each phase asks for a small part, so that the memory works while the core contracts. */

enum { FUSED_SECOND_LEVEL = 2, FUSED_FIRST_LEVEL = 3, FUSED_CACHE_LINE = 64 };

/* Hides where an address comes from, or GCC gives each prefetch of a loop a register of its own.
 * Without it, GCC would also take a function that only prefetches for one without effects. */
#define FUSED_HIDE(pointer) __asm__ volatile("" : "+r"(pointer))

enum fused_phase { FUSED_READING, FUSED_AT_POINTS, FUSED_WRITING };

struct fused_step {
    enum fused_phase phase;
    int number, count;
};

/* A step's part of `total` items. The parts may overlap by one, and the last ends with the total.
 */
ELSTAR_STAGE int fused_part_begin(const struct fused_step step, int total)
{
    return (int)((uint64_t)step.number * total / step.count);
}

ELSTAR_STAGE int fused_part_length(const struct fused_step step, int total)
{
    return (total + step.count - 1) / step.count;
}

/* A tensor cell spends half of its time on reading and writing its nodes, so those phases fetch a
 * quarter each. */
ELSTAR_STAGE void fused_prefetch_array(const void *array, int bytes, const struct fused_step step)
{
    const int lines = (bytes + FUSED_CACHE_LINE - 1) / FUSED_CACHE_LINE;
    const int aside = ELSTAR_FORM == FUSED_FORM_TENSOR && lines > 128 ? lines / 4 : 0;
    const int begins[] = {0, aside, lines - aside, lines};
    const int total = begins[step.phase + 1] - begins[step.phase];
    const char *next = (const char *)array +
                       (begins[step.phase] + fused_part_begin(step, total)) * FUSED_CACHE_LINE;
    if (total == 0)
        return;
    FUSED_HIDE(next);
    for (int i = 0; i < fused_part_length(step, total); i++)
        __builtin_prefetch(next + i * FUSED_CACHE_LINE, 0, FUSED_SECOND_LEVEL);
}

/* Nodes that share a cache line are near in the table, so one entry in three finds most lines. */
ELSTAR_STAGE void fused_prefetch_nodes(const elstar_scalar *vector, const fused_entries *entries,
                                       int count, const struct fused_step step)
{
    enum { SAMPLE = 3 };
    const int total = count * FUSED_LANES / SAMPLE;
    const uint32_t *next = (const uint32_t *)entries + fused_part_begin(step, total) * SAMPLE;
    FUSED_HIDE(next);
    ELSTAR_UNROLL
    for (int i = 0; i < fused_part_length(step, total); i++)
        __builtin_prefetch(vector + (next[i * SAMPLE] & ELSTAR_ENTRY_OFFSET), 0,
                           FUSED_SECOND_LEVEL);
}

/* The next group's table is read for this, so tables come two groups ahead. */
ELSTAR_STAGE void fused_prefetch(const struct fused_field f, const struct fused_state s,
                                 const struct fused_group *group, const struct fused_step step)
{
    const int items = f.components * f.nodes, entries = fused_entry_count(f);
    if (f.kind == FUSED_WEIGHT)
        return;
    if (f.table == FUSED_NO_TABLE)
        fused_prefetch_array(s.array + items, items * (int)sizeof(fused_lane), step);
    else if (!f.borrows)
        fused_prefetch_array(s.entries + 2 * entries, entries * (int)sizeof(fused_entries), step);
    if (f.table != FUSED_NO_TABLE && step.phase == FUSED_AT_POINTS && group->has_next)
        fused_prefetch_nodes(s.vector, s.entries + entries, entries, step);
}

/* Stored data go on to the first-level cache one line of points before they are used. */
ELSTAR_STAGE void fused_prefetch_point(const struct fused_field f, const struct fused_state s,
                                       int point)
{
    if (f.kind != FUSED_POINTS)
        return;
    const fused_stored *next = s.array + point + FUSED_QX;
    FUSED_HIDE(next);
    ELSTAR_UNROLL
    for (int c = 0; c < f.components; c++)
        __builtin_prefetch(next + c * f.nodes, 0, FUSED_FIRST_LEVEL);
}
