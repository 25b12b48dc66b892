/* A homotopy to one instance from a start system that has the same degrees in each group of
 * unknowns, and whose roots are known in advance.
 *
 * Its equation i is the product, over the groups in which it has a degree d, of L^d - r h^d. L is a
 * random linear form in the group's unknowns, r a random number, and h the group's homogenising
 * coordinate. With one group L is unknown i, which is the total-degree system.
 *
 * A polyhedral start brings a sparse system of its own instead, with the target's supports. */
#ifndef COMPILER_HOMOTOPY_START_HOMOTOPY_H
#define COMPILER_HOMOTOPY_START_HOMOTOPY_H

#include "compiler/homotopy/host_programs.h"
#include "compiler/homotopy/polyhedral_homotopy.h"
#include "support/random.h"

typedef struct start_homotopy {
    host_system *system; /* scaled target + rho start */
    graph *graph;
    node *target, *start;      /* [unknowns], homogeneous */
    int *degrees;              /* [unknowns][groups] */
    double complex *forms;     /* [unknowns][unknowns]: the coefficients of every L */
    double complex *constants; /* [unknowns][groups]: r */
} start_homotopy;

/* Unknown v of the family is unknown_scales[v] times the homotopy's, and equation i is multiplied
 * by 2 to the power equation_shifts[i]. `sparse` is the start system, or NULL for the products. */
start_homotopy *start_homotopy_create(arena *a, const host_programs *c, int groups,
                                      const int *group_of, const double *unknown_scales,
                                      const long *equation_shifts, const sparse_system *sparse,
                                      random_state *r);

/* The same paths for the device's tracker: (1 - q) target + q start in affine coordinates, as a
 * family with the one parameter q = rho / (1 + rho). `values` are the instance's parameters. */
family *start_homotopy_affine(arena *a, const start_homotopy *start, const double complex *values);

#endif
