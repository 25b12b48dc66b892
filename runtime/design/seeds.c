#include "runtime/design/seeds.h"

#include "runtime/analyze/chain.h"
#include "runtime/design/constants.h"

#include <string.h>

static double random_scale(random_state *random, double least, double most) {
    return least * exp(log(most / least) * random_uniform(random));
}

static void draw_about(const fit_trial *t, int joint, double complex centre, double spread) {
    const contender *c = t->contender;
    const bool held = c->layout.held >> joint & 1;
    trial_set_dimension(t, joint, held ? c->held[joint] : centre);
    t->draws[DRAW_SPREADS + joint] = held ? 0 : spread;
}

/* A similarity would move the joints that are held, and change the travel of a timed driver. */
static bool can_be_placed(const seed_source *s, const contender *c) {
    return !c->layout.held && !(c->driver_slides && s->target->inputs);
}

static void begin_seed(seed_source *s, const fit_trial *t, bool placing) {
    t->rows[TRIAL_ERROR] = 0;
    t->rows[TRIAL_PENALTY] = FIRST_PENALTY;
    t->rows[TRIAL_DAMPING] = FIRST_DAMPING;
    t->draws[DRAW_STREAM] = (double)(random_bits(&s->random) >> 12);
    t->draws[DRAW_PLACING] = placing && can_be_placed(s, t->contender);
}

/* ---- At random ---- */

/* Returns the stroke. Untimed points start somewhere between even steps and a steady speed. */
static double draw_timing(seed_source *s, const contender *c, double *shares) {
    const design_target *t = s->target;
    const bool closed = s->request->closed;
    const int n = t->positions, steps = s->request->target.positions - !closed;
    if (t->inputs) {
        const double stroke = closed ? copysign(2 * M_PI, t->inputs[1]) : t->inputs[n - 1];
        for (int j = 0; j < n; j++)
            shares[j] = t->inputs[j] / stroke;
        return stroke;
    }
    double length = 0;
    for (int j = 0; j < n; j++) {
        shares[j] = length;
        const double complex chord = target_at(t, (j + 1) % n) - target_at(t, j);
        length += j < n - !closed ? sqrt(creal(chord * conj(chord))) : 0;
    }
    const double even = random_uniform(&s->random);
    for (int j = 0; j < n; j++)
        shares[j] =
            even * (t->sources ? t->sources[j] : j) / steps + (1 - even) * shares[j] / length;
    shares[n - 1] = closed ? shares[n - 1] : 1;
    const double stroke = closed ? 2 * M_PI
                          : c->driver_slides
                              ? random_scale(&s->random, SHORTEST_TRAVEL, LONGEST_TRAVEL)
                              : random_scale(&s->random, SHORTEST_STROKE, 2 * M_PI);
    return random_bits(&s->random) & 1 ? stroke : -stroke;
}

/* A place in the box of some region that the joint is to lie in. Returns false if it has none. */
static bool draw_in_region(seed_source *s, const fit_trial *t, int joint) {
    const design_request *r = s->request;
    for (int i = 0; i < r->regions.count; i++) {
        const packed_constraint *own = &r->regions.constraints[i];
        if (own->kind != RULE_INSIDE || !(t->contender->layout.tested[i] >> joint & 1))
            continue;
        const packed_region *region =
            &r->regions.regions[own->first + random_below(&s->random, own->count)];
        const double *n = r->regions.numbers + region->first;
        double low[2] = {INFINITY, INFINITY}, high[2] = {-INFINITY, -INFINITY};
        const bool round = region->shape == REGION_CIRCLE;
        for (int k = 0; k < region->count - round; k++) {
            low[k % 2] = fmin(low[k % 2], n[k] - (round ? n[2] : 0));
            high[k % 2] = fmax(high[k % 2], n[k] + (round ? n[2] : 0));
        }
        const double half = fmin(high[0] - low[0], high[1] - low[1]) / 2;
        const double x = random_between(&s->random, low[0] + half, high[0] - half),
                     y = random_between(&s->random, low[1] + half, high[1] - half);
        draw_about(t, joint, (CMPLX(x, y) - r->target.centre) / r->target.size,
                   half / r->target.size);
        return true;
    }
    return false;
}

/* The joints are anywhere in a square about the driver. A crank that is to go far is drawn short,
 * so that more of the draws can turn it. Half the seeds of a job with regions are drawn in those.
 */
void seed_at_random(seed_source *s, const fit_trial *t) {
    const contender *c = t->contender;
    const mechanism *k = c->mechanism;
    const int driver = driver_joint(k);
    const bool in_regions = s->request->regions.region_count > 0 && random_bits(&s->random) & 1;
    begin_seed(s, t, !in_regions);
    const double stroke = t->rows[TRIAL_VARIABLES] = draw_timing(s, c, trial_shares(t));
    const double spread = t->draws[DRAW_PLACING] > 0 ? 1 : random_scale(&s->random, 0.7, 3);
    const bool goes_far = s->request->whole_turn || fabs(stroke) > M_PI / 2;
    const double crank = goes_far ? random_between(&s->random, SHORTEST_CRANK, LONGEST_CRANK) : 1;
    double complex pivot = c->driver_slides ? 0 : c->held[driver];
    if (!(c->layout.held >> driver & 1) && t->draws[DRAW_PLACING] == 0)
        pivot = spread * random_uniform(&s->random) * random_phase(&s->random);
    for (int j = 0; j < c->dimensions; j++) {
        if (contender_slides(c, j))
            draw_about(t, j, 0, 1);
        else if (j == c->point && t->draws[DRAW_PLACING] == 0)
            draw_about(t, j, target_at(s->target, 0), 0);
        else if (in_regions && draw_in_region(s, t, j))
            continue;
        else if (!c->driver_slides && k->holders[j] >> k->ends[driver][1] & 1)
            draw_about(t, j, pivot, j == driver ? 0 : crank * spread);
        else
            draw_about(t, j, 0, spread);
    }
}

/* ---- From other trials ---- */

static int source_of(const design_target *t, int position) {
    return t->sources ? t->sources[position] : position;
}

void shares_transfer(const fit_trial *to, const design_target *to_target, const fit_trial *from,
                     const design_target *from_target) {
    const double *known = trial_shares(from);
    to->rows[TRIAL_VARIABLES] = from->rows[TRIAL_VARIABLES];
    for (int j = 0, i = 0; j < to_target->positions; j++) {
        const int row = source_of(to_target, j);
        while (source_of(from_target, i + 1) < row)
            i++;
        const int before = source_of(from_target, i), after = source_of(from_target, i + 1);
        const double onward = (double)(row - before) / (after - before);
        trial_shares(to)[j] = to_target->inputs ? to_target->inputs[j] / to->rows[TRIAL_VARIABLES]
                                                : (1 - onward) * known[i] + onward * known[i + 1];
    }
}

void seed_as(seed_source *s, const fit_trial *t, const fit_trial *parent) {
    begin_seed(s, t, false);
    memcpy(t->rows, parent->rows, (size_t)trial_rows(t->contender, s->target) * sizeof *t->rows);
    trial_stiffen(t, EXPLORING_STIFFNESS);
}

/* Either every joint is shaken, or one or two are drawn anew. */
void seed_varied(seed_source *s, const fit_trial *t, const fit_trial *parent) {
    const contender *c = t->contender;
    seed_as(s, t, parent);
    begin_seed(s, t, s->request->regions.region_count == 0);
    const bool shaken = random_bits(&s->random) & 1;
    const int first = random_below(&s->random, c->dimensions),
              second = random_below(&s->random, 2 * c->dimensions);
    const double spread = random_scale(&s->random, LEAST_SHAKE, MOST_SHAKE);
    for (int j = 0; j < c->dimensions; j++) {
        const double complex z = trial_dimension(parent, j);
        if (shaken)
            draw_about(t, j, z + spread * (1 + cabs(z)) * random_phase(&s->random), spread);
        else if (j == first || j == second)
            draw_about(t, j, contender_slides(c, j) ? 0 : z + random_phase(&s->random),
                       REDRAWN_SPREAD);
    }
}

/* A dyad that hangs on the parent's traced point, with the new point at that joint, traces the
 * parent's own curve. One that drives the parent from near its pivot only changes its timing. */
void seed_grown(seed_source *s, const fit_trial *t, const fit_trial *parent,
                const design_target *parent_target, const dyad_growth *g) {
    const contender *c = t->contender, *small = parent->contender;
    begin_seed(s, t, s->request->regions.region_count == 0);
    shares_transfer(t, s->target, parent, parent_target);
    const double near = random_scale(&s->random, LEAST_SHAKE, 2 * MOST_SHAKE),
                 spread = random_scale(&s->random, 0.7, 3);
    /* A function's linkage may be turned and scaled, and must make room for the new pivot. */
    const double complex factor =
        c->point < 0 && !c->driver_slides ? random_complex(&s->random) : 1;
    const int pivot = small->layout.places[driver_joint(small->mechanism)];
    const double complex centre = g->carrier < 0 ? trial_dimension(parent, pivot) : 0;
    for (int j = 0; j < c->dimensions; j++) {
        if (g->joints[j] >= 0)
            draw_about(t, j, factor * trial_dimension(parent, g->joints[j]), 0);
        else if (contender_slides(c, j))
            draw_about(t, j, 0, 1);
        else if (j == g->carrier && c->point >= 0)
            draw_about(t, j, trial_dimension(parent, small->point), near);
        else
            draw_about(t, j, centre, j == driver_joint(c->mechanism) ? near : spread);
    }
}
