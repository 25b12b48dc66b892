/* The tuned constants of the local dimension test. */
#ifndef RUNTIME_ADAPTIVE_LOCAL_DIMENSION_CONSTANTS_H
#define RUNTIME_ADAPTIVE_LOCAL_DIMENSION_CONSTANTS_H

/* The hyperplanes pass at a relative distance of 2^-bits: near enough to miss other roots, and far
 * beyond the error of a double. A solution counts if it is within so many bits more of the root. */
enum { SLICE_DISTANCE_BITS = 24, SLICE_NEAR_BITS = 8 };
/* The residual must fall this margin below distance^multiplicity. Finely tuned data make the
 * constant in that bound small. So the bits by which Cauchy's accuracy passes the base are added
 * for each order of the multiplicity, up to the most. */
enum { SLICE_MARGIN_BITS = 40, SLICE_BASE_BITS = 64, SLICE_MOST_ORDERS = 4 };
/* The normal equations need twice the residual's bits, and these. Ratios of steps need few. */
enum { SLICE_GUARD_BITS = 32, SLICE_RATIO_BITS = 32 };
/* Random hyperplanes tried: few, or many if the Jacobian's null space leaves a choice of direction.
 * Each try ends after so many steps without a better residual, and weights the equations by powers
 * of two below the last number, which moves the minima that are not solutions. */
enum { SLICE_TRIES = 2, SLICE_TRIES_CORANK = 24, SLICE_IDLE_STEPS = 5, SLICE_WEIGHT_BITS = 5 };
/* A curve's estimated multiplicity is used if it is below the most, and this near an integer. */
static const double SLICE_MOST_MULTIPLICITY = 1e4, SLICE_INTEGER_TOLERANCE = 0.05;

#endif
