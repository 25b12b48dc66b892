/* A straight-line list of instructions: what the emitter prints and every interpreter runs. */
#ifndef COMPILER_CODEGEN_PROGRAM_H
#define COMPILER_CODEGEN_PROGRAM_H

#include "compiler/algebra/graph.h"

typedef struct instruction {
    uint8_t op;   /* an operation */
    uint8_t bank; /* of an input */
    bool real;
    int index;      /* of an input, a constant or an output */
    int operand[3]; /* earlier instructions, or -1 */
    int slot[4];    /* where an interpreter finds the operands, then where it keeps the result */
} instruction;

typedef struct program_constant {
    const rational *exact; /* in the graph that the program came from */
    double re, im;         /* rounded to nearest */
} program_constant;

enum { MOST_TEAM_MEMBERS = 16 };

/* The index of an input or an output for each member of a team, or -1 for one that has none. */
typedef struct member_places {
    int of[MOST_TEAM_MEMBERS];
    int sided; /* whether it belongs to the program's `sided_phase` */
} member_places;

typedef struct program {
    int count, constant_count, output_count;
    int slot_count; /* the most values alive at once */
    instruction *code;
    program_constant *constants;
    int products;   /* of two complex numbers */
    int operations; /* real additions, multiplications and fused pairs */
    int flops;      /* with a fused pair counted as two */

    /* A team's program has no code of its own, but a slice for each member. A slice's unknowns and
     * outputs are slots of the team's board, and the members meet at the end of each phase. */
    int slice_count, board_slots;
    const struct program *slices;
    int phase_count;
    const int *phase_ends; /* instructions */

    /* Or else all its members run the same code, whose indices are the numbers of places. In one
     * phase only two of them work, each on a right-hand side. */
    int members, place_count, sided_phase;
    const member_places *places;
} program;

/* Computes `outputs`, in the order that the graph made their nodes. */
program *program_build(arena *a, const graph *g, const node *outputs, int count);

/* The same, in the order of `list`: every node that the outputs need, each after its operands. */
program *program_build_in_order(arena *a, const graph *g, const node *outputs, int count,
                                const node *list, int reached);

/* What `p` does with its unknowns. Each other value that this needs becomes a parameter, numbered
 * from `first`. `*fixed` gets the `*count` instructions of `p` that give those. */
program *program_moving_part(arena *a, const program *p, int first, int **fixed, int *count);

/* The real operations of the instructions from `first` up to `end`. */
int program_operations(const program *p, int first, int end);

/* Gives every instruction its slots. For passes that reorder `code`. */
void program_assign_slots(arena *a, program *p);

#endif
