/* Refines the end of a path, and tests it against the equations as written, the poles and the
 * exclusions. */
#ifndef RUNTIME_ADAPTIVE_CLASSIFY_H
#define RUNTIME_ADAPTIVE_CLASSIFY_H

#include "compiler/homotopy/host_programs.h"
#include "runtime/adaptive/endgame.h"

/* The arrays are [unknowns], and belong to whoever made the structure. */
typedef struct path_end {
    uint64_t path;
    path_status status;
    bool exhausted; /* it used up its work, so smaller steps would not help */
    bool rejected;  /* a pole, excluded, or a root of the squared system alone */
    double residual;
    double condition; /* the relative move of the root, for a relative change of the terms */
    double complex *value, *remainder; /* their sum has twice the digits */
    double *error;
} path_end;

/* One instance, as all its paths see it. */
typedef struct adaptive_target {
    const host_programs *programs;
    const exact_parameters *parameters;
    const double *scales; /* [unknowns]: unknown v is scales[v] times the homotopy's */
    endgame_options options;
} adaptive_target;

/* For a homotopy of so many paths, whose data span `spread` bits in size. */
adaptive_target adaptive_target_of(arena *a, const host_programs *c, const exact_parameters *m,
                                   const double *scales, double spread, uint64_t paths);

/* One thread uses a classifier at a time. */
typedef struct end_classifier end_classifier;
end_classifier *end_classifier_create(arena *a, const adaptive_target *s);

/* Fills in an end whose `status` the endgame has given, and may change that. */
void classify_limit(end_classifier *in, path_end *end, const path_limit *found);

/* The same for a point that is said to be a regular root. Unless `thorough`, it stays in double
 * precision where that leaves no doubt. */
void classify_root(end_classifier *in, path_end *end, const double complex *root, bool thorough);

/* The end to all the digits that it has, rounded to so many bits. */
mpc_ptr path_end_precise(arena *a, const path_end *end, int unknowns, int bits);

#endif
