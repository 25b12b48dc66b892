/* Builds a design from a physical root: its dimensions, and its coordinates at each position. */
#ifndef KERNELS_LOAD_H
#define KERNELS_LOAD_H

#include "runtime/kernels/linkage/design.h"
#include "runtime/kernels/track/candidate.h"

DEVICE void design_load(const kernel_model *m, design *d, const chunk_roots *ends,
                        const double *tasks, uint32_t candidates, uint32_t linkage) {
    const uint32_t index = linkage / candidates;
    const complex_double *parameters = ends->parameters + (uint64_t)index * SHAPE(PARAMETERS);
    const double *task = tasks + (uint64_t)index * SHAPE(TASK_VALUES);
    complex_lane x[ROOM(UNKNOWNS)], out[SHAPE(DIMENSIONS) + 3];
    complex_lane poses[(SHAPE(POSITIONS) + SHAPE(SPARES)) * SHAPE(COORDINATES)];
    double error;
    candidate_load(m, x, &error, ends, index, linkage % candidates);
    RUN(dimensions, out, x, parameters, task);
    design_set_dimensions(m, d, out);
    d->origin = out[SHAPE(DIMENSIONS) + 1];
    d->unit = out[SHAPE(DIMENSIONS) + 2];
    d->uncertainty = design_uncertainty(error);
    RUN(poses, poses, x, parameters, task);
    EACH (j, SHAPE(POSITIONS))
        EACH (c, SHAPE(COORDINATES)) {
            const complex_lane value = poses[j * SHAPE(COORDINATES) + c];
            /* A rotation that is off the unit circle would take the tracer off its curve. */
            const double factor = c >= SHAPE(TURNS)    ? 1 / d->size
                                  : SHAPE(CLOSED_FORM) ? 1
                                                       : 1 / modulus(value);
            d->poses[j][c] = scaled(value, factor);
        }
}

#endif
