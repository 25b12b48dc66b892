/* Judges one physical linkage with each of its drivers, and lists the rows that are wanted. */
#ifndef KERNELS_JUDGE_H
#define KERNELS_JUDGE_H

#include "runtime/kernels/linkage/fourbar.h"
#include "runtime/kernels/linkage/load.h"
#include "runtime/kernels/linkage/tracer.h"

DEVICE void judge(const machine *m, const judge_arguments *a, uint64_t item) {
    design d;
    design_load(m, &d, &a->ends, a->tasks, a->candidates, a->physical[item]);
    bool effective = false;
    EACH (driver, SHAPE(DRIVERS)) {
        const verdict v =
            SHAPE(CLOSED_FORM) ? fourbar_verdict(m, &d, driver) : tracer_verdict(m, &d, driver);
        effective |= v.defect <= DEFECT_ORDER;
        tally(a->tally, item, TALLY_DEFECTS + v.defect);
        const uint8_t dead_points = (uint8_t)(v.dead_points < 254 ? v.dead_points : 254);
        const judged_row row = {
            a->physical[item], (uint8_t)driver, (uint8_t)v.defect, dead_points, 0, v.sine,
            v.stroke};
        if (v.defect <= a->worst_listed)
            a->listed[take_ticket(&a->tally->kept)] = row;
    }
    if (effective)
        tally(a->tally, item, TALLY_EFFECTIVE);
}

KERNEL(judge)

#endif
