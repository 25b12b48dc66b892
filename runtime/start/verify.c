/* A root's error is estimated by solving J z = r, where r has random phases and the size of each
 * equation's rounding error. Every test allows for that error, and none depends on the units. */
#include "runtime/start/verify.h"

#include "runtime/start/constants.h"
#include "support/random.h"

#include <string.h>

root_verifier *verifier_create(arena *a, const verify_programs *programs,
                               const double complex *parameters, const double *scales) {
    int n = programs->family->unknowns;
    root_verifier *p = NEW(a, root_verifier, 1);
    *p = (root_verifier){.programs = programs,
                         .parameters = parameters,
                         .scales = scales ? scales : NEW(a, double, n),
                         .noise = NEW(a, double complex, n),
                         .phases = NEW(a, double complex, n),
                         .floors = NEW(a, double, n),
                         .weights = NEW(a, double, n),
                         .work = NEW(a, double complex, programs->slots + 1),
                         .tests = NEW(a, double complex, 4 * programs->test_count),
                         .point = NEW(a, double complex, n),
                         .spare = NEW(a, double complex, n)};
    random_state r = random_stream(0, "second probe");
    for (int i = 0; i < n; i++) {
        p->phases[i] = random_phase(&r);
        p->spare[i] = p->floors[i] = VERIFY_ROUNDING_FLOOR * p->scales[i];
        p->weights[i] = VERIFY_PIVOT_WEIGHT;
    }
    p->newton = newton_double(a, programs->system, parameters, p->spare);
    return p;
}

static void run(const root_verifier *p, const program *code, double complex *outputs,
                const double complex *x) {
    evaluate_double(code, outputs, x, p->parameters, p->floors, p->work);
}

/* One Newton iteration from x, and the error that rounding leaves. The error is the larger of two
 * probes, since one may happen to cancel in some unknown. False if the Jacobian is singular. */
static bool iterate_from(root_verifier *p, const double complex *x) {
    newton *w = p->newton;
    int n = w->system->unknowns;
    w->ops->set(w, x);
    if (!w->ops->iterate(w, NULL, p->weights, PROBE_TERMS))
        return false;
    memcpy(p->noise, p->phases, (size_t)n * sizeof *p->noise);
    w->ops->solve_again(w, p->noise, true);
    for (int i = 0; i < n; i++)
        p->noise[i] =
            VERIFY_ROUNDOFF * (abs1(p->noise[i]) > abs1(w->probe[i]) ? p->noise[i] : w->probe[i]);
    return true;
}

static double relative_size(const root_verifier *p, const double complex *change,
                            const double complex *x) {
    double most = 0;
    for (int i = 0; i < p->programs->family->unknowns; i++) {
        double size = change[i] == 0 ? 0 : abs1(change[i]) / (abs1(x[i]) + p->scales[i]);
        if (!(size <= most))
            most = isnan(size) ? INFINITY : size;
    }
    return most;
}

/* Newton's method, which sets an unknown to zero if its error can account for it. Returns the
 * relative error, or infinity if it does not converge. */
static double refine(root_verifier *p, double complex *x) {
    int n = p->programs->family->unknowns;
    for (int k = 0; k < VERIFY_MOST_STEPS && iterate_from(p, x); k++) {
        double error = DBL_EPSILON + relative_size(p, p->noise, x);
        bool converged =
            relative_size(p, p->newton->correction, x) <= VERIFY_CONVERGED_MARGIN * error;
        for (int i = 0; i < n; i++) {
            double complex next = p->newton->point[i];
            x[i] = abs1(next) <= VERIFY_ZERO_MARGIN * abs1(p->noise[i]) ? 0
                   : converged                                          ? x[i]
                                                                        : next;
        }
        if (converged)
            return error;
    }
    return INFINITY;
}

static void perturb(root_verifier *p, const double complex *x, double error) {
    for (int i = 0; i < p->programs->family->unknowns; i++)
        p->point[i] = x[i] + error * (abs1(x[i]) + p->scales[i]) * p->phases[i];
}

/* Whether a simplified Newton step, with the Jacobian that was just factored, contracts at a point
 * well outside the root's error. Near a multiple root the Jacobian changes too fast for that. */
static bool contracts(root_verifier *p, const double complex *x, double error) {
    int n = p->programs->family->unknowns;
    perturb(p, x, CONTRACTION_LEAST_MOVE);
    for (int i = 0; i < n; i++)
        p->point[i] += CONTRACTION_ERRORS * p->noise[i];
    run(p, p->programs->values, p->spare, p->point);
    p->newton->ops->solve_again(p->newton, p->spare, false);
    for (int i = 0; i < n; i++)
        p->spare[i] -= p->point[i] - x[i];
    return relative_size(p, p->spare, x) <=
           CONTRACTION_MOST_LEFT * (CONTRACTION_ERRORS * error + CONTRACTION_LEAST_MOVE);
}

/* Test k is zero if rounding, or the point's error, can account for its value. `near` holds the
 * tests at a point that is that error away. */
static bool vanishes(const double complex *at, const double complex *near, int k, int count) {
    return abs1(at[k]) <=
           VANISH_CHANGES * abs1(near[k] - at[k]) + VANISH_ROUNDING * creal(at[count + k]);
}

static point_kind run_tests(root_verifier *p, const double complex *x, double error) {
    const family *f = p->programs->family;
    int count = p->programs->test_count, next = 0;
    if (!count)
        return POINT_REGULAR;
    double complex *at = p->tests, *near = at + 2 * count;
    run(p, p->programs->tests, at, x);
    perturb(p, x, fmax(error, VANISH_LEAST_MOVE));
    run(p, p->programs->tests, near, p->point);
    point_kind result = POINT_REGULAR;
    for (int k = 0; k < f->exclusion_count; k++) {
        bool holds = true;
        for (int i = 0; i < f->exclusions[k].count; i++)
            holds &= vanishes(at, near, next++, count);
        const bool defined = !vanishes(at, near, next++, count);
        result = holds && defined ? POINT_EXCLUDED : result;
    }
    for (int k = 0; k < f->pole_count; k++)
        if (vanishes(at, near, next++, count))
            return POINT_UNWANTED;
    while (next < count)
        if (!vanishes(at, near, next++, count))
            return POINT_NO_ROOT;
    return result;
}

/* Whether the equations are as small at x as they would be within `error` of a root. */
static bool nearly_solves(root_verifier *p, const double complex *x, double error) {
    int n = p->programs->family->unknowns;
    long double complex values[2 * MODEL_MAX_UNKNOWNS], *bounds = values + n;
    p->newton->ops->set(p->newton, x);
    p->newton->ops->evaluate(p->newton, values, 2 * n);
    for (int i = 0; i < n; i++)
        if (!(cabsl(values[i]) <= error * creall(bounds[i])) || isinf(creall(bounds[i])))
            return false;
    return true;
}

point_kind verify_root(root_verifier *p, double complex *x, double *error) {
    int n = p->programs->family->unknowns;
    double complex given[MODEL_MAX_UNKNOWNS];
    memcpy(given, x, (size_t)n * sizeof *x);
    *error = refine(p, x);
    if (*error <= VERIFY_WORST_ERROR && contracts(p, x, *error))
        return run_tests(p, x, *error);
    memcpy(x, given, (size_t)n * sizeof *x);
    if (!nearly_solves(p, x, SINGULAR_RESIDUAL))
        return POINT_NO_ROOT;
    point_kind rough = run_tests(p, x, SINGULAR_ERROR);
    return rough == POINT_REGULAR    ? POINT_SINGULAR
           : rough == POINT_EXCLUDED ? POINT_UNWANTED
                                     : rough;
}

void verifier_image(root_verifier *p, double complex *image, int symmetry,
                    const double complex *x) {
    run(p, p->programs->symmetries[symmetry], image, x);
}

double verifier_image_error(root_verifier *p, int symmetry, const double complex *x, double error) {
    perturb(p, x, error);
    verifier_image(p, p->spare, symmetry, p->point);
    verifier_image(p, p->point, symmetry, x);
    return relative_distance(p->point, p->spare, p->scales, p->programs->family->unknowns);
}

double *verify_scales(arena *a, const verify_programs *programs, const start_set *rough) {
    arena *scratch = arena_child(a);
    int n = programs->family->unknowns, count = 0, stride = rough->count / SCALE_MOST_SAMPLES + 1;
    root_verifier *p = verifier_create(scratch, programs, rough->parameters, NULL);
    double complex *samples = NEW(scratch, double complex, SCALE_MOST_SAMPLES *n);
    for (int k = 0; k < rough->count; k += stride) {
        double complex *x = samples + count * n;
        memcpy(x, rough->roots + (size_t)k * n, (size_t)n * sizeof *x);
        count += isfinite(refine(p, x)) != 0;
    }
    double *scales = usual_sizes(a, samples, count, n);
    arena_free(scratch);
    return scales;
}
