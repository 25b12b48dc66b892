/* The host's one way to tell roots apart: a set of points, each found again in about constant time
 * from any point that counts as the same. */
#ifndef RUNTIME_NUMERIC_ROOT_SET_H
#define RUNTIME_NUMERIC_ROOT_SET_H

#include "support/arena.h"
#include "support/complex.h"

/* Two plain points are one if each coordinate agrees to this share of its size plus its scale. It
 * is about the most that rounding leaves between two copies of a root with half its digits. */
#define ROOT_SET_TOLERANCE 2e-7

enum { MOST_SET_VALUES = 200000000 }; /* points times coordinates: 3.2 GB */

/* How well a point is known. Two such points are one if their discs overlap in each coordinate. */
typedef struct root_error {
    const double *radii;              /* [width], in the 1-norm */
    const double complex *remainders; /* [width]: the digits beyond a double's; or NULL */
} root_error;

/* Either all its points have errors, or all are plain. */
typedef struct root_set {
    arena *arena;
    int width, count, capacity;
    double *scales;         /* [width] */
    double complex *points; /* [count][width]; it moves as the set grows */

    arena *storage;
    root_error *errors;      /* [count] */
    double complex *weights; /* [width], of the projection that places a point */
    int *heads, *next;       /* chains of points, counted from 1 */
    int wide;                /* the chain of those whose errors span more than one cell */
} root_set;

root_set *root_set_create(arena *a, int width, const double *scales);

/* Makes room for so many points in all, which spares the copies of growing. */
void root_set_reserve(root_set *t, int count);

/* The index of the nearest point that is the same as this one, or -1. `error` is NULL for a plain
 * point. Threads may look up side by side. */
int root_set_find(const root_set *t, const double complex *point, const root_error *error);

/* Adds a finite point, even if it is there already. The error's arrays must outlast the set. */
void root_set_add(root_set *t, const double complex *point, const root_error *error);

/* The index of a plain point, which is added if it is new. */
int root_set_insert(root_set *t, const double complex *point);

/* For each point, the first of those that are the same as it, or are joined to it by such. */
int *root_set_clusters(arena *a, const root_set *t);

/* The usual size of each coordinate: the median of those that are not zero, or else 1. It looks at
 * no more than so many points. */
enum { MOST_SIZE_SAMPLES = 512 };
double *usual_sizes(arena *a, const double complex *points, int count, int width);

/* The largest difference in a coordinate, over its size plus its scale. Infinite for NaN. */
double relative_distance(const double complex *x, const double complex *y, const double *scales,
                         int width);

#endif
