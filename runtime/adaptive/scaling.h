/* Units for the unknowns and equations of one instance that bring its coefficients close to 1. */
#ifndef RUNTIME_ADAPTIVE_SCALING_H
#define RUNTIME_ADAPTIVE_SCALING_H

#include "runtime/adaptive/member.h"
#include "runtime/adaptive/programs.h"

typedef struct scaling {
    double *unknowns; /* powers of two: an unknown is this times the scaled one */
    long *equations;  /* each is multiplied by 2 to this power */
    double spread;    /* the most bits between two scaled coefficients of one equation */
    bool finite;      /* false if the parameters leave a coefficient undefined */
} scaling;

scaling scaling_find(arena *a, const careful *c, const member *m);

#endif
