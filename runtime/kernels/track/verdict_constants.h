/* The constants by which kernels judge a root. */
#ifndef KERNELS_TRACK_VERDICT_CONSTANTS_H
#define KERNELS_TRACK_VERDICT_CONSTANTS_H

/* ---- Exclusions and poles (verdict) ---- */

/* One holds if its value is within EXCLUSION_GAP plus EXCLUSION_ERRORS times the root's error of
 * zero, relative to its sensitivity. A path from a root that was not excluded seldom ends on an
 * exclusion, and is then accurate, so its error counts as SCREENED_ERROR at most. */
#define EXCLUSION_GAP 1e-13
#define EXCLUSION_ERRORS 16
#define SCREENED_ERROR 1e-14
/* The error of a root's image under a symmetry is taken to be at least so many times its own. */
#define IMAGE_ERROR_GROWTH 4

/* ---- Writing roots (verdict) ---- */

/* A polished root has a backward error near the rounding level, so one above this is no root. */
#define MOST_RESIDUAL 1e-9
/* A real or imaginary part within so many times the root's error may be zero. It is believed to be
 * unless clearing it raises the residual past twice its value, plus ZERO_RESIDUAL, plus
 * ZERO_RESIDUAL_ERRORS times the error. It is written as zero if the residual does not rise past
 * ROUNDING_RESIDUAL. */
#define ZERO_PART_ERRORS 8
#define ZERO_RESIDUAL 1e-13
#define ZERO_RESIDUAL_ERRORS 32
#define ROUNDING_RESIDUAL 4e-15

#endif
