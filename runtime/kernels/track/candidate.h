/* Reads one candidate root of the whole system: from the host's result, or from the ends of its
 * blocks' paths. For kernels with one lane, whose spec has been through candidates_describe. */
#pragma once

#include "runtime/kernels/lane/lane.h"
#include "runtime/kernels/track/chunk_roots.h"
#include "runtime/kernels/track/verdict_constants.h"

#ifdef SCOPED
#define root_radius SCOPED(root_radius)
#define error_scale SCOPED(error_scale)
#define plain_error SCOPED(plain_error)
#define place_among SCOPED(place_among)
#define host_row SCOPED(host_row)
#define single_place SCOPED(single_place)
#define single_load SCOPED(single_load)
#define host_root SCOPED(host_root)
#define candidate_gather SCOPED(candidate_gather)
#define images_of SCOPED(images_of)
#define candidate_move SCOPED(candidate_move)
#define candidate_load SCOPED(candidate_load)
#define gaps_shown SCOPED(gaps_shown)
#define image_off_exclusions SCOPED(image_off_exclusions)
#define off_exclusions SCOPED(off_exclusions)
#define candidate_root SCOPED(candidate_root)
#endif

/* What an unknown's error is relative to, besides its own size. */
DEVICE double error_scale(complex_lane x, double error, double scale) {
    return IS_OWN_ERROR(error) && abs1(x) > 0 ? 0 : scale;
}

/* How far the true root may lie from x, in one unknown. */
DEVICE double root_radius(complex_lane x, double error, double scale) {
    return RADIUS_ERRORS * error * (abs1(x) + error_scale(x, error, scale));
}

/* An end's error, in a form that may be combined with others or magnified. */
DEVICE double plain_error(double error) {
    return IS_OWN_ERROR(error) ? CROWDED_ERROR : error;
}

/* Where a number is in an ascending list, or -1. */
DEVICE int32_t place_among(const uint32_t *list, uint32_t count, uint32_t number) {
    uint32_t low = 0, high = count;
    while (low < high) {
        const uint32_t middle = (low + high) / 2, found = list[middle];
        if (found == number)
            return (int32_t)middle;
        if (found < number)
            low = middle + 1;
        else
            high = middle;
    }
    return -1;
}

/* The instance's row among those that the host has solved, or -1. */
DEVICE int32_t host_row(const chunk_roots *f, uint32_t instance) {
    return place_among(f->host.instances, f->host.rows, instance);
}

/* The candidate's place among the single roots, or -1. */
DEVICE int32_t single_place(const chunk_roots *f, uint32_t instance, uint32_t candidate) {
    return place_among(f->single.numbers, candidate < f->single.candidates ? f->single.count : 0,
                       instance * f->single.candidates + candidate);
}

/* Reads the candidate if it is one of those, and returns whether it is. */
DEVICE bool single_load(const kernel_model *m, complex_lane *x, double *error, const chunk_roots *f,
                        uint32_t instance, uint32_t candidate) {
    (void)m;
    const int32_t place = single_place(f, instance, candidate);
    if (place < 0)
        return false;
    EACH (i, SHAPE(UNKNOWNS))
        x[i] = f->single.values[(uint64_t)place * SHAPE(UNKNOWNS) + i];
    *error = REFINED_ERROR;
    return true;
}

/* Reads a slot of a host's row, and returns whether it holds a regular root. The host has already
 * left out poles and excluded roots. */
DEVICE bool host_root(const kernel_model *m, complex_lane *x, double *error, const chunk_roots *f,
                      int32_t row, uint32_t candidate) {
    (void)m;
    const uint64_t slot = (uint64_t)row * f->host.slots + candidate;
    EACH (i, SHAPE(UNKNOWNS))
        x[i] = f->host.values[slot * SHAPE(UNKNOWNS) + i];
    *error = f->host.errors[slot];
    return f->host.roots[slot].kind == KIND_REGULAR;
}

/* The root of the candidate's orbit that was tracked. False if one of its paths gave none. */
DEVICE bool candidate_gather(const kernel_model *m, complex_lane *x, double *error,
                             const chunk_roots *f, uint32_t instance, uint32_t candidate) {
    (void)m;
    const int32_t *paths = f->candidates + (uint64_t)candidate * (SHAPE(BLOCKS) + 1);
    *error = 0;
    EACH (b, SHAPE(BLOCKS)) {
        const uint32_t path = instance * f->blocks[b].paths + (uint32_t)paths[b];
        if (!PATH_HAS_ROOT(f->blocks[b].statuses[path]))
            return false;
        const double own = f->blocks[b].errors[path];
        *error = b == 0 || own == *error ? own : larger(plain_error(own), plain_error(*error));
    }
    *error *= f->roundings ? f->roundings[instance] : 1;
    EACH (i, SHAPE(UNKNOWNS)) {
        const unknown_place place = f->places[i];
        const block_ends *block = &f->blocks[place.block];
        const uint64_t path = instance * block->paths + (uint32_t)paths[place.block];
        x[i] = block->ends[path * block->unknowns + place.index];
    }
    return true;
}

/* Each image of a root, followed by its relative error. */
DEVICE void images_of(const kernel_model *m, complex_lane *images, const complex_lane *x,
                      double error, const chunk_roots *f, uint32_t instance) {
    (void)m;
    const int n = SHAPE(UNKNOWNS);
    double reals[ROOM(UNKNOWNS) + 1];
    EACH (i, n)
        reals[i] = f->scales[i];
    reals[n] = error;
    RUN(images, images, x, f->parameters + (uint64_t)instance * SHAPE(PARAMETERS), reals);
    EACH (k, SHAPE(IMAGES)) {
        complex_lane *growth = &images[k * (n + 1) + n];
        growth->re = larger(plain_error(error), error * growth->re);
    }
}

/* From that root to the candidate's own. Returns whether that is another. */
DEVICE bool candidate_move(const kernel_model *m, complex_lane *x, double *error,
                           const chunk_roots *f, uint32_t instance, uint32_t candidate) {
    (void)m;
    const int image = f->candidates[(uint64_t)candidate * (SHAPE(BLOCKS) + 1) + SHAPE(BLOCKS)];
    if (SHAPE(IMAGES) > 1 && image > 0) {
        complex_lane images[ROOM(IMAGES) * (ROOM(UNKNOWNS) + 1)];
        images_of(m, images, x, *error, f, instance);
        const complex_lane *own = images + image * (SHAPE(UNKNOWNS) + 1);
        EACH (i, SHAPE(UNKNOWNS))
            x[i] = own[i];
        *error = own[SHAPE(UNKNOWNS)].re;
    }
    return SHAPE(IMAGES) > 1 && image > 0;
}

/* Fills in x and its relative error. Returns false if one of its paths gave no root. */
DEVICE bool candidate_load(const kernel_model *m, complex_lane *x, double *error,
                           const chunk_roots *f, uint32_t instance, uint32_t candidate) {
    const int32_t row = host_row(f, instance);
    if (row >= 0)
        return host_root(m, x, error, f, row, candidate);
    if (single_load(m, x, error, f, instance, candidate))
        return true;
    if (!candidate_gather(m, x, error, f, instance, candidate))
        return false;
    candidate_move(m, x, error, f, instance, candidate);
    return true;
}

/* Whether each gap is wider than the error can explain. NaN shows nothing. */
DEVICE bool gaps_shown(const complex_lane *gaps, int count, double error) {
    bool shown = true;
    EACH (k, count)
        shown &= gaps[2 * k].re > RADIUS_ERRORS * error * gaps[2 * k + 1].re;
    return shown;
}

/* Whether a tracked root is shown to be off every pole and exclusion. */
DEVICE bool off_exclusions(const kernel_model *m, const complex_lane *x, double error,
                           const chunk_roots *f, uint32_t instance) {
    (void)m;
    complex_lane gaps[2 * ROOM(EXCLUSIONS)];
    double scales[ROOM(UNKNOWNS)];
    EACH (i, SHAPE(UNKNOWNS))
        scales[i] = error_scale(x[i], error, f->scales[i]);
    RUN(exclusions, gaps, x, f->parameters + (uint64_t)instance * SHAPE(PARAMETERS), scales);
    return gaps_shown(gaps, SHAPE(EXCLUSIONS), error);
}

/* The same for an image of such a root. Where the map has a pole, the image has no digits. */
DEVICE bool image_off_exclusions(const kernel_model *m, const complex_lane *x, double error,
                                 const chunk_roots *f, uint32_t instance) {
    (void)m;
    complex_lane gaps[2 * ROOM(IMAGE_EXCLUSIONS)];
    RUN(image_exclusions, gaps, x, f->parameters + (uint64_t)instance * SHAPE(PARAMETERS),
        f->scales);
    return RADIUS_ERRORS * error < 1 && gaps_shown(gaps, SHAPE(IMAGE_EXCLUSIONS), error);
}

/* As candidate_load, but answers whether the candidate is a root that is wanted. No error bound can
 * show that a root lies on an exclusion. Only its start root can, since a path that starts on one
 * at generic parameters stays on it. */
DEVICE int candidate_root(const kernel_model *m, complex_lane *x, double *error,
                          const chunk_roots *f, uint32_t instance, uint32_t candidate) {
    const int32_t row = host_row(f, instance);
    if (row >= 0)
        return host_root(m, x, error, f, row, candidate) ? ANSWER_YES : ANSWER_NO;
    if (single_load(m, x, error, f, instance, candidate))
        return ANSWER_YES;
    if (!candidate_gather(m, x, error, f, instance, candidate))
        return ANSWER_NO;
    const bool off = off_exclusions(m, x, *error, f, instance);
    const bool moved = candidate_move(m, x, error, f, instance, candidate);
    if (off && (!moved || image_off_exclusions(m, x, *error, f, instance)))
        return ANSWER_YES;
    return !SHAPE(SCREENED) && f->excluded[candidate] ? ANSWER_NO : ANSWER_UNDECIDED;
}
