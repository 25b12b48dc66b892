/* Where the ends of a chunk's paths lie on the device. */
#ifndef KERNELS_FOUND_H
#define KERNELS_FOUND_H

#include "runtime/kernels/lane/base.h"
#include "runtime/kernels/track/status.h"

typedef struct found_block {
    const complex_double *ends; /* [instances][paths][unknowns] */
    const uint8_t *fates;       /* [instances][paths] */
    const float *errors;        /* [instances][paths], relative to |x| + scale */
    uint32_t paths, unknowns;
    bool copy; /* an earlier block has the same paths */
} found_block;

typedef struct found_place {
    uint32_t block, index;
} found_place;

typedef struct found {
    const complex_double *parameters; /* [instances][PARAMETERS] */
    const found_block *blocks;        /* [BLOCKS] */
    const found_place *places;        /* [UNKNOWNS] */
    const int32_t *candidates; /* [candidates][BLOCKS + 1]: a path of each block, then an image */
    const double *scales;      /* [UNKNOWNS]: the usual size of each */
} found;

#endif
