/* The programs that a proof of a root runs over balls. */
#ifndef COMPILER_HOMOTOPY_PROOF_PROGRAMS_H
#define COMPILER_HOMOTOPY_PROOF_PROGRAMS_H

#include "compiler/homotopy/host_system.h"

typedef enum proof_program {
    PROOF_VALUES,     /* [unknowns]: the equations, with their denominators cleared */
    PROOF_JACOBIAN,   /* [entry_count]: those of its entries that are not zero */
    PROOF_GUARDS,     /* the denominators, and then the terms of each exclusion */
    PROOF_CONDITIONS, /* all are zero if the root is real, or for a task if it is physical */
    PROOF_PLACES,     /* for a task: each joint, then each slider's direction, in its frame */
    PROOF_PROGRAMS
} proof_program;

typedef struct proof_programs {
    const family *family;
    const program *of[PROOF_PROGRAMS];
    int entry_count;
    jacobian_entry *entries; /* row by row */
    int *twins;              /* [unknowns], as in mirror.h */
    bool mirror_decides;
} proof_programs;

/* With `for_tasks`, the programs read the task's values in place of the parameters, which they
 * derive from those. `f` is the family of `m`. */
const proof_programs *proof_programs_build(arena *a, const model *m, const family *f,
                                           bool for_tasks);

#endif
