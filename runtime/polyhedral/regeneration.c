/* Orders the supports, and plans the sums that give their inner products. */
#include "runtime/polyhedral/regeneration.h"

#include "runtime/polyhedral/constants.h"

#include <stdlib.h>

static int degree_of(const supports *s, int equation) {
    int most = 1;
    for (int p = s->first[equation]; p < s->first[equation + 1]; p++) {
        int degree = 0;
        for (int v = 0; v < s->unknowns; v++)
            degree += supports_point(s, p)[v];
        most = degree > most ? degree : most;
    }
    return most;
}

/* Each stage multiplies the cells by up to its degree, so low degrees go first. */
static int compare_slots(const void *left, const void *right) {
    const regeneration_slot *x = left, *y = right;
    return x->degree != y->degree ? x->degree - y->degree : x->equation - y->equation;
}

static int differences(const uint16_t *p, const uint16_t *q, int n) {
    int count = 0;
    for (int v = 0; v < n; v++)
        count += p[v] != q[v];
    return count;
}

/* The sum of a new point starts from that of the origin, or of a recent point that is nearer. */
static int plan_sum(arena *a, regeneration *g, const uint16_t *point, const uint16_t *origin) {
    const int n = g->unknowns;
    const uint16_t *nearest = origin;
    int sum = 0, fewest = differences(point, origin, n);
    for (int k = g->point_count - 1, seen = 0; k >= 0 && fewest && seen < RECENT_POINTS; k--) {
        if (g->points[k].point < 0)
            continue;
        const uint16_t *other = supports_point(g->supports, g->points[k].point);
        const int count = differences(point, other, n);
        if (count < fewest)
            fewest = count, nearest = other, sum = g->points[k].sum;
        seen++;
    }
    for (int v = 0; v < n; v++)
        if (point[v] != nearest[v]) {
            *APPEND(a, g->sums, g->sum_count) = (partial_sum){sum, v, point[v] - nearest[v]};
            sum = g->sum_count - 1;
        }
    return sum;
}

regeneration regeneration_create(arena *a, const supports *s) {
    const int n = s->unknowns;
    regeneration g = {s, n, .slots = NEW(a, regeneration_slot, n),
                      .points = NEW(a, lifted_point, supports_size(s) + n * (n + 1))};
    for (int i = 0; i < n; i++)
        g.slots[i] = (regeneration_slot){.equation = i, .degree = degree_of(s, i)};
    qsort(g.slots, (size_t)n, sizeof *g.slots, compare_slots);
    g.most_degree = g.slots[n - 1].degree;
    for (int v = -1; v < n; v++)
        *APPEND(a, g.sums, g.sum_count) = (partial_sum){0, v < 0 ? 0 : v, v >= 0};
    const uint16_t *origin = NEW(a, uint16_t, n);
    for (regeneration_slot *slot = g.slots; slot < g.slots + n; slot++) {
        slot->first = g.point_count;
        for (int p = s->first[slot->equation]; p < s->first[slot->equation + 1]; p++) {
            const int sum = plan_sum(a, &g, supports_point(s, p), origin);
            g.points[g.point_count++] = (lifted_point){0, sum, p};
        }
        slot->simplex = g.point_count;
        slot->sums = g.sum_count;
        for (int vertex = 0; vertex <= n; vertex++)
            g.points[g.point_count++] = (lifted_point){0, vertex, -1};
    }
    return g;
}

/* The first cell's pairs lie below a quarter of the range, so each coordinate of its normal is less
 * than a quarter either way. The other vertices lie above half of it, and so stay higher. */
void regeneration_lift(regeneration *g, int bits, random_state *r) {
    const int64_t half = (int64_t)1 << (bits - 1);
    for (int k = 0; k < g->unknowns; k++) {
        const regeneration_slot *slot = &g->slots[k];
        for (int p = slot->first; p < slot->simplex; p++)
            g->points[p].height = (int64_t)(random_bits(r) >> (64 - bits));
        for (int vertex = 0; vertex <= g->unknowns; vertex++) {
            const int64_t drawn = (int64_t)(random_bits(r) >> (65 - bits));
            g->points[slot->simplex + vertex].height =
                vertex == 0 || vertex == k + 1 ? drawn / 2 : half + drawn;
        }
    }
}
