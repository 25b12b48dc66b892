/* Every regular root is followed to the next instance, and hands its number to the root that it
 * arrives at. A root that none arrives at begins a branch, and is followed back to see where. */
#include "runtime/solve/branches.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

/* The roots that are followed together. */
enum { ROOTS_AT_ONCE = 1 << 14 };
/* A followed root is the nearest of an instance's, if each unknown agrees to this share. */
static const double SAME_ROOT = 1e-6;
/* A root's last step lands on a simple fold, and falls short of one of order k by about 2k times
 * its length. So two stops are at one fold if they are within so many times those steps, or agree
 * to the second share in an unknown that hardly moves there. */
static const double FOLD_LANDINGS = 32, SAME_FOLD = 1e-9;

typedef struct sweep_instance {
    const lockstep_complex *row, *values;
    const lockstep_root *roots;
    uint32_t *numbers;
    size_t slots;
    int *sources; /* [slots]: the slot of the instance before that leads here, or -1 */
} sweep_instance;

/* A root that is followed to a neighbouring instance. */
typedef struct branch_hop {
    size_t from, slot;
} branch_hop;

typedef struct hop_list {
    size_t count;
    branch_hop *hops;
    lockstep_following results;
    double *landings; /* as in follow_arguments */
} hop_list;

branch_set *branches_create(local_work *local, bool for_plot) {
    const model *m = local->solver->model;
    if (!m->parameter_count)
        arena_fail(local->solver->call, LOCKSTEP_BAD_INPUT, "%s has no parameters to sweep",
                   m->name);
    arena *a = arena_child(local->solver->arena);
    branch_set *b = NEW(a, branch_set, 1);
    *b = (branch_set){a, local, (size_t)m->parameter_count, (size_t)model_answer_count(m),
                      .for_plot = for_plot};
    return b;
}

static double size_of(lockstep_complex z) {
    return fabs(z.re) + fabs(z.im);
}

static bool is_usable(const branch_set *b, const lockstep_complex *row) {
    double sum = 0;
    for (size_t k = 0; k < b->parameters; k++)
        sum += size_of(row[k]);
    return isfinite(sum);
}

/* Relative to each unknown's size, or to a turn. An unknown that is next to nothing beside the
 * others may be rounding error. `slack` is NULL, or has a distance for each that does not count. */
static double distance(const branch_set *b, const lockstep_complex *x, const lockstep_complex *y,
                       const double *slack, double enough) {
    double largest = 0, most = 0;
    for (size_t i = 0; i < b->width; i++)
        largest = fmax(largest, size_of(x[i]));
    const model_unknown *u = b->local->solver->model->unknowns;
    for (size_t i = 0; i < b->width && most <= enough; i++, u += u->angle ? 2 : 1) {
        const double gap = x[i].re - y[i].re;
        const double apart = fabs(u->angle ? remainder(gap, u->turn) : gap) +
                             fabs(x[i].im - y[i].im) - (slack ? slack[i] : 0);
        const double size = u->turn + 2 * size_of(x[i]) + SAME_ROOT * largest;
        most = fmax(most, apart <= 0 ? 0 : apart / size);
    }
    return most;
}

static hop_list follow_hops(arena *a, const branch_set *b, const sweep_instance *all, size_t count,
                            bool forward) {
    hop_list l = {0};
    for (size_t k = !forward; k + forward < count; k++)
        if (is_usable(b, all[k].row) && is_usable(b, all[forward ? k + 1 : k - 1].row))
            for (size_t slot = 0; slot < all[k].slots; slot++)
                if (all[k].roots[slot].kind == LOCKSTEP_REGULAR &&
                    (forward || all[k].sources[slot] < 0))
                    *APPEND(a, l.hops, l.count) = (branch_hop){k, slot};
    const size_t row = b->parameters, width = b->width;
    lockstep_complex *paths = NEW(a, lockstep_complex, 2 * l.count * row);
    lockstep_complex *starts = NEW(a, lockstep_complex, l.count * width);
    for (size_t i = 0; i < l.count; i++) {
        const sweep_instance *from = &all[l.hops[i].from], *to = forward ? from + 1 : from - 1;
        memcpy(paths + 2 * i * row, from->row, row * sizeof *paths);
        memcpy(paths + (2 * i + 1) * row, to->row, row * sizeof *paths);
        memcpy(starts + i * width, from->values + l.hops[i].slot * width, width * sizeof *starts);
    }
    l.results = (lockstep_following){l.count,
                                     2,
                                     paths,
                                     starts,
                                     NEW(a, lockstep_root, 2 * l.count),
                                     NEW(a, lockstep_complex, 2 * l.count * width),
                                     NEW(a, lockstep_stop, l.count),
                                     NEW(a, lockstep_complex, l.count * width)};
    l.landings = NEW(a, double, (1 + width) * l.count);
    local_follow(b->local, &l.results, l.landings, NULL);
    return l;
}

static void match_arrivals(const branch_set *b, const sweep_instance *all, const hop_list *l) {
    for (size_t i = 0; i < l->count; i++) {
        const sweep_instance *to = &all[l->hops[i].from + 1];
        const lockstep_complex *x = l->results.stop_values + i * b->width;
        double least = SAME_ROOT;
        int *nearest = NULL;
        for (size_t slot = 0; l->results.stops[i].rows == 2 && slot < to->slots; slot++) {
            if (to->roots[slot].kind != LOCKSTEP_REGULAR || to->sources[slot] >= 0)
                continue;
            const double apart = distance(b, x, to->values + slot * b->width, NULL, least);
            nearest = apart <= least ? &to->sources[slot] : nearest;
            least = fmin(least, apart);
        }
        if (nearest)
            *nearest = (int)l->hops[i].slot;
    }
}

/* ---- Folds and points ---- */

static const double *real_parts(arena *a, const lockstep_complex *numbers, size_t count) {
    double *parts = NEW(a, double, count);
    for (size_t k = 0; k < count; k++)
        parts[k] = numbers[k].re;
    return parts;
}

static void keep_point(branch_set *b, double place, uint32_t branch, bool begins,
                       const lockstep_complex *values) {
    if (b->for_plot)
        *APPEND(b->arena, b->points, b->point_count) =
            (branch_point){place, branch, begins, real_parts(b->arena, values, b->width)};
}

static double place_of(const lockstep_fold *f) {
    return (double)f->instance + f->share;
}

/* Whether a stop is at the fold of this index. `slack` has room for a landing. */
static bool is_at_fold(const branch_set *b, size_t index, const lockstep_fold *stop,
                       const double *landing, double *slack) {
    const lockstep_fold *f = &b->folds[index];
    for (size_t i = 0; i <= b->width; i++)
        slack[i] = FOLD_LANDINGS * (landing[i] + b->landings[index][i]);
    const double apart = (double)(stop->instance - f->instance) + (stop->share - f->share);
    return fabs(apart) <= slack[0] + FOLD_LANDINGS * DBL_EPSILON &&
           distance(b, f->values, stop->values, slack + 1, SAME_FOLD) <= SAME_FOLD;
}

/* Adds a fold in its place, unless another branch has led there. */
static void add_fold(branch_set *b, lockstep_fold fold, const lockstep_complex *rows[2],
                     const double *landing) {
    double *room = NEW(b->arena, double, 1 + b->width);
    for (lockstep_fold *f = b->folds + b->fold_count; f != b->folds;) {
        if ((--f)->instance + 1 < fold.instance)
            break;
        if (!is_at_fold(b, (size_t)(f - b->folds), &fold, landing, room))
            continue;
        if (fold.real && !f->real)
            f->values = COPY(b->arena, fold.values, b->width);
        f->real |= fold.real;
        return;
    }
    lockstep_complex *row = NEW(b->arena, lockstep_complex, b->parameters);
    for (size_t k = 0; k < b->parameters; k++)
        row[k] = (lockstep_complex){rows[0][k].re + fold.share * (rows[1][k].re - rows[0][k].re),
                                    rows[0][k].im + fold.share * (rows[1][k].im - rows[0][k].im)};
    fold.parameters = row;
    fold.values = COPY(b->arena, fold.values, b->width);
    size_t at = b->fold_count, known = b->fold_count;
    *APPEND(b->arena, b->folds, b->fold_count) = fold;
    *APPEND(b->arena, b->landings, known) = room;
    for (; at && place_of(&b->folds[at - 1]) > place_of(&fold); at--) {
        b->folds[at] = b->folds[at - 1];
        b->landings[at] = b->landings[at - 1];
    }
    b->folds[at] = fold;
    b->landings[at] = memcpy(room, landing, (1 + b->width) * sizeof *room);
}

/* Takes in where a hop stopped, between `pair[0]` and `pair[1]`. Returns whether that is a point of
 * the plot. */
static bool note_stop(branch_set *b, const sweep_instance *pair, const hop_list *l, size_t i,
                      bool forward) {
    const lockstep_stop *stop = &l->results.stops[i];
    const sweep_instance *from = &pair[!forward];
    const size_t slot = l->hops[i].slot;
    b->lost += forward &&
               (stop->ending == LOCKSTEP_ENDING_LOST || stop->ending == LOCKSTEP_ENDING_NO_ROOT);
    if (stop->ending != LOCKSTEP_ENDING_FOLD)
        return false;
    const lockstep_fold fold = {b->instances - 1, forward ? stop->share : 1 - stop->share,
                                from->roots[slot].real, NULL,
                                l->results.stop_values + i * b->width};
    add_fold(b, fold, (const lockstep_complex *[]){pair[0].row, pair[1].row},
             l->landings + i * (1 + b->width));
    if (fold.real)
        keep_point(b, place_of(&fold), from->numbers[slot], !forward, fold.values);
    return fold.real;
}

/* ---- Numbering ---- */

/* Numbers all[k]. `next` holds the first hop of each list that is yet to be taken in. */
static void number_instance(branch_set *b, const sweep_instance *all, size_t k,
                            const hop_list lists[2], size_t next[2]) {
    const sweep_instance *now = &all[k];
    for (; next[0] < lists[0].count && lists[0].hops[next[0]].from < k; next[0]++)
        note_stop(b, now - 1, &lists[0], next[0], true);
    for (size_t slot = 0; slot < now->slots; slot++) {
        const lockstep_root *root = &now->roots[slot];
        const int source = now->sources[slot];
        now->numbers[slot] = root->kind != LOCKSTEP_REGULAR ? 0
                             : source >= 0                  ? now[-1].numbers[source]
                                                            : ++b->branch_count;
        bool joined = source >= 0 && now[-1].roots[source].real;
        const branch_hop *back = next[1] < lists[1].count ? &lists[1].hops[next[1]] : NULL;
        if (back && back->from == k && back->slot == slot)
            joined = note_stop(b, now - 1, &lists[1], next[1]++, false);
        if (root->real && root->kind != LOCKSTEP_NONISOLATED)
            keep_point(b, (double)b->instances, now->numbers[slot], !joined,
                       now->values + slot * b->width);
    }
    if (b->for_plot)
        *APPEND(b->arena, b->rows, b->row_count) = real_parts(b->arena, now->row, b->parameters);
    b->instances++;
}

static void remember(branch_set *b, const sweep_instance *last) {
    arena *a = arena_child(b->arena);
    b->row = COPY(a, last->row, b->parameters);
    b->values = COPY(a, last->values, last->slots * b->width);
    b->roots = COPY(a, last->roots, last->slots);
    b->numbers = COPY(a, last->numbers, last->slots);
    b->slots = last->slots;
    arena_free(b->latest);
    b->latest = a;
}

/* `all` begins with the latest instance that is numbered already, if there is one. */
static void number_block(arena *a, branch_set *b, const sweep_instance *all, size_t count) {
    hop_list lists[2] = {follow_hops(a, b, all, count, true)};
    match_arrivals(b, all, &lists[0]);
    lists[1] = follow_hops(a, b, all, count, false);
    size_t next[2] = {0, 0};
    for (size_t k = b->instances > 0; k < count; k++)
        number_instance(b, all, k, lists, next);
    remember(b, &all[count - 1]);
}

void branches_add(branch_set *b, const lockstep_complex *parameters, const lockstep_roots *roots,
                  uint32_t *numbers) {
    solver_core *solver = b->local->solver;
    if (!roots || (roots->count && !parameters) ||
        (roots->count && roots->slots && !(roots->roots && roots->values && numbers)))
        arena_fail(solver->call, LOCKSTEP_BAD_INPUT,
                   "numbering branches needs parameters, roots and an array for the numbers");
    const size_t slots = roots->slots, most = ROOTS_AT_ONCE / (slots + 1) + 1;
    for (uint64_t first = 0; first < roots->count; first += most) {
        engine_progress(solver->call, solver->engine, "following", first, roots->count);
        arena *a = arena_child(solver->call);
        sweep_instance *all = NEW(a, sweep_instance, most + 1), *end = all;
        if (b->instances)
            *end++ = (sweep_instance){b->row, b->values, b->roots, b->numbers, b->slots, NULL};
        for (uint64_t k = first; k < roots->count && k < first + most; k++)
            *end++ = (sweep_instance){parameters + k * b->parameters,
                                      roots->values + k * slots * b->width,
                                      roots->roots + k * slots,
                                      numbers + k * slots,
                                      slots,
                                      memset(NEW(a, int, slots), -1, slots * sizeof(int))};
        number_block(a, b, all, (size_t)(end - all));
        arena_free(a);
    }
}
