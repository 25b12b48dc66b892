/* Follows a path until it shows where it ends. */
#ifndef RUNTIME_ADAPTIVE_ENDGAME_H
#define RUNTIME_ADAPTIVE_ENDGAME_H

#include "runtime/adaptive/stepper.h"

typedef enum ending { END_FAILED, END_DIVERGED, END_REGULAR, END_SINGULAR } ending;

/* A path that grows steadily until rho = r would diverge on some system within about r of the
 * target. So the data decide how far it must be followed, and the work at hand how much further. */
typedef struct effort {
    double least_time, full_time; /* values of tau */
    double allowance;             /* of work on one path, for going from one to the other */
    double likely_size; /* of the roots that the data may hide; below it, more work is allowed */
    int accuracy;       /* in bits, of a limit found by Cauchy's integral */
    int polish;         /* likewise, of a regular root */
    int most_turns;     /* the longest cycle that there can be */
} effort;

/* The finite end of a path, in the homotopy's unknowns. */
typedef struct limit {
    mpc_ptr point; /* [unknowns]; the endgame sets their precision */
    double error;  /* log2, relative to |x| + 1 */
    int cycle;     /* how many turns around the target bring the path back; 0 if none were made */
    bool grew;     /* the path seemed to diverge for a long time, and then stopped */
} limit;

/* END_SINGULAR means a limit from Cauchy's integral, which may yet be regular if its cycle is 1. */
ending endgame_follow(stepper *t, const effort *e, limit *end);

/* The time from which Cauchy's integral can be expected to reach the accuracy. */
double cauchy_earliest(const effort *e);

/* Goes round the target until the path closes, and takes the mean. Leaves the stepper as it was.
 * END_FAILED means that the circle is still too wide. */
ending cauchy_integrate(stepper *t, const effort *e, int most_turns, limit *end);

/* Sets the limit from homogeneous coordinates. */
void limit_set(limit *end, const homotopy *h, mpc_srcptr coordinates);

#endif
