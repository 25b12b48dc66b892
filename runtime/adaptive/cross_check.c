#include "runtime/adaptive/cross_check.h"

#include "runtime/numeric/root_set.h"

#include <string.h>

/* The conjugate of a real system's root is a root too. */
static void add_conjugates(path_results *s) {
    arena *a = arena_child(s->arena);
    const int n = s->system->unknowns;
    path_end *mirrored = NULL;
    int count = 0;
    for (const path_end *end = s->ends; end < s->ends + s->count; end++) {
        if (end->status != PATH_REGULAR || end->rejected || path_end_is_real(end, n))
            continue;
        path_end *image = APPEND(a, mirrored, count);
        *image = path_end_copy(a, end, n);
        for (int k = 0; k < image->words * n; k++)
            image->value[k] = CMPLX(creal(image->value[k]), 0 - cimag(image->value[k]));
    }
    path_results_merge(s, mirrored, count);
    arena_free(a);
}

static root_set *regular_roots(arena *a, const path_results *s) {
    const int n = s->system->unknowns;
    double complex *points = NEW(a, double complex, (size_t)s->count *n);
    int count = 0;
    for (const path_end *end = s->ends; end < s->ends + s->count; end++)
        if (end->status == PATH_REGULAR && !end->rejected)
            memcpy(points + (size_t)count++ * n, end->value, n * sizeof *points);
    root_set *set = root_set_create(a, n, usual_sizes(a, points, count, n));
    for (int k = 0; k < count; k++)
        root_set_add(set, points + (size_t)k * n, NULL);
    return set;
}

/* A symmetry takes a root to a root, unless it takes it to infinity or a pole. So an image that is
 * not known is refined, and is added if it proves to be a new regular root. Its own images follow.
 */
static void add_orbits(path_results *s) {
    arena *a = arena_child(s->arena);
    const family *f = s->target->programs->family;
    const int n = f->unknowns;
    root_set *known = regular_roots(a, s);
    end_classifier *classifier = end_classifier_create(a, s->target);
    double complex *image = NEW(a, double complex, n),
                   **work = NEW(a, double complex *, f->symmetry_count);
    for (int g = 0; g < f->symmetry_count; g++)
        work[g] = NEW(a, double complex, f->symmetries[g]->slot_count + 1);
    path_end *found = NULL;
    int count = 0;
    for (int k = 0; k < known->count; k++)
        for (int g = 0; g < f->symmetry_count; g++) {
            evaluate_double(f->symmetries[g], image, known->points + (size_t)k * n,
                            s->target->parameters->values, NULL, work[g]);
            if (root_set_find(known, image, NULL) >= 0)
                continue;
            path_end end = path_end_create(a, 0, n, MOST_END_WORDS);
            classify_root(classifier, &end, image, true);
            if (end.status != PATH_REGULAR || end.rejected ||
                root_set_find(known, end.value, NULL) >= 0)
                continue;
            root_set_add(known, end.value, NULL);
            *APPEND(a, found, count) = end;
        }
    path_results_merge(s, found, count);
    arena_free(a);
}

void cross_check(path_results *s) {
    /* With rounded data, the roots of an overdetermined system keep neither law exactly. */
    if (s->target->rounded)
        return;
    if (s->target->real)
        add_conjugates(s);
    if (s->target->programs->family->symmetry_count)
        add_orbits(s);
}
