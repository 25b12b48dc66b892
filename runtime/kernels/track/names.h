/* The shapes and the generated programs that the tracker's kernels ask for with SHAPE and RUN. */
#ifndef KERNELS_TRACK_NAMES_H
#define KERNELS_TRACK_NAMES_H

#include "runtime/kernels/lane/describe.h"

enum {
    SHAPE_UNKNOWNS,
    SHAPE_PARAMETERS,
    SHAPE_COEFFICIENTS, /* in an instance's table of polynomials in s */
    SHAPE_PIVOTING,     /* whether pivots are chosen at run time */
    SHAPE_BLOCKS,
    SHAPE_IMAGES, /* of a root under the symmetries, itself included */
    SHAPE_EXCLUSIONS,
    SHAPE_IMAGE_EXCLUSIONS, /* those that an image may be on although the tracked root is on none */
    SHAPE_SCREENED,         /* whether the excluded start roots were left out */
    SHAPE_MIXED,            /* whether the paths followed a square mixture of the equations */
    SHAPE_CHECKS,           /* equations as written */
    SHAPE_ANGLES,           /* the unknown angles, each of which is two unknowns */
    SHAPE_SHUFFLES,         /* whether the images only exchange unknowns and change their signs */
    TRACK_SHAPE_COUNT
};

enum {
    PROGRAM_coefficients,
    PROGRAM_linear,
    PROGRAM_key,
    PROGRAM_images,
    PROGRAM_exclusions,
    PROGRAM_image_exclusions,
    PROGRAM_checks,
    TRACK_PROGRAM_COUNT
};

#endif
