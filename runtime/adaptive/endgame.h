/* The endgames, which follow a path until it shows whether it ends at a regular root, at a singular
 * one or at infinity. */
#ifndef RUNTIME_ADAPTIVE_ENDGAME_H
#define RUNTIME_ADAPTIVE_ENDGAME_H

#include "compiler/homotopy/host_programs.h"
#include "runtime/kernels/track/status.h"
#include "runtime/numeric/newton.h"

typedef struct adaptive_tracker adaptive_tracker;

typedef struct endgame_options {
    /* From this time tau on, a path that grows steadily is left undecided, as PATH_GROWING. If it
     * is infinite, Cauchy's integral is taken on such a path too, to show where it ends. */
    double growing_time;
    double growing_iterations; /* it is left so earlier, after this much more work in doubles */
    int cauchy_bits;           /* the accuracy of a limit that Cauchy's integral finds */
    int regular_bits;          /* of a regular root with a part that seems to vanish */
    int zero_bits;             /* of one at which some test seems to vanish */
    int max_winding_number;
    bool all_simple; /* an exact count has shown that no root is singular */
} endgame_options;

/* The finite end of a path, in the homotopy's unknowns. */
typedef struct path_limit {
    mpc_ptr point;      /* [unknowns]; the endgame sets their precision */
    double error;       /* log2, relative to |x| + 1 */
    int winding_number; /* the loops around rho = 0 that close the path; 0 if none were made */
} path_limit;

/* Tracks a path that has begun to its end. PATH_SINGULAR means a limit from Cauchy's integral,
 * which may yet prove regular if its winding number is 1. */
path_status endgame_follow(adaptive_tracker *t, const endgame_options *e, path_limit *end);

/* The time from which Cauchy's integral can be expected to reach its accuracy. */
double cauchy_earliest(const endgame_options *e);

/* Goes round rho = 0 until the path closes, and takes the mean. The tracker is left where it was.
 * PATH_FAILED means that the circle is still too wide. */
path_status cauchy_integrate(adaptive_tracker *t, const endgame_options *e, int most_loops,
                             path_limit *end);

/* Sets the limit's point from homogeneous coordinates. */
void path_limit_set(path_limit *end, const host_system *h, mpc_srcptr coordinates);

#endif
