/* The tracker's kernels as they are built into the library, with their generated code interpreted.
 */
#ifndef RUNTIME_INTERPRETER_LANES_H
#define RUNTIME_INTERPRETER_LANES_H

#include "runtime/device/names.h"

typedef struct lane_kernels {
    int lanes;
    kernel_function *track, *march, *polish;
} lane_kernels;

/* The same source, built for each set of vector instructions. */
extern const lane_kernels lane_kernels_scalar, lane_kernels_plain, lane_kernels_avx2,
    lane_kernels_avx512;

kernel_function prepare_entry, compare_entry, assemble_entry;

#endif
