#include "runtime/adaptive/offload.h"

enum { SAMPLE = 64, BATCH = 1 << 16 };

static const double LEAST_WORK = 5e5; /* paths times the operations of one iteration */

/* (1 - q) target + q start in affine coordinates, whose paths are the survey's, with
 * rho = q / (1 - q). */
static family *family_of(arena *a, const survey *s, const start_system *start) {
    const homotopy *h = s->system;
    int n = h->unknowns;
    graph *g = graph_create(a);
    node *unknowns = polynomial_variables(a, g, BANK_UNKNOWN, h->coordinates);
    for (int j = n; j < h->coordinates; j++)
        unknowns[j] = NODE_ONE;
    node *parameters = NEW(a, node, h->parameters), *target = NEW(a, node, n);
    for (int k = 0; k < h->parameters; k++)
        parameters[k] = graph_double(g, s->subject->member->values[k]);
    const node *inputs[BANK_COUNT] = {[BANK_UNKNOWN] = unknowns, [BANK_PARAMETER] = parameters};
    node *equations = NEW(a, node, n), q = graph_input(g, BANK_PARAMETER, 0);
    graph_import(g, target, start->graph, start->target, n, inputs);
    graph_import(g, equations, start->graph, start->start, n, inputs);
    for (int i = 0; i < n; i++) {
        node pull = graph_mul(g, q, equations[i]);
        equations[i] = graph_add(g, graph_mul(g, graph_sub(g, NODE_ONE, q), target[i]), pull);
    }
    family *f = NEW(a, family, 1);
    *f = (family){g, n, 1, equations, .check_count = n, .checks = equations};
    return f;
}

static bool repays(const survey *s, uint64_t sampled) {
    double n = s->system->unknowns;
    uint64_t regular = 0;
    for (int k = 0; k < s->count; k++)
        regular += s->ends[k].ending == END_REGULAR;
    return 2 * regular > sampled && !(engine_options(s->engine)->disabled & LOCKSTEP_NO_COMPILER) &&
           (double)s->paths * (s->system->tape->count + n * n * n / 3) > LEAST_WORK;
}

static void add_batch(survey *s, paths *device, uint64_t first, int count) {
    arena *a = arena_child(s->arena);
    size_t n = (size_t)s->system->unknowns;
    double complex one = 1, zero = 0, *ends = NEW(a, double complex, count *n);
    start_set roots = {count, &one, NEW(a, double complex, count *n)};
    for (int k = 0; k < count; k++)
        s->start(a, s->source, first + (uint64_t)k, roots.roots + k * n);
    uint8_t *fates = NEW(a, uint8_t, count);
    paths_track(device, ends, fates, &roots, &zero, 1);
    for (size_t k = 0; k < count * n; k++)
        ends[k] *= s->subject->scales[k % n];
    survey_add(s, first, (uint64_t)count, ends, fates, true);
    arena_free(a);
}

void offload_paths(survey *s, const start_system *start) {
    uint64_t done = s->paths < SAMPLE ? s->paths : SAMPLE;
    survey_add(s, 0, done, NULL, NULL, true);
    if (done == s->paths || !repays(s, done)) {
        survey_add(s, done, s->paths - done, NULL, NULL, true);
        return;
    }
    arena *a = arena_child(s->arena);
    paths_plan plan = {.family = family_of(a, s, start), .paths = (double)s->paths, .rounds = 2};
    paths *device = paths_open(a, s->engine, &plan);
    for (; done < s->paths; done += BATCH)
        add_batch(s, device, done, s->paths - done < BATCH ? (int)(s->paths - done) : BATCH);
    arena_free(a);
}
