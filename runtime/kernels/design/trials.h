/* What the host and the kernels of `design` share.
 *
 * A *trial* is one linkage on its way to a fit. It is a column of numbers and nothing else, so it
 * can be stored, sent to another rank or fitted further at any time. Lengths are in sizes of the
 * task, from its centre. */
#ifndef KERNELS_DESIGN_TRIALS_H
#define KERNELS_DESIGN_TRIALS_H

#include "runtime/kernels/lane/base.h"

/* Of an eight-bar. A launch has a multiple of TRIAL_LANES trials, so that no lane is idle. */
enum { TRIAL_MOST_COORDINATES = 7, TRIAL_MOST_DIMENSIONS = 11, TRIAL_LANES = 8 };

/* The rows of a trial. Its *variables* are the stroke, which is the driver's whole move in radians,
 * and the two parts of each dimension. After those comes the share of the stroke at which it meets
 * each position. */
enum { TRIAL_COST, TRIAL_DAMPING, TRIAL_VARIABLES };
#define NO_FIT 1e300 /* the cost of a trial that cannot make its stroke */
#define VARIABLE_COUNT(dimensions) (1 + 2 * (dimensions))
#define TRIAL_SHARES(dimensions) (TRIAL_VARIABLES + VARIABLE_COUNT(dimensions))

/* The rows of work for each position: the share that is being tried, its step, and how the next
 * step follows from the variables'. */
enum { WORK_SHARE, WORK_STEP, WORK_OFFSET, WORK_COUPLING };
#define WORK_ROWS(dimensions) (WORK_COUPLING + VARIABLE_COUNT(dimensions))

/* What the task asks at each position: a point, and the cosine and sine of the output link's turn,
 * which are both 0 if it has none. The weights add up to 1. */
enum { TARGET_X, TARGET_Y, TARGET_COSINE, TARGET_SINE, TARGET_WEIGHT, TARGET_VALUES };

typedef struct fit_arguments {
    double *trials;       /* [rows][count] */
    double *work;         /* [positions][WORK_ROWS][count]; screening needs none */
    const double *target; /* [positions][TARGET_VALUES] */
    double bounds[3];     /* the reals of the programs */
    double penalty;       /* the cost is the mean square error, plus this times the excess */
    int count, positions;
    int closed, timed;
    int evaluations; /* the most that a trial gets */
    int samples;     /* the limits are tested at so many even steps of the stroke */
} fit_arguments;

typedef fit_arguments screen_arguments;

#endif
