/* Whether a root has its neighbourhood to itself.
 *
 * That turns "within its error of being real" into "real". The conjugate of a root of real
 * equations is a root too. If it lies so near that it can be no other root, it is the same one. */
#pragma once

#include "runtime/kernels/track/candidate.h"

#ifdef SCOPED
#define may_be_conjugate SCOPED(may_be_conjugate)
#define is_separated SCOPED(is_separated)
#define ends_near SCOPED(ends_near)
#define images_near SCOPED(images_near)
#define is_alone SCOPED(is_alone)
#endif

/* In one unknown, whether another root, at y, may lie where the conjugate of the root at x does. */
DEVICE bool may_be_conjugate(complex_lane x, double x_error, complex_lane y, double y_error,
                             double scale) {
    return !(abs1(minus(x, y)) >
             CONJUGATE_RADII * root_radius(x, x_error, scale) + root_radius(y, y_error, scale));
}

/* The usual case: the root is so well conditioned that no other can be that near. The distance is
 * measured against each unknown's own size, so a scale that is too large can only fail the test. */
DEVICE bool is_separated(const kernel_model *m, const complex_lane *x, double error,
                         const double *scales) {
    (void)m;
    bool separated = error != ROUNDING_ONLY;
    EACH (i, SHAPE(UNKNOWNS))
        separated &=
            CONJUGATE_RADII * root_radius(x[i], error, scales[i]) * error < SEPARATION * abs1(x[i]);
    return separated;
}

/* Counts the ends of one block's paths that are that near to x. */
DEVICE uint32_t ends_near(const kernel_model *m, const complex_lane *x, double error,
                          const chunk_roots *f, uint32_t instance, uint32_t b) {
    (void)m;
    const block_ends *block = &f->blocks[b];
    uint32_t count = 0;
    LOOP (k, (int)block->paths) {
        const uint64_t path = instance * block->paths + (uint32_t)k;
        const complex_double *end = block->ends + path * block->unknowns;
        bool near = PATH_HAS_ROOT(block->statuses[path]);
        EACH (i, SHAPE(UNKNOWNS)) {
            if (!near)
                break;
            if (f->places[i].block == b)
                near = may_be_conjugate(x[i], error, end[f->places[i].index], block->errors[path],
                                        f->scales[i]);
        }
        count += near;
    }
    return count;
}

/* The same over every image of every end. One of those is near x only if the end is near an image
 * of x, which takes far fewer images. A layout with images has one block. */
DEVICE uint32_t images_near(const kernel_model *m, const complex_lane *x, double error,
                            const chunk_roots *f, uint32_t instance) {
    const int n = SHAPE(UNKNOWNS);
    complex_lane images[ROOM(IMAGES) * (ROOM(UNKNOWNS) + 1)];
    images_of(m, images, x, error, f, instance);
    uint32_t count = 0;
    LOOP (image, SHAPE(IMAGES)) {
        const complex_lane *y = images + image * (n + 1);
        count += ends_near(m, y, y[n].re, f, instance, 0);
    }
    return count;
}

/* For a candidate of an instance that the host has not solved. A path that gave no root is passed
 * over, since it already leaves the instance undecided. */
DEVICE bool is_alone(const kernel_model *m, const complex_lane *x, double error,
                     const chunk_roots *f, uint32_t instance) {
    if (is_separated(m, x, error, f->scales))
        return true;
    if (SHAPE(IMAGES) > 1)
        return images_near(m, x, error, f, instance) <= 1;
    bool alone = true;
    LOOP (b, SHAPE(BLOCKS))
        alone = alone && ends_near(m, x, error, f, instance, (uint32_t)b) <= 1;
    return alone;
}
