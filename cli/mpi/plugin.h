/* What the program asks of MPI. It lives in a plug-in, so that the program starts without MPI. */
#ifndef CLI_MPI_PLUGIN_H
#define CLI_MPI_PLUGIN_H

#include <stdbool.h>
#include <stddef.h>

#define MPI_PLUGIN_FILE "lockstep-mpi.so"
#define MPI_PLUGIN_SYMBOL "lockstep_mpi_1" /* the number is this interface's version */

typedef struct rank_place {
    int rank, count;
    int local_rank, local_count; /* on this machine */
} rank_place;

/* Any thread may call these, one at a time. MPI itself ends the run if a call goes wrong. */
typedef struct mpi_plugin {
    bool (*start)(rank_place *place);
    void (*send)(int rank, const void *bytes, size_t length);
    /* If a message waits, says whose it is and how long. `receive` must then take it. */
    bool (*poll)(int *rank, size_t *length);
    void (*receive)(int rank, void *bytes, size_t length);
    void (*finish)(void);
    void (*abort)(int status);
} mpi_plugin;

#endif
