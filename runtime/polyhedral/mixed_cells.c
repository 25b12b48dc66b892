/* Mixed cells by tropical regeneration (Jensen, arXiv 1601.02818); regeneration.h has its stages.
 *
 * In a stage, the vertices of the scaled simplex rise by t, which goes from minus to plus infinity.
 * At first the cells are those that the stage before left. A cell lasts until some other point c
 * comes down to the height of its pair (a, b) in c's slot. The cells (a, c) and (b, c) then take
 * over: both, or one of them. A cell that has no vertex of the scaled simplex lasts for ever, and
 * goes on to the next stage. Where two cells give way to the same one, only one of them is
 * followed, so the search is a tree and needs no record of where it has been.
 *
 * All arithmetic is on integers, and exact. If two points come down at the same time, or a number
 * would overflow, the search begins again with another lifting. */
#include "runtime/polyhedral/mixed_cells.h"

#include "runtime/polyhedral/constants.h"
#include "runtime/polyhedral/regeneration.h"

#include <stdlib.h>
#include <string.h>

__extension__ typedef __int128 wide_integer;

/* Products of two minors, and sums of four heights, must fit in 63 bits. */
static const int64_t MOST_MINOR = INT32_MAX, MOST_HEIGHT = (int64_t)1 << 60;

/* A cell of some stage. Its edges are e_i = b_i - a_i, and the fractions that describe it are kept
 * as their numerators over its volume. */
typedef struct moving_cell {
    int stage;
    int64_t volume;
    int64_t *duals;  /* [n][n]: <duals[i], e_j> is the volume if i = j, and otherwise zero */
    int64_t *normal; /* [n], at t = 0; it follows the duals in memory */
    int *pairs;      /* [n][2]: a_i and b_i, among the lifted points */
} moving_cell;

/* A quantity that is `value` + t `rate`. */
typedef struct linear_in_t {
    int64_t value, rate;
} linear_in_t;

/* A point's height above its slot's pair, times the volume. */
typedef struct falling_point {
    int slot, point;
    linear_in_t gap;
    bool tied;
} falling_point;

typedef enum search_fault { FAULT_NONE, FAULT_TIE, FAULT_HEIGHTS, FAULT_MINORS } search_fault;

typedef struct cell_search {
    arena *arena, *kept;
    const cells_request *request;
    regeneration sets;
    int n;
    int64_t most_normal, most_volume; /* that keep heights within MOST_HEIGHT */
    search_fault fault;
    moving_cell *stack; /* the cells yet to be followed */
    int depth, capacity;
    linear_in_t *sums;
    int64_t *velocity, *weights; /* [n] */
    mixed_cells found;
} cell_search;

static moving_cell *push_cell(cell_search *s) {
    const int n = s->n;
    if (s->depth == s->capacity) {
        moving_cell *c = APPEND(s->arena, s->stack, s->capacity);
        c->duals = NEW(s->arena, int64_t, (n + 1) * n);
        c->normal = c->duals + n * n;
        c->pairs = NEW(s->arena, int, 2 * n);
    }
    return &s->stack[s->depth++];
}

static moving_cell *duplicate_top(cell_search *s) {
    const size_t n = (size_t)s->n;
    moving_cell *copy = push_cell(s), *original = copy - 1;
    copy->stage = original->stage;
    copy->volume = original->volume;
    memcpy(copy->duals, original->duals, (n + 1) * n * sizeof *copy->duals);
    memcpy(copy->pairs, original->pairs, 2 * n * sizeof *copy->pairs);
    return copy;
}

static bool is_vertex(const cell_search *s, int point) {
    return s->sets.points[point].point < 0;
}

/* Scales the next slot's simplex, with its heights, which leaves the normal where it was. */
static void begin_stage(cell_search *s, moving_cell *c) {
    const int n = s->n, k = ++c->stage;
    const int64_t degree = s->sets.slots[k].degree;
    c->volume *= degree;
    for (int j = 0; j < n * n; j++) {
        c->duals[j] *= j >= k * n && j < (k + 1) * n ? 1 : degree;
        s->fault = llabs(c->duals[j]) > MOST_MINOR ? FAULT_MINORS : s->fault;
    }
    s->fault = c->volume > MOST_MINOR ? FAULT_MINORS : s->fault;
    for (int v = 0; v < n && !s->fault; v++)
        if (c->volume > s->most_volume || llabs(c->normal[v]) > s->most_normal / degree)
            s->fault = FAULT_HEIGHTS;
        else
            c->normal[v] *= degree;
}

/* ---- The next point to come down ---- */

/* The inner products of the points with the normal, which moves so as to keep the rising slot's
 * pair level. */
static void find_sums(cell_search *s, const moving_cell *c) {
    const int n = s->n, *pair = c->pairs + 2 * c->stage, count = s->sets.slots[c->stage].sums;
    const int64_t sign = is_vertex(s, pair[0]) - is_vertex(s, pair[1]);
    for (int v = 0; v < n; v++)
        s->velocity[v] = sign * c->duals[c->stage * n + v];
    for (int k = 1; k < count; k++) {
        const partial_sum p = s->sets.sums[k];
        s->sums[k] =
            (linear_in_t){s->sums[p.earlier].value + p.multiple * c->normal[p.coordinate],
                          s->sums[p.earlier].rate + p.multiple * s->velocity[p.coordinate]};
    }
    s->found.work += count;
}

static inline linear_in_t height_of(const cell_search *s, int64_t volume, int point) {
    const lifted_point *p = &s->sets.points[point];
    return (linear_in_t){s->sums[p->sum].value + volume * p->height, s->sums[p->sum].rate};
}

static linear_in_t rising_height_of(const cell_search *s, const moving_cell *c, int point) {
    const linear_in_t h = height_of(s, c->volume, point);
    const int64_t degree = s->sets.slots[c->stage].degree;
    return is_vertex(s, point) ? (linear_in_t){degree * h.value, degree * h.rate + c->volume} : h;
}

/* A gap with a negative rate closes at t = value / -rate. */
static inline void compare_gap(falling_point *first, int slot, int point, linear_in_t height,
                               linear_in_t level) {
    const linear_in_t gap = {height.value - level.value, height.rate - level.rate};
    const wide_integer lead =
        (wide_integer)gap.value * first->gap.rate - (wide_integer)first->gap.value * gap.rate;
    if (__builtin_expect((gap.rate & ~(int64_t)(lead >> 64)) < 0, 0))
        *first = (falling_point){slot, point, gap, lead == 0};
}

/* Its slot is -1 if no point ever comes down. */
static falling_point first_to_fall(cell_search *s, const moving_cell *c) {
    falling_point first = {-1, -1, {1, 0}, false};
    find_sums(s, c);
    for (int i = 0; i < s->n; i++) {
        const regeneration_slot *slot = &s->sets.slots[i];
        const int from = i > c->stage ? slot->simplex : slot->first;
        const int to = i < c->stage ? slot->simplex : slot->simplex + s->n + 1;
        if (i == c->stage) {
            const linear_in_t level = rising_height_of(s, c, c->pairs[2 * i]);
            for (int p = from; p < to; p++)
                compare_gap(&first, i, p, rising_height_of(s, c, p), level);
        } else {
            const linear_in_t level = height_of(s, c->volume, c->pairs[2 * i]);
            for (int p = from; p < to; p++)
                compare_gap(&first, i, p, height_of(s, c->volume, p), level);
        }
        s->found.work += to - from;
    }
    return first;
}

/* ---- Exchanging a point ---- */

static int64_t coordinate_of(const cell_search *s, const moving_cell *c, int slot, int point,
                             int v) {
    const lifted_point *p = &s->sets.points[point];
    if (p->point >= 0)
        return supports_point(s->sets.supports, p->point)[v];
    return p->sum != v + 1 ? 0 : slot == c->stage ? s->sets.slots[slot].degree : 1;
}

/* Writes c - a as a combination of the edges, with these weights over the volume. */
static void find_weights(cell_search *s, const moving_cell *c, const falling_point *f) {
    const int n = s->n;
    memset(s->weights, 0, (size_t)n * sizeof *s->weights);
    for (int v = 0; v < n; v++) {
        const int64_t step = coordinate_of(s, c, f->slot, f->point, v) -
                             coordinate_of(s, c, f->slot, c->pairs[2 * f->slot], v);
        for (int i = 0; step && i < n; i++)
            s->weights[i] += step * c->duals[i * n + v];
    }
    for (int i = 0; i < n; i++)
        if (llabs(s->weights[i]) > MOST_MINOR - c->volume)
            s->fault = FAULT_MINORS;
}

/* The inverse of an odd number modulo 2^64, by Newton's method: the number itself has three bits of
 * it right. A multiple of the number is divided exactly by multiplying with this. */
static uint64_t odd_inverse(uint64_t odd) {
    uint64_t inverse = odd;
    while (odd * inverse != 1)
        inverse *= 2 - odd * inverse;
    return inverse;
}

/* Puts the falling point in the place of b, or of a, by one step of fraction-free elimination. */
static void exchange(cell_search *s, moving_cell *c, const falling_point *f, bool drops_a) {
    const int n = s->n, j = f->slot, shift = __builtin_ctzll((uint64_t)c->volume);
    const uint64_t inverse = odd_inverse((uint64_t)c->volume >> shift);
    const int64_t pivot = drops_a ? c->volume - s->weights[j] : s->weights[j];
    int64_t *own = c->duals + j * n, largest = 0;
    for (int v = 0; drops_a && v < n; v++)
        own[v] = -own[v];
    c->pairs[2 * j] = c->pairs[2 * j + drops_a];
    c->pairs[2 * j + 1] = f->point;
    for (int i = 0; i < n; i++) {
        const int64_t weight = s->weights[i];
        if (i == j || (!weight && pivot == c->volume))
            continue;
        int64_t *row = c->duals + i * n;
        for (int v = 0; v < n; v++) {
            row[v] = (int64_t)((uint64_t)((pivot * row[v] - weight * own[v]) >> shift) * inverse);
            largest |= llabs(row[v]);
        }
        s->found.work += n;
    }
    const wide_integer most = (wide_integer)s->most_normal * c->volume;
    for (int v = 0; v < n; v++) {
        const wide_integer scaled =
            (wide_integer)pivot * c->normal[v] - (wide_integer)f->gap.value * own[v];
        s->fault = scaled > most || scaled < -most ? FAULT_HEIGHTS : s->fault;
        c->normal[v] = (int64_t)((uint64_t)(scaled >> shift) * inverse);
    }
    c->volume = pivot;
    s->fault = largest > MOST_MINOR     ? FAULT_MINORS
               : pivot > s->most_volume ? FAULT_HEIGHTS
                                        : s->fault;
}

/* Replaces the top cell by those that take over from it. With w the weight of the slot's own edge,
 * (a, c) has the signed volume w and (b, c) has 1 - w, in units of this cell's. One with a positive
 * volume comes next. One with a negative volume ends now too, and gives way to the same cell as
 * this one, which is then followed from whichever of the two has the earlier point. */
static void cross(cell_search *s, const falling_point *f) {
    moving_cell *c = &s->stack[s->depth - 1];
    find_weights(s, c, f);
    if (s->fault)
        return;
    const int64_t with_a = s->weights[f->slot], with_b = c->volume - with_a;
    const int *pair = c->pairs + 2 * f->slot;
    const bool keeps_a = with_a > 0 && (with_b >= 0 || pair[0] < f->point);
    const bool keeps_b = with_b > 0 && (with_a >= 0 || pair[1] < f->point);
    if (keeps_a && keeps_b) {
        c = duplicate_top(s);
        exchange(s, c - 1, f, true);
    }
    if (keeps_a || keeps_b)
        exchange(s, c, f, !keeps_a);
    else
        s->depth--;
}

/* ---- The search ---- */

static void keep_cell(cell_search *s, const moving_cell *c) {
    const int n = s->n;
    s->found.volume += (double)c->volume;
    if (s->request->volume_only)
        return;
    mixed_cell *cell = APPEND(s->kept, s->found.cells, s->found.count);
    *cell = (mixed_cell){NEW(s->kept, int, 2 * n), NEW(s->kept, double, n), c->volume};
    for (int k = 0; k < 2 * n; k++)
        cell->pairs[2 * s->sets.slots[k / 2].equation + k % 2] = s->sets.points[c->pairs[k]].point;
    for (int v = 0; v < n; v++)
        cell->normal[v] = (double)c->normal[v] / (double)c->volume;
}

static void advance_top(cell_search *s) {
    moving_cell *c = &s->stack[s->depth - 1];
    const int *pair = c->pairs + 2 * c->stage;
    if (is_vertex(s, pair[0]) || is_vertex(s, pair[1])) {
        const falling_point f = first_to_fall(s, c);
        if (f.tied)
            s->fault = FAULT_TIE;
        else if (f.slot < 0)
            s->depth--;
        else
            cross(s, &f);
    } else if (c->stage < s->n - 1) {
        begin_stage(s, c);
    } else {
        keep_cell(s, c);
        s->depth--;
    }
}

static void push_first_cell(cell_search *s) {
    const int n = s->n;
    moving_cell *c = push_cell(s);
    c->stage = -1;
    c->volume = 1;
    for (int k = 0; k < n; k++) {
        const int origin = s->sets.slots[k].simplex, vertex = origin + 1 + k;
        c->pairs[2 * k] = origin;
        c->pairs[2 * k + 1] = vertex;
        c->normal[k] = s->sets.points[origin].height - s->sets.points[vertex].height;
        for (int v = 0; v < n; v++)
            c->duals[k * n + v] = v == k;
    }
    begin_stage(s, c);
}

/* A partial sum lies between two points, so it has at most twice their degree. */
static cells_outcome search_lifting(cell_search *s, int bits, random_state *r) {
    const cells_request *q = s->request;
    regeneration_lift(&s->sets, bits, r);
    s->most_normal = MOST_HEIGHT / 2 / s->sets.most_degree;
    s->most_volume = (MOST_HEIGHT >> bits) / s->sets.most_degree;
    s->found = (mixed_cells){.work = s->found.work};
    s->fault = FAULT_NONE;
    s->depth = 0;
    push_first_cell(s);
    for (double reported = s->found.work; s->depth && !s->fault; advance_top(s)) {
        if (s->found.work > q->budget)
            return CELLS_OVER_BUDGET;
        if (s->found.volume > q->most_volume)
            break;
        if (q->engine && s->found.work > reported + CELLS_WORK_BETWEEN_REPORTS) {
            engine_progress(s->arena, q->engine, "mixed cells", (uint64_t)s->found.volume, 0);
            reported = s->found.work;
        }
    }
    return s->fault                           ? CELLS_OVERFLOW
           : s->found.volume > q->most_volume ? CELLS_OVER_VOLUME
                                              : CELLS_FOUND;
}

mixed_cells mixed_cells_find(arena *a, const supports *points, const cells_request *request,
                             random_state *r) {
    arena *scratch = arena_child(a);
    const int n = points->unknowns;
    cell_search s = {scratch,
                     NULL,
                     request,
                     regeneration_create(scratch, points),
                     .n = n,
                     .velocity = NEW(scratch, int64_t, n),
                     .weights = NEW(scratch, int64_t, n)};
    s.sums = NEW(scratch, linear_in_t, s.sets.sum_count);
    cells_outcome outcome = CELLS_OVERFLOW;
    for (int tries = 0, bits = LIFTING_BITS; outcome == CELLS_OVERFLOW && tries < MOST_LIFTINGS &&
                                             bits >= LIFTING_LEAST_BITS && s.fault != FAULT_MINORS;
         tries++) {
        s.kept = arena_child(a);
        outcome = search_lifting(&s, bits, r);
        bits -= s.fault == FAULT_HEIGHTS ? LIFTING_FEWER_BITS : 0;
        if (outcome != CELLS_FOUND)
            arena_free(s.kept);
    }
    mixed_cells found = {outcome, .work = s.found.work};
    if (outcome == CELLS_FOUND) {
        found = s.found;
        found.lifting = NEW(a, double, supports_size(points));
        for (const lifted_point *p = s.sets.points; p < s.sets.points + s.sets.point_count; p++)
            if (p->point >= 0)
                found.lifting[p->point] = (double)p->height;
    }
    arena_free(scratch);
    return found;
}
