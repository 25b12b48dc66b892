/* A problem compiled for synthesis, and the shapes and programs that its kernels take from it. */
#ifndef RUNTIME_SYNTH_PROBLEM_H
#define RUNTIME_SYNTH_PROBLEM_H

#include "compiler/linkage/linkage.h"
#include "runtime/device/device.h"
#include "runtime/kernels/linkage/names.h"
#include "runtime/kernels/linkage/synthesis.h"
#include "runtime/synth/synth.h"

/* It lasts as long as its solver. */
typedef struct synthesis_problem {
    const mechanism *mechanism;
    const layout *layout;
    const program *conditions, *labellings, *link_lengths, *sensitivity, *own_measures;
    const int *twins;         /* as linkage_twins gives them */
    const uint8_t *collapsed; /* [candidates]: its start root has a link of no length */
    uint32_t candidates;      /* that the filter looks at, for each task */
    int roots_per_candidate;  /* that each of those stands for */
    bool closed_form;         /* verdicts are those of a four-bar, and need no tracing */
} synthesis_problem;

/* Fails, saying why, if the system cannot be synthesised. */
const synthesis_problem *synthesis_problem_of(synthesiser *s);

/* ---- kernels.c ---- */

enum {
    KERNEL_DRAW,
    KERNEL_FILTER,
    KERNEL_DEFECT_ANALYSIS,
    KERNEL_SCORING,
    KERNEL_WIDEN,
    /* A job whose constraints have bodies takes this one for KERNEL_SCORING. Testing them needs far
     * more of a GPU's registers, which other jobs should not pay for. */
    KERNEL_SCORING_BODIES,
    SYNTHESIS_KERNELS
};

void synthesis_specs(arena *a, kernel_spec specs[SYNTHESIS_KERNELS],
                     const synthesis_problem *problem, int positions);

kernel_spec widening_spec(const mechanism *k); /* in widen.c */

/* The shapes of a task with so many given positions. */
void describe_task(kernel_spec *spec, const model *m, int positions);
/* Those and the programs of the `draw` kernel. */
void describe_drawing(kernel_spec *spec, const mechanism *k, int positions);
/* The shapes and programs of the tracer and of the closed form. */
void describe_motion(kernel_spec *spec, const mechanism *k, int positions);
/* Those of a design's signature. */
void describe_signature(kernel_spec *spec, const mechanism *k, int positions);

/* ---- tasks.c ---- */

/* The VALUE_ flags of each value of a full task. */
const uint8_t *task_value_traits(arena *a, const model *m, const task_traits *t);

/* Checks the job's tasks. The result points to host memory of `a`, and has no list. */
task_source task_source_of(arena *a, solver_core *solver, const lockstep_synthesis *request);

/* The tolerances, but for those of spare dimensions, which are no part of what was asked for. */
const double *task_zone_widths(arena *a, const model *m, int positions, const task_source *source);

/* The job's tasks, with the default worked out. */
uint64_t task_count(synthesiser *s, const lockstep_synthesis *request, const task_source *source);

/* Copies tasks of the job's list, or has the caller read them. */
void task_list_read(arena *a, solver_core *solver, const lockstep_synthesis *request,
                    uint64_t first, uint64_t count, double *values);

/* ---- consistency.c ---- */

typedef struct consistency {
    bool decided;
    const char *fault; /* NULL if the block matches the equations, or that is undecided */
} consistency;

/* Whether physical roots of the equations are linkages of the block that do their task. */
consistency linkage_consistency(arena *a, const mechanism *k);
void linkage_require_match(arena *a, const mechanism *k);

#endif
