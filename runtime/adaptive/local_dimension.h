/* The local dimension test: whether a singular root is isolated. */
#ifndef RUNTIME_ADAPTIVE_LOCAL_DIMENSION_H
#define RUNTIME_ADAPTIVE_LOCAL_DIMENSION_H

#include "runtime/adaptive/classify.h"

typedef enum local_dimension {
    DIMENSION_UNDECIDED,
    DIMENSION_ZERO,
    DIMENSION_POSITIVE
} local_dimension;

/* `most_multiplicity` bounds the multiplicity that the root would have in the square system if it
 * were isolated. It is 0 if no bound is known. An isolated root gets its `multiplicity` in the
 * equations as written. */
local_dimension local_dimension_of(arena *a, const adaptive_target *s, const path_end *end,
                                   int most_multiplicity, int *multiplicity);

#endif
