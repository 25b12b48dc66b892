#include "runtime/adaptive/path_results.h"

#include "runtime/adaptive/tracker.h"

#include <limits.h>
#include <string.h>

enum {
    PATHS_A_TASK = 8,    /* one thread's share at a time, over which a tracker's set-up is spread */
    PATHS_A_BATCH = 4096 /* held at once, so that paths that diverge take no lasting memory */
};

/* Paths that are worked on together. Each end holds what is known of its path so far. */
typedef struct path_batch {
    const path_results *results;
    path_attempt attempt;
    path_end *ends;
    int count;
} path_batch;

static void run_task(arena *a, void *context, size_t task) {
    const path_batch *b = context;
    const path_results *s = b->results;
    const int n = s->system->unknowns, first = (int)task * PATHS_A_TASK;
    const int tightness = (int)b->attempt - ATTEMPT_ADAPTIVE;
    end_classifier *classifier = end_classifier_create(a, s->target);
    adaptive_tracker *t = adaptive_create(a, s->system, s->target->parameters, s->extras);
    double complex *root = NEW(a, double complex, n);
    path_limit found = {.point = precise_vector(a, (size_t)n, DBL_MANT_DIG)};
    for (int k = first; k < b->count && k < first + PATHS_A_TASK; k++) {
        path_end *end = &b->ends[k];
        if (end->status == PATH_REGULAR) {
            memcpy(root, end->value, (size_t)n * sizeof *root);
            classify_root(classifier, end, root, s->thorough);
        }
        if (end->status != PATH_FAILED || b->attempt == ATTEMPT_NONE)
            continue;
        s->start(a, s->source, end->path, root);
        if (adaptive_begin(t, root, s->angle, tightness))
            end->status = endgame_follow(t, &s->target->options, &found);
        end->exhausted = adaptive_exhausted(t);
        if (end->status == PATH_REGULAR || end->status == PATH_SINGULAR)
            classify_limit(classifier, end, &found);
        engine_progress(a, s->engine, "paths", tightness ? s->paths : end->path, s->paths);
    }
}

static void run_batch(path_batch *b) {
    const path_results *s = b->results;
    parallel_for(s->arena, engine_options(s->engine)->threads,
                 (size_t)(b->count + PATHS_A_TASK - 1) / PATHS_A_TASK, run_task, b);
}

static void keep_end(path_results *s, const path_end *end) {
    int n = s->system->unknowns;
    if (end->status == PATH_DIVERGED) {
        s->diverged++;
        return;
    }
    if (s->count == INT_MAX / 2)
        arena_fail(s->arena, LOCKSTEP_NO_MEMORY, "the system has too many roots to hold");
    path_end *copy = APPEND(s->arena, s->ends, s->count);
    *copy = *end;
    copy->value = COPY(s->arena, end->value, 2 * n);
    copy->remainder = copy->value + n;
    copy->error = COPY(s->arena, end->error, n);
}

static path_attempt after_device(const path_results *s, path_status status) {
    return path_next_attempt(&s->policy, ATTEMPT_PIVOTING, status, false);
}

void path_results_add(path_results *s, uint64_t first, uint64_t count, const device_ends *known) {
    const int n = s->system->unknowns;
    for (uint64_t done = 0; done < count; done += PATHS_A_BATCH) {
        arena *scratch = arena_child(s->arena);
        const int size = count - done < PATHS_A_BATCH ? (int)(count - done) : PATHS_A_BATCH;
        path_batch b = {s, after_device(s, PATH_FAILED), NEW(scratch, path_end, size), size};
        for (int k = 0; k < size; k++) {
            path_end *end = &b.ends[k];
            end->path = first + done + k;
            end->value = NEW(scratch, double complex, 2 * n);
            end->remainder = end->value + n;
            end->error = NEW(scratch, double, n);
            end->status = known ? known->statuses[done + k] : PATH_FAILED;
            if (end->status == PATH_SHARED || after_device(s, end->status) != ATTEMPT_NONE)
                end->status = PATH_FAILED;
            else if (known)
                memcpy(end->value, known->points + (done + k) * n, (size_t)n * sizeof *end->value);
        }
        run_batch(&b);
        for (int k = 0; k < size; k++)
            keep_end(s, &b.ends[k]);
        arena_free(scratch);
    }
}

/* Marks the failed ends, and every end at a regular root that it does not have to itself. Returns
 * how many paths are lost. */
static uint64_t find_suspects(arena *a, const path_results *s, bool *suspect) {
    const int *first = path_results_match(a, s);
    uint64_t lost = 0;
    for (int k = 0; k < s->count; k++)
        if (path_is_lost(s, first, k)) {
            suspect[k] = suspect[first[k]] = true;
            lost++;
        }
    return lost;
}

/* Returns the attempt that the suspects were given, which is ATTEMPT_NONE if they are done with. */
static path_attempt retry_suspects(arena *a, path_results *s, path_attempt last) {
    bool *suspect = NEW(a, bool, s->count);
    find_suspects(a, s, suspect);
    path_batch b = {s, ATTEMPT_NONE, NULL, 0};
    int kept = 0;
    for (int k = 0; k < s->count; k++) {
        path_end end = s->ends[k];
        const path_attempt next = path_next_attempt(
            &s->policy, last, suspect[k] ? PATH_FAILED : end.status, end.exhausted);
        if (next == ATTEMPT_NONE) {
            s->ends[kept++] = end;
            continue;
        }
        b.attempt = next;
        end.status = PATH_FAILED;
        *APPEND(a, b.ends, b.count) = end;
    }
    run_batch(&b);
    for (int k = 0; k < b.count; k++)
        if (b.ends[k].status == PATH_DIVERGED)
            s->diverged++;
        else
            s->ends[kept++] = b.ends[k];
    s->count = kept;
    return b.attempt;
}

void path_results_retry(path_results *s) {
    for (path_attempt last = ATTEMPT_ADAPTIVE; last != ATTEMPT_NONE;) {
        arena *scratch = arena_child(s->arena);
        last = retry_suspects(scratch, s, last);
        arena_free(scratch);
    }
}

void path_results_merge(path_results *s, const path_results *other) {
    arena *scratch = arena_child(s->arena);
    path_results both = *s;
    both.count += other->count;
    both.ends = NEW(scratch, path_end, both.count);
    for (int k = 0; k < both.count; k++)
        both.ends[k] = k < s->count ? s->ends[k] : other->ends[k - s->count];
    const int *first = path_results_match(scratch, &both);
    for (int k = s->count, place = 0, own = s->count; k < both.count; k++) {
        if (both.ends[k].status != PATH_REGULAR || first[k] != k)
            continue;
        while (place < own && both.ends[place].status != PATH_FAILED &&
               (first[place] == place || both.ends[place].status != PATH_REGULAR))
            place++;
        if (place < own) {
            s->ends[place++] = both.ends[k];
        } else if (s->diverged) {
            /* A root that no lost path accounts for shows that one of these did not diverge. */
            s->diverged--;
            keep_end(s, &both.ends[k]);
        }
    }
    arena_free(scratch);
}

uint64_t path_results_lost(const path_results *s) {
    arena *scratch = arena_child(s->arena);
    uint64_t lost = find_suspects(scratch, s, NEW(scratch, bool, s->count));
    arena_free(scratch);
    return lost;
}
