/* Two ranks exchange buffers that live on their GPUs, and one message comes before its receive.
 * usage: device_messages gpu|host, which is where the sender has its buffers */
#include <stdio.h>
#include <string.h>

#include "exec/message.h"

enum { LENGTH = 100 };

static void check(elstar_status status)
{
    if (status != ELSTAR_OK)
        elstar_team_abort(NULL, EXIT_FAILURE, elstar_error_message());
}

static struct buffer filled(elstar_runtime *runtime, double value, bool on_gpu)
{
    const struct device *gpu = runtime_device(runtime, __builtin_ctz(runtime->machine.gpus));
    struct buffer buffer = {0};
    double values[LENGTH];
    void *unused = NULL;
    for (int i = 0; i < LENGTH; i++)
        values[i] = value;
    check(buffer_upload(&buffer, gpu->host_node, values, LENGTH, sizeof *values));
    if (on_gpu) { /* which leaves the only valid copy there */
        check(buffer_open(&buffer, ACCESS_UPDATE, gpu->memory_node, &unused));
        buffer_close(&buffer, gpu->memory_node);
    }
    return buffer;
}

static bool receives(elstar_runtime *runtime, struct route *route, double value, bool on_gpu)
{
    struct buffer buffer = filled(runtime, 0, on_gpu);
    double values[LENGTH];
    message_receive(runtime, route, &buffer);
    check(buffer_download(&buffer, runtime_device(runtime, 0)->host_node, values));
    buffer_free(&buffer);
    return values[0] == value && values[LENGTH - 1] == value;
}

int main(int argc, char **argv)
{
    const bool from_gpu = argc > 1 && strcmp(argv[1], "gpu") == 0;
    elstar_runtime_options options = {.size = sizeof options, .devices = "cuda"};
    elstar_runtime *runtime = NULL;
    check(elstar_team_create(&options.team));
    check(elstar_runtime_create(&options, &runtime));
    const int64_t channel = channel_open(options.team);
    const int other = 1 - options.team->rank;
    struct route first = route_open(channel, other, 0), second = route_open(channel, other, 1);
    bool right = true;
    if (other == 1) {
        struct buffer sent[] = {filled(runtime, 1, from_gpu), filled(runtime, 2, from_gpu)};
        VISIT_ENGINE;
        check(message_send(runtime, &first, &sent[0]));
        check(elstar_runtime_wait(runtime));
        check(message_send(runtime, &second, &sent[1]));
        buffer_free(&sent[0]);
        buffer_free(&sent[1]);
    } else {
        VISIT_ENGINE;
        right = receives(runtime, &second, 2, from_gpu) && receives(runtime, &first, 1, true);
    }
    elstar_runtime_destroy(runtime);
    elstar_team_destroy(options.team);
    return right ? EXIT_SUCCESS : EXIT_FAILURE;
}
