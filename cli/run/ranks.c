/* Opening the MPI plug-in, and carrying messages and replies. */
#include "cli/run/ranks.h"

#include "cli/base/clock.h"
#include "cli/run/launcher.h"

#include <dlfcn.h>
#include <libgen.h>
#include <limits.h>
#include <pthread.h>
#include <stdlib.h>
#include <unistd.h>

rank_place ranks = {.count = 1, .local_count = 1};

static const mpi_plugin *mpi;
static void (*handler)(const buffer *, buffer *);
static pthread_mutex_t handling = PTHREAD_MUTEX_INITIALIZER;
static pthread_t server;

static const mpi_plugin *open_plugin(long count) {
    /* Beside the program in a build folder, or where it is installed. */
    static const char *const folders[] = {".", "../lib/lockstep"};
    char program[PATH_MAX] = {0};
    if (readlink("/proc/self/exe", program, sizeof program - 1) < 0)
        fail("cannot find the program's folder: %s", strerror(errno));
    const char *home = dirname(program);
    const char *cause = "this build has no " MPI_PLUGIN_FILE;
    const char *cure = "(libopenmpi-dev) and build again";
    for (size_t i = 0; i < LENGTH(folders); i++) {
        char *path = format_text("%s/%s/%s", home, folders[i], MPI_PLUGIN_FILE);
        bool exists = access(path, F_OK) == 0;
        /* Open MPI's own plug-ins need its symbols to be global. */
        void *library = exists ? dlopen(path, RTLD_NOW | RTLD_GLOBAL) : NULL;
        release(path);
        const mpi_plugin *plugin = library ? dlsym(library, MPI_PLUGIN_SYMBOL) : NULL;
        if (plugin)
            return plugin;
        if (exists) {
            cause = dlerror();
            cure = "(openmpi-bin)";
            break;
        }
    }
    fail("started as one of %ld ranks, but cannot use MPI: %s. Install Open MPI %s, or give "
         "--no-mpi to run each process by itself",
         count, cause, cure);
}

static void end_all_ranks(int status) {
    /* A launcher passes a signal to every rank itself, and rank 0 needs time to save its work. */
    if (status > 128 && ranks.rank)
        clock_sleep(2);
    else if (mpi && status < 128)
        mpi->abort(status);
}

void ranks_join(void) {
    long count = launcher_claim_rank();
    if (count < 2)
        return;
    const mpi_plugin *plugin = open_plugin(count);
    if (!plugin->start(&ranks))
        fail("MPI did not start, or does not allow threads");
    if (ranks.count == 1)
        fail("%ld processes were started, but MPI sees each alone. Use `srun --mpi=pmix` or Open "
             "MPI's mpirun, or give --no-mpi to run each by itself",
             count);
    mpi = plugin;
    speak_as_rank(ranks.rank);
    on_abandon(end_all_ranks);
    launcher_share_cores(&ranks);
}

/* MPI's own waiting spins, which would take a core from the tracker. */
static int await_message(buffer *message) {
    int rank;
    size_t length;
    for (int polls = 0; !mpi->poll(&rank, &length); polls++) {
        polls = polls < 100 ? polls : 100;
        clock_sleep(polls * 5e-6);
    }
    message->length = 0;
    mpi->receive(rank, buffer_reserve(message, length), length);
    message->length = length;
    return rank;
}

static void handle_message(const buffer *message, buffer *reply) {
    reply->length = 0;
    pthread_mutex_lock(&handling);
    handler(message, reply);
    pthread_mutex_unlock(&handling);
}

/* An empty message says that a rank has finished. */
static void *serve(void *unused) {
    buffer message = {0}, reply = {0};
    for (int present = ranks.count - 1; present > 0;) {
        int rank = await_message(&message);
        if (!message.length) {
            present--;
            continue;
        }
        handle_message(&message, &reply);
        mpi->send(rank, reply.data, reply.length);
    }
    release(message.data);
    release(reply.data);
    return unused;
}

void ranks_serve(void (*handle)(const buffer *message, buffer *reply)) {
    handler = handle;
    if (mpi && ranks.rank == 0 && pthread_create(&server, NULL, serve, NULL) != 0)
        fail("cannot start a thread: out of memory, or past the limit on processes");
}

void ranks_ask(const buffer *message, buffer *reply) {
    if (ranks.rank == 0) {
        handle_message(message, reply);
        return;
    }
    mpi->send(0, message->data, message->length);
    await_message(reply);
}

void ranks_leave(void) {
    const mpi_plugin *plugin = mpi;
    if (!plugin)
        return;
    if (ranks.rank)
        plugin->send(0, NULL, 0);
    else
        pthread_join(server, NULL);
    mpi = NULL;
    plugin->finish();
}
