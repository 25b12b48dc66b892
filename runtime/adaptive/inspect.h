/* What the end of a path is as a root of the equations as written. */
#ifndef RUNTIME_ADAPTIVE_INSPECT_H
#define RUNTIME_ADAPTIVE_INSPECT_H

#include "runtime/adaptive/endgame.h"
#include "runtime/adaptive/programs.h"

/* The arrays are [unknowns], and belong to whoever made the structure. */
typedef struct path_end {
    uint64_t path;
    ending ending;
    bool exhausted; /* it failed for want of work, so that smaller steps would not help */
    bool rejected;  /* a pole, excluded, or a root of the squared system alone */
    double residual;
    double complex *value, *remainder; /* their sum has twice the digits */
    double *error;
} path_end;

/* One instance, as all its paths see it. */
typedef struct subject {
    const careful *careful;
    const member *member;
    const double *scales; /* [unknowns]: unknown v is scales[v] times the homotopy's */
    effort effort;
} subject;

/* One thread uses an inspector at a time. */
typedef struct inspector inspector;
inspector *inspector_create(arena *a, const subject *s);

/* Fills in an end whose `ending` the endgame has given, and may change that. */
void inspect_limit(inspector *in, path_end *end, const limit *found);

/* The same for a point that is said to be a regular root. Unless `thorough`, it stays in double
 * precision where that leaves no doubt. */
void inspect_root(inspector *in, path_end *end, const double complex *root, bool thorough);

/* Whether a singular root lies on a curve of solutions. `multiplicity` is at least what it would
 * have if it were isolated. */
bool lies_on_curve(arena *a, const subject *s, const path_end *end, int multiplicity);

#endif
