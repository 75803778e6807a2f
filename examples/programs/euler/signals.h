/* The signals that ask for a checkpoint. */
#ifndef EULER_SIGNALS_H
#define EULER_SIGNALS_H

#include <stdbool.h>

typedef struct request {
    bool saves;
    int ending_signal; /**< SIGTERM or SIGINT, or 0 if the run is to go on */
} request;

/** From now on SIGTERM, SIGINT and SIGUSR1 are only noted. */
void signals_catch(void);

/** What any rank has been asked since the last call. All ranks call it together. */
request signals_take(void);

#endif
