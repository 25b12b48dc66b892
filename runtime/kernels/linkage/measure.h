/* The columns of a design's row: its joints and directions, and its measures. */
#ifndef KERNELS_MEASURE_H
#define KERNELS_MEASURE_H

#include "runtime/kernels/linkage/fourbar.h"
#include "runtime/kernels/linkage/sweep.h"
#include "runtime/kernels/linkage/tracer.h"

#define DESIGN_PLACES (SHAPE(JOINTS) + SHAPE(DIMENSIONS))
#define DESIGN_COLUMNS (DESIGN_PLACES + MEASURE_COUNT + SHAPE(OWN_MEASURES))

/* The columns before the measures. */
DEVICE void design_write(const kernel_model *m, double *row, const design *d) {
    EACH (j, SHAPE(DIMENSIONS)) {
        if (j < SHAPE(JOINTS)) {
            const complex_lane place = design_place(d, d->dimensions[j]);
            row[2 * j] = place.re;
            row[2 * j + 1] = place.im;
        } else {
            row[SHAPE(JOINTS) + j] = DEGREES * angle_of(times(d->unit, d->dimensions[j]));
        }
    }
}

DEVICE double measure_transmission(double sine) {
    return sine > 0 ? DEGREES * MATH(asin)(smaller(sine, 1)) : 0;
}

/* The sine of the worst transmission angle all round the circuit, or 0 if it cannot be traced. */
OUT_OF_LINE double measure_turn_sine(const kernel_model *m, const design *d, int driver) {
    if (SHAPE(CLOSED_FORM))
        return fourbar_turn_sine(m, d, driver);
    circuit_trace trace;
    trace_circuit(m, &trace, d, driver);
    double sine = trace.marginal ? 0 : 1;
    LOOP (k, trace.count)
        sine = smaller(trace.segments[k].least_sine, sine);
    return sine;
}

/* The root mean square of how far the task is from the nominal one, in half-widths of its zones. */
DEVICE double measure_error(const kernel_model *m, const double *task, const double *nominal,
                            const double *tolerances) {
    double sum = 0, count = 0;
    LOOP (i, USER_VALUES) {
        if (!(tolerances[i] > 0))
            continue;
        const double offset = (task[task_full_index(m, i)] - nominal[i]) / tolerances[i];
        sum += offset * offset;
        count++;
    }
    return count > 0 ? square_root(sum / count) : 0;
}

/* The worst over the task's positions of compiler/linkage/measures.h's sensitivity. It stops early
 * once that exceeds `cutoff`. */
OUT_OF_LINE double measure_sensitivity(const kernel_model *m, const motion_sweep *s, int driver,
                                       double tolerance, double cutoff) {
    const design *d = s->design;
    double worst = 0;
    LOOP (position, SHAPE(POSITIONS)) {
        if (worst > cutoff)
            break;
        complex_lane places[SHAPE(DIMENSIONS) + 2], gains[2 * ROOM(DRIVERS)];
        complex_lane *rotation = &places[SHAPE(DIMENSIONS)];
        RUN(places, places, d->poses[position], d->dimensions, 0);
        *rotation = plus_product(rotation[1], *rotation, s->point);
        RUN(sensitivity, gains, places, 0, 0);
        const double angle = DEGREES * gains[2 * driver + 1].re / modulus(d->unit);
        worst = larger(smaller(tolerance * larger(gains[2 * driver].re, angle), VERY_LARGE), worst);
    }
    return worst;
}

#endif
