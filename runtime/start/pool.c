/* Points are admitted in waves: those offered, then the images of the new ones, and so on. Threads
 * refine a wave, and it is then filed in order, so the result does not depend on them. */
#include "runtime/start/pool.h"

#include "runtime/device/engine.h"

#include <float.h>
#include <string.h>

enum { POINTS_PER_TASK = 64 };

typedef struct entry {
    int source, symmetry; /* it is this image of that root; the source is -1 if it was offered */
    double source_error, error;
    admission result;
    bool disproves; /* its symmetry */
} entry;

typedef struct wave {
    const pool *pool;
    int count;
    entry *entries;
    double complex *points;
    double reach; /* of points that were offered */
} wave;

pool *pool_create(arena *a, const examiner *in, const double complex *parameters,
                  const double *scales, int threads) {
    arena *own = arena_child(a);
    pool *p = NEW(own, pool, 1);
    *p = (pool){.arena = own,
                .examiner = in,
                .parameters = COPY(own, parameters, in->family->parameters),
                .threads = threads,
                .table = root_set_create(own, in->family->unknowns, scales)};
    return p;
}

/* Whether an image is further from a root than the errors of both can explain. */
static bool disproves(probe *tool, const entry *e, const double complex *source) {
    bool regular = e->result.standing == STANDING_GOOD || e->result.standing == STANDING_EXCLUDED;
    if (regular ? e->result.moved < 1e-10 : e->result.standing != STANDING_NO_ROOT)
        return false;
    double doubt = probe_image_error(tool, e->symmetry, source, e->source_error);
    return regular ? e->result.moved > 1e3 * (doubt + e->error) : doubt < 1e-9;
}

static void judge_entry(const wave *w, probe *tool, int k) {
    const root_set *t = w->pool->table;
    entry *e = &w->entries[k];
    double complex *x = w->points + (size_t)k * t->width, before[MODEL_MAX_UNKNOWNS];
    const double complex *source = e->source < 0 ? NULL : t->points + (size_t)e->source * t->width;
    if (source)
        probe_image(tool, x, e->symmetry, source);
    int known = root_set_find(t, x, NULL);
    if (known >= 0) {
        const double complex *root = t->points + (size_t)known * t->width;
        e->result.repeated = !source || relative_distance(root, x, t->scales, t->width) < 1e-10;
        if (e->result.repeated)
            return;
    }
    memcpy(before, x, (size_t)t->width * sizeof *x);
    e->result.standing = probe_judge(tool, x, &e->error);
    e->result.moved = (float)relative_distance(x, before, t->scales, t->width);
    if (!source && e->result.moved > w->reach)
        e->result.standing = STANDING_NO_ROOT;
    e->disproves = source && disproves(tool, e, source);
}

static void judge_some(arena *a, void *context, size_t task) {
    const wave *w = context;
    probe *tool = probe_create(a, w->pool->examiner, w->pool->parameters, w->pool->table->scales);
    int first = (int)task * POINTS_PER_TASK;
    for (int k = first; k < w->count && k < first + POINTS_PER_TASK; k++)
        judge_entry(w, tool, k);
}

static _Noreturn void refuse_symmetry(const pool *p, int index) {
    const model_symmetry *s = &p->examiner->model->symmetries[index];
    arena_fail(p->arena, LOCKSTEP_BAD_INPUT,
               "%s%sthis %s does not hold: it takes a root to a point that is not a root",
               s->place ? s->place : "", s->place ? ": " : "", s->cognate ? "cognate" : "symmetry");
}

static double hardness_of(const root_set *t, const double complex *x, double error) {
    double size = 1;
    for (int i = 0; i < t->width; i++)
        size = fmax(size, abs1(x[i]) / t->scales[i]);
    return fmax(error / DBL_EPSILON, size);
}

/* Files one point. Returns true if it is a new root whose images are wanted. */
static bool file_entry(pool *p, entry *e, const double complex *x) {
    if (e->disproves)
        refuse_symmetry(p, e->symmetry);
    standing s = e->result.standing;
    p->lost_images += e->source >= 0 && (s == STANDING_SINGULAR || s == STANDING_NO_ROOT);
    if (e->result.repeated ||
        !(s == STANDING_GOOD || (s == STANDING_EXCLUDED && p->keeps_excluded)))
        return false;
    int index = p->table->count;
    e->result.repeated = root_set_insert(p->table, x) != index;
    if (e->result.repeated)
        return false;
    p->hardness = fmax(p->hardness, hardness_of(p->table, x, e->error));
    p->excluded += s == STANDING_EXCLUDED;
    if (s == STANDING_GOOD && e->source < 0)
        *APPEND(p->arena, p->leaders, p->leader_count) = index;
    return s == STANDING_GOOD;
}

/* Judges and files a wave, and returns the next. */
static wave run_wave(arena *a, pool *p, wave *w) {
    int symmetries = p->examiner->model->symmetry_count, n = p->table->width;
    parallel_for(a, p->threads, (size_t)(w->count + POINTS_PER_TASK - 1) / POINTS_PER_TASK,
                 judge_some, w);
    wave next = {.pool = p};
    for (int k = 0; k < w->count; k++)
        if (file_entry(p, &w->entries[k], w->points + (size_t)k * n))
            for (int s = 0; s < symmetries; s++)
                *APPEND(a, next.entries, next.count) = (entry){.source = p->table->count - 1,
                                                               .symmetry = s,
                                                               .source_error = w->entries[k].error};
    next.points = NEW(a, double complex, (size_t)next.count *n);
    return next;
}

void pool_admit(pool *p, const double complex *points, int count, double reach, admission *report) {
    arena *scratch = arena_child(p->arena);
    wave offered = {p, count, NEW(scratch, entry, count),
                    COPY(scratch, points, (size_t)count * p->table->width), reach};
    for (int k = 0; k < count; k++)
        offered.entries[k].source = -1;
    for (wave w = offered; w.count;)
        w = run_wave(scratch, p, &w);
    for (int k = 0; report && k < count; k++)
        report[k] = offered.entries[k].result;
    arena_free(scratch);
}

start_set pool_export(arena *a, const pool *p) {
    const root_set *t = p->table;
    return (start_set){t->count, COPY(a, p->parameters, p->examiner->family->parameters),
                       COPY(a, t->points, (size_t)t->count * t->width)};
}
