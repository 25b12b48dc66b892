/* Finishes in double-double arithmetic the ends that `polish` could not settle.
 *
 * Newton's method runs until each correction is at the level of its own rounding error. The point
 * is then pushed off by many times that error, along the direction in which the error lies. Next to
 * a simple root one step of Newton's method undoes the push. Next to a multiple root or a cluster
 * it undoes half at most, because the Jacobian has changed. */
#include "runtime/kernels/track/lane_paths.h"
#include "runtime/kernels/track/linear.h"
#include "runtime/kernels/track/wide_parameters.h"

#ifdef SCOPED
#define refinement_state SCOPED(refinement_state)
#define end_accuracy SCOPED(end_accuracy)
#define newton_step SCOPED(newton_step)
#define own_rounding SCOPED(own_rounding)
#define converge SCOPED(converge)
#define returns_from_push SCOPED(returns_from_push)
#define stated_error SCOPED(stated_error)
#define long_push SCOPED(long_push)
#define clear_zeros SCOPED(clear_zeros)
#define gained_zero SCOPED(gained_zero)
#define parameter_effect SCOPED(parameter_effect)
#endif

typedef struct refinement_state {
    const kernel_model *m;
    const double *scales;
    int n;
    wide_lane *x, *parameters;
    lane *floors;         /* of each unknown: far below any size that is told from zero */
    complex_lane *solved; /* the correction, then the effect of one unit of roundoff */
    complex_lane *noise;  /* the rounding error of each unknown */
} refinement_state;

ROUTINE void newton_step(const refinement_state *r, const wide_lane *x) {
    solve_linear(r->m, r->solved, x, r->parameters, r->floors, r->floors);
}

/* The error that an unknown has whatever the equations do. */
DEVICE lane own_rounding(const refinement_state *r, int i) {
    return WIDE_ROUNDOFF * abs1(narrowed(r->x[i])) + r->floors[i];
}

/* Returns the lanes that settled. The first correction may be up to `reach`. */
DEVICE mask converge(const refinement_state *r, lane reach) {
    const int n = r->n;
    mask busy = reach > 0, settled = reach < 0;
    lane limit = reach;
    for (int iteration = 0; iteration < REFINE_ITERATIONS && any(busy); iteration++) {
        newton_step(r, r->x);
        lane change = broadcast(0);
        LOOP (i, n) {
            const lane size = abs1(narrowed(r->x[i])), step = abs1(r->solved[i]);
            r->noise[i] = choose_number(busy, scaled(r->solved[n + i], broadcast(WIDE_ROUNDOFF)),
                                        r->noise[i]);
            const mask small =
                step <= NOISE_MARGIN * abs1(r->noise[i]) + WIDE_SETTLED_STEP * size + r->floors[i];
            change += choose(small, broadcast(0), step / (size + r->scales[i]));
            r->x[i] = choose_wide(busy, wide_minus(r->x[i], widened(r->solved[i])), r->x[i]);
        }
        settled |= busy & (change == 0);
        busy &= (change > 0) & (change < limit);
        /* Rounding an ill-conditioned end to double precision can make the second step the longer.
         */
        limit = iteration ? CONTRACTION * change : reach;
    }
    return settled;
}

/* Pushes by so many times the rounding error. The step back counts only to within its own rounding
 * error, which is large on a curve that rounding has broken up. `pushed` is room for a point. */
DEVICE mask returns_from_push(const refinement_state *r, wide_lane *pushed, lane factor) {
    LOOP (i, r->n) {
        const complex_lane noise = r->noise[i];
        const lane own = choose(noise.re < 0, -own_rounding(r, i), own_rounding(r, i));
        pushed[i] = wide_plus_scaled(r->x[i], complex_of(noise.re + own, noise.im), factor);
    }
    newton_step(r, pushed);
    mask back = broadcast(0) == 0;
    LOOP (i, r->n) {
        const complex_lane push = narrowed(wide_minus(pushed[i], r->x[i]));
        const lane miss =
            abs1(minus(r->solved[i], push)) + WIDE_ROUNDOFF * abs1(r->solved[r->n + i]);
        back &= PUSH_PARTS * miss < abs1(push);
    }
    return back;
}

/* The factor that makes a push as long as SEPARATING_PUSH. */
DEVICE lane long_push(const refinement_state *r) {
    lane worst = broadcast(0);
    LOOP (i, r->n)
        worst = larger((abs1(r->noise[i]) + own_rounding(r, i)) /
                           (abs1(narrowed(r->x[i])) + r->scales[i]),
                       worst);
    return larger(SEPARATING_PUSH / worst, broadcast(PUSH_ERRORS));
}

typedef struct end_accuracy {
    lane error;  /* relative to |x| + scale, with the rounding to double precision */
    mask enough; /* each unknown is zero, or has the digits of a regular end */
    mask sharp;  /* rounding to double precision is the larger part of each unknown's error */
    mask tiny;   /* an unknown is so far below its scale that `error` says little of it */
    mask own;    /* each unknown is within OWN_SIZE_ERROR */
    lane least;  /* the least share of its scale that an unknown has, unless it is zero */
} end_accuracy;

/* Makes zero of each unknown that is zero within its error. */
DEVICE end_accuracy clear_zeros(const refinement_state *r) {
    const lane nothing = broadcast(0);
    end_accuracy e = {broadcast(DOUBLE_ROUNDOFF),
                      nothing == 0,
                      nothing == 0,
                      nothing != 0,
                      nothing == 0,
                      broadcast(1)};
    LOOP (i, r->n) {
        const lane size = abs1(narrowed(r->x[i])), scale = broadcast(r->scales[i]);
        const lane radius = NOISE_MARGIN * (abs1(r->noise[i]) + own_rounding(r, i));
        const mask zero = size <= radius;
        const mask sharp = radius < DOUBLE_ROUNDOFF / 4 * choose(zero, scale, size);
        e.error = larger((radius + DOUBLE_ROUNDOFF * size) / (size + scale), e.error);
        e.enough &= sharp | (radius < REGULAR_ERROR * size);
        e.sharp &= sharp;
        e.own &= radius < OWN_SIZE_ERROR / 2 * choose(zero, scale, size);
        e.least = choose(zero, e.least, smaller(size / scale, e.least));
        e.tiny |= unless(zero) & (size < TINY_UNKNOWN_SHARE * scale);
        r->x[i] = choose_wide(zero, wide_constant(0), r->x[i]);
    }
    return e;
}

/* As chunk_roots.h describes it. `apart` lanes have no other root within SEPARATING_PUSH. */
DEVICE lane stated_error(const parameter_source *source, end_accuracy e, mask apart, lane effect) {
    const mask counted = effect > (source->derived   ? -1.0
                                   : source->guarded ? NEGLIGIBLE_EFFECT
                                                     : 1.0);
    const lane error = choose(counted, e.error + effect, e.error);
    const lane plain = choose(apart, error, larger(error, broadcast(CROWDED_ERROR)));
    const mask drowned = plain > REGULAR_ERROR * e.least;
    return choose(e.sharp & unless(counted) & (e.tiny | unless(apart)), broadcast(ROUNDING_ONLY),
                  choose(e.own & unless(counted) & drowned, broadcast(OWN_SIZE_ERROR), plain));
}

/* How far the root moves, relative to |x| + scale, when each parameter changes by its own share in
 * `roundoffs`. The phases of those changes go round the circle in irrational steps. */
DEVICE lane parameter_effect(const refinement_state *r, const lane *roundoffs, int count) {
    const complex_lane turn = complex_of(broadcast(-0.6), broadcast(0.8));
    complex_lane phase = turn;
    LOOP (k, count) {
        const wide_lane p = r->parameters[k];
        r->parameters[k] = wide_plus_scaled(p, times(narrowed(p), phase), roundoffs[k]);
        phase = times(phase, turn);
    }
    newton_step(r, r->x);
    lane effect = broadcast(0);
    LOOP (i, r->n)
        effect += abs1(r->solved[i]) / (abs1(narrowed(r->x[i])) + r->scales[i]);
    return effect;
}

DEVICE mask gained_zero(const refinement_state *r, const refine_arguments *a, uint64_t item) {
    lane count = broadcast(0);
    EACH_LANE (l) {
        const uint64_t root = path_in_lane(&a->list, item, l) % a->list.paths;
        LOOP (i, r->n)
            LANE(count, l) += LANE(abs1(narrowed(r->x[i])), l) == 0 &&
                              !starts_at_zero(a->start_roots[root * r->n + i], r->scales[i]);
    }
    return count > 0;
}

DEVICE void refine(const kernel_model *m, const refine_arguments *a, uint64_t item) {
    const int n = SHAPE(UNKNOWNS), count = SHAPE(PARAMETERS);
    complex_lane end[ROOM(UNKNOWNS)], words[2 * ROOM(PARAMETERS)], solved[3 * ROOM(UNKNOWNS)];
    wide_lane x[ROOM(UNKNOWNS)], pushed[ROOM(UNKNOWNS)], parameters[ROOM(PARAMETERS)], key;
    lane floors[ROOM(UNKNOWNS)], scales[ROOM(UNKNOWNS)], roundoffs[ROOM(PARAMETERS)];
    lane state = broadcast(0), effect = broadcast(0);
    const refinement_state r = {m, a->scales, n, x, parameters, floors, solved, solved + 2 * n};
    EACH_LANE (l) {
        const uint32_t path = path_in_lane(&a->list, item, l);
        load_lane(end, l, a->ends + (uint64_t)path * n, n);
        load_parameters(words, l, &a->parameters, path / a->list.paths, count);
        LANE(state, l) = a->states[path];
    }
    LOOP (i, n) {
        x[i] = widened(end[i]);
        scales[i] = broadcast(a->scales[i]);
        floors[i] = FLOOR_SHARE * scales[i];
        r.noise[i] = complex_of(broadcast(0), broadcast(0));
    }
    mask any_rounded = state < 0;
    LOOP (k, count) {
        mask rounded = state < 0;
        parameters[k] = widen_parameter(&a->parameters, words, k, count, &rounded);
        roundoffs[k] = choose(rounded, broadcast(PARAMETER_ROUNDOFF), broadcast(0));
        any_rounded |= rounded;
    }
    const mask settled =
        converge(&r, choose(has_arrived(state), broadcast(1), broadcast(STUCK_REACH)));
    const mask apart = settled & returns_from_push(&r, pushed, long_push(&r));
    mask regular = apart;
    if (any(settled & unless(apart)))
        regular |= settled & returns_from_push(&r, pushed, broadcast(PUSH_ERRORS));
    const end_accuracy accuracy = clear_zeros(&r);
    regular &= accuracy.enough;
    if (a->start_roots)
        regular &= unless(gained_zero(&r, a, item));
    RUN(key, &key, x, parameters, scales);
    if (any(regular & any_rounded))
        effect = choose(any_rounded, parameter_effect(&r, roundoffs, count), effect);
    const complex_lane short_key = narrowed(key);
    regular &= (effect < MOST_PARAMETER_EFFECT) & (abs1(short_key) < HUGE_SQUARE);
#ifdef __FAST_MATH__
    regular = state < 0; /* the compiler has simplified the low words away */
#endif
    const lane error = choose(
        regular, stated_error(&a->parameters, accuracy, a->mixed ? state < 0 : apart, effect),
        choose(settled, broadcast(REFUSED_ERROR), broadcast(1)));
    const lane status = end_status(regular, state);
    LOOP (i, n)
        end[i] = choose_number(regular, narrowed(x[i]), end[i]);
    EACH_LANE (l) {
        const uint32_t path = path_in_lane(&a->list, item, l);
        store_lane(a->ends + (uint64_t)path * n, end, l, n);
        store_lane(a->keys + path, &short_key, l, 1);
        a->errors[path] = (float)LANE(error, l);
        a->states[path] = (uint8_t)LANE(status, l);
    }
}

KERNEL(refine)
