/* A set of points, each found again in constant time from any point that is close to it. */
#ifndef RUNTIME_NUMERIC_ROOT_SET_H
#define RUNTIME_NUMERIC_ROOT_SET_H

#include "support/arena.h"
#include "support/complex.h"

#include <complex.h>
#include <math.h>

/* Two points are one if each coordinate agrees to this share of its size plus its scale. */
#define ROOT_SET_TOLERANCE 2e-7

enum { MOST_START_VALUES = 200000000 }; /* roots times unknowns */

typedef struct root_set {
    arena *arena;
    int width, count, capacity;
    double *scales;         /* [width] */
    double complex *points; /* [count][width]; it moves as the table grows */

    arena *storage;
    double complex *weights; /* [width], of the projection that places a point */
    int *heads, *next;       /* chains of points, counted from 1 */
} root_set;

root_set *root_set_create(arena *a, int width, const double *scales);

/* The point's index, or -1. Threads may look up side by side. */
int root_set_find(const root_set *t, const double complex *point);

/* The point's index, which is the old count if it was new. It must be finite. */
int root_set_insert(root_set *t, const double complex *point);

/* The usual size of each coordinate: the median of those that are not zero, or else 1. */
double *usual_sizes(arena *a, const double complex *points, int count, int width);

/* The largest difference in a coordinate, over its size plus its scale. Infinite for NaN. */
double relative_distance(const double complex *x, const double complex *y, const double *scales,
                         int width);

#endif
