/* From the ends of paths to distinct roots, with their kinds and multiplicities. */
#include "runtime/adaptive/path_results.h"

#include "runtime/adaptive/constants.h"
#include "runtime/adaptive/local_dimension.h"
#include "runtime/numeric/root_set.h"

#include <stdlib.h>
#include <string.h>

int *path_results_match(arena *a, const path_results *s) {
    const int n = s->system->unknowns;
    int count = 0, *first = NEW(a, int, s->count), *finite = NEW(a, int, s->count);
    double complex *points = NEW(a, double complex, (size_t)s->count *n);
    for (int k = 0; k < s->count; k++) {
        first[k] = k;
        if (s->ends[k].status == PATH_FAILED)
            continue;
        memcpy(points + (size_t)count * n, s->ends[k].value, n * sizeof *points);
        finite[count++] = k;
    }
    root_set *set = root_set_create(a, n, usual_sizes(a, points, count, n));
    for (int i = 0; i < count; i++) {
        const path_end *end = &s->ends[finite[i]];
        double *radii = NEW(a, double, n);
        for (int j = 0; j < n; j++)
            radii[j] = SAME_END_ERRORS * end->error[j] + SAME_END_ROUNDOFF * abs1(end->value[j]);
        root_set_add(set, end->value, &(root_error){radii, end->remainder});
    }
    const int *clusters = root_set_clusters(a, set);
    for (int i = 0; i < count; i++)
        first[finite[i]] = finite[clusters[i]];
    return first;
}

typedef struct listed_root {
    const path_end *end;
    lockstep_root root;
    int unknowns;
} listed_root;

typedef struct root_listing {
    const path_results *results;
    listed_root *entries;
    int *singular; /* entries */
    int count, singular_count;
    uint64_t failed;
} root_listing;

/* The local dimension test needs a bound on the multiplicity. That is the number of paths that
 * came, with a margin if some may be missing. An isolated singular root draws at least two paths,
 * so one that surely has a path to itself is not isolated. */
static void label_singular(arena *a, void *context, size_t index) {
    const root_listing *l = context;
    listed_root *e = &l->entries[l->singular[index]];
    bool all_came = l->results->exhaustive && !l->failed;
    int most = e->root.multiplicity + (all_came ? 0 : MISSING_PATHS);
    if (most == 1 || local_dimension_of(a, l->results->target, e->end, most) == DIMENSION_POSITIVE)
        e->root.kind = LOCKSTEP_NONISOLATED;
}

/* Isolated before nonisolated, real before complex, and then by value. */
static int compare_roots(const void *left, const void *right) {
    const listed_root *x = left, *y = right;
    int order = (x->root.kind == LOCKSTEP_NONISOLATED) - (y->root.kind == LOCKSTEP_NONISOLATED);
    order = order ? order : y->root.real - x->root.real;
    for (int j = 0; j < 2 * x->unknowns && !order; j++) {
        double complex p = x->end->value[j / 2], q = y->end->value[j / 2];
        double apart = j % 2 ? cimag(p) - cimag(q) : creal(p) - creal(q);
        order = (apart > 0) - (apart < 0);
    }
    return order ? order : (x->end > y->end) - (x->end < y->end);
}

static void list_roots(arena *a, root_listing *l) {
    const path_results *s = l->results;
    const int *first = path_results_match(a, s);
    int n = s->system->unknowns, *arrivals = NEW(a, int, s->count);
    for (int k = 0; k < s->count; k++) {
        const bool lost = path_is_lost(s, first, k);
        l->failed += lost;
        arrivals[first[k]] += !lost;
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
        l->entries[l->count++] = (listed_root){end, root, n};
    }
}

instance_result path_results_roots(arena *a, const path_results *s) {
    arena *scratch = arena_child(a);
    int n = s->system->unknowns;
    root_listing l = {s, NEW(scratch, listed_root, s->count),
                      .singular = NEW(scratch, int, s->count)};
    list_roots(scratch, &l);
    parallel_for(scratch, engine_options(s->engine)->threads, (size_t)l.singular_count,
                 label_singular, &l);
    qsort(l.entries, (size_t)l.count, sizeof *l.entries, compare_roots);
    instance_result set = {.count = l.count,
                           .values = NEW(a, double complex, (size_t)l.count *n),
                           .roots = NEW(a, lockstep_root, l.count),
                           .errors = NEW(a, float, l.count),
                           .paths = s->paths,
                           .diverged = s->diverged,
                           .failed = l.failed};
    for (int k = 0; k < l.count; k++) {
        set.roots[k] = l.entries[k].root;
        set.errors[k] = (float)(DBL_EPSILON * fmax(1, l.entries[k].end->condition));
        memcpy(set.values + (size_t)k * n, l.entries[k].end->value, n * sizeof *set.values);
    }
    arena_free(scratch);
    return set;
}
