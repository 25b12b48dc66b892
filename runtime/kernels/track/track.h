/* The adaptive tracker. Each lane has its own path, s and step, and takes the next path from a
 * queue when its own ends. All of that is data, so the lanes still run one instruction stream.
 *
 * Every turn is one linear solve, which gives both the Newton correction and the tangent. A lane
 * then takes the point, corrects it again, or goes back and tries a shorter step. The predictor
 * needs no solves of its own: it is the rational function, with one pole shared by all the
 * unknowns, that has the values and tangents of the last two points.
 *
 * The same step control serves every precision. Only the point and s are wide numbers. It
 * serves a team too: each member then has its share of the vectors, and all take the same steps. */
#include "runtime/kernels/track/path_inputs.h"
#include "runtime/kernels/track/patience.h"
#include "runtime/kernels/track/tickets.h"

#ifdef SCOPED
#define path_progress SCOPED(path_progress)
#define predictor SCOPED(predictor)
#define begin_lane SCOPED(begin_lane)
#define trial_s SCOPED(trial_s)
#define shortest_step SCOPED(shortest_step)
#define take_point SCOPED(take_point)
#define next_step SCOPED(next_step)
#define predict SCOPED(predict)
#define adjust_tolerance SCOPED(adjust_tolerance)
#define judge_trial SCOPED(judge_trial)
#define is_idle SCOPED(is_idle)
#define restart SCOPED(restart)
#define advance SCOPED(advance)
#define end_path SCOPED(end_path)
#endif

typedef struct path_progress {
    lane s;           /* of the last point taken */
    lane s_low;       /* its low word, in double-double arithmetic */
    lane back, step;  /* the steps that led to that point, and from it; `back` is 0 at the start */
    lane corrections; /* made to this trial point */
    lane first, last; /* their sizes */
    lane solves;      /* for this path, counting the next */
    lane growth;      /* x grows like s^-growth */
    lane tolerance_factor; /* on `aim` and `accept`, below 1 where Newton's basin is small */
    complex_lane pole;
    mask steady; /* that exponent has settled */
    patience trial;
    lane landmark, landmark_solves; /* s and `solves` when the path last made headway */
} path_progress;

/* With u the distance from the last point, x = point + u tangent + u^2 second + u^2 (u + back)
 * third / (1 + pole (u + back)): Newton's form of the Hermite cubic, with the pole in its last
 * term. */
typedef struct predictor {
    wide_lane *point;
    complex_lane *tangent, *second, *third;
} predictor;

DEVICE void begin_lane(path_progress *p, int l, real s) {
    (void)l;
    LANE(p->s, l) = LANE(p->landmark, l) = s;
    LANE(p->landmark_solves, l) = 0;
    LANE(p->solves, l) = LANE(p->tolerance_factor, l) = 1;
    LANE(p->back, l) = LANE(p->step, l) = LANE(p->corrections, l) = LANE(p->growth, l) = 0;
    LANE(p->s_low, l) = 0;
    LANE(p->steady, l) = 0;
}

#ifdef DOUBLE_DOUBLE
DEVICE wide_lane trial_s(const path_progress *p) {
    const lane_pair zero = wide_constant(0).re;
    const lane_pair s = pair_sum(pair_of(p->s, p->s_low), pair_of(-p->step, zero.low));
    return wide_of(pair_chosen(p->step == p->s, zero, s), zero);
}

/* A target that is far larger than the start makes the path move fastest next to s = 1. */
DEVICE lane shortest_step(const path_progress *p, const track_settings *t) {
    return t->least_step * smaller(p->s, (1 - p->s) - p->s_low);
}
#else
DEVICE wide_lane trial_s(const path_progress *p) {
    return complex_of(p->s - p->step, broadcast(0));
}

DEVICE lane shortest_step(const path_progress *p, const track_settings *t) {
    return t->least_step * p->s;
}
#endif

/* Takes the corrected trial point in the given lanes. Returns the speed there, relative to x. */
DEVICE lane take_point(path_progress *p, const predictor *c, mask taken, const wide_lane *point,
                       const complex_lane *tangent, const lane_scale *scales, int n) {
    const mask begun = p->step > 0;
    const lane inverse_step = choose(begun, reciprocal(p->step), broadcast(0));
    complex_lane cross = complex_of(broadcast(0), broadcast(0));
    lane square = broadcast((real)TINY_SQUARE), speed = broadcast(0), growth = broadcast(0);
    lane common = broadcast(0); /* the rate at which the homogenising coordinate grows */
    EACH (i, n) {
        const complex_lane x = narrowed(point[i]);
        const wide_lane from = choose_wide(begun, c->point[i], point[i]);
        const complex_lane before = choose_number(begun, c->tangent[i], tangent[i]);
        const complex_lane chord = scaled(narrowed(wide_minus(point[i], from)), inverse_step);
        const complex_lane second = scaled(minus(tangent[i], chord), inverse_step);
        const complex_lane third =
            scaled(plus_scaled(second, minus(before, chord), inverse_step), inverse_step);
        const lane weight = rough_reciprocal(abs2(x) + scales[i] * scales[i]);
        const complex_lane weighted = scaled(conjugate(second), weight);
        cross = plus_product(cross, weighted, third);
        square += weighted.re * second.re - weighted.im * second.im;
        speed = larger(speed, abs2(tangent[i]) * weight);
        const lane rate = (tangent[i].re * x.re + tangent[i].im * x.im) * weight;
        growth = larger(growth, rate);
        if (HOMOGENISING && i == n - 1)
            common = rate;
        c->point[i] = choose_wide(taken, point[i], c->point[i]);
        c->tangent[i] = choose_number(taken, tangent[i], c->tangent[i]);
        c->second[i] = choose_number(taken, second, c->second[i]);
        c->third[i] = choose_number(taken, third, c->third[i]);
    }
    lane pooled[] = {cross.re, cross.im, square, speed, growth};
    team_pool(pooled, 3, 5, SECOND_POOL);
    cross = complex_of(pooled[0], pooled[1]);
    square = pooled[2], speed = pooled[3], growth = pooled[4];
    const wide_lane reached = trial_s(p);
    const lane s = narrowed(reached).re;
    growth = (growth - common) * s;
    const mask steady =
        (growth > (real)LEAST_GROWTH) & (absolute(growth - p->growth) < growth / STEADY_PARTS);
    p->steady =
        (taken & (steady | (p->steady & (s < (real)STEADY_S)))) | (unless(taken) & p->steady);
    p->growth = choose(taken & (s > 0), growth, p->growth);
    p->pole = choose_number(taken, scaled(cross, -rough_reciprocal(square)), p->pole);
    p->back = choose(taken, p->step, p->back);
    p->s = choose(taken, s, p->s);
#ifdef DOUBLE_DOUBLE
    p->s_low = choose(taken, reached.re.low, p->s_low);
#endif
    return rough_root(speed);
}

/* The predictor's error goes with the fourth power of the step. The last two steps are made equal,
 * so that the last is not needlessly short. */
DEVICE lane next_step(const path_progress *p, const track_settings *t, mask taken, lane speed) {
    const lane ratio = rough_root(
        rough_root(p->tolerance_factor * t->aim * rough_reciprocal(p->first + (real)TINY)));
    const lane opening = smaller(t->first_step * rough_reciprocal(speed + (real)TINY), p->s);
    const lane longer =
        choose(p->back > 0, p->step * smaller(ratio, broadcast(STEP_MOST_GROWTH)), opening);
    const lane shorter = p->step * larger(smaller(ratio, broadcast((real)STEP_LEAST_CUT)),
                                          broadcast((real)STEP_MOST_CUT));
    const lane step = choose(taken, longer, shorter);
    const mask diverging = (p->growth > (real)FAST_GROWTH) & (p->s < (real)LATE_S);
    const lane even = choose(step * 2 > p->s, p->s / 2, step);
    return choose(diverging, smaller(step, p->s * (real)DIVERGING_STEP_SHARE),
                  choose(step * (real)LAST_STEP_STRETCH > p->s, p->s, even));
}

DEVICE void predict(const path_progress *p, const predictor *c, mask wanted, wide_lane *x, int n) {
    const lane u = p->step, span = u + p->back;
    complex_lane below = complex_of(1 + p->pole.re * span, p->pole.im * span);
    below = choose_number(abs2(below) > (real)LEAST_DENOMINATOR, below,
                          complex_of(broadcast(1), broadcast(0)));
    const complex_lane bend = scaled(conjugate(below), span * rough_reciprocal(abs2(below)));
    EACH (i, n) {
        const complex_lane curved = plus_product(c->second[i], c->third[i], bend);
        const wide_lane guess =
            wide_plus_scaled(c->point[i], plus_scaled(c->tangent[i], curved, u), u);
        x[i] = choose_wide(wanted, guess, x[i]);
    }
}

/* A second correction is about the square of the first over the size of Newton's basin. So it
 * gives an estimate of the basin, and the tolerances are scaled to keep predictions well inside. A
 * step that needs only one correction gives no estimate, and the factor then moves back towards 1.
 */
DEVICE void adjust_tolerance(path_progress *p, const track_settings *t, mask fresh, lane size) {
    const lane basin = p->last * p->last * rough_reciprocal(size * t->aim + (real)TINY_SQUARE);
    const lane from_basin =
        larger(smaller(t->basin_share * basin, p->tolerance_factor * FACTOR_MOST_RISE),
               p->tolerance_factor * (real)FACTOR_MOST_FALL);
    const lane relaxed = choose(size < p->tolerance_factor * t->accept,
                                p->tolerance_factor * (real)FACTOR_RECOVERY, p->tolerance_factor);
    p->tolerance_factor = larger(smaller(choose(fresh, relaxed, from_basin), broadcast(1)),
                                 broadcast(t->least_factor));
}

/* After a correction of this size. `pace` is only for the patient corrector. */
DEVICE trial_verdict judge_trial(path_progress *p, const track_settings *t, lane size, lane pace) {
    trial_verdict v;
    if (IS_PATIENT(t)) {
        v = judge_patiently(&p->trial, t, &p->tolerance_factor, p->corrections, size, pace);
        p->first = p->trial.largest;
        return v;
    }
    const mask fresh = p->corrections == 0;
    adjust_tolerance(p, t, fresh, size);
    const mask converging = (fresh & (size < (real)OVERSHOOT * p->tolerance_factor * t->aim)) |
                            (unless(fresh) & (size < (real)CONTRACTION * p->last));
    v.taken = size < p->tolerance_factor * t->accept;
    v.again = converging & unless(v.taken) & (p->corrections < MOST_CORRECTIONS - 1);
    p->first = choose(fresh, size, p->first);
    p->last = size;
    return v;
}

/* Single precision hands a path on long before it could be, so its kernel leaves this out. */
DEVICE mask is_idle(path_progress *p, const track_settings *t) {
    if (sizeof(real) == sizeof(float) || t->most_idle == 0)
        return p->solves < 0;
    const mask headway = p->landmark - p->s > (real)IDLE_SHARE * smaller(p->s, 1 - p->s);
    p->landmark = choose(headway, p->s, p->landmark);
    p->landmark_solves = choose(headway, p->solves, p->landmark_solves);
    return p->solves - p->landmark_solves > t->most_idle;
}

/* One turn, after the solve. Returns the lanes whose paths are over. */
DEVICE mask advance(path_progress *p, const predictor *c, const track_settings *t, wide_lane *x,
                    const complex_lane *solved, const lane_scale *scales, int n) {
    lane size = broadcast(0), nan_check = broadcast(0), pace = broadcast(0);
    EACH (i, n) {
        const lane weight = rough_reciprocal(abs2(narrowed(x[i])) + scales[i] * scales[i]);
        const lane share = abs2(solved[i]) * weight;
        if (IS_PATIENT(t))
            pace += abs2(solved[n + i]) * weight;
        size = larger(size, share);
        nan_check += share;
        x[i] = wide_minus(x[i], widened(solved[i]));
    }
    lane pooled[] = {pace,
                     choose(nan_check < (real)HUGE_SQUARE, size, broadcast((real)HUGE_SQUARE))};
    team_pool(pooled, 1, 2, FIRST_POOL);
    pace = pooled[0];
    size = choose(pooled[1] < (real)HUGE_SQUARE, rough_root(pooled[1]), broadcast((real)HUGE_SIZE));
    const trial_verdict verdict = judge_trial(p, t, size, pace);
    const mask taken = verdict.taken, again = verdict.again, opening = p->step == 0;
    p->corrections = choose(again, p->corrections + 1, broadcast(0));
    p->solves += 1;
    lane speed = broadcast(0);
    if (any_in_team(taken))
        speed = take_point(p, c, taken, x, solved + n, scales, n);
    const mask lost = opening & unless(taken | again);
    p->step = choose(again, p->step, next_step(p, t, taken, speed));
    predict(p, c, unless(again | lost), x, n);
    const mask going = (p->s > (real)t->least_s) & (again | (p->step > shortest_step(p, t)));
    return unless(going) | lost | (p->solves > t->most_solves) | is_idle(p, t);
}

#ifdef DOUBLE_DOUBLE
/* The predictor holds in one chart only. In another, a lane begins again from its last point. */
DEVICE void restart(path_progress *p, const predictor *c, wide_lane *x, int n, mask wanted) {
    if (!any(wanted))
        return;
    LOOP (i, n)
        x[i] = choose_wide(wanted, c->point[i], x[i]);
    p->step = choose(wanted, broadcast(0), p->step);
}
#endif

DEVICE void end_path(const track_arguments *a, const path_progress *p, const predictor *c, int l,
                     uint32_t path, int stored) {
    const real s = LANE(p->s, l);
    const bool moved = LANE(p->back, l) > 0;
    const bool grew =
        LANE(p->steady, l) && s < (real)STEADY_S && (s > 0 || LANE(p->back, l) < (real)STEADY_S);
    if (moved)
        EACH (i, SHARE_OF(stored)) {
            const complex_lane end = affine_unknown(c->point, i, stored + HOMOGENISING);
            if (IS_UNKNOWN(i, stored))
                store_lane(a->ends + (uint64_t)path * stored + own_unknown(i, stored), &end, l, 1);
        }
    if (team_member() > 0)
        return;
    const bool midway =
        s > (real)MIDWAY_MARGIN && (s < 1 - (real)MIDWAY_MARGIN || a->route != ROUTE_LINE);
    a->states[path] =
        (uint8_t)(midway ? TRACK_STUCK_MIDWAY
                         : (s == 0 ? TRACK_ARRIVED : TRACK_STUCK) + (grew ? TRACK_GREW : 0));
    /* A path that misses the corner begins the second leg at no root, and sticks at once. */
    if (a->route == ROUTE_FIRST_LEG)
        a->reached[path] = s == 0 ? 1 : NEVER_MOVED;
    if (s != 0 && (a->hands_on & (midway ? HAND_ON_MIDWAY : HAND_ON_AT_ENDS))) {
        a->reached[path] = moved ? (float)s : NEVER_MOVED;
        a->stuck[atomic_increment(&a->counters->listed)] = path;
    }
}

DEVICE void track(const kernel_model *m, const track_arguments *a, uint64_t item) {
    (void)item;
    const int n = OWN_UNKNOWNS, stored = SHAPE(UNKNOWNS) - HOMOGENISING;
    wide_lane x[ROOM(UNKNOWNS)], point[ROOM(UNKNOWNS)], wide[INPUT_WIDE_NUMBERS];
    complex_lane solved[2 * ROOM(UNKNOWNS)], kept[3 * ROOM(UNKNOWNS)], copy[INPUT_COPIES];
    lane_scale scales[ROOM(UNKNOWNS)];
    const lane zero = broadcast(0);
    const predictor c = {point, kept, kept + n, kept + 2 * n};
    path_inputs inputs = {scales, copy, copy, wide};
    path_progress p = {zero,
                       zero,
                       zero,
                       zero,
                       zero,
                       zero,
                       zero,
                       zero,
                       zero,
                       zero,
                       {zero, zero},
                       zero != zero,
                       {zero, zero, zero, zero},
                       zero,
                       zero};
    EACH (i, n) {
        x[i] = c.point[i] = widened(p.pole);
        c.tangent[i] = c.second[i] = c.third[i] = p.pole;
    }
    inputs_open(m, &inputs, a);
    uint32_t paths[LANES] = {0}, tickets[LANES] = {0};
    ticket_roll roll = {0, 0};
    uint64_t solves = 0;
    mask busy = zero != zero, over = zero == zero;
    for (;;) {
        const bool refill = any_in_warp(over);
        if (refill)
            draw_tickets(tickets, over, &roll, &a->counters->drawn, a->list.count);
        for (int l = 0; refill && l < LANES; l++) {
            if (!LANE(over, l))
                continue;
            if (LANE(busy, l)) {
                solves += (uint32_t)LANE(p.solves, l) - 1;
                end_path(a, &p, &c, l, paths[l], stored);
            }
            const uint32_t ticket = tickets[l];
            LANE(busy, l) = ticket < a->list.count ? LANE(over, l) : 0;
            if (!LANE(busy, l))
                continue;
            const uint32_t path = paths[l] = a->list.numbers ? a->list.numbers[ticket] : ticket;
            const uint32_t instance = path / a->list.paths, root = path - instance * a->list.paths;
            const real s = a->resuming ? a->reached[path] : NEVER_MOVED;
            begin_lane(&p, l, s < NEVER_MOVED ? s : 1);
            inputs_load(m, &inputs, a, l, instance, x,
                        s < NEVER_MOVED ? a->ends + (uint64_t)path * stored
                                        : a->start_roots + (uint64_t)root * stored);
        }
        if (refill && !any_in_warp(busy))
            break;
        if (refill)
            inputs_loaded(m, &inputs, a);
        inputs_solve(m, &inputs, a, solved, x, trial_s(&p));
        over = advance(&p, &c, &a->settings, x, solved, scales, n) & busy;
#ifdef DOUBLE_DOUBLE
        const mask between_steps = busy & unless(over) & (p.corrections == 0);
        restart(&p, &c, x, n,
                chart_change(inputs_chart(m, &inputs), between_steps, c.point, a->scales, n));
#endif
    }
    if (team_member() == 0)
        atomic_add_wide(&a->counters->solves, solves);
}

KERNEL(track)
