/* A timed position is where the driver has the task's input. Any other is where the linkage comes
 * nearest to it, with angles in radians and lengths in sizes of the task. */
#include "runtime/analyze/fit.h"

#include "runtime/analyze/constants.h"

#include <math.h>
#include <string.h>

typedef struct position_search {
    const driven_branch *branch;
    const task_gauges *gauges;
    double size;
    int position;
    int count;     /* of the different nodes */
    double *costs; /* [positions][count] */
} position_search;

static double cost_of(const void *context, const linkage_state *state) {
    const position_search *s = context;
    double sum = 0;
    for (int c = 0; c < s->gauges->task->column_count; c++) {
        const double unit = s->gauges->mechanism->task->angular[c] ? 180 / M_PI : s->size;
        const double error = gauge_error(s->gauges, state, s->position, c) / unit;
        sum += isnan(error) ? 0 : error * error;
    }
    return sum;
}

/* The farthest that the task's lengths go from its first position. */
static double task_size(const task_gauges *g, double otherwise) {
    const checked_task *task = g->task;
    double size = 0;
    for (int p = 1; p < task->positions; p++) {
        double sum = 0;
        for (int c = 0; c < task->column_count; c++)
            sum += g->mechanism->task->angular[c]
                       ? 0
                       : pow(task->values[p * task->column_count + c] - task->values[c], 2);
        size = fmax(size, sqrt(sum));
    }
    return size > 0 ? size : otherwise;
}

/* Near a cusp the path comes by twice within a step, so each side of the node is searched too. */
static branch_minimum refine(position_search *s, int position, int node) {
    const bool round = s->branch->turns_fully;
    const double from = round || node > 0 ? node - 1 : node;
    const double to = round || node < s->count - 1 ? node + 1 : node;
    const branch_measure cost = {cost_of, s};
    s->position = position;
    branch_minimum best = branch_refine(s->branch, cost, node, from, to);
    for (int side = 0; side < 2; side++) {
        const double end = side ? to : from;
        const branch_minimum other =
            branch_refine(s->branch, cost, (node + end) / 2, fmin(node, end), fmax(node, end));
        best = sqrt(other.value) + SAME_LENGTH < sqrt(best.value) ? other : best;
    }
    return best;
}

static bool is_local_minimum(const position_search *s, int position, int node) {
    const double *costs = s->costs + (size_t)position * s->count;
    const int n = s->count, round = s->branch->turns_fully;
    return ((node == 0 && !round) || costs[node] < costs[(node + n - 1) % n]) &&
           ((node == n - 1 && !round) || costs[node] <= costs[(node + 1) % n]);
}

/* These two fill in the stations, and return the root of the sum of their costs. */
static double match_nearest(position_search *s, double *stations) {
    double sum = 0;
    for (int p = 0; p < s->gauges->task->positions; p++) {
        branch_minimum best = refine(s, p, s->branch->start % s->count);
        for (int i = 0; i < s->count; i++) {
            const branch_minimum one = is_local_minimum(s, p, i) ? refine(s, p, i) : best;
            best = sqrt(one.value) + SAME_LENGTH < sqrt(best.value) ? one : best;
        }
        const int found = (int)round(best.station);
        for (int i = found - CUSP_STEPS; i <= found + CUSP_STEPS; i++) {
            const bool exists = s->branch->turns_fully || (i >= 0 && i < s->count);
            const branch_minimum one = exists ? refine(s, p, i) : best;
            best = sqrt(one.value) + SAME_LENGTH < sqrt(best.value) ? one : best;
        }
        stations[p] = best.station;
        sum += best.value;
    }
    return sqrt(sum);
}

/* The cheapest nodes in order, going `sense` from `first`, by dynamic programming. */
static double cheapest_run(arena *a, const position_search *s, int first, int sense, int *nodes) {
    arena *scratch = arena_child(a);
    const int n = s->count, positions = s->gauges->task->positions;
    double *totals = NEW(scratch, double, n); /* of the positions so far, within so many steps */
    int *steps = NEW(scratch, int, (size_t)positions *n);
    for (int p = 0; p < positions; p++)
        for (int i = 0, *own = steps + (size_t)p * n; i < n; i++) {
            totals[i] += s->costs[(size_t)p * n + (first + n + sense * i) % n];
            const bool earlier = i > 0 && totals[i - 1] <= totals[i];
            totals[i] = earlier ? totals[i - 1] : totals[i];
            own[i] = earlier ? own[i - 1] : i;
        }
    for (int p = positions - 1, i = n - 1; p >= 0; p--) {
        i = steps[(size_t)p * n + i];
        nodes[p] = first + sense * i;
    }
    const double total = totals[n - 1];
    arena_free(scratch);
    return total;
}

static double match_in_order(arena *a, position_search *s, double *stations) {
    const int positions = s->gauges->task->positions;
    int *nodes = NEW(a, int, positions), *best = NEW(a, int, positions);
    double least = INFINITY, sum = 0;
    for (int first = 0; first < s->count; first++)
        for (int sense = -1; sense <= 1; sense += 2) {
            if (s->branch->turns_fully ? !is_local_minimum(s, 0, first)
                                       : first != (sense > 0 ? 0 : s->count - 1))
                continue;
            const double total = cheapest_run(a, s, first, sense, nodes);
            if (total < least)
                memcpy(best, nodes, positions * sizeof *best);
            least = fmin(least, total);
        }
    for (int p = 0; p < positions; p++) {
        const branch_minimum one = refine(s, p, best[p]);
        stations[p] = one.station;
        sum += one.value;
    }
    return sqrt(sum);
}

/* Whether the driver meets the stations in order, going one way. If a crank does, its stations are
 * moved by whole laps so as to follow one another. */
static bool put_in_order(arena *a, const driven_branch *b, double *stations, int positions) {
    const double lap = b->count - 1, slack = BRANCH_RESOLUTION / BRANCH_SPACING;
    double *runs = NEW(a, double, 2 * positions), lengths[2] = {0};
    for (int way = 0; way < 2; way++) {
        const double sense = way ? -1 : 1;
        double *run = runs + way * positions, at = NAN;
        for (int p = 0; p < positions; p++) {
            double ahead = sense * (stations[p] - at);
            ahead -= b->turns_fully ? lap * floor((ahead + slack) / lap) : 0;
            run[p] = isnan(at) ? stations[p] : at + sense * ahead;
            at = isnan(run[p]) ? at : run[p];
            lengths[way] += ahead < -slack ? INFINITY : fmax(ahead, 0);
        }
    }
    const int way = lengths[1] < lengths[0];
    if (!(lengths[way] <= lap + slack))
        return false;
    memcpy(stations, runs + way * positions, positions * sizeof *stations);
    return true;
}

static void fit_untimed(arena *a, const driven_branch *b, task_fit *fit) {
    const int positions = fit->gauges.task->positions;
    position_search s = {b, &fit->gauges, task_size(&fit->gauges, b->chain.size),
                         .count = b->count - b->turns_fully};
    s.costs = NEW(a, double, (size_t)positions *s.count);
    for (int i = 0; i < s.count; i++) {
        const linkage_state state = chain_state(&b->chain, b->nodes[i].coordinates);
        for (s.position = 0; s.position < positions; s.position++)
            s.costs[(size_t)s.position * s.count + i] = cost_of(&s, &state);
    }
    const double nearest = match_nearest(&s, fit->stations);
    fit->in_order = put_in_order(a, b, fit->stations, positions);
    double *ordered = NEW(a, double, positions);
    if (!fit->in_order &&
        match_in_order(a, &s, ordered) <= ORDER_PRICE * nearest + BRANCH_RESOLUTION) {
        memcpy(fit->stations, ordered, positions * sizeof *ordered);
        fit->in_order = true;
    }
    const double laps = b->turns_fully ? round(fit->stations[0] / s.count) : 0;
    for (int p = 0; p < positions; p++)
        fit->stations[p] -= laps * s.count;
}

static void fit_timed(arena *a, const driven_branch *b, task_fit *fit) {
    const task_gauges *g = &fit->gauges;
    const double least = b->nodes[0].input;
    for (int p = 0; p < g->task->positions; p++) {
        const double input =
            g->task->values[p * g->task->column_count + g->timing] - g->homes[g->timing];
        fit->stations[p] = branch_seek(b, input);
        if (isnan(fit->stations[p]) && !driver_slides(g->mechanism))
            fit->stations[p] = branch_seek(b, input - 360 * floor((input - least) / 360));
        fit->unreached += isnan(fit->stations[p]);
    }
    /* Inputs that go one way are kept as they are, even over several turns. */
    bool rises = true, falls = true;
    for (int p = 1; p < g->task->positions; p++) {
        rises &= fit->stations[p] >= fit->stations[p - 1];
        falls &= fit->stations[p] <= fit->stations[p - 1];
    }
    fit->in_order = rises || falls || put_in_order(a, b, fit->stations, g->task->positions);
}

task_fit task_fit_find(arena *a, const driven_branch *b, const task_gauges *g) {
    task_fit fit = {.gauges = *g, .stations = NEW(a, double, g->task->positions)};
    arena *scratch = arena_child(a);
    (g->timing >= 0 ? fit_timed : fit_untimed)(scratch, b, &fit);
    arena_free(scratch);
    return fit;
}
