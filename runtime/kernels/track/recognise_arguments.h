/* The arguments of the kernel that looks points up among the roots that a search knows. */
#ifndef KERNELS_TRACK_RECOGNISE_ARGUMENTS_H
#define KERNELS_TRACK_RECOGNISE_ARGUMENTS_H

#include "runtime/kernels/lane/base.h"

/* What is said of a point that is none of the known roots. */
enum {
    /* A regular root, off every pole and exclusion, with enough digits in each unknown. */
    RECOGNISED_SOUND = -1,
    RECOGNISED_DOUBTFUL = -2
};

typedef struct recognise_arguments {
    const complex_double *parameters;
    const double *scales;
    double tolerance; /* within which two points are one, relative to |x| + scale */
    double own_error; /* that a sound root may have, relative to each unknown alone */

    const complex_double *roots;
    uint32_t capacity, *heads, *links; /* as in key_chains.h, for one instance of so many paths */
    uint32_t first;                    /* without `points`, the roots from here on are filed */

    const complex_double *points; /* [items][UNKNOWNS], polished */
    const uint8_t *states;
    const float *errors;
    int32_t *answers; /* [items]: the number of a root, or one of the above */
} recognise_arguments;

#endif
