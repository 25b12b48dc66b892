/* The task that a mechanism is sought for, in the form that the fit takes. */
#ifndef RUNTIME_DESIGN_TARGET_H
#define RUNTIME_DESIGN_TARGET_H

#include "runtime/analyze/task.h"
#include "runtime/kernels/design/trials.h"

#include <complex.h>

typedef struct design_target {
    checked_task task; /* as it was read */
    lockstep_task_kind kind;
    int positions;
    /* The middle and the longer side of the box of its points; 0 and 1 for a function. */
    double complex centre;
    double size;
    double *values; /* [positions][TARGET_VALUES] */
    double *inputs; /* [positions]: radians from the first; NULL unless it is timed */
} design_target;

design_target design_target_read(arena *a, input_table *table);

static inline double complex target_at(const design_target *t, int position) {
    const double *own = t->values + TARGET_VALUES * position;
    return CMPLX(own[TARGET_X], own[TARGET_Y]);
}

/* 0 if the position has no angle. */
static inline double complex target_turn(const design_target *t, int position) {
    const double *own = t->values + TARGET_VALUES * position;
    return CMPLX(own[TARGET_COSINE], own[TARGET_SINE]);
}

#endif
