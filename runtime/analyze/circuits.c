/* Sorts assemblies into circuits, by tracing from each that is on none so far. */
#include "runtime/analyze/assemblies.h"
#include "runtime/analyze/constants.h"
#include "runtime/synth/circuit.h"

/* Steps along the tangent to the foot of a point, each of which squares the distance left. */
enum { PROJECTIONS = 5 };

static bool passes_through(const motion_simulation *s, const sampled_circuit *c,
                           const complex_lane *q, double radius) {
    const kernel_model *m = s->model;
    double chord[MOST_COORDINATES] = {0};
    for (const circuit_sample *from = c->samples; from < c->samples + c->count; from++) {
        curve_point p = from->point;
        curve_chord(m, chord, q, p.q);
        for (int i = 0;
             i < PROJECTIONS && curve_dot(m, chord, chord) < BRANCH_SPACING * BRANCH_SPACING; i++) {
            const curve_point before = p;
            if (from->changes ||
                !curve_step(m, &p, &before, &s->design, curve_dot(m, chord, before.tangent)))
                break;
            curve_chord(m, chord, q, p.q);
            if (sqrt(curve_dot(m, chord, chord)) < radius)
                return true;
        }
    }
    return false;
}

/* Gives the number to the assemblies on a part of a circuit, which was traced from `start`. */
static void claim(const motion_simulation *s, const sampled_circuit *c,
                  const linkage_assembly *start, assembly_set *sets, int number) {
    const mechanism *k = s->mechanism;
    for (assembly_set *set = sets; set < sets + PROBED_INPUTS; set++)
        for (linkage_assembly *other = set->items; other < set->items + set->count; other++) {
            complex_lane q[MOST_COORDINATES] = {0};
            for (int i = 0; i < k->coordinate_count; i++) {
                const double move = other->state.coordinates[i] - start->state.coordinates[i];
                q[i] = i < k->turn_count ? complex_exp(complex_of(0, move))
                                         : complex_of(move / s->design.size, 0);
            }
            const double radius =
                k->coordinate_count * (start->radius + other->radius) + BRANCH_TOLERANCE;
            if (!other->circuit && passes_through(s, c, q, radius))
                other->circuit = number;
        }
}

/* Returns false if the tracer cannot leave the assembly. */
static bool trace_from(arena *a, const mechanism *k, linkage_assembly *start, assembly_set *sets,
                       int number) {
    arena *scratch = arena_child(a);
    double row[LOCKSTEP_MOST_COLUMNS];
    places_row(k, &start->state.at, row);
    const motion_simulation s = simulation_create(scratch, k, row, 0);
    bool closed = false, moved = false;
    for (int sense = 1; sense >= -1 && !closed; sense -= 2) {
        const sampled_circuit c = circuit_follow(&s, sense, BRANCH_SPACING);
        closed = c.closed;
        if (c.samples[c.count - 1].arc > BRANCH_SPACING) {
            moved = true;
            start->circuit = number;
            claim(&s, &c, start, sets, number);
        }
    }
    arena_free(scratch);
    return moved;
}

/* An assembly this far along a slider may be on a circuit that was left before it got there. */
static bool is_far(const mechanism *k, const linkage_state *state, const linkage_state *first) {
    double size = 0, travel = 0;
    for (int j = 0; j < k->model->linkage.joint_count; j++)
        size = fmax(size, cabs(first->at.places[j] - first->at.places[0]));
    for (int i = k->turn_count; i < k->coordinate_count; i++)
        travel = fmax(travel, fabs(state->coordinates[i] - first->coordinates[i]));
    return k->slider_count > 1 && travel > size * MOTION_FARTHEST_TRAVEL / 2;
}

int assemblies_trace(arena *a, const mechanism *k, assembly_set *sets) {
    int count = 0;
    for (assembly_set *set = sets; set < sets + PROBED_INPUTS; set++)
        for (linkage_assembly *one = set->items; one < set->items + set->count; one++)
            if (!one->circuit && !one->loose && !is_far(k, &one->state, &sets[0].items[0].state))
                count += trace_from(a, k, one, sets, count + 1);
    return count;
}
