/* How the fused CPU kernel fetches the next group's data while it works on this one's. Each step of
 * each phase asks for a small part, so that the memory works while the core contracts. */

enum { FUSED_SECOND_LEVEL = 2, FUSED_FIRST_LEVEL = 3, FUSED_CACHE_LINE = 64 };

enum fused_phase {
    FUSED_INTO_CELL,
    FUSED_INTO_PLANE,
    FUSED_AT_POINTS,
    FUSED_OUT_OF_PLANE,
    FUSED_OUT_OF_CELL
};

struct fused_step {
    enum fused_phase phase;
    int number, count;
};

/* A step's part of `total` items. Parts may overlap by one, but none passes the end. */
ELSTAR_STAGE int fused_part_begin(const struct fused_step step, int total)
{
    return (int)((uint64_t)step.number * total / step.count);
}

ELSTAR_STAGE int fused_part_length(const struct fused_step step, int total)
{
    return (total + step.count - 1) / step.count;
}

/* Where a phase's part of an array begins, in cache lines. The parts follow the time that a tensor
 * cell spends in each phase. A short array, and any in the other forms, comes at the points. */
ELSTAR_STAGE int fused_phase_begin(int lines, int phase)
{
    enum { SHORT = 128 };
    const int percent[] = {0, 20, 31, 62, 77, 100};
    return ELSTAR_FORM == FUSED_FORM_TENSOR && lines > SHORT ? lines * percent[phase] / 100
           : phase > FUSED_AT_POINTS                         ? lines
                                                             : 0;
}

ELSTAR_STAGE void fused_prefetch_array(const void *array, int bytes, const struct fused_step step)
{
    const int lines = (bytes + FUSED_CACHE_LINE - 1) / FUSED_CACHE_LINE;
    const int begin = fused_phase_begin(lines, step.phase);
    const int total = fused_phase_begin(lines, step.phase + 1) - begin;
    const char *next =
        (const char *)array + (begin + fused_part_begin(step, total)) * FUSED_CACHE_LINE;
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
    for (int i = 0; i < fused_part_length(step, total); i++) {
        uint32_t entry = next[i * SAMPLE];
        FUSED_HIDE(entry);
        __builtin_prefetch(vector + (entry & ELSTAR_ENTRY_OFFSET), 0, FUSED_SECOND_LEVEL);
    }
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

/* Stored data go on to the first-level cache two lines of points before they are used. */
ELSTAR_STAGE void fused_prefetch_point(const struct fused_field f, const struct fused_state s,
                                       int point)
{
    if (f.kind != FUSED_POINTS)
        return;
    const fused_stored *next = s.array + point + 2 * FUSED_QX;
    FUSED_HIDE(next);
    ELSTAR_UNROLL
    for (int c = 0; c < f.components; c++)
        __builtin_prefetch(next + c * f.nodes, 0, FUSED_FIRST_LEVEL);
}
