/* A random point is pulled onto the set of all pairs (root, parameters) by damped least-norm Newton
 * steps in both at once, which asks nothing of how the parameters enter or of how many equations
 * there are. Its root is then carried to the common parameters. */
#include "runtime/start/seeds.h"

#include "compiler/algebra/derive.h"
#include "compiler/codegen/evaluate.h"
#include "runtime/numeric/root_set.h"
#include "runtime/start/factor.h"
#include "support/random.h"

#include <string.h>

enum {
    ENOUGH_SEEDS = 24,
    ATTEMPTS_PER_ROUND = 32,
    ROUNDS_WITH_SEEDS = 4,
    MOST_ROUNDS = 32,
    MOST_DESCENT_STEPS = 200,
    MOST_CARRY_STEPS = 3000,
    MOST_MOVING_PARAMETERS = 600,
    MOST_ROWS = 2 * MODEL_MAX_UNKNOWNS
};

typedef struct search {
    const examiner *examiner;
    const double complex *parameters;
    uint64_t seed;
    int rows, moving;  /* equations, and parameters that may move */
    const program *at; /* the values, their Jacobian, then their rates by each parameter */
    int first;         /* the round's first attempt */
    double complex *roots;
    bool found[ATTEMPTS_PER_ROUND];
} search;

/* One attempt's room. `z` holds the unknowns, then the parameters. */
typedef struct descent {
    const search *search;
    double mobility; /* of the unknowns, against 1 for the parameters */
    double complex *z, *trial, *outputs, *work;
    double complex *matrix, *normal, *values, *multipliers;
    double *units, *row_weights, *weights;
    int *swaps;
} descent;

static void build_program(arena *a, search *s) {
    const family *f = s->examiner->family;
    int n = f->unknowns;
    bool checks = f->squared && f->check_count <= MOST_ROWS;
    int rows = s->rows = checks ? f->check_count : n;
    s->moving = f->parameters < MOST_MOVING_PARAMETERS ? f->parameters : MOST_MOVING_PARAMETERS;
    graph *g = graph_create(a);
    int count = rows * (1 + n + s->moving);
    node *outputs = NEW(a, node, count);
    graph_import(g, outputs, f->graph, checks ? f->checks : f->equations, rows, NULL);
    derive_jacobian(g, outputs + rows, outputs, rows, BANK_UNKNOWN, n);
    node *rates = NEW(a, node, f->parameters), *by_parameter = outputs + rows * (1 + n);
    for (int j = 0; j < s->moving; j++) {
        rates[j] = NODE_ONE;
        derive_along(g, by_parameter + j * rows, outputs, rows,
                     (const node *const[BANK_COUNT]){[BANK_PARAMETER] = rates});
        rates[j] = NODE_ZERO;
    }
    s->at = program_build(a, g, outputs, count);
}

static descent descent_create(arena *a, const search *s) {
    const family *f = s->examiner->family;
    int rows = s->rows, columns = f->unknowns + s->moving;
    return (descent){.search = s,
                     .z = NEW(a, double complex, f->unknowns + f->parameters),
                     .trial = NEW(a, double complex, f->unknowns + f->parameters),
                     .outputs = NEW(a, double complex, s->at->output_count),
                     .work = NEW(a, double complex, s->at->slot_count + 1),
                     .matrix = NEW(a, double complex, rows *columns),
                     .normal = NEW(a, double complex, rows *rows),
                     .values = NEW(a, double complex, rows),
                     .multipliers = NEW(a, double complex, rows),
                     .units = NEW(a, double, columns),
                     .row_weights = NEW(a, double, rows),
                     .weights = NEW(a, double, rows),
                     .swaps = NEW(a, int, rows)};
}

static double square(double complex z) {
    return creal(z) * creal(z) + cimag(z) * cimag(z);
}

static void evaluate_at(descent *d, const double complex *z) {
    evaluate_double(d->search->at, d->outputs, z, z + d->search->examiner->family->unknowns, NULL,
                    d->work);
}

static double weighted_residual(const descent *d) {
    double sum = 0;
    for (int i = 0; i < d->search->rows; i++)
        sum += square(d->outputs[i] * d->row_weights[i]);
    return sqrt(sum);
}

/* Takes the Jacobian from the outputs, with columns in units of each input's size and with rows of
 * length 1. Returns the residual in those units. */
static double linearise(descent *d) {
    int rows = d->search->rows, n = d->search->examiner->family->unknowns;
    int columns = n + d->search->moving;
    for (int j = 0; j < columns; j++)
        d->units[j] = (j < n ? d->mobility : 1) * (0.1 + cabs(d->z[j]));
    for (int i = 0; i < rows; i++) {
        double complex *row = d->matrix + i * columns;
        double length = 0;
        for (int j = 0; j < columns; j++) {
            row[j] = d->units[j] * d->outputs[j < n ? rows + i * n + j : rows * (1 + j) + i];
            length += square(row[j]);
        }
        d->row_weights[i] = length > 0 ? 1 / sqrt(length) : 1;
        for (int j = 0; j < columns; j++)
            row[j] *= d->row_weights[i];
        d->values[i] = d->outputs[i] * d->row_weights[i];
    }
    return weighted_residual(d);
}

/* trial = z - J* (J J* + damping)^-1 f. */
static bool propose(descent *d, double damping) {
    int rows = d->search->rows;
    int columns = d->search->examiner->family->unknowns + d->search->moving;
    for (int i = 0; i < rows; i++) {
        for (int k = 0; k <= i; k++) {
            double complex sum = i == k ? damping : 0;
            for (int j = 0; j < columns; j++)
                if (d->matrix[i * columns + j] != 0)
                    sum += d->matrix[i * columns + j] * conj(d->matrix[k * columns + j]);
            d->normal[i * rows + k] = sum;
            d->normal[k * rows + i] = conj(sum);
        }
        d->weights[i] = 1;
        d->multipliers[i] = d->values[i];
    }
    if (!factor_matrix(d->normal, d->swaps, d->weights, rows))
        return false;
    factor_solve(d->normal, d->swaps, d->multipliers, rows);
    for (int j = 0; j < columns; j++) {
        double complex sum = 0;
        for (int i = 0; i < rows; i++)
            sum += conj(d->matrix[i * columns + j]) * d->multipliers[i];
        d->trial[j] = d->z[j] - d->units[j] * sum;
    }
    return true;
}

/* Levenberg and Marquardt's method. */
static bool descend(descent *d) {
    const family *f = d->search->examiner->family;
    size_t size = (size_t)(f->unknowns + f->parameters) * sizeof *d->z;
    memcpy(d->trial, d->z, size);
    evaluate_at(d, d->z);
    double residual = linearise(d), damping = 0.1;
    for (int k = 0; k < MOST_DESCENT_STEPS && residual > 1e-11 && damping < 1e6; k++) {
        if (!propose(d, damping))
            return false;
        evaluate_at(d, d->trial);
        if (weighted_residual(d) < residual) {
            memcpy(d->z, d->trial, size);
            residual = linearise(d);
            damping = fmax(damping / 5, 1e-13);
        } else {
            damping *= 8;
        }
    }
    return residual <= 1e-8;
}

/* Three Newton steps, which must be short and shrink fast. Returns the first one's length. */
static double correct(probe *p, double complex *x) {
    int n = p->examiner->family->unknowns;
    double complex next[MODEL_MAX_UNKNOWNS];
    double first = 0, limit = 0.03;
    for (int k = 0; k < 3; k++) {
        if (!probe_step(p, x))
            return INFINITY;
        for (int i = 0; i < n; i++)
            next[i] = x[i] - p->step[i];
        double length = relative_distance(x, next, p->scales, n);
        memcpy(x, next, (size_t)n * sizeof *x);
        if (length > limit)
            return INFINITY;
        first = k ? first : length;
        if (length < 1e-3)
            return first;
        limit = length / 4;
    }
    return INFINITY;
}

/* Follows x along the line to the search's parameters, predicting by secants. A jump to another
 * path does no harm here, since any root will do. */
static bool carry(arena *a, const search *s, probe *p, double complex *x) {
    const family *f = s->examiner->family;
    int n = f->unknowns;
    const double complex *from = p->parameters;
    double complex *here = NEW(a, double complex, f->parameters);
    double complex *rate = NEW(a, double complex, n), *next = NEW(a, double complex, n);
    p->parameters = here;
    double done = 0, step = 1e-3;
    for (int k = 0; k < MOST_CARRY_STEPS && done < 1 && step > 1e-9 * done + 1e-60; k++) {
        step = fmin(step, 1 - done);
        for (int j = 0; j < f->parameters; j++)
            here[j] = from[j] + (done + step) * (s->parameters[j] - from[j]);
        for (int i = 0; i < n; i++)
            next[i] = x[i] + step * rate[i];
        double miss = correct(p, next);
        if (isinf(miss)) {
            step /= 2;
            continue;
        }
        for (int i = 0; i < n; i++) {
            rate[i] = (next[i] - x[i]) / step;
            x[i] = next[i];
        }
        done += step;
        step *= fmin(2, sqrt(0.01 / (miss + 1e-9)));
    }
    return done >= 1;
}

static void attempt(arena *a, void *context, size_t index) {
    /* Sluggish unknowns stay generic and reach the largest component; lively ones reach others. */
    static const double mobilities[] = {0.1, 0.3, 1, 10}, radii[] = {1, 1, 1, 0.1, 10, 1, 100};
    search *s = context;
    const family *f = s->examiner->family;
    int n = f->unknowns, number = s->first + (int)index;
    random_state r = random_stream(random_mix(s->seed) + (uint64_t)number, "first root");
    descent d = descent_create(a, s);
    d.mobility = mobilities[number % 4];
    for (int j = 0; j < n + f->parameters; j++)
        d.z[j] = (j < n ? radii[number % 7] : 1) * random_complex(&r);
    s->found[index] = false;
    if (!descend(&d))
        return;
    /* Scales come from the root, and change as it is carried. */
    const start_set one = {1, d.z + n, d.z};
    probe *p = probe_create(a, s->examiner, d.z + n, examiner_scales(a, s->examiner, &one));
    double error;
    if (probe_judge(p, d.z, &error) != STANDING_GOOD || !carry(a, s, p, d.z))
        return;
    const start_set carried = {1, COPY(a, s->parameters, f->parameters), d.z};
    p = probe_create(a, s->examiner, s->parameters, examiner_scales(a, s->examiner, &carried));
    s->found[index] = probe_judge(p, d.z, &error) == STANDING_GOOD;
    memcpy(s->roots + index * n, d.z, (size_t)n * sizeof *d.z);
}

start_set seeds_find(arena *a, engine *e, const examiner *in, const double complex *parameters,
                     int draw) {
    arena *scratch = arena_child(a);
    size_t n = (size_t)in->family->unknowns;
    search s = {.examiner = in,
                .parameters = parameters,
                .seed = engine_options(e)->seed,
                .roots = NEW(scratch, double complex, ATTEMPTS_PER_ROUND *n)};
    build_program(scratch, &s);
    start_set seeds = {0, COPY(a, parameters, in->family->parameters),
                       NEW(a, double complex, (ENOUGH_SEEDS + ATTEMPTS_PER_ROUND) * n)};
    for (int round = 0;
         seeds.count < ENOUGH_SEEDS && round < (seeds.count ? ROUNDS_WITH_SEEDS : MOST_ROUNDS);
         round++) {
        engine_progress(a, e, "first roots", (uint64_t)seeds.count, 0);
        s.first = (draw * MOST_ROUNDS + round) * ATTEMPTS_PER_ROUND;
        parallel_for(a, engine_options(e)->threads, ATTEMPTS_PER_ROUND, attempt, &s);
        for (size_t k = 0; k < ATTEMPTS_PER_ROUND; k++)
            if (s.found[k])
                memcpy(seeds.roots + seeds.count++ * n, s.roots + k * n, n * sizeof *s.roots);
    }
    arena_free(scratch);
    return seeds;
}
