/* The programs with which a linkage's dimensions are fitted to a task by least squares.
 *
 * Their unknowns are the mechanism's coordinates, of which the first is the driver's. Their
 * parameters are one complex *dimension* for each joint: a pin's place at the first position, or a
 * slider's direction. A *gradient* is by each dimension, as the linkage stays assembled with its
 * driver held, and a *rate* is by the driver's angle. None depends on the number of positions.
 *
 * A limit is an expression that must not be positive. The *excess* is the sum of the squares of
 * those that are. The programs' reals are the bounds below. */
#ifndef COMPILER_LINKAGE_FIT_PROGRAMS_H
#define COMPILER_LINKAGE_FIT_PROGRAMS_H

#include "compiler/linkage/linkage.h"

/* The least sine of the transmission angle; one over the square of the distance from the origin
 * that no pin may pass; and the square of the greatest link ratio. */
enum { BOUND_SINE, BOUND_REACH, BOUND_RATIO, BOUNDS };

typedef struct fit_programs {
    int groups;            /* Assur's, that close a loop */
    const program *newton; /* the corrections of the coordinates after the first */
    const program *point;  /* the point, its rate, and the gradients of its x and of its y */
    const program *turn;   /* the output link's rotation, and the rate and gradient of its angle */
    const program *gauges; /* the excess here, the point, that rotation, each group's sine */
    const program *slopes; /* the rate and the gradient of half that excess */
    const program *shape;  /* the excess of the limits that do not move, and half its gradient */
} fit_programs;

/* `point` is the joint of the `output` link that is traced, or -1. The driver must be a pin between
 * the ground and link 1. */
fit_programs fit_programs_build(arena *a, const mechanism *k, int output, int point);

#endif
