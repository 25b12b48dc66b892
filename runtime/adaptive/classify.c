/* Classifies the finite ends of paths.
 *
 * A regular root is refined by Newton's method, which also estimates the error of each unknown. A
 * singular one keeps the error of Cauchy's integral. Whatever is then said to be zero, be it an
 * imaginary part, a denominator or an equation, is zero to within those errors. */
#include "runtime/adaptive/classify.h"

#include "runtime/adaptive/constants.h"
#include "support/random.h"

struct end_classifier {
    arena *arena;
    const adaptive_target *target;
    int unknowns;
    precision_levels square, tests;
    int level; /* of `square`, where the root is kept */
    double *weights;
    double *sensitivity; /* how far each unknown moves for a relative change of the terms */
    double complex *phases, *shifts;
    long double complex *at, *nearby; /* the tests at the root, and at a point close by */
};

end_classifier *end_classifier_create(arena *a, const adaptive_target *s) {
    const host_programs *c = s->programs;
    int n = c->family->unknowns;
    end_classifier *ec = NEW(a, end_classifier, 1);
    *ec = (end_classifier){.arena = a,
                           .target = s,
                           .unknowns = n,
                           .square = {.arena = a, .system = c->square, .target = s->parameters},
                           .tests = {.arena = a, .system = c->tests, .target = s->parameters},
                           .weights = NEW(a, double, n),
                           .sensitivity = NEW(a, double, n),
                           .phases = NEW(a, double complex, n),
                           .shifts = NEW(a, double complex, n),
                           .at = NEW(a, long double complex, 2 * c->tests->rows),
                           .nearby = NEW(a, long double complex, c->tests->rows)};
    random_state r = random_stream(0, "inspect");
    for (int j = 0; j < n; j++)
        ec->phases[j] = random_phase(&r);
    return ec;
}

static newton *current(end_classifier *ec) {
    return newton_at_level(&ec->square, ec->level);
}

static void weigh(end_classifier *ec) {
    for (int j = 0; j < ec->unknowns; j++)
        ec->weights[j] = abs1(current(ec)->point[j]) + ec->target->scales[j];
}

/* Estimates each unknown's error after an iteration: its correction, plus the rounding errors of
 * the terms, of the unknown itself and of the linear solve. Returns true if every correction is
 * within those rounding errors, or within the accuracy that is wanted. */
static bool estimate_errors(end_classifier *ec, double *error) {
    const newton *w = current(ec);
    double margin = (ec->level ? ERROR_MARGIN_PRECISE : ERROR_MARGIN_DOUBLE) * w->roundoff;
    double solve_error = weighted_norm(w->correction, ec->weights, ec->unknowns) *
                         weighted_norm(w->probe, ec->weights, ec->unknowns);
    double wanted =
        ec->level ? ldexp(1, REFINE_SETTLED_BITS - ec->target->options.regular_bits) : 0;
    bool converged = true;
    for (int j = 0; j < ec->unknowns; j++) {
        double size = abs1(w->point[j]), step = abs1(w->correction[j]);
        ec->sensitivity[j] = abs1(w->probe[j]);
        double noise =
            margin * (ec->sensitivity[j] + size + solve_error * ec->weights[j]) + ERROR_LEAST;
        error[j] = noise + step;
        converged &= step <= noise || step <= wanted * size;
    }
    return converged;
}

/* Newton's method to the accuracy of a regular root, with as much precision as that takes. */
static bool refine_root(end_classifier *ec, double *error) {
    double wanted = ldexp(1, -ec->target->options.regular_bits), step = INFINITY;
    for (int k = 0; k < REFINE_ITERATIONS; k++) {
        newton *w = current(ec);
        if (!w->ops->iterate(w, NULL, ec->weights, PROBE_TERMS))
            return false;
        bool converged = estimate_errors(ec, error);
        step = weighted_norm(w->correction, ec->weights, ec->unknowns);
        if (w->roundoff * weighted_norm(w->probe, ec->weights, ec->unknowns) > wanted) {
            if (ec->level >= LEVEL_MOST_TRACKED)
                return false;
            newton_change_level(&ec->square, ec->level, ec->level + 1);
            ec->level++;
        } else if (converged) {
            break;
        }
    }
    return step <= ldexp(wanted, REFINE_ACCEPTED_BITS);
}

/* Whether the Jacobian's inverse stays the same over a ball far wider than the point's error. */
static bool is_regular(end_classifier *ec, double error) {
    newton *w = current(ec);
    int n = ec->unknowns;
    double complex *first = NEW(ec->arena, double complex, n);
    w->ops->keep(w, NULL);
    bool regular = w->ops->iterate(w, NULL, ec->weights, PROBE_WEIGHTED);
    for (int j = 0; j < n; j++) {
        first[j] = w->probe[j];
        ec->shifts[j] = exp2(error + NONSINGULAR_BALL_BITS) * ec->weights[j] * ec->phases[j];
    }
    double condition = weighted_norm(first, ec->weights, n);
    w->ops->move(w, NULL, ec->shifts);
    regular =
        regular && condition * exp2(error) < NONSINGULAR_ERROR_BOUND &&
        w->ops->iterate(w, NULL, ec->weights, PROBE_SAME) &&
        weighted_distance(w->probe, first, ec->weights, n) < NONSINGULAR_PROBE_CHANGE * condition;
    w->ops->move(w, NULL, NULL);
    return regular;
}

/* Whether the last bits of the rounded parameters decide where the root is. Such a root has come in
 * from infinity because rounding broke a relation among the parameters. */
static bool is_rounding_artefact(end_classifier *ec) {
    const exact_parameters *m = ec->target->parameters;
    arena *scratch = arena_child(ec->arena);
    const newton *root = current(ec);
    newton *w = newton_multiprecision(scratch, root->system, m, NULL, root->bits);
    mpc_ptr point = precise_vector(scratch, (size_t)ec->unknowns, root->bits);
    root->ops->get_precise(root, point);
    w->ops->set_precise(w, point);
    random_state r = random_stream(0, "rounding");
    for (int k = 0; k < m->count; k++)
        if (m->rounded[k]) {
            mpc_set_dc(point, m->values[k] * (1 + DATA_ROUNDOFF * random_phase(&r)), MPC_RNDNN);
            w->ops->set_parameter(w, k, point);
        }
    bool moves = !w->ops->iterate(w, NULL, ec->weights, PROBE_TERMS) ||
                 weighted_norm(w->correction, ec->weights, ec->unknowns) > ROUNDING_ARTEFACT_MOVE;
    arena_free(scratch);
    return moves;
}

/* Splits the root into doubles and their remainders. A part within its error becomes zero. */
static void read_value(end_classifier *ec, path_end *end) {
    newton *w = current(ec);
    for (int j = 0; j < ec->unknowns; j++)
        end->value[j] = w->point[j];
    w->ops->keep(w, NULL);
    w->ops->set(w, end->value);
    w->ops->keep(w, end->remainder);
    for (int j = 0; j < ec->unknowns; j++) {
        double complex x = end->value[j], rest = -end->remainder[j];
        bool re = fabs(creal(x)) > end->error[j], im = fabs(cimag(x)) > end->error[j];
        end->value[j] = CMPLX(re ? creal(x) : 0, im ? cimag(x) : 0);
        end->remainder[j] = CMPLX(re ? creal(rest) : 0, im ? cimag(rest) : 0);
    }
}

/* Evaluates the tests at the root, and at a point that is a few of its errors away. The difference
 * shows how much of each value is due to the root's error. Returns the terms' relative error. */
static double evaluate_tests(end_classifier *ec, const path_end *end) {
    const adaptive_target *s = ec->target;
    newton *w = newton_at_level(&ec->tests, ec->level);
    double data_error = s->parameters->any_rounded || s->programs->rounded ? DATA_ROUNDOFF : 0;
    newton_copy_point(ec->arena, w, current(ec));
    w->ops->keep(w, NULL);
    w->ops->evaluate(w, ec->at, 2 * w->system->rows);

    double most = end->status == PATH_REGULAR && !s->programs->family->squared
                      ? VANISHING_DATA_SHARE
                      : INFINITY;
    for (int j = 0; j < ec->unknowns; j++) {
        double error = end->error[j] + fmin(data_error * ec->sensitivity[j], most * ec->weights[j]);
        ec->shifts[j] = VANISHING_ERRORS * error * ec->phases[j];
    }
    w->ops->move(w, NULL, ec->shifts);
    w->ops->evaluate(w, ec->nearby, w->system->rows);
    return fmax(data_error, VANISHING_ROUNDINGS * w->roundoff);
}

/* Whether these tests are all zero, to within the root's error and their own rounding. */
static bool all_vanish(const end_classifier *ec, int first, int count, double roundoff) {
    const long double complex *sizes = ec->at + ec->tests.system->rows;
    for (int i = first; i < first + count; i++) {
        long double bound = cabsl(ec->at[i] - ec->nearby[i]) + roundoff * creall(sizes[i]);
        if (!(cabsl(ec->at[i]) <= bound) || !isfinite(bound))
            return false;
    }
    return true;
}

static double backward_error(const end_classifier *ec, int row) {
    long double size = creall(ec->at[ec->tests.system->rows + row]);
    double ratio = ec->at[row] == 0 ? 0 : (double)(cabsl(ec->at[row]) / size);
    return isfinite(size) && isfinite(ratio) ? ratio : INFINITY;
}

/* The largest backward error among the equations. Each is measured as written and by its numerator,
 * and the smaller counts, because beside a pole the mere rounding of the root makes the first
 * large. */
static double residual_at_level(end_classifier *ec, int level, const double complex *value) {
    newton *w = newton_at_level(&ec->tests, level);
    int rows = w->system->rows, count = ec->target->programs->family->check_count;
    w->ops->set(w, value);
    w->ops->evaluate(w, ec->at, 2 * rows);
    double largest = 0;
    for (int i = 0; i < count; i++)
        largest = fmax(largest, fmin(backward_error(ec, i), backward_error(ec, rows - count + i)));
    return largest;
}

/* Rejects a pole or an excluded root. A point that fails an equation is rejected too if the system
 * was squared up, which adds such roots. Otherwise its path has failed. */
static void apply_tests(end_classifier *ec, path_end *end) {
    const family *f = ec->target->programs->family;
    double roundoff = evaluate_tests(ec, end);
    read_value(ec, end);
    end->condition = 0;
    for (int j = 0; j < ec->unknowns; j++)
        end->condition = fmax(end->condition, ec->sensitivity[j] / ec->weights[j]);
    int row = f->check_count;
    end->rejected = false;
    for (int k = 0; k < f->pole_count; k++)
        end->rejected |= all_vanish(ec, row++, 1, roundoff);
    for (int k = 0; k < f->exclusion_count; row += f->exclusions[k++].count)
        end->rejected |= all_vanish(ec, row, f->exclusions[k].count, roundoff);
    if (!end->rejected && !all_vanish(ec, 0, f->check_count, roundoff)) {
        end->rejected = f->squared;
        end->status = f->squared ? end->status : PATH_FAILED;
    }
    end->residual = residual_at_level(ec, LEVEL_DOUBLE, end->value);
    if (!end->rejected && !isfinite(end->residual))
        end->residual = residual_at_level(ec, LEVEL_MPC, end->value);
}

static void classify_regular(end_classifier *ec, path_end *end, bool grew) {
    end->status = refine_root(ec, end->error) ? PATH_REGULAR : PATH_FAILED;
    if (end->status == PATH_REGULAR && grew && ec->target->parameters->any_rounded &&
        is_rounding_artefact(ec))
        end->status = PATH_DIVERGED;
    if (end->status == PATH_REGULAR)
        apply_tests(ec, end);
}

void classify_limit(end_classifier *ec, path_end *end, const path_limit *found) {
    const adaptive_target *s = ec->target;
    int bits = (int)mpc_get_prec(found->point);
    ec->level = level_for_bits(fmax(bits, s->options.regular_bits + REFINE_GUARD_BITS));
    for (int j = 0; j < ec->unknowns; j++)
        mpc_mul_2si(found->point + j, found->point + j, ilogb(s->scales[j]), MPC_RNDNN);
    current(ec)->ops->set_precise(current(ec), found->point);
    weigh(ec);
    if (end->status == PATH_REGULAR ||
        (found->winding_number == 1 && is_regular(ec, found->error))) {
        classify_regular(ec, end, found->grew);
        return;
    }
    for (int j = 0; j < ec->unknowns; j++) {
        end->error[j] = exp2(found->error) * ec->weights[j];
        ec->sensitivity[j] = abs1(current(ec)->point[j]);
    }
    apply_tests(ec, end);
}

/* Whether a part is so near its error that doubles cannot say if it is zero. */
static bool in_doubt(const end_classifier *ec, const path_end *end) {
    for (int j = 0; j < ec->unknowns; j++) {
        double re = fabs(creal(end->value[j])), im = fabs(cimag(end->value[j]));
        double bound = DOUBT_ERRORS * end->error[j];
        if ((re > 0 && re < bound) || (im > 0 && im < bound) ||
            bound > DOUBT_SHARE * ec->weights[j])
            return true;
    }
    return false;
}

static bool classify_in_double(end_classifier *ec, path_end *end) {
    newton *w = current(ec);
    bool converged = false;
    for (int k = 0; k < REFINE_DOUBLE_ITERATIONS && !converged; k++)
        converged =
            w->ops->iterate(w, NULL, ec->weights, PROBE_TERMS) && estimate_errors(ec, end->error);
    if (!converged)
        return false;
    end->status = PATH_REGULAR;
    apply_tests(ec, end);
    return end->status == PATH_REGULAR && !in_doubt(ec, end);
}

void classify_root(end_classifier *ec, path_end *end, const double complex *root, bool thorough) {
    ec->level = LEVEL_DOUBLE;
    current(ec)->ops->set(current(ec), root);
    weigh(ec);
    if (!thorough && classify_in_double(ec, end))
        return;
    ec->level = level_for_bits(ec->target->options.regular_bits + REFINE_GUARD_BITS);
    current(ec)->ops->set(current(ec), root);
    classify_regular(ec, end, false);
}

mpc_ptr path_end_precise(arena *a, const path_end *end, int unknowns, int bits) {
    mpc_ptr point = precise_vector(a, (size_t)unknowns, bits);
    for (int j = 0; j < unknowns; j++) {
        mpc_set_dc(point + j, end->value[j], MPC_RNDNN);
        mpfr_add_d(mpc_realref(point + j), mpc_realref(point + j), creal(end->remainder[j]),
                   MPFR_RNDN);
        mpfr_add_d(mpc_imagref(point + j), mpc_imagref(point + j), cimag(end->remainder[j]),
                   MPFR_RNDN);
    }
    return point;
}

adaptive_target adaptive_target_of(arena *a, const host_programs *c, const exact_parameters *m,
                                   const double *scales, double spread, uint64_t paths) {
    (void)a;
    return (adaptive_target){c, m, scales, endgame_options_for(c, m, spread, paths, true)};
}
