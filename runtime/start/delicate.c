#include "runtime/start/delicate.h"

#include "runtime/start/constants.h"

#include <string.h>

typedef struct delicate_search {
    arena *arena;
    fibre *fibre;
    end_classifier *classifier;
} delicate_search;

const adaptive_target *delicate_target(arena *a, const fibre *p, bool is_drawn) {
    const family *f = p->programs->family;
    const exact_parameters *m = exact_parameters_of(
        a, &(instance){.parameters = p->parameters, .is_drawn = is_drawn}, f->parameters);
    const adaptive_target target = adaptive_target_of(
        a, host_programs_create(a, f), m, p->roots->scales, 0, (uint64_t)p->roots->count + 1);
    return COPY(a, &target, 1);
}

point_kind delicate_refine(arena *a, end_classifier *classifier, const root_set *roots,
                           double complex *x, double most_moved) {
    path_end end = path_end_create(a, 0, roots->width, MOST_END_WORDS);
    classify_root(classifier, &end, x, true);
    if (end.status != PATH_REGULAR || !(end.condition <= DELICATE_MOST_CONDITION) ||
        !(relative_distance(end.value, x, roots->scales, roots->width) <= most_moved))
        return POINT_SINGULAR;
    if (end.rejected)
        return POINT_EXCLUDED;
    memcpy(x, end.value, (size_t)roots->width * sizeof *x);
    return POINT_REGULAR;
}

static delicate_search open_search(arena *a, fibre *p) {
    return (delicate_search){a, p, end_classifier_create(a, delicate_target(a, p, true))};
}

/* Sets the report's kind, and adds the root if it is new. */
static void add_point(const delicate_search *s, const double complex *x, double most_moved,
                      point_report *report) {
    root_set *roots = s->fibre->roots;
    double complex *root = COPY(s->arena, x, roots->width);
    if (delicate_refine(s->arena, s->classifier, roots, root, most_moved) != POINT_REGULAR)
        return;
    const int index = roots->count;
    report->kind = POINT_REGULAR;
    report->repeated = root_set_insert(roots, root) != index;
    s->fibre->delicate += !report->repeated;
}

/* Of the roots from `first` on, and of those that this adds. */
static void add_images(const delicate_search *s, int first) {
    fibre *p = s->fibre;
    const size_t n = (size_t)p->roots->width;
    root_verifier *verifier =
        verifier_create(s->arena, p->programs, p->parameters, p->roots->scales);
    double complex *image = NEW(s->arena, double complex, n);
    for (int k = first; k < p->roots->count; k++)
        for (int symmetry = 0; symmetry < p->programs->model->symmetry_count; symmetry++) {
            verifier_image(verifier, image, symmetry, p->roots->points + (size_t)k * n);
            if (root_set_find(p->roots, image, NULL) >= 0)
                continue;
            point_report report = {.kind = POINT_SINGULAR};
            add_point(s, image, PATH_END_MOST_MOVED, &report);
            p->lost_images += report.kind != POINT_REGULAR;
        }
}

void fibre_add_delicate(fibre *p, const double complex *points, int count, double most_moved,
                        point_report *reports) {
    delicate_search s = {0};
    const int known = p->roots->count;
    const bool wanted = !p->programs->model->task.positions || count > LARGE_BLOCK_ROOTS;
    for (int k = 0; k < count && wanted; k++) {
        if (reports[k].kind != POINT_SINGULAR)
            continue;
        if (!s.arena)
            s = open_search(arena_child(p->arena), p);
        add_point(&s, points + (size_t)k * (size_t)p->roots->width, most_moved, &reports[k]);
    }
    if (s.arena)
        add_images(&s, known);
    arena_free(s.arena);
}
