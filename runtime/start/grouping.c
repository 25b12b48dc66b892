/* Chooses a Bezout start. The grouping of the unknowns with the least Bezout number is hard to
 * find, so this is a local search from a few guesses, with a budget in proportion to the paths that
 * it might save. */
#include "runtime/start/grouping.h"

#include "runtime/start/bezout.h"
#include "runtime/start/constants.h"

#include <math.h>
#include <string.h>

typedef struct grouping_search {
    arena *arena;
    const degrees *degrees;
    int n;
    double budget;
    start_plan best;
    bool several; /* the caller asked for more than one group */
} grouping_search;

/* Numbers the groups in the order that they first appear, and returns how many there are. */
static int renumber(arena *a, int *groups, int n) {
    int count = 0, *seen = NEW(a, int, n);
    for (int v = 0; v < n; v++) {
        int k = 0;
        while (k < count && seen[k] != groups[v])
            k++;
        if (k == count)
            seen[count++] = groups[v];
        groups[v] = k;
    }
    return count;
}

/* Infinite if it takes more than `most_steps` to count. Notes the best grouping so far. */
static double count_paths(grouping_search *s, int *groups, double most_steps) {
    arena *scratch = arena_child(s->arena);
    int n = s->n, count = renumber(scratch, groups, n);
    int *table = NEW(scratch, int, n *count), *column = NEW(scratch, int, n);
    for (int k = 0; k < count; k++) {
        degrees_in(s->degrees, column, groups, k);
        for (int i = 0; i < n; i++)
            table[i * count + k] = column[i];
    }
    double left = most_steps;
    const bezout *b = bezout_create(scratch, n, count, groups, table, &left);
    double number = b ? bezout_number(b) : INFINITY;
    s->budget -= most_steps - left + GROUPING_SETUP_STEPS +
                 (double)s->degrees->cost * (1 + GROUPING_PASSES_PER_GROUP * count);
    arena_free(scratch);
    if (number < s->best.paths && (count > 1 || !s->several)) {
        s->best.paths = number;
        s->best.group_count = count;
        memcpy(s->best.groups, groups, (size_t)n * sizeof *groups);
    }
    return number;
}

/* Moves an unknown to another group, alone or with all its own group. */
static void rearrange(int *trial, const int *groups, int n, int unknown, int to, bool whole) {
    for (int v = 0; v < n; v++)
        trial[v] = v == unknown || (whole && groups[v] == groups[unknown]) ? to : groups[v];
}

/* Takes the best merger of two groups, or the best move of one unknown, while either helps. */
static void descend(grouping_search *s, int *groups) {
    int n = s->n, *trial = NEW(s->arena, int, 2 * n), *next = trial + n;
    double number = count_paths(s, groups, GROUPING_STEPS_PER_COUNT);
    for (bool improved = isfinite(number); improved;) {
        improved = false;
        int count = renumber(s->arena, groups, n);
        for (int v = 0, groups_seen = 0; v < n && s->budget > 0; v++) {
            bool opens_group = groups[v] == groups_seen;
            groups_seen += opens_group;
            for (int move = 0; move < count + 1 + (opens_group ? groups[v] : 0); move++) {
                bool whole = move > count;
                if (move == groups[v] || s->budget <= 0)
                    continue;
                rearrange(trial, groups, n, v, whole ? move - count - 1 : move, whole);
                double found = count_paths(s, trial, GROUPING_STEPS_PER_COUNT);
                if (found < number || (found == number && whole && !improved)) {
                    number = found;
                    improved = true;
                    memcpy(next, trial, (size_t)n * sizeof *trial);
                }
            }
        }
        if (improved)
            memcpy(groups, next, (size_t)n * sizeof *groups);
    }
}

/* Puts each unknown where it raises the degrees least, and alone if that is by more than `slack`
 * times its own degrees. Unknowns that are never multiplied together come to share a group. */
static int *greedy_grouping(grouping_search *s, double slack) {
    int n = s->n, count = 0, *groups = NEW(s->arena, int, n), *column = NEW(s->arena, int, n);
    int *sums = NEW(s->arena, int, n), *raised = NEW(s->arena, int, n);
    for (int v = 0; v < n; v++)
        groups[v] = -1;
    for (int v = 0; v < n; v++) {
        int best = 0;
        for (int k = 0; k <= count; k++) {
            groups[v] = k;
            degrees_in(s->degrees, column, groups, k);
            s->budget -= (double)s->degrees->cost;
            raised[k] = -sums[k];
            for (int i = 0; i < n; i++)
                raised[k] += column[i];
            best = k < count && raised[k] < raised[best] ? k : best;
        }
        groups[v] = raised[best] <= slack * raised[count] ? best : count;
        sums[groups[v]] += raised[groups[v]];
        count += groups[v] == count;
    }
    return groups;
}

/* Descends from the greedy groupings, from one group of all unknowns, and from a group for each. */
static void search_groupings(grouping_search *s) {
    int n = s->n, *single = NEW(s->arena, int, n), *apart = NEW(s->arena, int, n);
    for (int v = 0; v < n; v++)
        apart[v] = v;
    const int greedy = GROUPING_GREEDY_GUESSES, guesses = greedy + 2;
    double share = s->budget / guesses;
    for (int guess = 0; guess < guesses; guess++) {
        s->budget = share;
        if (guess < greedy && (double)s->degrees->cost * n < GROUPING_MOST_GREEDY_STEPS)
            descend(s, greedy_grouping(s, guess * GROUPING_SLACK_STEP));
        else if (guess >= greedy)
            descend(s, guess == greedy ? single : apart);
    }
}

start_plan start_plan_bezout(arena *a, const family *f, lockstep_method method) {
    arena *scratch = arena_child(a);
    int n = f->unknowns;
    grouping_search s = {.arena = scratch,
                         .degrees = family_degrees(scratch, f, NULL),
                         .n = n,
                         .best = {.paths = INFINITY, .group_count = 1, .groups = NEW(a, int, n)}};
    double total = count_paths(&s, NEW(scratch, int, n), GROUPING_MOST_STEPS);
    s.several = method == LOCKSTEP_METHOD_MULTIHOMOGENEOUS;
    if (s.several && n > 1)
        s.best.paths = INFINITY;
    if (method != LOCKSTEP_METHOD_TOTAL_DEGREE && f->groups) {
        count_paths(&s, COPY(scratch, f->groups, n), GROUPING_STEPS_IF_DECLARED);
    } else if (method != LOCKSTEP_METHOD_TOTAL_DEGREE && n > 1) {
        s.budget =
            fmin(GROUPING_MOST_STEPS, GROUPING_STEPS_PER_PATH * (total + GROUPING_EXTRA_PATHS));
        search_groupings(&s);
    }
    arena_free(scratch);
    if (s.best.group_count == 1)
        s.best.paths = total;
    s.best.method =
        s.best.group_count > 1 ? LOCKSTEP_METHOD_MULTIHOMOGENEOUS : LOCKSTEP_METHOD_TOTAL_DEGREE;
    return s.best;
}
