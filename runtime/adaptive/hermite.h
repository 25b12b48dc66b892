/* The usual predictor: Hermite extrapolation from the last few points of a path and their tangents.
 *
 * Every point that it uses lies on the path. The stages of a Runge-Kutta method do not, and near a
 * singular end the tangents just off the path say little about it. */
#ifndef RUNTIME_ADAPTIVE_HERMITE_H
#define RUNTIME_ADAPTIVE_HERMITE_H

#include "runtime/adaptive/constants.h"
#include "runtime/numeric/newton.h"

/* The past of one coordinate, latest first. Offsets from the latest point keep the digits that the
 * rounded values lose. */
typedef struct coordinate_history {
    double complex value[HERMITE_POINTS], offset[HERMITE_POINTS], tangent[HERMITE_POINTS];
} coordinate_history;

typedef struct hermite_predictor {
    int count, coordinates;
    double complex time[HERMITE_POINTS];
    coordinate_history *histories;
} hermite_predictor;

/* Adds the point and tangent of `w`, which lies `difference` beyond the latest. */
void hermite_add(hermite_predictor *h, double complex time, const newton *w,
                 const double complex *difference);

/* Follows a change of chart that divides a coordinate's group by it. */
void hermite_normalise(hermite_predictor *h, const host_system *system, int coordinate);

/* The point at `time` is about latest * factors + shifts. With `powers`, coordinates that go like a
 * power of rho are extrapolated as such. */
void hermite_predict(const hermite_predictor *h, double complex time, bool powers,
                     double complex *factors, double complex *shifts);

#endif
