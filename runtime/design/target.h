/* The task that a mechanism is sought for, in the form that the fit takes. */
#ifndef RUNTIME_DESIGN_TARGET_H
#define RUNTIME_DESIGN_TARGET_H

#include "runtime/analyze/task.h"
#include "runtime/kernels/design/trials.h"

#include <complex.h>

typedef struct design_target {
    checked_task task; /* as it was read */
    lockstep_task_kind kind;
    bool output_slides; /* it is a function whose output is a travel */
    bool has_zones;     /* or exact positions */
    int positions;
    /* The middle and the longer side of the box of its points. A function has 0, and the range of
     * its travels or else 1. */
    double complex centre;
    double size;
    double *values; /* [positions][TARGET_VALUES] */
    double *inputs; /* [positions]: radians or sizes from the first; NULL unless it is timed */
    int *sources;   /* [positions]: the task's rows, or NULL if it has them all */
} design_target;

/* Reads a task, and checks that its columns make one of the kinds. */
checked_task design_task_read(arena *a, input_table *table);

/* One with two columns, whose values are to be filled in. */
checked_task design_task_of_pairs(arena *a, const char *name, const char *first, const char *second,
                                  int positions);

design_target design_target_create(arena *a, const checked_task *task, bool input_slides);

/* The longest of the chords from this position, from the one before and from the next, in sizes. */
double target_step(const design_target *t, int position, bool closed);

/* How far a point is from the chord that joins two positions. Both are in sizes from the centre. */
double target_chord_distance(const design_target *t, int from, int to, double complex point);

/* Gives each position a leeway of so many of its steps. */
void design_target_set_leeways(design_target *t, double steps, bool closed);

/* About `most` positions that stand for them all. The first, the last and the exact ones stay. */
design_target design_target_thin(arena *a, const design_target *whole, int most);

static inline const double *target_values(const design_target *t, int position) {
    return t->values + TARGET_VALUES * position;
}

static inline double complex target_at(const design_target *t, int position) {
    return CMPLX(target_values(t, position)[TARGET_X], target_values(t, position)[TARGET_Y]);
}

/* The output's turn, or its travel. */
static inline double complex target_output(const design_target *t, int position) {
    const double *own = target_values(t, position);
    return CMPLX(own[TARGET_COSINE], own[TARGET_SINE]);
}

/* The column of one of a position's errors, or -1. */
int target_column(const design_target *t, int error);

/* The half-width of its zone in the column's unit: 0 if it is exact, and -1 if it has none. */
double target_zone(const design_target *t, int position, int error);

#endif
