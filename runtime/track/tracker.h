/* The kernels that follow one family's paths on one device. */
#ifndef RUNTIME_TRACK_TRACKER_H
#define RUNTIME_TRACK_TRACKER_H

#include "compiler/homotopy/homotopy.h"
#include "runtime/track/paths.h"
#include "runtime/track/rounds.h"

typedef struct tracker_programs {
    const homotopy *homotopy;
    /* One number for a root, the same for all of its images, from x, the parameters and the scales.
     */
    const program *key;
} tracker_programs;

static inline path_status path_fate_of(uint8_t end) {
    return end == PATH_REGULAR ? PATH_REGULAR : end == PATH_DIVERGED ? PATH_DIVERGED : PATH_FAILED;
}

/* `images` is [image_count][unknowns] in `g`, or NULL if there is no symmetry. */
tracker_programs tracker_compile(arena *a, const family *f, const start_set *samples,
                                 unsigned disabled, const graph *g, const node *images,
                                 int image_count);

void tracker_specs(kernel_spec specs[STAGE_COUNT], const tracker_programs *p);

tracker *tracker_open(arena *a, device *d, const tracker_programs *p);

/* A guess at the real operations that so many paths take, for choosing a device. `steps` is 0
 * unless they are equal. */
double tracker_work(const tracker_programs *p, double paths, int steps);

/* Errors are relative to |x| + scale, and the scale of an unknown is its median size in `set`. */
double *tracker_scales(arena *a, const start_set *set, int unknowns);

/* The first round that the options ask for, if a pilot does not choose another. */
strategy tracker_strategy(const lockstep_options *options, const device *d, bool single);

/* Puts the kernels that nearly every chunk needs in `list`, and returns how many they are. */
int tracker_first_needed(kernel **list, const tracker *t, const strategy *s);

#endif
