/* A design's motion round its circuit, simulated from its row alone. */
#ifndef RUNTIME_SYNTH_MOTION_H
#define RUNTIME_SYNTH_MOTION_H

#include "compiler/linkage/linkage.h"

/* As lockstep_design_motion, for a mechanism from linkage_compile and a number of positions that
 * has passed task_check_positions. The result is one block from malloc, which the caller frees. */
lockstep_motion *motion_simulate(arena *a, const mechanism *k, int positions, const double *task,
                                 const double *values, int driver, int samples);

#endif
