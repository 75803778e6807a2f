/* The files of --output, for ParaView: one state, or a series of them listed in a .pvd file. */
#include "euler/output.h"

#include "common/collection.h"
#include "common/files.h"
#include "common/program.h"
#include "euler/earlier.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static const char note_begin[] = " <!-- mass, energy and kinetic energy:";

struct series {
    const model *flow;
    const char *path;
    FILE *entries; /* collects `text`: a line of XML for each frame */
    char *text;
    size_t length;
    double last_time;
};

void output_write_state(const model *flow, const char *path)
{
    const int dimension = flow->info.dimension;
    elstar_vector *primitives = model_create_vector(flow, dimension + 1);
    check(elstar_qfunction_apply(flow->fields.primitives, 1, &flow->u, 1, &primitives));
    const elstar_dg_output_field *const fields[] = {
        ELSTAR_OPTIONS(elstar_dg_output_field, .name = "density", .vector = flow->u),
        ELSTAR_OPTIONS(elstar_dg_output_field, .name = "velocity", .vector = primitives,
                       .components = dimension),
        ELSTAR_OPTIONS(elstar_dg_output_field, .name = "pressure", .vector = primitives,
                       .first_component = dimension)};
    check(elstar_dg_write_vtu(flow->dg, path, 3, fields));
    elstar_vector_destroy(primitives);
}

/* An entry ends with a comment that holds the frame's mass, energy and kinetic energy, by which a
 * restart knows its own series. */
enum { NOTED_INTEGRALS = 3 };

static int noted_integral(const integrals *sums, int i)
{
    return i == 0 ? 0 : sums->count - 4 + i;
}

static bool admit_entry(inquiry *file, const char *line, double time)
{
    integrals sums = {.count = file->run->now.count};
    for (int k = 0; k < sums.count; k++)
        sums.values[k] = NAN;
    char *note = strstr(line, note_begin);
    if (note)
        note += strlen(note_begin);
    for (int i = 0; note && i < NOTED_INTEGRALS; i++)
        sums.values[noted_integral(&sums, i)] = strtod(note, &note);
    const char *number = strrchr(line, '_');
    return inquiry_admit(file, number ? strtoll(number + 1, NULL, 10) : -1, time, &sums);
}

static void keep_entries(series *frames, earlier_file *old, const lineage *run)
{
    inquiry file = {.run = run, .path = frames->path};
    bool known = false, foreign = false;
    while (earlier_next(old)) {
        const char *line = old->line;
        known |= strcmp(line, collection_begin) == 0;
        if (strncmp(line, collection_entry_begin, strlen(collection_entry_begin)) != 0) {
            foreign |= strstr(line, "<DataSet") != NULL;
            continue;
        }
        const double time = strtod(line + strlen(collection_entry_begin), NULL);
        if (admit_entry(&file, line, time)) {
            fputs(line, frames->entries);
            frames->last_time = time;
        }
    }
    earlier_close(old, frames->path);
    if (!known || foreign)
        fail("cannot continue %s: it is not as this program writes it; remove it, or name another "
             "file",
             frames->path);
    inquiry_finish(&file, false);
}

series *series_open(const lineage *run)
{
    const model *flow = run->flow;
    series *frames = allocate(1, sizeof *frames);
    *frames = (series){.flow = flow, .path = flow->posed->output_path, .last_time = -INFINITY};
    frames->entries = open_memstream(&frames->text, &frames->length);
    if (!frames->entries)
        fail("out of memory");
    earlier_file old = flow->posed->restart_path ? earlier_open(frames->path) : (earlier_file){0};
    if (old.stream)
        keep_entries(frames, &old, run);
    frames->last_time = ranks_max(frames->last_time);
    return frames;
}

void series_close(series *frames)
{
    if (!frames)
        return;
    fclose(frames->entries);
    free(frames->text);
    free(frames);
}

/* Frames are named by their step, so that a restart cannot overwrite an earlier one. */
static void add_frame(series *frames)
{
    const elstar_clock *clock = &frames->flow->clock;
    const integrals found = integrals_find(frames->flow);
    char *path = files_frame(frames->path, clock->steps);
    output_write_state(frames->flow, path);
    collection_write_entry(frames->entries, clock->time, path);
    fputs(note_begin, frames->entries);
    for (int i = 0; i < NOTED_INTEGRALS; i++)
        fprintf(frames->entries, " %.7g", found.values[noted_integral(&found, i)]);
    fputs(" -->\n", frames->entries);
    frames->last_time = clock->time;
    free(path);
}

void series_write(series *frames)
{
    if (frames->last_time != frames->flow->clock.time)
        add_frame(frames);
    if (fflush(frames->entries) != 0 || ferror(frames->entries))
        fail("out of memory");
    if (ranks_is_first())
        collection_write(frames->path, frames->text);
}
