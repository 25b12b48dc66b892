/* An item of work takes one slice of the orbits round the whole loop. The device polishes the ends
 * and looks them up, and the host checks only those that the device could not settle.
 *
 * An item's result holds just what is news, and is zero after that. An orbit is news when it is
 * found, for its first few captures, and while it is not joined. So a checkpoint that leaves out
 * those zeros grows with the roots, and not with the paths. */
#include "runtime/start/loops.h"

#include "runtime/start/constants.h"
#include "runtime/start/work.h"

#include <string.h>

/* The result begins with this. The records follow. */
typedef struct item_head {
    int32_t lost, recaptured, records;
} item_head;

enum { END_NEW = -1, END_LOST = -2 };

/* The orbit that a path left, and the one where it ended. After END_NEW comes the end itself. */
typedef struct path_record {
    int32_t from, to;
} path_record;

typedef struct loop_batch {
    loop_tracker *tracker;
    const loop_route *route;
    const int *sources; /* orbits */
    int count, slice;
    size_t item_bytes;
    bool tracked_here;
} loop_batch;

/* The paths of one item that are still under way. */
typedef struct slice_paths {
    const orbit_set *set;
    int count;
    path_record *records;
    double complex *points;
    uint8_t *statuses;
    const int32_t *answers; /* once they are back, as in recognise_arguments */
} slice_paths;

static void drop_failed(slice_paths *p, size_t n) {
    int kept = 0;
    for (int k = 0; k < p->count; k++) {
        if (p->statuses[k] != PATH_REGULAR)
            continue;
        p->records[kept] = p->records[k];
        memmove(p->points + kept++ * n, p->points + k * n, n * sizeof *p->points);
    }
    p->count = kept;
}

static void track_round(arena *a, const loop_batch *b, slice_paths *p) {
    const edge_tracker *r = b->tracker->edges;
    const size_t n = (size_t)r->unknowns;
    const double complex *base = p->set->fibre->parameters;
    start_set from = {.parameters = COPY(a, base, r->parameters),
                      .roots = NEW(a, double complex, p->count *n)};
    for (int leg = 0; leg < b->route->corners; leg++) {
        const double complex *to = b->route->points + (size_t)leg * r->parameters;
        double complex *ends = from.roots;
        from.roots = p->points;
        from.count = p->count;
        paths_track(r->tracker, p->points = ends, p->statuses, &from, to, 1);
        memcpy(from.parameters, to, (size_t)r->parameters * sizeof *to);
        drop_failed(p, n);
    }
    const recognised_points ends =
        recognise_ends(a, p->set->recogniser, &(start_set){p->count, from.parameters, p->points});
    *p = (slice_paths){p->set, p->count, p->records, ends.points, ends.statuses, ends.answers};
}

/* An end that the device calls failed may yet be a root, and is then likely a hard one. */
static void identify_ends(arena *a, void *context, size_t task) {
    const slice_paths *p = context;
    point_refiner refiner = {0};
    const int first = (int)task * LOOP_ENDS_PER_TASK;
    for (int k = first; k < p->count && k < first + LOOP_ENDS_PER_TASK; k++) {
        double complex *x = p->points + (size_t)k * p->set->fibre->roots->width;
        bool is_root = p->statuses[k] == PATH_REGULAR;
        if (p->statuses[k] == PATH_FAILED) {
            double error;
            refiner = refiner.set ? refiner : refiner_open(a, p->set);
            is_root = refiner_run(&refiner, x, &error) == POINT_REGULAR;
        }
        const int known = p->answers[k] >= 0                  ? orbit_of_root(p->set, p->answers[k])
                          : p->answers[k] == RECOGNISED_SOUND ? END_NEW
                          : is_root                           ? orbit_set_find(p->set, x)
                                                              : END_LOST;
        p->records[k].to = is_root && known < 0 ? END_NEW : known;
    }
}

static bool is_news(const orbit *orbits, path_record r) {
    if (r.to < 0 || r.to == r.from)
        return r.to == END_NEW;
    return orbits[r.from].joined ? orbits[r.to].captures < MOST_CAPTURES : orbits[r.to].joined;
}

static void write_result(char *result, const slice_paths *p, int joined) {
    const orbit *orbits = p->set->orbits;
    const size_t n = (size_t)p->set->fibre->roots->width;
    item_head head = {.lost = joined};
    char *at = result + sizeof head;
    for (int k = 0; k < p->count; k++) {
        const path_record r = p->records[k];
        head.lost -= orbits[r.from].joined && r.to != END_LOST;
        head.recaptured += orbits[r.from].joined && r.to >= 0 && r.to != r.from;
        if (!is_news(orbits, r))
            continue;
        head.records++;
        at = mempcpy(at, &r, sizeof r);
        if (r.to == END_NEW)
            at = mempcpy(at, p->points + k * n, n * sizeof *p->points);
    }
    memcpy(result, &head, sizeof head);
}

static void track_item(const loop_batch *b, char *result, uint64_t item) {
    const loop_tracker *t = b->tracker;
    const root_set *roots = t->set->fibre->roots;
    const size_t n = (size_t)roots->width;
    const int first = (int)item * b->slice;
    const int count = b->count - first < b->slice ? b->count - first : b->slice;
    arena *a = arena_child(t->edges->arena);
    engine_progress(a, t->edges->engine, "start roots", (uint64_t)roots->count, t->shown_total);
    slice_paths p = {t->set, count, NEW(a, path_record, count), NEW(a, double complex, count *n),
                     .statuses = NEW(a, uint8_t, count)};
    int joined = 0;
    for (int k = 0; k < count; k++) {
        const orbit *o = &t->set->orbits[p.records[k].from = b->sources[first + k]];
        memcpy(p.points + k * n, roots->points + o->tracked * n, n * sizeof *p.points);
        joined += o->joined;
    }
    track_round(a, b, &p);
    parallel_for(a, t->set->fibre->threads,
                 (size_t)(p.count + LOOP_ENDS_PER_TASK - 1) / LOOP_ENDS_PER_TASK, identify_ends,
                 &p);
    write_result(result, &p, joined);
    arena_free(a);
}

static void track_items(void *context, char *results, uint64_t first, uint64_t count) {
    loop_batch *b = context;
    b->tracked_here |= count > 0;
    for (uint64_t k = 0; k < count; k++)
        track_item(b, results + k * b->item_bytes, first + k);
}

/* ---- Taking in the results ---- */

/* A path may jump to another component, so it takes several to join an orbit. Either they lead from
 * it, or they lead to it, which serves for a root that is too hard to start a path from. */
static void follow_record(orbit *orbits, path_record r) {
    orbit *from = &orbits[r.from], *to = &orbits[r.to];
    if (!from->joined)
        from->joined = to->joined && ++from->leads == MOST_CAPTURES;
    else if (to->captures < MOST_CAPTURES && ++to->captures == MOST_CAPTURES)
        to->joined = true;
}

static void require_sense(arena *a, bool holds) {
    if (!holds)
        arena_fail(a, LOCKSTEP_BAD_INPUT, "a batch of the search for start roots is damaged");
}

/* Returns the number of new orbits. */
static int read_result(const loop_batch *b, const char *result, loop_tally *tally) {
    loop_tracker *t = b->tracker;
    orbit_set *set = t->set;
    const size_t n = (size_t)set->fibre->roots->width;
    item_head head;
    memcpy(&head, result, sizeof head);
    require_sense(t->arena, head.records >= 0 && head.records <= b->slice && head.lost >= 0 &&
                                head.lost <= b->slice && head.recaptured >= 0 &&
                                head.recaptured <= b->slice);
    arena *a = arena_child(t->arena);
    path_record *records = NEW(a, path_record, head.records);
    double complex *points = NEW(a, double complex, head.records *n);
    const char *at = result + sizeof head;
    int offered = 0;
    for (path_record *r = records; r < records + head.records; r++) {
        memcpy(r, at, sizeof *r);
        require_sense(a, r->from >= 0 && r->from < set->count && r->to >= END_NEW &&
                             r->to < set->count);
        at += sizeof *r;
        if (r->to == END_NEW) {
            memcpy(points + offered++ * n, at, n * sizeof *points);
            at += n * sizeof *points;
        }
    }
    t->key = work_key_with(t->key, result, (size_t)(at - result));
    const int before = set->count;
    int *numbers = NEW(a, int, offered);
    orbit_set_add(set, numbers, points, offered);
    for (path_record *r = records; r < records + head.records; r++) {
        if (r->to == END_NEW) {
            r->to = *numbers++;
            *(r->to < 0 ? &tally->lost : &tally->fresh) += set->orbits[r->from].joined;
        }
        if (r->to >= 0)
            follow_record(set->orbits, *r);
    }
    tally->lost += head.lost;
    tally->recaptured += head.recaptured;
    arena_free(a);
    return set->count - before;
}

/* A clock that stands still while kernels are compiled. */
static double working_seconds(engine *e) {
    return engine_clock() - engine_compiling(e, 0);
}

static void send_batch(loop_tracker *t, const loop_route *route, const int *sources, int count,
                       loop_tally *tally) {
    const edge_tracker *r = t->edges;
    const int items = (count + r->slice - 1) / r->slice;
    loop_batch b = {t, route, sources, count, .slice = (count + items - 1) / items};
    b.item_bytes =
        sizeof(item_head) + b.slice * (sizeof(path_record) + r->unknowns * sizeof(double complex));
    t->key = work_key_with(t->key, route->points,
                           (size_t)route->corners * r->parameters * sizeof *route->points);
    t->key = work_key_with(t->key, sources, (size_t)count * sizeof *sources);
    arena *scratch = arena_child(t->arena);
    const double began = working_seconds(r->engine);
    const char *results =
        work_run(scratch, &(search_work){r->arena, r->engine, t->key, (uint64_t)items, b.item_bytes,
                                         &b, track_items});
    const double tracked = working_seconds(r->engine), paths = (route->corners + 1.0) * count;
    int added = 0;
    for (int item = 0; item < items; item++)
        added += read_result(&b, results + item * b.item_bytes, tally);
    arena_free(scratch);
    t->paths += (uint64_t)paths;
    if (b.tracked_here && (!t->path_seconds || 2 * count >= r->slice))
        t->path_seconds = (tracked - began) / paths;
    if (added >= FIBRE_POINTS_PER_TASK * t->set->fibre->threads)
        t->orbit_seconds = (working_seconds(r->engine) - tracked) / added;
}

loop_tally loops_send(loop_tracker *t, const loop_route *route, int first, bool unjoined) {
    arena *scratch = arena_child(t->arena);
    int *sources = NEW(scratch, int, t->set->count - first), count = 0;
    loop_tally tally = {0};
    for (int k = first; k < t->set->count; k++)
        if (!unjoined || !t->set->orbits[k].joined) {
            sources[count++] = k;
            tally.sent += t->set->orbits[k].joined;
        }
    for (int batches = (count + MONODROMY_MOST_BATCH - 1) / MONODROMY_MOST_BATCH; batches;
         batches--) {
        const int size = count / batches;
        send_batch(t, route, sources, size, &tally);
        sources += size;
        count -= size;
    }
    arena_free(scratch);
    return tally;
}

loop_tracker loops_open(arena *a, const edge_tracker *edges, orbit_set *set) {
    const root_set *roots = set->fibre->roots;
    return (loop_tracker){
        a, edges, set,
        .key = work_key_with(edges->key, roots->points,
                             (size_t)roots->count * roots->width * sizeof *roots->points)};
}
