/* A random point is pulled onto the set of all pairs (root, parameters) by damped least-norm Newton
 * steps in both at once, which asks nothing of how the parameters enter or of how many equations
 * there are. Its root is then carried to the common parameters. */
#include "runtime/start/first_roots.h"

#include "compiler/codegen/evaluate.h"
#include "runtime/numeric/root_set.h"
#include "runtime/start/constants.h"
#include "runtime/start/factor.h"
#include "support/random.h"

#include <string.h>

typedef struct first_root_search {
    const verify_programs *programs;
    const double complex *parameters;
    uint64_t seed;
    incidence_system system;
    int first; /* the round's first attempt */
    double complex *roots;
    bool found[FIRST_ATTEMPTS_PER_ROUND];
} first_root_search;

/* One attempt's room. `z` holds the unknowns, then the parameters. */
typedef struct incidence_descent {
    const first_root_search *search;
    double mobility; /* of the unknowns, against 1 for the parameters */
    double complex *z, *trial, *outputs, *work;
    double complex *matrix, *normal, *values, *multipliers;
    double *units, *row_weights, *weights;
    int *swaps;
} incidence_descent;

static incidence_descent descent_create(arena *a, const first_root_search *s) {
    const family *f = s->programs->family;
    int rows = s->system.rows, columns = f->unknowns + s->system.moving;
    return (incidence_descent){.search = s,
                               .z = NEW(a, double complex, f->unknowns + f->parameters),
                               .trial = NEW(a, double complex, f->unknowns + f->parameters),
                               .outputs = NEW(a, double complex, s->system.program->output_count),
                               .work = NEW(a, double complex, s->system.program->slot_count + 1),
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

static void evaluate_at(incidence_descent *d, const double complex *z) {
    evaluate_double(d->search->system.program, d->outputs, z,
                    z + d->search->programs->family->unknowns, NULL, d->work);
}

static double weighted_residual(const incidence_descent *d) {
    double sum = 0;
    for (int i = 0; i < d->search->system.rows; i++)
        sum += square(d->outputs[i] * d->row_weights[i]);
    return sqrt(sum);
}

/* Takes the Jacobian from the outputs, with columns in units of each input's size and with rows of
 * length 1. Returns the residual in those units. */
static double linearise(incidence_descent *d) {
    int rows = d->search->system.rows, n = d->search->programs->family->unknowns;
    int columns = n + d->search->system.moving;
    for (int j = 0; j < columns; j++)
        d->units[j] = (j < n ? d->mobility : 1) * (DESCENT_LEAST_UNIT + cabs(d->z[j]));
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
static bool propose(incidence_descent *d, double damping) {
    int rows = d->search->system.rows;
    int columns = d->search->programs->family->unknowns + d->search->system.moving;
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
static bool descend(incidence_descent *d) {
    const family *f = d->search->programs->family;
    size_t size = (size_t)(f->unknowns + f->parameters) * sizeof *d->z;
    memcpy(d->trial, d->z, size);
    evaluate_at(d, d->z);
    double residual = linearise(d), damping = 0.1;
    for (int k = 0; k < DESCENT_MOST_STEPS && residual > DESCENT_GOAL && damping < 1e6; k++) {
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
    return residual <= DESCENT_ACCEPTED;
}

/* Three Newton steps, which must be short and shrink fast. Returns the first one's length. */
static double correct(root_verifier *p, double complex *x) {
    int n = p->programs->family->unknowns;
    double complex next[MODEL_MAX_UNKNOWNS];
    double first = 0, limit = 0.03;
    for (int k = 0; k < 3; k++) {
        if (!verifier_step(p, x))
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
static bool carry(arena *a, const first_root_search *s, root_verifier *p, double complex *x) {
    const family *f = s->programs->family;
    int n = f->unknowns;
    const double complex *from = p->parameters;
    double complex *here = NEW(a, double complex, f->parameters);
    double complex *rate = NEW(a, double complex, n), *next = NEW(a, double complex, n);
    p->parameters = here;
    double done = 0, step = 1e-3;
    for (int k = 0; k < 3000 && done < 1 && step > 1e-9 * done + 1e-60; k++) {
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
    first_root_search *s = context;
    const family *f = s->programs->family;
    int n = f->unknowns, number = s->first + (int)index;
    random_state r = random_stream(random_mix(s->seed) + (uint64_t)number, "first root");
    incidence_descent d = descent_create(a, s);
    d.mobility = FIRST_MOBILITIES[number % (sizeof FIRST_MOBILITIES / sizeof(double))];
    for (int j = 0; j < n + f->parameters; j++)
        d.z[j] = (j < n ? FIRST_RADII[number % (sizeof FIRST_RADII / sizeof(double))] : 1) *
                 random_complex(&r);
    s->found[index] = false;
    if (!descend(&d))
        return;
    /* Scales come from the root, and change as it is carried. */
    const start_set one = {1, d.z + n, d.z};
    root_verifier *p =
        verifier_create(a, s->programs, d.z + n, verify_scales(a, s->programs, &one));
    double error;
    if (verify_root(p, d.z, &error) != POINT_REGULAR || !carry(a, s, p, d.z))
        return;
    const start_set carried = {1, COPY(a, s->parameters, f->parameters), d.z};
    p = verifier_create(a, s->programs, s->parameters, verify_scales(a, s->programs, &carried));
    s->found[index] = verify_root(p, d.z, &error) == POINT_REGULAR;
    memcpy(s->roots + index * n, d.z, (size_t)n * sizeof *d.z);
}

start_set first_roots_find(arena *a, engine *e, const verify_programs *programs,
                           const double complex *parameters, int draw) {
    arena *scratch = arena_child(a);
    size_t n = (size_t)programs->family->unknowns;
    first_root_search s = {.programs = programs,
                           .parameters = parameters,
                           .seed = engine_options(e)->seed,
                           .roots = NEW(scratch, double complex, FIRST_ATTEMPTS_PER_ROUND *n)};
    s.system = incidence_system_create(scratch, programs->family, DESCENT_MOST_ROWS,
                                       DESCENT_MOST_PARAMETERS);
    start_set found = {0, COPY(a, parameters, programs->family->parameters),
                       NEW(a, double complex, (FIRST_ROOTS_WANTED + FIRST_ATTEMPTS_PER_ROUND) * n)};
    for (int round = 0; found.count < FIRST_ROOTS_WANTED &&
                        round < (found.count ? FIRST_ROUNDS_WITH_ROOTS : FIRST_MOST_ROUNDS);
         round++) {
        engine_progress(a, e, "first roots", (uint64_t)found.count, 0);
        s.first = (draw * FIRST_MOST_ROUNDS + round) * FIRST_ATTEMPTS_PER_ROUND;
        parallel_for(a, engine_options(e)->threads, FIRST_ATTEMPTS_PER_ROUND, attempt, &s);
        for (size_t k = 0; k < FIRST_ATTEMPTS_PER_ROUND; k++)
            if (s.found[k])
                memcpy(found.roots + found.count++ * n, s.roots + k * n, n * sizeof *s.roots);
    }
    arena_free(scratch);
    return found;
}
