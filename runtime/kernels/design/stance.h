/* Driving a linkage in each lane from its first position, by Newton's method on its loops. */
#pragma once

#include "runtime/kernels/design/trials.h"
#include "runtime/kernels/lane/lane.h"

#define COORDINATES (2 * SHAPE(LOOPS) + 1)
#define TERMS (COORDINATES + 1 + SHAPE(SLIDERS))
#define PAIRS (3 * SHAPE(LOOPS) + 1)
#define VARIABLES VARIABLE_COUNT(SHAPE(PLACES))

/* The lengths of arrays, which have to be constants even when interpreted. */
#ifdef INTERPRETED
#define AT_MOST(name) FIT_MOST_##name
#else
#define AT_MOST(name) name
#endif
#define COORDINATE_ROOM (2 * AT_MOST(LOOPS) + 1)
#define TERM_ROOM (COORDINATE_ROOM + 1 + AT_MOST(SLIDERS))
#define VARIABLE_ROOM VARIABLE_COUNT(AT_MOST(PLACES))

/* This kernel's own loops are as hot as its generated code, so a CPU's compiler unrolls them too.
 */
#if !defined __CUDACC__ && !defined INTERPRETED
#undef UNROLL
#define UNROLL _Pragma("GCC unroll 32")
#endif

#define WHOLE_TURN 6.283185307179586
/* Keeps a direction finite where a vector has no length. */
#define VANISHING 1e-100

/* A correction above this may have left the branch. */
#define LARGEST_CORRECTION 1.0
#define MOST_CORRECTIONS 6
/* The last correction where a place need only be right to about 1e-2. */
#define ROUGHLY 0.1
/* A move below this is too short to measure the accelerations by. */
#define SHORTEST_SECANT 2e-2
/* A linkage swerves where its least sine comes near 0. A delicate walk goes this share of the way
 * to where that is heading for 0, but no less than the second, and at most doubles its stride. */
#define DELICATE_STRIDE 0.7
#define SHORTEST_STRIDE 2e-3

/* The linkages of a vector of trials, as the generated programs take them. */
typedef struct lane_linkage {
    const fit_layout *layout;
    complex_lane dimensions[AT_MOST(PLACES)];
    complex_lane coefficients[(AT_MOST(LOOPS) + 1) * TERM_ROOM];
    lane selectors[AT_MOST(SLIDERS) * (2 * COORDINATE_ROOM + 1) + 1];
    lane first_sines[AT_MOST(LOOPS)]; /* whose signs say which branch it is on */
} lane_linkage;

typedef struct stance {
    complex_lane x[TERM_ROOM + COORDINATE_ROOM + 1]; /* the programs' unknowns */
    lane accelerations[COORDINATE_ROOM];             /* over the last move */
    lane input, stride;
    lane gauged_input, gauged_sine; /* where the least sine was last found, and what it was */
} stance;

#define RATE(s, coordinate) (s)->x[TERMS + (coordinate)].re
#define EFFORT(s, coordinate) (s)->x[TERMS + (coordinate)].im
#define FORCE(s) (s)->x[TERMS + COORDINATES]
#define TRAVEL(s, slider) (s)->x[COORDINATES + 1 + (slider)].re
#define RUN_AT(name, out, s, k) RUN(name, out, (s)->x, (k)->coefficients, (k)->selectors)

DEVICE complex_lane complex_zero(void) {
    return complex_of(broadcast(0), broadcast(0));
}

DEVICE lane inner(complex_lane a, complex_lane b) {
    return a.re * b.re + a.im * b.im;
}

DEVICE lane outer(complex_lane a, complex_lane b) {
    return a.re * b.im - a.im * b.re;
}

DEVICE complex_lane unit_of(complex_lane z) {
    return scaled(z, reciprocal(square_root(abs2(z) + VANISHING)));
}

DEVICE lane clamped(lane value, lane least, lane most) {
    return smaller(larger(value, least), most);
}

/* ---- Rows of numbers ---- */

/* Where a vector of trials begins, in an array with so many rows. */
DEVICE uint64_t rows_offset(uint64_t item, int rows) {
    return item * LANES / SQUAD * SQUAD * (uint64_t)rows + item * LANES % SQUAD;
}

DEVICE lane row_load(const double *rows, int row) {
    lane value;
#if LANES == 1
    value = rows[row * SQUAD];
#else
    __builtin_memcpy(&value, rows + row * SQUAD, sizeof value);
#endif
    return value;
}

DEVICE void row_store(double *rows, int row, lane value) {
#if LANES == 1
    rows[row * SQUAD] = value;
#else
    __builtin_memcpy(rows + row * SQUAD, &value, sizeof value);
#endif
}

DEVICE const double *target_of(const fit_arguments *a, int position) {
    return a->target + TARGET_VALUES * position;
}

DEVICE complex_lane target_pair(const double *target, int first) {
    return complex_of(broadcast(target[first]), broadcast(target[first + 1]));
}

/* ---- The linkage ---- */

/* The coefficients of the sum of the pairs' jumps with these signs. */
ROUTINE void coefficients_fill(const kernel_model *m, const lane_linkage *k, complex_lane *row,
                               const signed char *signs) {
    (void)m;
    EACH (t, TERMS)
        row[t] = complex_zero();
    LOOP (i, PAIRS) {
        if (!signs[i])
            continue;
        const fit_pair pair = k->layout->pairs[i];
        const complex_lane z = scaled(k->dimensions[pair.dimension], broadcast(signs[i]));
        if (pair.slider) {
            row[COORDINATES + pair.slider] = z;
            continue;
        }
        row[pair.first_term] = plus(row[pair.first_term], z);
        row[pair.second_term] = minus(row[pair.second_term], z);
    }
}

/* Makes the programs' point the one that a link has at z in the first position. */
DEVICE void linkage_aim(const kernel_model *m, lane_linkage *k, int link, complex_lane z) {
    complex_lane *row = k->coefficients + SHAPE(LOOPS) * TERMS;
    coefficients_fill(m, k, row, k->layout->link_signs[link]);
    row[k->layout->turn_terms[link]] = plus(row[k->layout->turn_terms[link]], z);
}

DEVICE void linkage_choose(const kernel_model *m, lane_linkage *k, const fit_layout *layout) {
    (void)m;
    k->layout = layout;
    LOOP (s, SHAPE(SLIDERS)) {
        const int guide = layout->turn_terms[layout->guide_links[s]],
                  travel = COORDINATES + 1 + layout->travel_coordinates[s];
        LOOP (i, 2 * COORDINATES + 1)
            k->selectors[s * (2 * COORDINATES + 1) + i] = broadcast(i == guide || i == travel);
    }
}

/* What multiplies a pair's dimension in its jump. */
DEVICE complex_lane pair_factor(const kernel_model *m, const stance *s, fit_pair pair) {
    (void)m;
    if (SHAPE(SLIDERS) > 0 && pair.slider)
        return scaled(s->x[pair.first_term], TRAVEL(s, pair.slider - 1));
    return minus(s->x[pair.first_term], s->x[pair.second_term]);
}

/* ---- Moving ---- */

/* Cayley's form of a turn has modulus 1 and needs no sine. `half` is the tangent of half of it. */
DEVICE void stance_shift(const kernel_model *m, const lane_linkage *k, stance *s, int c, lane by,
                         lane half) {
    (void)m;
    const lane over = 2 * reciprocal(1 + half * half);
    s->x[c] = times(s->x[c], complex_of(over - 1, half * over));
    EACH (i, SHAPE(SLIDERS))
        TRAVEL(s, i) += by * k->selectors[i * (2 * COORDINATES + 1) + COORDINATES + 1 + c];
}

/* By Lambert's continued fraction, which is exact to rounding for moves of up to 0.6. */
DEVICE lane half_tangent(lane angle) {
    const lane x = angle * 0.5, y = x * x;
    return x * (135135 - y * (17325 - y * (378 - y))) *
           reciprocal(135135 - y * (62370 - y * (3150 - 28 * y)));
}

/* One short move of the `live` lanes. Returns those of them that are still assembled. */
ROUTINE mask stance_move(const kernel_model *m, const lane_linkage *k, stance *s, lane by,
                         mask live, real tolerance) {
    const lane zero = broadcast(0), move = choose(live, by, zero);
    lane before[COORDINATE_ROOM];
    s->input += move;
    stance_shift(m, k, s, 0, move, half_tangent(move));
    EACH (c, COORDINATES - 1) {
        before[c] = RATE(s, c + 1);
        const lane guess = move * (before[c] + move * 0.5 * s->accelerations[c]);
        stance_shift(m, k, s, c + 1, guess, guess * (0.5 + guess * guess * (1.0 / 24)));
    }
    mask open = live;
    for (int i = 0; i < MOST_CORRECTIONS && any(open); i++) {
        complex_lane out[COORDINATE_ROOM];
        RUN_AT(newton, out, s, k);
        lane size = zero;
        EACH (c, COORDINATES - 1) {
            const lane step = choose(open, out[c].re, zero);
            stance_shift(m, k, s, c + 1, step, step * 0.5);
            RATE(s, c + 1) = choose(open, out[c].im, RATE(s, c + 1));
            size += absolute(step);
        }
        live &= size < LARGEST_CORRECTION;
        open = live & (size > tolerance);
    }
    const mask measured = absolute(move) > SHORTEST_SECANT;
    const lane over = reciprocal(move);
    EACH (c, COORDINATES - 1)
        s->accelerations[c] =
            choose(measured, (RATE(s, c + 1) - before[c]) * over, s->accelerations[c]);
    return live & unless(open);
}

/* Gives each group's sine, and returns the lanes in which all have the signs that they began with.
 */
ROUTINE mask stance_sines(const kernel_model *m, const fit_arguments *a, const lane_linkage *k,
                          stance *s, lane *sines) {
    complex_lane out[AT_MOST(LOOPS)];
    RUN_AT(sines, out, s, k);
    lane least = broadcast(1);
    mask same = least > 0;
    EACH (g, SHAPE(GROUPS)) {
        sines[g] = out[g].re;
        same &= sines[g] * k->first_sines[g] > 0;
        least = smaller(absolute(sines[g]), least);
    }
    if (!a->delicate)
        return same;
    const lane moved = absolute(s->input - s->gauged_input),
               fall = larger(s->gauged_sine - least, broadcast(VANISHING));
    const lane next = smaller(DELICATE_STRIDE * least * moved * reciprocal(fall), 2 * s->stride);
    s->stride = choose(moved > 0, clamped(next, broadcast(SHORTEST_STRIDE), broadcast(a->stride)),
                       s->stride);
    s->gauged_input = s->input;
    s->gauged_sine = least;
    return same;
}

/* Takes the driver to any finite input, in as many moves as each lane needs. */
DEVICE mask stance_walk(const kernel_model *m, const fit_arguments *a, const lane_linkage *k,
                        stance *s, lane to, mask live, real tolerance) {
    for (mask going = live; any(going);) {
        const lane left = to - s->input;
        const mask far = absolute(left) > s->stride;
        const lane by = choose(far, clamped(left * 0.5, -s->stride, s->stride), left);
        mask held = stance_move(m, k, s, by, going, tolerance);
        lane sines[AT_MOST(LOOPS)];
        if (a->delicate)
            held &= stance_sines(m, a, k, s, sines);
        live &= held | unless(going);
        going = held & far;
    }
    return live;
}

/* Puts the linkage at its first position, with these dimensions, and aims at its traced point. */
ROUTINE mask stance_begin(const kernel_model *m, const fit_arguments *a, lane_linkage *k, stance *s,
                          mask live) {
    const fit_layout *layout = k->layout;
    const lane zero = broadcast(0);
    LOOP (l, SHAPE(LOOPS))
        coefficients_fill(m, k, k->coefficients + l * TERMS, layout->loop_signs[l]);
    linkage_aim(m, k, layout->output_link,
                layout->point < 0 ? complex_zero() : k->dimensions[layout->point]);
    EACH (i, TERMS + COORDINATES + 1)
        s->x[i] = complex_of(broadcast(i <= COORDINATES || i == TERMS), zero);
    EACH (c, COORDINATES)
        s->accelerations[c] = zero;
    s->input = s->gauged_input = s->gauged_sine = zero;
    s->stride = broadcast(a->stride);
    EACH (g, SHAPE(GROUPS))
        k->first_sines[g] = zero;
    stance_sines(m, a, k, s, k->first_sines);
    if (a->delicate)
        s->stride = clamped(s->gauged_sine, broadcast(SHORTEST_STRIDE), s->stride);
    return stance_move(m, k, s, zero, live, ROUGHLY);
}
