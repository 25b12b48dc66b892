/* The high-order predictor: Lagrange extrapolation from many points, in the path's own precision.
 *
 * Where a path runs beside a multiple curve of near-solutions, Newton's method converges only from
 * very close to that curve, often closer than a double can resolve. Hermite's predictor works in
 * doubles and has a low order, so there its steps would shrink to nothing. */
#ifndef RUNTIME_ADAPTIVE_HIGH_ORDER_H
#define RUNTIME_ADAPTIVE_HIGH_ORDER_H

#include "runtime/adaptive/constants.h"
#include "runtime/numeric/newton.h"

typedef struct high_order {
    int count, coordinates;
    double complex time[HIGH_ORDER_POINTS]; /* latest first */
    mpc_ptr points[HIGH_ORDER_POINTS];
    mpc_ptr work;
} high_order;

high_order *high_order_create(arena *a, int coordinates);
void high_order_copy(high_order *to, const high_order *from);

/* Adds the point of `w`, which must be on the path to nearly all its digits. */
void high_order_add(high_order *v, double complex time, const newton *w);

/* Follows a change of chart that divides a coordinate's group by it. */
void high_order_normalise(high_order *v, const host_system *system, int coordinate);

/* Sets the point of `w` to the prediction for `time`. */
void high_order_predict(high_order *v, double complex time, newton *w);

/* Sets rho from the time, to all the digits of `w`. */
void high_order_set_time(high_order *v, double complex time, newton *w);

#endif
