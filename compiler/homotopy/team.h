/* A linear solve for a team: several lanes that share one path, each with a slice of the program.
 *
 * The members pass values through a board in shared memory. Their work falls into phases, and all
 * meet between one phase and the next, so what one writes in a phase the others may read in any
 * later one. The board's first n slots hold the unknowns, and the next RIGHT_SIDES n the solutions.
 */
#ifndef COMPILER_HOMOTOPY_TEAM_H
#define COMPILER_HOMOTOPY_TEAM_H

#include "compiler/homotopy/homotopy.h"

typedef struct team_solve {
    const program *program;
    int blocks, border; /* as in bordered_blocks */
    int phases;
    int operations; /* real ones, of all the members */
    int code;       /* with loads and stores, but what several members run is counted once */
} team_solve;

/* `linear` must have planned pivots, and there are at least two members. */
team_solve team_solve_create(arena *a, const linear_programs *linear, int n, int members);

/* The same with one program for all the members, which is a fraction of the code to fetch. */
team_solve uniform_team_create(arena *a, const alike_solve *source, int n, int members);

#endif
