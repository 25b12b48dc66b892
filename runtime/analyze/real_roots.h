/* Which roots of the loop equations are real, for a linkage whose dimensions have been rounded. */
#ifndef RUNTIME_ANALYZE_REAL_ROOTS_H
#define RUNTIME_ANALYZE_REAL_ROOTS_H

#include "compiler/codegen/program.h"
#include "compiler/homotopy/family.h"

#include <lockstep.h>

typedef struct realness_test {
    const program *rows; /* the Jacobian, the equations, and what rounding does to them */
    int unknowns;
    int rotations; /* the first so many pairs of unknowns: each is a rotation and its reciprocal */
    double rounding; /* of the equations' numbers, relative to the linkage's size */
    double *scales;
} realness_test;

realness_test realness_test_create(arena *a, const family *f, int rotations, double rounding);

typedef enum root_realness {
    ROOT_COMPLEX,
    ROOT_REAL,
    /* It is singular, or rounding could make it meet another. A real point beside it closes the
     * loops to within rounding. */
    ROOT_NEARLY_SINGULAR,
    ROOT_REPEATED, /* the same, and an earlier root of that kind stands for it */
    ROOT_UNDECIDED
} root_realness;

typedef struct judged_root {
    root_realness realness;
    double radius;         /* how far rounding may have moved it, in radians and sizes */
    double complex *point; /* the real point beside it */
} judged_root;

/* [count], for all the roots at one input. */
judged_root *real_roots_judge(arena *a, const realness_test *t, double complex input,
                              const lockstep_root *labels, const double complex *roots, int count);

#endif
