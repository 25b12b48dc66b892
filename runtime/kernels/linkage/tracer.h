/* Any linkage's verdict, from one walk round the circuit of its first position. */
#ifndef KERNELS_TRACER_H
#define KERNELS_TRACER_H

#include "runtime/kernels/linkage/curve.h"

enum { TRACER_MOST_STEPS = 20000 };

/* From a position to the next one that the walk meets. */
typedef struct stretch {
    int from;
    int dead_points;
    bool broken; /* it goes through infinity, along a slider */
    double least_sine, input;
} stretch;

typedef struct survey {
    int count;
    stretch stretches[MOST(POSITIONS)];
    bool marginal;
} survey;

typedef struct probe {
    reading here;
    double slope; /* of its sine, along the tangent */
} probe;

DEVICE probe tracer_probe(const machine *m, const curve_point *p, const design *d, int driver) {
    const double nudge = 1e-8;
    number q[ROOM(COORDINATES)];
    EACH (c, SHAPE(COORDINATES))
        q[c] = p->q[c];
    curve_shift(m, q, p->tangent, nudge);
    probe result;
    result.here = curve_read(m, p->q, d, driver);
    result.slope = (curve_read(m, q, d, driver).sine - result.here.sine) / nudge;
    return result;
}

/* The least of sign * sine within a step at whose ends it falls and rises, by false position on
 * its slope. If that is negative, the step hides two dead points. */
ROUTINE double tracer_dip(const machine *m, const curve_point *from, const design *d, int driver,
                          double length, double sign, double falling, double rising) {
    double low = 0, high = length, least = 1;
    for (int iteration = 0; iteration < 4; iteration++) {
        const double middle = low + (high - low) * falling / (falling - rising);
        curve_point p;
        if (!curve_ahead(m, &p, from, d, middle))
            break;
        const probe at = tracer_probe(m, &p, d, driver);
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

DEVICE void tracer_record(const machine *m, stretch *s, const design *d, int driver,
                          const curve_point *from, double length, const probe *before,
                          const probe *after) {
    const double sign = before->here.sine < 0 ? -1 : 1;
    double least = sign * after->here.sine;
    if ((after->here.sine < 0) != (before->here.sine < 0)) {
        s->dead_points++;
    } else if (sign * before->slope < 0 && sign * after->slope > 0) {
        least = smaller(
            tracer_dip(m, from, d, driver, length, sign, sign * before->slope, sign * after->slope),
            least);
        s->dead_points += least < 0 ? 2 : 0;
    }
    s->least_sine = smaller(least, s->least_sine);
    s->input += curve_input_change(d, &after->here, &before->here);
}

/* A circuit that runs off along a slider comes back from its other end, which this finds. */
DEVICE bool tracer_other_end(const machine *m, walker *w, const design *d, double far) {
    const double sense = w->sense;
    curve_start(m, w, d, -sense);
    for (int step = 0; curve_travel(m, &w->at) <= far; step++)
        if (step == TRACER_MOST_STEPS || curve_advance(m, w, d, 0) == CURVE_STUCK)
            return false;
    w->sense = sense;
    return true;
}

DEVICE void tracer_begin_stretch(survey *s, const design *d, int position, const probe *at) {
    const stretch fresh = {position, 0, false, absolute(at->here.sine), 0};
    s->stretches[s->count++] = fresh;
    s->marginal |= !(fresh.least_sine > d->doubt);
}

ROUTINE void tracer_survey(const machine *m, survey *s, const design *d, int driver) {
    walker w;
    s->count = 0;
    s->marginal = !curve_start(m, &w, d, 1);
    probe before = tracer_probe(m, &w.at, d, driver);
    tracer_begin_stretch(s, d, 0, &before);
    uint32_t sought = ~0U;
    bool broken = false;
    for (int step = 0; step < TRACER_MOST_STEPS && !s->marginal; step++) {
        stretch *current = &s->stretches[s->count - 1];
        const curve_point from = w.at;
        const int met = curve_advance(m, &w, d, step == 0 ? sought & ~1U : sought);
        if (met == CURVE_STUCK)
            break;
        const probe after = tracer_probe(m, &w.at, d, driver);
        tracer_record(m, current, d, driver, &from, w.length, &before, &after);
        before = after;
        if (met == 0)
            return;
        if (met > 0) {
            sought &= ~(1U << met);
            tracer_begin_stretch(s, d, met, &after);
        } else if (!broken && curve_travel(m, &w.at) > CURVE_FARTHEST_TRAVEL) {
            broken = current->broken = true;
            if (!tracer_other_end(m, &w, d, CURVE_FARTHEST_TRAVEL))
                break;
            before = tracer_probe(m, &w.at, d, driver);
        }
    }
    s->marginal = true;
}

/* The stretch that the stroke leaves out: the one that the driver cannot pass, else the one between
 * the last position and the first. -1 if it turns fully and meets the positions out of order. */
DEVICE int tracer_unused(const survey *s, int blocked, bool forwards, bool backwards) {
    if (blocked >= 0 || (!forwards && !backwards))
        return blocked;
    if (forwards && backwards)
        return absolute(s->stretches[0].input) <= absolute(s->stretches[1].input);
    return forwards ? s->count - 1 : 0;
}

DEVICE verdict tracer_verdict(const machine *m, const design *d, int driver) {
    survey s;
    tracer_survey(m, &s, d, driver);
    verdict v = {DEFECT_MARGINAL, 0, 0, 0};
    int blocked = -1, blockages = 0;
    bool forwards = true, backwards = true;
    for (int k = 0; k < s.count; k++) {
        v.dead_points += s.stretches[k].dead_points;
        if (s.stretches[k].dead_points > 0 || s.stretches[k].broken) {
            blocked = k;
            blockages++;
        }
        forwards &= s.stretches[k].from == k;
        backwards &= k == 0 || s.stretches[k].from == s.count - k;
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
        v.sine = k == unused ? v.sine : smaller(s.stretches[k].least_sine, v.sine);
        v.stroke += k == unused ? 0 : s.stretches[k].input;
    }
    forwards &= unused == s.count - 1;
    backwards &= unused == 0;
    v.defect = forwards || backwards ? DEFECT_NONE : DEFECT_ORDER;
    v.stroke = forwards ? v.stroke : backwards ? -v.stroke : absolute(v.stroke);
    return v;
}

#endif
