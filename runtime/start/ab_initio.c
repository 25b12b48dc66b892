#include "runtime/start/ab_initio.h"

#include "compiler/homotopy/start_homotopy.h"
#include "compiler/homotopy/units.h"
#include "runtime/adaptive/exact_count.h"
#include "runtime/polyhedral/random_system.h"
#include "runtime/start/bezout.h"
#include "runtime/start/constants.h"
#include "runtime/track/paths.h"
#include "support/lu.h"

#include <string.h>

/* Units for the unknowns and equations of one instance that bring its coefficients close to 1. */
typedef struct instance_scaling {
    double *unknowns; /* powers of two: an unknown is this times the scaled one */
    long *equations;  /* each is multiplied by 2 to this power */
    double spread;    /* the most bits between two scaled coefficients of one equation */
    bool finite;      /* false if the parameters leave a coefficient undefined */
} instance_scaling;

struct ab_initio {
    arena *arena;
    engine *engine;
    const start_plan *plan;
    instance_scaling units;
    adaptive_target target;
    random_state random;
    const random_system *sparse; /* the latest polyhedral start */
};

typedef struct start_system {
    const start_homotopy *homotopy;
    const bezout *choices;
    double complex *logarithms; /* of its constants */
} start_system;

/* On the unit torus, the mean square of a polynomial is the sum of the squares of its coefficients.
 * So its values at random points there give their size without multiplying it out. */
static void scale_equations(arena *a, instance_scaling *s, const host_programs *c,
                            mpc_srcptr parameters) {
    const program *p = c->square->program;
    int n = c->family->unknowns;
    precise_evaluator *evaluator = precise_create(a, p, UNITS_BITS);
    mpc_ptr point = precise_vector(a, (size_t)n, UNITS_BITS);
    mpc_ptr outputs = precise_vector(a, (size_t)p->output_count, DBL_MANT_DIG);

    double *largest = NEW(a, double, n);
    random_state r = random_stream(0, "equation scales");
    for (int k = 0; k < SCALING_SAMPLES; k++) {
        for (int j = 0; j < n; j++)
            mpc_set_dc(point + j, s->unknowns[j] * random_phase(&r), MPC_RNDNN);
        evaluate_precise(evaluator, outputs, point, parameters, NULL);
        for (int i = 0; i < n; i++) {
            double value = precise_log2(outputs + i), size = precise_log2(outputs + n + i);
            value = value < size - UNITS_BITS + SCALING_GUARD_BITS ? size : value;
            largest[i] = k ? fmax(largest[i], value) : value;
            s->finite &= value < SCALING_MOST_EXPONENT;
        }
    }
    for (int i = 0; i < n; i++)
        s->equations[i] = fabs(largest[i]) < SCALING_MOST_EXPONENT ? 1 - (long)largest[i] : 0;
}

static instance_scaling scaling_find(arena *a, const host_programs *c, const exact_parameters *m) {
    int n = c->family->unknowns;
    instance_scaling s = {NEW(a, double, n), NEW(a, long, n), .finite = true};
    for (int j = 0; j < n; j++)
        s.unknowns[j] = 1;
    arena *scratch = arena_child(a);
    mpc_ptr parameters = precise_vector(scratch, (size_t)m->count, UNITS_BITS);
    exact_parameters_evaluate(scratch, m, parameters, UNITS_BITS);
    if (c->expanded)
        s.spread = units_fit(scratch, s.unknowns, n, c->graph, c->expanded, n, parameters);
    scale_equations(scratch, &s, c, parameters);
    arena_free(scratch);
    return s;
}

ab_initio *ab_initio_create(arena *a, engine *e, const host_programs *c, const start_plan *plan,
                            const exact_parameters *m) {
    const uint64_t count = (uint64_t)plan->paths;
    const instance_scaling units = m->finite ? scaling_find(a, c, m) : (instance_scaling){0};
    if (!units.finite || !count)
        return NULL;
    ab_initio *s = NEW(a, ab_initio, 1);
    *s = (ab_initio){a,
                     e,
                     plan,
                     units,
                     adaptive_target_of(a, c, m, units.unknowns, units.spread, count),
                     random_stream(engine_options(e)->seed, "start system"),
                     NULL};
    return s->target.facts.undefined ? NULL : s;
}

/* A start root makes one factor L^d - r of each equation zero, which is a linear system. */
static void start_system_root(arena *a, const void *source, uint64_t path, double complex *root) {
    const start_system *start = source;
    const start_homotopy *s = start->homotopy;
    const host_system *h = s->system;
    int n = h->unknowns;
    int group[MODEL_MAX_UNKNOWNS], turn[MODEL_MAX_UNKNOWNS];
    bezout_choice(start->choices, path, group, turn);
    for (int i = 0; i < n; i++) {
        const int at = i * h->groups + group[i];
        root[i] = cexp((start->logarithms[at] + 2 * M_PI * I * turn[i]) / s->degrees[at]);
    }
    if (h->groups == 1)
        return;
    arena *scratch = arena_child(a);
    double complex *matrix = NEW(scratch, double complex, n *(n + 1));
    for (int i = 0; i < n; i++) {
        for (int j = 0; j < n; j++)
            matrix[i * (n + 1) + j] = h->group[j] == group[i] ? s->forms[i * n + j] : 0;
        matrix[i * (n + 1) + n] = root[i];
    }
    lu_solve(scratch, root, matrix, n);
    arena_free(scratch);
}

/* A root that the polyhedral homotopy did not find is NaN, so that its path fails. */
static void random_system_root(arena *a, const void *source, uint64_t path, double complex *root) {
    (void)a;
    const random_system *s = source;
    const size_t n = (size_t)s->system.supports.unknowns;
    for (size_t j = 0; j < n; j++)
        root[j] = path < (uint64_t)s->count ? s->roots[path * n + j] : NAN;
}

/* A path costs the device a small share of what it costs the host. So the device goes first even if
 * most paths diverge, provided that the solve is large enough to repay building its programs. */
static bool device_repays(const path_results *s) {
    double n = s->system->unknowns;
    return !(engine_options(s->engine)->disabled & LOCKSTEP_NO_COMPILER) &&
           (double)s->paths * (s->system->tape->count + n * n * n / 3) >
               AB_INITIO_LEAST_DEVICE_WORK;
}

typedef struct start_batch {
    const path_results *results;
    uint64_t first;
    size_t count;
    double complex *roots;
} start_batch;

static void make_start_roots(arena *a, void *context, size_t task) {
    const start_batch *b = context;
    const path_results *s = b->results;
    const size_t first = task * AB_INITIO_ROOTS_A_TASK;
    for (size_t k = first; k < first + AB_INITIO_ROOTS_A_TASK && k < b->count; k++)
        s->start(a, s->source, b->first + k, b->roots + k * (size_t)s->system->unknowns);
}

static double complex *start_roots_from(arena *a, const path_results *s, uint64_t first,
                                        int count) {
    start_batch b = {s, first, (size_t)count,
                     NEW(a, double complex, (size_t)count * s->system->unknowns)};
    parallel_for(a, engine_options(s->engine)->threads,
                 (b.count + AB_INITIO_ROOTS_A_TASK - 1) / AB_INITIO_ROOTS_A_TASK, make_start_roots,
                 &b);
    return b.roots;
}

/* The device's trackers for one homotopy. Pivots that were planned at its start may be unsound near
 * the target, so the second chooses its own. It is opened on first need. */
typedef struct device_trackers {
    arena *arena;
    paths_plan plan;
    paths *planned, *pivoting;
} device_trackers;

static void track_pivoting(arena *a, const path_results *s, device_trackers *d,
                           double complex *ends, uint8_t *statuses, const start_set *roots) {
    const size_t n = (size_t)s->system->unknowns, bytes = n * sizeof *ends;
    start_set left = {0, roots->parameters, NEW(a, double complex, roots->count *n)};
    int *places = NEW(a, int, roots->count);
    for (int k = 0; k < roots->count; k++)
        if (statuses[k] == PATH_FAILED) {
            memcpy(left.roots + left.count * n, roots->roots + k * n, bytes);
            places[left.count++] = k;
        }
    if (d->planned && left.count * AB_INITIO_LEFT_PARTS < roots->count)
        return;
    if (!d->pivoting)
        d->pivoting = paths_open(d->arena, s->engine, &d->plan);
    double complex zero = 0, *again = NEW(a, double complex, left.count *n);
    uint8_t *results = NEW(a, uint8_t, left.count);
    paths_track(d->pivoting, again, results, &left, &zero, 1);
    for (int k = 0; k < left.count; k++) {
        memcpy(ends + places[k] * n, again + k * n, bytes);
        statuses[places[k]] = results[k];
    }
}

static void add_from_device(path_results *s, device_trackers *d, uint64_t first, int count) {
    arena *a = arena_child(s->arena);
    size_t n = (size_t)s->system->unknowns;
    double complex one = 1, zero = 0, *ends = NEW(a, double complex, count *n);
    const start_set roots = {count, &one, start_roots_from(a, s, first, count)};
    uint8_t *statuses = memset(NEW(a, uint8_t, count), PATH_FAILED, (size_t)count);
    if (d->planned)
        paths_track(d->planned, ends, statuses, &roots, &zero, 1);
    track_pivoting(a, s, d, ends, statuses, &roots);
    for (size_t k = 0; k < (size_t)count; k++)
        for (size_t j = 0; j < n; j++)
            ends[k * n + j] *= s->target->scales[j];
    path_results_add(s, first, (uint64_t)count, &(device_ends){ends, statuses});
    arena_free(a);
}

static void add_paths(path_results *s, const start_homotopy *start) {
    if (!device_repays(s)) {
        path_results_add(s, 0, s->paths, NULL);
        return;
    }
    arena *a = arena_child(s->arena);
    device_trackers d = {
        a, .plan = {.family = start_homotopy_affine(a, start, s->target->parameters->values),
                    .paths = (double)s->paths,
                    .rounds = AB_INITIO_DEVICE_ROUNDS,
                    .disabled = s->paths < AB_INITIO_OPTIMISED_PATHS
                                    ? LOCKSTEP_NO_FACTORING | LOCKSTEP_NO_SCHEDULING
                                    : 0,
                    .one_off = true,
                    .collisions_only = true}};
    /* With several groups, each start root has its own pattern of zeros in the Jacobian. */
    if (s->paths >= AB_INITIO_PLANNED_PATHS && start->system->groups == 1) {
        paths_plan planned = d.plan;
        planned.samples = &(start_set){AB_INITIO_SAMPLES, &(double complex){1},
                                       start_roots_from(a, s, 0, AB_INITIO_SAMPLES)};
        d.planned = paths_open(a, s->engine, &planned);
    }
    const uint64_t batch = (uint64_t)(AB_INITIO_BATCH_VALUES / s->system->unknowns);
    for (uint64_t done = 0; done < s->paths; done += batch)
        add_from_device(s, &d, done, (int)(s->paths - done < batch ? s->paths - done : batch));
    arena_free(a);
}

static const start_system *bezout_start(arena *a, const start_plan *plan, const start_homotopy *h) {
    double budget = INFINITY;
    start_system *start = NEW(a, start_system, 1);
    *start = (start_system){
        h,
        bezout_create(a, h->system->unknowns, plan->group_count, plan->groups, h->degrees, &budget),
        NULL};
    const int factors = h->system->unknowns * h->system->groups;
    start->logarithms = NEW(a, double complex, factors);
    for (int k = 0; k < factors; k++)
        start->logarithms[k] = clog(h->constants[k]);
    return start;
}

/* A random system that has all its roots serves again: the homotopy turns each of its equations by
 * a new phase, which gives other paths. */
static const random_system *polyhedral_start(ab_initio *s) {
    const start_plan *plan = s->plan;
    if (!s->sparse || s->sparse->count < plan->paths) {
        const random_system drawn =
            random_system_solve(s->arena, s->engine, &plan->supports, &plan->cells, &s->random);
        s->sparse = COPY(s->arena, &drawn, 1);
    }
    return s->sparse;
}

/* A high power such as (1 + x)^360 looks like a multiple root for most of the way, and Cauchy's
 * integral would go round it hundreds of times for each path. A count can show that it is none. */
static void rule_out_singular_ends(ab_initio *s, const path_results *results,
                                   const start_homotopy *h) {
    int highest = 0;
    for (int k = 0; k < h->system->unknowns * h->system->groups; k++)
        highest = h->degrees[k] > highest ? h->degrees[k] : highest;
    s->target.options.all_simple =
        highest >= AB_INITIO_HIGH_DEGREE && exact_count_all_simple(results);
}

path_results *ab_initio_track(ab_initio *s) {
    arena *a = s->arena;
    const start_plan *plan = s->plan;
    const random_system *sparse =
        plan->method == LOCKSTEP_METHOD_POLYHEDRAL ? polyhedral_start(s) : NULL;
    const start_homotopy *h = start_homotopy_create(
        a, s->target.programs, plan->group_count, plan->groups, s->units.unknowns,
        s->units.equations, sparse ? &sparse->system : NULL, &s->random);
    path_results *results = NEW(a, path_results, 1);
    *results = (path_results){.arena = a,
                              .engine = s->engine,
                              .target = &s->target,
                              .policy = {.adaptive = true, .doubts_divergence = true},
                              .thorough = plan->paths <= AB_INITIO_THOROUGH_PATHS,
                              .system = h->system,
                              .paths = (uint64_t)plan->paths,
                              .start = sparse ? random_system_root : start_system_root,
                              .source = sparse ? (const void *)sparse : bezout_start(a, plan, h),
                              .exhaustive = !sparse || sparse->count == plan->paths};
    rule_out_singular_ends(s, results, h);
    add_paths(results, h);
    return results;
}
