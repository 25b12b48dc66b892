/* Points are added in batches: those that were offered, then the images of the new roots among
 * them, and so on. Threads verify a batch, and it is then inserted in order, so the result does not
 * depend on the threads. */
#include "runtime/start/fibre.h"

#include "runtime/device/engine.h"
#include "runtime/start/constants.h"

#include <float.h>
#include <string.h>

typedef struct fibre_candidate {
    int source, symmetry; /* it is root `source` under this symmetry; -1 if it was offered */
    double source_error, error;
    point_report result;
    bool disproves; /* it shows that the symmetry does not hold */
} fibre_candidate;

typedef struct candidate_batch {
    const fibre *fibre;
    int count;
    fibre_candidate *candidates;
    double complex *points;
    double most_moved; /* for points that were offered */
} candidate_batch;

fibre *fibre_create(arena *a, const verify_programs *programs, const double complex *parameters,
                    const double *scales, int threads) {
    arena *own = arena_child(a);
    fibre *p = NEW(own, fibre, 1);
    *p = (fibre){.arena = own,
                 .programs = programs,
                 .parameters = COPY(own, parameters, programs->family->parameters),
                 .threads = threads,
                 .roots = root_set_create(own, programs->family->unknowns, scales)};
    return p;
}

fibre *fibre_create_for(arena *a, const verify_programs *programs, const start_set *rough,
                        int threads) {
    return fibre_create(a, programs, rough->parameters, verify_scales(a, programs, rough), threads);
}

/* Whether an image is further from a root than the errors of both can explain. */
static bool disproves(root_verifier *verifier, const fibre_candidate *e,
                      const double complex *source) {
    bool regular = e->result.kind == POINT_REGULAR || e->result.kind == POINT_EXCLUDED;
    if (regular ? e->result.moved < IMAGE_EXACT : e->result.kind != POINT_NO_ROOT)
        return false;
    double image_error = verifier_image_error(verifier, e->symmetry, source, e->source_error);
    return regular ? e->result.moved > IMAGE_ERROR_MARGIN * (image_error + e->error)
                   : image_error < IMAGE_TRUSTED_ERROR;
}

static void verify_candidate(const candidate_batch *w, root_verifier *verifier, int k) {
    const root_set *t = w->fibre->roots;
    fibre_candidate *e = &w->candidates[k];
    double complex *x = w->points + (size_t)k * t->width, before[MODEL_MAX_UNKNOWNS];
    const double complex *source = e->source < 0 ? NULL : t->points + (size_t)e->source * t->width;
    if (source)
        verifier_image(verifier, x, e->symmetry, source);
    int known = root_set_find(t, x, NULL);
    if (known >= 0) {
        const double complex *root = t->points + (size_t)known * t->width;
        e->result.repeated =
            !source || relative_distance(root, x, t->scales, t->width) < IMAGE_EXACT;
        if (e->result.repeated)
            return;
    }
    memcpy(before, x, (size_t)t->width * sizeof *x);
    e->result.kind = verify_root(verifier, x, &e->error);
    e->result.moved = (float)relative_distance(x, before, t->scales, t->width);
    if (!source && e->result.moved > w->most_moved)
        e->result.kind = POINT_NO_ROOT;
    e->disproves = source && disproves(verifier, e, source);
}

static void verify_task(arena *a, void *context, size_t task) {
    const candidate_batch *w = context;
    root_verifier *verifier =
        verifier_create(a, w->fibre->programs, w->fibre->parameters, w->fibre->roots->scales);
    int first = (int)task * FIBRE_POINTS_PER_TASK;
    for (int k = first; k < w->count && k < first + FIBRE_POINTS_PER_TASK; k++)
        verify_candidate(w, verifier, k);
}

static _Noreturn void refuse_symmetry(const fibre *p, int index) {
    const model_symmetry *s = &p->programs->model->symmetries[index];
    arena_fail(p->arena, LOCKSTEP_BAD_INPUT,
               "%s%sthis %s does not hold: it takes a root to a point that is not a root",
               s->place ? s->place : "", s->place ? ": " : "", s->cognate ? "cognate" : "symmetry");
}

double fibre_condition(const root_set *t, const double complex *x, double error) {
    double size = 1;
    for (int i = 0; i < t->width; i++)
        size = fmax(size, abs1(x[i]) / t->scales[i]);
    return fmax(error / DBL_EPSILON, size);
}

/* Inserts a verified point. Returns true if it is a new root whose images are wanted. */
static bool insert_candidate(fibre *p, fibre_candidate *e, const double complex *x) {
    if (e->disproves)
        refuse_symmetry(p, e->symmetry);
    point_kind s = e->result.kind;
    p->lost_images += e->source >= 0 && (s == POINT_SINGULAR || s == POINT_NO_ROOT);
    if (e->result.repeated || !(s == POINT_REGULAR || (s == POINT_EXCLUDED && p->keeps_excluded)))
        return false;
    int index = p->roots->count;
    e->result.repeated = root_set_insert(p->roots, x) != index;
    if (e->result.repeated)
        return false;
    p->condition = fmax(p->condition, fibre_condition(p->roots, x, e->error));
    p->excluded += s == POINT_EXCLUDED;
    if (s == POINT_REGULAR && e->source < 0)
        *APPEND(p->arena, p->representatives, p->representative_count) = index;
    return s == POINT_REGULAR;
}

/* Verifies and inserts a batch. Returns the next: the images of its new roots. */
static candidate_batch add_batch(arena *a, fibre *p, candidate_batch *w) {
    int symmetries = p->programs->model->symmetry_count, n = p->roots->width;
    parallel_for(a, p->threads,
                 (size_t)(w->count + FIBRE_POINTS_PER_TASK - 1) / FIBRE_POINTS_PER_TASK,
                 verify_task, w);
    candidate_batch next = {.fibre = p};
    for (int k = 0; k < w->count; k++)
        if (insert_candidate(p, &w->candidates[k], w->points + (size_t)k * n))
            for (int s = 0; s < symmetries; s++)
                *APPEND(a, next.candidates, next.count) =
                    (fibre_candidate){.source = p->roots->count - 1,
                                      .symmetry = s,
                                      .source_error = w->candidates[k].error};
    next.points = NEW(a, double complex, (size_t)next.count *n);
    return next;
}

void fibre_add(fibre *p, const double complex *points, int count, double most_moved,
               point_report *reports) {
    arena *scratch = arena_child(p->arena);
    candidate_batch offered = {p, count, NEW(scratch, fibre_candidate, count),
                               COPY(scratch, points, (size_t)count * p->roots->width), most_moved};
    for (int k = 0; k < count; k++)
        offered.candidates[k].source = -1;
    for (candidate_batch w = offered; w.count;)
        w = add_batch(scratch, p, &w);
    for (int k = 0; reports && k < count; k++)
        reports[k] = offered.candidates[k].result;
    arena_free(scratch);
}

start_set fibre_surrender(arena *a, fibre *p) {
    const root_set *t = p->roots;
    if (!t->count)
        return fibre_export(a, p);
    const start_set set = {t->count, COPY(a, p->parameters, p->programs->family->parameters),
                           t->points};
    arena_adopt(a, t->storage);
    arena_free(p->arena);
    return set;
}

start_set fibre_export(arena *a, const fibre *p) {
    const root_set *t = p->roots;
    return (start_set){t->count, COPY(a, p->parameters, p->programs->family->parameters),
                       COPY(a, t->points, (size_t)t->count * t->width)};
}
