#include "runtime/track/paths.h"

#include "runtime/track/tracker.h"

#include <string.h>

/* Paths in one launch: enough to fill a device, and few enough to stop soon when asked. */
enum { GPU_BATCH = 1 << 19, CPU_BATCH_A_THREAD = 1 << 12 };

/* Below so many paths, compiling the single-precision tracker and the polishing takes longer than
 * it saves. The tracker alone is repaid by this many times less estimated work: it is one kernel of
 * three, and the interpreter takes about four times as long over paths from a start system as that
 * choice expects. */
enum { FEW_PATHS = 200000, LEAN_COMPILING_GAIN = 12 };

struct paths {
    arena *arena;
    engine *engine;
    const tracker *tracker;
    stream *stream;
    path_policy policy;
    const double *scales;
    int batch;
    device *device;
    tracker_workspace there;
};

paths *paths_open(arena *a, engine *e, const paths_plan *plan) {
    const lockstep_options *o = engine_options(e);
    const bool lean = plan->one_off && plan->paths < FEW_PATHS;
    const unsigned disabled = o->disabled | plan->disabled | (lean ? LOCKSTEP_NO_SINGLE : 0);
    int n = plan->family->unknowns;
    tracker_programs programs = tracker_compile(a, e, plan->family, plan->samples, disabled, NULL);
    programs.seldom_polished = lean;
    const double work = tracker_work(&programs, plan->paths, 0);
    const int size = linear_fastest(&programs.homotopy->step)->count;
    device *d = device_choose(a, e, work, size);
    if (lean && device_kind_of(d) == DEVICE_INTERPRETER)
        d = device_choose_cpu(e, LEAN_COMPILING_GAIN * work, size);
    double *scales = NEW(a, double, n);
    for (int i = 0; i < n; i++)
        scales[i] = plan->scales ? plan->scales[i] : 1;
    paths *p = NEW(a, paths, 1);
    *p = (paths){a,
                 e,
                 tracker_open(a, d, &programs),
                 stream_open(a, d, 0, o->threads),
                 .scales = scales,
                 .device = d};
    /* What the options say of steps and rounds is about the user's instances, not these. */
    p->policy = tracker_policy(&(lockstep_options){.disabled = disabled},
                               device_kind_of(d) == DEVICE_COMPILED);
    /* These parameters stand for no decimals, and the callers have the host for what is left. */
    p->policy.precise = false;
    p->policy.collisions_only = plan->collisions_only;
    p->policy.keeps_to_line = plan->family->held;
    p->policy.rounds = plan->rounds ? plan->rounds : DEVICE_ROUNDS;
    p->batch = device_kind_of(d) == DEVICE_GPU ? GPU_BATCH : CPU_BATCH_A_THREAD * o->threads;
    kernel *needed[STAGE_COUNT];
    kernels_prepare(a, needed, tracker_first_needed(needed, p->tracker, &p->policy));
    return p;
}

void paths_begin_at(paths *p, path_attempt round) {
    p->policy.first = round;
}

void paths_track(paths *p, double complex *ends, uint8_t *statuses, const start_set *start,
                 const double complex *targets, int instances) {
    if (!instances || !start->count)
        return;
    size_t n = (size_t)p->tracker->unknowns, parameters = (size_t)p->tracker->parameters;
    stream_rewind(p->stream, 0);
    int capacity = p->batch / start->count + 1;
    capacity = capacity < instances ? capacity : instances;
    tracker_workspace w = workspace_create(p->stream, p->tracker, (uint32_t)capacity, start->count);
    workspace_set_start(&w, start->parameters, start->roots, p->scales);
    complex_double *on_device =
        DEVICE_NEW(p->stream, complex_double, (size_t)capacity * parameters);
    for (size_t first = 0; first < (size_t)instances; first += (size_t)capacity) {
        size_t count =
            (size_t)instances - first < w.capacity ? (size_t)instances - first : w.capacity;
        size_t done = first * w.paths, all = count * w.paths;
        stream_upload(p->stream, on_device, targets + first * parameters,
                      count * parameters * sizeof(complex_double));
        rounds_run(&w, &p->policy, on_device, (uint32_t)count);
        stream_download(p->stream, ends + done * n, w.ends, all * n * sizeof(complex_double));
        stream_download(p->stream, statuses + done, w.statuses, all);
        for (size_t k = done; k < done + all; k++)
            statuses[k] = statuses[k] == PATH_SHARED ? PATH_FAILED : statuses[k];
    }
}

static tracker_workspace *workspace_for(paths *p, const start_set *start) {
    stream_rewind(p->stream, 0);
    p->there = workspace_create(p->stream, p->tracker, 1, start->count);
    workspace_set_start(&p->there, start->parameters, start->roots, p->scales);
    return &p->there;
}

const tracker_workspace *paths_track_there(paths *p, const start_set *start,
                                           const double complex *target) {
    tracker_workspace *w = workspace_for(p, start);
    rounds_run(w, &p->policy, DEVICE_COPY(p->stream, target, p->tracker->parameters), 1);
    return w;
}

const tracker_workspace *paths_polish_there(paths *p, const start_set *points) {
    tracker_workspace *w = workspace_for(p, points);
    arena *scratch = arena_child(p->arena);
    stream_move(p->stream, w->ends, w->start_roots,
                (size_t)w->paths * p->tracker->unknowns * sizeof *w->ends);
    stream_upload(p->stream, w->states,
                  memset(NEW(scratch, uint8_t, w->paths), TRACK_ARRIVED, w->paths), w->paths);
    arena_free(scratch);
    rounds_run(w, &(path_policy){.rounds = 1, .arrived = true}, w->start, 1);
    return w;
}

device *paths_device(const paths *p) {
    return p->device;
}
