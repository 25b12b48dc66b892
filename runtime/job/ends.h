/* The host's copy of the ends of one instance's paths in one part. */
#ifndef RUNTIME_JOB_ENDS_H
#define RUNTIME_JOB_ENDS_H

#include "runtime/track/rounds.h"

typedef struct part_ends {
    double complex *ends, *keys;
    float *errors;
    uint8_t *statuses;
} part_ends;

/* Of instance `index` of the workspace. */
part_ends ends_fetch(arena *a, const tracker_workspace *w, size_t index);

/* [count]: of its first instances. */
part_ends *ends_fetch_first(arena *a, const tracker_workspace *w, uint32_t count);

/* Room on the device for packing the ends of many instances. It is allocated on first need. */
typedef struct ends_packer {
    uint32_t capacity, *instances;
    end_arrays packed;
    complex_double *parameters;
} ends_packer;

/* [count]: of the listed instances. Their rows of `parameters`, on the device, go to `rows`. */
part_ends *ends_gather(arena *a, const tracker_workspace *w, ends_packer *packer,
                       const uint32_t *instances, uint32_t count, const complex_double *parameters,
                       double complex *rows);
void ends_put_back(arena *a, const tracker_workspace *w, ends_packer *packer,
                   const uint32_t *instances, uint32_t count, const part_ends *ends);

/* A copy of `e` with the roots that only `other` has. Each takes the place of a path that failed,
 * or else of one that kept growing. */
part_ends ends_merge(arena *a, const part_ends *e, const part_ends *other,
                     const tracker_workspace *w, uint32_t diverging);

#endif
