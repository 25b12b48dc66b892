#include "runtime/synth/circuit.h"

#include "runtime/synth/problem.h"

#include <float.h>
#include <string.h>

static void read_row(motion_simulation *s, const double *values) {
    const kernel_model *m = s->model;
    design *d = &s->design;
    for (int i = 0; i < SHAPE(JOINTS) + SHAPE(DIMENSIONS); i++)
        if (!isfinite(values[i]))
            arena_fail(s->arena, LOCKSTEP_BAD_INPUT, "the design's joints must be finite numbers");
    d->origin = complex_of(values[0], values[1]);
    d->unit = complex_of(1, 0);
    complex_lane dimensions[MOST_DIMENSIONS] = {0};
    for (int j = 0; j < SHAPE(DIMENSIONS); j++)
        dimensions[j] = j < SHAPE(JOINTS)
                            ? minus(complex_of(values[2 * j], values[2 * j + 1]), d->origin)
                            : complex_exp(complex_of(0, values[SHAPE(JOINTS) + j] / DEGREES));
    design_set_dimensions(m, d, dimensions);
    for (int c = 0; c < SHAPE(TURNS); c++)
        d->poses[0][c] = complex_of(1, 0);
}

motion_simulation simulation_create(arena *a, const mechanism *k, const double *values,
                                    int driver) {
    if (driver < 0 || driver >= k->model->linkage.driver_count)
        arena_fail(a, LOCKSTEP_BAD_INPUT, "the linkage has no driver %d", driver);
    kernel_spec *spec = NEW(a, kernel_spec, 1);
    describe_motion(spec, k, 1);
    motion_simulation s = {a, k, &spec->model, .driver = driver};
    read_row(&s, values);
    return s;
}

/* ---- Tracing ---- */

static circuit_sample *add_sample(const motion_simulation *s, sampled_circuit *c,
                                  const curve_point *p, double sense, double length) {
    const double arc = c->count > 0 ? c->samples[c->count - 1].arc + length : 0;
    circuit_sample *added = APPEND(s->arena, c->samples, c->count);
    *added = (circuit_sample){.point = *p, .arc = arc, .sense = sense};
    return added;
}

static bool drives_forwards(const motion_simulation *s, const curve_point *p) {
    return driver_state_at(s->model, p->q, &s->design, s->driver).sine >= 0;
}

bool circuit_input_rises(const motion_simulation *s, const circuit_sample *at) {
    return drives_forwards(s, &at->point) == (at->sense > 0);
}

/* Adds the dead point of a step that passes one, and returns how far along the step it is. */
static double add_dead_point(const motion_simulation *s, sampled_circuit *c,
                             const curve_point *from, double sense, double length) {
    double low = 0, high = MOTION_DEAD_POINT_BRACKET * length;
    curve_point p = *from;
    for (int iteration = 0; iteration < MOTION_BISECTIONS; iteration++) {
        const double middle = (low + high) / 2;
        curve_step(s->model, &p, from, &s->design, sense * middle);
        *(drives_forwards(s, &p) == drives_forwards(s, from) ? &low : &high) = middle;
    }
    add_sample(s, c, &p, sense, low)->dead = true;
    return fmin(low, length);
}

/* How far the first position lies ahead of a point, on the straight way of `along`, or else 0. */
static double start_ahead(const motion_simulation *s, const curve_point *p,
                          const curve_point *start, const circuit_sample *along) {
    const kernel_model *m = s->model;
    double chord[MOST_COORDINATES];
    curve_chord(m, chord, start->q, p->q);
    const double ahead = along->sense * curve_dot(m, chord, along->point.tangent);
    const double cosine = curve_dot(m, start->tangent, along->point.tangent);
    return fabs(cosine) > MOTION_CROSSING_COSINE &&
                   ahead > CURVE_TARGET_COSINE * sqrt(curve_dot(m, chord, chord))
               ? ahead
               : 0;
}

/* Takes a tracer that has come to where two circuits cross to the other side, along the curve that
 * it came on. It steps from a little way back, where the tangent is still well defined.
 *
 * One that is not yet stuck finds the crossing where the cofactors, which fall in proportion to the
 * distance, would vanish. They must be reversed beyond it. */
static bool cross_change_point(const motion_simulation *s, sampled_circuit *c, curve_tracer *w,
                               bool stuck) {
    int back = c->count - 1;
    const double arc = c->samples[back].arc;
    while (back > 0 && arc - c->samples[back].arc < MOTION_CROSSING_REACH &&
           !c->samples[back - 1].changes && !c->samples[back].returns)
        back--;
    const circuit_sample from = c->samples[back];
    const double fall = from.point.cofactor_norm / w->at.cofactor_norm - 1;
    const double left = stuck ? 0 : (arc - from.arc) / fall, gap = arc - from.arc + left;
    const double start = start_ahead(s, &w->at, &c->samples[0].point, &from);
    if (!(gap > 0 && left >= 0 && left < MOTION_CROSSING_REACH) || (start > 0 && start < left))
        return false;
    curve_point beyond, centre = w->at;
    if (!curve_step(s->model, &beyond, &from.point, &s->design, 2 * gap * w->sense))
        return false;
    const double cosine = curve_dot(s->model, beyond.tangent, from.point.tangent);
    if (!((stuck ? fabs(cosine) : -cosine) > MOTION_CROSSING_COSINE))
        return false;
    c->count = back + 1;
    memcpy(centre.tangent, from.point.tangent, sizeof centre.tangent);
    curve_shift(s->model, centre.q, centre.tangent, left * w->sense);
    add_sample(s, c, &centre, w->sense, gap)->changes = true;
    /* The crossing must not step over the first position. */
    c->closed = start > 0 && start - left <= gap;
    const double length = c->closed ? start - left : gap;
    beyond = c->closed ? c->samples[0].point : beyond;
    *w = (curve_tracer){.at = beyond, .sense = cosine < 0 ? -w->sense : w->sense, .step = gap};
    const bool rises = circuit_input_rises(s, add_sample(s, c, &beyond, w->sense, length));
    c->samples[back + 1].dead = rises != circuit_input_rises(s, &from);
    return true;
}

double places_slack(double offset, double size) {
    return fmax(MOTION_LEAST_SLACK, MOTION_SLACK_ROUNDINGS * DBL_EPSILON * offset / size);
}

sampled_circuit circuit_follow(const motion_simulation *s, double sense, double spacing) {
    const kernel_model *m = s->model;
    const design *d = &s->design;
    sampled_circuit c = {0};
    curve_tracer w = {0};
    const bool started = curve_start(m, &w, d, sense);
    if (!started)
        memcpy(w.at.q, d->poses[0], sizeof w.at.q);
    add_sample(s, &c, &w.at, sense, 0);
    int crossings = linkage_is_placed(s->mechanism->model) ? MOTION_MOST_CROSSINGS : 0;
    /* Rounding may part two circuits that cross, by about the square root of itself. */
    const double narrow = sqrt(places_slack(modulus(d->origin), d->size));
    for (bool returned = false; started && !c.closed && c.count < 2 * MOTION_MOST_SAMPLES;) {
        if (crossings > 0 && w.step < narrow && cross_change_point(s, &c, &w, false)) {
            crossings--;
            continue;
        }
        const curve_point from = w.at;
        w.step = fmin(w.step, spacing);
        const int met = curve_advance(m, &w, d, c.count > 1);
        if (met == CURVE_STUCK && crossings-- > 0 && cross_change_point(s, &c, &w, true))
            continue;
        if (met == CURVE_STUCK)
            break;
        double length = w.length;
        if (drives_forwards(s, &from) != drives_forwards(s, &w.at))
            length -= add_dead_point(s, &c, &from, w.sense, length);
        add_sample(s, &c, &w.at, w.sense, length);
        c.closed = met == 0;
        if (!returned && curve_travel(m, &w.at) > MOTION_FARTHEST_TRAVEL &&
            s->mechanism->slider_count > 1) {
            curve_tracer other = w;
            returned = true;
            if (tracer_other_end(m, &other, d, MOTION_FARTHEST_TRAVEL)) {
                w = other;
                add_sample(s, &c, &w.at, w.sense, 0)->returns = true;
            }
        }
    }
    return c;
}
