/* Monodromy on a complete graph. A few members of the family, the stations, each keep the roots
 * known there, and in turn send their new ones to all the others in one batch. So the roots about
 * double with each batch, and a path that fails on one line is made good by another.
 *
 * When no station has anything new, the roots are closed under every loop of the graph. They are
 * then taken on visits to fresh members and from there to every station, which closes more loops,
 * until enough visits in a row have brought nothing. Branch points may lie at any size of the
 * parameters, so visits go through a ladder of sizes, and stay at one that brings new roots. */
#include "runtime/start/search.h"

#include "runtime/start/relay.h"
#include "runtime/start/seeds.h"

#include <string.h>

enum {
    STATIONS = 4,
    STAY = 6, /* visits without a new root at a size of parameters that has brought some */
    /* Fresh members tried as the start, when the roots are all known. */
    LEAST_AUDITIONS = 4,
    MOST_AUDITIONS = 48,
    AUDITION_PATHS = 1024,
    MOST_SENT = 1 << 18, /* roots in one batch, which bounds its memory */
    ROUNDS = 2, /* another line is a cheaper cure for a failed path than the pivoting round */
    CPU_SLICE = 2048,
    GPU_SLICE = 1 << 16
};

static const double RADII[] = {1,    1, 2,  2,  1,  0.3, 0.3, 1,   5,   5, 5,   1,   0.05,
                               0.05, 1, 30, 30, 30, 1,   300, 300, 300, 1, 1e4, 1e4, 1e4};
enum { RADIUS_COUNT = sizeof RADII / sizeof *RADII };

typedef struct network {
    start_search *search;
    relay relay;
    pool *stations[STATIONS];
    int sent[STATIONS]; /* of each one's leaders */
    pool *guest;        /* of the latest visit, or NULL */
    int visits;
    bool scattered;       /* branch points may lie far from parameters of the usual size */
    uint64_t paths, lost; /* between stations */
} network;

double complex *search_parameters(start_search *s, int points, double radius) {
    int count = points * s->examiner->family->parameters;
    double complex *parameters = NEW(s->arena, double complex, count);
    for (int j = 0; j < count; j++)
        parameters[j] = radius * random_complex(&s->random);
    return parameters;
}

static int count_of(const pool *p) {
    return p->table->count;
}

static bool better(const pool *p, const pool *than) {
    return count_of(p) != count_of(than) ? count_of(p) > count_of(than)
                                         : p->hardness < than->hardness;
}

static pool *best_station(const network *w) {
    pool *best = w->stations[0];
    for (int k = 1; k < STATIONS; k++)
        best = better(w->stations[k], best) ? w->stations[k] : best;
    return best;
}

static pool *fresh_pool(start_search *s, const pool *like, double radius) {
    return pool_create(s->arena, s->examiner, search_parameters(s, 1, radius), like->table->scales,
                       like->threads);
}

static relay relay_open(start_search *s, const pool *samples, double likely) {
    const family *f = s->examiner->family;
    relay r = {.arena = arena_child(s->arena),
               .engine = s->engine,
               .unknowns = f->unknowns,
               .parameters = f->parameters,
               .slice = s->on_gpu ? GPU_SLICE : CPU_SLICE,
               .key = s->key};
    start_set *set = NEW(r.arena, start_set, 1);
    *set = pool_export(r.arena, samples);
    const paths_plan plan = {.family = f,
                             .samples = set,
                             .scales = COPY(r.arena, samples->table->scales, f->unknowns),
                             .paths = likely,
                             .rounds = ROUNDS};
    r.tracker = paths_open(r.arena, s->engine, &plan);
    return r;
}

/* Returns how many of the ends were roots. */
static int land(arena *a, pool *p, const start_set *ends) {
    admission *report = NEW(a, admission, ends->count);
    pool_admit(p, ends->roots, ends->count, POOL_NEAR, report);
    int roots = 0;
    for (int k = 0; k < ends->count; k++)
        roots += report[k].standing == STANDING_GOOD;
    return roots;
}

/* Tracks the leaders of `from`, from number `first` on, to each pool of `to`. Returns how many
 * paths ended at no usable root. */
static uint64_t send_leaders(start_search *s, const relay *r, const pool *from, int first,
                             pool *const *to, int count) {
    size_t n = (size_t)r->unknowns, m = (size_t)r->parameters;
    uint64_t lost = 0;
    for (int left; (left = from->leader_count - first) > 0; first += MOST_SENT) {
        arena *scratch = arena_child(s->arena);
        start_set start = {left < MOST_SENT ? left : MOST_SENT, COPY(scratch, from->parameters, m),
                           NULL};
        start.roots = NEW(scratch, double complex, start.count *n);
        for (int k = 0; k < start.count; k++)
            memcpy(start.roots + k * n, from->table->points + from->leaders[first + k] * n,
                   n * sizeof *start.roots);
        double complex *targets = NEW(scratch, double complex, count *m);
        for (int k = 0; k < count; k++)
            memcpy(targets + k * m, to[k]->parameters, m * sizeof *targets);
        const start_set *arrivals = relay_track(scratch, r, &start, targets, count);
        for (int k = 0; k < count; k++)
            lost += (uint64_t)(start.count - land(scratch, to[k], &arrivals[k]));
        s->report.monodromy_paths += (uint64_t)start.count * count;
        arena_free(scratch);
    }
    return lost;
}

/* More roots than expected prove the expectation wrong, and the search then goes on without it. */
static bool reached(const network *w) {
    return (uint64_t)count_of(best_station(w)) == w->search->expected;
}

static void show_progress(const network *w) {
    start_search *s = w->search;
    uint64_t count = (uint64_t)count_of(best_station(w));
    engine_progress(s->arena, s->engine, "start roots", count,
                    count > s->expected ? 0 : s->expected);
}

/* Sends new roots on, the largest batch first, until there are none. */
static void saturate(network *w) {
    while (!reached(w)) {
        int next = 0, most = 0, count = 0;
        for (int k = 0; k < STATIONS; k++)
            if (w->stations[k]->leader_count - w->sent[k] > most) {
                most = w->stations[k]->leader_count - w->sent[k];
                next = k;
            }
        if (!most)
            return;
        pool *others[STATIONS];
        for (int k = 0; k < STATIONS; k++)
            if (k != next)
                others[count++] = w->stations[k];
        w->paths += (uint64_t)most * count;
        w->lost +=
            send_leaders(w->search, &w->relay, w->stations[next], w->sent[next], others, count);
        w->sent[next] += most;
        show_progress(w);
    }
}

/* A guest that is better than the worst station takes its place. Its roots have been sent. */
static void promote_guest(network *w) {
    int worst = 0;
    for (int k = 1; k < STATIONS; k++)
        worst = better(w->stations[worst], w->stations[k]) ? k : worst;
    pool *old = w->stations[worst];
    if (!better(w->guest, old) || w->sent[worst] < old->leader_count)
        return;
    w->stations[worst] = w->guest;
    w->sent[worst] = w->guest->leader_count;
    w->guest = old;
}

/* Visits set out from the one before, and some lie far out or close in, so that their loops also go
 * round branch points of other sizes. Returns whether there are new roots. */
static bool visit(network *w, double radius) {
    const pool *from = best_station(w);
    int before = count_of(from);
    w->visits++;
    pool *guest = fresh_pool(w->search, from, radius);
    if (w->guest && count_of(w->guest) >= count_of(from))
        from = w->guest;
    send_leaders(w->search, &w->relay, from, 0, &guest, 1);
    if (w->guest)
        arena_free(w->guest->arena);
    w->guest = guest;
    send_leaders(w->search, &w->relay, guest, 0, w->stations, STATIONS);
    if (radius == 1)
        promote_guest(w);
    show_progress(w);
    saturate(w);
    return count_of(best_station(w)) > before;
}

/* A loop that moves many roots is unlikely to keep a missing one apart from them all, whereas a few
 * roots have few branch points, which many loops miss. A count that falls short earns more tries.
 */
static int patience(const network *w) {
    const pool *best = best_station(w);
    int visits = 4 + 1200 / (best->leader_count + 20);
    visits = w->scattered && visits < RADIUS_COUNT ? RADIUS_COUNT : visits;
    return (uint64_t)count_of(best) < w->search->expected ? 2 * visits : visits;
}

/* Returns how many visits have passed since the last new root. */
static int tour(network *w) {
    int quiet = 0;
    for (int step = 0; !reached(w) && quiet < patience(w); step++) {
        double radius = RADII[step % RADIUS_COUNT];
        quiet++;
        if (!visit(w, radius))
            continue;
        quiet = 0;
        if (radius == 1)
            continue;
        w->scattered = true;
        for (int idle = 0; idle < STAY && !reached(w);)
            idle = visit(w, radius) ? 0 : idle + 1;
    }
    return quiet;
}

/* Hard roots earn more tries, where those are cheap. */
static int auditions(const pool *known) {
    int count = known->hardness > POOL_EASY ? AUDITION_PATHS / known->leader_count : 0;
    return count < LEAST_AUDITIONS  ? LEAST_AUDITIONS
           : count > MOST_AUDITIONS ? MOST_AUDITIONS
                                    : count;
}

static pool *audition(start_search *s, const relay *r, pool *known) {
    pool *pools[MOST_AUDITIONS];
    int count = auditions(known);
    for (int k = 0; k < count; k++)
        pools[k] = fresh_pool(s, known, 1);
    send_leaders(s, r, known, 0, pools, count);
    for (int k = 0; k < count; k++) {
        bool wins = better(pools[k], known);
        arena_free(wins ? known->arena : pools[k]->arena);
        known = wins ? pools[k] : known;
    }
    return known;
}

pool *monodromy_settle(start_search *s, pool *known) {
    relay r = relay_open(s, known, auditions(known) * known->leader_count);
    known = audition(s, &r, known);
    arena_free(r.arena);
    return known;
}

/* Seeds go in one by one, so that no two of one orbit become leaders. */
static pool *first_pool(start_search *s, int draw, int *seed_count) {
    const start_set seeds =
        seeds_find(s->arena, s->engine, s->examiner, search_parameters(s, 1, 1), draw);
    pool *p = pool_create(s->arena, s->examiner, seeds.parameters,
                          examiner_scales(s->arena, s->examiner, &seeds),
                          engine_options(s->engine)->threads);
    for (int k = 0; k < seeds.count; k++)
        pool_admit(p, seeds.roots + k * p->table->width, 1, POOL_NEAR, NULL);
    *seed_count = seeds.count;
    return p;
}

/* No loop joins two components, but fresh first roots that prove new show that there are several,
 * and very likely more than have been met. */
static bool finds_strays(network *w) {
    int seeds, before = count_of(best_station(w));
    pool *fresh = first_pool(w->search, 1, &seeds);
    send_leaders(w->search, &w->relay, fresh, 0, w->stations, STATIONS);
    arena_free(fresh->arena);
    saturate(w);
    return count_of(best_station(w)) > before;
}

/* About how many paths the search will take. If the seeds hardly repeat, there are many roots. */
static double likely_paths(const start_search *s, const pool *p, int seeds) {
    double orbits = p->leader_count, repeats = seeds - orbits;
    if (s->expected > (uint64_t)count_of(p))
        return 16.0 * (double)s->expected * orbits / count_of(p);
    if (seeds)
        orbits = repeats > 1 ? orbits + orbits * orbits / (2 * repeats) : 5000;
    return 32 * orbits + 6000 * orbits / (orbits + 20);
}

pool *monodromy_roots(start_search *s, pool *known) {
    int seeds = 0;
    network w = {.search = s, .stations = {known ? known : first_pool(s, 0, &seeds)}};
    if (!count_of(w.stations[0]))
        return NULL;
    w.relay = relay_open(s, w.stations[0], likely_paths(s, w.stations[0], seeds));
    for (int k = 1; k < STATIONS; k++)
        w.stations[k] = fresh_pool(s, w.stations[0], 1);
    saturate(&w);
    w.scattered = search_is_narrow(s);
    int quiet = tour(&w);
    s->report.strays = !known && !s->expected && finds_strays(&w);
    if (s->report.strays)
        quiet = tour(&w);
    s->report.loops = (STATIONS - 1) * (STATIONS - 2) / 2 + STATIONS * w.visits;
    s->report.lost_percent = w.paths ? (int32_t)(100 * w.lost / w.paths) : 0;
    s->report.quiet_loops = STATIONS * quiet;
    pool *best = best_station(&w);
    for (int k = 0; k < STATIONS; k++)
        if (w.stations[k] != best)
            arena_free(w.stations[k]->arena);
    if (!quiet || auditions(best) > LEAST_AUDITIONS)
        best = audition(s, &w.relay, best);
    arena_free(w.relay.arena);
    return best;
}
