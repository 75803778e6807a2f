/* The signals that ask for a checkpoint. */
#include "euler/signals.h"

#include "common/program.h"

#include <errno.h>
#include <signal.h>
#include <stdatomic.h>
#include <string.h>

/* Any thread may get a signal. */
static atomic_int is_asked, ending_signal;

static void note(int number)
{
    if (number == SIGUSR1)
        is_asked = true;
    else
        ending_signal = number;
}

/* The handler stays, since a launcher may send a signal again while the checkpoint is written. */
void signals_catch(void)
{
    static const int numbers[] = {SIGTERM, SIGINT, SIGUSR1};
    struct sigaction action = {.sa_handler = note, .sa_flags = SA_RESTART};
    sigemptyset(&action.sa_mask);
    for (int i = 0; i < COUNT(numbers); i++)
        if (sigaction(numbers[i], &action, NULL) != 0)
            fail("cannot catch signal %d: %s", numbers[i], strerror(errno));
}

request signals_take(void)
{
    double noted[] = {atomic_exchange(&is_asked, false), ending_signal};
    ranks_reduce(ELSTAR_REDUCE_MAX, COUNT(noted), noted);
    return (request){.saves = noted[0] > 0 || noted[1] > 0, .ending_signal = (int)noted[1]};
}
