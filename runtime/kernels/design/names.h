/* The shapes and the generated programs that the kernels of `design` ask for with SHAPE and RUN.
 * compiler/linkage/fit_programs.h says what each program gives. */
#ifndef KERNELS_DESIGN_NAMES_H
#define KERNELS_DESIGN_NAMES_H

#include "runtime/kernels/lane/describe.h"

enum {
    SHAPE_TURNS, /* the coordinates that are rotations, which come before the travels */
    SHAPE_COORDINATES,
    SHAPE_DIMENSIONS,
    SHAPE_GROUPS,
    SHAPE_SLIDERS, /* a bit for each dimension that is a direction */
    SHAPE_POINT,   /* the dimension that is the traced point, or -1 */
    SHAPE_ANGLED   /* whether the task gives the output link angles */
};

enum { PROGRAM_newton, PROGRAM_point, PROGRAM_turn, PROGRAM_gauges, PROGRAM_slopes, PROGRAM_shape };

#endif
