/* Classifies the finite ends of paths.
 *
 * A regular root is refined by Newton's method, which also estimates the error of each unknown. A
 * singular one keeps the error of Cauchy's integral. A denominator, an exclusion or an imaginary
 * part that exceeds what those errors can account for is shown not to be zero. One that does not is
 * in doubt, and a regular root is then refined much further and tested again. */
#include "runtime/adaptive/classify.h"

#include "runtime/adaptive/constants.h"
#include "support/random.h"

struct end_classifier {
    arena *arena;
    const adaptive_target *target;
    int unknowns;
    precision_levels square, tests, square_by_data, checks_by_data;
    int level; /* of `square`, where the root is kept */
    double *weights;
    double *sensitivity;   /* how far each unknown moves for a relative change of the terms */
    double complex *doubt; /* a move of the root such as the rounding of the data may have made */
    double complex *phases, *shifts;
    long double complex *at, *nearby; /* the tests at the root, and at a point close by */
    const long double complex *sizes; /* of those at the root */
};

end_classifier *end_classifier_create(arena *a, const adaptive_target *s) {
    const host_programs *c = s->programs;
    int n = c->family->unknowns;
    end_classifier *ec = NEW(a, end_classifier, 1);
    *ec = (end_classifier){
        .arena = a,
        .target = s,
        .unknowns = n,
        .square = {.arena = a, .system = c->square, .target = s->parameters},
        .tests = {.arena = a, .system = c->tests, .target = s->parameters},
        .square_by_data = {.arena = a, .system = c->square_by_data, .target = s->parameters},
        .checks_by_data = {.arena = a, .system = c->checks_by_data, .target = s->parameters},
        .doubt = NEW(a, double complex, n),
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
 * within those rounding errors, or within `wanted` of its unknown. */
static bool estimate_errors(end_classifier *ec, double *error, double wanted) {
    const newton *w = current(ec);
    double margin = (ec->level ? ERROR_MARGIN_PRECISE : ERROR_MARGIN_DOUBLE) * w->roundoff;
    double solve_error = weighted_norm(w->correction, ec->weights, ec->unknowns) *
                         weighted_norm(w->probe, ec->weights, ec->unknowns);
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

/* The largest relative move of an unknown, for a relative change of the terms. Each is measured
 * against itself, unless it may be zero. */
static double condition_of(end_classifier *ec, const double *error) {
    double condition = 0;
    for (int j = 0; j < ec->unknowns; j++) {
        const double size = abs1(current(ec)->point[j]);
        condition = fmax(condition, ec->sensitivity[j] / (size > error[j] ? size : ec->weights[j]));
    }
    return condition;
}

/* Newton's method to so many bits, with as much precision as that takes. Another root may lie as
 * near as the inverse of the condition number, so the error is also taken well below that. */
static bool refine_root(end_classifier *ec, double *error, int bits) {
    const int least = level_for_bits(bits + REFINE_GUARD_BITS);
    if (ec->level < least) {
        newton_change_level(&ec->square, ec->level, least);
        ec->level = least;
    }
    double wanted = ldexp(1, -bits), step = INFINITY;
    for (int k = 0; k < REFINE_ITERATIONS; k++) {
        newton *w = current(ec);
        if (!w->ops->iterate(w, NULL, ec->weights, PROBE_TERMS))
            return false;
        bool converged = estimate_errors(ec, error, ldexp(wanted, REFINE_SETTLED_BITS));
        step = weighted_norm(w->correction, ec->weights, ec->unknowns);
        const double condition = condition_of(ec, error);
        const double separated = fmax(ldexp(1 / condition, -REFINE_SEPARATION_BITS), ERROR_LEAST);
        converged &= wanted <= 2 * separated;
        wanted = fmin(wanted, separated);
        if (ldexp(condition, -w->bits) > wanted) {
            if (ec->level >= LEVEL_MOST_TRACKED)
                return false;
            const int level =
                (int)fmax(ec->level + 1,
                          fmin(LEVEL_MOST_TRACKED, level_for_bits(log2(condition) - log2(wanted))));
            newton_change_level(&ec->square, ec->level, level);
            ec->level = level;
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

/* Evaluates tests at the root, and at a point that is a few of its errors away, and as many of
 * a `further` move. The difference
 * shows how much of each value is due to those errors. Returns the values' own relative error. */
static double evaluate_tests(end_classifier *ec, precision_levels *tests, const double *error,
                             const double complex *further) {
    newton *w = newton_at_level(tests, ec->level);
    ec->sizes = ec->at + w->system->rows;
    newton_copy_point(ec->arena, w, current(ec));
    w->ops->keep(w, NULL);
    w->ops->evaluate(w, ec->at, 2 * w->system->rows);
    for (int j = 0; j < ec->unknowns; j++)
        ec->shifts[j] = VANISHING_ERRORS * (error[j] * ec->phases[j] + (further ? further[j] : 0));
    w->ops->move(w, NULL, ec->shifts);
    w->ops->evaluate(w, ec->nearby, w->system->rows);
    return VANISHING_ROUNDINGS * w->roundoff;
}

/* cabsl guards against overflow at a cost of many times the arithmetic. */
static long double modulus(long double complex z) {
    const long double square = creall(z) * creall(z) + cimagl(z) * cimagl(z);
    return isnormal(square) ? sqrtl(square) : cabsl(z);
}

/* Whether these tests are all zero, to within the root's error and their own rounding. */
static bool all_vanish(const end_classifier *ec, int first, int count, double roundoff) {
    for (int i = first; i < first + count; i++) {
        long double bound = modulus(ec->at[i] - ec->nearby[i]) + roundoff * creall(ec->sizes[i]);
        if (!(modulus(ec->at[i]) <= bound) || !isfinite(bound))
            return false;
    }
    return true;
}

static double backward_error(const end_classifier *ec, int row) {
    long double size = creall(ec->at[ec->tests.system->rows + row]);
    double ratio = ec->at[row] == 0 ? 0 : (double)(modulus(ec->at[row]) / size);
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

/* Whether the equations hold to within what the rounding of the data does to them and the root. */
static bool holds_within_rounding(end_classifier *ec, const path_end *end) {
    newton *w = newton_at_level(&ec->square_by_data, ec->level);
    newton_copy_point(ec->arena, w, current(ec));
    const bool probed =
        end->status == PATH_REGULAR && w->ops->iterate(w, NULL, ec->weights, PROBE_TERMS);
    for (int j = 0; j < ec->unknowns; j++)
        ec->doubt[j] = DATA_ROUNDOFF * (probed ? w->probe[j] : ec->sensitivity[j] * ec->phases[j]);
    const double roundoff = evaluate_tests(ec, &ec->checks_by_data, end->error, ec->doubt);
    return all_vanish(ec, 0, ec->checks_by_data.system->rows,
                      roundoff + VANISHING_ROUNDINGS * DATA_ROUNDOFF);
}

/* Rejects a pole or an excluded root. A point that fails an equation is rejected too if the system
 * was squared up, which adds such roots. Otherwise its path has failed. The rounding of the data
 * can only keep a root, and never reject one. Returns whether the outcome rests on a value that
 * was taken for zero. */
static bool apply_tests(end_classifier *ec, path_end *end) {
    const adaptive_target *s = ec->target;
    const family *f = s->programs->family;
    const double roundoff = evaluate_tests(ec, &ec->tests, end->error, NULL);
    int row = f->check_count;
    end->rejected = false;
    for (int k = 0; k < f->pole_count; k++)
        end->rejected |= all_vanish(ec, row++, 1, roundoff);
    bool undefined = false;
    for (int k = 0; k < f->exclusion_count; row += f->exclusions[k++].count + 1) {
        const int terms = f->exclusions[k].count;
        if (all_vanish(ec, row + terms, 1, roundoff))
            undefined = true;
        else
            end->rejected |= !s->facts.void_exclusions[k] && all_vanish(ec, row, terms, roundoff);
    }
    if (end->rejected)
        return true;
    if (!(s->rounded ? holds_within_rounding(ec, end)
                     : all_vanish(ec, 0, f->check_count, roundoff))) {
        end->rejected = f->squared;
        end->status = f->squared ? end->status : PATH_FAILED;
        return false;
    }
    /* A root of a real system that is as near its conjugate as it is known is that conjugate. */
    bool seems_real = !s->real;
    for (int j = 0; j < ec->unknowns; j++)
        seems_real &= fabs(cimag(current(ec)->point[j])) <= end->error[j];
    return seems_real || undefined || (f->squared && !s->rounded);
}

/* Rounded data satisfy an overdetermined system only nearly, and the complex combinations that
 * square it up then move a real root off the real axis by about as much. */
static void clear_rounding(const end_classifier *ec, path_end *end) {
    const int n = ec->unknowns;
    for (int j = 0; j < n; j++)
        if (fabs(cimag(end->value[j])) > VANISHING_ERRORS * (end->error[j] + abs1(ec->doubt[j])))
            return;
    for (int k = 0; k < end->words * n; k++)
        end->value[k] = creal(end->value[k]);
}

static void record_root(end_classifier *ec, path_end *end) {
    path_end_set(ec->arena, end, current(ec));
    if (ec->target->rounded && !end->rejected)
        clear_rounding(ec, end);
    end->condition = 0;
    for (int j = 0; j < ec->unknowns; j++)
        end->condition = fmax(end->condition, ec->sensitivity[j] / ec->weights[j]);
    end->residual = residual_at_level(ec, LEVEL_DOUBLE, end->value);
    if (!end->rejected && !isfinite(end->residual))
        end->residual = residual_at_level(ec, LEVEL_MPC, end->value);
}

/* Whether a part would be printed as zero, other than the imaginary parts of a real root. */
static bool has_vanishing_part(end_classifier *ec, const path_end *end) {
    const double complex *x = current(ec)->point;
    int real_parts = 0, imaginary_parts = 0;
    for (int j = 0; j < ec->unknowns; j++) {
        real_parts += fabs(creal(x[j])) <= end->error[j];
        imaginary_parts += fabs(cimag(x[j])) <= end->error[j];
    }
    return real_parts || (imaginary_parts && imaginary_parts < ec->unknowns);
}

/* Most roots need only the least accuracy. Long numbers in the data can cancel to leave a part that
 * is far smaller than its terms, and a test that seems to vanish is a verdict in the making. */
static void classify_regular(end_classifier *ec, path_end *end) {
    const endgame_options *e = &ec->target->options;
    bool refined = refine_root(ec, end->error, REGULAR_BITS);
    if (refined && has_vanishing_part(ec, end))
        refined = refine_root(ec, end->error, e->regular_bits);
    end->status = PATH_REGULAR;
    if (refined && (apply_tests(ec, end) || end->status == PATH_FAILED)) {
        refined = refine_root(ec, end->error, e->zero_bits);
        end->status = PATH_REGULAR;
        apply_tests(ec, end);
    }
    end->status = refined ? end->status : PATH_FAILED;
    if (end->status == PATH_REGULAR)
        record_root(ec, end);
}

void classify_limit(end_classifier *ec, path_end *end, const path_limit *found) {
    const adaptive_target *s = ec->target;
    int bits = (int)mpc_get_prec(found->point);
    ec->level = level_for_bits(fmax(bits, REGULAR_BITS + REFINE_GUARD_BITS));
    for (int j = 0; j < ec->unknowns; j++)
        mpc_mul_2si(found->point + j, found->point + j, ilogb(s->scales[j]), MPC_RNDNN);
    current(ec)->ops->set_precise(current(ec), found->point);
    weigh(ec);
    if (end->status == PATH_REGULAR ||
        (found->winding_number == 1 && is_regular(ec, found->error))) {
        classify_regular(ec, end);
        return;
    }
    for (int j = 0; j < ec->unknowns; j++) {
        end->error[j] = exp2(found->error) * ec->weights[j] + ERROR_LEAST;
        ec->sensitivity[j] = abs1(current(ec)->point[j]);
    }
    apply_tests(ec, end);
    record_root(ec, end);
}

/* Whether doubles leave an unknown with few digits, or a part that may be zero. The imaginary parts
 * of a real system's real root are known to be. */
static bool in_doubt(end_classifier *ec, const path_end *end) {
    const double complex *x = current(ec)->point;
    bool real = ec->target->real, clear = true;
    for (int j = 0; j < ec->unknowns; j++) {
        const double bound = DOUBT_ERRORS * end->error[j];
        if (!(fabs(creal(x[j])) > bound && bound < DOUBT_SHARE * abs1(x[j])))
            return true;
        real &= fabs(cimag(x[j])) <= end->error[j];
        clear &= fabs(cimag(x[j])) > bound;
    }
    return !real && !clear;
}

static bool classify_in_double(end_classifier *ec, path_end *end) {
    newton *w = current(ec);
    bool converged = false;
    for (int k = 0; k < REFINE_DOUBLE_ITERATIONS && !converged; k++)
        converged = w->ops->iterate(w, NULL, ec->weights, PROBE_TERMS) &&
                    estimate_errors(ec, end->error, 0);
    end->status = PATH_REGULAR;
    if (!converged || in_doubt(ec, end) || apply_tests(ec, end) || end->status != PATH_REGULAR)
        return false;
    record_root(ec, end);
    return true;
}

void classify_root(end_classifier *ec, path_end *end, const double complex *root, bool thorough) {
    ec->level = LEVEL_DOUBLE;
    current(ec)->ops->set(current(ec), root);
    weigh(ec);
    if (!thorough && classify_in_double(ec, end))
        return;
    current(ec)->ops->set(current(ec), root);
    classify_regular(ec, end);
}
