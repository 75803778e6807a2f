/* Lets SIGINT set a flag while a call runs. */
#ifndef ELSTAR_PYTHON_SIGINT_H
#define ELSTAR_PYTHON_SIGINT_H

void sigint_watch(volatile int *flag);
void sigint_unwatch(void);

#endif
