/* The ends of one instance's paths in one part, on the host, as a set that others can be merged
 * into. */
#ifndef RUNTIME_JOB_ENDS_H
#define RUNTIME_JOB_ENDS_H

#include "runtime/track/rounds.h"

typedef struct part_ends {
    double complex *ends, *keys;
    float *errors;
    uint8_t *fates; /* END_... */
} part_ends;

/* Of instance `index` of the workspace. */
part_ends ends_fetch(arena *a, const workspace *w, size_t index);
void ends_put_back(const workspace *w, size_t index, const part_ends *e);

uint32_t ends_tally(const part_ends *e, uint32_t paths, uint8_t fate);

/* A new root takes the place of a path that failed, or else of one that was thought to diverge. */
void ends_add_root(part_ends *e, const workspace *w, const double complex *x, double complex key,
                   float error);

void ends_merge(part_ends *e, const part_ends *other, const workspace *w);

#endif
