/* Units for the unknowns and equations of one instance that bring its coefficients close to 1. */
#ifndef RUNTIME_START_SCALING_H
#define RUNTIME_START_SCALING_H

#include "compiler/homotopy/host_programs.h"

typedef struct instance_scaling {
    double *unknowns; /* powers of two: an unknown is this times the scaled one */
    long *equations;  /* each is multiplied by 2 to this power */
    double spread;    /* the most bits between two scaled coefficients of one equation */
    bool finite;      /* false if the parameters leave a coefficient undefined */
} instance_scaling;

instance_scaling scaling_find(arena *a, const host_programs *c, const exact_parameters *m);

#endif
