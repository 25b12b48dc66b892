/* The processes of a run under mpirun or srun. Rank 0 hands out the work and writes the output, and
 * every rank, itself included, sends it messages. Nothing is collective, so ranks need not keep in
 * step. A run without MPI is rank 0 alone. */
#ifndef CLI_RUN_RANKS_H
#define CLI_RUN_RANKS_H

#include "cli/base/memory.h"
#include "cli/mpi/plugin.h"

extern rank_place ranks;

/* Joins the other ranks, if a launcher started several. */
void ranks_join(void);

/* Rank 0 handles messages from now on, one at a time, perhaps on a thread of their own. */
void ranks_serve(void (*handle)(const buffer *message, buffer *reply));
void ranks_ask(const buffer *message, buffer *reply);

/* Says that this rank will ask no more. On rank 0, waits until all have said so. */
void ranks_leave(void);

#endif
