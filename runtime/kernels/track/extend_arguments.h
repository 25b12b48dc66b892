/* The arguments of the kernel that joins the stages of a system. */
#ifndef KERNELS_TRACK_EXTEND_ARGUMENTS_H
#define KERNELS_TRACK_EXTEND_ARGUMENTS_H

#include "runtime/kernels/track/arguments.h"

/* An item is one root of the earlier stages in one instance, and the instances vary fastest. */
typedef struct extend_arguments {
    uint32_t instances, first_root;
    uint32_t paths, kept; /* of an item, and how many of them end at roots of the whole system */
    const complex_double *rows; /* [items]: the system's parameters, then the earlier unknowns */
    const complex_double *ends, *start_roots;
    const uint8_t *statuses;
    const double *scales;
    complex_double *next; /* the next stage's rows, or the whole system's ends */

    /* For the last stage; `states` is NULL for any other. */
    uint8_t *states;
    const int32_t *order; /* the whole system's number for each of the stages' unknowns */
    int parameters;
    uint32_t whole_paths;
} extend_arguments;

#endif
