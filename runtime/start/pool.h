/* The roots known at one member of a family: refined, distinct, and closed under its symmetries. */
#ifndef RUNTIME_START_POOL_H
#define RUNTIME_START_POOL_H

#include "runtime/numeric/root_set.h"
#include "runtime/start/examine.h"

/* Above this hardness, better parameters are worth a search. */
#define POOL_EASY 1e4

typedef struct pool {
    arena *arena; /* a child of the maker's, which holds the pool and nothing else */
    const examiner *examiner;
    const double complex *parameters;
    int threads;
    bool keeps_excluded; /* those that are regular; their images are not sought */
    root_set *table;
    int excluded; /* of the table's roots */

    /* The roots that were offered and new, and not found as images: at least one of each orbit. */
    int leader_count;
    int *leaders;
    double hardness; /* the worst of any root's relative error and size: lower is a better start */
    int lost_images; /* that were no usable roots, although the symmetry may be true */
} pool;

pool *pool_create(arena *a, const examiner *in, const double complex *parameters,
                  const double *scales, int threads);

/* The reach for points that are meant to be accurate already. */
#define POOL_NEAR 1e-5

typedef struct admission {
    uint8_t standing;
    bool repeated; /* it is a root that the pool had before the images of this call were added */
    float moved;   /* relative to its size, by refinement */
} admission;

/* Adds the new regular roots that lie within a relative `reach` of the points, and their images.
 * Fails, giving its place, if a symmetry takes a root to a point that is none. `report` is [count],
 * or NULL. */
void pool_admit(pool *p, const double complex *points, int count, double reach, admission *report);

/* A copy of the roots, in the order that they came. */
start_set pool_export(arena *a, const pool *p);

#endif
