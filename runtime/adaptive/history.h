/* The last few points of a path, and the prediction of the next from them.
 *
 * Every point used lies on the path. Runge-Kutta stages do not, and near a singular end the
 * tangents just off the path say little about it. */
#ifndef RUNTIME_ADAPTIVE_HISTORY_H
#define RUNTIME_ADAPTIVE_HISTORY_H

#include "runtime/adaptive/newton.h"

enum { HISTORY_POINTS = 3 };

/* The past of one coordinate, latest first. Offsets from the latest point keep the digits that the
 * rounded values lose. */
typedef struct trail {
    double complex value[HISTORY_POINTS], offset[HISTORY_POINTS], tangent[HISTORY_POINTS];
} trail;

typedef struct history {
    int count, coordinates;
    double complex time[HISTORY_POINTS];
    trail *trails;
} history;

/* Adds the point and tangent of `w`, which lies `difference` beyond the latest. */
void history_add(history *h, double complex time, const newton *w,
                 const double complex *difference);

/* Follows a change of chart that divides a coordinate's group by it. */
void history_normalise(history *h, const homotopy *system, int coordinate);

/* The point at `time` is about latest * factors + shifts. With `powers`, coordinates that go like a
 * power of rho are extrapolated as such. */
void history_predict(const history *h, double complex time, bool powers, double complex *factors,
                     double complex *shifts);

#endif
