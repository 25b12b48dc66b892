/* The order in which a large set of start roots is kept, so that a solver can use it as it lies.
 *
 * The set is cut into as many equal runs as the symmetry group has elements. The first run has the
 * root of each orbit from which paths start, and each other run has their images under one element.
 * The runs that are different linkages come before those that only relabel them. */
#ifndef RUNTIME_START_ARRANGEMENT_H
#define RUNTIME_START_ARRANGEMENT_H

#include "compiler/homotopy/group_images.h"

typedef struct arrangement {
    group_words group; /* of order 0 if the roots are not so arranged */
    int *elements;     /* [order]: of each run */
    int linkages;      /* the runs that are different linkages */
} arrangement;

/* Takes a set in which the roots of each orbit follow each other, and rearranges it in place.
 * Returns false, and changes nothing, unless there is a symmetry and every orbit is whole. */
bool arrange_orbits(arena *a, const model *m, start_set *set, int threads);

/* Works out from its first orbit how a set of so many orbits was arranged. */
arrangement arrangement_of(arena *a, const model *m, const start_set *set, int orbits);

#endif
