/* Krawczyk's test at each point as it is given, in lanes. runtime/certify/krawczyk.h has the
 * argument. Here each unknown's unit is its 1-norm, and all the discs have one radius in those
 * units. The kernel answers only where every question is settled, and leaves the rest to Arb. */
#include "runtime/kernels/certify/invert.h"
#include "runtime/kernels/certify/run_balls.h"

/* These decide only whether a proof is found. The first radius suits a point with 12 digits, and
 * the second is so many times the point's Newton step. */
#define FIRST_RADIUS 0x1p-38
#define RADIUS_STEPS 8
/* Joints are worked out only from a root that is enclosed as closely as this. */
#define PLACES_RADIUS 0x1p-44

/* With units between this and its inverse, what underflow loses is still negligible in them. */
#define LEAST_UNIT 0x1p-200
/* A disc of radius r lies in a ball of this many times r, in the 1-norm. */
#define DISC_TO_BALL 1.5

typedef struct lane_test {
    const prove_arguments *given;
    int n;
    fixed_balls fixed;
    wide_ball *slots, *x;
    narrow_ball *values, *outputs;
    complex_lane *point, *row, *matrix; /* c, a row of 1 - Y J, and Y */
    lane *units, *sizes, *widths; /* the last two: J's moduli and radii, summed along each row */
    lane *swaps;
    narrow_ball *steps; /* Y F */
} lane_test;

DEVICE int row_start(const prove_arguments *a, int row) {
    return row ? a->row_ends[row - 1] : 0;
}

/* Evaluates J over the discs, and takes for Y the inverse of its centre. */
DEVICE void enclose_jacobian(const lane_test *t, lane radius) {
    const prove_arguments *a = t->given;
    const int n = t->n;
    LOOP (i, n)
        t->x[i] = ball_of(widened(t->point[i]), DISC_TO_BALL * radius * t->units[i]);
    run_balls(a->jacobian, t->slots, t->outputs, t->x, &t->fixed);
    LOOP (k, n * n)
        t->matrix[k] = complex_of(broadcast(0), broadcast(0));
    LOOP (i, n) {
        t->sizes[i] = t->widths[i] = broadcast(BALL_LEAST);
        SPAN (e, row_start(a, i), a->row_ends[i]) {
            t->sizes[i] += abs1(t->outputs[e].centre) * t->units[a->columns[e]];
            t->widths[i] += t->outputs[e].radius * t->units[a->columns[e]];
        }
        const lane weight = 1 / t->sizes[i];
        SPAN (e, row_start(a, i), a->row_ends[i])
            t->matrix[i * n + a->columns[e]] =
                scaled(t->outputs[e].centre, weight * t->units[a->columns[e]]);
    }
    invert(t->matrix, t->swaps, n);
    LOOP (k, n) {
        const lane weight = 1 / t->sizes[k];
        LOOP (i, n)
            t->matrix[i * n + k] = scaled(t->matrix[i * n + k], weight * t->units[i]);
    }
}

/* Encloses entry i of Y F, and returns a bound on the sum of row i of 1 - Y J. A part of 1 - (a sum
 * of n complex products) has 2 n + 1 real terms, which bounds its rounding in any order. */
DEVICE lane bound_row(const lane_test *t, int i) {
    const prove_arguments *a = t->given;
    const real rounding = (2 * t->n + 2) * 0x1p-52;
    complex_lane step = complex_of(broadcast(0), broadcast(0));
    lane error = broadcast(0), sum = rounding * t->units[i];
    LOOP (j, t->n)
        t->row[j] = complex_of(broadcast(j == i), broadcast(0));
    LOOP (k, t->n) {
        const complex_lane y = t->matrix[i * t->n + k];
        step = plus_product(step, y, t->values[k].centre);
        error += abs1(y) * (t->values[k].radius + rounding * abs1(t->values[k].centre));
        sum += abs1(y) * (t->widths[k] + rounding * t->sizes[k]);
        SPAN (e, row_start(a, k), a->row_ends[k])
            t->row[a->columns[e]] = minus_product(t->row[a->columns[e]], y, t->outputs[e].centre);
    }
    LOOP (j, t->n)
        sum += abs1(t->row[j]) * t->units[j];
    t->steps[i].centre = step;
    t->steps[i].radius = rounded_up(error);
    return rounded_up(sum) / t->units[i] * BALL_ROUND_UP;
}

typedef struct lane_bounds {
    lane step, factor; /* b and t */
    mask passes;
} lane_bounds;

DEVICE lane_bounds test_with(const lane_test *t, lane radius) {
    enclose_jacobian(t, radius);
    lane_bounds b = {broadcast(0), broadcast(0), radius > 0};
    LOOP (i, t->n) {
        const lane factor = bound_row(t, i);
        const lane step =
            rounded_up(abs1(t->steps[i].centre) + t->steps[i].radius) / t->units[i] * BALL_ROUND_UP;
        b.passes &= (factor <= 0.5) & (step <= 0.25 * radius);
        b.step = larger(step, b.step);
        b.factor = larger(factor, b.factor);
    }
    return b;
}

/* Puts balls that hold the root in `x`. It is within 2 b t of g(c). Returns the largest of their
 * radii, and gives how far the root may be from the point, both in the units. */
DEVICE lane enclose_root(const lane_test *t, lane_bounds b, lane *reach) {
    const lane rest = rounded_up(2 * DISC_TO_BALL * b.step * b.factor);
    lane widest = broadcast(0);
    LOOP (i, t->n) {
        const wide_ball step =
            ball_of(widened(t->steps[i].centre), t->steps[i].radius + rest * t->units[i]);
        t->x[i] = ball_plus(ball_of(widened(t->point[i]), broadcast(0)), ball_negated(step));
        widest = larger(t->x[i].radius / t->units[i], widest);
    }
    *reach = rounded_up(b.step + rest);
    return widest;
}

/* The outputs from `first` up to `end`. */
DEVICE mask some_is_not_zero(const lane_test *t, int first, int end) {
    mask found = broadcast(0) > 0;
    SPAN (k, first, end)
        found |= excludes_zero(t->outputs[k]);
    return found;
}

/* Whether the root is shown to be no pole, and not excluded. */
DEVICE mask is_admitted(const lane_test *t) {
    const prove_arguments *a = t->given;
    run_balls(a->guards, t->slots, t->outputs, t->x, &t->fixed);
    mask admitted = broadcast(1) > 0;
    LOOP (k, a->guard_count)
        admitted &= some_is_not_zero(t, k ? a->guard_ends[k - 1] : 0, a->guard_ends[k]);
    return admitted;
}

/* Whether the root's mirror image lies in the discs too. */
DEVICE mask holds_image(const lane_test *t, lane radius) {
    mask holds = radius > 0;
    LOOP (i, t->n) {
        const wide_ball gap =
            ball_plus(ball_conjugate(t->x[t->given->twins[i]]),
                      ball_of(wide_scaled(widened(t->point[i]), -1), broadcast(0)));
        holds &= ball_reach(gap) * BALL_ROUND_UP <= radius * t->units[i];
    }
    return holds;
}

/* A lane beyond the last point repeats that one. */
DEVICE uint64_t point_in_lane(const prove_arguments *a, uint64_t item, int l) {
    const uint64_t point = item * LANES + (uint64_t)l;
    return point < a->count ? point : a->count - 1;
}

DEVICE void store_places(const lane_test *t, uint64_t item) {
    const prove_arguments *a = t->given;
    run_balls(a->places, t->slots, t->outputs, t->x, &t->fixed);
    EACH_LANE (l)
        LOOP (k, a->places.outputs) {
            stored_disc *place = a->enclosed + point_in_lane(a, item, l) * a->places.outputs + k;
            GET(*place, t->outputs[k].centre, l);
            place->radius = LANE(t->outputs[k].radius, l);
        }
}

DEVICE void prove(const kernel_model *m, const prove_arguments *a, uint64_t item) {
    (void)m;
    const int n = SHAPE(UNKNOWNS);
    wide_ball slots[ROOM(SLOTS)], x[ROOM(UNKNOWNS)];
    narrow_ball values[ROOM(UNKNOWNS)], steps[ROOM(UNKNOWNS)], outputs[ROOM(OUTPUTS)];
    complex_lane point[ROOM(UNKNOWNS)], row[ROOM(UNKNOWNS)],
        matrix[ROOM(UNKNOWNS) * ROOM(UNKNOWNS)];
    lane units[ROOM(UNKNOWNS)], sizes[ROOM(UNKNOWNS)], widths[ROOM(UNKNOWNS)],
        swaps[ROOM(UNKNOWNS)];
    lane_test t = {a,   n,      {{0}}, slots, x,      values, outputs, point,
                   row, matrix, units, sizes, widths, swaps,  steps};
    LOOP (i, n)
        point[i] = complex_of(broadcast(0), broadcast(0));
    EACH_LANE (l) {
        const uint64_t k = point_in_lane(a, item, l);
        t.fixed.of[l] = a->fixed + (a->skipped + k) / a->slots * a->fixed_count;
        LOOP (i, n)
            PUT(point[i], l, a->points[k * n + i]);
    }
    mask settled = broadcast(1) > 0;
    LOOP (i, n) {
        units[i] = abs1(point[i]);
        settled &=
            (units[i] > LEAST_UNIT) & (units[i] < 1 / LEAST_UNIT) & rounds_to_nearest(units[i]);
        x[i] = ball_of(widened(point[i]), broadcast(0));
    }
    run_balls(a->values, slots, outputs, x, &t.fixed);
    LOOP (i, n)
        values[i] = outputs[i];

    /* A lane that has passed keeps its radius, and so its result. */
    lane radius = broadcast(FIRST_RADIUS), reach;
    lane_bounds bounds;
    LOOP (attempt, 2) {
        bounds = test_with(&t, radius);
        if (attempt || !any(settled & unless(bounds.passes)))
            break;
        radius = choose(bounds.passes, radius, RADIUS_STEPS * bounds.step);
    }
    const lane widest = enclose_root(&t, bounds, &reach);
    settled &= bounds.passes & (reach <= a->accuracy) & is_admitted(&t);
    if (a->places.outputs)
        settled &= widest <= PLACES_RADIUS;
    run_balls(a->conditions, slots, outputs, x, &t.fixed);
    const lane verdict = choose(
        some_is_not_zero(&t, 0, a->conditions.outputs), broadcast(LANE_NOT_REAL),
        choose(holds_image(&t, radius), broadcast(LANE_OWN_IMAGE), broadcast(LANE_UNSETTLED)));
    store_places(&t, item);
    EACH_LANE (l) {
        const uint64_t k = point_in_lane(a, item, l);
        a->verdicts[k] = (uint8_t)(LANE(settled, l) ? LANE(verdict, l) : LANE_UNSETTLED);
        /* Rounding to a float can lose neither a thousandth nor, above the least one, all. */
        a->reaches[k] = (float)(LANE(reach, l) * (1 + 0x1p-10) + 0x1p-120);
    }
}

KERNEL(prove)
