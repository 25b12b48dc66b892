/* Threads work out the orbits of a batch of points, and those are then inserted in order, so the
 * result does not depend on the threads. */
#include "runtime/start/orbit_set.h"

#include "runtime/device/engine.h"
#include "runtime/start/constants.h"
#include "runtime/start/orbits.h"

#include <string.h>

point_refiner refiner_open(arena *a, const orbit_set *set) {
    const fibre *p = set->fibre;
    return (point_refiner){a, set, verifier_create(a, p->programs, p->parameters, p->roots->scales),
                           NULL};
}

static point_kind refine_precisely(point_refiner *r, double complex *x) {
    if (!r->classifier)
        r->classifier = end_classifier_create(r->arena, r->set->target);
    return delicate_refine(r->arena, r->classifier, r->set->fibre->roots, x, HARD_ROOT_MOST_MOVED);
}

/* Whether each unknown of the root that was just verified has the digits that a certificate needs.
 */
static bool has_own_digits(const root_verifier *v, const double complex *x, int n) {
    for (int i = 0; i < n; i++)
        if (x[i] != 0 && abs1(v->noise[i]) > ORBIT_OWN_ERROR * abs1(x[i]))
            return false;
    return true;
}

point_kind refiner_run(point_refiner *r, double complex *x, double *error) {
    const root_set *roots = r->set->fibre->roots;
    double complex given[MODEL_MAX_UNKNOWNS];
    memcpy(given, x, (size_t)roots->width * sizeof *x);
    point_kind kind = verify_root(r->verifier, x, error);
    if (kind == POINT_SINGULAR || kind == POINT_UNWANTED) {
        *error = INFINITY;
        return refine_precisely(r, x);
    }
    /* Among a million roots, some are nearer to an exclusion than double precision can tell. */
    if (kind == POINT_EXCLUDED && refine_precisely(r, x) == POINT_REGULAR)
        kind = POINT_REGULAR;
    if (relative_distance(x, given, roots->scales, roots->width) > PATH_END_MOST_MOVED)
        return POINT_NO_ROOT;
    if (kind == POINT_REGULAR && !has_own_digits(r->verifier, x, roots->width))
        refine_precisely(r, x);
    return kind;
}

/* ---- Closing orbits ---- */

typedef struct closed_orbit {
    int size;     /* 0 if the point is no regular root, or is excluded */
    int best;     /* the member with the least condition */
    int delicate; /* members that needed higher precision */
    bool broken, has_excluded;
} closed_orbit;

typedef struct orbit_batch {
    const orbit_set *set;
    const double complex *points;
    int count;
    closed_orbit *closed;
    double complex *members;    /* [count][order][unknowns] */
    recognised_points polished; /* what the device made of the members as they were first guessed */
} orbit_batch;

static bool is_among(const root_set *t, const double complex *x, const double complex *members,
                     int count) {
    for (int k = 0; k < count; k++)
        if (relative_distance(x, members + (size_t)k * t->width, t->scales, t->width) <=
            ROOT_SET_TOLERANCE)
            return true;
    return false;
}

/* `*least` is the condition of the best member. */
static void count_member(closed_orbit *o, double condition, double error, double *least) {
    o->best = condition < *least ? o->size : o->best;
    *least = fmin(*least, condition);
    o->delicate += isinf(error) != 0;
    o->size++;
}

/* Adds the root at x to the orbit, unless it is a member already or is excluded. */
static void offer_member(point_refiner *r, closed_orbit *o, double complex *members,
                         double complex *x, double *least) {
    const root_set *t = r->set->fibre->roots;
    if (is_among(t, x, members, o->size))
        return;
    double error;
    const point_kind kind = refiner_run(r, x, &error);
    o->has_excluded |= kind == POINT_EXCLUDED;
    if (kind == POINT_EXCLUDED || (kind == POINT_REGULAR && is_among(t, x, members, o->size)))
        return;
    o->broken = kind != POINT_REGULAR || o->size == r->set->order;
    if (o->broken)
        return;
    memcpy(members + (size_t)o->size * t->width, x, (size_t)t->width * sizeof *x);
    count_member(o, fibre_condition(t, x, error), error, least);
}

static closed_orbit close_orbit(point_refiner *r, double complex *members,
                                const double complex *point) {
    const fibre *p = r->set->fibre;
    const size_t n = (size_t)p->roots->width;
    double complex x[MODEL_MAX_UNKNOWNS];
    closed_orbit o = {0};
    double least = INFINITY;
    offer_member(r, &o, members, memcpy(x, point, n * sizeof *x), &least);
    for (int k = 0; k < o.size; k++)
        for (int s = 0; s < p->programs->model->symmetry_count && !o.broken; s++) {
            verifier_image(r->verifier, x, s, members + k * n);
            offer_member(r, &o, members, x, &least);
        }
    return o;
}

/* The images as the maps give them, unrefined. The point itself fills any places that are left. */
static void guess_orbit(root_verifier *verifier, const orbit_set *set, double complex *members,
                        const double complex *point) {
    const fibre *p = set->fibre;
    const size_t n = (size_t)p->roots->width;
    for (int k = 0; k < set->order; k++)
        memcpy(members + k * n, point, n * sizeof *point);
    double complex x[MODEL_MAX_UNKNOWNS];
    for (int k = 0, size = 1; k < size; k++)
        for (int s = 0; s < p->programs->model->symmetry_count && size < set->order; s++) {
            verifier_image(verifier, x, s, members + k * n);
            if (!is_among(p->roots, x, members, size))
                memcpy(members + size++ * n, x, n * sizeof *x);
        }
}

static void guess_task(arena *a, void *context, size_t task) {
    const orbit_batch *b = context;
    const size_t n = (size_t)b->set->fibre->roots->width;
    root_verifier *verifier = refiner_open(a, b->set).verifier;
    const int first = (int)task * FIBRE_POINTS_PER_TASK;
    for (int k = first; k < b->count && k < first + FIBRE_POINTS_PER_TASK; k++)
        guess_orbit(verifier, b->set, b->members + k * n * b->set->order, b->points + k * n);
}

/* Takes the members that the device has shown to be sound as they are, and refines the others. The
 * orbit has no size unless they all are different regular roots. */
static closed_orbit confirm_orbit(point_refiner *r, const orbit_batch *b, int index) {
    const root_set *t = r->set->fibre->roots;
    const size_t n = (size_t)t->width, first = (size_t)index * r->set->order;
    double complex *members = b->members + first * n;
    closed_orbit o = {0};
    double least = INFINITY;
    for (size_t k = first; k < first + r->set->order; k++) {
        double complex *guess = b->members + k * n, *x = b->polished.points + k * n;
        double error = b->polished.errors[k];
        const bool taken = b->polished.answers[k] != RECOGNISED_DOUBTFUL &&
                           relative_distance(x, guess, t->scales, t->width) <= PATH_END_MOST_MOVED;
        if (taken)
            memcpy(guess, x, n * sizeof *x);
        if ((!taken && refiner_run(r, guess, &error) != POINT_REGULAR) ||
            is_among(t, guess, members, o.size))
            return (closed_orbit){0};
        count_member(&o, fibre_condition(t, guess, error), error, &least);
    }
    return o;
}

static void close_task(arena *a, void *context, size_t task) {
    const orbit_batch *b = context;
    const size_t n = (size_t)b->set->fibre->roots->width;
    point_refiner r = refiner_open(a, b->set);
    const int first = (int)task * FIBRE_POINTS_PER_TASK;
    for (int k = first; k < b->count && k < first + FIBRE_POINTS_PER_TASK; k++) {
        b->closed[k] = b->polished.points ? confirm_orbit(&r, b, k) : (closed_orbit){0};
        if (!b->closed[k].size)
            b->closed[k] = close_orbit(&r, b->members + k * n * b->set->order, b->points + k * n);
    }
}

/* ---- The set ---- */

/* Nearly every orbit has `order` roots, so the root's number leaves little to bisect. */
int orbit_of_root(const orbit_set *set, int root) {
    const root_set *roots = set->fibre->roots;
    int low = root / set->order, high = set->count - (roots->count - 1 - root) / set->order;
    while (high - low > 1) {
        const int middle = low + (high - low) / 2;
        *(set->orbits[middle].first <= root ? &low : &high) = middle;
    }
    return low;
}

int orbit_set_find(const orbit_set *set, const double complex *point) {
    const int root = set->orbits ? root_set_find(set->fibre->roots, point, NULL) : -1;
    return root < 0 ? -1 : orbit_of_root(set, root);
}

/* Where an exclusion cuts an orbit, the later members need not lead back to the first. So they may
 * be known already, and it is the first that is tracked. */
static int insert_orbit(orbit_set *set, const closed_orbit *o, const double complex *members) {
    fibre *p = set->fibre;
    const size_t n = (size_t)p->roots->width;
    const int known = o->size ? orbit_set_find(set, members) : -1, first = p->roots->count;
    if (!o->size || known >= 0)
        return known;
    for (int k = 0; k < o->size; k++)
        root_set_insert(o->broken ? set->broken : p->roots, members + k * n);
    if (o->broken)
        return -1;
    const bool whole = !o->has_excluded && p->roots->count - first == o->size;
    *APPEND(p->arena, set->orbits, set->count) =
        (orbit){.first = first, .tracked = first + (whole ? o->best : 0)};
    p->delicate += o->delicate;
    return set->count - 1;
}

void orbit_set_add(orbit_set *set, int *numbers, const double complex *points, int count) {
    const fibre *p = set->fibre;
    const size_t n = (size_t)p->roots->width, room = n * set->order;
    const int most = (int)fmin(count, ceil(ORBIT_BATCH_VALUES / (double)room));
    arena *scratch = arena_child(p->arena);
    orbit_batch b = {set, .closed = NEW(scratch, closed_orbit, most),
                     .members = NEW(scratch, double complex, most *room)};
    for (int first = 0; first < count; first += most) {
        b.points = points + first * n;
        b.count = count - first < most ? count - first : most;
        const size_t tasks = (size_t)(b.count + FIBRE_POINTS_PER_TASK - 1) / FIBRE_POINTS_PER_TASK;
        arena *own = arena_child(scratch);
        if (set->recogniser) {
            parallel_for(own, p->threads, tasks, guess_task, &b);
            b.polished = recognise_points(own, set->recogniser, b.members, b.count * set->order);
        }
        parallel_for(own, p->threads, tasks, close_task, &b);
        arena_free(own);
        for (int k = 0; k < b.count; k++)
            numbers[first + k] = insert_orbit(set, &b.closed[k], b.members + k * room);
    }
    arena_free(scratch);
}

orbit_set *orbit_set_create(arena *a, fibre *known) {
    const root_set *t = known->roots;
    const size_t n = (size_t)t->width;
    fibre *p = fibre_create(a, known->programs, known->parameters, t->scales, known->threads);
    orbit_set *set = NEW(p->arena, orbit_set, 1);
    *set = (orbit_set){p, delicate_target(p->arena, p, false), .order = 1,
                       .broken = root_set_create(p->arena, t->width, t->scales)};
    arena *scratch = known->arena;
    start_set roots = fibre_export(scratch, known);
    const symmetry_action moves = orbits_action(scratch, p->programs->model, &roots);
    const int *classes = orbits_classes(scratch, &moves, true);
    int *sizes = NEW(scratch, int, roots.count), count = 0;
    for (int k = 0; k < roots.count; k++) {
        if (++sizes[classes[k]] > set->order)
            set->order = sizes[classes[k]];
        if (classes[k] == k)
            memmove(roots.roots + count++ * n, roots.roots + k * n, n * sizeof *roots.roots);
    }
    int *numbers = NEW(scratch, int, t->count), left = 0;
    orbit_set_add(set, numbers, roots.roots, count);
    for (int k = 0; k < t->count; k++)
        if (orbit_set_find(set, t->points + k * n) < 0)
            memcpy(roots.roots + left++ * n, t->points + k * n, n * sizeof *roots.roots);
    orbit_set_add(set, numbers, roots.roots, left);
    for (int k = 0; k < set->count; k++) {
        set->orbits[k].joined = true;
        set->orbits[k].captures = 1;
    }
    arena_free(scratch);
    return set;
}
