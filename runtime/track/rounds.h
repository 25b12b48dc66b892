/* The rounds on the device. Each takes only the paths that the one before left in doubt, for as
 * long as policy.h says.
 *
 * After each, the ends are polished and compared. `lockstep compile` pastes this file and rounds.c
 * into its solvers, so both are also C++, and reach the device through streams alone. Their
 * functions are either static or declared INTERNAL. */
#ifndef RUNTIME_TRACK_ROUNDS_H
#define RUNTIME_TRACK_ROUNDS_H

#include "runtime/device/device.h"
#include "runtime/kernels/track/arguments.h"
#include "runtime/track/policy.h"

typedef enum tracker_stage {
    STAGE_PREPARE,
    STAGE_FIXED_STEP,
    STAGE_TRACK_SINGLE,
    STAGE_TRACK,
    STAGE_TRACK_PIVOTING,
    STAGE_TRACK_PRECISE,
    STAGE_TRACK_PRECISE_PIVOTING,
    STAGE_POLISH,
    STAGE_POLISH_PIVOTING,
    STAGE_REFINE,
    STAGE_REFINE_PIVOTING,
    STAGE_COMPARE,
    STAGE_GATHER, /* which the rounds themselves never need */
    STAGE_COUNT
} tracker_stage;

struct tracker_workspace;

/* Does the work of a stage that tracks in double-double arithmetic elsewhere, or returns false. See
 * stragglers.h. */
typedef struct straggler_tracker {
    bool (*track)(const struct straggler_tracker *self, const struct tracker_workspace *w,
                  tracker_stage stage, const track_arguments *arguments);
} straggler_tracker;

typedef struct tracker {
    int unknowns, parameters, coefficients;
    bool symmetric;                      /* an end stands for its whole orbit */
    kernel *kernels[STAGE_COUNT];        /* NULL for a stage that never runs */
    const straggler_tracker *stragglers; /* or NULL */
} tracker;

/* The tasks that a chunk's parameters were derived from, on the device. See widen_arguments. */
typedef struct task_origin {
    kernel *widen; /* NULL if there are no tasks */
    const double *tasks;
    const uint32_t *substituted;
    const float *roundings; /* as in chunk_roots */
} task_origin;

/* Device memory for up to `capacity` instances. */
typedef struct tracker_workspace {
    const struct tracker *tracker;
    struct stream *stream;
    uint32_t capacity, paths;
    complex_double *start, *low_words, *start_roots, *table, *ends, *keys;
    double *scales;
    float *errors;
    uint8_t *states, *statuses; /* a path_status, before and after ends are compared */
    uint32_t *lists[2], *heads, *links;
    track_counters *counters, *counted; /* the second is on the host */
    task_origin origin;                 /* which the caller may set */
    float most_solves;                  /* as in the policy of the rounds that are running */
} tracker_workspace;

typedef struct rounds_result {
    path_list doubtful; /* on the device, in no order: the paths still in doubt */
    uint64_t diverged, retries;
    uint64_t single_solves, double_solves;
} rounds_result;

INTERNAL size_t workspace_instance_bytes(const tracker *t, int paths);
INTERNAL tracker_workspace workspace_create(stream *s, const tracker *t, uint32_t capacity,
                                            int paths);

/* The start parameters, their roots and the unknowns' scales, from the host. */
INTERNAL void workspace_set_start(tracker_workspace *w, const void *parameters, const void *roots,
                                  const double *scales);

/* Puts the ends that have roots into the chains of their keys. The rounds do it, and so must
 * whoever changes the ends after them. */
INTERNAL void workspace_file_ends(tracker_workspace *w, const uint8_t *statuses,
                                  uint32_t instances);

/* Tracks every start root to each of `count` instances, whose parameters are on the device. Leaves
 * the results in `ends`, `keys`, `errors` and `statuses`. */
INTERNAL rounds_result rounds_run(tracker_workspace *w, const path_policy *s,
                                  const complex_double *parameters, uint32_t count);

/* The same for some of the paths, which are in the workspace's first list. The others keep the ends
 * that earlier rounds gave them. */
INTERNAL rounds_result rounds_run_listed(tracker_workspace *w, const path_policy *s,
                                         const complex_double *parameters, uint32_t count,
                                         path_list paths);

#endif
