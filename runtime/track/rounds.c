#include "runtime/track/rounds.h"

/* With more paths than this to an instance, their keys are hashed instead of compared in pairs. */
enum { MOST_PAIRED = 48 };

static const double STRICT_ERROR = 1e-8;
static const float PIVOTING_WORK = 2e5F;

/* aim, accept, basin_share, least_care, first_step, least_step, least_s, most_solves */
static const track_settings SINGLE_SETTINGS = {2e-2F, 8e-3F, 0.05F, 0.05F,
                                               0.15F, 2e-5F, 1e-5F, 400};
static const track_settings ROUND_SETTINGS[DEVICE_ROUNDS] = {
    {2e-2F, 4e-3F, 0.03F, 1e-3F, 0.15F, 1e-11F, 1e-30F, 1500},
    {2e-3F, 1e-4F, 0.005F, 2e-2F, 0.02F, 1e-13F, 1e-30F, 2500},
    {1e-4F, 2e-5F, 0.001F, 1, 0.005F, 1e-14F, 1e-30F, 4000},
};

size_t workspace_instance_bytes(const tracker *t, int paths) {
    size_t each = sizeof(complex_double) * ((size_t)t->unknowns + 1) + sizeof(float) + 2 +
                  sizeof(uint32_t) * (paths > MOST_PAIRED ? 4 : 2);
    return each * (size_t)paths + sizeof(complex_double) * (size_t)t->coefficients;
}

workspace workspace_create(stream *s, const tracker *t, uint32_t capacity, int paths) {
    size_t all = (size_t)capacity * (size_t)paths, n = (size_t)t->unknowns;
    workspace w = {.tracker = t, .stream = s, .capacity = capacity, .paths = (uint32_t)paths};
    w.start = DEVICE_NEW(s, complex_double, t->parameters);
    w.start_roots = DEVICE_NEW(s, complex_double, w.paths * n);
    w.scales = DEVICE_NEW(s, double, n);
    w.table = DEVICE_NEW(s, complex_double, (size_t)capacity * (size_t)t->coefficients);
    w.ends = DEVICE_NEW(s, complex_double, all * n);
    w.keys = DEVICE_NEW(s, complex_double, all);
    w.errors = DEVICE_NEW(s, float, all);
    w.states = DEVICE_NEW(s, uint8_t, 2 * all);
    w.fates = w.states + all;
    w.lists[0] = DEVICE_NEW(s, uint32_t, (paths > MOST_PAIRED ? 4 : 2) * all);
    w.lists[1] = w.lists[0] + all;
    w.heads = paths > MOST_PAIRED ? w.lists[1] + all : NULL;
    w.links = paths > MOST_PAIRED ? w.heads + all : NULL;
    w.counters = DEVICE_NEW(s, track_counters, 1);
    w.counted = (track_counters *)stream_alloc_host(s, 1, sizeof *w.counted);
    return w;
}

void workspace_set_start(workspace *w, const void *parameters, const void *roots,
                         const double *scales) {
    size_t n = (size_t)w->tracker->unknowns;
    stream_upload(w->stream, w->start, parameters,
                  sizeof(complex_double) * (size_t)w->tracker->parameters);
    stream_upload(w->stream, w->start_roots, roots, sizeof(complex_double) * w->paths * n);
    stream_upload(w->stream, w->scales, scales, sizeof(double) * n);
}

static void launch(workspace *w, stage which, const void *arguments, uint64_t items) {
    stream_launch(w->stream, w->tracker->kernels[which], arguments, items);
}

static void prepare(workspace *w, const complex_double *parameters, path_list list, bool single) {
    prepare_arguments a = {list, w->start, parameters, single ? NULL : w->table,
                           (complex_float *)w->table};
    launch(w, STAGE_PREPARE, &a, list.numbers ? list.count : list.count / list.paths);
}

static track_counters read_counters(workspace *w) {
    stream_download(w->stream, w->counted, w->counters, sizeof *w->counters);
    return *w->counted;
}

/* A stuck path's s is kept where its error will go. With `relay`, such paths are listed for another
 * kernel to resume, and that list is returned. */
static path_list track(workspace *w, stage which, const complex_double *parameters, path_list list,
                       bool relay, track_settings settings, uint64_t *solves) {
    prepare(w, parameters, list, which == STAGE_TRACK_SINGLE);
    track_arguments a = {
        list,    w->table,  w->start_roots, list.numbers == w->lists[1], w->scales,
        w->ends, w->errors, w->states,      relay ? w->lists[1] : NULL,  w->counters,
        settings};
    launch(w, which, &a, list.count);
    if (!relay)
        return list;
    track_counters counted = read_counters(w);
    stream_zero(w->stream, w->counters, sizeof *w->counters);
    *solves += counted.solves;
    return (path_list){w->lists[1], counted.listed, list.paths};
}

static void first_round(workspace *w, const strategy *s, const complex_double *parameters,
                        path_list list, rounds_result *result) {
    if (s->steps) {
        prepare(w, parameters, list, false);
        march_arguments a = {list,    w->table,  w->start_roots, w->scales,
                             w->ends, w->states, s->steps,       s->corrections};
        launch(w, STAGE_MARCH, &a, list.count);
        result->double_solves += (uint64_t)list.count * (uint64_t)s->steps * (4U + s->corrections);
        return;
    }
    if (s->single)
        list = track(w, STAGE_TRACK_SINGLE, parameters, list, true, SINGLE_SETTINGS,
                     &result->single_solves);
    track(w, STAGE_TRACK, parameters, list, false, ROUND_SETTINGS[0], NULL);
}

/* A solve that pivots costs a GPU thread up to milliseconds, and the launch waits for its slowest
 * path. So it is kept for where the planned pivots stick, which is mostly next to a special target.
 */
static void third_round(workspace *w, const complex_double *parameters, path_list list,
                        rounds_result *result) {
    track_settings settings = ROUND_SETTINGS[2];
    list = track(w, STAGE_TRACK, parameters, list, true, settings, &result->double_solves);
    float n = (float)w->tracker->unknowns, most = 20 + PIVOTING_WORK / (n * n * n);
    settings.most_solves = most < settings.most_solves ? most : settings.most_solves;
    track(w, STAGE_TRACK_PIVOTING, parameters, list, false, settings, NULL);
}

static void judge(workspace *w, stage polish, const complex_double *parameters, path_list list,
                  uint32_t all, double most_error, bool certain) {
    polish_arguments p = {list,    parameters, w->scales, w->ends,
                          w->keys, most_error, w->errors, w->states};
    launch(w, polish, &p, list.count);
    compare_arguments c = {w->paths, true,     certain,  w->keys,     w->errors,  w->states,
                           w->heads, w->links, w->fates, w->lists[0], w->counters};
    if (w->heads) {
        stream_zero(w->stream, w->heads, all * sizeof *w->heads);
        launch(w, STAGE_COMPARE, &c, all);
    }
    c.filing = false;
    launch(w, STAGE_COMPARE, &c, all);
}

rounds_result rounds_run(workspace *w, const strategy *s, const complex_double *parameters,
                         uint32_t count) {
    uint32_t all = count * w->paths;
    rounds_result result = {{NULL, all, w->paths}, 0, 0, 0, 0};
    for (int round = 0; round < DEVICE_ROUNDS && round < s->rounds && result.doubtful.count;
         round++) {
        bool pivoting = round == DEVICE_ROUNDS - 1;
        path_list list = result.doubtful;
        stream_zero(w->stream, w->counters, sizeof *w->counters);
        if (round == 0)
            first_round(w, s, parameters, list, &result);
        else if (pivoting)
            third_round(w, parameters, list, &result);
        else
            track(w, STAGE_TRACK, parameters, list, false, ROUND_SETTINGS[round], NULL);
        judge(w, pivoting ? STAGE_POLISH_PIVOTING : STAGE_POLISH, parameters, list, all,
              s->lenient ? END_ERROR : STRICT_ERROR,
              !s->suspicious && (round > 0 || s->rounds == 1));
        track_counters counted = read_counters(w);
        result.double_solves += counted.solves + 2 * (uint64_t)list.count;
        result.retries += round ? list.count : 0;
        result.diverged = counted.diverged;
        result.doubtful.numbers = w->lists[0];
        result.doubtful.count = counted.listed;
    }
    return result;
}
