#include "runtime/solve/strata.h"

#include "compiler/count/count.h"
#include "compiler/homotopy/deflation.h"
#include "runtime/adaptive/classify.h"
#include "runtime/job/constants.h"
#include "runtime/start/constants.h"
#include "runtime/start/fibre.h"

#include <string.h>

/* Roots that have one multiplicity and one deflation. */
typedef struct root_sort {
    deflation deflation;
    lockstep_root root;
    size_t length; /* of `points`, in numbers */
    double complex *points;
} root_sort;

typedef struct stratifier {
    solver_core *solver;
    const irregular_roots *roots;
    const double *scales;
    stratum_list list;
} stratifier;

static deflation deflate_root(arena *a, const stratifier *s, int k, int slices) {
    const family *f = s->solver->family;
    const start_set *set = &s->roots->set;
    const bool isolated = s->roots->labels[k].kind == LOCKSTEP_SINGULAR;
    return deflation_find(a, s->solver->model, f,
                          &(singular_point){set->parameters, set->roots + (size_t)k * f->unknowns,
                                            s->scales, slices,
                                            isolated ? MOST_DEFLATIONS : SAMPLE_DEFLATIONS});
}

/* Returns false unless the points are distinct regular roots of the deflated family. */
static bool add_stratum(arena *a, stratifier *s, const root_sort *sort) {
    const model *m = sort->deflation.model;
    solver_core *solver = NEW(a, solver_core, 1);
    *solver = (solver_core){a, s->solver->call, m, .engine = s->solver->engine};
    const start_set rough = {(int)(sort->length / (size_t)m->unknown_count),
                             s->roots->set.parameters, sort->points};
    arena *scratch = s->solver->call;
    fibre *p = fibre_create_for(scratch, verify_programs_create(scratch, m, solver_family(solver)),
                                &rough, 1);
    fibre_add(p, rough.roots, rough.count, PATH_END_MOST_MOVED, NULL);
    if (p->roots->count != rough.count)
        return false;
    const generic_roots start = {fibre_export(a, p), .basis = LOCKSTEP_BASIS_BOUND};
    solver->start = COPY(a, &start, 1);
    solver_layout(solver);
    solver->call = NULL;
    *APPEND(s->solver->arena, s->list.items, s->list.count) = (stratum){
        COPY(a, &(root_finder){.solver = solver}, 1), sort->root.kind, sort->root.multiplicity};
    return true;
}

static bool is_of_sort(const root_sort *sort, const deflation *d, const lockstep_root *root) {
    return sort->root.multiplicity == root->multiplicity && sort->deflation.depth == d->depth &&
           memcmp(sort->deflation.ranks, d->ranks, sizeof d->ranks) == 0;
}

/* Whether a regular root of the deflated family has just that multiplicity, in any instance. It
 * does if that is 2, or if there is one unknown. Otherwise a curve might pass through it. */
static bool shows_multiplicity(const root_sort *sort, int unknowns) {
    const deflation *d = &sort->deflation;
    return d->depth == sort->root.multiplicity - 1 && d->ranks[0] == unknowns - 1 &&
           (d->depth == 1 || unknowns == 1);
}

static bool add_singular(stratifier *s) {
    solver_core *solver = s->solver;
    root_sort sorts[MOST_SINGULAR_SORTS];
    int count = 0;
    for (int k = 0; k < s->roots->set.count; k++) {
        const lockstep_root *root = &s->roots->labels[k];
        if (root->kind != LOCKSTEP_SINGULAR)
            continue;
        arena *own = arena_child(solver->arena);
        const deflation d = deflate_root(own, s, k, 0);
        root_sort *sort = sorts;
        while (sort < sorts + count && !is_of_sort(sort, &d, root))
            sort++;
        if (!d.model || !d.depth || sort == sorts + MOST_SINGULAR_SORTS)
            return false;
        if (sort == sorts + count)
            sorts[count++] = (root_sort){d, .root = *root};
        for (int j = 0; j < d.model->unknown_count; j++)
            *APPEND(solver->call, sort->points, sort->length) = d.point[j];
        if (sort->deflation.model != d.model)
            arena_free(own);
        s->list.distinct++;
        s->list.with_multiplicity += root->multiplicity;
    }
    for (int k = 0; k < count; k++) {
        if (!shows_multiplicity(&sorts[k], solver->family->unknowns))
            s->list.counted = solver_host_programs(solver);
        if (!add_stratum(solver->arena, s, &sorts[k]))
            return false;
    }
    return !s->list.counted || s->roots->counted;
}

/* The fewest slices that will do leave the point free to follow the parameters. A limit of
 * nonisolated points is nonisolated, so the point needs no further test in any instance. */
static bool add_sample(stratifier *s) {
    const start_set *set = &s->roots->set;
    if (s->roots->labels[set->count - 1].kind != LOCKSTEP_NONISOLATED)
        return true;
    for (int slices = 0; slices <= s->solver->family->unknowns; slices++)
        for (int k = 0; k < set->count; k++) {
            if (s->roots->labels[k].kind != LOCKSTEP_NONISOLATED)
                continue;
            arena *own = arena_child(s->solver->arena);
            root_sort sort = {deflate_root(own, s, k, slices),
                              .root = {.multiplicity = 1, .kind = LOCKSTEP_NONISOLATED}};
            sort.points = sort.deflation.point;
            sort.length = sort.deflation.model ? (size_t)sort.deflation.model->unknown_count : 0;
            if (sort.length && add_stratum(own, s, &sort))
                return true;
            arena_free(own);
        }
    return false;
}

stratum_list strata_of_regular(arena *a, root_finder *finder) {
    stratum_list list = {0};
    *APPEND(a, list.items, list.count) = (stratum){finder, LOCKSTEP_REGULAR, 1};
    return list;
}

stratum_list strata_of_irregular(root_finder *finder, const irregular_roots *roots) {
    solver_core *solver = finder->solver;
    const start_set *regular = &solver->start->set, *sized = regular->count ? regular : &roots->set;
    stratifier s = {
        solver, roots,
        .scales = usual_sizes(solver->call, sized->roots, sized->count, solver->family->unknowns)};
    if (solver_layout(solver))
        s.list = strata_of_regular(solver->arena, finder);
    s.list.irregular = true;
    s.list.distinct = s.list.with_multiplicity = regular->count;
    return add_singular(&s) && add_sample(&s) ? s.list : (stratum_list){0};
}

bool stratum_has_roots(arena *a, const host_programs *deflated, const double *scales,
                       const double complex *parameters, const double complex *roots,
                       size_t count) {
    const family *f = deflated->family;
    const exact_parameters *m =
        exact_parameters_of(a, &(instance){.parameters = parameters}, f->parameters);
    adaptive_target target = adaptive_target_of(a, deflated, m, scales, 0, count);
    target.rounded = false; /* the equations agree at any parameters, rounded or not */
    end_classifier *classifier = end_classifier_create(a, &target);
    bool solved = !target.beyond_range;
    for (size_t k = 0; solved && k < count; k++) {
        path_end end = path_end_create(a, k, f->unknowns, LEAST_END_WORDS);
        classify_root(classifier, &end, roots + k * (size_t)f->unknowns, true);
        solved = end.status == PATH_REGULAR && !end.rejected;
    }
    return solved;
}

bool strata_are_isolated(arena *a, const stratum_list *list, const double complex *parameters) {
    const exact_parameters *m = exact_parameters_of(a, &(instance){.parameters = parameters},
                                                    list->counted->family->parameters);
    const root_count exact = count_roots(a, list->counted, m, COUNT_AS_WRITTEN, STRATA_COUNT_WORK);
    return exact.kind == COUNT_FINITE && exact.distinct == list->distinct &&
           exact.with_multiplicity == list->with_multiplicity;
}
