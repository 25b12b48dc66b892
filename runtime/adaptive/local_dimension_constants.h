/* The tuned constants of the local dimension test. */
#ifndef RUNTIME_ADAPTIVE_LOCAL_DIMENSION_CONSTANTS_H
#define RUNTIME_ADAPTIVE_LOCAL_DIMENSION_CONSTANTS_H

/* ---- Ranks ---- */

/* The shadow of the root lies this many errors from it, so noise exceeds the true error. */
static const double SHADOW_ERRORS = 16;
/* A number is zero if it is within the first number of bits of its noise, and a pivot if it is the
 * second above. Noise is random, and falls that far short of the error with a chance of about 2^-20
 * and 2^-48. Between the two, the rank is unclear. */
enum { RANK_ZERO_BITS = 6, RANK_PIVOT_BITS = 20 };

/* ---- The dual space ---- */

/* The first attempt works with so many bits beyond the root's accuracy. Each further one has at
 * least twice the bits, up to the most. */
enum { DUAL_GUARD_BITS = 48, DUAL_ATTEMPTS = 4, DUAL_MOST_BITS = 16000 };
/* A polynomial of degree d can be as small as the d-th power of the distance to its zeros, so
 * growth is confirmed with d times the root's accuracy. The multiple stops here, to bound the cost.
 */
enum { DUAL_MOST_ACCURACIES = 12 };
/* What is taken for zero on the way must be known to this share of the root's bits. */
static const double DUAL_ZERO_SHARE = 0.5;
/* It must also be below the data's height times the multiplicity, up to so many bits. Two
 * deepenings take a root to about that accuracy. */
enum { DUAL_MOST_PIVOT_BITS = 360 };
/* Multiplications allowed for one attempt, which take a few seconds. A space cannot be expected to
 * outgrow a bound above the most dimension, so a curve would use them all, and it gets the fewer.
 */
static const double DUAL_WORK = 3e7, DUAL_WORK_UNBOUNDED = 1e6, DUAL_MOST_DIMENSION = 500;
/* Each of Newton's iterations doubles the bits, so their limit only stops a failure. */
enum { REDUCTION_ITERATIONS = 12 };
/* The Jacobian that moves the point has this many times fewer bits than the point. */
enum { REDUCTION_COARSENESS = 4 };
/* The exponents of a monomial share so many bits of its key. */
enum { MONOMIAL_BITS = 63 };

/* ---- The search on slices ---- */

/* The hyperplanes pass so many bits beyond the root's error. A solution counts if it is within the
 * second number of bits more. */
enum { SLICE_BEYOND_ERROR_BITS = 12, SLICE_NEAR_BITS = 8 };
/* The residual must fall below the root's error to the power of the multiplicity and these orders
 * more, which allow for a small constant in that bound. Beyond the most bits, that is too slow. */
enum { SLICE_SPARE_ORDERS = 2, SLICE_MOST_BITS = 20000 };
/* The search gives up after so many multiplications, each weighted by the square of its limbs. That
 * takes about a second. */
static const double SLICE_WORK = 1e9;
/* The normal equations need twice the residual's bits, and these. Ratios of steps need few. */
enum { SLICE_GUARD_BITS = 32, SLICE_RATIO_BITS = 32 };
/* Random hyperplanes tried: few, or many if the Jacobian's null space leaves a choice of direction.
 * Each try ends after so many steps without a better residual, and weights the equations by powers
 * of two below the last number, which moves the minima that are not solutions. */
enum { SLICE_TRIES = 2, SLICE_TRIES_CORANK = 24, SLICE_IDLE_STEPS = 5, SLICE_WEIGHT_BITS = 5 };
/* A curve's estimated multiplicity is used if it is below the most, and this near an integer. */
static const double SLICE_MOST_MULTIPLICITY = 1e4, SLICE_INTEGER_TOLERANCE = 0.05;

#endif
