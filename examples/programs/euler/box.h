/* The extent and the sides of a box, where the command line leaves them open. */
#ifndef EULER_BOX_H
#define EULER_BOX_H

#include "euler/problem.h"

enum { BOX_SIDES = 6 };

/** Fills in the box's extent and periodic axes, and adds up to BOX_SIDES groups. Ends the program
 * if the flags contradict each other. */
void box_settle(problem *posed);

#endif
