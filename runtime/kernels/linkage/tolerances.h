/* The tolerances by which synthesis accepts a task, a root and a design. */
#ifndef KERNELS_TOLERANCES_H
#define KERNELS_TOLERANCES_H

/* Stands for infinity, which NVRTC has no header for. A value that is not below it counts as not
 * finite, and measures are capped at it. */
#define VERY_LARGE 1e300

/* ---- Degenerate tasks ---- */

/* Two values of a task are the same within this share of the larger: a few units of rounding. */
#define SAME_VALUE_TOLERANCE 0x1p-50
/* Poses share a pole if they do within the rounding of the test itself, which is relative, plus
 * that of coordinates far from the origin, which is in proportion to the first pose's. */
#define POLE_TOLERANCE 1e-13
#define POLE_COORDINATE_ROUNDING 0x1p-48

/* ---- The solution filter ---- */

/* A root's error is only an estimate, so the tests allow this many times as much. */
#define ROOT_ERROR_FACTOR 16
/* The relative error in the conditions of a physical root that is always allowed. A root that
 * misses them by d belongs to a task within about d^2 of a double root, so a tolerance below the
 * square root of the rounding error admits nothing that could be told from a physical root. */
#define PHYSICAL_TOLERANCE 1e-9
/* The least relative uncertainty of a design, which covers the rounding between a root and the
 * links. A shorter link has no length, and a smaller margin makes a verdict marginal. */
#define LEAST_UNCERTAINTY 1e-11
/* A root from the host has all its digits, and its error says how far the rounding of the task
 * moves it. A short link may move that far and still be a link, so its length is tested against no
 * more error than this. The whole error still makes the design's verdict marginal. */
#define HOST_LENGTH_ERROR 1e-9

/* ---- Constraints and scoring ---- */

/* Regions lie within the first, and shortfalls are divided by no less than the second, so that
 * squares and weighted sums stay finite. */
#define REGION_LARGEST 1e100
#define CONSTRAINT_LEAST_SCALE 1e-100
/* The least size of a signature's frame, which avoids dividing by zero. */
#define SIGNATURE_LEAST_FRAME 1e-150

/* ---- Verifying a listed design by simulation ---- */

/* One sample for each degree of a crank that turns evenly. */
#define VERIFY_SAMPLES 360
/* These are far above the simulation's own error, and far below what a designer would notice. */
#define VERIFY_POSITION_TOLERANCE 1e-6 /* in radians and sizes of the task */
#define VERIFY_ANGLE_TOLERANCE 0.01    /* of the transmission angle, in degrees */
#define VERIFY_REGION_TOLERANCE 1e-7   /* in sizes of the region */

/* ---- Checking a linkage block against the equations ---- */

/* The random starts and the iterations of each. More would decide more blocks, and delay every job
 * of a block that cannot be decided. */
#define CONSISTENCY_TRIES 16
#define CONSISTENCY_ITERATIONS 80
/* One root that fits clears a block. It takes several that do not to refuse it, since a root may be
 * degenerate in a way that the problem does not exclude. */
#define CONSISTENCY_FAULTS 3
/* The increment of the forward differences, for variables of order 1. */
#define CONSISTENCY_INCREMENT 1e-7
/* The 2-norm of the residuals at which a point is a root: a little above their rounding error. */
#define CONSISTENCY_RESIDUAL 1e-11
/* A root this near to an exclusion, or with a link this short for its size, is passed over. */
#define CONSISTENCY_DEGENERATE 1e-3
/* The closure error that is a fault: far above a root's, and far below a wrong block's. */
#define CONSISTENCY_TOLERANCE 1e-6

#endif
