/* One instance, as all its paths see it, and how accurately they are followed. */
#ifndef RUNTIME_ADAPTIVE_TARGET_H
#define RUNTIME_ADAPTIVE_TARGET_H

#include "compiler/homotopy/instance_facts.h"
#include "runtime/adaptive/endgame.h"

typedef struct adaptive_target {
    const host_programs *programs;
    const exact_parameters *parameters;
    const double *scales; /* [unknowns]: unknown v is scales[v] times the homotopy's */
    endgame_options options;
    bool real;         /* its equations and exclusions are, so its roots come in conjugate pairs */
    bool rounded;      /* it is overdetermined, and some of its numbers were printed from doubles */
    bool beyond_range; /* its data call for more accuracy than a path can have */
    int separation_bits;             /* to which distinct roots of such a system may agree */
    struct exact_count *exact_count; /* made on first need, and shared by the copies of this */
    instance_facts facts;
    int height; /* of its data, without the numbers that were rounded */
} adaptive_target;

/* For a homotopy of so many paths, whose data span `spread` bits in size. */
adaptive_target adaptive_target_of(arena *a, const host_programs *c, const exact_parameters *m,
                                   const double *scales, double spread, uint64_t paths);

/* The same instance with other options: paths that grow are followed several times as far, and
 * limits and zeros are taken to twice the bits. */
const adaptive_target *adaptive_target_deepened(arena *a, const adaptive_target *s);

#endif
