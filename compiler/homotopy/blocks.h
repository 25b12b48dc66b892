/* The independent blocks of a family, and which of them are copies of each other. */
#ifndef COMPILER_HOMOTOPY_BLOCKS_H
#define COMPILER_HOMOTOPY_BLOCKS_H

#include "compiler/homotopy/family.h"

/* Equations that share no unknown with the rest. There are as many of them as of their unknowns. */
typedef struct family_block {
    int size;
    int *equations, *unknowns; /* [size], as the family numbers them */
    /* The first block with the same equations but for the names of its unknowns and constant
     * factors; it may be this one. Unknowns of the two correspond in order. */
    int original;
} family_block;

/* A family with a block that is not square has no regular root, and is left in one piece. */
family_block *blocks_find(arena *a, const family *f, int *count);

/* One block on its own, with every parameter, and with the poles and exclusions that lie in it. */
family *blocks_family(arena *a, const family *f, const family_block *b);

/* The same for equations that also hold the `known` unknowns, which become further parameters. */
family *blocks_family_after(arena *a, const family *f, const family_block *b, const int *known,
                            int known_count);

/* The unknowns that `values` depend on. */
int *blocks_unknowns_of(arena *a, const family *f, const node *values, int value_count, int *count);

#endif
