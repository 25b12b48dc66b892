/* First roots for monodromy. A random point is pulled onto the incidence variety, the set of all
 * pairs of a root and its parameters, by least squares in the unknowns and parameters together.
 * That asks nothing of how the parameters enter, or of how many equations there are. The root is
 * then tracked from those parameters to the wanted ones. */
#include "runtime/start/search.h"

#include "compiler/homotopy/host_programs.h"
#include "runtime/adaptive/tracker.h"
#include "runtime/numeric/least_squares.h"
#include "runtime/start/constants.h"

#include <string.h>

typedef struct first_root_search {
    const verify_programs *programs;
    incidence_system incidence;
    const host_system *homotopy;
    const exact_parameters *target;
    uint64_t seed;
    int first; /* the number of the round's first attempt */
    bool far;  /* the round begins at parameters that are far larger than the target's */
    double complex *roots;
    bool found[FIRST_ATTEMPTS_PER_ROUND];
} first_root_search;

/* One attempt's least-squares problem. Its variables are the unknowns and the moving parameters. */
typedef struct incidence_descent {
    const incidence_system *system;
    int unknowns, columns;
    double mobility;
    double complex *inputs; /* the unknowns, then all the parameters */
    double complex *outputs, *work;
    double *row_weights;
} incidence_descent;

static void run_at(const incidence_descent *d, const double complex *point) {
    memcpy(d->inputs, point, (size_t)d->columns * sizeof *point);
    evaluate_double(d->system->program, d->outputs, d->inputs, d->inputs + d->unknowns, NULL,
                    d->work);
}

static void descent_residuals(void *context, double complex *residuals,
                              const double complex *point) {
    const incidence_descent *d = context;
    run_at(d, point);
    for (int i = 0; i < d->system->rows; i++)
        residuals[i] = d->outputs[i] * d->row_weights[i];
}

/* Columns are in units of each variable's size, and rows are weighted to have length 1. */
static void descent_linearise(void *context, double complex *matrix, double *units,
                              const double complex *point) {
    const incidence_descent *d = context;
    int rows = d->system->rows, n = d->unknowns, columns = d->columns;
    run_at(d, point);
    for (int j = 0; j < columns; j++)
        units[j] = (j < n ? d->mobility : 1) * (DESCENT_LEAST_UNIT + cabs(point[j]));
    for (int i = 0; i < rows; i++) {
        double complex *row = matrix + i * (columns + 1);
        double square = 0;
        for (int j = 0; j < columns; j++) {
            row[j] = units[j] * d->outputs[j < n ? rows + i * n + j : rows * (1 + j) + i];
            square += creal(row[j]) * creal(row[j]) + cimag(row[j]) * cimag(row[j]);
        }
        row[columns] = d->outputs[i];
        d->row_weights[i] = square > 0 ? 1 / sqrt(square) : 1;
        for (int j = 0; j <= columns; j++)
            row[j] *= d->row_weights[i];
    }
}

/* Moves z, which holds the unknowns and then the parameters, onto the incidence variety. */
static bool descend(arena *a, const first_root_search *s, double complex *z, double mobility) {
    const family *f = s->programs->family;
    const incidence_system *system = &s->incidence;
    incidence_descent d = {.system = system,
                           .unknowns = f->unknowns,
                           .columns = f->unknowns + system->moving,
                           .mobility = mobility,
                           .inputs = COPY(a, z, f->unknowns + f->parameters),
                           .outputs = NEW(a, double complex, system->program->output_count),
                           .work = NEW(a, double complex, system->program->slot_count + 1),
                           .row_weights = NEW(a, double, system->rows)};
    const least_squares_problem problem = {.rows = system->rows,
                                           .columns = d.columns,
                                           .context = &d,
                                           .evaluate = descent_residuals,
                                           .linearise = descent_linearise,
                                           .goal = DESCENT_GOAL,
                                           .most_steps = DESCENT_MOST_STEPS};
    return least_squares_minimise(a, &problem, z) <= DESCENT_ACCEPTED;
}

/* Refines x, with scales that come from x alone. */
static bool is_regular(arena *a, const verify_programs *programs, const double complex *parameters,
                       double complex *x) {
    const start_set one = {1, COPY(a, parameters, programs->family->parameters), x};
    root_verifier *verifier =
        verifier_create(a, programs, parameters, verify_scales(a, programs, &one));
    double error;
    return verify_root(verifier, x, &error) == POINT_REGULAR;
}

/* Tracks x from `start` until the parameters are within rounding of the target. Any root will do,
 * so a path that proves hard is given up, and one that ends singularly is not worth an endgame. */
static bool track_to_target(arena *a, const first_root_search *s, const double complex *start,
                            double reach, double complex *x) {
    const double end = FIRST_PATH_END_TIME + log(reach);
    adaptive_tracker *t = adaptive_create(a, s->homotopy, s->target, start);
    if (!adaptive_begin(t, x, 0, 0))
        return false;
    while (adaptive_time(t) != end)
        if (t->steps > FIRST_PATH_MOST_STEPS || t->level > LEVEL_DOUBLE_DOUBLE ||
            !adaptive_step(t, end, false))
            return false;
    int n = s->homotopy->unknowns;
    for (int i = 0; i < n; i++)
        x[i] = t->newton->point[i] / t->newton->point[n];
    return true;
}

static void attempt(arena *a, void *context, size_t index) {
    first_root_search *s = context;
    const family *f = s->programs->family;
    size_t n = (size_t)f->unknowns, number = (size_t)s->first + index;
    double mobility = FIRST_MOBILITIES[number % LENGTH(FIRST_MOBILITIES)];
    const double reach = s->far ? FIRST_REACHES[number % LENGTH(FIRST_REACHES)] : 1;
    const double radius = s->far ? sqrt(reach) : FIRST_RADII[number % LENGTH(FIRST_RADII)];
    random_state r = random_stream(random_mix(s->seed) + number, "first root");
    double complex *z = NEW(a, double complex, n + f->parameters);
    for (size_t j = 0; j < n; j++)
        z[j] = radius * random_complex(&r);
    for (int j = 0; j < f->parameters; j++)
        z[n + j] = (s->far ? reach * cabs(s->target->values[j]) : 1) * random_complex(&r);
    s->found[index] = descend(a, s, z, mobility) && is_regular(a, s->programs, z + n, z) &&
                      track_to_target(a, s, z + n, reach, z) &&
                      is_regular(a, s->programs, s->target->values, z);
    memcpy(s->roots + index * n, z, n * sizeof *z);
}

static void run_round(arena *a, engine *e, first_root_search *s, int round, start_set *found) {
    const size_t n = (size_t)s->programs->family->unknowns;
    engine_progress(a, e, "first roots", (uint64_t)found->count, 0);
    s->first = round * FIRST_ATTEMPTS_PER_ROUND;
    parallel_for(a, engine_options(e)->threads, FIRST_ATTEMPTS_PER_ROUND, attempt, s);
    for (size_t k = 0; k < FIRST_ATTEMPTS_PER_ROUND; k++)
        if (s->found[k])
            memcpy(found->roots + found->count++ * n, s->roots + k * n, n * sizeof *s->roots);
}

start_set first_roots_find(arena *a, engine *e, const verify_programs *programs,
                           const double complex *parameters, int draw) {
    arena *scratch = arena_child(a);
    const family *f = programs->family;
    size_t n = (size_t)f->unknowns;
    first_root_search s = {.programs = programs,
                           .incidence = incidence_system_create(scratch, f, DESCENT_MOST_ROWS,
                                                                DESCENT_MOST_PARAMETERS),
                           .homotopy = host_programs_create(scratch, f)->moving,
                           .target = exact_parameters_of(
                               scratch, &(instance){.parameters = parameters}, f->parameters),
                           .seed = engine_options(e)->seed,
                           .roots = NEW(scratch, double complex, FIRST_ATTEMPTS_PER_ROUND *n)};
    const size_t most = FIRST_ROOTS_WANTED + 2 * FIRST_ATTEMPTS_PER_ROUND;
    start_set found = {0, COPY(a, parameters, f->parameters), NEW(a, double complex, most *n)};
    for (int round = 0; found.count < FIRST_ROOTS_WANTED &&
                        round < (found.count ? FIRST_ROUNDS_WITH_ROOTS : FIRST_MOST_ROUNDS);
         round++)
        run_round(a, e, &s, draw * FIRST_MOST_ROUNDS + round, &found);
    s.far = true;
    if (draw)
        run_round(a, e, &s, (draw + 1) * FIRST_MOST_ROUNDS, &found);
    arena_free(scratch);
    return found;
}
