#include "runtime/adaptive/survey.h"

#include <limits.h>
#include <string.h>

enum { BLOCK = 8, WAVE = 4096, STRICTEST = 2, TALLEST = 600, FEW_PATHS = 400 };

/* Data that is finely tuned, to `fineness` bits, can hide features as fine as a few of its powers.
 */
effort effort_for(const careful *c, const member *m, double spread, uint64_t count, bool thorough) {
    double fineness = fmax(spread, fmax(m->exact_height, c->rounded ? 0 : c->height));
    double excess = fmin(100, fmax(0, fineness - 10));
    double digits = fmax(fineness, fmax(c->height, m->height));
    double height = fmin(TALLEST, fmax(fineness + 2 * excess, digits));
    double depth = spread;
    if (count <= FEW_PATHS)
        depth = fmax(fineness, thorough ? c->height : 0);
    depth = fmin(fmax(26, depth + 14), 900);
    double allowance = thorough ? 3e7 / (double)(count + 8) : 2e4;
    return (effort){.least_time = depth * M_LN2,
                    .full_time = fmin(depth + 200 + 4 * excess, 950) * M_LN2,
                    .allowance = allowance * (1 + excess / 4),
                    .likely_size = excess > 0 && count <= FEW_PATHS / 4 ? exp2(excess + 22) : 0,
                    .accuracy = 90 + (int)height,
                    .polish =
                        72 + (int)(c->family->squared ? height + excess : fmin(height, digits)),
                    .most_turns = count < 1000 ? (int)count : 1000};
}

/* Paths that are worked on together. Each task is a path_end that holds what is known so far. */
typedef struct wave {
    const survey *survey;
    path_end *tasks;
    int count, strictness;
    bool thorough;
} wave;

static void allocate_end(arena *a, path_end *end, int n) {
    end->value = NEW(a, double complex, 2 * n);
    end->remainder = end->value + n;
    end->error = NEW(a, double, n);
}

static void work_on_block(arena *a, void *context, size_t block) {
    const wave *w = context;
    const survey *s = w->survey;
    int n = s->system->unknowns, first = (int)block * BLOCK;
    inspector *in = inspector_create(a, s->subject);
    stepper *t = stepper_create(a, s->system, s->subject->member, s->extras);
    double complex *root = NEW(a, double complex, n);
    limit found = {.point = precise_vector(a, (size_t)n, DBL_MANT_DIG)};
    for (path_end *end = w->tasks + first; end < w->tasks + w->count; end++) {
        if (end == w->tasks + first + BLOCK)
            break;
        if (end->ending == END_REGULAR) {
            memcpy(root, end->value, (size_t)n * sizeof *root);
            inspect_root(in, end, root, w->thorough);
        }
        if (end->ending != END_FAILED)
            continue;
        s->start(a, s->source, end->path, root);
        if (stepper_begin(t, root, s->angle, w->strictness))
            end->ending = endgame_follow(t, &s->subject->effort, &found);
        end->exhausted = stepper_exhausted(t);
        if (end->ending == END_REGULAR || end->ending == END_SINGULAR)
            inspect_limit(in, end, &found);
        engine_progress(a, s->engine, "paths", w->strictness ? s->paths : end->path, s->paths);
    }
}

static void run_wave(const wave *w) {
    const survey *s = w->survey;
    parallel_for(s->arena, engine_options(s->engine)->threads,
                 (size_t)(w->count + BLOCK - 1) / BLOCK, work_on_block, (void *)w);
}

static void store(survey *s, const path_end *end) {
    int n = s->system->unknowns;
    if (end->ending == END_DIVERGED) {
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

void survey_add(survey *s, uint64_t first, uint64_t count, const double complex *known,
                const uint8_t *fates, bool thorough) {
    int n = s->system->unknowns;
    for (uint64_t done = 0; done < count; done += WAVE) {
        arena *scratch = arena_child(s->arena);
        int size = count - done < WAVE ? (int)(count - done) : WAVE;
        wave w = {s, NEW(scratch, path_end, size), size, 0, thorough};
        for (int k = 0; k < size; k++) {
            path_end *end = &w.tasks[k];
            path_fate fate = fates ? fates[done + k] : FATE_FAILED;
            allocate_end(scratch, end, n);
            end->path = first + done + k;
            if (fate == FATE_REGULAR) {
                end->ending = END_REGULAR;
                memcpy(end->value, known + (done + k) * n, (size_t)n * sizeof *known);
            } else if (fate == FATE_DIVERGED && !thorough) {
                end->ending = END_DIVERGED;
            }
        }
        run_wave(&w);
        for (int k = 0; k < size; k++)
            store(s, &w.tasks[k]);
        arena_free(scratch);
    }
}

/* Marks the failed ends, and every end at a regular root that it does not have to itself. Returns
 * how many paths that leaves unaccounted for. */
static uint64_t find_suspects(arena *a, const survey *s, bool *suspect) {
    const int *leader = survey_match(a, s);
    uint64_t lost = 0;
    for (int k = 0; k < s->count; k++) {
        bool regular = s->ends[k].ending == END_REGULAR || s->ends[leader[k]].ending == END_REGULAR;
        if (s->ends[k].ending == END_FAILED || (leader[k] != k && regular)) {
            suspect[k] = suspect[leader[k]] = true;
            lost++;
        }
    }
    return lost;
}

static void track_again(arena *a, survey *s, const bool *suspect, int strictness) {
    wave w = {s, NULL, 0, strictness, true};
    int kept = 0;
    for (int k = 0; k < s->count; k++) {
        path_end end = s->ends[k];
        if (suspect[k] && !end.exhausted) {
            end.ending = END_FAILED;
            *APPEND(a, w.tasks, w.count) = end;
        } else {
            s->ends[kept++] = end;
        }
    }
    run_wave(&w);
    for (int k = 0; k < w.count; k++)
        if (w.tasks[k].ending == END_DIVERGED)
            s->diverged++;
        else
            s->ends[kept++] = w.tasks[k];
    s->count = kept;
}

uint64_t survey_settle(survey *s) {
    for (int strictness = 1;; strictness++) {
        arena *scratch = arena_child(s->arena);
        bool *suspect = NEW(scratch, bool, s->count);
        uint64_t lost = find_suspects(scratch, s, suspect);
        bool again = lost && strictness <= STRICTEST;
        if (again)
            track_again(scratch, s, suspect, strictness);
        arena_free(scratch);
        if (!again)
            return lost;
    }
}

void survey_merge(survey *s, const survey *other) {
    arena *scratch = arena_child(s->arena);
    survey both = *s;
    both.count += other->count;
    both.ends = NEW(scratch, path_end, both.count);
    for (int k = 0; k < both.count; k++)
        both.ends[k] = k < s->count ? s->ends[k] : other->ends[k - s->count];
    const int *leader = survey_match(scratch, &both);
    for (int k = s->count, spare = 0, own = s->count; k < both.count; k++) {
        if (both.ends[k].ending != END_REGULAR || leader[k] != k)
            continue;
        while (spare < own && both.ends[spare].ending != END_FAILED &&
               (leader[spare] == spare || both.ends[spare].ending != END_REGULAR))
            spare++;
        if (spare < own) {
            s->ends[spare++] = both.ends[k];
        } else if (s->diverged) {
            s->diverged--;
            store(s, &both.ends[k]);
        }
    }
    arena_free(scratch);
}

uint64_t survey_lost(const survey *s) {
    arena *scratch = arena_child(s->arena);
    uint64_t lost = find_suspects(scratch, s, NEW(scratch, bool, s->count));
    arena_free(scratch);
    return lost;
}

survey *survey_better(survey *best, survey *other, uint64_t *lost) {
    bool gained = survey_settle(other) < *lost;
    survey *kept = gained ? other : best;
    survey_merge(kept, gained ? best : other);
    uint64_t still = survey_lost(kept);
    *lost = still < *lost ? still : 0;
    return kept;
}
