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

#endif
