/* From the ends of paths to distinct roots, with their kinds and multiplicities. */
#include "runtime/adaptive/local_dimension.h"
#include "runtime/adaptive/settle.h"

#include <stdlib.h>
#include <string.h>

typedef struct listed_root {
    const path_end *end;
    lockstep_root root;
    int unknowns;
    double leading; /* its first part, which mostly decides the order without a look at the end */
} listed_root;

/* Isolated before nonisolated, real before complex, and then by value. */
static int compare_roots(const void *left, const void *right) {
    const listed_root *x = left, *y = right;
    int order = (x->root.kind == LOCKSTEP_NONISOLATED) - (y->root.kind == LOCKSTEP_NONISOLATED);
    order = order ? order : y->root.real - x->root.real;
    order = order ? order : (x->leading > y->leading) - (x->leading < y->leading);
    for (int j = 1; j < 2 * x->unknowns && !order; j++) {
        double complex p = x->end->value[j / 2], q = y->end->value[j / 2];
        double apart = j % 2 ? cimag(p) - cimag(q) : creal(p) - creal(q);
        order = (apart > 0) - (apart < 0);
    }
    return order ? order : (x->end > y->end) - (x->end < y->end);
}

instance_result settle_roots(arena *a, const path_results *s) {
    arena *scratch = arena_child(a);
    const int n = s->system->unknowns;
    const path_tally t = path_results_tally(scratch, s);
    listed_root *list = NEW(scratch, listed_root, s->count);
    int count = 0;
    for (int k = 0; k < s->count; k++) {
        const path_end *end = &s->ends[k];
        const lockstep_kind kind = end->status == PATH_REGULAR            ? LOCKSTEP_REGULAR
                                   : end->dimension == DIMENSION_POSITIVE ? LOCKSTEP_NONISOLATED
                                                                          : LOCKSTEP_SINGULAR;
        if (t.arrivals[k] && !end->rejected)
            list[count++] = (listed_root){
                end,
                {end->residual, t.arrivals[k], kind, .real = path_end_is_real(end, n)},
                n,
                creal(end->value[0])};
    }
    qsort(list, (size_t)count, sizeof *list, compare_roots);
    const path_account account = settle_account(s);
    instance_result set = {.count = count,
                           .values = NEW(a, double complex, (size_t)count *n),
                           .roots = NEW(a, lockstep_root, count),
                           .errors = NEW(a, float, count),
                           .paths = s->paths,
                           .diverged = account.diverged,
                           .excluded = account.excluded,
                           .failed = account.failed,
                           .basis = account.basis};
    for (int k = 0; k < count; k++) {
        set.roots[k] = list[k].root;
        set.errors[k] = (float)(DBL_EPSILON * fmax(1, list[k].end->condition));
        memcpy(set.values + (size_t)k * n, list[k].end->value, n * sizeof *set.values);
    }
    arena_free(scratch);
    return set;
}
