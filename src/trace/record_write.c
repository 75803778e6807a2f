/* Writes a recording as a timeline in Chrome's trace format, and as a graph in DOT. All names in
 * them are Elstar's own literals, so none needs escaping. */
#include <inttypes.h>

#include "trace/record.h"

enum { MOST_NODES = 64 };

#define FAMILY_NAME(family, name) [family] = (name),
static const char *const family_names[FAMILY_COUNT] = {FOR_EACH_FAMILY(FAMILY_NAME)};

/* Each rank has these groups of rows, which the format calls processes. */
enum rows { ROWS_OF_WORKERS, ROWS_OF_TRANSFERS, ROWS_OF_MESSAGES, ROWS_COUNT };

static int process_of(const struct recording *recording, enum rows rows)
{
    return 1 + ROWS_COUNT * team_rank(recording->team) + (int)rows;
}

static void name_process(FILE *stream, const struct recording *recording, enum rows rows)
{
    static const char *const names[ROWS_COUNT] = {"workers", "transfers", "messages"};
    const elstar_team *team = recording->team;
    const int process = process_of(recording, rows);
    fprintf(stream, "%s\n{\"name\":\"process_name\",\"ph\":\"M\",\"pid\":%d,\"args\":{\"name\":\"",
            process == 1 ? "{\"traceEvents\":[" : ",", process);
    if (team)
        fprintf(stream, "rank %d ", team->rank);
    fprintf(stream, "%s\"}}", names[rows]);
}

static void write_span(FILE *stream, const struct recording *recording, struct moment start,
                       struct moment end)
{
    fprintf(stream, "\"ph\":\"X\",\"ts\":%.3f,\"dur\":%.3f",
            1e6 * (start.seconds - recording->start), 1e6 * MAX(0, end.seconds - start.seconds));
}

static const char *node_name(const struct machine *machine, int node)
{
    for (int d = 0; d < machine->device_count; d++)
        if (machine->devices[d].memory_node == node)
            return machine->devices[d].name;
    return "host";
}

static void write_transfers(FILE *stream, const struct recording *recording)
{
    const struct machine *machine = recording->machine;
    const int process = process_of(recording, ROWS_OF_TRANSFERS);
    bool named[MOST_NODES * MOST_NODES] = {false};
    for (int64_t i = 0; i < recording->transfer_count; i++) {
        const struct recorded_transfer *transfer = &recording->transfers[i];
        const int row =
            transfer->from_node % MOST_NODES * MOST_NODES + transfer->to_node % MOST_NODES;
        const int thread = machine->worker_count + 1 + row;
        if (!named[row])
            fprintf(stream,
                    ",\n{\"name\":\"thread_name\",\"ph\":\"M\",\"pid\":%d,\"tid\":%d,"
                    "\"args\":{\"name\":\"%s to %s\"}}",
                    process, thread, node_name(machine, transfer->from_node),
                    node_name(machine, transfer->to_node));
        named[row] = true;
        fprintf(stream, ",\n{\"name\":\"transfer\",\"cat\":\"transfer\",\"pid\":%d,\"tid\":%d,",
                process, thread);
        write_span(stream, recording, transfer->start, transfer->end);
        fprintf(stream, ",\"args\":{\"bytes\":%" PRId64 "}}", transfer->bytes);
    }
}

static int compare_starts(const void *left, const void *right)
{
    const struct recorded_message *a = left, *b = right;
    return (a->start.seconds > b->start.seconds) - (a->start.seconds < b->start.seconds);
}

/* Spans in one row must not overlap, so each takes the first that is free. */
static elstar_status write_messages(FILE *stream, const struct recording *recording)
{
    const int process = process_of(recording, ROWS_OF_MESSAGES);
    SCOPED double *ends = NULL; /* [row] */
    TRY(ALLOCATE(ends, recording->message_count));
    name_process(stream, recording, ROWS_OF_MESSAGES);
    qsort(recording->messages, (size_t)recording->message_count, sizeof *recording->messages,
          compare_starts);
    for (int64_t i = 0; i < recording->message_count; i++) {
        const struct recorded_message *message = &recording->messages[i];
        int row = 0;
        while (ends[row] > message->start.seconds)
            row++;
        if (ends[row] == 0)
            fprintf(stream,
                    ",\n{\"name\":\"thread_name\",\"ph\":\"M\",\"pid\":%d,\"tid\":%d,"
                    "\"args\":{\"name\":\"sends\"}}",
                    process, row + 1);
        ends[row] = MAX(message->start.seconds, message->end.seconds);
        fprintf(stream, ",\n{\"name\":\"message\",\"cat\":\"transfer\",\"pid\":%d,\"tid\":%d,",
                process, row + 1);
        write_span(stream, recording, message->start, message->end);
        fprintf(stream, ",\"args\":{\"to\":%d,\"bytes\":%" PRId64 "}}", message->rank,
                message->bytes);
    }
    return ELSTAR_OK;
}

elstar_status record_write_timeline(FILE *stream, void *data)
{
    const struct recording *recording = data;
    const struct machine *machine = recording->machine;
    const elstar_team *team = recording->team;
    const int process = process_of(recording, ROWS_OF_WORKERS);
    name_process(stream, recording, ROWS_OF_WORKERS);
    name_process(stream, recording, ROWS_OF_TRANSFERS);
    for (int w = 0; w < machine->worker_count; w++)
        if (machine->device_of_worker[w] >= 0)
            fprintf(stream,
                    ",\n{\"name\":\"thread_name\",\"ph\":\"M\",\"pid\":%d,\"tid\":%d,"
                    "\"args\":{\"name\":\"%s worker %d\"}}",
                    process, w + 1, machine->devices[machine->device_of_worker[w]].name, w);
    for (int64_t i = 0; i < recording->task_count; i++) {
        const struct recorded_task *task = &recording->tasks[i];
        if (task->worker < 0)
            continue;
        fprintf(stream, ",\n{\"name\":\"%s\",\"cat\":\"%s\",\"pid\":%d,\"tid\":%d,",
                task->label.name, family_names[task->label.family], process, task->worker + 1);
        write_span(stream, recording, task->start, task->end);
        fprintf(stream, ",\"args\":{\"batch\":%d,\"node\":%" PRId64 ",\"task\":%" PRId64 "}}",
                task->label.batch, i, task->first);
    }
    write_transfers(stream, recording);
    if (recording->message_count > 0)
        TRY(write_messages(stream, recording));
    if (team_rank(team) == team_size(team) - 1)
        fputs("\n]}\n", stream);
    return ELSTAR_OK;
}

static int compare_uses(const void *left, const void *right)
{
    const struct recorded_use *a = left, *b = right;
    return a->buffer != b->buffer ? (a->buffer > b->buffer) - (a->buffer < b->buffer)
                                  : (a->task > b->task) - (a->task < b->task);
}

/* As StarPU orders them: a reader follows the last writer, and a writer the readers since then. */
static void write_edges(FILE *stream, const struct recorded_use *uses, int64_t count)
{
    int64_t writer = -1, first_reader = 0;
    for (int64_t i = 0; i < count; i++) {
        if (i > 0 && uses[i].buffer != uses[i - 1].buffer) {
            writer = -1;
            first_reader = i;
        }
        const bool writes = uses[i].writes;
        const bool after_readers = writes && first_reader < i;
        for (int64_t reader = first_reader; after_readers && reader < i; reader++)
            fprintf(stream, "  %" PRId64 " -> %" PRId64 ";\n", uses[reader].task, uses[i].task);
        if (!after_readers && writer >= 0)
            fprintf(stream, "  %" PRId64 " -> %" PRId64 ";\n", uses[writer].task, uses[i].task);
        if (writes) {
            writer = i;
            first_reader = i + 1;
        }
    }
}

/* Around the nodes that share a StarPU task. DOT joins the subgraphs of one name. */
static void write_boxes(FILE *stream, const struct recording *recording)
{
    for (int64_t i = 0; i < recording->task_count; i++) {
        const struct recorded_task *task = &recording->tasks[i];
        if (task->worker >= 0 && task->first != i)
            fprintf(stream, "  subgraph cluster_%" PRId64 " { %" PRId64 "; %" PRId64 "; }\n",
                    task->first, task->first, i);
    }
}

elstar_status record_write_graph(FILE *stream, void *data)
{
    static const char *const colours[FAMILY_COUNT] = {
        [FAMILY_RESTRICTION] = "#b3e2cd", [FAMILY_BASIS] = "#e6f5c9",
        [FAMILY_QFUNCTION] = "#f4cae4",   [FAMILY_MIRROR] = "#fdcdac",
        [FAMILY_FUSED] = "#cbd5e8",       [FAMILY_GEOMETRY] = "#f1e2cc",
        [FAMILY_SPLIT_FORM] = "#cccccc",  [FAMILY_SPARSE] = "#decbe4",
        [FAMILY_VECTOR] = "#fff2ae"};
    struct recording *recording = data;
    if (team_rank(recording->team) > 0)
        return ELSTAR_OK;
    fputs("strict digraph tasks {\n  node [shape=box, style=filled, fontname=Helvetica];\n",
          stream);
    for (int64_t i = 0; i < recording->task_count; i++) {
        const struct label *label = &recording->tasks[i].label;
        fprintf(stream, "  %" PRId64 " [label=\"%s\\nbatch %d\", fillcolor=\"%s\"];\n", i,
                label->name, label->batch, colours[label->family]);
    }
    write_boxes(stream, recording);
    if (recording->use_count > 0)
        qsort(recording->uses, (size_t)recording->use_count, sizeof *recording->uses, compare_uses);
    write_edges(stream, recording->uses, recording->use_count);
    fputs("}\n", stream);
    return ELSTAR_OK;
}
