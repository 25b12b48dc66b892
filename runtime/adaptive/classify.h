/* Refines the end of a path, and tests it against the equations as written, the poles and the
 * exclusions. */
#ifndef RUNTIME_ADAPTIVE_CLASSIFY_H
#define RUNTIME_ADAPTIVE_CLASSIFY_H

#include "runtime/adaptive/path_end.h"
#include "runtime/adaptive/target.h"

/* One thread uses a classifier at a time. */
typedef struct end_classifier end_classifier;
end_classifier *end_classifier_create(arena *a, const adaptive_target *s);

/* Fills in an end whose `status` the endgame has given, and may change that. */
void classify_limit(end_classifier *in, path_end *end, const path_limit *found);

/* The same for a point that is said to be a regular root. Unless `thorough`, it stays in double
 * precision where that leaves no doubt. */
void classify_root(end_classifier *in, path_end *end, const double complex *root, bool thorough);

#endif
