/* What the kernels that differentiate and follow a root ask for, beyond names.h. The programs are
 * described in compiler/homotopy/local_programs.h. */
#ifndef KERNELS_TRACK_LOCAL_NAMES_H
#define KERNELS_TRACK_LOCAL_NAMES_H

#include "runtime/kernels/track/names.h"

enum { SHAPE_ANSWERS = TRACK_SHAPE_COUNT };

enum {
    PROGRAM_partials = TRACK_PROGRAM_COUNT,
    PROGRAM_linearised,
    PROGRAM_bending,
    PROGRAM_lift,
    PROGRAM_answers,
    PROGRAM_answer_rates
};

#endif
