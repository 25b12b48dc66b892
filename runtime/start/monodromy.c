/* Monodromy on a complete graph. Each node is a point of parameter space with the roots that are
 * known there, and each edge is a parameter homotopy. The nodes take turns to send their new roots
 * to all the others in one batch. So the roots about double with each batch, and a path that fails
 * on one edge is made good by another.
 *
 * When no node has anything new, the roots are closed under every loop of the graph. They are then
 * tracked to a temporary node at fresh parameters and from there to every node, which closes more
 * loops. The search stops when enough temporary nodes in a row have brought no new root. Last, it
 * chooses the base point: the parameters from which later solves will start.
 *
 * A family that turns out to have many roots is handed on to large_search.c. */
#include "runtime/start/search.h"

#include "runtime/start/constants.h"
#include "runtime/start/large_search.h"

#include <limits.h>
#include <string.h>

typedef struct monodromy_graph {
    start_search *search;
    edge_tracker edges;
    fibre *nodes[MONODROMY_NODES];
    int sent[MONODROMY_NODES]; /* how many of each node's representatives the others have had */
    fibre *temporary;          /* the latest temporary node, or NULL */
    int temporary_count;
    bool scattered;       /* branch points may lie far from parameters of modulus 1 */
    uint64_t paths, lost; /* between the permanent nodes */
    int most_orbits;      /* beyond which a large search takes over */
} monodromy_graph;

static int count_of(const fibre *p) {
    return p->roots->count;
}

static bool better(const fibre *p, const fibre *than) {
    return count_of(p) != count_of(than) ? count_of(p) > count_of(than)
                                         : p->condition < than->condition;
}

static fibre *best_node(const monodromy_graph *g) {
    fibre *best = g->nodes[0];
    for (int k = 1; k < MONODROMY_NODES; k++)
        best = better(g->nodes[k], best) ? g->nodes[k] : best;
    return best;
}

static fibre *random_node(start_search *s, const fibre *like, double radius) {
    return fibre_create(s->arena, s->programs, search_parameters(s, radius), like->roots->scales,
                        like->threads);
}

static edge_tracker open_edges(start_search *s, const fibre *samples, double likely_paths) {
    const family *f = s->programs->family;
    edge_tracker r = {.arena = arena_child(s->arena),
                      .engine = s->engine,
                      .unknowns = f->unknowns,
                      .parameters = f->parameters,
                      .slice = s->on_gpu ? MONODROMY_GPU_SLICE : MONODROMY_CPU_SLICE,
                      .key = s->key};
    start_set *set = NEW(r.arena, start_set, 1);
    *set = fibre_export(r.arena, samples);
    const paths_plan plan = {.family = f,
                             .samples = set,
                             .scales = COPY(r.arena, samples->roots->scales, f->unknowns),
                             .paths = likely_paths,
                             .rounds = MONODROMY_ROUNDS};
    r.tracker = paths_open(r.arena, s->engine, &plan);
    return r;
}

/* Returns how many of the ends were regular roots. */
static int add_ends(arena *a, fibre *p, const start_set *ends) {
    point_report *reports = NEW(a, point_report, ends->count);
    fibre_add(p, ends->roots, ends->count, PATH_END_MOST_MOVED, reports);
    int roots = 0;
    for (int k = 0; k < ends->count; k++)
        roots += reports[k].kind == POINT_REGULAR;
    return roots;
}

/* Tracks the representatives of `from`, from number `first` on, to each node of `to`. Returns how
 * many paths ended at no usable root. */
static uint64_t send_roots(start_search *s, const edge_tracker *r, const fibre *from, int first,
                           fibre *const *to, int count) {
    size_t n = (size_t)r->unknowns, m = (size_t)r->parameters;
    uint64_t lost = 0;
    for (int left; (left = from->representative_count - first) > 0; first += MONODROMY_MOST_BATCH) {
        arena *scratch = arena_child(s->arena);
        start_set start = {left < MONODROMY_MOST_BATCH ? left : MONODROMY_MOST_BATCH,
                           COPY(scratch, from->parameters, m), NULL};
        start.roots = NEW(scratch, double complex, start.count *n);
        for (int k = 0; k < start.count; k++)
            memcpy(start.roots + k * n, from->roots->points + from->representatives[first + k] * n,
                   n * sizeof *start.roots);
        double complex *targets = NEW(scratch, double complex, count *m);
        for (int k = 0; k < count; k++)
            memcpy(targets + k * m, to[k]->parameters, m * sizeof *targets);
        const start_set *ends = edges_track(scratch, r, &start, targets, count);
        for (int k = 0; k < count; k++)
            lost += (uint64_t)(start.count - add_ends(scratch, to[k], &ends[k]));
        s->report.monodromy_paths += (uint64_t)start.count * count;
        arena_free(scratch);
    }
    return lost;
}

/* More roots than expected prove the expectation wrong, and the search then goes on without it. */
static bool has_expected(const monodromy_graph *g) {
    return (uint64_t)count_of(best_node(g)) == g->search->expected;
}

static bool is_large(const monodromy_graph *g) {
    return best_node(g)->representative_count > g->most_orbits;
}

static bool is_over(const monodromy_graph *g) {
    return has_expected(g) || is_large(g);
}

static void show_progress(const monodromy_graph *g) {
    start_search *s = g->search;
    uint64_t count = (uint64_t)count_of(best_node(g));
    engine_progress(s->arena, s->engine, "start roots", count,
                    count > s->expected ? 0 : s->expected);
}

/* Sends new roots along the edges, the largest batch first, until there are none. */
static void saturate(monodromy_graph *g) {
    while (!is_over(g)) {
        int next = 0, most = 0, count = 0;
        for (int k = 0; k < MONODROMY_NODES; k++)
            if (g->nodes[k]->representative_count - g->sent[k] > most) {
                most = g->nodes[k]->representative_count - g->sent[k];
                next = k;
            }
        if (!most)
            return;
        fibre *others[MONODROMY_NODES];
        for (int k = 0; k < MONODROMY_NODES; k++)
            if (k != next)
                others[count++] = g->nodes[k];
        g->paths += (uint64_t)most * count;
        g->lost += send_roots(g->search, &g->edges, g->nodes[next], g->sent[next], others, count);
        g->sent[next] += most;
        show_progress(g);
    }
}

/* The temporary node replaces the worst permanent one if it is better, and if that one has no roots
 * left to send. Its own roots have all been sent. */
static void replace_worst_node(monodromy_graph *g) {
    int worst = 0;
    for (int k = 1; k < MONODROMY_NODES; k++)
        worst = better(g->nodes[worst], g->nodes[k]) ? k : worst;
    fibre *old = g->nodes[worst];
    if (!better(g->temporary, old) || g->sent[worst] < old->representative_count)
        return;
    g->nodes[worst] = g->temporary;
    g->sent[worst] = g->temporary->representative_count;
    g->temporary = old;
}

/* Closes loops through a new temporary node, whose parameters have about this modulus. The roots
 * reach it from the temporary node before, unless that lacks some, so that the loops can go round
 * branch points far from the permanent nodes. Returns whether there are new roots. */
static bool add_loops(monodromy_graph *g, double radius) {
    const fibre *from = best_node(g);
    int before = count_of(from);
    g->temporary_count++;
    fibre *through = random_node(g->search, from, radius);
    if (g->temporary && count_of(g->temporary) >= count_of(from))
        from = g->temporary;
    send_roots(g->search, &g->edges, from, 0, &through, 1);
    if (g->temporary)
        arena_free(g->temporary->arena);
    g->temporary = through;
    send_roots(g->search, &g->edges, through, 0, g->nodes, MONODROMY_NODES);
    if (radius == 1)
        replace_worst_node(g);
    show_progress(g);
    saturate(g);
    return count_of(best_node(g)) > before;
}

/* How many temporary nodes in a row may bring no new root before the search stops. */
static int stagnation_limit(const monodromy_graph *g) {
    const fibre *best = best_node(g);
    int limit =
        STAGNATION_LEAST + STAGNATION_PATHS / (best->representative_count + STAGNATION_OFFSET);
    limit = g->scattered && limit < LOOP_RADIUS_COUNT ? LOOP_RADIUS_COUNT : limit;
    return (uint64_t)count_of(best) < g->search->expected ? STAGNATION_SHORT_FACTOR * limit : limit;
}

/* Returns the number of temporary nodes since the last new root. */
static int loop_until_stagnant(monodromy_graph *g) {
    int stagnant = 0;
    for (int step = 0; !is_over(g) && stagnant < stagnation_limit(g); step++) {
        double radius = LOOP_RADII[step % LOOP_RADIUS_COUNT];
        stagnant++;
        if (!add_loops(g, radius))
            continue;
        stagnant = 0;
        if (radius == 1)
            continue;
        g->scattered = true;
        for (int idle = 0; idle < LOOP_TRIES_AT_RADIUS && !is_over(g);)
            idle = add_loops(g, radius) ? 0 : idle + 1;
    }
    return stagnant;
}

static int base_candidates(const fibre *known) {
    int count =
        known->condition > FIBRE_GOOD_CONDITION ? BASE_PATHS / known->representative_count : 0;
    return count < BASE_LEAST_CANDIDATES  ? BASE_LEAST_CANDIDATES
           : count > BASE_MOST_CANDIDATES ? BASE_MOST_CANDIDATES
                                          : count;
}

/* Tracks the roots to several random points. Returns the best fibre, and frees the others. */
static fibre *choose_base_point(start_search *s, const edge_tracker *r, fibre *known) {
    fibre *candidates[BASE_MOST_CANDIDATES];
    int count = base_candidates(known);
    for (int k = 0; k < count; k++)
        candidates[k] = random_node(s, known, 1);
    send_roots(s, r, known, 0, candidates, count);
    for (int k = 0; k < count; k++) {
        bool wins = better(candidates[k], known);
        arena_free(wins ? known->arena : candidates[k]->arena);
        known = wins ? candidates[k] : known;
    }
    return known;
}

fibre *monodromy_choose_base(start_search *s, fibre *known) {
    edge_tracker r = open_edges(s, known, base_candidates(known) * known->representative_count);
    known = choose_base_point(s, &r, known);
    arena_free(r.arena);
    return known;
}

/* First roots are added one by one, so that no orbit gets two representatives. */
static fibre *first_node(start_search *s, int draw, int *drawn) {
    const start_set first =
        first_roots_find(s->arena, s->engine, s->programs, search_parameters(s, 1), draw);
    fibre *p = fibre_create_for(s->arena, s->programs, &first, engine_options(s->engine)->threads);
    for (int k = 0; k < first.count; k++)
        fibre_add(p, first.roots + k * p->roots->width, 1, PATH_END_MOST_MOVED, NULL);
    *drawn = first.count;
    return p;
}

/* Loops never leave a component of the incidence variety. So a second draw of first roots that
 * brings new ones suggests that there are several components, and likely more than have been met.
 */
static bool second_draw_adds_roots(monodromy_graph *g) {
    int drawn, before = count_of(best_node(g));
    fibre *fresh = first_node(g->search, 1, &drawn);
    send_roots(g->search, &g->edges, fresh, 0, g->nodes, MONODROMY_NODES);
    const int fresh_count = count_of(fresh);
    arena_free(fresh->arena);
    saturate(g);
    return count_of(best_node(g)) > before || fresh_count > before;
}

/* About how many paths the search will take. Without a count, the orbits are estimated as in the
 * birthday problem: k draws from N orbits repeat about k^2 / 2N times. The last term is for the
 * temporary nodes, each of which has one edge in and one out to every node. */
static double forecast_paths(const start_search *s, const fibre *p, int drawn) {
    double orbits = p->representative_count, repeats = drawn - orbits;
    if (s->expected > (uint64_t)count_of(p))
        return FORECAST_PATHS_IF_COUNTED * (double)s->expected * orbits / count_of(p);
    if (drawn)
        orbits = repeats > 1 ? orbits + orbits * orbits / (2 * repeats) : FORECAST_ORBITS;
    return FORECAST_PATHS * orbits +
           (1 + MONODROMY_NODES) * STAGNATION_PATHS * orbits / (orbits + STAGNATION_OFFSET);
}

fibre *monodromy_roots(start_search *s, fibre *known) {
    int drawn = 0;
    monodromy_graph g = {.search = s, .nodes = {known ? known : first_node(s, 0, &drawn)}};
    if (!count_of(g.nodes[0]))
        return NULL;
    g.most_orbits = known ? INT_MAX : s->sizing ? SIZING_ORBITS : LARGE_SEARCH_ORBITS;
    g.edges = open_edges(s, g.nodes[0], forecast_paths(s, g.nodes[0], drawn));
    for (int k = 1; k < MONODROMY_NODES; k++)
        g.nodes[k] = random_node(s, g.nodes[0], 1);
    saturate(&g);
    g.scattered = has_few_parameters(s->programs->family);
    int stagnant = loop_until_stagnant(&g);
    s->report.several_components = !known && !is_large(&g) &&
                                   (uint64_t)count_of(best_node(&g)) > s->expected &&
                                   second_draw_adds_roots(&g);
    if (s->report.several_components)
        stagnant = loop_until_stagnant(&g);
    /* A connected graph has edges - nodes + 1 independent loops. */
    s->report.loops =
        (MONODROMY_NODES - 1) * (MONODROMY_NODES - 2) / 2 + MONODROMY_NODES * g.temporary_count;
    s->report.lost_percent = g.paths ? (int32_t)(100 * g.lost / g.paths) : 0;
    s->report.stagnant_loops = MONODROMY_NODES * stagnant;
    fibre *best = best_node(&g);
    const bool large = is_large(&g) && !has_expected(&g);
    arena_free(g.temporary ? g.temporary->arena : NULL);
    for (int k = 0; k < MONODROMY_NODES; k++)
        if (g.nodes[k] != best)
            arena_free(g.nodes[k]->arena);
    /* After stagnation, the temporary nodes have already competed for the base point. */
    if (large)
        best = large_search_run(s, &g.edges, best, g.scattered);
    else if (!stagnant || base_candidates(best) > BASE_LEAST_CANDIDATES)
        best = choose_base_point(s, &g.edges, best);
    arena_free(g.edges.arena);
    return best;
}
