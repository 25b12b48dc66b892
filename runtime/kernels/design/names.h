/* The shapes and the generated programs that the kernel of `design` asks for with SHAPE and RUN.
 * compiler/linkage/fit_programs.h says what each program gives. */
#ifndef KERNELS_DESIGN_NAMES_H
#define KERNELS_DESIGN_NAMES_H

#include "runtime/kernels/lane/describe.h"

enum {
    SHAPE_LOOPS,
    SHAPE_GROUPS,
    SHAPE_SLIDERS,
    SHAPE_PLACES, /* the joints and the traced point, each of which has a dimension */
    SHAPE_REGIONS /* whether some constraint has regions */
};

enum { PROGRAM_newton, PROGRAM_point, PROGRAM_reactions, PROGRAM_sines, PROGRAM_slopes };

#endif
