/* The tuned constants of the search for designs: how tasks are drawn and refined, and how the short
 * list is kept. They decide which designs are found, and never whether a design is right. */
#ifndef KERNELS_SEARCH_CONSTANTS_H
#define KERNELS_SEARCH_CONSTANTS_H

/* The default number of tasks makes about so many paths, so that a job's time depends less on its
 * problem. */
#define DEFAULT_PATHS 400000

/* ---- Spare positions ---- */

/* The spares between two given positions share the interval equally. Each strays from the middle of
 * its part by up to this share of the part, which keeps it away from its neighbours. */
#define SPARE_JITTER 0.3
/* A spare lies off the smooth curve by up to this share of the interval, halved a random number of
 * times that is below SPARE_SCALES. Small offsets give more usable designs, and large ones give
 * more variety. */
#define SPARE_WIDEST_OFFSET 0.5
#define SPARE_SCALES 6
/* The least size assumed for an interval in an angle, in degrees, so that spares can turn where the
 * given positions hardly do. */
#define SPARE_LEAST_ANGLE 20

/* ---- Refinement ---- */

/* Refinement takes this many quarters of a job's tasks. The others explore the zones uniformly. */
#define REFINEMENT_QUARTERS 3
/* It converges long before a large job ends, and is neither shared nor resumed, so it is capped. */
#define REFINEMENT_MOST_TASKS (1 << 20)
/* More rounds move the centres more often, and each has fewer tasks and the fixed cost of a job. */
#define REFINEMENT_MOST_ROUNDS 16
#define REFINEMENT_LEAST_ROUND 32
/* A round draws around so many centres, which are the tasks of at most so many designs, however
 * many are to be listed. The better designs get the centres that are left over. */
#define REFINEMENT_CENTRES 64
#define REFINEMENT_DESIGNS DEFAULT_TOP
/* Release 0.1.0 took as many designs as it listed, up to so many. */
#define FIRST_RELEASE_MOST_DESIGNS 32
/* A task lies within a zone's half-width of its centre, halved a random number of times that is
 * below REFINEMENT_SCALES, and once more for every so many rounds. Wide draws can leave a local
 * optimum, and narrow ones converge to it. */
#define REFINEMENT_SCALES 4
#define REFINEMENT_ROUNDS_PER_HALVING 4
/* A spare position has no zone. This share of the task's largest interval is its half-width. */
#define REFINEMENT_SPARE_WIDTH 0.25
/* Zones are narrowed by this share of their values, so that a task on the edge lies inside however
 * a reader rounds. */
#define REFINEMENT_EDGE_MARGIN 0x1p-50

/* ---- The short list ---- */

#define DEFAULT_TOP 20
#define MOST_TOP 1000000
/* The distance between the signatures of distinct designs. Signatures lie in the unit disc, so no
 * distance exceeds 2, and the least keeps a cell's coordinates well within 32 bits. */
#define DEFAULT_DISTINCT 0.1
#define LEAST_DISTINCT 1e-6
#define MOST_DISTINCT 2
/* A design's near-copies spread over some tens of cells, so this many cells are kept for each
 * design wanted, up to a cap on the memory. With too few, the list would come out short. */
#define CELLS_PER_DESIGN 256
#define MOST_SPARE_CELLS (1 << 16)
/* Where near-copies are allowed, spare rows only replace those that fail their simulation. */
#define SPARE_ROWS 64

#endif
