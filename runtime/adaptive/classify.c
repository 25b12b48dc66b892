#include "runtime/adaptive/classify.h"

#include "support/random.h"

enum { MOST_ITERATIONS = 10 };

static const double DATA_ROUNDOFF = 0x1p-49; /* of numbers that were printed from doubles */

static const double LEAST_ERROR = 1e-300;

struct end_classifier {
    arena *arena;
    const adaptive_target *target;
    int unknowns;
    precision_levels square, tests;
    int level; /* of `square`, where the root is kept */
    double *weights;
    double *sensitivity; /* how far each unknown moves for a relative change of the terms */
    double complex *phases, *shifts;
    long double complex *at, *beside; /* outputs of the tests */
};

end_classifier *end_classifier_create(arena *a, const adaptive_target *s) {
    const host_programs *c = s->programs;
    int n = c->family->unknowns;
    end_classifier *in = NEW(a, end_classifier, 1);
    *in = (end_classifier){.arena = a,
                           .target = s,
                           .unknowns = n,
                           .square = {.arena = a, .system = c->square, .target = s->parameters},
                           .tests = {.arena = a, .system = c->tests, .target = s->parameters},
                           .weights = NEW(a, double, n),
                           .sensitivity = NEW(a, double, n),
                           .phases = NEW(a, double complex, n),
                           .shifts = NEW(a, double complex, n),
                           .at = NEW(a, long double complex, 2 * c->tests->rows),
                           .beside = NEW(a, long double complex, c->tests->rows)};
    random_state r = random_stream(0, "inspect");
    for (int j = 0; j < n; j++)
        in->phases[j] = random_phase(&r);
    return in;
}

static newton *current(end_classifier *in) {
    return newton_at_level(&in->square, in->level);
}

static void weigh(end_classifier *in) {
    for (int j = 0; j < in->unknowns; j++)
        in->weights[j] = abs1(current(in)->point[j]) + in->target->scales[j];
}

static void climb(end_classifier *in) {
    newton_change_level(&in->square, in->level, in->level + 1);
    in->level++;
}

/* Each unknown's error after an iteration. True if none of them could still be much improved: an
 * unknown is then known to nearly all its digits, or is lost in the rounding. */
static bool estimate_errors(end_classifier *in, double *error) {
    const newton *w = current(in);
    double margin = (in->level ? 1024 : 8) * w->roundoff;
    double leak = weighted_norm(w->correction, in->weights, in->unknowns) *
                  weighted_norm(w->probe, in->weights, in->unknowns);
    double wanted = in->level ? ldexp(1, 8 - in->target->options.polish) : 0;
    bool settled = true;
    for (int j = 0; j < in->unknowns; j++) {
        double size = abs1(w->point[j]), step = abs1(w->correction[j]);
        in->sensitivity[j] = abs1(w->probe[j]);
        double noise = margin * (in->sensitivity[j] + size + leak * in->weights[j]) + LEAST_ERROR;
        error[j] = noise + step;
        settled &= step <= noise || step <= wanted * size;
    }
    return settled;
}

/* Newton's method to the subject's accuracy, with as much precision as that takes. */
static bool polish(end_classifier *in, double *error) {
    double wanted = ldexp(1, -in->target->options.polish), step = INFINITY;
    for (int k = 0; k < MOST_ITERATIONS; k++) {
        newton *w = current(in);
        if (!w->ops->iterate(w, NULL, in->weights, PROBE_TERMS))
            return false;
        bool settled = estimate_errors(in, error);
        step = weighted_norm(w->correction, in->weights, in->unknowns);
        if (w->roundoff * weighted_norm(w->probe, in->weights, in->unknowns) > wanted) {
            if (in->level >= LEVEL_MOST_TRACKED)
                return false;
            climb(in);
        } else if (settled) {
            break;
        }
    }
    return step <= 0x1p20 * wanted;
}

/* Whether the Jacobian's inverse stays the same over a ball far wider than the point's error. */
static bool is_regular(end_classifier *in, double error) {
    newton *w = current(in);
    int n = in->unknowns;
    double complex *first = NEW(in->arena, double complex, n);
    w->ops->keep(w, NULL);
    bool regular = w->ops->iterate(w, NULL, in->weights, PROBE_WEIGHTED);
    for (int j = 0; j < n; j++) {
        first[j] = w->probe[j];
        in->shifts[j] = exp2(error + 10) * in->weights[j] * in->phases[j];
    }
    double condition = weighted_norm(first, in->weights, n);
    w->ops->move(w, NULL, in->shifts);
    regular = regular && condition * exp2(error) < 1e-3 &&
              w->ops->iterate(w, NULL, in->weights, PROBE_SAME) &&
              weighted_distance(w->probe, first, in->weights, n) < 0.1 * condition;
    w->ops->move(w, NULL, NULL);
    return regular;
}

/* Whether the last bits of the rounded parameters decide where the root is. */
static bool made_by_rounding(end_classifier *in) {
    const exact_parameters *m = in->target->parameters;
    arena *scratch = arena_child(in->arena);
    const newton *root = current(in);
    newton *w = newton_multiprecision(scratch, root->system, m, NULL, root->bits);
    mpc_ptr point = precise_vector(scratch, (size_t)in->unknowns, root->bits);
    root->ops->get_precise(root, point);
    w->ops->set_precise(w, point);
    random_state r = random_stream(0, "rounding");
    for (int k = 0; k < m->count; k++)
        if (m->rounded[k]) {
            mpc_set_dc(point, m->values[k] * (1 + DATA_ROUNDOFF * random_phase(&r)), MPC_RNDNN);
            w->ops->set_parameter(w, k, point);
        }
    bool moves = !w->ops->iterate(w, NULL, in->weights, PROBE_TERMS) ||
                 weighted_norm(w->correction, in->weights, in->unknowns) > 0.01;
    arena_free(scratch);
    return moves;
}

static void read_value(end_classifier *in, path_end *end) {
    newton *w = current(in);
    for (int j = 0; j < in->unknowns; j++)
        end->value[j] = w->point[j];
    w->ops->keep(w, NULL);
    w->ops->set(w, end->value);
    w->ops->keep(w, end->remainder);
    for (int j = 0; j < in->unknowns; j++) {
        double complex x = end->value[j], rest = -end->remainder[j];
        bool re = fabs(creal(x)) > end->error[j], im = fabs(cimag(x)) > end->error[j];
        end->value[j] = CMPLX(re ? creal(x) : 0, im ? cimag(x) : 0);
        end->remainder[j] = CMPLX(re ? creal(rest) : 0, im ? cimag(rest) : 0);
    }
}

/* Evaluates the tests at the root, and at a point that is as good a guess at it. Returns the
 * relative error of the terms. */
static double evaluate_tests(end_classifier *in, const path_end *end) {
    const adaptive_target *s = in->target;
    newton *w = newton_at_level(&in->tests, in->level);
    double blur = s->parameters->any_rounded || s->programs->rounded ? DATA_ROUNDOFF : 0;
    newton_copy_point(in->arena, w, current(in));
    w->ops->keep(w, NULL);
    w->ops->evaluate(w, in->at, 2 * w->system->rows);
    /* A simple root that rounded data moves far is still a root, though it be near an exclusion. */
    double most = end->status == PATH_REGULAR && !s->programs->family->squared ? 1e-12 : INFINITY;
    for (int j = 0; j < in->unknowns; j++) {
        double error = end->error[j] + fmin(blur * in->sensitivity[j], most * in->weights[j]);
        in->shifts[j] = 64 * error * in->phases[j];
    }
    w->ops->move(w, NULL, in->shifts);
    w->ops->evaluate(w, in->beside, w->system->rows);
    return fmax(blur, 64 * w->roundoff);
}

static bool all_vanish(const end_classifier *in, int first, int count, double roundoff) {
    const long double complex *sizes = in->at + in->tests.system->rows;
    for (int i = first; i < first + count; i++) {
        long double bound = cabsl(in->at[i] - in->beside[i]) + roundoff * creall(sizes[i]);
        if (!(cabsl(in->at[i]) <= bound) || !isfinite(bound))
            return false;
    }
    return true;
}

static double backward_error(const end_classifier *in, int row) {
    long double size = creall(in->at[in->tests.system->rows + row]);
    double ratio = in->at[row] == 0 ? 0 : (double)(cabsl(in->at[row]) / size);
    return isfinite(size) && isfinite(ratio) ? ratio : INFINITY;
}

/* Beside a pole, only the numerator's terms show how much a rounding of the root can matter. */
static double residual_on(end_classifier *in, int level, const double complex *value) {
    newton *w = newton_at_level(&in->tests, level);
    int rows = w->system->rows, count = in->target->programs->family->check_count;
    w->ops->set(w, value);
    w->ops->evaluate(w, in->at, 2 * rows);
    double largest = 0;
    for (int i = 0; i < count; i++)
        largest = fmax(largest, fmin(backward_error(in, i), backward_error(in, rows - count + i)));
    return largest;
}

static void apply_tests(end_classifier *in, path_end *end) {
    const family *f = in->target->programs->family;
    double roundoff = evaluate_tests(in, end);
    read_value(in, end);
    int row = f->check_count;
    end->rejected = false;
    for (int k = 0; k < f->pole_count; k++)
        end->rejected |= all_vanish(in, row++, 1, roundoff);
    for (int k = 0; k < f->exclusion_count; row += f->exclusions[k++].count)
        end->rejected |= all_vanish(in, row, f->exclusions[k].count, roundoff);
    if (!end->rejected && !all_vanish(in, 0, f->check_count, roundoff)) {
        end->rejected = f->squared;
        end->status = f->squared ? end->status : PATH_FAILED;
    }
    end->residual = residual_on(in, 0, end->value);
    if (!end->rejected && !isfinite(end->residual))
        end->residual = residual_on(in, LEVEL_MPC, end->value);
}

static void classify_regular(end_classifier *in, path_end *end, bool grew) {
    end->status = polish(in, end->error) ? PATH_REGULAR : PATH_FAILED;
    if (end->status == PATH_REGULAR && grew && in->target->parameters->any_rounded &&
        made_by_rounding(in))
        end->status = PATH_DIVERGED;
    if (end->status == PATH_REGULAR)
        apply_tests(in, end);
}

void classify_limit(end_classifier *in, path_end *end, const path_limit *found) {
    const adaptive_target *s = in->target;
    int bits = (int)mpc_get_prec(found->point);
    in->level = level_for_bits(fmax(bits, s->options.polish + 12));
    for (int j = 0; j < in->unknowns; j++)
        mpc_mul_2si(found->point + j, found->point + j, ilogb(s->scales[j]), MPC_RNDNN);
    current(in)->ops->set_precise(current(in), found->point);
    weigh(in);
    if (end->status == PATH_REGULAR || (found->cycle == 1 && is_regular(in, found->error))) {
        classify_regular(in, end, found->grew);
        return;
    }
    for (int j = 0; j < in->unknowns; j++) {
        end->error[j] = exp2(found->error) * in->weights[j];
        in->sensitivity[j] = abs1(current(in)->point[j]);
    }
    apply_tests(in, end);
}

/* Whether a part is so near its error that doubles cannot say if it is zero. */
static bool in_doubt(const end_classifier *in, const path_end *end) {
    for (int j = 0; j < in->unknowns; j++) {
        double re = fabs(creal(end->value[j])), im = fabs(cimag(end->value[j]));
        double bound = 1e3 * end->error[j];
        if ((re > 0 && re < bound) || (im > 0 && im < bound) || bound > 1e-8 * in->weights[j])
            return true;
    }
    return false;
}

static bool settles_in_double(end_classifier *in, path_end *end) {
    newton *w = current(in);
    bool settled = false;
    for (int k = 0; k < 2 && !settled; k++)
        settled =
            w->ops->iterate(w, NULL, in->weights, PROBE_TERMS) && estimate_errors(in, end->error);
    if (!settled)
        return false;
    end->status = PATH_REGULAR;
    apply_tests(in, end);
    return end->status == PATH_REGULAR && !in_doubt(in, end);
}

void classify_root(end_classifier *in, path_end *end, const double complex *root, bool thorough) {
    in->level = 0;
    current(in)->ops->set(current(in), root);
    weigh(in);
    if (!thorough && settles_in_double(in, end))
        return;
    in->level = level_for_bits(in->target->options.polish + 12);
    current(in)->ops->set(current(in), root);
    classify_regular(in, end, false);
}
