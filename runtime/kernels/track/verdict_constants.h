/* The constants by which kernels judge a root. None of them makes a verdict: each only draws the
 * line between what is shown and what is left undecided, for the host. */
#ifndef KERNELS_TRACK_VERDICT_CONSTANTS_H
#define KERNELS_TRACK_VERDICT_CONSTANTS_H

/* A root's error comes from one random probe of the rounding errors, which may partly cancel. The
 * true root is taken to lie within so many times that error. This is the root's radius. */
#define RADIUS_ERRORS 16

/* If a point is within one radius of being its own conjugate, then the conjugate of the true root
 * is within three radii of the point. One more allows for the two halves of a planar pair. */
#define CONJUGATE_RADII 4

/* A root's error bound has a term for the equations' curvature (see derive_rounding). So a root of
 * relative error e has no other within a relative distance of SEPARATION / e: the unit roundoff,
 * over that term's divisor of 4096, and halved as in Kantorovich's theorem. */
#define SEPARATION 0x1p-65

/* A hasty search for a root's neighbours covers at most so many cells along each axis. A launch
 * waits for its slowest root, and refining that one takes less time than a wider search. */
#define HASTY_CELLS 8

/* A polished root has a backward error near the rounding level. An end with one above this is not
 * shown to be a root. */
#define MOST_RESIDUAL 1e-9

/* A point lies within a radius of its root, and making it real or a part of it zero moves it by up
 * to another. Its equations may miss zero by as much as so many radii explain. */
#define MISS_RADII 2

/* A root that the host has refined is right to within the rounding of each unknown, plus that of a
 * number of this size: the host works to at least 72 bits. */
#define REFINED_ERROR 0x1p-53
#define REFINED_SCALE 0x1p-16

#endif
