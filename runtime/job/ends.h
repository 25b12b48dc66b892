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
void ends_put_back(const tracker_workspace *w, size_t index, const part_ends *e);

/* A copy of `e` with the roots that only `other` has. Each takes the place of a path that failed,
 * or else of one that kept growing. */
part_ends ends_merge(arena *a, const part_ends *e, const part_ends *other,
                     const tracker_workspace *w, uint32_t diverging);

#endif
