/* A design's measures, and its row. */
#ifndef KERNELS_MEASURE_H
#define KERNELS_MEASURE_H

#include "design.h"

#define DESIGN_COLUMNS (SHAPE(JOINTS) + SHAPE(DIMENSIONS) + MEASURE_COUNT)

DEVICE void measure_design(double *measures, const verdict *v) {
    measures[MEASURE_TRANSMISSION] = v->sine > 0 ? DEGREES * MATH(asin)(smaller(v->sine, 1)) : 0;
    measures[MEASURE_STROKE] = v->stroke;
    measures[MEASURE_DEAD_POINTS] = v->dead_points;
}

DEVICE void write_row(const machine *m, double *row, const design *d, const double *measures) {
    (void)m;
    EACH (j, SHAPE(DIMENSIONS)) {
        if (j < SHAPE(JOINTS)) {
            const number place = design_place(d, d->dimensions[j]);
            row[2 * j] = place.re;
            row[2 * j + 1] = place.im;
        } else {
            row[SHAPE(JOINTS) + j] = DEGREES * angle_of(times(d->unit, d->dimensions[j]));
        }
    }
    EACH (k, MEASURE_COUNT)
        row[SHAPE(JOINTS) + SHAPE(DIMENSIONS) + k] = measures[k];
}

#endif
