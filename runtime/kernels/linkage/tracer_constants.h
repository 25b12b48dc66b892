/* The tuned constants of the tracer that follows a linkage's configuration curve, and of its users:
 * the defect analysis, the sweep and the simulation of a design's motion.
 *
 * Lengths along the curve are in radians of the links' rotations, and in sizes of the linkage for a
 * slider's travel. */
#ifndef KERNELS_TRACER_CONSTANTS_H
#define KERNELS_TRACER_CONSTANTS_H

/* ---- Step size ---- */

/* Longer steps are fewer, but one of them could hide more than one extreme of the transmission
 * angle, and the sweep's cubics would fit worse. The first step is half of this. */
#define CURVE_LONGEST_STEP 0.25
/* A curve that needs shorter steps is taken to have a singular point, and the verdict is marginal.
 * It is also the tolerance of Newton's method at a position of the task. */
#define CURVE_SHORTEST_STEP 1e-7
/* The next step aims at this share of the error allowed, so that few steps are rejected. */
#define CURVE_STEP_SAFETY 0.8
/* The factor by which a step may be longer than the one before. A rejected step is halved. */
#define CURVE_MOST_GROWTH 2.0

/* ---- The corrector ---- */

/* From a good prediction Newton's method needs fewer, so more would only rescue doubtful steps. */
#define CURVE_NEWTON_ITERATIONS 6
/* The last correction may be this share of the step, plus a floor above the rounding error. The
 * error that it leaves is of the order of its square. */
#define CURVE_RELATIVE_TOLERANCE 1e-4
#define CURVE_ABSOLUTE_TOLERANCE 1e-12

/* ---- Accepting a step ---- */

/* The share of its length by which the vector of cofactors may change. A jump to the neighbouring
 * sheet reverses the vector, which is a change of about 2. */
#define CURVE_COFACTOR_CHANGE 0.25
/* The squared sine of the angle allowed between the chord and the mean of the two tangents, which
 * are parallel on an arc of a circle. The floor covers rounding in the shortest steps. */
#define CURVE_CHORD_DEVIATION 4e-4
#define CURVE_CHORD_FLOOR 1e-17
/* The advance along the tangent may differ from the step by this share of it. */
#define CURVE_ADVANCE_ERROR 0.25

/* ---- Meeting the task's positions ---- */

/* A position up to so many steps ahead is tried, so that no ordinary step ends just short of it or
 * passes it. */
#define CURVE_TARGET_REACH 1.2
/* The least cosine between the tangent and the chord to such a position. An acceptable step bends
 * less than this, so the test only saves tries that would be rejected. */
#define CURVE_TARGET_COSINE 0.95

/* ---- Giving up ---- */

/* A slider that has travelled so far is taken to run off to infinity. */
#define CURVE_FARTHEST_TRAVEL 1e4
/* This bounds the time that one linkage can take. A circuit that needs more is marginal. */
#define CURVE_MOST_STEPS 20000

/* ---- The transmission angle ---- */

/* The increment of a forward difference, near the square root of the rounding error. */
#define TRACER_SLOPE_INCREMENT 1e-8
/* Steps of false position towards a minimum of the sine. Each costs as much as a step along the
 * curve, and the value's error is only the square of the place's. */
#define TRACER_MINIMUM_ITERATIONS 4

/* ---- The sweep ---- */

/* The increment of the forward differences that give the points' velocities. */
#define SWEEP_VELOCITY_INCREMENT 1e-7
/* The clearance that a constraint wants within a step, as a share of the distance that the point
 * covers. It exceeds the error of the cubic, and is also the least stride along it. */
#define SWEEP_MARGIN 1e-3
/* The stride, as a share of the step, once a constraint is broken and only the shortfall is sought.
 * A smaller one finds the shortfall more exactly, and takes longer. */
#define SWEEP_BROKEN_STRIDE 0.0625

/* ---- Simulating a design's motion ---- */

/* Enough samples to separate the positions, and a bound on the memory of one motion. */
#define MOTION_FEWEST_SAMPLES 64
#define MOTION_MOST_SAMPLES 100000
/* The step of a first pass, which only measures the circuit and finds the task's direction. */
#define MOTION_ROUGH_STEP (CURVE_LONGEST_STEP / 4)
/* That length is rough and a step may stretch to meet a position, so this many times the samples
 * are planned, and two more. */
#define MOTION_SAMPLE_SURPLUS 1.01
/* The length assumed for a circuit that is shorter, or that could not be traced at all. */
#define MOTION_LEAST_LENGTH 1e-3
/* A slider that runs off is followed only this far, since a drawing has no use for more. */
#define MOTION_FARTHEST_TRAVEL 8.0
/* A dead point is bisected within this many steps, because a step that ends at a position is not
 * measured quite as the others are. The bisections leave 1e-12 of a step. */
#define MOTION_DEAD_POINT_BRACKET 1.05
#define MOTION_BISECTIONS 40
/* These narrow a position's place to about 1e-14 of the bracket. */
#define MOTION_GOLDEN_SECTIONS 70
/* Points whose misses differ by less fit a position equally well. A listed design is held to it. */
#define MOTION_EQUAL_MISS 1e-6
/* A position with a smaller sine may be what made the verdict marginal: it is above the largest
 * uncertainty that a design has without being refined. */
#define MOTION_MARGINAL_SINE 2e-3
/* A change point is crossed from this far before it. The prediction is then off by about its
 * square, which is far less than the distance to the other circuit. */
#define MOTION_CROSSING_REACH 1e-3
/* The least cosine between the tangents on the two sides, which turn by far less on one curve. */
#define MOTION_CROSSING_COSINE 0.99
/* Lengths that miss a change point by less than this share of the linkage's size need steps near
 * the shortest. Far from the origin, so many roundings of its places may be more than that. */
#define MOTION_LEAST_SLACK 1e-12
#define MOTION_SLACK_ROUNDINGS 16
/* This ends a circuit whose start is too near a change point to be met again. */
#define MOTION_MOST_CROSSINGS 32

#endif
