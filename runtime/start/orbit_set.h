/* The roots that a large search knows at its base point, held as whole orbits of the symmetries,
 * with what the search has learnt of each. */
#ifndef RUNTIME_START_ORBIT_SET_H
#define RUNTIME_START_ORBIT_SET_H

#include "runtime/start/delicate.h"
#include "runtime/start/recogniser.h"

typedef struct orbit {
    int first;        /* its roots follow each other in the fibre */
    int tracked;      /* the best-conditioned of them, from which paths start */
    uint8_t captures; /* how often a loop has led here from another orbit, up to MOST_CAPTURES */
    uint8_t leads;    /* how often one has led from here to a joined orbit, while this was not */
    bool joined;      /* it is taken to lie on the same component as the bulk of the roots */
    bool straggler;   /* it came when loops had all but ceased to bring new roots */
} orbit;

typedef struct orbit_set {
    fibre *fibre; /* whose arena holds all this; its representatives are not kept */
    const adaptive_target *target;
    int order; /* the most roots in an orbit */
    int count;
    orbit *orbits;
    /* Roots that are left out because an image of theirs is singular or infinite, or is unsettled.
     */
    root_set *broken;
    recogniser *recogniser; /* or NULL, and then the host checks every point */
} orbit_set;

/* The whole orbits of a fibre, which is freed. */
orbit_set *orbit_set_create(arena *a, fibre *known);

int orbit_of_root(const orbit_set *set, int root);

/* The orbit of the root that is at this point, or -1. Threads may look up side by side. */
int orbit_set_find(const orbit_set *set, const double complex *point);

/* Adds the orbits of those points that are new regular roots. `numbers` [count] gets the orbit of
 * each point, new or not, or -1. */
void orbit_set_add(orbit_set *set, int *numbers, const double complex *points, int count);

/* One thread's means to refine points at the base point. */
typedef struct point_refiner {
    arena *arena;
    const orbit_set *set;
    root_verifier *verifier;
    end_classifier *classifier; /* made on first need */
} point_refiner;

point_refiner refiner_open(arena *a, const orbit_set *set);

/* As verify_root, for a point that should be near its root already. What is too ill-conditioned for
 * double precision is decided in higher precision, and its error is then given as infinite. */
point_kind refiner_run(point_refiner *r, double complex *x, double *error);

#endif
