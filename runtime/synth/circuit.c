#include "runtime/synth/circuit.h"

#include "runtime/synth/problem.h"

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

/* Takes a tracer that is stuck where two circuits cross to the other side, along the curve that it
 * came on. It steps from a little way back, where the tangent is still well defined. */
static bool cross_change_point(const motion_simulation *s, sampled_circuit *c, curve_tracer *w) {
    int back = c->count - 1;
    const double stuck = c->samples[back].arc;
    while (back > 0 && stuck - c->samples[back].arc < MOTION_CROSSING_REACH &&
           !c->samples[back - 1].changes && !c->samples[back].returns)
        back--;
    const circuit_sample from = c->samples[back];
    const double gap = stuck - from.arc;
    curve_point beyond;
    if (!(gap > 0) || !curve_step(s->model, &beyond, &from.point, &s->design, 2 * gap * w->sense))
        return false;
    const double cosine = curve_dot(s->model, beyond.tangent, from.point.tangent);
    if (!(fabs(cosine) > MOTION_CROSSING_COSINE))
        return false;
    c->count = back + 1;
    memcpy(w->at.tangent, from.point.tangent, sizeof w->at.tangent);
    add_sample(s, c, &w->at, w->sense, gap)->changes = true;
    *w = (curve_tracer){.at = beyond, .sense = cosine < 0 ? -w->sense : w->sense, .step = gap};
    const bool rises = circuit_input_rises(s, add_sample(s, c, &beyond, w->sense, gap));
    c->samples[back + 1].dead = rises != circuit_input_rises(s, &from);
    return true;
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
    for (bool returned = false; started && !c.closed && c.count < 2 * MOTION_MOST_SAMPLES;) {
        const curve_point from = w.at;
        w.step = fmin(w.step, spacing);
        const int met = curve_advance(m, &w, d, c.count > 1);
        if (met == CURVE_STUCK && crossings-- > 0 && cross_change_point(s, &c, &w))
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
