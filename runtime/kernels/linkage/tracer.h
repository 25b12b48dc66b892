/* The verdict on any linkage, from tracing the circuit of its first position once round.
 *
 * The positions that are met cut the circuit into segments. A position that is not met is a circuit
 * defect. The stroke can leave out one segment, so dead points in two are a branch defect.
 * Otherwise the order of the segments decides. */
#ifndef KERNELS_TRACER_H
#define KERNELS_TRACER_H

#include "runtime/kernels/linkage/curve.h"

/* The part of the circuit from one position to the next that is met. */
typedef struct circuit_segment {
    int from; /* the position */
    int dead_points;
    bool infinite;     /* it goes through infinity, along a slider */
    double least_sine; /* of the transmission angle */
    double input;      /* the driver's move */
} circuit_segment;

typedef struct circuit_trace {
    int count;
    circuit_segment segments[MOST(POSITIONS)];
    bool marginal;
} circuit_trace;

typedef struct driver_sample {
    driver_state here;
    double slope; /* of its sine, along the tangent */
} driver_sample;

DEVICE driver_sample tracer_sample(const kernel_model *m, const curve_point *p, const design *d,
                                   int driver) {
    complex_lane q[ROOM(COORDINATES)];
    EACH (c, SHAPE(COORDINATES))
        q[c] = p->q[c];
    curve_shift(m, q, p->tangent, TRACER_SLOPE_INCREMENT);
    driver_sample result;
    result.here = driver_state_at(m, p->q, d, driver);
    result.slope =
        (driver_state_at(m, q, d, driver).sine - result.here.sine) / TRACER_SLOPE_INCREMENT;
    return result;
}

/* The minimum of sign * sine within a step, where its slope is `falling` at the start and `rising`
 * at the end, by false position. If the minimum is negative, the step hides two dead points. */
OUT_OF_LINE double tracer_least_sine(const kernel_model *m, const curve_point *from,
                                     const design *d, int driver, double length, double sign,
                                     double falling, double rising) {
    double low = 0, high = length, least = 1;
    for (int iteration = 0; iteration < TRACER_MINIMUM_ITERATIONS; iteration++) {
        const double middle = low + (high - low) * falling / (falling - rising);
        curve_point p;
        if (!curve_step(m, &p, from, d, middle))
            break;
        const driver_sample at = tracer_sample(m, &p, d, driver);
        least = smaller(sign * at.here.sine, least);
        if (sign * at.slope < 0) {
            low = middle;
            falling = sign * at.slope;
        } else {
            high = middle;
            rising = sign * at.slope;
        }
    }
    return least;
}

/* Adds a step to its segment. The sine changes its sign at each dead point. */
DEVICE void tracer_record(const kernel_model *m, circuit_segment *s, const design *d, int driver,
                          const curve_point *from, double length, const driver_sample *before,
                          const driver_sample *after) {
    const double sign = before->here.sine < 0 ? -1 : 1;
    double least = sign * after->here.sine;
    if ((after->here.sine < 0) != (before->here.sine < 0)) {
        s->dead_points++;
    } else if (sign * before->slope < 0 && sign * after->slope > 0) {
        least = smaller(tracer_least_sine(m, from, d, driver, length, sign, sign * before->slope,
                                          sign * after->slope),
                        least);
        s->dead_points += least < 0 ? 2 : 0;
    }
    s->least_sine = smaller(least, s->least_sine);
    s->input += driver_input_change(d, &after->here, &before->here);
}

/* A circuit that runs off to infinity along a slider comes back from another direction. This moves
 * the tracer out to that end, by going backwards from the first position. */
DEVICE bool tracer_other_end(const kernel_model *m, curve_tracer *w, const design *d, double far) {
    const double sense = w->sense;
    curve_start(m, w, d, -sense);
    for (int step = 0; curve_travel(m, &w->at) <= far; step++)
        if (step == CURVE_MOST_STEPS || curve_advance(m, w, d, 0) == CURVE_STUCK)
            return false;
    w->sense = sense;
    return true;
}

DEVICE void tracer_begin_segment(circuit_trace *s, const design *d, int position,
                                 const driver_sample *at) {
    const circuit_segment fresh = {position, 0, false, absolute(at->here.sine), 0};
    s->segments[s->count++] = fresh;
    s->marginal |= !(fresh.least_sine > d->uncertainty);
}

OUT_OF_LINE void trace_circuit(const kernel_model *m, circuit_trace *s, const design *d,
                               int driver) {
    curve_tracer w;
    s->count = 0;
    s->marginal = !curve_start(m, &w, d, 1);
    driver_sample before = tracer_sample(m, &w.at, d, driver);
    tracer_begin_segment(s, d, 0, &before);
    uint32_t sought = ~0U;
    bool infinite = false;
    for (int step = 0; step < CURVE_MOST_STEPS && !s->marginal; step++) {
        circuit_segment *current = &s->segments[s->count - 1];
        const curve_point from = w.at;
        const int met = curve_advance(m, &w, d, step == 0 ? sought & ~1U : sought);
        if (met == CURVE_STUCK)
            break;
        const driver_sample after = tracer_sample(m, &w.at, d, driver);
        tracer_record(m, current, d, driver, &from, w.length, &before, &after);
        before = after;
        if (met == 0)
            return;
        if (met > 0) {
            sought &= ~(1U << met);
            tracer_begin_segment(s, d, met, &after);
        } else if (!infinite && curve_travel(m, &w.at) > CURVE_FARTHEST_TRAVEL) {
            infinite = current->infinite = true;
            if (!tracer_other_end(m, &w, d, CURVE_FARTHEST_TRAVEL))
                break;
            before = tracer_sample(m, &w.at, d, driver);
        }
    }
    s->marginal = true;
}

/* The segment that the stroke leaves out: the one that the driver cannot pass, or else the one
 * between the last position and the first. With two positions that is the longer way round. It is
 * -1 if the driver turns fully and meets the positions out of order. */
DEVICE int tracer_unused(const circuit_trace *s, int blocked, bool forwards, bool backwards) {
    if (blocked >= 0 || (!forwards && !backwards))
        return blocked;
    if (forwards && backwards)
        return absolute(s->segments[0].input) <= absolute(s->segments[1].input);
    return forwards ? s->count - 1 : 0;
}

DEVICE verdict tracer_verdict(const kernel_model *m, const design *d, int driver) {
    circuit_trace s;
    trace_circuit(m, &s, d, driver);
    verdict v = {DEFECT_MARGINAL, 0, 0, 0};
    int blocked = -1, blockages = 0;
    bool forwards = true, backwards = true;
    for (int k = 0; k < s.count; k++) {
        v.dead_points += s.segments[k].dead_points;
        if (s.segments[k].dead_points > 0 || s.segments[k].infinite) {
            blocked = k;
            blockages++;
        }
        forwards &= s.segments[k].from == k;
        backwards &= k == 0 || s.segments[k].from == s.count - k;
    }
    if (s.marginal || s.count < SHAPE(POSITIONS) || blockages > 1) {
        v.defect = s.marginal                   ? DEFECT_MARGINAL
                   : s.count < SHAPE(POSITIONS) ? DEFECT_CIRCUIT
                                                : DEFECT_BRANCH;
        return v;
    }
    const int unused = tracer_unused(&s, blocked, forwards, backwards);
    v.sine = 1;
    for (int k = 0; k < s.count; k++) {
        v.sine = k == unused ? v.sine : smaller(s.segments[k].least_sine, v.sine);
        v.stroke += k == unused ? 0 : s.segments[k].input;
    }
    forwards &= unused == s.count - 1;
    backwards &= unused == 0;
    v.defect = forwards || backwards ? DEFECT_NONE : DEFECT_ORDER;
    v.stroke = forwards ? v.stroke : backwards ? -v.stroke : absolute(v.stroke);
    return v;
}

#endif
