/* Finds the circuit, branch and order defects of one physical linkage with each of its drivers, and
 * lists the rows that are wanted. */
#ifndef KERNELS_DEFECT_ANALYSIS_H
#define KERNELS_DEFECT_ANALYSIS_H

#include "runtime/kernels/linkage/fourbar.h"
#include "runtime/kernels/linkage/load.h"
#include "runtime/kernels/linkage/tracer.h"

/* A circuit has an even number of dead points, and a row keeps the number in a byte. */
enum { MOST_DEAD_POINTS = 254 };

DEVICE void defect_analysis(const kernel_model *m, const defect_analysis_arguments *a,
                            uint64_t item) {
    design d;
    design_load(m, &d, &a->ends, a->tasks, a->candidates, a->physical[item]);
    bool effective = false;
    EACH (driver, SHAPE(DRIVERS)) {
        const verdict v =
            SHAPE(CLOSED_FORM) ? fourbar_verdict(m, &d, driver) : tracer_verdict(m, &d, driver);
        effective |= v.defect <= DEFECT_ORDER;
        count_event(a->counters, item, COUNTER_DEFECTS + v.defect);
        const uint8_t dead_points =
            (uint8_t)(v.dead_points < MOST_DEAD_POINTS ? v.dead_points : MOST_DEAD_POINTS);
        const analysed_row row = {
            a->physical[item], (uint8_t)driver, (uint8_t)v.defect, dead_points, 0, v.sine,
            v.stroke};
        if (v.defect <= a->worst_listed)
            a->listed[atomic_increment(&a->counters->written)] = row;
    }
    if (effective)
        count_event(a->counters, item, COUNTER_EFFECTIVE);
}

KERNEL(defect_analysis)

#endif
