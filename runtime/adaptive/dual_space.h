/* Macaulay's dual space of a root: the combinations of derivatives there that vanish on every
 * multiple of the equations. Its dimension is the multiplicity if the root is isolated, and
 * otherwise infinite. Once some order of derivatives adds nothing to it, no higher one does. */
#ifndef RUNTIME_ADAPTIVE_DUAL_SPACE_H
#define RUNTIME_ADAPTIVE_DUAL_SPACE_H

#include "runtime/adaptive/reduced_system.h"

typedef enum dual_outcome {
    DUAL_COMPLETE, /* it stopped growing */
    DUAL_OUTGREW,  /* its dimension passed the bound */
    DUAL_UNCLEAR,  /* a rank had no clear gap, or the point is no root */
    DUAL_SPENT     /* the work ran out */
} dual_outcome;

typedef struct dual_space {
    dual_outcome outcome;
    int dimension;     /* so far */
    double most_noise; /* log2, in the local units: what was taken for zero might be this large */
} dual_space;

dual_space dual_space_of(reduced_system *r, double most_dimension);

#endif
