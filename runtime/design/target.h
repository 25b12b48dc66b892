/* The task that a mechanism is sought for, in the form that the fit takes. */
#ifndef RUNTIME_DESIGN_TARGET_H
#define RUNTIME_DESIGN_TARGET_H

#include "runtime/analyze/task.h"

#include <complex.h>

typedef struct design_target {
    checked_task task; /* as it was read */
    lockstep_task_kind kind;
    int positions;
    /* The middle and the longer side of the box of its points. */
    double complex centre;
    double size;
    double *points; /* [positions][3]: x and y in sizes from the centre, and a weight */
    double *inputs; /* [positions]: radians from the first; NULL unless it is timed */
} design_target;

design_target design_target_read(arena *a, input_table *table);

static inline double complex target_at(const design_target *t, int position) {
    return CMPLX(t->points[3 * position], t->points[3 * position + 1]);
}

#endif
