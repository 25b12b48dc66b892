/* The start roots of a smaller family, from one generic member of it.
 *
 * No member has more isolated roots than a generic one, and each is the end of a path from there.
 * That holds for the smaller family as it does for the whole. So one generic member of it is solved
 * as an instance of the whole, with all the host's care, and its roots then serve every other. */
#ifndef RUNTIME_JOB_RESTRICTED_H
#define RUNTIME_JOB_RESTRICTED_H

#include "runtime/job/solver.h"

typedef enum restriction {
    RESTRICTION_UNUSABLE, /* its members have no roots, or some that no path can start from */
    RESTRICTION_ORDINARY, /* they are as any other instance of the whole family */
    RESTRICTION_SPECIAL,  /* they have fewer roots, or zeros, which would send each to the host */
    RESTRICTION_IRREGULAR /* they have singular or nonisolated roots */
} restriction;

/* A generic member's singular roots, and then a few of its nonisolated points. */
typedef struct irregular_roots {
    start_set set;
    const lockstep_root *labels;
    bool counted; /* an exact count agrees with the member's roots */
} irregular_roots;

/* `whole` is the solver of `solver->model->whole`, and is about to have so many `instances`. Sets
 * `solver->start` to the regular roots, except for an unusable family, and for an ordinary one
 * without `always`. Sets `*irregular` for an irregular one, whose other roots those paths miss. */
restriction restricted_start(solver_core *solver, solver_core *whole, uint64_t instances,
                             bool always, irregular_roots *irregular);

#endif
