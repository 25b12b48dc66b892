/* What the tracker's lanes hold of their instances, and how that gives the linear system at s.
 *
 * In single and double precision it is a table of polynomials in s, and errors are relative to
 * |x| + scale. In double-double arithmetic nothing is taken from the sizes at the start: the
 * parameters are weighed as s start + (1 - s) target, so that neither drowns the other however many
 * decades apart they are, and the error of each unknown is relative to that unknown alone. */
#pragma once

#include "runtime/kernels/track/chart.h"
#include "runtime/kernels/track/lane_paths.h"
#include "runtime/kernels/track/linear.h"
#include "runtime/kernels/track/wide_parameters.h"

#ifdef SCOPED
#define path_inputs SCOPED(path_inputs)
#define inputs_open SCOPED(inputs_open)
#define inputs_load SCOPED(inputs_load)
#define inputs_loaded SCOPED(inputs_loaded)
#define inputs_chart SCOPED(inputs_chart)
#define inputs_target SCOPED(inputs_target)
#define start_parameter SCOPED(start_parameter)
#define inputs_solve SCOPED(inputs_solve)
#endif

typedef struct path_inputs {
    lane_scale *scales;
    complex_lane *copy;        /* room for INPUT_COPIES numbers */
    const complex_lane *table; /* that copy, or the table in memory */
    wide_lane *wide;           /* room for INPUT_WIDE_NUMBERS */
} path_inputs;

#undef INPUT_COPIES
#undef INPUT_WIDE_NUMBERS

#ifndef DOUBLE_DOUBLE

#define INPUT_COPIES (COPIED(SHAPE(COEFFICIENTS)) ? ROOM(COEFFICIENTS) : 1)
#define INPUT_WIDE_NUMBERS 1

DEVICE void inputs_open(const kernel_model *m, path_inputs *in, const track_arguments *a) {
    (void)m;
    const int count = SHAPE(COEFFICIENTS);
    in->table = COPIED(count) ? in->copy : (const complex_lane *)a->table;
    EACH (i, OWN_UNKNOWNS)
        in->scales[i] = (real)own_scale(a->scales, i, SHAPE(UNKNOWNS));
    EACH (k, COPIED(count) ? count : 0)
        in->copy[k] = complex_of(broadcast(0), broadcast(0));
}

/* For a lane that begins a path at x. */
DEVICE void inputs_load(const kernel_model *m, path_inputs *in, const track_arguments *a, int l,
                        uint32_t instance, wide_lane *x, const complex_double *from) {
    (void)m;
    const int count = SHAPE(COEFFICIENTS);
    load_own(x, l, from, SHAPE(UNKNOWNS));
    const stored_complex *own = (const stored_complex *)a->table + (uint64_t)instance * count;
    EACH (k, COPIED(count) ? count : 0) {
        const stored_complex value = own[k];
        PUT(in->copy[k], l, value);
    }
    in->table = COPIED(count) ? in->copy : (const complex_lane *)own;
}

/* After all the lanes that needed a path have one. */
DEVICE void inputs_loaded(const kernel_model *m, path_inputs *in, const track_arguments *a) {
    (void)m, (void)in, (void)a;
}

DEVICE void inputs_solve(const kernel_model *m, const path_inputs *in, const track_arguments *a,
                         complex_lane *solved, wide_lane *x, wide_lane s) {
    (void)a;
    solve_linear(m, solved, x, in->table, &s.re, in->scales);
}

#else

/* The wide numbers are the parameters at s, their rates, the chart, and the target. */
#define INPUT_COPIES (2 * ROOM(PARAMETERS))
#define INPUT_WIDE_NUMBERS (3 * ROOM(PARAMETERS) + ROOM(UNKNOWNS))

DEVICE wide_lane *inputs_chart(const kernel_model *m, const path_inputs *in) {
    (void)m;
    return in->wide + 2 * SHAPE(PARAMETERS);
}

DEVICE wide_lane *inputs_target(const kernel_model *m, const path_inputs *in) {
    return inputs_chart(m, in) + SHAPE(UNKNOWNS);
}

DEVICE void inputs_open(const kernel_model *m, path_inputs *in, const track_arguments *a) {
    (void)a;
    LOOP (i, SHAPE(UNKNOWNS)) {
        in->scales[i] = broadcast(FLOOR_SHARE);
        inputs_chart(m, in)[i] = wide_constant(0);
    }
    LOOP (k, 2 * SHAPE(PARAMETERS))
        in->copy[k] = complex_of(broadcast(0), broadcast(0));
}

/* An unknown that is zero at the start stays so, and holds only rounding errors. */
DEVICE void inputs_load(const kernel_model *m, path_inputs *in, const track_arguments *a, int l,
                        uint32_t instance, wide_lane *x, const complex_double *from) {
    const int last = SHAPE(UNKNOWNS) - 1;
    const complex_double one = {1, 0};
    load_parameters(in->copy, l, &a->parameters, instance, SHAPE(PARAMETERS));
    LOOP (i, last + 1) {
        const complex_double value = i < last ? from[i] : one;
        LANE(x[i].re.high, l) = value.re;
        LANE(x[i].im.high, l) = value.im;
        LANE(x[i].re.low, l) = LANE(x[i].im.low, l) = 0;
    }
    LOOP (i, last)
        LANE(in->scales[i], l) =
            a->scales[i] * (starts_at_zero(from[i], a->scales[i]) ? 1 : FLOOR_SHARE);
    chart_hold(inputs_chart(m, in), l, last, last + 1);
}

DEVICE wide_lane start_parameter(const track_arguments *a, int k) {
    return widened(complex_of(broadcast(a->start[k].re), broadcast(a->start[k].im)));
}

DEVICE void inputs_loaded(const kernel_model *m, path_inputs *in, const track_arguments *a) {
    const int count = SHAPE(PARAMETERS);
    mask rounded = broadcast(0) < 0;
    LOOP (k, count) {
        inputs_target(m, in)[k] = widen_parameter(&a->parameters, in->copy, k, count, &rounded);
        in->wide[count + k] = wide_minus(start_parameter(a, k), inputs_target(m, in)[k]);
    }
}

DEVICE void inputs_solve(const kernel_model *m, const path_inputs *in, const track_arguments *a,
                         complex_lane *solved, wide_lane *x, wide_lane s) {
    const int count = SHAPE(PARAMETERS);
    const wide_lane gone = wide_minus(wide_constant(1), s);
    LOOP (k, count)
        in->wide[k] = wide_plus(wide_times_real(start_parameter(a, k), s.re),
                                wide_times_real(inputs_target(m, in)[k], gone.re));
    solve_linear(m, solved, x, in->wide, 0, in->scales);
}

#endif
