/* The boundary of a constraint's regions, as the pieces and corners that bodies are tested against.
 */
#ifndef RUNTIME_SYNTH_BOUNDARY_H
#define RUNTIME_SYNTH_BOUNDARY_H

#include "runtime/kernels/linkage/scoring_arguments.h"
#include "support/arena.h"

/* Adds them to the table, for a constraint whose regions are in it and whose weight is set. */
void boundary_add(arena *a, constraint_table *table, packed_constraint *r);

#endif
