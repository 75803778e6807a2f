/* The natural frequencies of a body, and their shapes. */
#ifndef ELASTICITY_VIBRATIONS_H
#define ELASTICITY_VIBRATIONS_H

#include "elasticity/body.h"

/** The modes about the state u, for study_modes_destroy(). Their values are in cycles per unit of
 * time. It ends the program if it cannot find them. */
modes vibrations_find(const body *solid, elstar_vector *u);

#endif
