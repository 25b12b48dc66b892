/* The arguments of the kernel that writes roots for the caller. */
#ifndef KERNELS_TRACK_ASSEMBLE_ARGUMENTS_H
#define KERNELS_TRACK_ASSEMBLE_ARGUMENTS_H

#include "runtime/kernels/track/chunk_roots.h"

typedef struct assemble_counters {
    uint32_t roots;
    uint32_t undecided; /* candidates, each of which is also counted as a failed path */
} assemble_counters;

typedef struct assemble_arguments {
    chunk_roots from;
    uint32_t slots;
    outcome_record *outcomes; /* cleared */
    root_record *roots;       /* NULL, with `values`, if only counts are wanted */
    complex_double *values;
    assemble_counters *counters;
    /* Where the host can refine a root, it is left undecided unless each unknown has at most this
     * error relative to its own size. Where there is no host, this is 0. */
    double most_error;
    bool settles_parts; /* likewise, unless the sign of each real and imaginary part is shown */
    bool for_prover;    /* a root that cannot be classified is written too, for a proof to judge */
    /* [unknowns]: a whole turn at each angle's cosine, and otherwise 0. If it is not NULL, `values`
     * gets each angle in place of its cosine and sine. */
    const double *turns;
} assemble_arguments;

#endif
