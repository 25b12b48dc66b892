/* Follows a path until it shows where it ends. */
#ifndef RUNTIME_ADAPTIVE_ENDGAME_H
#define RUNTIME_ADAPTIVE_ENDGAME_H

#include "compiler/homotopy/host_programs.h"
#include "runtime/adaptive/tracker.h"
#include "runtime/kernels/track/status.h"

/* A path that grows steadily until rho = r would diverge on some system within about r of the
 * target. So the data decide how far it must be followed, and the work at hand how much further. */
typedef struct endgame_options {
    double least_time, full_time; /* values of tau */
    double allowance;             /* of work on one path, for going from one to the other */
    double likely_size; /* of the roots that the data may hide; below it, more work is allowed */
    int accuracy;       /* in bits, of a limit found by Cauchy's integral */
    int polish;         /* likewise, of a regular root */
    int most_turns;     /* the longest cycle that there can be */
} endgame_options;

/* What a solve of so many paths can afford, for data whose sizes span `spread` bits. */
endgame_options endgame_options_for(const host_programs *c, const exact_parameters *m,
                                    double spread, uint64_t count, bool thorough);

/* The finite end of a path, in the homotopy's unknowns. */
typedef struct path_limit {
    mpc_ptr point; /* [unknowns]; the endgame sets their precision */
    double error;  /* log2, relative to |x| + 1 */
    int cycle;     /* how many turns around the target bring the path back; 0 if none were made */
    bool grew;     /* the path seemed to diverge for a long time, and then stopped */
} path_limit;

/* PATH_SINGULAR means a limit from Cauchy's integral, which may yet be regular if its cycle is 1.
 */
path_status endgame_follow(adaptive_tracker *t, const endgame_options *e, path_limit *end);

/* The time from which Cauchy's integral can be expected to reach the accuracy. */
double cauchy_earliest(const endgame_options *e);

/* Goes round the target until the path closes, and takes the mean. Leaves the stepper as it was.
 * PATH_FAILED means that the circle is still too wide. */
path_status cauchy_integrate(adaptive_tracker *t, const endgame_options *e, int most_turns,
                             path_limit *end);

/* Sets the limit from homogeneous coordinates. */
void path_limit_set(path_limit *end, const host_system *h, mpc_srcptr coordinates);

#endif
