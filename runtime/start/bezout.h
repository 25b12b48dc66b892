/* Multihomogeneous Bezout numbers, and the start roots that they count.
 *
 * A start root gives each equation to one group, so that every group has as many equations as
 * unknowns, and picks one of the equation's `degree` roots in that group. */
#ifndef RUNTIME_START_BEZOUT_H
#define RUNTIME_START_BEZOUT_H

#include "support/arena.h"

typedef struct bezout bezout;

/* `degrees` is [unknowns][group_count]. Takes the steps that it used from `*budget`, and returns
 * NULL if there were too few. */
bezout *bezout_create(arena *a, int unknowns, int group_count, const int *groups,
                      const int *degrees, double *budget);

double bezout_number(const bezout *b);

/* The group and the root, from 0 to its degree there, that start root `index` gives each equation.
 * The Bezout number must be below 2^53. Threads may share `b`. */
void bezout_choice(const bezout *b, uint64_t index, int *group, int *root);

#endif
