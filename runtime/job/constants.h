/* The tuned constants of jobs: what is retried, what the pilot tries, and how work is divided. */
#ifndef RUNTIME_JOB_CONSTANTS_H
#define RUNTIME_JOB_CONSTANTS_H

/* ---- Attempts on the host ---- */

/* Tries of one kind, each by another way. What three ways all lose is hard at the target itself. */
enum { MOST_HOST_TRIES = 3 };

/* An arc leaves at an angle from this to one radian more. A flatter one would pass close to
 * whatever lay on the straight line. */
static const double LEAST_ARC_ANGLE = 0.5;

/* A cycle of paths around a singular root may pass through this many roots that the start set
 * leaves out. */
enum { UNTRACKED_CYCLE_ROOTS = 8 };

/* An instance is solved ab initio if that takes so few paths that the time hardly shows, or no more
 * than about what its other tries have cost. */
static const double AB_INITIO_FREE_PATHS = 300, AB_INITIO_PATHS_A_ROOT = 4;

#endif
