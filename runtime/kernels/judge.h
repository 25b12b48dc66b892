/* Judges one physical linkage with each of its drivers, and writes the rows that are wanted. */
#ifndef KERNELS_JUDGE_H
#define KERNELS_JUDGE_H

#include "candidate.h"
#include "fourbar.h"
#include "measure.h"
#include "tracer.h"

DEVICE void design_load(const machine *m, design *d, const judge_arguments *a, uint32_t linkage) {
    const uint32_t index = linkage / a->candidates;
    const pair *parameters = a->ends.parameters + (uint64_t)index * SHAPE(PARAMETERS);
    const double *task = a->tasks + (uint64_t)index * SHAPE(TASK_VALUES);
    number x[ROOM(UNKNOWNS)], out[SHAPE(DIMENSIONS) + 3];
    number poses[(SHAPE(POSITIONS) + SHAPE(SPARES)) * SHAPE(COORDINATES)];
    double error;
    candidate_load(m, x, &error, &a->ends, index, linkage % a->candidates);
    RUN(dimensions, out, x, parameters, task);
    design_set_dimensions(m, d, out);
    d->origin = out[SHAPE(DIMENSIONS) + 1];
    d->unit = out[SHAPE(DIMENSIONS) + 2];
    d->doubt = design_doubt(error);
    RUN(poses, poses, x, parameters, task);
    EACH (j, SHAPE(POSITIONS))
        EACH (c, SHAPE(COORDINATES)) {
            const number value = poses[j * SHAPE(COORDINATES) + c];
            /* A rotation that is off the unit circle would take the tracer off its curve. */
            const double factor = c >= SHAPE(TURNS)    ? 1 / d->size
                                  : SHAPE(CLOSED_FORM) ? 1
                                                       : 1 / modulus(value);
            d->poses[j][c] = scaled(value, factor);
        }
}

DEVICE void judge_row(const machine *m, const judge_arguments *a, uint64_t item, const design *d,
                      const verdict *v, int driver) {
    double measures[MEASURE_COUNT];
    measure_design(measures, v);
    if (measures[MEASURE_TRANSMISSION] < a->min_transmission) {
        tally(a->tally, item, TALLY_TRANSMISSION);
        return;
    }
    if (measures[MEASURE_TRANSMISSION] < a->threshold)
        return;
    const uint32_t row = take_ticket(&a->tally->kept);
    if (row >= a->room)
        return;
    const row_label label = {a->physical[item], (uint8_t)driver, (uint8_t)v->defect, {0, 0}};
    a->labels[row] = label;
    write_row(m, a->rows + (uint64_t)row * DESIGN_COLUMNS, d, measures);
}

DEVICE void judge(const machine *m, const judge_arguments *a, uint64_t item) {
    design d;
    design_load(m, &d, a, a->physical[item]);
    bool effective = false;
    EACH (driver, SHAPE(DRIVERS)) {
        const verdict v =
            SHAPE(CLOSED_FORM) ? fourbar_verdict(m, &d, driver) : tracer_verdict(m, &d, driver);
        effective |= v.defect <= DEFECT_ORDER;
        tally(a->tally, item, TALLY_DEFECTS + v.defect);
        if (v.defect <= a->worst_listed)
            judge_row(m, a, item, &d, &v, driver);
    }
    if (effective)
        tally(a->tally, item, TALLY_EFFECTIVE);
}

KERNEL(judge)

#endif
