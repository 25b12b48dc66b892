#include "runtime/start/examine.h"

#include "compiler/algebra/derive.h"
#include "compiler/codegen/evaluate.h"
#include "runtime/numeric/root_set.h"
#include "runtime/start/factor.h"
#include "support/random.h"

#include <float.h>
#include <string.h>

enum { MOST_STEPS = 10, MOST_SCALE_SAMPLES = 64 };

/* An unknown is taken to be rounded as if it were this share of its scale larger. */
static const double FLOOR = 1e-2;
/* A root with a larger relative error could not be told from its own copy. */
static const double WORST_ERROR = ROOT_SET_TOLERANCE / 10;
/* How near a point is taken to be to the singular root that it stands for. */
static const double ROUGH_ERROR = 1e-6;

static const program *with_slots(examiner *in, const program *p) {
    in->slots = p->slot_count > in->slots ? p->slot_count : in->slots;
    return p;
}

static const program *build_tests(arena *a, examiner *in, graph *g) {
    const family *f = in->family;
    node *tests = NULL;
    int count = 0;
    for (int k = 0; k < f->exclusion_count; k++)
        for (int i = 0; i < f->exclusions[k].count; i++)
            *APPEND(a, tests, count) = f->exclusions[k].terms[i];
    for (int k = 0; k < f->pole_count; k++)
        *APPEND(a, tests, count) = f->poles[k];
    for (int k = 0; f->squared && k < f->check_count; k++)
        *APPEND(a, tests, count) = f->checks[k];
    node *outputs = NEW(a, node, 2 * count);
    graph_import(g, outputs, f->graph, tests, count, NULL);
    derive_rounding(g, outputs + count, outputs, count);
    in->test_count = count;
    return program_build(a, g, outputs, 2 * count);
}

examiner *examiner_create(arena *a, const model *m, const family *f) {
    examiner *in = NEW(a, examiner, 1);
    *in = (examiner){.model = m, .family = f};
    int n = f->unknowns;
    graph *g = graph_create(a);
    node *outputs = NEW(a, node, n + n * n), *bounds = NEW(a, node, n);
    graph_import(g, outputs, f->graph, f->equations, n, NULL);
    derive_jacobian(g, outputs + n, outputs, n, BANK_UNKNOWN, n);
    derive_rounding(g, bounds, outputs, n);
    in->values = with_slots(in, program_build(a, g, outputs, n));
    in->newton = with_slots(in, program_build(a, g, outputs, n + n * n));
    in->rounding = with_slots(in, program_build(a, g, bounds, n));
    in->tests = with_slots(in, build_tests(a, in, g));
    in->symmetries = NEW(a, const program *, m->symmetry_count);
    for (int k = 0; k < m->symmetry_count; k++)
        in->symmetries[k] = with_slots(in, program_build(a, m->graph, m->symmetries[k].images, n));
    return in;
}

probe *probe_create(arena *a, const examiner *in, const double complex *parameters,
                    const double *scales) {
    int n = in->family->unknowns;
    probe *p = NEW(a, probe, 1);
    *p = (probe){.examiner = in,
                 .parameters = parameters,
                 .scales = scales ? scales : NEW(a, double, n),
                 .step = NEW(a, double complex, n),
                 .noise = NEW(a, double complex, n),
                 .work = NEW(a, double complex, in->slots + 1),
                 .outputs = NEW(a, double complex, n + n * n + 4 * in->test_count),
                 .bounds = NEW(a, double complex, n),
                 .point = NEW(a, double complex, n),
                 .spare = NEW(a, double complex, n),
                 .phases = NEW(a, double complex, 2 * n),
                 .floors = NEW(a, double, n),
                 .weights = NEW(a, double, n),
                 .swaps = NEW(a, int, n)};
    random_state r = random_stream(0, "probe");
    for (int i = 0; i < 2 * n; i++)
        p->phases[i] = random_phase(&r);
    for (int i = 0; i < n; i++)
        p->floors[i] = FLOOR * p->scales[i];
    return p;
}

static void run(const probe *p, const program *code, double complex *outputs,
                const double complex *x) {
    evaluate_double(code, outputs, x, p->parameters, p->floors, p->work);
}

bool probe_step(probe *p, const double complex *x) {
    int n = p->examiner->family->unknowns;
    run(p, p->examiner->rounding, p->bounds, x);
    run(p, p->examiner->newton, p->outputs, x);
    double complex *factors = p->outputs + n;
    for (int i = 0; i < n; i++) {
        double rounding = DBL_EPSILON / 2 * creal(p->bounds[i]);
        p->weights[i] = isnormal(rounding) ? 1 / creal(p->bounds[i]) : 1;
        p->step[i] = p->outputs[i];
        p->noise[i] = rounding * p->phases[i];
        p->spare[i] = rounding * p->phases[n + i];
    }
    if (!factor_matrix(factors, p->swaps, p->weights, n))
        return false;
    /* Two random rounding errors, since one may happen to cancel in some unknown. */
    factor_solve(factors, p->swaps, p->step, n);
    factor_solve(factors, p->swaps, p->noise, n);
    factor_solve(factors, p->swaps, p->spare, n);
    for (int i = 0; i < n; i++)
        if (abs1(p->spare[i]) > abs1(p->noise[i]))
            p->noise[i] = p->spare[i];
    return true;
}

static double relative_size(const probe *p, const double complex *change, const double complex *x) {
    double most = 0;
    for (int i = 0; i < p->examiner->family->unknowns; i++) {
        double size = change[i] == 0 ? 0 : abs1(change[i]) / (abs1(x[i]) + p->scales[i]);
        if (!(size <= most))
            most = isnan(size) ? INFINITY : size;
    }
    return most;
}

/* Newton's method, with unknowns that are lost in the noise set to zero. Returns the relative
 * error, or infinity if it does not settle. */
static double refine(probe *p, double complex *x) {
    int n = p->examiner->family->unknowns;
    for (int k = 0; k < MOST_STEPS && probe_step(p, x); k++) {
        double error = DBL_EPSILON + relative_size(p, p->noise, x);
        bool settled = relative_size(p, p->step, x) <= 4 * error;
        for (int i = 0; i < n; i++) {
            double complex next = x[i] - p->step[i];
            x[i] = abs1(next) <= 32 * abs1(p->noise[i]) ? 0 : settled ? x[i] : next;
        }
        if (settled)
            return error;
    }
    return INFINITY;
}

static void perturb(probe *p, const double complex *x, double error) {
    for (int i = 0; i < p->examiner->family->unknowns; i++)
        p->point[i] = x[i] + error * (abs1(x[i]) + p->scales[i]) * p->phases[i];
}

/* Whether the Jacobian that was just factored still holds well outside the root's error, which it
 * cannot do at a multiple root. */
static bool contracts(probe *p, const double complex *x, double error) {
    const double reach = 100, least = 1e-11;
    int n = p->examiner->family->unknowns;
    perturb(p, x, least);
    for (int i = 0; i < n; i++)
        p->point[i] += reach * p->noise[i];
    run(p, p->examiner->values, p->spare, p->point);
    factor_solve(p->outputs + n, p->swaps, p->spare, n);
    for (int i = 0; i < n; i++)
        p->spare[i] -= p->point[i] - x[i];
    return relative_size(p, p->spare, x) <= 0.5 * (reach * error + least);
}

/* A value is zero if rounding, or the point's error, can account for it. */
static bool vanishes(const double complex *at, const double complex *near, int k, int count) {
    return abs1(at[k]) <= 64 * abs1(near[k] - at[k]) + 1e-14 * creal(at[count + k]);
}

static standing run_tests(probe *p, const double complex *x, double error) {
    const family *f = p->examiner->family;
    int count = p->examiner->test_count, next = 0;
    if (!count)
        return STANDING_GOOD;
    double complex *at = p->outputs, *near = at + 2 * count;
    run(p, p->examiner->tests, at, x);
    perturb(p, x, fmax(error, 1e-13));
    run(p, p->examiner->tests, near, p->point);
    standing result = STANDING_GOOD;
    for (int k = 0; k < f->exclusion_count; k++) {
        bool holds = true;
        for (int i = 0; i < f->exclusions[k].count; i++)
            holds &= vanishes(at, near, next++, count);
        result = holds ? STANDING_EXCLUDED : result;
    }
    for (int k = 0; k < f->pole_count; k++)
        if (vanishes(at, near, next++, count))
            return STANDING_UNWANTED;
    while (next < count)
        if (!vanishes(at, near, next++, count))
            return STANDING_NO_ROOT;
    return result;
}

/* Whether the equations are as small at x as they would be within `error` of a root. */
static bool nearly_solves(probe *p, const double complex *x, double error) {
    int n = p->examiner->family->unknowns;
    run(p, p->examiner->rounding, p->bounds, x);
    run(p, p->examiner->values, p->outputs, x);
    for (int i = 0; i < n; i++)
        if (!(abs1(p->outputs[i]) <= error * creal(p->bounds[i])) || isinf(creal(p->bounds[i])))
            return false;
    return true;
}

standing probe_judge(probe *p, double complex *x, double *error) {
    int n = p->examiner->family->unknowns;
    double complex given[MODEL_MAX_UNKNOWNS];
    memcpy(given, x, (size_t)n * sizeof *x);
    *error = refine(p, x);
    if (*error <= WORST_ERROR && contracts(p, x, *error))
        return run_tests(p, x, *error);
    memcpy(x, given, (size_t)n * sizeof *x);
    if (!nearly_solves(p, x, 10 * ROUGH_ERROR))
        return STANDING_NO_ROOT;
    standing rough = run_tests(p, x, ROUGH_ERROR);
    return rough == STANDING_GOOD       ? STANDING_SINGULAR
           : rough == STANDING_EXCLUDED ? STANDING_UNWANTED
                                        : rough;
}

void probe_image(probe *p, double complex *image, int symmetry, const double complex *x) {
    run(p, p->examiner->symmetries[symmetry], image, x);
}

double probe_image_error(probe *p, int symmetry, const double complex *x, double error) {
    perturb(p, x, error);
    probe_image(p, p->spare, symmetry, p->point);
    probe_image(p, p->point, symmetry, x);
    return relative_distance(p->point, p->spare, p->scales, p->examiner->family->unknowns);
}

double *examiner_scales(arena *a, const examiner *in, const start_set *rough) {
    arena *scratch = arena_child(a);
    int n = in->family->unknowns, count = 0, stride = rough->count / MOST_SCALE_SAMPLES + 1;
    probe *p = probe_create(scratch, in, rough->parameters, NULL);
    double complex *samples = NEW(scratch, double complex, MOST_SCALE_SAMPLES *n);
    for (int k = 0; k < rough->count; k += stride) {
        double complex *x = samples + count * n;
        memcpy(x, rough->roots + (size_t)k * n, (size_t)n * sizeof *x);
        count += isfinite(refine(p, x)) != 0;
    }
    double *scales = usual_sizes(a, samples, count, n);
    arena_free(scratch);
    return scales;
}
