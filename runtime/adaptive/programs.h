/* The inside of a `careful`. */
#ifndef RUNTIME_ADAPTIVE_PROGRAMS_H
#define RUNTIME_ADAPTIVE_PROGRAMS_H

#include "runtime/adaptive/careful.h"
#include "runtime/adaptive/homotopy.h"

struct careful {
    const family *family;
    const graph *graph;
    const node *equations;      /* the family's, in their cheapest forms */
    const polynomial *expanded; /* the same multiplied out, or NULL */
    const homotopy *square;     /* those equations, affine and still */
    const homotopy *whole;      /* likewise the numerator of every check */
    const homotopy *tests;  /* values: the checks, poles, exclusions' terms, checks' numerators */
    const homotopy *moving; /* the family between two members, or NULL without parameters */
    int height;             /* of the constants as written: see member.h */
    bool rounded;
};

#endif
