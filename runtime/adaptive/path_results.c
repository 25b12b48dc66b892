#include "runtime/adaptive/path_results.h"

#include "runtime/adaptive/exact_count.h"
#include "runtime/adaptive/tracker.h"

#include <limits.h>
#include <string.h>

enum {
    PATHS_A_TASK = 8, /* one thread's share at a time, over which a tracker's set-up is spread */
    PATHS_A_BATCH = 4096, /* held at once, so that paths that diverge take no lasting memory */
    /* An end that is only to be checked takes little time and room, so a batch and its tasks may
     * have so many times as many. */
    CHECKED_ENDS_A_PATH = 8
};

/* Paths that are worked on together. Each end holds what is known of its path so far. */
typedef struct path_batch {
    const path_results *results;
    path_attempt attempt;
    path_end *ends;
    int count, each;              /* in all, and in a task */
    const double complex *points; /* the device's ends from path `first` on, or NULL */
    uint64_t first;
    arena **lasting; /* [tasks]: for what outlives the batch */
} path_batch;

/* A failure in `lasting` must come back through the task's own arena. */
static const adaptive_snapshot *pause_path(arena *a, arena *lasting, const adaptive_tracker *t) {
    arena_guard guard;
    lockstep_error error;
    if (ARENA_TRY(lasting, &guard, &error))
        arena_fail(a, error.status, "%s", error.message);
    const adaptive_snapshot saved = adaptive_save(lasting, t), *kept = COPY(lasting, &saved, 1);
    arena_done(lasting);
    return kept;
}

static bool begin_path(arena *a, const path_batch *b, adaptive_tracker *t, const path_end *end,
                       double complex *root) {
    const path_results *s = b->results;
    /* Cauchy's integral is cheapest on the widest circle that will do, and that lies behind. */
    if (end->paused && isfinite(s->target->options.growing_time)) {
        adaptive_restore(t, end->paused);
        t->work = end->paused->state.work;
        return true;
    }
    s->start(a, s->source, end->path, root);
    return adaptive_begin(t, root, s->angle, (int)b->attempt - ATTEMPT_ADAPTIVE);
}

static void run_task(arena *a, void *context, size_t task) {
    const path_batch *b = context;
    const path_results *s = b->results;
    const int n = s->system->unknowns, first = (int)task * b->each;
    const int tightness = (int)b->attempt - ATTEMPT_ADAPTIVE;
    end_classifier *classifier = end_classifier_create(a, s->target);
    adaptive_tracker *t = NULL;
    double complex *root = NEW(a, double complex, n);
    path_limit found = {.point = precise_vector(a, (size_t)n, DBL_MANT_DIG)};
    for (int k = first; k < b->count && k < first + b->each; k++) {
        path_end *end = &b->ends[k];
        if (end->status == PATH_REGULAR) {
            memcpy(root, b->points + (end->path - b->first) * n, (size_t)n * sizeof *root);
            const int room = end->words;
            classify_root(classifier, end, root, s->thorough);
            /* No path leads to a family's unwanted roots, so no collision shows a jump to one. */
            if (end->rejected && !s->exhaustive && b->attempt != ATTEMPT_NONE)
                *end = (path_end){end->path, PATH_FAILED, .words = room, .value = end->value,
                                  .error = end->error};
        }
        /* One that was refused here has no room for more digits, and is left to be retried. */
        if (end->status != PATH_FAILED || end->words < MOST_END_WORDS || b->attempt == ATTEMPT_NONE)
            continue;
        if (!t)
            t = adaptive_create(a, s->system, s->target->parameters, s->extras);
        if (begin_path(a, b, t, end, root))
            end->status = endgame_follow(t, &s->target->options, &found);
        const bool pauses = end->status == PATH_GROWING &&
                            t->work > PAUSED_ITERATIONS * adaptive_iteration_cost(s->system);
        end->paused = pauses ? pause_path(a, b->lasting[task], t) : NULL;
        end->exhausted = adaptive_exhausted(t);
        end->work = t->work;
        if (end->status == PATH_REGULAR || end->status == PATH_SINGULAR)
            classify_limit(classifier, end, &found);
        engine_progress(a, s->engine, "paths", tightness ? s->paths : end->path, s->paths);
    }
}

static void forget_matches(path_results *s) {
    s->matches = NEW(s->arena, struct end_matches, 1);
}

static const int *matches_of(const path_results *s) {
    struct end_matches none = {NULL}, *known = s->matches ? s->matches : &none;
    if (!known->first)
        known->first = path_ends_match(s->arena, s->ends, s->count, s->system->unknowns);
    return known->first;
}

static void keep_end(path_results *s, const path_end *end) {
    if (s->count == INT_MAX / 2)
        arena_fail(s->arena, LOCKSTEP_NO_MEMORY, "the system has too many roots to hold");
    s->tracked += end->work > 0;
    s->work += end->work;
    if (end->status == PATH_DIVERGED)
        s->diverged++;
    else if (end->status == PATH_GROWING)
        *APPEND(s->arena, s->growing_paths, s->growing) =
            (struct growing_path){end->path, end->paused, false};
    else
        *APPEND(s->arena, s->ends, s->count) =
            end->lasting ? *end : path_end_copy(s->arena, end, s->system->unknowns);
}

static void run_batch(path_results *s, path_batch b) {
    const int count = b.count;
    const path_end *ends = b.ends;
    const int each = PATHS_A_TASK * (count > PATHS_A_BATCH ? count / PATHS_A_BATCH : 1);
    const int tasks = (count + each - 1) / each;
    forget_matches(s);
    arena *scratch = arena_child(s->arena), **lasting = NEW(scratch, arena *, tasks);
    for (int task = 0; task < tasks; task++)
        lasting[task] = arena_child(s->arena);
    b.results = s;
    b.each = each;
    b.lasting = lasting;
    parallel_for(s->arena, engine_options(s->engine)->threads, (size_t)tasks, run_task, &b);
    for (int k = 0; k < count; k++) {
        keep_end(s, &ends[k]);
        if (ends[k].paused)
            lasting[k / each] = NULL; /* it stays, with its parent */
    }
    for (int task = tasks - 1; task >= 0; task--)
        arena_free(lasting[task]);
    arena_free(scratch);
}

static int batch_size(uint64_t left) {
    return left < PATHS_A_BATCH ? (int)left : PATHS_A_BATCH;
}

/* Of the paths from `done` on. */
static int known_batch_size(const device_ends *known, uint64_t done, uint64_t count) {
    int size = 0;
    for (int room = CHECKED_ENDS_A_PATH * PATHS_A_BATCH; room > 0 && done + size < count; size++)
        room -= known->statuses[done + size] == PATH_REGULAR ? 1 : CHECKED_ENDS_A_PATH;
    return size;
}

static bool is_far(const path_results *s, const double complex *point) {
    bool far = false;
    for (int j = 0; j < s->system->unknowns; j++)
        far |= abs1(point[j]) > POSTPONED_SIZE * s->target->scales[j];
    return far;
}

/* One block for all the device's regular ends. The threads that check them are the first to touch
 * it, and so share the cost of mapping it. */
typedef struct end_room {
    double complex *values;
    double *errors;
} end_room;

static path_end end_in_place(end_room *room, uint64_t path, int n) {
    const path_end end = {path, .lasting = true, .words = LEAST_END_WORDS, .value = room->values,
                          .error = room->errors};
    room->values += LEAST_END_WORDS * n;
    room->errors += n;
    return end;
}

void path_results_add(path_results *s, uint64_t first, uint64_t count, const device_ends *known) {
    const int n = s->system->unknowns;
    const path_attempt next = path_next_attempt(&s->policy, ATTEMPT_PIVOTING, PATH_FAILED, false);
    const bool postpones = known && s->exhaustive && memchr(known->statuses, PATH_GROWING, count);
    const family *f = s->target->programs->family;
    /* An end that may be rejected gets room to be tracked again at once, unless there are many. */
    const bool rejects = count <= PATHS_A_BATCH && !s->exhaustive &&
                         (f->exclusion_count || f->pole_count || f->squared);
    size_t regular = 0;
    for (uint64_t k = 0; known && !rejects && k < count; k++)
        regular += known->statuses[k] == PATH_REGULAR;
    end_room room = {NEW(s->arena, double complex, regular *LEAST_END_WORDS *n),
                     NEW(s->arena, double, regular *n)};
    for (uint64_t done = 0, size; done < count; done += size) {
        /* Once it is known that no count will vouch for growing paths, they go straight on. */
        if (s->growing)
            exact_count_ask(s, (double)s->growing * (double)s->paths / (double)(first + done));
        arena *scratch = arena_child(s->arena);
        size = (uint64_t)(known ? known_batch_size(known, done, count) : batch_size(count - done));
        path_end *ends = NEW(scratch, path_end, size);
        int taken = 0;
        for (uint64_t k = done; k < done + size; k++) {
            const path_status status = known ? known->statuses[k] : PATH_FAILED;
            const bool tracked = status != PATH_REGULAR && status != PATH_GROWING;
            if (tracked && postpones && is_far(s, known->points + k * n)) {
                *APPEND(s->arena, s->growing_paths, s->growing) =
                    (struct growing_path){.path = first + k, .postponed = true};
                continue;
            }
            path_end *end = &ends[taken++];
            if (status == PATH_REGULAR && !rejects)
                *end = end_in_place(&room, first + k, n);
            else
                *end = path_end_create(scratch, first + k, n,
                                       tracked || rejects ? MOST_END_WORDS : LEAST_END_WORDS);
            end->status = tracked ? PATH_FAILED : status;
        }
        run_batch(s, (path_batch){.attempt = next,
                                  .ends = ends,
                                  .count = taken,
                                  .points = known ? known->points : NULL,
                                  .first = first});
        arena_free(scratch);
    }
}

static void track_paths(path_results *s, const struct growing_path *paths, uint64_t count,
                        path_attempt attempt) {
    for (uint64_t done = 0; done < count; done += PATHS_A_BATCH) {
        arena *scratch = arena_child(s->arena);
        const int size = batch_size(count - done);
        path_end *ends = NEW(scratch, path_end, size);
        for (int k = 0; k < size; k++) {
            ends[k] =
                path_end_create(scratch, paths[done + k].path, s->system->unknowns, MOST_END_WORDS);
            ends[k].paused = paths[done + k].paused;
        }
        run_batch(s, (path_batch){.attempt = attempt, .ends = ends, .count = size});
        arena_free(scratch);
    }
}

bool path_results_catch_up(path_results *s) {
    arena *a = arena_child(s->arena);
    struct growing_path *paths = NULL;
    uint64_t count = 0, kept = 0;
    for (uint64_t k = 0; k < s->growing; k++)
        if (s->growing_paths[k].postponed)
            *APPEND(a, paths, count) = s->growing_paths[k];
        else
            s->growing_paths[kept++] = s->growing_paths[k];
    s->growing = kept;
    track_paths(s, paths, count, ATTEMPT_ADAPTIVE);
    arena_free(a);
    return count > 0;
}

void path_results_retrack(path_results *s, const bool *chosen, bool growing, path_attempt attempt) {
    arena *a = arena_child(s->arena);
    struct growing_path *paths = NULL;
    uint64_t count = 0;
    int kept = 0;
    for (int k = 0; k < s->count; k++)
        if (chosen && chosen[k])
            *APPEND(a, paths, count) = (struct growing_path){.path = s->ends[k].path};
        else
            s->ends[kept++] = s->ends[k];
    if (kept < s->count)
        forget_matches(s);
    s->count = kept;
    for (uint64_t k = 0; growing && k < s->growing; k++)
        *APPEND(a, paths, count) = s->growing_paths[k];
    s->growing = growing ? 0 : s->growing;
    track_paths(s, paths, count, attempt);
    arena_free(a);
}

void path_results_retry(path_results *s) {
    for (path_attempt last = ATTEMPT_ADAPTIVE; last != ATTEMPT_NONE;) {
        arena *a = arena_child(s->arena);
        const int *first = matches_of(s);
        /* Of two ends at one regular root, either may be the one that jumped. */
        bool *suspect = NEW(a, bool, s->count), any = false;
        for (int k = 0; k < s->count; k++)
            if (path_is_lost(s, first, k))
                suspect[k] = suspect[first[k]] = true;
        for (int k = 0; k < s->count; k++) {
            suspect[k] &= path_next_attempt(&s->policy, last, PATH_FAILED, s->ends[k].exhausted) !=
                          ATTEMPT_NONE;
            any |= suspect[k];
        }
        last = any ? path_next_attempt(&s->policy, last, PATH_FAILED, false) : ATTEMPT_NONE;
        path_results_retrack(s, suspect, false, last);
        arena_free(a);
    }
}

int path_results_merge(path_results *s, const path_end *others, int count) {
    if (!count)
        return 0;
    arena *scratch = arena_child(s->arena);
    const int n = s->system->unknowns, own = s->count;
    path_end *both = NEW(scratch, path_end, own + count);
    for (int k = 0; k < own + count; k++)
        both[k] = k < own ? s->ends[k] : others[k - own];
    const int *first = path_ends_match(scratch, both, own + count, n);
    int added = 0;
    for (int k = own, place = 0; k < own + count; k++) {
        if (both[k].status != PATH_REGULAR || first[k] != k)
            continue;
        if (!added++)
            forget_matches(s);
        while (place < own && both[place].status != PATH_FAILED &&
               (first[place] == place || both[place].status != PATH_REGULAR))
            place++;
        if (place < own) {
            s->ends[place++] = path_end_copy(s->arena, &both[k], n);
            continue;
        }
        s->contradictions += !s->growing && !both[k].rejected;
        if (s->growing) {
            s->growing--;
        } else if (s->diverged) {
            s->diverged--;
        } else if (!s->exhaustive) { /* a family's results have no more places than paths */
            s->overflowed |= !both[k].rejected;
            continue;
        }
        *APPEND(s->arena, s->ends, s->count) = path_end_copy(s->arena, &both[k], n);
    }
    arena_free(scratch);
    return added;
}

path_tally path_results_tally(arena *a, const path_results *s) {
    path_tally t = {matches_of(s), .arrivals = NEW(a, int, s->count)};
    for (int k = 0; k < s->count; k++)
        if (path_is_lost(s, t.first, k))
            t.lost++;
        else
            t.arrivals[t.first[k]]++;
    for (int k = 0; k < s->count; k++) {
        end_counts *kind = s->ends[k].rejected ? &t.rejected : &t.roots;
        kind->paths += t.arrivals[k];
        kind->regular += t.arrivals[k] && s->ends[k].status == PATH_REGULAR;
        kind->singular += t.arrivals[k] && s->ends[k].status == PATH_SINGULAR;
    }
    return t;
}
