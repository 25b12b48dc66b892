/* The known part of the fibre over one point of parameter space: its roots, refined, distinct and
 * closed under the symmetries. */
#ifndef RUNTIME_START_FIBRE_H
#define RUNTIME_START_FIBRE_H

#include "runtime/numeric/root_set.h"
#include "runtime/start/verify.h"

typedef struct fibre {
    arena *arena; /* holds the fibre and nothing else, so freeing it frees the fibre */
    const verify_programs *programs;
    const double complex *parameters;
    int threads;
    bool keeps_excluded; /* regular excluded roots are kept, though without their images */
    root_set *roots;
    int excluded; /* how many of the roots are excluded ones */
    int delicate; /* and how many are as delicate.h says */

    /* The roots that were offered and new, and not found as images: at least one of each orbit. */
    int representative_count;
    int *representatives;
    /* The largest, over the roots, of the relative error in units of roundoff and of the size over
     * the scale. Paths start more easily where it is low. */
    double condition;
    int lost_images; /* images that were no usable roots, yet disproved no symmetry */
} fibre;

fibre *fibre_create(arena *a, const verify_programs *programs, const double complex *parameters,
                    const double *scales, int threads);

/* An empty fibre at the parameters of some rough roots, with the scales that they give. */
fibre *fibre_create_for(arena *a, const verify_programs *programs, const start_set *rough,
                        int threads);

/* What became of a point that was offered. */
typedef struct point_report {
    uint8_t kind;  /* a point_kind */
    bool repeated; /* it was known before this call added any images */
    float moved;   /* the relative distance that refinement moved it */
} point_report;

/* Adds the new regular roots that lie within the relative distance `most_moved` of the points, and
 * their images. Fails, giving its place, if a symmetry takes a root to a point that is none.
 * `reports` is [count], or NULL. */
void fibre_add(fibre *p, const double complex *points, int count, double most_moved,
               point_report *reports);

/* A copy of the roots, in the order that they came. */
start_set fibre_export(arena *a, const fibre *p);

/* The same without a copy, which frees the fibre. */
start_set fibre_surrender(arena *a, fibre *p);

/* One root's part in a fibre's `condition`, from its relative error. */
double fibre_condition(const root_set *t, const double complex *x, double error);

#endif
