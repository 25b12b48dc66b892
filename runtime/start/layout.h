/* The fewest paths that give all of a family's roots, and how the roots are put together from them:
 * independent blocks are tracked apart, copies of a block once, and one root of each orbit. */
#ifndef RUNTIME_START_LAYOUT_H
#define RUNTIME_START_LAYOUT_H

#include "compiler/homotopy/family.h"
#include "compiler/homotopy/group_images.h"

/* A system that is tracked. It has all the parameters of the whole family. */
typedef struct layout_part {
    const family *family; /* only its `equations` are used */
    start_set start;      /* the roots that are tracked */
} layout_part;

typedef struct layout_block {
    int part;
    int *unknowns; /* [the part's unknowns]: which unknown of the whole family each one is */
} layout_block;

typedef struct layout {
    const family *family;
    int part_count, block_count;
    layout_part *parts;
    layout_block *blocks;
    int paths; /* for one instance, over all parts */

    /* The symmetry group, if paths are saved by it. There is then one block, with the unknowns in
     * their own order, and every orbit is as large as the group. The first image is the identity.
     */
    group_images images;

    /* One for each start root of the whole family: a path of each block's part, then an image. */
    int candidate_count;
    int32_t *candidates; /* [candidate_count][block_count + 1] */
    start_set start;     /* those start roots, in the same order */
    /* The first so many candidates are all different linkages. Each of the rest is one of them
     * relabelled, by a symmetry that is no cognate. */
    int distinct_count;
    int most_labellings; /* of one linkage among the candidates */
    uint8_t *excluded;   /* [candidate_count]: whether its start root is excluded */
    int missing;         /* start roots that are lacking, which count as failed in every instance */
    bool screened;       /* no start root is excluded */
    /* [candidate_count][unknowns]: whether it is zero in every instance. NULL if none is. */
    const uint8_t *zeros;
} layout;

/* `start` is as start_roots gives it, and `disabled` holds LOCKSTEP_NO_... switches. */
layout *layout_create(arena *a, const model *m, const family *f, const start_set *start,
                      unsigned disabled);

/* The same for a set of so many orbits in the order of arrangement.h, which it does not copy. */
layout *layout_of_arranged(arena *a, const model *m, const family *f, const start_set *start,
                           int orbits, unsigned disabled);

#endif
