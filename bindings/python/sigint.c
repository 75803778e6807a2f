/* Lets SIGINT set a flag while a call runs. Python's own handler only takes note of the signal,
 * and acts when the interpreter runs again. Only the main thread calls these. */
#define _POSIX_C_SOURCE 200809L
#include "sigint.h"

#include <signal.h>
#include <stddef.h>

static struct sigaction pythons;
static volatile int *volatile watched;

static void handle(int number)
{
    volatile int *flag = watched;
    if (flag)
        *flag = 1;
    pythons.sa_handler(number);
}

void sigint_watch(volatile int *flag)
{
    struct sigaction action;
    sigaction(SIGINT, NULL, &action);
    watched = flag;
    if (action.sa_flags & SA_SIGINFO || action.sa_handler == SIG_DFL ||
        action.sa_handler == SIG_IGN || action.sa_handler == handle)
        return;
    pythons = action;
    action.sa_handler = handle;
    sigaction(SIGINT, &action, NULL);
}

void sigint_unwatch(void)
{
    struct sigaction action;
    sigaction(SIGINT, NULL, &action);
    watched = NULL;
    if (action.sa_handler == handle)
        sigaction(SIGINT, &pythons, NULL);
}
