/* The arguments of the kernel that writes roots for the caller, laid out as in lockstep.h. */
#ifndef KERNELS_ROOTS_H
#define KERNELS_ROOTS_H

#include "runtime/kernels/track/found.h"

typedef struct ALIGNED(8) root_record {
    double residual;
    int32_t multiplicity;
    uint8_t kind, is_real, reserved[2];
} root_record;

typedef struct outcome_record {
    uint32_t roots, real_roots, diverged, failed;
} outcome_record;

typedef struct assemble_counters {
    uint32_t roots;
    uint32_t rejected; /* candidates that do not satisfy the equations as written */
} assemble_counters;

typedef struct assemble_arguments {
    found from;
    uint32_t slots;
    outcome_record *outcomes; /* cleared */
    root_record *roots;       /* NULL, with `values`, if only counts are wanted */
    complex_double *values;
    assemble_counters *counters;
} assemble_arguments;

#endif
