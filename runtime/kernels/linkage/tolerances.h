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

/* ---- Designs; kernels/track/verdict_constants.h has the margins of the solution filter ---- */

/* The least relative uncertainty of a design, which covers the rounding between a root and the
 * links. A smaller margin makes a verdict marginal. */
#define LEAST_UNCERTAINTY 1e-11
/* At generic parameters, a link's length is either a rounding error or comparable with its terms.
 * This share of them lies far from both. */
#define START_LEAST_LENGTH 1e-11

/* ---- Constraints and scoring ---- */

/* Regions lie within the first, and shortfalls are divided by no less than the second, so that
 * squares and weighted sums stay finite. */
#define REGION_LARGEST 1e100
#define CONSTRAINT_LEAST_SCALE 1e-100
/* Parts of an envelope are joined where they are within this share of its size, plus the rounding
 * of coordinates far from the origin. */
#define SEAM_SHARE 1e-9
#define SEAM_ROUNDING 0x1p-46
/* The least shortfall of an edge that crosses a boundary, in sizes of the region. It exceeds
 * VERIFY_REGION_TOLERANCE, so that the simulation refuses such an edge however thin the region. */
#define CROSSING_SHORTFALL 1e-6
/* How deep an edge goes into a region is sampled at this share of its length, and that spacing is
 * then halved so many times. This sizes a shortfall, and never decides whether there is one. */
#define EDGE_STRIDE 0.0625
#define EDGE_HALVINGS 12
/* Near the least clearance, a point is sampled each time that it has moved the first share of its
 * distance from the boundary, or the second of a step. The clearance is then too large by at most
 * 1/2048 of that distance, plus about 1e-5 of the radius that the point turns on. */
#define CLEARANCE_STRIDE_SHARE 0.0625
#define CLEARANCE_LONGEST_STRIDE 0.03125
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
