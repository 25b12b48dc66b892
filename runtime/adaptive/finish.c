/* Finishes an instance that the device rounds left short. */
#include "runtime/adaptive/survey.h"

#include "support/random.h"

#include <string.h>

enum { MOST_DETOURS = 2, CHEAP_PATHS = 300 };

typedef struct start_source {
    const start_set *set;
    int unknowns;
} start_source;

static void start_root(arena *a, const void *source, uint64_t path, double complex *root) {
    (void)a;
    const start_source *s = source;
    memcpy(root, s->set->roots + path * s->unknowns, (size_t)s->unknowns * sizeof *root);
}

/* The bits by which parameters fall short of 1 or of the largest of them. A parameter of size r
 * does not take its final value until rho is below r. */
static double spread_of(const member *m) {
    double least = 1, most = 1;
    for (int k = 0; k < m->count; k++) {
        double size = modulus(m->values[k]);
        least = size > 0 ? fmin(least, size) : least;
        most = fmax(most, size);
    }
    return log2(most) - log2(least);
}

static bool is_defined(arena *a, const careful *c, const member *m) {
    int n = c->family->unknowns;
    double complex *point = NEW(a, double complex, n);
    long double complex *values = NEW(a, long double complex, n);
    for (int j = 0; j < n; j++)
        point[j] = 1;
    bool defined = false;
    ladder l = {.arena = a, .system = c->square, .target = m};
    for (int rung = 0; m->finite && rung <= RUNG_MPC && !defined; rung += RUNG_MPC) {
        newton *w = ladder_rung(&l, rung);
        w->does->set(w, point);
        w->does->evaluate(w, values, n);
        defined = true;
        for (int i = 0; i < n; i++)
            defined &= isfinite(creall(values[i])) && isfinite(cimagl(values[i]));
    }
    return defined;
}

/* Turning rho bends the straight line into an arc of a circle, which misses whatever lay on the
 * line. It also permutes the roots, so every path has to take it. */
static survey *take_detours(survey *best, const survey *blank, uint64_t lost) {
    random_state r = random_stream(engine_options(blank->engine)->seed, "detours");
    for (int route = 0; lost && route < MOST_DETOURS; route++) {
        survey *other = COPY(blank->arena, blank, 1);
        other->angle = (route % 2 ? -1 : 1) * (0.5 + random_uniform(&r));
        survey_add(other, 0, other->paths, NULL, NULL, true);
        best = survey_better(best, other, &lost);
    }
    return best;
}

static root_set solve_directly(arena *a, engine *e, const careful *c, const instance *target,
                               root_set found) {
    direct_plan plan = direct_choose(a, c->family, LOCKSTEP_METHOD_AUTO);
    if (plan.paths > CHEAP_PATHS + 4.0 * (double)found.paths)
        return found;
    root_set direct = direct_solve(a, e, c, &plan, target);
    uint64_t arrivals = 0;
    while (direct.count > 0 && (uint64_t)direct.count > found.paths &&
           direct.roots[direct.count - 1].kind == LOCKSTEP_NONISOLATED)
        direct.count--;
    for (int k = 0; k < direct.count; k++)
        arrivals += (uint64_t)direct.roots[k].multiplicity;
    if (direct.failed || (uint64_t)direct.count > found.paths)
        return found;
    direct.paths = found.paths;
    direct.diverged = arrivals < found.paths ? found.paths - arrivals : 0;
    return direct;
}

root_set careful_finish(arena *a, engine *e, const careful *c, const instance *target,
                        const start_set *start, const double complex *ends, const uint8_t *fates,
                        bool thorough) {
    arena *scratch = arena_child(a);
    int n = c->family->unknowns;
    uint64_t count = (uint64_t)start->count;
    const member *m = member_create(scratch, target, c->family->parameters);
    if (!is_defined(scratch, c, m)) {
        arena_free(scratch);
        return (root_set){.paths = count, .failed = count};
    }
    double *scales = NEW(scratch, double, n);
    for (int j = 0; j < n; j++)
        scales[j] = 1;
    subject about = {c, m, scales, effort_for(c, m, spread_of(m), count, thorough)};
    about.effort.most_turns += 8; /* a cycle may pass through roots that the start set leaves out */
    start_source source = {start, n};
    const survey blank = {.arena = scratch,
                          .engine = e,
                          .subject = &about,
                          .system = c->moving,
                          .extras = start->parameters,
                          .paths = count,
                          .start = start_root,
                          .source = &source};
    survey first = blank;
    survey_add(&first, 0, count, ends, fates, thorough);
    root_set roots = survey_roots(a, take_detours(&first, &blank, survey_settle(&first)));
    arena_free(scratch);
    return roots.failed ? solve_directly(a, e, c, target, roots) : roots;
}
