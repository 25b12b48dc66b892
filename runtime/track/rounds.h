/* The rounds on the device. Each takes only the paths that the one before left in doubt.
 *
 *   1. Equal steps if they were asked for. Otherwise a step size for each lane: in single precision
 *      where that pays, with double precision taking over any path from the point where it stuck.
 *   2. In double precision with short steps. Paths that seemed to diverge get this second look too.
 *   3. With shorter steps still, and where that sticks, with pivots chosen on the way.
 *
 * After each, the ends are polished and compared. `lockstep compile` pastes this file and rounds.c
 * into its solvers, so both are also C++, and reach the device through streams alone. Their
 * functions are either static or declared INTERNAL. */
#ifndef RUNTIME_TRACK_ROUNDS_H
#define RUNTIME_TRACK_ROUNDS_H

#include "runtime/device/device.h"
#include "runtime/kernels/track/paths.h"
#include "runtime/track/policy.h"

typedef enum stage {
    STAGE_PREPARE,
    STAGE_MARCH,
    STAGE_TRACK_SINGLE,
    STAGE_TRACK,
    STAGE_TRACK_PIVOTING,
    STAGE_POLISH,
    STAGE_POLISH_PIVOTING,
    STAGE_COMPARE,
    STAGE_COUNT
} stage;

typedef struct tracker {
    int unknowns, parameters, coefficients;
    kernel *kernels[STAGE_COUNT];
} tracker;

typedef struct strategy {
    int steps, corrections; /* of a first round of equal steps, or 0 */
    bool single;
    int rounds; /* at most */
    /* An end that is plainly a simple root is taken even if double precision leaves it only four
     * digits. Otherwise it needs eight, and the last round finds the rest. */
    bool lenient;
    bool suspicious; /* paths that diverge stay in doubt, for the last round to look at */
} strategy;

/* Device memory for up to `capacity` instances. */
typedef struct workspace {
    const struct tracker *tracker;
    struct stream *stream;
    uint32_t capacity, paths;
    complex_double *start, *start_roots, *table, *ends, *keys;
    double *scales;
    float *errors;
    uint8_t *states, *fates;
    uint32_t *lists[2], *heads, *links;
    track_counters *counters, *counted; /* the second is on the host */
} workspace;

typedef struct rounds_result {
    path_list doubtful; /* on the device, in no order: the paths still in doubt */
    uint64_t diverged, retries;
    uint64_t single_solves, double_solves;
} rounds_result;

INTERNAL size_t workspace_instance_bytes(const tracker *t, int paths);
INTERNAL workspace workspace_create(stream *s, const tracker *t, uint32_t capacity, int paths);

/* The start parameters, their roots and the unknowns' scales, from the host. */
INTERNAL void workspace_set_start(workspace *w, const void *parameters, const void *roots,
                                  const double *scales);

/* Tracks every start root to each of `count` instances, whose parameters are on the device. Leaves
 * the results in `ends`, `keys`, `errors` and `fates`. */
INTERNAL rounds_result rounds_run(workspace *w, const strategy *s, const complex_double *parameters,
                                  uint32_t count);

#endif
