#include "runtime/track/rounds.h"

#include <string.h>

static const track_settings single_settings = SINGLE_SETTINGS, precise_settings = PRECISE_SETTINGS;
static const track_settings resuming_settings = RESUMING_SETTINGS;
static const track_settings round_settings[DEVICE_ROUNDS] = {FIRST_SETTINGS, SHORT_STEP_SETTINGS,
                                                             PIVOTING_SETTINGS};

/* Between trackings, an instance's table also serves for the two words of each parameter. */
static size_t table_length(const tracker *t) {
    return (size_t)(t->coefficients > 2 * t->parameters ? t->coefficients : 2 * t->parameters);
}

size_t workspace_instance_bytes(const tracker *t, int paths) {
    size_t each = sizeof(complex_double) * ((size_t)t->unknowns + 1) + sizeof(float) + 2 +
                  sizeof(uint32_t) * (paths > MOST_PAIRED ? 4 : 2);
    return each * (size_t)paths + sizeof(complex_double) * table_length(t);
}

tracker_workspace workspace_create(stream *s, const tracker *t, uint32_t capacity, int paths) {
    size_t all = (size_t)capacity * (size_t)paths, n = (size_t)t->unknowns;
    tracker_workspace w = {
        .tracker = t, .stream = s, .capacity = capacity, .paths = (uint32_t)paths};
    w.start = DEVICE_NEW(s, complex_double, t->parameters);
    w.low_words = DEVICE_NEW(s, complex_double, t->parameters);
    w.start_roots = DEVICE_NEW(s, complex_double, w.paths * n);
    w.scales = DEVICE_NEW(s, double, n);
    w.table = DEVICE_NEW(s, complex_double, (size_t)capacity * table_length(t));
    w.ends = DEVICE_NEW(s, complex_double, all * n);
    w.keys = DEVICE_NEW(s, complex_double, all);
    w.errors = DEVICE_NEW(s, float, all);
    w.states = DEVICE_NEW(s, uint8_t, 2 * all);
    w.statuses = w.states + all;
    w.lists[0] = DEVICE_NEW(s, uint32_t, (paths > MOST_PAIRED ? 4 : 2) * all);
    w.lists[1] = w.lists[0] + all;
    w.heads = paths > MOST_PAIRED ? w.lists[1] + all : NULL;
    w.links = paths > MOST_PAIRED ? w.heads + all : NULL;
    w.counters = DEVICE_NEW(s, track_counters, 1);
    w.counted = (track_counters *)stream_alloc_host(s, 1, sizeof *w.counted);
    return w;
}

void workspace_set_start(tracker_workspace *w, const void *parameters, const void *roots,
                         const double *scales) {
    size_t n = (size_t)w->tracker->unknowns;
    stream_upload(w->stream, w->start, parameters,
                  sizeof(complex_double) * (size_t)w->tracker->parameters);
    stream_upload(w->stream, w->start_roots, roots, sizeof(complex_double) * w->paths * n);
    stream_upload(w->stream, w->scales, scales, sizeof(double) * n);
}

static void launch(tracker_workspace *w, tracker_stage which, const void *arguments,
                   uint64_t items) {
    stream_launch(w->stream, w->tracker->kernels[which], arguments, items);
}

static track_settings within_budget(const tracker_workspace *w, track_settings settings) {
    if (w->most_solves > 0 && w->most_solves < settings.most_solves)
        settings.most_solves = w->most_solves;
    return settings;
}

static void launch_tracker(tracker_workspace *w, tracker_stage which, track_arguments a) {
    stream_launch_queue(w->stream, w->tracker->kernels[which], &a, &w->counters->drawn,
                        &a.list.count);
}

static void prepare(tracker_workspace *w, const complex_double *parameters, path_list list,
                    bool single, path_route route) {
    prepare_arguments a = {
        list, w->start, parameters, single ? NULL : w->table, (complex_float *)w->table, route};
    launch(w, STAGE_PREPARE, &a, list.numbers ? list.count : list.count / list.paths);
}

static track_counters read_counters(tracker_workspace *w) {
    stream_download(w->stream, w->counted, w->counters, sizeof *w->counters);
    return *w->counted;
}

/* One launch of a tracker in single or double precision. */
typedef struct tracking {
    tracker_stage stage;
    track_settings settings;
    handing_on hands_on;
    bool resuming;
    path_route route;
} tracking;

/* A stuck path's s is kept where its error will go. Returns the paths that are handed on, which are
 * in the second list. */
static path_list track(tracker_workspace *w, tracking t, const complex_double *parameters,
                       path_list list, rounds_result *result) {
    const bool single = t.stage == STAGE_TRACK_SINGLE;
    if (!list.count)
        return list;
    prepare(w, parameters, list, single, t.route);
    track_arguments a = {list,
                         w->table,
                         w->start_roots,
                         t.resuming,
                         w->scales,
                         w->ends,
                         w->errors,
                         w->states,
                         w->lists[1],
                         w->counters,
                         within_budget(w, t.settings),
                         NULL,
                         {NULL, NULL, NULL, false, false},
                         t.hands_on,
                         t.route};
    launch_tracker(w, t.stage, a);
    if (t.hands_on == HAND_ON_NONE && t.route != ROUTE_FIRST_LEG)
        return (path_list){w->lists[1], 0, list.paths};
    track_counters counted = read_counters(w);
    stream_zero(w->stream, w->counters, sizeof *w->counters);
    *(single ? &result->single_solves : &result->double_solves) += counted.solves;
    return (path_list){w->lists[1], counted.listed, list.paths};
}

static void first_round(tracker_workspace *w, const path_policy *s,
                        const complex_double *parameters, path_list list, rounds_result *result) {
    if (s->arrived)
        return;
    if (s->steps) {
        prepare(w, parameters, list, false, ROUTE_LINE);
        fixed_step_arguments a = {list,    w->table,  w->start_roots, w->scales,
                                  w->ends, w->states, s->steps,       s->corrections};
        launch(w, STAGE_FIXED_STEP, &a, list.count);
        result->double_solves += (uint64_t)list.count * (uint64_t)s->steps * (4U + s->corrections);
        return;
    }
    const tracking single = {STAGE_TRACK_SINGLE, single_settings, HAND_ON_STUCK, false, ROUTE_LINE};
    const tracking rest = {STAGE_TRACK,
                           s->single ? resuming_settings : round_settings[ATTEMPT_FIRST],
                           HAND_ON_NONE, s->single, ROUTE_LINE};
    if (s->single)
        list = track(w, single, parameters, list, result);
    track(w, rest, parameters, list, result);
}

/* Where the patient corrector sticks midway, double precision has run out, mostly because the path
 * passes close to infinity. A slight detour avoids that. It may lead to another path's root, as a
 * jump may, and comparing the ends then shows it. */
static void short_step_round(tracker_workspace *w, const path_policy *s,
                             const complex_double *parameters, path_list list,
                             rounds_result *result) {
    tracking t = {STAGE_TRACK, round_settings[ATTEMPT_SHORT_STEPS],
                  s->keeps_to_line ? HAND_ON_NONE : HAND_ON_MIDWAY, false, ROUTE_LINE};
    list = track(w, t, parameters, list, result);
    t.hands_on = HAND_ON_NONE;
    t.route = ROUTE_FIRST_LEG;
    track(w, t, parameters, list, result);
    t.resuming = true;
    t.route = ROUTE_SECOND_LEG;
    track(w, t, parameters, list, result);
}

/* A solve that pivots costs a GPU thread up to milliseconds, and the launch waits for its slowest
 * path. So it is kept for where the planned pivots stick, which is mostly next to a special target.
 */
static void pivoting_round(tracker_workspace *w, const path_policy *s,
                           const complex_double *parameters, path_list list,
                           rounds_result *result) {
    tracking t = {STAGE_TRACK, round_settings[ATTEMPT_PIVOTING],
                  s->reroutes ? HAND_ON_AT_ENDS : HAND_ON_STUCK, false, ROUTE_LINE};
    list = track(w, t, parameters, list, result);
    float n = (float)w->tracker->unknowns,
          most = PIVOTING_LEAST_SOLVES + PIVOTING_WORK / (n * n * n);
    t.settings.most_solves = most < t.settings.most_solves ? most : t.settings.most_solves;
    t.stage = STAGE_TRACK_PIVOTING;
    t.hands_on = HAND_ON_NONE;
    t.resuming = true;
    track(w, t, parameters, list, result);
}

/* ---- What follows the tracking in each round ---- */

static bool is_precise(const tracker_workspace *w, const path_policy *s) {
    return s->precise && w->tracker->kernels[STAGE_REFINE];
}

/* A kernel in double-double arithmetic needs this first. */
static void widen_parameters(tracker_workspace *w, parameter_source parameters, path_list list) {
    widen_arguments a = {list, w->origin.tasks, w->origin.substituted, parameters.values, w->table};
    if (w->origin.widen)
        stream_launch(w->stream, w->origin.widen, &a, list.count);
}

static void refine_ends(tracker_workspace *w, const path_policy *s, bool pivoting,
                        bool doubts_zeros, parameter_source parameters, path_list list) {
    refine_arguments a = {list,    parameters, w->scales, w->ends,
                          w->keys, w->errors,  w->states, doubts_zeros ? w->start_roots : NULL,
                          s->mixed};
    launch(w, pivoting ? STAGE_REFINE_PIVOTING : STAGE_REFINE, &a, list.count);
}

static void polish_ends(tracker_workspace *w, const path_policy *s, path_attempt round,
                        parameter_source parameters, path_list list, rounds_result *result) {
    const bool pivoting = round == ATTEMPT_PIVOTING;
    uint32_t *unsettled = is_precise(w, s) ? w->lists[1] : NULL;
    const complex_double *zeros = s->lacks_zeros ? NULL : w->start_roots;
    polish_arguments a = {list,    parameters.values, w->scales,           w->ends,
                          w->keys, w->errors,         w->states,           unsettled,
                          zeros,   w->counters,       w->origin.roundings, s->strict};
    launch(w, pivoting ? STAGE_POLISH_PIVOTING : STAGE_POLISH, &a, list.count);
    result->double_solves += 2 * (uint64_t)list.count;
    const path_list left = {unsettled, unsettled ? read_counters(w).unsettled : 0, list.paths};
    if (!left.count)
        return;
    widen_parameters(w, parameters, left);
    refine_ends(w, s, pivoting, s->has_strays, parameters, left);
}

void workspace_file_ends(tracker_workspace *w, const uint8_t *statuses, uint32_t instances) {
    if (!w->heads)
        return;
    compare_arguments c;
    memset(&c, 0, sizeof c);
    c.paths = w->paths, c.filing = true, c.keys = w->keys, c.states = statuses;
    c.heads = w->heads, c.links = w->links;
    stream_zero(w->stream, w->heads, (size_t)instances * w->paths * sizeof *w->heads);
    launch(w, STAGE_COMPARE, &c, (uint64_t)instances * w->paths);
}

/* Lists the paths that are still in doubt. Those that share a root are also put in the second list,
 * or with `lists_hard` those that did not stick midway. */
static track_counters compare_ends(tracker_workspace *w, const path_policy *s, path_attempt round,
                                   bool lists_hard, uint32_t all, rounds_result *result) {
    const bool divergence_is_final =
        !s->doubts_divergence && path_next_attempt(s, round, PATH_GROWING, false) == ATTEMPT_NONE;
    const complex_double *ends = is_precise(w, s) && !w->tracker->symmetric ? w->ends : NULL;
    compare_arguments c = {w->paths,
                           false,
                           divergence_is_final,
                           w->keys,
                           w->errors,
                           w->states,
                           w->heads,
                           w->links,
                           w->statuses,
                           w->lists[0],
                           w->counters,
                           ends,
                           w->scales,
                           w->tracker->unknowns,
                           !s->derived,
                           w->origin.roundings,
                           w->lists[1],
                           lists_hard,
                           s->diverging};
    workspace_file_ends(w, w->states, all / w->paths);
    launch(w, STAGE_COMPARE, &c, all);
    const track_counters counted = read_counters(w);
    result->diverged = counted.diverged;
    result->doubtful.numbers = w->lists[0];
    result->doubtful.count = counted.listed;
    return counted;
}

static void precise_pass(tracker_workspace *w, const path_policy *s, bool pivoting,
                         const track_arguments *a, rounds_result *result) {
    const tracker_stage stage = pivoting ? STAGE_TRACK_PRECISE_PIVOTING : STAGE_TRACK_PRECISE;
    const straggler_tracker *stragglers = w->tracker->stragglers;
    stream_zero(w->stream, w->counters, sizeof *w->counters);
    widen_parameters(w, a->parameters, a->list);
    if (!stragglers || !stragglers->track(stragglers, w, stage, a))
        launch_tracker(w, stage, *a);
    refine_ends(w, s, pivoting, false, a->parameters, a->list);
    result->retries += a->list.count;
}

/* The second half of the last round. With so many digits the planned pivots are nearly always good
 * enough, and they take a fraction of the time. */
static void precise_round(tracker_workspace *w, const path_policy *s, parameter_source parameters,
                          path_list list, uint32_t all, rounds_result *result) {
    track_arguments a = {list,
                         NULL,
                         w->start_roots,
                         false,
                         w->scales,
                         w->ends,
                         NULL,
                         w->states,
                         NULL,
                         w->counters,
                         within_budget(w, precise_settings),
                         w->start,
                         parameters,
                         HAND_ON_NONE,
                         ROUTE_LINE};
    if (list.count && w->tracker->kernels[STAGE_TRACK_PRECISE]) {
        precise_pass(w, s, false, &a, result);
        const track_counters counted = compare_ends(w, s, ATTEMPT_PIVOTING, true, all, result);
        a.list.numbers = s->reroutes ? w->lists[1] : w->lists[0];
        a.list.count = s->reroutes ? counted.collided : counted.listed;
    }
    for (int pass = 0; pass < PRECISE_PASSES && a.list.count; pass++) {
        precise_pass(w, s, true, &a, result);
        const track_counters counted = compare_ends(w, s, ATTEMPT_PIVOTING, false, all, result);
        a.list.numbers = w->lists[1];
        a.list.count = counted.collided;
        a.settings.aim /= PRECISE_TIGHTENING;
        a.settings.accept /= PRECISE_TIGHTENING;
        a.settings.basin_share /= PRECISE_TIGHTENING;
    }
}

/* Makes the first of the second list, which a round needs for its own work. */
static path_list take_second_list(tracker_workspace *w, path_list second) {
    uint32_t *first = w->lists[0];
    w->lists[0] = w->lists[1];
    w->lists[1] = first;
    return second;
}

rounds_result rounds_run_listed(tracker_workspace *w, const path_policy *s,
                                const complex_double *parameters, uint32_t count, path_list paths) {
    const uint32_t all = count * w->paths;
    const parameter_source source = {parameters, s->low_words ? w->low_words : NULL,
                                     w->origin.widen ? w->table : NULL, s->derived, s->guarded};
    if (s->low_words)
        stream_upload(w->stream, w->low_words, s->low_words,
                      sizeof(complex_double) * (size_t)w->tracker->parameters);
    w->most_solves = s->most_solves;
    rounds_result result = {paths, 0, 0, 0, 0};
    path_list hard = {NULL, 0, w->paths};
    for (path_attempt round = s->first; round < ATTEMPT_ADAPTIVE && result.doubtful.count;
         round = path_next_attempt(s, round, PATH_FAILED, false)) {
        const bool pivoting = round == ATTEMPT_PIVOTING;
        path_list list = result.doubtful;
        /* Shorter steps do nothing for a path that is still stuck midway. */
        if (round != s->first && (s->collisions_only || (pivoting && s->reroutes)))
            list = take_second_list(w, hard);
        if (!list.count)
            break;
        stream_zero(w->stream, w->counters, sizeof *w->counters);
        if (round == ATTEMPT_FIRST)
            first_round(w, s, parameters, list, &result);
        else if (pivoting)
            pivoting_round(w, s, parameters, list, &result);
        else
            short_step_round(w, s, parameters, list, &result);
        polish_ends(w, s, round, source, list, &result);
        result.retries += round == ATTEMPT_FIRST ? 0 : list.count;
        const track_counters counted = compare_ends(w, s, round, s->reroutes, all, &result);
        result.double_solves += counted.solves;
        hard = (path_list){w->lists[1], counted.collided, w->paths};
        if (pivoting && is_precise(w, s))
            precise_round(w, s, source, s->reroutes ? hard : result.doubtful, all, &result);
    }
    return result;
}

rounds_result rounds_run(tracker_workspace *w, const path_policy *s,
                         const complex_double *parameters, uint32_t count) {
    const path_list all = {NULL, count * w->paths, w->paths};
    return rounds_run_listed(w, s, parameters, count, all);
}
