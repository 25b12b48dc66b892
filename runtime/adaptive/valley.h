/* Predictions in a narrow valley.
 *
 * Close to a curve of near-solutions, a path runs along a valley that may be far narrower than a
 * double can resolve, and a prediction that misses its floor is useless. These extrapolate many
 * points, in the path's own precision. */
#ifndef RUNTIME_ADAPTIVE_VALLEY_H
#define RUNTIME_ADAPTIVE_VALLEY_H

#include "runtime/adaptive/newton.h"

enum { VALLEY_POINTS = 16 };

typedef struct valley {
    int count, coordinates;
    double complex time[VALLEY_POINTS]; /* latest first */
    mpc_ptr points[VALLEY_POINTS];
    mpc_ptr work;
} valley;

valley *valley_create(arena *a, int coordinates);
void valley_copy(valley *to, const valley *from);

/* Adds the point of `w`, which must be on the path to nearly all its digits. */
void valley_add(valley *v, double complex time, const newton *w);

/* Follows a change of chart that divides a coordinate's group by it. */
void valley_normalise(valley *v, const homotopy *system, int coordinate);

/* Sets the point of `w` to the prediction for `time`. */
void valley_predict(valley *v, double complex time, newton *w);

/* Sets rho from the time, to all the digits of `w`. */
void valley_set_time(valley *v, double complex time, newton *w);

#endif
