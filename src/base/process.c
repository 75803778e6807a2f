/* Runs other programs, without a shell. */
#include "base/process.h"

#include <errno.h>
#include <fcntl.h>
#include <spawn.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/file.h"
#include "base/limit.h"
#include "base/memory.h"
#include "base/text.h"

static int spawn(const char *const *arguments, int output, pid_t *child)
{
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, output, STDOUT_FILENO);
    posix_spawn_file_actions_adddup2(&actions, output, STDERR_FILENO);
    posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
    const int error =
        posix_spawn(child, arguments[0], &actions, NULL, (char *const *)arguments, environ);
    posix_spawn_file_actions_destroy(&actions);
    return error;
}

/* A child inherits the limit. These are the last words of compilers, linkers and the loader. */
static bool ran_out_of_memory(const char *output)
{
    static const char *const signs[] = {"out of memory",          "memory exhausted",
                                        "cannot allocate memory", "failed to map segment",
                                        "cannot map zero-fill",   "bad_alloc",
                                        "segmentation fault",     "allocation failed"};
    for (size_t i = 0; i < sizeof signs / sizeof *signs; i++)
        if (strcasestr(output, signs[i]))
            return true;
    return false;
}

elstar_status process_run(const char *const *arguments, bool *succeeded, char **output)
{
    int ends[2] = {-1, -1};
    pid_t child = 0;
    FILE *stream = pipe2(ends, O_CLOEXEC) == 0 ? fdopen(ends[0], "r") : NULL;
    const int error = stream ? spawn(arguments, ends[1], &child) : errno;
    close(ends[1]);
    const elstar_status status =
        error ? FAIL(error == ENOMEM ? ELSTAR_ERROR_MEMORY : ELSTAR_ERROR_RUNTIME,
                     "cannot run %s: %s", arguments[0], strerror(error))
              : stream_read(stream, arguments[0], output, NULL);
    if (stream)
        fclose(stream);
    else
        close(ends[0]);
    /* In a host that ignores SIGCHLD the result is lost, and then counts as success. */
    int result = 0;
    while (!error && waitpid(child, &result, 0) < 0 && errno == EINTR)
        continue;
    *succeeded = WIFEXITED(result) && WEXITSTATUS(result) == 0;
    if (status == ELSTAR_OK && !*succeeded && limit_is_set() &&
        (WIFSIGNALED(result) || ran_out_of_memory(*output)))
        return FAIL(ELSTAR_ERROR_MEMORY,
                    "out of host memory for %s; see ulimit -v and ulimit -d\n%s", arguments[0],
                    *output);
    return status;
}
