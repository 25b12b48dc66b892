/* The programs that the search for start roots runs on the host. Threads may share them. */
#ifndef COMPILER_HOMOTOPY_START_PROGRAMS_H
#define COMPILER_HOMOTOPY_START_PROGRAMS_H

#include "compiler/homotopy/host_system.h"

/* What it takes to verify a root of a family. The bounds are those of derive_rounding. */
typedef struct verify_programs {
    const model *model;
    const family *family;
    /* The equations, with bounds on their rounding errors as the rows' sizes. Extra i is added to
     * the size of unknown i in those bounds, as real input i is in the tests. */
    const host_system *system;
    const program *values; /* the equations alone */
    /* The tests of the exclusions, the poles, and the checks of a squared family. A bound on the
     * rounding error of each follows them. */
    const program *tests;
    int test_count;
    const program *arguments; /* of each exp, sin and cos of the parameters in the equations */
    int argument_count;
    bool *in_argument;          /* [parameters] */
    const program **symmetries; /* [the model's] */
    int slots;                  /* enough for any of these programs */
} verify_programs;

verify_programs *verify_programs_create(arena *a, const model *m, const family *f);

/* The equations as functions of the unknowns and the parameters together. Their zeros are the
 * family's incidence variety: all pairs of a root and its parameters. */
typedef struct incidence_system {
    int rows;
    int moving; /* the first so many parameters are differentiated by */
    /* The values, the Jacobian by the unknowns as [rows][unknowns], and the derivatives by the
     * parameters as [moving][rows]. */
    const program *program;
} incidence_system;

/* A squared family gives its equations as written, unless there are more than `most_rows`. */
incidence_system incidence_system_create(arena *a, const family *f, int most_rows, int most_moving);

#endif
