/* Grashof's classes of the four-bar with four pins. */
#ifndef RUNTIME_ANALYZE_GRASHOF_H
#define RUNTIME_ANALYZE_GRASHOF_H

#include "runtime/analyze/chain.h"

typedef struct grashof_class {
    const char *name;         /* NULL for any other linkage */
    double extremes, middles; /* the shortest and longest links together, and the other two */
    bool changes;             /* they are equal, so that all four can lie in line */
} grashof_class;

grashof_class grashof_classify(const mechanism *k, const joint_places *at);

#endif
