/* What mpirun or srun has told this process, and whether it was meant for this process. */
#ifndef CLI_RUN_LAUNCHER_H
#define CLI_RUN_LAUNCHER_H

#include "cli/mpi/plugin.h"

/* How many ranks this command is one of, or 1 if it is to run by itself. A rank can join MPI only
 * once, so this uses up its turn. */
long launcher_claim_rank(void);

/* Whether a launcher's other ranks may be running this same command, each by itself. */
bool launcher_repeats_command(void);

/* Gives the rank its share of the machine's cores, or warns that some of them will be idle. */
void launcher_share_cores(const rank_place *place);

#endif
