/* A system without parameters, as one member of the family in which its decimals are parameters. */
#ifndef COMPILER_FRONT_COEFFICIENTS_H
#define COMPILER_FRONT_COEFFICIENTS_H

#include "compiler/front/model.h"

typedef struct coefficient_family {
    model *model;            /* it has no parameters if the system has no decimals */
    const char *assignments; /* that make it the system again */
    bool root_at_origin;     /* of every member */
} coefficient_family;

/* Each number that is written in the system and is not whole becomes a parameter, and equal numbers
 * share one. Fails if such a number stands where only a constant may. */
coefficient_family coefficient_family_of(arena *a, const model *m);

#endif
