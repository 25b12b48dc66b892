/* Powers of two that make the unknowns, and the terms of each equation, about 1 near a root. */
#ifndef RUNTIME_ADAPTIVE_LOCAL_UNITS_H
#define RUNTIME_ADAPTIVE_LOCAL_UNITS_H

#include "runtime/adaptive/classify.h"

typedef struct local_units {
    long *unknowns, *equations; /* the exponents of their sizes */
    double *errors;             /* [unknowns], of the root */
    int accuracy;               /* bits of the least accurate unknown, in those units */
    int degree;                 /* the highest among the equations */
    double bezout;              /* no isolated root has a higher multiplicity */
} local_units;

local_units local_units_of(arena *a, const adaptive_target *s, const path_end *end);

#endif
