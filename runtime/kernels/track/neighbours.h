/* Whether a root has its neighbourhood to itself.
 *
 * That turns "within its error of being real" into "real". The conjugate of a root of real
 * equations is a root too. If it lies so near that it can be no other root, it is the same one. */
#pragma once

#include "runtime/kernels/track/candidate.h"
#include "runtime/kernels/track/key_chains.h"

#ifdef SCOPED
#define may_be_conjugate SCOPED(may_be_conjugate)
#define is_separated SCOPED(is_separated)
#define is_end_near SCOPED(is_end_near)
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
    bool separated = !IS_OWN_ERROR(error);
    EACH (i, SHAPE(UNKNOWNS))
        separated &=
            CONJUGATE_RADII * root_radius(x[i], error, scales[i]) * error < SEPARATION * abs1(x[i]);
    return separated;
}

/* Whether the end of one of a block's paths is that near to x. */
DEVICE bool is_end_near(const kernel_model *m, const complex_lane *x, double error,
                        const chunk_roots *f, uint32_t b, uint32_t path) {
    (void)m;
    const block_ends *block = &f->blocks[b];
    const complex_double *end = block->ends + (uint64_t)path * block->unknowns;
    bool near = PATH_HAS_ROOT(block->statuses[path]);
    EACH (i, SHAPE(UNKNOWNS)) {
        if (!near)
            break;
        if (f->places[i].block == b)
            near = may_be_conjugate(x[i], error, end[f->places[i].index], block->errors[path],
                                    f->scales[i]);
    }
    return near;
}

/* Counts those ends. x is the end of the path `own`, or an image of it, and so has its key. Only
 * the cells that such an end's key can lie in are searched, unless they are all the cells. */
DEVICE uint32_t ends_near(const kernel_model *m, const complex_lane *x, double error,
                          double key_error, const chunk_roots *f, uint32_t b, uint32_t own) {
    const block_ends *block = &f->blocks[b];
    const double reach = KEY_REACH + 2 * KEY_ERRORS * CONJUGATE_RADII * RADIUS_ERRORS * key_error;
    const double across = 2 + 2 * reach / KEY_CELL;
    if (f->hasty && !(across < HASTY_CELLS))
        return 2;
    uint32_t count = 0;
    if (!(block->heads && across * across < block->paths)) {
        LOOP (k, (int)block->paths)
            count += is_end_near(m, x, error, f, b, own - own % block->paths + (uint32_t)k);
        return count;
    }
    const key_cell low = key_cell_at(block->keys[own], -reach);
    const key_cell high = key_cell_at(block->keys[own], reach);
    EACH_KEY_CELL (cell, low, high)
        for (uint32_t link = block->heads[key_chain(block->paths, own, cell)]; link;
             link = block->links[link - 1]) {
            const key_cell home = key_cell_at(block->keys[link - 1], 0);
            count += home.column == cell.column && home.row == cell.row &&
                     is_end_near(m, x, error, f, b, link - 1);
        }
    return count;
}

/* The same over every image of every end. One of those is near x only if the end is near an image
 * of x, which takes far fewer images. A layout with images has one block. */
DEVICE uint32_t images_near(const kernel_model *m, const complex_lane *x, double error,
                            const chunk_roots *f, uint32_t instance, uint32_t own) {
    const int n = SHAPE(UNKNOWNS);
    complex_lane images[ROOM(IMAGES) * (ROOM(UNKNOWNS) + 1)];
    images_of(m, images, x, error, f, instance);
    double key_error = 0;
    LOOP (image, SHAPE(IMAGES))
        key_error += images[image * (n + 1) + n].re;
    uint32_t count = 0;
    LOOP (image, SHAPE(IMAGES)) {
        const complex_lane *y = images + image * (n + 1);
        count += ends_near(m, y, y[n].re, key_error, f, 0, own);
    }
    return count;
}

/* For a candidate of an instance that the host has not solved. A path that gave no root is passed
 * over, since it already leaves the instance undecided. */
DEVICE bool is_alone(const kernel_model *m, const complex_lane *x, double error,
                     const chunk_roots *f, uint32_t instance, uint32_t candidate) {
    if (is_separated(m, x, error, f->scales))
        return true;
    const int32_t *paths = f->candidates + (uint64_t)candidate * (SHAPE(BLOCKS) + 1);
    bool alone = true;
    LOOP (b, SHAPE(BLOCKS)) {
        const uint32_t own = instance * f->blocks[b].paths + (uint32_t)paths[b];
        alone =
            alone && (SHAPE(IMAGES) > 1 ? images_near(m, x, error, f, instance, own)
                                        : ends_near(m, x, error, error, f, (uint32_t)b, own)) <= 1;
    }
    return alone;
}
