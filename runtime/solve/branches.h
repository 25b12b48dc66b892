/* The branches of a sweep: which root of each instance continues which of the one before. */
#ifndef RUNTIME_SOLVE_BRANCHES_H
#define RUNTIME_SOLVE_BRANCHES_H

#include "runtime/solve/local.h"

/* A real point of a branch, for a plot. */
typedef struct branch_point {
    double place;    /* in the sweep: an instance, plus a share of the way to the next */
    uint32_t branch; /* 0 for a root that is not regular */
    bool begins;     /* no line leads to it, since the branch was not real just before */
    const double *values;
} branch_point;

typedef struct branch_set {
    arena *arena;
    local_work *local;
    size_t parameters, width;
    uint64_t instances, lost;
    uint32_t branch_count;

    /* The latest instance. */
    arena *latest;
    size_t slots;
    lockstep_complex *row, *values;
    lockstep_root *roots;
    uint32_t *numbers;

    size_t fold_count;
    lockstep_fold *folds;
    const double **landings; /* for each, that of the first root to stop there */

    bool for_plot;
    size_t point_count, row_count;
    branch_point *points; /* each branch's are in the sweep's order */
    const double **rows;  /* the real parts of each instance's parameters */
} branch_set;

/* It lives in a child of the solver's arena, which the caller may free. */
branch_set *branches_create(local_work *local, bool for_plot);

void branches_add(branch_set *b, const lockstep_complex *parameters, const lockstep_roots *roots,
                  uint32_t *numbers);

#endif
