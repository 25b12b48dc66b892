/* The arguments of the kernel that writes roots for the caller. */
#ifndef KERNELS_TRACK_ASSEMBLE_ARGUMENTS_H
#define KERNELS_TRACK_ASSEMBLE_ARGUMENTS_H

#include "runtime/kernels/track/chunk_roots.h"

typedef struct assemble_counters {
    uint32_t roots;
    uint32_t rejected; /* candidates that do not satisfy the equations as written */
} assemble_counters;

typedef struct assemble_arguments {
    chunk_roots from;
    uint32_t slots;
    outcome_record *outcomes; /* cleared */
    root_record *roots;       /* NULL, with `values`, if only counts are wanted */
    complex_double *values;
    assemble_counters *counters;
} assemble_arguments;

#endif
