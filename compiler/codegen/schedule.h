/* Orders instructions so that few values are alive at once, since what does not fit in registers
 * costs more than the arithmetic. */
#ifndef COMPILER_CODEGEN_SCHEDULE_H
#define COMPILER_CODEGEN_SCHEDULE_H

#include "compiler/codegen/program.h"

/* As program_build, in the best of several orders. `milestones` are intermediate values, and one of
 * the orders computes them first, in turn. */
program *schedule(arena *a, const graph *g, const node *outputs, int count, const node *milestones,
                  int milestone_count);

/* The nodes that the outputs need, depth first: each milestone in turn, and then the outputs. */
node *schedule_by_milestones(arena *a, const graph *g, const node *outputs, int count,
                             const node *milestones, int milestone_count, int *reached);

/* The loads and stores that a machine with room for `registers` values would add, at best. */
int schedule_spills(arena *a, const program *p, int registers);

#endif
