/* The constants for following one root. A *change* of the Jacobian from J to K is the spectral
 * radius of J^-1 K - 1. It depends on no units, and is at least 1 if any matrix on the line from J
 * to K is singular. */
#ifndef KERNELS_TRACK_FOLLOW_CONSTANTS_H
#define KERNELS_TRACK_FOLLOW_CONSTANTS_H

/* Steps are sized for the first change, and refused at the second. A root that a caller gives may
 * be rough, so polishing it may go as far as the third. */
#define FOLLOW_AIM 0.25
#define FOLLOW_MOST_CHANGE 0.5
#define FOLLOW_MOST_START_CHANGE 0.9

/* A change is bounded by way of its powers, up to so many squarings. */
#define FOLLOW_SQUARINGS 3

/* The factors on a step after one that is taken, at most, and after one that is refused. */
#define FOLLOW_GROWTH 3
#define FOLLOW_CUT 0.4

/* The ends of a leg alone may hide what lies between them, as when the root is at rest at both. So
 * the first step covers at most this share, the golden section, which no symmetry or period
 * favours. A leg is excepted if it moves no parameter by over FOLLOW_SHORT_LEG of its size. */
#define FOLLOW_FIRST_SHARE 0.381966011250105
#define FOLLOW_SHORT_LEG 0x1p-6

/* A step's chord may miss the mean of its two tangents by this share of their sum of lengths. A
 * half is the limit for a power of any degree. */
#define FOLLOW_MOST_DEFECT 0.6

/* Newton's method has converged when each correction is within its rounding error, or is below
 * FOLLOW_SETTLED of its unknown while they shrink so fast that the next would be rounding. */
#define FOLLOW_MOST_CORRECTIONS 12
#define FOLLOW_SETTLED 1e-9
#define FOLLOW_ROUNDOFF 0x1p-53

/* An unknown that a correction shrinks by this factor is tried as zero. If it is not zero, the next
 * correction restores it. */
#define FOLLOW_COLLAPSE 1e-10

/* Where an unknown's rounding error is over this share of it, the root is tested for being regular.
 */
#define FOLLOW_SUSPECT_ERROR 1e-11

/* A leg is given up after so many steps, or when one is below either of these: a share of the leg,
 * and a share of the distance from the leg's nearer end. */
#define FOLLOW_MOST_STEPS 100000
#define FOLLOW_LEAST_STEP 1e-100
#define FOLLOW_LEAST_SHARE 0x1p-51

/* Verdicts on where a root stuck. Something is imminent if it is due within FOLLOW_FOLD_SHARE of
 * the leg or of the parameters. The root has escaped if a pole is, and an unknown grows at this
 * share of the Jacobian's rate or more. It is at a fold if a singular Jacobian is, or if rounding
 * alone changes that by FOLLOW_FOLD_CHANGE; provided that it changes so many times as fast as any
 * function of the parameters. */
#define FOLLOW_FOLD_SHARE 1e-6
#define FOLLOW_LEAST_GROWTH 0.05
#define FOLLOW_FOLD_CHANGE (FOLLOW_AIM / 16)
#define FOLLOW_FOLD_PACES 8

#endif
