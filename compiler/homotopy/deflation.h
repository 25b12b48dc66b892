/* Deflation: a larger family in which a singular root of a generic member is a regular one.
 *
 * Where the Jacobian J has rank r, the equations J (v + B l) = 0 are added, with r new unknowns l
 * and random real v and B. That lowers the root's multiplicity, and is repeated until the rank is
 * full (Leykin, Verschelde and Zhao, 2006). */
#ifndef COMPILER_HOMOTOPY_DEFLATION_H
#define COMPILER_HOMOTOPY_DEFLATION_H

#include "compiler/homotopy/family.h"

/* Each step doubles the equations, and nearly so the unknowns. */
enum { MOST_DEFLATIONS = 6, MOST_DEFLATED_UNKNOWNS = 40 };

typedef struct deflation {
    model *model;          /* its first unknowns are the family's, and its poles are exclusions */
    double complex *point; /* the root, with its further unknowns */
    int depth, ranks[MOST_DEFLATIONS];
} deflation;

/* A root of a family that is not overdetermined, accurate to double precision. */
typedef struct singular_point {
    const double complex *parameters, *values;
    const double *scales; /* the usual size of each unknown */
    int slices;           /* hyperplanes through it, which cut the curve or surface that it is on */
    int most_depth;       /* up to MOST_DEFLATIONS */
} singular_point;

/* `f` is the family of `m`. The model is NULL if the rank is not full within the limits. Ranks are
 * estimated, so the caller must verify the point. Without slices, the same ranks give the same
 * model. */
deflation deflation_find(arena *a, const model *m, const family *f, const singular_point *root);

#endif
