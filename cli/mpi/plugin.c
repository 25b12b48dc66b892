/* Messages of any length over MPI: the length, then the bytes in parts that an int can count. */
#include "cli/mpi/plugin.h"

#include <mpi.h>
#include <stdint.h>

enum { TAG_LENGTH, TAG_BYTES, PART = 1 << 30 };

static bool start(rank_place *place) {
    int provided;
    if (MPI_Init_thread(NULL, NULL, MPI_THREAD_SERIALIZED, &provided) != MPI_SUCCESS ||
        provided < MPI_THREAD_SERIALIZED)
        return false;
    MPI_Comm machine;
    MPI_Comm_rank(MPI_COMM_WORLD, &place->rank);
    MPI_Comm_size(MPI_COMM_WORLD, &place->count);
    MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &machine);
    MPI_Comm_rank(machine, &place->local_rank);
    MPI_Comm_size(machine, &place->local_count);
    MPI_Comm_free(&machine);
    return true;
}

static int part_at(size_t done, size_t length) {
    return length - done < PART ? (int)(length - done) : PART;
}

static void send_message(int rank, const void *bytes, size_t length) {
    uint64_t announced = length;
    MPI_Send(&announced, 1, MPI_UINT64_T, rank, TAG_LENGTH, MPI_COMM_WORLD);
    for (size_t done = 0; done < length; done += PART)
        MPI_Send((const char *)bytes + done, part_at(done, length), MPI_BYTE, rank, TAG_BYTES,
                 MPI_COMM_WORLD);
}

static bool poll_message(int *rank, size_t *length) {
    int waiting;
    MPI_Status status;
    MPI_Iprobe(MPI_ANY_SOURCE, TAG_LENGTH, MPI_COMM_WORLD, &waiting, &status);
    if (!waiting)
        return false;
    uint64_t announced;
    *rank = status.MPI_SOURCE;
    MPI_Recv(&announced, 1, MPI_UINT64_T, *rank, TAG_LENGTH, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    *length = announced;
    return true;
}

static void receive_message(int rank, void *bytes, size_t length) {
    for (size_t done = 0; done < length; done += PART)
        MPI_Recv((char *)bytes + done, part_at(done, length), MPI_BYTE, rank, TAG_BYTES,
                 MPI_COMM_WORLD, MPI_STATUS_IGNORE);
}

static void finish(void) {
    MPI_Finalize();
}

static void abort_all(int status) {
    MPI_Abort(MPI_COMM_WORLD, status);
}

__attribute__((visibility("default"))) const mpi_plugin lockstep_mpi_1 = {
    start, send_message, poll_message, receive_message, finish, abort_all};
