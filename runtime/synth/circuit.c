#include "runtime/synth/circuit.h"

#include <string.h>

/* ---- Tracing ---- */

static circuit_sample *add_sample(const motion_simulation *s, sampled_circuit *c,
                                  const curve_point *p, double length) {
    const double arc = c->count > 0 ? c->samples[c->count - 1].arc + length : 0;
    circuit_sample *added = APPEND(s->arena, c->samples, c->count);
    *added = (circuit_sample){.point = *p, .arc = arc};
    return added;
}

static bool drives_forwards(const motion_simulation *s, const curve_point *p) {
    return driver_state_at(s->model, p->q, &s->design, s->driver).sine >= 0;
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
    add_sample(s, c, &p, low)->dead = true;
    return fmin(low, length);
}

static sampled_circuit trace(const motion_simulation *s, double sense, double spacing) {
    const kernel_model *m = s->model;
    const design *d = &s->design;
    sampled_circuit c = {0};
    curve_tracer w = {0};
    const bool started = curve_start(m, &w, d, sense);
    if (!started)
        memcpy(w.at.q, d->poses[0], sizeof w.at.q);
    add_sample(s, &c, &w.at, 0);
    for (bool returned = false; started && !c.closed && c.count < 2 * MOTION_MOST_SAMPLES;) {
        const curve_point from = w.at;
        w.step = fmin(w.step, spacing);
        const int met = curve_advance(m, &w, d, c.count > 1);
        if (met == CURVE_STUCK)
            break;
        double length = w.length;
        if (drives_forwards(s, &from) != drives_forwards(s, &w.at))
            length -= add_dead_point(s, &c, &from, sense, length);
        add_sample(s, &c, &w.at, length);
        c.closed = met == 0;
        if (!returned && curve_travel(m, &w.at) > MOTION_FARTHEST_TRAVEL &&
            s->mechanism->slider_count > 1) {
            curve_tracer other = w;
            returned = true;
            if (tracer_other_end(m, &other, d, MOTION_FARTHEST_TRAVEL)) {
                w = other;
                add_sample(s, &c, &w.at, 0)->returns = true;
            }
        }
    }
    return c;
}

/* ---- The task's positions ---- */

static double angle_miss(complex_lane rotation, double degrees) {
    return abs2(minus(rotation, complex_exp(complex_of(0, degrees / DEGREES))));
}

/* The square of how far the links that carry the task are from one of its positions. */
static double miss(const motion_simulation *s, const curve_point *p, int position) {
    const mechanism *k = s->mechanism;
    const kernel_model *m = s->model;
    complex_lane places[MOST_DIMENSIONS + 2];
    RUN(places, places, p->q, s->design.dimensions, 0);
    const complex_lane rotation = places[SHAPE(DIMENSIONS)], shift = places[SHAPE(DIMENSIONS) + 1];
    double sum = 0;
    for (int c = 0; c < SHAPE(TASK_COLUMNS); c++) {
        if (!task_reads(k->model, k->task, 0, c) || !task_reads(k->model, k->task, position, c))
            continue;
        const double change = simulated_value(s, position, c) - simulated_value(s, 0, c);
        const int carried = k->carried_by[c];
        if (carried >= k->turn_count) {
            sum += pow((p->q[carried].re * s->design.size - change) / s->task_size, 2);
        } else if (carried >= 0) {
            sum += angle_miss(p->q[carried], change);
        } else if (k->task_link >= 0 && c == k->task->angle) {
            sum += angle_miss(rotation, change);
        } else if (k->task_link >= 0 && c == k->task->x) {
            const complex_lane reached = plus_product(shift, rotation, simulated_point(s, 0));
            sum +=
                abs2(minus(reached, simulated_point(s, position))) / (s->task_size * s->task_size);
        }
    }
    return sum;
}

static double miss_ahead(const motion_simulation *s, curve_point *p, const circuit_sample *from,
                         double length, int position) {
    const bool converged = curve_step(s->model, p, &from->point, &s->design, length);
    return converged ? miss(s, p, position) : INFINITY;
}

typedef struct nearest_sample {
    circuit_sample at;
    double miss;
} nearest_sample;

/* The least miss between the neighbours of a sample, by golden sections. */
static nearest_sample minimise_miss(const motion_simulation *s, const sampled_circuit *c, int index,
                                    double sense, int position) {
    const double golden_section = 0.382;
    const circuit_sample *here = &c->samples[index];
    double low = c->samples[index - (index > 0)].arc - here->arc;
    double high = c->samples[index + (index + 1 < c->count)].arc - here->arc;
    nearest_sample best = {.at = {.point = here->point, .arc = here->arc},
                           .miss = miss(s, &here->point, position)};
    for (int iteration = 0; iteration < MOTION_GOLDEN_SECTIONS; iteration++) {
        const double at = best.at.arc - here->arc;
        const double next = at + golden_section * (high - at > at - low ? high - at : low - at);
        curve_point p;
        const double value = miss_ahead(s, &p, here, sense * next, position);
        if (value < best.miss) {
            *(next > at ? &low : &high) = at;
            best = (nearest_sample){.at = {.point = p, .arc = here->arc + next}, .miss = value};
        } else {
            *(next > at ? &high : &low) = next;
        }
    }
    return best;
}

/* The point of the circuit that is nearest to a position: the best of the local minima. */
static nearest_sample find_position(const motion_simulation *s, const sampled_circuit *c,
                                    double sense, int position) {
    nearest_sample best = {.at = c->samples[0], .miss = INFINITY};
    double before = INFINITY, here = miss(s, &c->samples[0].point, position);
    for (int i = 0; i < c->count; i++) {
        const double after = i + 1 < c->count ? miss(s, &c->samples[i + 1].point, position) : here;
        if (here < before && here <= after) {
            const nearest_sample seen = minimise_miss(s, c, i, sense, position);
            best = seen.miss < best.miss ? seen : best;
        }
        before = here;
        here = after;
    }
    return best;
}

/* Whether the task runs against the samples, which is so if they meet its second position after its
 * last. With only two positions, it is so if the other way round has fewer dead points, or has as
 * many and is shorter. */
static bool runs_backwards(const motion_simulation *s, const sampled_circuit *c) {
    const double second = find_position(s, c, 1, 1).at.arc, whole = c->samples[c->count - 1].arc;
    if (s->positions > 2)
        return second > find_position(s, c, 1, s->positions - 1).at.arc;
    int excess = 0;
    for (int i = 0; i < c->count; i++)
        if (c->samples[i].dead || c->samples[i].returns)
            excess += c->samples[i].arc < second ? 1 : -1;
    return excess != 0 ? excess > 0 : second > whole / 2;
}

/* Gives each position after the first a sample of its own. */
static void mark_positions(const motion_simulation *s, sampled_circuit *c, double sense) {
    nearest_sample seen[MOST_POSITIONS];
    for (int j = 1; j < s->positions; j++)
        seen[j] = find_position(s, c, sense, j);
    for (int j = 1; j < s->positions; j++) {
        int at = c->count;
        APPEND(s->arena, c->samples, c->count);
        for (; at > 1 &&
               (c->samples[at - 1].arc > seen[j].at.arc || (c->closed && at == c->count - 1));
             at--)
            c->samples[at] = c->samples[at - 1];
        c->samples[at] = seen[j].at;
        for (int earlier = 1; earlier < j; earlier++)
            c->positions[earlier] += c->positions[earlier] >= at;
        c->positions[j] = at;
        c->misses[j] = sqrt(seen[j].miss);
    }
}

sampled_circuit circuit_sample_evenly(const motion_simulation *s, int samples) {
    const sampled_circuit rough = trace(s, 1, MOTION_ROUGH_STEP);
    const double sense = runs_backwards(s, &rough) ? -1 : 1;
    const double length = fmax(rough.samples[rough.count - 1].arc, MOTION_LEAST_LENGTH);
    const double planned = MOTION_SAMPLE_SURPLUS * fmax(samples, MOTION_FEWEST_SAMPLES) + 2;
    sampled_circuit c = trace(s, sense, length / planned);
    mark_positions(s, &c, sense);
    return c;
}
