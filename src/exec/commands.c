/* Collects a batch's commands, and appends them to the queue. */
#include <inttypes.h>
#include <string.h>

#include "exec/queue.h"
#include "exec/sending.h"

bool commands_try(struct commands *commands, elstar_status status)
{
    if (commands->status == ELSTAR_OK)
        commands->status = status;
    return commands->status == ELSTAR_OK;
}

struct commands commands_begin(struct submission *submission, struct site site, struct label label)
{
    struct commands commands = {.submission = submission, .label = label, .site = site};
    commands.status = work_begin(submission->runtime, &commands.work);
    return commands;
}

static int64_t aligned(int64_t bytes)
{
    enum { ALIGNMENT = 16 };
    return divide_up(bytes, ALIGNMENT) * ALIGNMENT;
}

void commands_add(struct commands *commands, const struct kernel *kernel, int64_t items,
                  struct cost cost, const void *arguments, size_t argument_bytes)
{
    struct work *work = commands->work;
    if (commands->status != ELSTAR_OK)
        return;
    const struct machine *machine = &work->runtime->machine;
    const size_t launch_bytes =
        machine->gpus ? (size_t)machine->device_count * sizeof *kernel->cuda : 0;
    const int64_t first = aligned(work->argument_bytes);
    const int64_t launches = aligned(first + (int64_t)argument_bytes);
    const int64_t end = launches + (int64_t)launch_bytes;
    if (!commands_try(commands,
                      RESERVE(work->commands, work->command_capacity, work->command_count + 1)) ||
        !commands_try(commands, RESERVE(work->arguments, work->argument_capacity, end)))
        return;
    memcpy(work->arguments + first, arguments, argument_bytes);
    memcpy(work->arguments + launches, kernel->cuda, launch_bytes);
    work->argument_bytes = end;
    work->commands[work->command_count++] = (struct command){
        kernel->cpu, items, (size_t)first, argument_bytes, (size_t)launches, false};
    work->cost.bytes += cost.bytes;
    work->cost.flops += cost.flops;

    device_set able = kernel->cpu ? machine->cpus : 0;
    for (int d = 0; d < machine->device_count; d++)
        able |= kernel->cuda[d].function ? device_bit(d) : 0;
    work->devices &= able;
}

int64_t commands_count(const struct commands *commands)
{
    return commands->status == ELSTAR_OK ? commands->work->command_count : 0;
}

void commands_mark_independent(struct commands *commands, int64_t first)
{
    for (int64_t i = first + 1; i < commands_count(commands); i++)
        commands->work->commands[i].independent = true;
}

/* A work has each buffer once, with its accesses merged. */
static int64_t add_use(struct commands *commands, const struct buffer *buffer, enum access access)
{
    struct work *work = commands->work;
    for (int64_t i = 0; i < work->use_count; i++) {
        struct use *use = &work->uses[i];
        if (use->buffer.handle != buffer->handle)
            continue;
        if (use->access == ACCESS_READ && access != ACCESS_READ)
            use->access = ACCESS_UPDATE;
        return i;
    }
    if (!commands_try(commands, RESERVE(work->uses, work->use_capacity, work->use_count + 1)))
        return 0;
    work->uses[work->use_count] = (struct use){.buffer = *buffer, .access = access};
    return work->use_count++;
}

static void add_binding(struct commands *commands, size_t place, int64_t use, int64_t offset)
{
    struct work *work = commands->work;
    if (commands_try(commands,
                     RESERVE(work->bindings, work->binding_capacity, work->binding_count + 1)))
        work->bindings[work->binding_count++] = (struct binding){
            work->commands[work->command_count - 1].first_byte + place, use, offset};
}

void commands_bind(struct commands *commands, size_t place, const struct buffer *buffer,
                   int64_t offset, enum access access)
{
    if (commands->status == ELSTAR_OK && buffer && buffer->handle)
        add_binding(commands, place, add_use(commands, buffer, access), offset);
}

void commands_bind_scratch(struct commands *commands, size_t place, size_t cpu_bytes)
{
    if (commands->status != ELSTAR_OK)
        return;
    commands->work->cpu_scratch_bytes = MAX(commands->work->cpu_scratch_bytes, cpu_bytes);
    add_binding(commands, place, USE_SCRATCH, 0);
}

void commands_overwrite(struct commands *commands, const struct buffer *buffer)
{
    if (commands->status == ELSTAR_OK && buffer->handle)
        add_use(commands, buffer, ACCESS_WRITE);
}

void commands_send(struct commands *commands, const struct buffer *buffer)
{
    if (commands->status != ELSTAR_OK || !buffer->handle)
        return;
    const int64_t use = add_use(commands, buffer, ACCESS_WRITE);
    if (commands->status == ELSTAR_OK && sending_is_possible())
        commands->work->uses[use].is_sent = commands->work->sends = true;
}

static int64_t bytes_needed(const struct work *work, const struct device *device)
{
    int64_t bytes = 0;
    for (int64_t i = 0; i < work->use_count; i++) {
        const struct buffer *buffer = &work->uses[i].buffer;
        bytes += buffer->borrowed && buffer->lent_on == device->memory_node ? 0 : buffer->bytes;
    }
    return bytes;
}

/* StarPU would wait for ever for room that a device does not have. */
static elstar_status choose_devices(const struct commands *commands, device_set *chosen)
{
    const struct work *work = commands->work;
    const struct machine *machine = &work->runtime->machine;
    device_set able = work->devices & runtime_reach(work->runtime, commands->site.home);
    if (!able) /* a qfunction that is only a function pointer */
        able = work->devices & machine->cpus;
    if (!able)
        return FAIL(ELSTAR_ERROR_RUNTIME,
                    "a qfunction without source needs a CPU worker, and StarPU has none; give its "
                    "source, or raise STARPU_NCPU");
    *chosen = 0;
    for (int d = 0; d < machine->device_count; d++)
        if (device_set_has(able, d) &&
            bytes_needed(work, &machine->devices[d]) <= machine->devices[d].room_bytes)
            *chosen |= device_bit(d);
    if (*chosen)
        return ELSTAR_OK;
    const struct device *device = &machine->devices[device_set_first(able)];
    return FAIL(ELSTAR_ERROR_MEMORY,
                "the %s task of batch %d needs %" PRId64 " MiB at once, and %s has %" PRId64
                " MiB; ask for more batches, or give the partition its bytes_per_cell",
                commands->label.name, commands->label.batch, bytes_needed(work, device) >> 20,
                device->name, device->memory_bytes >> 20);
}

static elstar_status append(struct commands *commands)
{
    struct submission *submission = commands->submission;
    elstar_runtime *runtime = submission->runtime;
    TRY(choose_devices(commands, &commands->work->devices));
    struct work *work = TAKE(commands->work);
    const bool at_home = work->devices == device_bit(commands->site.home);
    work->label = commands->label;
    work->outcome = object_retain(submission->outcome);
    atomic_fetch_add(&work->outcome->unfinished, 1);
    runtime->tasks[commands->label.family]++;
    queue_append(runtime->queue, work, at_home ? commands->site.home : -1,
                 submission->staged ? 0 : commands->site.grouped_seconds);
    return ELSTAR_OK;
}

elstar_status commands_submit(struct commands *commands)
{
    if (commands->status == ELSTAR_OK && commands->work->command_count > 0)
        commands_try(commands, append(commands));
    if (commands->work)
        work_recycle(TAKE(commands->work));
    /* What the call has half written must not pass for a result. */
    if (commands->status != ELSTAR_OK)
        outcome_fail(commands->submission->outcome, commands->status);
    return commands->status;
}
