/* Times lockstep_solve_arrays on arrays that lie on the device, and prints each draw's counts as a
 * line of JSON.
 * Usage: bench_throughput SYSTEM gpu|cpu THREADS ROUNDS DRAW...
 * Each DRAW is a file of real instances, as raw doubles. All are of one size. */
#include "runtime/device/files.h"
#include "runtime/job/solver.h"
#include "support/median.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { SINGLES = 21, FIRST_DRAW = 5 };

static void require(arena *a, lockstep_status status, const lockstep_error *error) {
    if (status)
        arena_fail(a, status, "%s", error->message);
}

/* The time of a call, without what it spent on compiling. */
static double timed(arena *a, lockstep_solver *solver, const lockstep_arrays *arrays,
                    lockstep_summary *summary) {
    lockstep_error error;
    double began = engine_clock();
    require(a, lockstep_solve_arrays(solver, arrays, summary, &error), &error);
    return engine_clock() - began - summary->compile_seconds;
}

/* The median time for one instance, over as many as take about a fifth of a second. */
static double latency(arena *a, lockstep_solver *solver, lockstep_arrays one, size_t row) {
    double seconds[SINGLES];
    lockstep_summary summary;
    int count = 0, most = one.count < SINGLES ? (int)one.count : SINGLES;
    one.count = 1;
    for (double end = engine_clock() + 0.2; count < most && (!count || engine_clock() < end);
         one.parameters += row)
        seconds[count++] = timed(a, solver, &one, &summary);
    return median_of(seconds, count);
}

static bytes read_draw(arena *a, const char *path) {
    bytes file = file_read_own(a, path);
    if (!file.data)
        arena_fail(a, LOCKSTEP_BAD_INPUT, "cannot read %s", path);
    return file;
}

/* Puts a draw on the device, as `count` complex numbers. */
static void load_draw(arena *a, stream *s, lockstep_complex *to, const char *path, size_t count) {
    arena *scratch = arena_child(a);
    bytes file = read_draw(scratch, path);
    if (file.length != count * sizeof(double))
        arena_fail(a, LOCKSTEP_BAD_INPUT, "%s is not the size of the first draw", path);
    lockstep_complex *values = NEW(scratch, lockstep_complex, count);
    for (size_t i = 0; i < count; i++)
        memcpy(&values[i].re, file.data + i * sizeof(double), sizeof(double));
    stream_upload(s, to, values, count * sizeof *values);
    stream_wait(s);
    arena_free(scratch);
}

static void print_draw(const lockstep_summary *summary, size_t slots, double seconds, double one) {
    const lockstep_counts *c = &summary->counts;
    printf("{\"device_name\": \"%s\", \"instances\": %" PRIu64 ", \"complete_instances\": %" PRIu64
           ", \"paths\": %" PRIu64 ", \"retries\": %" PRIu64 ", \"diverged\": %" PRIu64
           ", \"failed\": %" PRIu64 ", \"roots\": %" PRIu64 ", \"slots\": %zu, \"operations\": %g, "
           "\"single_operations\": %g, \"seconds\": {\"compile\": %g, \"solve\": %g, "
           "\"latency\": %g}}\n",
           summary->device_name, c->instances, c->complete_instances, c->paths, c->retries,
           c->diverged, c->failed, c->roots, slots, summary->operations, summary->single_operations,
           summary->compile_seconds, seconds, one);
    (void)fflush(stdout);
}

static void measure(arena *a, char **arguments) {
    lockstep_error error;
    lockstep_system *system;
    lockstep_solver *solver;
    bool gpu = strcmp(arguments[2], "gpu") == 0;
    lockstep_options options = {
        gpu ? LOCKSTEP_DEVICE_GPU : LOCKSTEP_DEVICE_CPU, (int)strtol(arguments[3], NULL, 10),
        .rounds = (int)strtol(arguments[4], NULL, 10), .disabled = LOCKSTEP_NO_INTERPRETER};
    size_t slots = 0;
    require(a, lockstep_system_load(&system, arguments[1], &error), &error);
    require(a, lockstep_solver_create(&solver, system, &options, &error), &error);
    require(a, lockstep_solver_slots(solver, &slots, &error), &error);
    size_t row = (size_t)lockstep_system_count(system, LOCKSTEP_PARAMETERS);
    size_t n = (size_t)lockstep_system_count(system, LOCKSTEP_UNKNOWNS);
    size_t count = read_draw(a, arguments[FIRST_DRAW]).length / row / sizeof(double);

    stream *s = stream_open(a, device_choose(a, engine_create(a, &options), INFINITY, 0), 0, 1);
    lockstep_complex *parameters = DEVICE_NEW(s, lockstep_complex, count * row);
    lockstep_arrays arrays = {count,
                              gpu,
                              parameters,
                              DEVICE_NEW(s, lockstep_outcome, count),
                              DEVICE_NEW(s, lockstep_root, count * slots),
                              DEVICE_NEW(s, lockstep_complex, count * slots * n)};
    for (int i = FIRST_DRAW; arguments[i]; i++) {
        lockstep_summary warming = {0}, summary;
        load_draw(a, s, parameters, arguments[i], count * row);
        /* The first call also allocates, which on a GPU takes a good part of a second. */
        if (gpu && i == FIRST_DRAW)
            timed(a, solver, &arrays, &warming);
        double seconds = timed(a, solver, &arrays, &summary);
        summary.compile_seconds += warming.compile_seconds;
        print_draw(&summary, slots, seconds, latency(a, solver, arrays, row));
    }
    lockstep_solver_free(solver);
    lockstep_system_free(system);
}

int main(int count, char **arguments) {
    arena *a = arena_create();
    arena_guard guard;
    lockstep_error error;
    if (count <= FIRST_DRAW || !a)
        return 2;
    if (ARENA_TRY(a, &guard, &error)) {
        (void)fprintf(stderr, "%s\n", error.message);
        return 1;
    }
    measure(a, arguments);
    arena_free(a);
    return 0;
}
