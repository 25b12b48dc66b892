/* Follows a regular root along rows of parameters, joined by straight *legs*.
 *
 * The tracker may jump between paths, since a jump shows when all their ends are compared. One root
 * has no such check. But two branches can only come close where the Jacobian is nearly singular, so
 * each step here is so short that the Jacobian changes little: by its rate at the step's start, at
 * the predicted point, and at each corrected one. Steps therefore shrink geometrically towards a
 * fold, and stop at it. */
#include "runtime/kernels/track/local_arguments.h"
#include "runtime/kernels/track/local_point.h"

#ifdef SCOPED
#define follower SCOPED(follower)
#define update_answers SCOPED(update_answers)
#define is_smooth SCOPED(is_smooth)
#define try_step SCOPED(try_step)
#define longest_step SCOPED(longest_step)
#define moves_within SCOPED(moves_within)
#define is_imminent SCOPED(is_imminent)
#define growth_of SCOPED(growth_of)
#define explain_stop SCOPED(explain_stop)
#define follow_leg SCOPED(follow_leg)
#define write_row SCOPED(write_row)
#define begin_following SCOPED(begin_following)
#endif

typedef struct follower {
    local_point here, trial;
    complex_lane *answers; /* [ANSWERS], of `here` */
    const complex_double *from, *to;
    /* The shares of the leg that are behind and ahead. The smaller one has all its digits. */
    double behind, ahead;
    stop_record stop;
    double *landing; /* its row of `landings`, or NULL */
} follower;

ROUTINE void update_answers(const kernel_model *m, const follower *f) {
    (void)m;
    complex_lane before[ROOM(ANSWERS)];
    SPAN (i, 0, SHAPE(ANSWERS))
        before[i] = f->answers[i];
    RUN(answers, f->answers, f->here.x, before, 0);
}

DEVICE bool is_smooth(const follower *f, double step, int n) {
    const complex_lane *x = f->here.x, *y = f->trial.x;
    bool smooth = true;
    SPAN (i, 0, n) {
        const complex_lane defect =
            plus_scaled(minus(y[i], x[i]), plus(x[n + i], y[n + i]), -step / 2);
        smooth &= abs1(defect) <= FOLLOW_MOST_DEFECT * step * (abs1(x[n + i]) + abs1(y[n + i])) +
                                      2 * (f->here.radii[i] + f->trial.radii[i]);
    }
    return smooth;
}

DEVICE bool try_step(const kernel_model *m, follower *f, double step) {
    const int n = SHAPE(UNKNOWNS), count = SHAPE(PARAMETERS);
    const bool early = f->behind + step < 0.5;
    const double behind = early ? f->behind + step : 1 - (f->ahead - step);
    const double ahead = early ? 1 - behind : f->ahead - step;
    SPAN (k, 0, count) {
        const complex_lane velocity = f->trial.p[count + k] = f->here.p[count + k];
        f->trial.p[k] = early ? plus_scaled(f->from[k], velocity, behind)
                              : plus_scaled(f->to[k], velocity, -ahead);
    }
    SPAN (i, 0, n)
        f->trial.x[i] = plus_scaled(f->here.x[i], f->here.x[n + i], step);
    f->stop.steps++;
    if (!correct_point(m, &f->trial, f->here.inverse, false, FOLLOW_MOST_CHANGE) ||
        !is_smooth(f, step, n))
        return false;
    const local_point left = f->here;
    f->here = f->trial;
    f->trial = left;
    f->behind = behind;
    f->ahead = ahead;
    update_answers(m, f);
    return true;
}

/* Shortens a step to what the rates at its start allow. */
DEVICE double longest_step(const kernel_model *m, const follower *f, double step) {
    complex_lane change[ROOM(UNKNOWNS) * ROOM(UNKNOWNS)];
    const jacobian_rates rates = bend_along(m, change, f->here.x, f->here.p, f->here.inverse);
    const double fastest = larger(rates.pace, rates.change);
    step = fastest * step > FOLLOW_AIM ? FOLLOW_AIM / fastest : step;
    while (step > FOLLOW_LEAST_STEP && !is_change_below(m, change, FOLLOW_MOST_CHANGE / step))
        step *= FOLLOW_CUT;
    return step;
}

/* Whether a step moves no parameter by over a share of its size. */
DEVICE bool moves_within(const complex_lane *p, double step, double share, int count) {
    bool within = true;
    SPAN (k, 0, count)
        within &= step * abs1(p[count + k]) <= share * abs1(p[k]);
    return within;
}

/* Whether something that goes at this rate is over within a sliver of the leg or the parameters. */
DEVICE bool is_imminent(const follower *f, double rate, int count) {
    return rate * FOLLOW_FOLD_SHARE >= 1 ||
           (rate > 0 && moves_within(f->here.p, 1 / rate, FOLLOW_FOLD_SHARE, count));
}

/* The fastest relative growth of an unknown. That of one which is all rounding error means nothing,
 * unless it is the largest. */
DEVICE double growth_of(const local_point *at, int n) {
    double largest = 0, growth = 0;
    SPAN (i, 0, n)
        largest = larger(abs1(at->x[i]), largest);
    SPAN (i, 0, n)
        if (abs1(at->x[i]) > at->radii[i] || abs1(at->x[i]) == largest)
            growth = larger(times(at->x[n + i], wide_range_inverse(at->x[i])).re, growth);
    return growth;
}

/* At a distance d from a fold, the root's distance and the determinant both go with the square root
 * of d. One step of Newton's method on the determinant therefore lands on the fold. It also undoes
 * the root's rounding error, provided that the Jacobian is that of the very point. */
DEVICE void explain_stop(const kernel_model *m, follower *f, complex_lane *linear) {
    const int n = SHAPE(UNKNOWNS), count = SHAPE(PARAMETERS);
    const local_point *at = &f->here;
    complex_lane change[ROOM(UNKNOWNS) * ROOM(UNKNOWNS)];
    f->stop.ending = ENDING_LOST;
    f->stop.share = f->behind;
    linearise(m, linear, at);
    SPAN (k, 0, n * n)
        at->inverse[k] = linear[k];
    if (!invert_matrix(m, at->inverse, at->x))
        return;
    set_tangent(at, linear, n);
    const jacobian_rates rates = bend_along(m, change, at->x, at->p, at->inverse);
    const double growth = growth_of(at, n);
    if (is_imminent(f, growth, count) &&
        growth > FOLLOW_LEAST_GROWTH * larger(rates.pace, rates.change)) {
        f->stop.ending = ENDING_ESCAPED;
        return;
    }
    const bool singular =
        is_imminent(f, rates.change, count) ||
        !is_clear_of_rounding(m, at, linear + n * n + 2 * n, change, FOLLOW_FOLD_CHANGE);
    if (!(singular && rates.log_size < 0 && rates.change > FOLLOW_FOLD_PACES * rates.pace))
        return;
    f->stop.ending = ENDING_FOLD;
    f->stop.share = smaller(f->behind - 0.5 / rates.log_size, 1);
    SPAN (i, 0, SHAPE(ANSWERS))
        linear[i] = f->answers[i];
    SPAN (i, 0, n)
        at->x[i] = plus_scaled(at->x[i], at->x[n + i], -1 / rates.log_size);
    update_answers(m, f);
    if (!f->landing)
        return;
    f->landing[0] = -0.5 / rates.log_size;
    SPAN (i, 0, SHAPE(ANSWERS))
        f->landing[1 + i] = abs1(minus(f->answers[i], linear[i]));
}

/* Returns false, and says why in `stop`, if the root does not arrive. */
DEVICE bool follow_leg(const kernel_model *m, follower *f) {
    const int count = SHAPE(PARAMETERS);
    complex_lane linear[ROOM(UNKNOWNS) * (ROOM(UNKNOWNS) + 3)];
    SPAN (k, 0, count)
        f->here.p[count + k] = minus(f->to[k], f->from[k]);
    if (moves_within(f->here.p, 1, 0, count))
        return true;
    linearise(m, linear, &f->here);
    set_tangent(&f->here, linear, SHAPE(UNKNOWNS));
    f->behind = 0;
    f->ahead = 1;
    double step = moves_within(f->here.p, 1, FOLLOW_SHORT_LEG, count) ? 1 : FOLLOW_FIRST_SHARE;
    bool moved = true;
    LOOP (tries, FOLLOW_MOST_STEPS) {
        if (moved)
            step = longest_step(m, f, smaller(step, f->ahead));
        const double least = FOLLOW_LEAST_SHARE * smaller(f->behind, f->ahead) + FOLLOW_LEAST_STEP;
        if (step < f->ahead &&
            (step <= least || moves_within(f->here.p, step, FOLLOW_ROUNDOFF, count)))
            break;
        moved = try_step(m, f, step);
        if (f->ahead == 0)
            return true;
        step *= moved ? FOLLOW_GROWTH : FOLLOW_CUT;
    }
    explain_stop(m, f, linear);
    return false;
}

/* Returns false if the point is no root of the equations as written. */
DEVICE bool write_row(const kernel_model *m, const follower *f, root_record *root,
                      complex_double *values) {
    (void)m;
    const int n = SHAPE(UNKNOWNS);
    complex_lane x[ROOM(UNKNOWNS)], checks[2 * ROOM(CHECKS) + 2];
    double reals[ROOM(UNKNOWNS) + 1];
    bool is_real = true;
    SPAN (i, 0, n) {
        x[i] = abs1(f->here.x[i]) <= f->here.radii[i] ? complex_of(0, 0) : f->here.x[i];
        is_real &= absolute(x[i].im) <= f->here.radii[i];
        reals[i] = 0;
    }
    reals[n] = 0;
    RUN(checks, checks, x, f->here.p, reals);
    is_real &= checks[2 * SHAPE(CHECKS)].re == 0;
    double residual = 0;
    SPAN (i, 0, SHAPE(CHECKS)) {
        const double value = abs1(checks[2 * i]);
        const double share = value == 0 ? 0 : value / checks[2 * i + 1].re;
        residual = larger(has_finite_bits(share) ? share : 1, residual);
    }
    const root_record found = {residual, 1, KIND_REGULAR, is_real, {0, 0}};
    *root = found;
    SPAN (i, 0, SHAPE(ANSWERS)) {
        const complex_lane z = SHAPE(ANSWERS) < n ? f->answers[i] : x[i];
        values[i] = complex_of(z.re + 0, is_real ? 0 : z.im + 0);
    }
    return !SHAPE(MIXED) || residual <= MOST_RESIDUAL;
}

DEVICE bool begin_following(const kernel_model *m, follower *f, const complex_double *answers,
                            const complex_double *parameters) {
    SPAN (i, 0, SHAPE(ANSWERS))
        f->answers[i] = answers[i];
    RUN(lift, f->here.x, f->answers, 0, 0);
    SPAN (k, 0, SHAPE(PARAMETERS)) {
        f->here.p[k] = parameters[k];
        f->here.p[SHAPE(PARAMETERS) + k] = complex_of(0, 0);
    }
    if (!correct_point(m, &f->here, f->trial.inverse, true, FOLLOW_MOST_START_CHANGE))
        return false;
    update_answers(m, f);
    return true;
}

DEVICE void follow(const kernel_model *m, const follow_arguments *a, uint64_t item) {
    const uint64_t n = SHAPE(UNKNOWNS), count = SHAPE(PARAMETERS), width = SHAPE(ANSWERS);
    complex_lane x[4 * ROOM(UNKNOWNS)], p[4 * ROOM(PARAMETERS)], answers[ROOM(ANSWERS)];
    complex_lane inverses[2 * ROOM(UNKNOWNS) * ROOM(UNKNOWNS)];
    double radii[2 * ROOM(UNKNOWNS)];
    const complex_double *path = a->paths + item * a->rows * count;
    root_record *roots = a->roots + item * a->rows;
    complex_double *values = a->values + item * a->rows * width;
    follower f = {{x, p, inverses, radii},
                  {x + 2 * n, p + 2 * count, inverses + n * n, radii + n},
                  answers,
                  path,
                  path,
                  0,
                  1,
                  {0, 0, 0, ENDING_ARRIVED, 0},
                  a->landings ? a->landings + item * (1 + width) : 0};
    const uint64_t known = a->first ? a->first - 1 : 0;
    if (a->first)
        f.stop = a->stops[item];
    const bool going = f.stop.ending == ENDING_ARRIVED;
    if (going &&
        !begin_following(m, &f, a->first ? values + known * width : a->starts + item * width,
                         path + known * count))
        f.stop.ending = a->first ? ENDING_LOST : ENDING_NO_ROOT;
    for (uint64_t row = a->first; row < a->end; row++) {
        f.from = path + (row ? row - 1 : 0) * count;
        f.to = path + row * count;
        if (f.stop.ending == ENDING_ARRIVED && follow_leg(m, &f) &&
            !write_row(m, &f, roots + row, values + row * width)) {
            f.stop.ending = row ? ENDING_LOST : ENDING_NO_ROOT;
            f.stop.share = row > 0;
        }
        if (f.stop.ending == ENDING_ARRIVED) {
            f.stop.rows = row + 1;
            continue;
        }
        const root_record none = {0, 0, KIND_NONE, 0, {0, 0}};
        roots[row] = none;
        SPAN (i, 0, SHAPE(ANSWERS))
            values[row * width + i] = not_a_number();
    }
    a->stops[item] = f.stop;
    const bool was_real = f.stop.rows && roots[f.stop.rows - 1].is_real;
    bool stays_real = was_real;
    for (uint64_t k = 0; k < count && f.stop.rows < a->rows; k++)
        stays_real &= path[f.stop.rows * count + k].im == 0;
    for (uint64_t i = 0; going && a->stop_values && i < width; i++)
        a->stop_values[item * width + i] =
            complex_of(answers[i].re, stays_real ? 0 : answers[i].im);
}

KERNEL(follow)
