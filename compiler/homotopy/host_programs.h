/* A family's systems for the host's tracker and for the tests of its roots. */
#ifndef COMPILER_HOMOTOPY_HOST_PROGRAMS_H
#define COMPILER_HOMOTOPY_HOST_PROGRAMS_H

#include "compiler/homotopy/host_system.h"
#include "compiler/homotopy/instance.h"

/* It is not changed after it is made, so threads may share it. */
typedef struct host_programs {
    const family *family;
    const graph *graph;
    const node *equations;      /* the family's, in their cheapest forms */
    const polynomial *expanded; /* the same multiplied out, or NULL */
    const host_system *square;  /* those equations, in affine coordinates */
    const host_system *whole;   /* likewise the numerator of every equation as written */
    /* Values alone: the equations as written, the poles, the tests of the exclusions, and the
     * numerators of the equations. */
    const host_system *tests;
    /* If the family is squared: `square`, and the values of the equations as written. The size of
     * each row is how far it moves for a relative change of its numbers. That is far less than the
     * size of its terms in (x - 5000000)^2, say. */
    const host_system *square_by_data, *checks_by_data;
    /* The family along p = (target + rho start) / (1 + rho), with the start parameters as its
     * extras. NULL without parameters. */
    const host_system *moving;
    int height;   /* of the constants as written: see instance.h */
    bool rounded; /* some constant was rounded: see model.rounded */
} host_programs;

host_programs *host_programs_create(arena *a, const family *f);

/* F(x) = F(near) rho / (1 + rho), whose path leads from a point into a root close by, even a
 * singular one. Unknown v is scales[v] times the homotopy's. */
host_system *newton_homotopy(arena *a, const host_programs *c, const double complex *near,
                             const double *scales);

#endif
