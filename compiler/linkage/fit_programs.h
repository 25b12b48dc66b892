/* The programs with which linkages are fitted to a task by least squares.
 *
 * There are thousands of topologies, but the loop equations of all have one form. Each is linear in
 * the *terms*: the rotation of each coordinate, 1 for the ground, and each slider's travel times
 * the rotation of its guide. So the programs are generated for a *structure*, which is the sizes of
 * the Assur groups and the number of sliders, and the topology is in their inputs.
 *
 * The first coordinate is the driver's, and those of each group follow in turn. A coordinate that
 * is a travel has a rotation too, whose coefficients are 0. A *rate* is by the driver's coordinate.
 *
 *     unknowns    [terms]: the rotations, 1, and the travels
 *                 [coordinates]: each one's rate, plus i times an effort that is applied to it
 *                 a force on the point
 *     parameters  [loops + 1][terms]: the coefficients of each loop, and then of a point
 *     reals       for each slider, [coordinates + 1] that are 1 at its guide's term, and
 *                 [coordinates] that are 1 at its travel; the others are 0 */
#ifndef COMPILER_LINKAGE_FIT_PROGRAMS_H
#define COMPILER_LINKAGE_FIT_PROGRAMS_H

#include "compiler/linkage/linkage.h"

typedef struct linkage_structure {
    int sliders, groups;
    int loops[LINKAGE_MAX_COORDINATES / 2]; /* of each group */
} linkage_structure;

typedef struct fit_programs {
    const program *newton; /* for each coordinate after the first: its correction + i its rate */
    const program *point;  /* the point, and its velocity at the given rates */
    /* The rate of the work that the force and the efforts do, and the force in each loop that holds
     * them with the driver locked. Those are the multipliers of the adjoint method. */
    const program *reactions;
    const program *sines; /* of each group's transmission angle, with a sign */
    /* For the sum of the sines, each times the effort of its number: the rate, and the gradient by
     * the loops' coefficients as the linkage stays assembled. */
    const program *slopes;
} fit_programs;

fit_programs fit_programs_build(arena *a, const linkage_structure *structure);

#endif
