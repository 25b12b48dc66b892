/* Among a million roots, one may be so large that its images under the symmetries have no digits in
 * double precision, or so near an exclusion that doubles cannot show it to be off it. */
#include "runtime/job/single_roots.h"

#include "runtime/adaptive/classify.h"
#include "runtime/start/constants.h"

#include <stdlib.h>
#include <string.h>

/* More than an end has that the host has refined. */
enum { IMAGE_BITS = 256 };

typedef struct single_root {
    uint32_t number;
    int image;
    const exact_parameters *task;
    double complex *value; /* the tracked end, and then the root itself if it is `shown` */
    bool shown;
} single_root;

typedef struct single_batch {
    const solve_plan *plan;
    single_root *roots;
} single_batch;

/* The end must have stayed at the point that it was given. */
static bool is_wanted(const solve_plan *plan, const path_end *end, const double complex *given) {
    return end->status == PATH_REGULAR && !end->rejected &&
           relative_distance(end->value, given, plan->scales, plan->layout->family->unknowns) <=
               HARD_ROOT_MOST_MOVED;
}

static void refine_root(arena *a, void *context, size_t index) {
    const solve_plan *plan = ((const single_batch *)context)->plan;
    single_root *root = &((const single_batch *)context)->roots[index];
    const solver_core *solver = plan->solver;
    const int n = solver->family->unknowns;
    engine_progress(a, solver->engine, plan->job->stage, plan->done, plan->job->count);
    double *ones = NEW(a, double, n);
    for (int i = 0; i < n; i++)
        ones[i] = 1;
    const adaptive_target target = adaptive_target_of(a, solver->host_programs, root->task, ones, 0,
                                                      (uint64_t)plan->start.count);
    end_classifier *classifier = end_classifier_create(a, adaptive_target_deepened(a, &target));
    path_end end = path_end_create(a, 0, n, MOST_END_WORDS);
    classify_root(classifier, &end, root->value, true);
    root->shown = is_wanted(plan, &end, root->value);
    if (root->shown && root->image > 0) {
        const program *images = solver->programs->images;
        mpc_ptr all = precise_vector(a, (size_t)images->output_count, IMAGE_BITS);
        mpc_ptr parameters = precise_vector(a, (size_t)root->task->count, IMAGE_BITS);
        exact_parameters_evaluate(a, root->task, parameters, IMAGE_BITS);
        evaluate_precise(precise_create(a, images, IMAGE_BITS), all,
                         path_end_precise(a, &end, n, IMAGE_BITS), parameters, NULL);
        const path_limit image = {.point = all + root->image * n};
        for (int i = 0; i < n; i++)
            root->value[i] = precise_round(image.point + i);
        end = path_end_create(a, 0, n, MOST_END_WORDS);
        end.status = PATH_REGULAR;
        classify_limit(classifier, &end, &image);
        root->shown = is_wanted(plan, &end, root->value);
    }
    memcpy(root->value, end.value, (size_t)n * sizeof *end.value);
}

static int by_number(const void *left, const void *right) {
    const single_root *x = left, *y = right;
    return (x->number > y->number) - (x->number < y->number);
}

/* Ascending. The roots of one task share its exact parameters. */
static single_root *fetch_roots(arena *a, job_worker *w, doubtful_roots roots) {
    const layout *l = w->plan->layout;
    const size_t n = (size_t)l->family->unknowns;
    single_root *list = NEW(a, single_root, roots.count);
    for (uint32_t k = 0; k < roots.count; k++)
        list[k].number = roots.numbers[k];
    qsort(list, roots.count, sizeof *list, by_number);
    for (single_root *r = list; r < list + roots.count; r++) {
        const uint32_t index = r->number / roots.candidates;
        const int32_t *own = l->candidates + (size_t)(r->number % roots.candidates) * 2;
        r->image = own[1];
        r->value = NEW(a, double complex, n);
        stream_download(w->chunk.stream, r->value,
                        w->spaces->ends + ((size_t)index * w->spaces->paths + (size_t)own[0]) * n,
                        n * sizeof *r->value);
        r->task = r > list && r[-1].number / roots.candidates == index
                      ? r[-1].task
                      : exact_parameters_of(
                            a, w->plan->job->exact_instance(a, w->state, &w->chunk, index),
                            l->family->parameters);
    }
    return list;
}

static bool can_refine_singly(const solve_plan *plan) {
    return (plan->policy.host || plan->vast) && plan->layout->block_count == 1;
}

doubtful_roots single_roots_refine(arena *a, job_worker *w, doubtful_roots roots) {
    const solve_plan *plan = w->plan;
    single_roots *there = &w->chunk.roots.single;
    there->count = 0;
    if (!roots.count || !can_refine_singly(plan))
        return roots;
    single_batch b = {plan, fetch_roots(a, w, roots)};
    parallel_for(a, w->chunk.threads, roots.count, refine_root, &b);

    const size_t n = (size_t)plan->layout->family->unknowns;
    doubtful_roots left = {NEW(a, uint32_t, roots.count), 0, roots.candidates};
    uint32_t *numbers = NEW(a, uint32_t, roots.count);
    double complex *values = NEW(a, double complex, roots.count *n);
    for (const single_root *r = b.roots; r < b.roots + roots.count; r++) {
        if (r->shown)
            memcpy(values + there->count * n, r->value, n * sizeof *values);
        *(r->shown ? &numbers[there->count++] : &left.numbers[left.count++]) = r->number;
    }
    stream *s = w->chunk.stream;
    if (there->count > there->capacity) {
        there->capacity = 2 * there->count;
        there->numbers = DEVICE_NEW(s, uint32_t, there->capacity);
        there->values = DEVICE_NEW(s, complex_double, there->capacity * n);
    }
    there->candidates = roots.candidates;
    stream_upload(s, there->numbers, numbers, there->count * sizeof *numbers);
    stream_upload(s, there->values, values, there->count * n * sizeof *values);
    return left;
}

bool single_roots_refine_orbits(arena *a, job_worker *w, uint32_t index,
                                const double complex *parameters, double complex *orbits,
                                size_t count) {
    const solve_plan *plan = w->plan;
    if (!can_refine_singly(plan))
        return false;
    const job_spec *j = plan->job;
    const family *f = plan->layout->family;
    const instance *exact =
        j->exact_instance ? j->exact_instance(a, w->state, &w->chunk, index) : j->exact;
    const exact_parameters *task = exact_parameters_of(
        a, exact ? exact : &(instance){.parameters = parameters}, f->parameters);
    const size_t n = (size_t)f->unknowns, order = (size_t)plan->layout->images.order;
    single_batch b = {plan, NEW(a, single_root, count * order)};
    for (size_t k = 0; k < count * order; k++)
        b.roots[k] = (single_root){.image = (int)(k % order),
                                   .task = task,
                                   .value = COPY(a, orbits + (k - k % order) * n, n)};
    parallel_for(a, w->chunk.threads, count * order, refine_root, &b);
    bool shown = true;
    for (size_t k = 0; k < count * order; k++) {
        memcpy(orbits + k * n, b.roots[k].value, n * sizeof *orbits);
        shown &= b.roots[k].shown;
    }
    return shown;
}
