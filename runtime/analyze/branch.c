#include "runtime/analyze/branch.h"

#include "runtime/analyze/constants.h"
#include "runtime/synth/circuit.h"

#include <float.h>

/* ---- Between the tracer's coordinates and ours ---- */

static void to_point(const motion_simulation *s, const double *coordinates, curve_point *p) {
    const mechanism *k = s->mechanism;
    for (int i = 0; i < k->coordinate_count; i++)
        p->q[i] = i < k->turn_count ? complex_exp(complex_of(0, coordinates[i]))
                                    : complex_of(coordinates[i] / s->design.size, 0);
}

/* The node of a point, with the angles that are nearest to those of `near`. */
static branch_node node_at(const motion_simulation *s, const curve_point *p,
                           const branch_node *near) {
    const mechanism *k = s->mechanism;
    branch_node node = {0};
    for (int i = 0; i < k->coordinate_count; i++) {
        const double angle = angle_of(p->q[i]);
        node.coordinates[i] =
            i < k->turn_count
                ? angle + 2 * M_PI * round((near->coordinates[i] - angle) / (2 * M_PI))
                : p->q[i].re * s->design.size;
    }
    node.input = driver_input(k, node.coordinates);
    return node;
}

/* Of the transmission angle. */
static double sine_at(const motion_simulation *s, const complex_lane *q) {
    return fabs(driver_state_at(s->model, q, &s->design, s->driver).sine);
}

/* ---- Tracing ---- */

/* The circuit, one way from the first position. */
typedef struct circuit_half {
    sampled_circuit circuit;
    branch_node *nodes;
    int reach; /* the last sample that the driver gets to */
    branch_end end;
} circuit_half;

static circuit_half follow(const motion_simulation *s, double sense, bool starts_dead) {
    circuit_half h = {.circuit = circuit_follow(s, sense, BRANCH_SPACING), .end = END_SINGULAR};
    const circuit_sample *samples = h.circuit.samples;
    h.nodes = NEW(s->arena, branch_node, h.circuit.count);
    for (int i = 1; i < h.circuit.count; i++) {
        h.nodes[i] = node_at(s, &samples[i].point, &h.nodes[i - 1]);
        h.nodes[i].changes = samples[i].changes;
    }
    while (h.end == END_SINGULAR && h.reach + 1 < h.circuit.count) {
        const circuit_sample *next = &samples[++h.reach];
        if (next->dead && !(starts_dead && next->arc < BRANCH_RESOLUTION))
            h.end = END_DEAD_POINT;
        else if (s->mechanism->slider_count > 1 &&
                 curve_travel(s->model, &next->point) > MOTION_FARTHEST_TRAVEL)
            h.end = END_FAR;
    }
    return h;
}

/* Whether the tracer gets clear of the first position before it stops or meets a change point. */
static bool gets_away(const sampled_circuit *c) {
    int i = 0;
    while (i + 1 < c->count && !c->samples[i].changes)
        i++;
    return c->samples[i].arc > CLEAR_OF_CHANGE_POINT;
}

/* Of a closed circuit, each way round lists the dead points in its own half. */
static void list_dead_points(arena *a, driven_branch *b, const circuit_half halves[2]) {
    int total = 0;
    for (int i = 0; i < halves[0].circuit.count; i++)
        total += halves[0].circuit.samples[i].dead;
    for (int side = 0; side < 2; side++)
        for (int i = 0; i < halves[side].circuit.count; i++)
            if (halves[side].circuit.samples[i].dead &&
                (!halves[0].circuit.closed || b->dead_count < (side ? total : (total + 1) / 2)))
                *APPEND(a, b->dead, b->dead_count) = halves[side].nodes[i];
}

const driven_branch *branch_trace(arena *a, const mechanism *k, const joint_places *at) {
    double row[LOCKSTEP_MOST_COLUMNS];
    places_row(k, at, row);
    motion_simulation *s = NEW(a, motion_simulation, 1);
    *s = simulation_create(a, k, row, 0);
    driven_branch *b = NEW(a, driven_branch, 1);
    b->chain = chain_create(a, k, at);
    b->simulation = s;
    b->starts_dead = !(sine_at(s, s->design.poses[0]) > DEAD_SINE);
    s->arena = arena_child(a);
    circuit_half halves[2] = {follow(s, 1, b->starts_dead), follow(s, -1, b->starts_dead)};
    const bool clear = gets_away(&halves[0].circuit) && gets_away(&halves[1].circuit);
    list_dead_points(a, b, halves);
    b->turns_fully = halves[0].circuit.closed && halves[0].end == END_SINGULAR &&
                     fabs(halves[0].nodes[halves[0].reach].input) > 180;
    const int up = halves[0].nodes[halves[0].reach].input <
                   halves[1].nodes[halves[1].reach].input * !b->starts_dead;
    circuit_half *rising = &halves[up], *falling = &halves[!up];
    if (b->turns_fully)
        falling->reach = 0;
    if (b->starts_dead)
        halves[1].reach = 0, halves[1].end = END_DEAD_POINT;
    b->ends[0] = falling->end;
    b->ends[1] = rising->end;
    b->start = falling->reach;
    b->count = b->start + rising->reach + 1;
    b->nodes = NEW(a, branch_node, b->count);
    for (int i = 0; i < b->count; i++)
        b->nodes[i] = i < b->start ? falling->nodes[b->start - i] : rising->nodes[i - b->start];
    arena_free(s->arena);
    s->arena = a;
    const double span = b->nodes[b->count - 1].input - b->nodes[0].input;
    const double least = BRANCH_RESOLUTION * (driver_slides(k) ? b->chain.size : DEGREES);
    return clear && span > least ? b : NULL;
}

/* ---- Points of the branch ---- */

/* Newton's method takes the point of the chord onto the curve. Beside a change point it may not
 * settle, but the chords there are so short that they are on the curve already. */
static branch_node branch_node_at(const driven_branch *b, double station) {
    const motion_simulation *s = b->simulation;
    const int last = b->count - 1;
    const double laps = b->turns_fully ? floor(station / last) : 0;
    const double within = fmin(fmax(station - laps * last, 0), last);
    const int i = (int)fmin(within, last - 1);
    const double *from = b->nodes[i].coordinates, *to = b->nodes[i + 1].coordinates;
    branch_node chord = {0};
    for (int c = 0; c < s->mechanism->coordinate_count; c++)
        chord.coordinates[c] =
            from[c] + (within - i) * (to[c] - from[c]) + laps * b->nodes[last].coordinates[c];
    chord.input = driver_input(s->mechanism, chord.coordinates);
    curve_point p = {0};
    to_point(s, chord.coordinates, &p);
    return within > i && curve_correct(s->model, &p, &s->design, BRANCH_TOLERANCE)
               ? node_at(s, &p, &chord)
               : chord;
}

linkage_state branch_state(const driven_branch *b, double station) {
    return chain_state(&b->chain, branch_node_at(b, station).coordinates);
}

double branch_seek(const driven_branch *b, double input) {
    const int last = b->count - 1;
    const double period = b->nodes[last].input, laps = b->turns_fully ? floor(input / period) : 0;
    const double wanted = b->turns_fully ? fmin(fmax(input - laps * period, 0), period) : input;
    if (!(wanted >= b->nodes[0].input && wanted <= b->nodes[last].input))
        return NAN;
    int below = 0, above = last;
    while (above - below > 1)
        *(b->nodes[(below + above) / 2].input <= wanted ? &below : &above) = (below + above) / 2;
    /* False position, which halves the value at an end that stays (the Illinois method). */
    double at[2] = {below, above},
           off[2] = {b->nodes[below].input - wanted, b->nodes[above].input - wanted};
    const double enough = 4 * DBL_EPSILON * fmax(fabs(wanted), off[1] - off[0]);
    double station = below;
    for (int i = 0, moved = -1; i < BRANCH_SEEK_STEPS && off[0] < 0; i++) {
        station = at[0] + (at[1] - at[0]) * off[0] / (off[0] - off[1]);
        const double error = branch_node_at(b, station).input - wanted;
        const int side = error > 0;
        if (fabs(error) <= enough || station == at[side])
            break;
        off[!side] /= side == moved ? 2 : 1;
        at[side] = station, off[side] = error, moved = side;
    }
    return station + laps * last;
}

double branch_transmission(const driven_branch *b, const linkage_state *state) {
    const motion_simulation *s = b->simulation;
    curve_point p = {0};
    to_point(s, state->coordinates, &p);
    return DEGREES * asin(fmin(sine_at(s, p.q), 1));
}

/* ---- Minima ---- */

static branch_minimum measure_at(const driven_branch *b, branch_measure m, double station) {
    const linkage_state state = branch_state(b, station);
    return (branch_minimum){station, m.of(m.context, &state)};
}

branch_minimum branch_refine(const driven_branch *b, branch_measure m, double node, double from,
                             double to) {
    const double golden_section = 0.382;
    double low = fmax(node - 1, from), high = fmin(node + 1, to);
    branch_minimum best = measure_at(b, m, node);
    for (int i = 0; i < BRANCH_GOLDEN_SECTIONS; i++) {
        const double at = best.station;
        const branch_minimum next =
            measure_at(b, m, at + golden_section * (high - at > at - low ? high - at : low - at));
        if (next.value < best.value) {
            *(next.station > at ? &low : &high) = at;
            best = next;
        } else {
            *(next.station > at ? &high : &low) = next.station;
        }
    }
    return best;
}

branch_minimum branch_least(const driven_branch *b, branch_measure m, double from, double to) {
    branch_minimum before = {from, INFINITY}, here = measure_at(b, m, from), best = here;
    for (bool last = false; !last;) {
        last = here.station >= to;
        const branch_minimum after =
            last ? here : measure_at(b, m, fmin(floor(here.station) + 1, to));
        if (here.value < before.value && here.value <= after.value) {
            const branch_minimum refined = branch_refine(b, m, here.station, from, to);
            best = refined.value < best.value ? refined : best;
        }
        before = here;
        here = after;
    }
    return best;
}

static double transmission_of(const void *branch, const linkage_state *state) {
    return branch_transmission(branch, state);
}

branch_minimum branch_worst_transmission(const driven_branch *b, double from, double to) {
    for (int i = 0; i < b->count; i++) {
        const int end = i == 0 ? 0 : i == b->count - 1 ? 1 : -1;
        const bool dead = !b->turns_fully && end >= 0 && b->ends[end] == END_DEAD_POINT;
        if ((dead || b->nodes[i].changes) && i >= from && i <= to)
            return (branch_minimum){i, 0};
    }
    return branch_least(b, (branch_measure){transmission_of, b}, from, to);
}
