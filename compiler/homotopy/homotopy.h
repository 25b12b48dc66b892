/* The programs that track a family's roots from start parameters to a target's, along
 * p(s) = target + s (start - target) as s goes from 1 to 0. */
#ifndef COMPILER_HOMOTOPY_HOMOTOPY_H
#define COMPILER_HOMOTOPY_HOMOTOPY_H

#include "compiler/codegen/program.h"
#include "compiler/homotopy/family.h"
#include "compiler/homotopy/pivots.h"

/* A linear system with like blocks, whose parameters are an instance's table. */
typedef struct alike_solve {
    const graph *graph;
    const node *entries; /* [n][n + 2] */
    const like_blocks *blocks;
    const pivot *plan;     /* from pivots_plan_alike */
    int coefficient_count; /* that the entries may read */
} alike_solve;

/* A linear system with the Jacobian J and two right-hand sides, in two shapes. */
typedef struct linear_programs {
    const program *solved; /* [2][n], by the planned pivots; NULL if there is no plan */
    const program *rows;   /* [n][n + 2], for a kernel that pivots */
    /* What they were made from, for making a team's program too. */
    const graph *graph;
    const node *entries; /* as `rows` gives them */
    const pivot *plan;
    const alike_solve *alike; /* or NULL */
} linear_programs;

typedef struct homotopy {
    int unknowns, parameters, coefficient_count;
    const char *form;
    /* An instance's table of coefficients, from the start parameters (as the unknowns) and its own.
     */
    const program *coefficients;
    /* Right-hand sides H and dH/ds, from the unknowns, the table (as the parameters) and s. */
    linear_programs step;
    /* At the target: right-hand sides H and a bound on its rounding, each with a random phase. From
     * the unknowns, the parameters and each unknown's scale (as the reals). */
    linear_programs polish;
    /* `step` with nothing tabulated, which keeps every digit of the parameters, in
     * projective coordinates: [n + 1][n + 3]. Its unknowns end with the homogenising one. Its
     * parameters are those at s, their rates, and the last row, which is the chart.
     */
    linear_programs direct_step;
} homotopy;

/* Is told between the passes how many are done. It may stop them by failing in the arena. */
typedef struct pass_progress {
    void (*tell)(arena *a, void *context, int done, int total);
    void *context;
} pass_progress;

/* Pivots are planned at `samples`, if there are any. `disabled` holds LOCKSTEP_NO_... switches.
 * `progress` may be NULL. */
homotopy *homotopy_create(arena *a, const family *f, const start_set *samples, unsigned disabled,
                          const pass_progress *progress);

static inline const program *linear_fastest(const linear_programs *p) {
    return p->solved ? p->solved : p->rows;
}

/* The real operations of one solve, with those of a kernel that pivots if there is no plan. */
double homotopy_step_operations(const homotopy *h);

#endif
