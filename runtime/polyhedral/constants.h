/* The tuned constants of mixed cells and of the polyhedral homotopy. They decide how long the work
 * takes, and none of them decides a count. */
#ifndef RUNTIME_POLYHEDRAL_CONSTANTS_H
#define RUNTIME_POLYHEDRAL_CONSTANTS_H

/* ---- Mixed cells ---- */

/* Heights have so many bits at first, which makes a tie unlikely in 10^9 steps. A search that
 * overflows begins again with fewer, and one that meets a tie with as many. */
enum { LIFTING_BITS = 44, LIFTING_FEWER_BITS = 6, LIFTING_LEAST_BITS = 14, MOST_LIFTINGS = 24 };

/* A point's inner product is built from that of the nearest among so many points before it. */
enum { RECENT_POINTS = 64 };

/* The work between two questions to the caller whether to go on: about a tenth of a second. */
static const double CELLS_WORK_BETWEEN_REPORTS = 1e8;

/* ---- The polyhedral homotopy ---- */

/* Paths start at this t. The terms that the binomial system lacks are no larger there, so its root
 * is well within the reach of the tracker's first correction. */
static const double POLYHEDRAL_FIRST_T = 1e-9;

/* A path's stretch is this share of its mean power of t. Shares from 0.03 to 3 differ by about a
 * tenth in time. */
static const double POLYHEDRAL_STRETCH_SHARE = 0.1;

/* Errors are relative to |y| plus this. No path comes to y = 0, so it can be small. */
static const double POLYHEDRAL_SCALE = 1e-3;

/* The times that a lifting's doubtful paths are tracked, since mending one path can show that
 * another has jumped, and the liftings that are tried. */
enum { POLYHEDRAL_PASSES = 4, POLYHEDRAL_LIFTINGS = 3 };

/* The parameters that are held at once, which take 64 MB, and the paths whose parameters a thread
 * works out at a time. */
enum { POLYHEDRAL_BATCH_VALUES = 1 << 22, CELL_PATHS_A_TASK = 256 };

#endif
