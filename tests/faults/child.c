/* Parts of a case that run in a process of their own. */
#include "faults/child.h"

#include <dirent.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

static void stop(void *pointer)
{
    const child *started = pointer;
    if (started->id > 0 && kill(started->id, SIGKILL) == 0)
        waitpid(started->id, NULL, 0);
}

child *child_start(void (*work)(void *data), void *data)
{
    child *started = NEW(child, 1);
    started->output_path = test_format("%s/output", test_directory());
    const int output = open(started->output_path, O_WRONLY | O_CREAT | O_CLOEXEC, 0600);
    assert_true(output >= 0);
    fflush(NULL);
    started->id = fork();
    if (started->id == 0) {
        dup2(output, STDOUT_FILENO);
        dup2(output, STDERR_FILENO);
        setenv("CMOCKA_TEST_ABORT", "1", 1); /* or the child would go on to the next case */
        setenv("STARPU_NCUDA", "0", 1);
        work(data);
        fflush(NULL);
        _exit(EXIT_SUCCESS);
    }
    close(output);
    assert_true(started->id > 0);
    test_defer(stop, started);
    return started;
}

int child_wait(child *started)
{
    int status = 0;
    assert_int_equal(waitpid(started->id, &status, 0), started->id);
    started->id = 0;
    return status;
}

const char *child_finish(child *started)
{
    const int status = child_wait(started);
    const char *output = test_read_file(started->output_path, NULL);
    assert_that(status == 0, "a child ended with status %#x:\n%s", status, output);
    return output;
}

typedef struct mapping {
    void *start;
    size_t bytes;
} mapping;

static void unmap(void *pointer)
{
    const mapping *shared = pointer;
    munmap(shared->start, shared->bytes);
}

void *child_shared(size_t bytes)
{
    mapping *shared = NEW(mapping, 1);
    shared->bytes = bytes;
    shared->start = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    assert_that(shared->start && shared->start != MAP_FAILED, "cannot share memory");
    test_defer(unmap, shared);
    return shared->start;
}

int files_in(const char *folder)
{
    DIR *listing = opendir(folder);
    assert_that(listing, "cannot list %s", folder);
    int count = -2; /* for itself and its parent */
    while (readdir(listing))
        count++;
    closedir(listing);
    return count;
}
