#include "runtime/track/stragglers.h"

#include <string.h>

typedef struct host_lanes {
    straggler_tracker entry;
    device *device;
    kernel *kernels[STAGE_COUNT];
    int threads;
    bool takes_all; /* since a single such path may outlast a display's watchdog */
} host_lanes;

static void *fetch(arena *a, stream *s, const void *from, size_t count, size_t size) {
    void *copy = NEW(a, char, count *size);
    stream_download(s, copy, from, count * size);
    return copy;
}

#define FETCH(a, s, items, count) fetch(a, s, items, (size_t)(count), sizeof *(items))

/* The same parameters on the host, with a row for each of the paths. */
static parameter_source fetch_parameters(arena *a, const tracker_workspace *w,
                                         parameter_source source, path_list list) {
    const size_t count = (size_t)w->tracker->parameters, row = source.wide ? 2 * count : count;
    const complex_double *from = source.wide ? source.wide : source.values;
    complex_double *rows = NEW(a, complex_double, list.count * row);
    for (size_t k = 0; k < list.count; k++)
        stream_download(w->stream, rows + k * row, from + list.numbers[k] / list.paths * row,
                        row * sizeof *rows);
    source.values = source.wide ? NULL : rows;
    source.wide = source.wide ? rows : NULL;
    if (source.low_words)
        source.low_words = FETCH(a, w->stream, source.low_words, count);
    return source;
}

/* Each path becomes an instance of its own, which resumes from its start root at s = 1. */
static bool track_on_host(const straggler_tracker *entry, const tracker_workspace *w,
                          tracker_stage stage, const track_arguments *given) {
    const host_lanes *host = (const host_lanes *)entry;
    const uint32_t count = given->list.count;
    if (!host->takes_all &&
        count > (uint32_t)(STRAGGLERS_A_THREAD * host->threads * w->tracker->unknowns))
        return false;
    stream *gpu = w->stream;
    arena *a = arena_child(stream_arena(gpu));
    const size_t n = (size_t)w->tracker->unknowns, bytes = n * sizeof(complex_double);
    const path_list list = {FETCH(a, gpu, given->list.numbers, count), count, given->list.paths};
    complex_double *starts = NEW(a, complex_double, count * n);
    float *reached = NEW(a, float, count);
    for (size_t k = 0; k < count; k++) {
        stream_download(gpu, starts + k * n, given->start_roots + list.numbers[k] % list.paths * n,
                        bytes);
        reached[k] = 1;
    }
    const track_arguments own = {.list = {NULL, count, 1},
                                 .resuming = true,
                                 .scales = FETCH(a, gpu, given->scales, n),
                                 .ends = COPY(a, starts, count * n),
                                 .reached = reached,
                                 .states = NEW(a, uint8_t, count),
                                 .counters = NEW(a, track_counters, 1),
                                 .settings = given->settings,
                                 .start = FETCH(a, gpu, given->start, w->tracker->parameters),
                                 .parameters = fetch_parameters(a, w, given->parameters, list)};
    stream_launch(stream_open(a, host->device, 0, host->threads), host->kernels[stage], &own,
                  count);
    for (size_t k = 0; k < count; k++) {
        /* As in the kernel, a path that never moved keeps the end that it had. */
        if (memcmp((const char *)(own.ends + k * n), (const char *)(starts + k * n), bytes) != 0)
            stream_upload(gpu, given->ends + list.numbers[k] * n, own.ends + k * n, bytes);
        stream_upload(gpu, given->states + list.numbers[k], own.states + k, 1);
    }
    arena_free(a);
    return true;
}

const straggler_tracker *stragglers_open(arena *a, const device *d, const tracker *t,
                                         const kernel_spec specs[STAGE_COUNT]) {
    host_lanes *host = NEW(a, host_lanes, 1);
    *host = (host_lanes){{track_on_host},
                         device_host(d),
                         .threads = device_host_threads(d),
                         .takes_all = device_has_watchdog(d)};
    for (int stage = STAGE_TRACK_PRECISE; stage <= STAGE_TRACK_PRECISE_PIVOTING; stage++)
        if (t->kernels[stage])
            host->kernels[stage] = kernel_create(a, host->device, &specs[stage]);
    return &host->entry;
}
