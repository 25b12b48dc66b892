/* Times lockstep_solve_arrays on arrays that lie on the device, and prints the counts as JSON.
 * Usage: bench_throughput SYSTEM PARAMETERS gpu|cpu THREADS ROUNDS
 * PARAMETERS holds the instances as raw complex doubles. */
#include "runtime/device/files.h"
#include "runtime/job/solver.h"
#include "support/median.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { SINGLES = 21 };

static void require(arena *a, lockstep_status status, const lockstep_error *error) {
    if (status)
        arena_fail(a, status, "%s", error->message);
}

static double timed(arena *a, lockstep_solver *solver, const lockstep_arrays *arrays,
                    lockstep_summary *summary) {
    lockstep_error error;
    double began = engine_clock();
    require(a, lockstep_solve_arrays(solver, arrays, summary, &error), &error);
    return engine_clock() - began;
}

/* The median time for one instance, over as many as take about two seconds. */
static double latency(arena *a, lockstep_solver *solver, lockstep_arrays one, size_t row) {
    double seconds[SINGLES];
    lockstep_summary summary;
    int count = 0, most = one.count < SINGLES ? (int)one.count : SINGLES;
    one.count = 1;
    for (double end = engine_clock() + 2; count < most && (!count || engine_clock() < end);
         one.parameters += row)
        seconds[count++] = timed(a, solver, &one, &summary);
    return median_of(seconds, count);
}

static void measure(arena *a, char **arguments) {
    lockstep_error error;
    lockstep_system *system;
    lockstep_solver *solver;
    bool gpu = strcmp(arguments[3], "gpu") == 0;
    lockstep_options options = {
        gpu ? LOCKSTEP_DEVICE_GPU : LOCKSTEP_DEVICE_CPU, (int)strtol(arguments[4], NULL, 10),
        .rounds = (int)strtol(arguments[5], NULL, 10), .disabled = LOCKSTEP_NO_INTERPRETER};
    size_t slots = 0;
    require(a, lockstep_system_load(&system, arguments[1], &error), &error);
    require(a, lockstep_solver_create(&solver, system, &options, &error), &error);
    require(a, lockstep_solver_slots(solver, &slots, &error), &error);
    size_t row = (size_t)lockstep_system_count(system, LOCKSTEP_PARAMETERS);
    size_t n = (size_t)lockstep_system_count(system, LOCKSTEP_UNKNOWNS);
    bytes file = file_read_own(a, arguments[2]);
    size_t count = file.length / row / sizeof(lockstep_complex);

    stream *s = stream_open(a, device_choose(a, engine_create(a, &options), INFINITY, 0), 0, 1);
    lockstep_arrays arrays = {count,
                              gpu,
                              stream_copy_of(s, file.data, file.length, 1),
                              DEVICE_NEW(s, lockstep_outcome, count),
                              DEVICE_NEW(s, lockstep_root, count * slots),
                              DEVICE_NEW(s, lockstep_complex, count * slots * n)};
    lockstep_summary first, summary;
    double seconds = timed(a, solver, &arrays, &first) - first.compile_seconds;
    summary = first;
    /* The first call also allocates, which on a GPU takes a good part of a second. */
    if (gpu)
        seconds = timed(a, solver, &arrays, &summary);
    const lockstep_counts *c = &summary.counts;
    printf("{\"device_name\": \"%s\", \"instances\": %" PRIu64 ", \"complete_instances\": %" PRIu64
           ", \"paths\": %" PRIu64 ", \"retries\": %" PRIu64 ", \"diverged\": %" PRIu64
           ", \"failed\": %" PRIu64 ", \"roots\": %" PRIu64 ", \"slots\": %zu, \"operations\": %g, "
           "\"single_operations\": %g, \"seconds\": {\"compile\": %g, \"solve\": %g, "
           "\"latency\": %g}}\n",
           summary.device_name, c->instances, c->complete_instances, c->paths, c->retries,
           c->diverged, c->failed, c->roots, slots, summary.operations, summary.single_operations,
           first.compile_seconds, seconds, latency(a, solver, arrays, row));
    lockstep_solver_free(solver);
    lockstep_system_free(system);
}

int main(int count, char **arguments) {
    arena *a = arena_create();
    arena_guard guard;
    lockstep_error error;
    if (count != 6 || !a)
        return 2;
    if (ARENA_TRY(a, &guard, &error)) {
        (void)fprintf(stderr, "%s\n", error.message);
        return 1;
    }
    measure(a, arguments);
    arena_free(a);
    return 0;
}
