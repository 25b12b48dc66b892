/* From the ends of paths to distinct roots, with their kinds and multiplicities. */
#include "runtime/adaptive/path_results.h"

#include "support/random.h"

#include <stdlib.h>
#include <string.h>

/* The shadow of an end and its error on a random line. */
typedef struct shadow {
    double low, high;
    int end;
} shadow;

static int compare_shadows(const void *left, const void *right) {
    const shadow *x = left, *y = right;
    return x->low != y->low ? (x->low > y->low) - (x->low < y->low) : x->end - y->end;
}

static bool same_point(const path_end *x, const path_end *y, int n) {
    for (int j = 0; j < n; j++) {
        double complex apart = (x->value[j] - y->value[j]) + (x->remainder[j] - y->remainder[j]);
        if (abs1(apart) > 8 * (x->error[j] + y->error[j]) + 0x1p-100 * abs1(x->value[j]))
            return false;
    }
    return true;
}

static int first_of(const int *leader, int k) {
    while (leader[k] != k)
        k = leader[k];
    return k;
}

static shadow cast(const path_results *s, const double complex *direction, int k) {
    const path_end *end = &s->ends[k];
    double centre = 0, radius = 0;
    for (int j = 0; j < s->system->unknowns; j++) {
        double scale = s->target->scales[j];
        centre += creal(direction[j] * end->value[j]) / scale;
        radius += (8 * end->error[j] + 1e-13 * abs1(end->value[j])) / scale;
    }
    return (shadow){centre - radius, centre + radius, k};
}

int *path_results_match(arena *a, const path_results *s) {
    int n = s->system->unknowns, count = 0, *leader = NEW(a, int, s->count);
    shadow *shadows = NEW(a, shadow, s->count);
    double complex *direction = NEW(a, double complex, n);
    random_state r = random_stream(0, "shadows");
    for (int j = 0; j < n; j++)
        direction[j] = random_phase(&r);
    for (int k = 0; k < s->count; k++) {
        leader[k] = k;
        if (s->ends[k].status != PATH_FAILED)
            shadows[count++] = cast(s, direction, k);
    }
    qsort(shadows, (size_t)count, sizeof *shadows, compare_shadows);
    for (int i = 0; i < count; i++)
        for (int k = i + 1; k < count && shadows[k].low <= shadows[i].high; k++) {
            int x = first_of(leader, shadows[i].end), y = first_of(leader, shadows[k].end);
            if (x != y && same_point(&s->ends[shadows[i].end], &s->ends[shadows[k].end], n))
                leader[x > y ? x : y] = x > y ? y : x;
        }
    for (int k = 0; k < s->count; k++)
        leader[k] = leader[leader[k]];
    return leader;
}

typedef struct entry {
    const path_end *end;
    lockstep_root root;
    int unknowns;
} entry;

typedef struct listing {
    const path_results *results;
    entry *entries;
    int *singular; /* entries */
    int count, singular_count;
    uint64_t failed;
} listing;

/* An isolated singular root draws at least two paths, so one that has a path to itself is not. */
static void label_singular(arena *a, void *context, size_t index) {
    const listing *l = context;
    entry *e = &l->entries[l->singular[index]];
    bool all_came = l->results->exhaustive && !l->failed;
    int most = e->root.multiplicity + (all_came ? 0 : 2);
    if (most == 1 || has_positive_local_dimension(a, l->results->target, e->end, most))
        e->root.kind = LOCKSTEP_NONISOLATED;
}

/* Isolated before nonisolated, real before complex, and then by value. */
static int compare_entries(const void *left, const void *right) {
    const entry *x = left, *y = right;
    int order = (x->root.kind == LOCKSTEP_NONISOLATED) - (y->root.kind == LOCKSTEP_NONISOLATED);
    order = order ? order : y->root.real - x->root.real;
    for (int j = 0; j < 2 * x->unknowns && !order; j++) {
        double complex p = x->end->value[j / 2], q = y->end->value[j / 2];
        double apart = j % 2 ? cimag(p) - cimag(q) : creal(p) - creal(q);
        order = (apart > 0) - (apart < 0);
    }
    return order ? order : (x->end > y->end) - (x->end < y->end);
}

static void list_roots(arena *a, listing *l) {
    const path_results *s = l->results;
    const int *leader = path_results_match(a, s);
    int n = s->system->unknowns, *arrivals = NEW(a, int, s->count);
    for (int k = 0; k < s->count; k++) {
        const bool lost = path_is_lost(s, leader, k);
        l->failed += lost;
        arrivals[leader[k]] += !lost;
    }
    for (int k = 0; k < s->count; k++) {
        const path_end *end = &s->ends[k];
        if (!arrivals[k] || end->rejected)
            continue;
        lockstep_root root = {end->residual, arrivals[k], LOCKSTEP_REGULAR, .real = true};
        for (int j = 0; j < n; j++)
            root.real &= cimag(end->value[j]) == 0;
        if (end->status == PATH_SINGULAR) {
            root.kind = LOCKSTEP_SINGULAR;
            l->singular[l->singular_count++] = l->count;
        }
        l->entries[l->count++] = (entry){end, root, n};
    }
}

instance_result path_results_roots(arena *a, const path_results *s) {
    arena *scratch = arena_child(a);
    int n = s->system->unknowns;
    listing l = {s, NEW(scratch, entry, s->count), .singular = NEW(scratch, int, s->count)};
    list_roots(scratch, &l);
    parallel_for(scratch, engine_options(s->engine)->threads, (size_t)l.singular_count,
                 label_singular, &l);
    qsort(l.entries, (size_t)l.count, sizeof *l.entries, compare_entries);
    instance_result set = {.count = l.count,
                           .values = NEW(a, double complex, (size_t)l.count *n),
                           .roots = NEW(a, lockstep_root, l.count),
                           .paths = s->paths,
                           .diverged = s->diverged,
                           .failed = l.failed};
    for (int k = 0; k < l.count; k++) {
        set.roots[k] = l.entries[k].root;
        memcpy(set.values + (size_t)k * n, l.entries[k].end->value, n * sizeof *set.values);
    }
    arena_free(scratch);
    return set;
}
