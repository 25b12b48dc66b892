/* Finding the task's positions on a circuit, from the task's values alone.
 *
 * Those may fit several points of the circuit: an input angle is met once on each branch, and so is
 * a pose that a further dyad has no part in. The design's position is then the point that the
 * driver comes to, in order and without passing a dead point. */
#include "runtime/synth/circuit.h"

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
                                    int position) {
    const double golden_section = 0.382;
    const circuit_sample *here = &c->samples[index];
    double low = c->samples[index - (index > 0)].arc - here->arc;
    double high = c->samples[index + (index + 1 < c->count)].arc - here->arc;
    nearest_sample best = {.at = {.point = here->point, .arc = here->arc, .sense = here->sense},
                           .miss = miss(s, &here->point, position)};
    for (int iteration = 0; iteration < MOTION_GOLDEN_SECTIONS; iteration++) {
        const double at = best.at.arc - here->arc;
        const double next = at + golden_section * (high - at > at - low ? high - at : low - at);
        curve_point p;
        const double value = miss_ahead(s, &p, here, here->sense * next, position);
        if (value < best.miss) {
            *(next > at ? &low : &high) = at;
            best = (nearest_sample){
                .at = {.point = p, .arc = here->arc + next, .sense = here->sense}, .miss = value};
        } else {
            *(next > at ? &high : &low) = next;
        }
    }
    return best;
}

/* The points of the circuit that fit one position equally well, in the order of the samples. */
typedef struct position_fits {
    int count;
    nearest_sample *fits;
} position_fits;

static position_fits find_fits(const motion_simulation *s, const sampled_circuit *c, int position) {
    position_fits found = {0};
    double before = INFINITY, here = miss(s, &c->samples[0].point, position), least = INFINITY;
    for (int i = 0; i < c->count; i++) {
        const double after = i + 1 < c->count ? miss(s, &c->samples[i + 1].point, position) : here;
        if (here < before && here <= after) {
            const nearest_sample seen = minimise_miss(s, c, i, position);
            *APPEND(s->arena, found.fits, found.count) = seen;
            least = fmin(least, seen.miss);
        }
        before = here;
        here = after;
    }
    int kept = 0;
    for (int i = 0; i < found.count; i++)
        if (sqrt(found.fits[i].miss) <= sqrt(least) + MOTION_EQUAL_MISS)
            found.fits[kept++] = found.fits[i];
    found.count = kept;
    if (!kept)
        *APPEND(s->arena, found.fits, found.count) = (nearest_sample){c->samples[0], INFINITY};
    return found;
}

/* How many dead points, and runs through infinity, lie between two arcs. */
static int blockages(const sampled_circuit *c, double from, double to) {
    int count = 0;
    for (const circuit_sample *p = c->samples; p < c->samples + c->count; p++)
        count += (p->dead || p->returns) && p->arc >= fmin(from, to) && p->arc <= fmax(from, to);
    return count;
}

static double whole_arc(const sampled_circuit *c) {
    return c->samples[c->count - 1].arc;
}

static bool on_first_branch(const sampled_circuit *c, double arc) {
    return !blockages(c, 0, arc) || (c->closed && !blockages(c, arc, whole_arc(c)));
}

/* Chooses a fit for each position, and returns whether the driver meets them all in order. */
static bool choose_fits(const motion_simulation *s, const sampled_circuit *c,
                        const position_fits *all, bool backwards, nearest_sample *chosen) {
    double reached = backwards ? whole_arc(c) : 0;
    bool in_order = true;
    for (int j = 1; j < s->positions; j++) {
        enum { ELSEWHERE, ON_BRANCH, NEXT } best = ELSEWHERE;
        chosen[j] = all[j].fits[0];
        for (int i = 0; i < all[j].count && best != NEXT; i++) {
            const nearest_sample *fit = &all[j].fits[backwards ? all[j].count - 1 - i : i];
            const double arc = fit->at.arc;
            const bool next =
                (backwards ? arc < reached : arc > reached) && !blockages(c, reached, arc);
            if (next || (best == ELSEWHERE && on_first_branch(c, arc))) {
                chosen[j] = *fit;
                best = next ? NEXT : ON_BRANCH;
            }
        }
        reached = best == NEXT ? chosen[j].at.arc : reached;
        in_order &= best == NEXT;
    }
    return in_order;
}

/* Whether the task runs against the samples. A crank meets two positions in order either way round,
 * and then the design's stroke says which. If neither way is in order, it is so if the samples meet
 * the second position after the last; or with only two, if the other way has fewer dead points, or
 * has as many and is shorter. */
static bool runs_backwards(const motion_simulation *s, const sampled_circuit *c) {
    const bool rises = circuit_input_rises(s, &c->samples[0]);
    if (s->positions < 2)
        return !rises;
    position_fits all[MOST_POSITIONS];
    nearest_sample chosen[MOST_POSITIONS];
    for (int j = 1; j < s->positions; j++)
        all[j] = find_fits(s, c, j);
    const bool backwards = c->closed && choose_fits(s, c, all, true, chosen);
    const bool forwards = choose_fits(s, c, all, false, chosen);
    if (forwards != backwards)
        return backwards;
    if (forwards && fabs(s->stroke) > 0)
        return rises != (s->stroke > 0);
    const double second = chosen[1].at.arc, whole = whole_arc(c);
    if (s->positions > 2)
        return second > chosen[s->positions - 1].at.arc;
    const int excess = blockages(c, 0, second) - blockages(c, second, whole);
    return excess != 0 ? excess > 0 : second > whole / 2;
}

/* Whether the fits are all on the first branch, although the verdict says that the design's
 * positions are not. They are then other assemblies than the design's, with the same values of the
 * task. That cannot happen if the task has two values and the linkage only one loop. */
static bool contradict_verdict(const motion_simulation *s, const sampled_circuit *c,
                               const nearest_sample *chosen) {
    const mechanism *k = s->mechanism;
    if (!s->defective || !c->closed || (k->loop_count == 1 && k->model->task.column_count > 1))
        return false;
    for (int j = 0; j < s->positions; j++) {
        const circuit_sample *at = j ? &chosen[j].at : &c->samples[0];
        const double sine = driver_state_at(s->model, at->point.q, &s->design, s->driver).sine;
        if (!on_first_branch(c, at->arc) || fabs(sine) < MOTION_MARGINAL_SINE ||
            (j && sqrt(chosen[j].miss) > MOTION_EQUAL_MISS))
            return false;
    }
    return true;
}

/* Gives each position after the first a sample of its own. */
static void mark_positions(const motion_simulation *s, sampled_circuit *c) {
    position_fits all[MOST_POSITIONS];
    nearest_sample seen[MOST_POSITIONS];
    for (int j = 1; j < s->positions; j++)
        all[j] = find_fits(s, c, j);
    choose_fits(s, c, all, false, seen);
    const bool elsewhere = contradict_verdict(s, c, seen);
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
        c->misses[j] = elsewhere ? INFINITY : sqrt(seen[j].miss);
    }
}

sampled_circuit circuit_sample_evenly(const motion_simulation *s, int samples) {
    const sampled_circuit rough = circuit_follow(s, 1, MOTION_ROUGH_STEP);
    const double sense = runs_backwards(s, &rough) ? -1 : 1;
    const double length = fmax(rough.samples[rough.count - 1].arc, MOTION_LEAST_LENGTH);
    const double planned = MOTION_SAMPLE_SURPLUS * fmax(samples, MOTION_FEWEST_SAMPLES) + 2;
    sampled_circuit c = circuit_follow(s, sense, length / planned);
    mark_positions(s, &c);
    return c;
}
