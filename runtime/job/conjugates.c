/* A cross-check: the roots of a real instance come in conjugate pairs, and those of a real task in
 * mirror images.
 *
 * If every path ends at a regular root of its own, and the start roots are all there, then the
 * check can add nothing. What it finds is a start set that lacks a root, or a path that the host
 * wrongly let go. The former affects every instance alike, so a job's first few instances serve to
 * show it.
 */
#include "compiler/homotopy/root_programs.h"
#include "runtime/job/constants.h"
#include "runtime/job/single_roots.h"
#include "runtime/kernels/track/verdict_constants.h"
#include "runtime/numeric/root_set.h"

#include <stdatomic.h>
#include <string.h>

static bool has_real_coefficients(arena *a, job_worker *w, const double complex *parameters) {
    if (!w->imaginary_coefficients)
        w->imaginary_coefficients =
            imaginary_coefficients_program(w->chunk.arena, w->plan->layout->family);
    double complex sum, *work = NEW(a, double complex, w->imaginary_coefficients->slot_count + 1);
    evaluate_double(w->imaginary_coefficients, &sum, NULL, parameters, NULL, work);
    return sum == 0;
}

/* Whether each root's conjugate is within the errors of some root. Without `roots`, all are regular
 * and have the one error. */
static bool are_paired(arena *a, const solve_plan *plan, const instance_result *found) {
    const size_t n = (size_t)plan->layout->family->unknowns, count = (size_t)found->count;
    const int *twins = plan->job->twins;
    /* Most conjugates match closely, and are found at once. Errors as wide as the worst root's make
     * every search go through the whole set. */
    root_set *close = root_set_create(a, (int)n, plan->scales),
             *set = root_set_create(a, (int)n, plan->scales);
    root_set_reserve(close, found->count);
    root_set_reserve(set, found->count);
    double *radii = NEW(a, double, count *n), *mirrored = NEW(a, double, n);
    for (size_t k = 0; k < count; k++) {
        const double error = RADIUS_ERRORS * (double)found->errors[found->roots ? k : 0];
        for (size_t i = 0; i < n; i++)
            radii[k * n + i] = (ROOT_SET_TOLERANCE / 2 + fmin(error, 1)) *
                               (abs1(found->values[k * n + i]) + plan->scales[i]);
        if (!isfinite(relative_distance(found->values + k * n, found->values + k * n, plan->scales,
                                        (int)n)))
            return true;
        root_set_add(close, found->values + k * n, NULL);
        root_set_add(set, found->values + k * n, &(root_error){radii + k * n, NULL});
    }
    double complex *image = NEW(a, double complex, n);
    for (size_t k = 0; k < count; k++) {
        if (found->roots && found->roots[k].kind != LOCKSTEP_REGULAR)
            continue;
        for (size_t i = 0; i < n; i++) {
            const size_t from = k * n + (twins ? (size_t)twins[i] : i);
            image[i] = conj(found->values[from]);
            mirrored[i] = radii[from];
        }
        if (root_set_find(close, image, NULL) < 0 &&
            root_set_find(set, image, &(root_error){mirrored, NULL}) < 0)
            return false;
    }
    return true;
}

bool conjugates_check_host(arena *a, job_worker *w, const instance_result *result,
                           const instance *exact, const double complex *parameters) {
    const solve_plan *plan = w->plan;
    const bool real = plan->job->twins ? exact != NULL : has_real_coefficients(a, w, parameters);
    if (result->failed || plan->layout->missing || !real || are_paired(a, plan, result))
        return true;
    if (!atomic_exchange(plan->warned_unpaired, true))
        engine_note(plan->solver->engine, true,
                    "a root was found without its conjugate, so its instance is incomplete; if the "
                    "start roots are not all there, other instances lack roots too");
    return false;
}

typedef struct mirror_keys {
    const solve_plan *plan;
    const part_ends *ends;
    const double complex *parameters;
    root_set *keys;
    int *mirrors; /* the end that has the key of each one's conjugate, or -1 */
} mirror_keys;

static void match_mirrors(arena *a, void *context, size_t task) {
    const mirror_keys *m = context;
    const program *key = m->plan->solver->programs->programs[0].key;
    const size_t n = (size_t)m->plan->layout->family->unknowns, first = task * MIRRORS_A_TASK;
    const int *twins = m->plan->job->twins;
    double complex *image = NEW(a, double complex, n), found;
    double complex *work = NEW(a, double complex, key->slot_count + 1);
    for (size_t k = first; k < (size_t)m->keys->count && k < first + MIRRORS_A_TASK; k++) {
        for (size_t i = 0; i < n; i++)
            image[i] = conj(m->ends->ends[k * n + (twins ? (size_t)twins[i] : i)]);
        evaluate_double(key, &found, image, m->parameters, m->plan->scales, work);
        m->mirrors[k] = root_set_find(m->keys, &found, NULL);
    }
}

/* For a large instance of one block, where comparing all the roots would take longer than tracking
 * them. Nearly every end's conjugate has the key of some end, which pairs both. Only the others are
 * compared. A symmetry may have cancelled the digits of their images, so before they count as
 * unpaired, the host works those out again. */
static bool keys_are_paired(arena *a, job_worker *w, uint32_t index, const part_ends *ends,
                            const double complex *parameters) {
    const layout *l = w->plan->layout;
    const program *images = w->plan->solver->programs->images;
    const size_t paths = (size_t)l->paths, n = (size_t)l->family->unknowns;
    mirror_keys m = {w->plan, ends, parameters, root_set_create(a, 1, &(double){1}),
                     NEW(a, int, paths)};
    root_set_reserve(m.keys, l->paths);
    for (size_t k = 0; k < paths; k++)
        root_set_add(m.keys, ends->keys + k, NULL);
    parallel_for(a, w->chunk.threads, (paths + MIRRORS_A_TASK - 1) / MIRRORS_A_TASK, match_mirrors,
                 &m);
    bool *matched = NEW(a, bool, paths);
    for (size_t k = 0; k < paths; k++)
        if (m.mirrors[k] >= 0)
            matched[k] = matched[m.mirrors[k]] = true;
    const size_t order = l->images.order > 1 ? (size_t)l->images.order : 1;
    size_t count = 0;
    for (size_t k = 0; k < paths; k++)
        count += matched[k] ? 0 : order;
    double complex *left = NEW(a, double complex, count *n), *next = left;
    double complex *work = NEW(a, double complex, images->slot_count + 1);
    float error = 0;
    for (size_t k = 0; k < paths; k++) {
        if (matched[k])
            continue;
        memcpy(next, ends->ends + k * n, n * sizeof *next);
        if (order > 1)
            evaluate_double(images, next, ends->ends + k * n, parameters, NULL, work);
        next += order * n;
        error = fmaxf(error, ends->errors[k]);
    }
    const instance_result unmatched = {(int)count, left, .errors = &error};
    if (!count || are_paired(a, w->plan, &unmatched))
        return true;
    return order > 1 && count <= THOROUGH_ROOTS &&
           single_roots_refine_orbits(a, w, index, parameters, left, count / order) &&
           are_paired(a, w->plan, &unmatched);
}

/* For an instance whose paths all ended at regular roots on the device. */
static bool ends_are_paired(arena *a, job_worker *w, uint32_t index) {
    const solve_plan *plan = w->plan;
    const layout *l = plan->layout;
    const size_t row = (size_t)l->family->parameters;
    double complex *parameters = NEW(a, double complex, row);
    stream_download(w->chunk.stream, parameters, w->chunk.parameters + index * row,
                    row * sizeof *parameters);
    if (!plan->job->twins && !has_real_coefficients(a, w, parameters))
        return true;
    part_ends *parts = NEW(a, part_ends, l->part_count);
    float error = 0;
    for (int part = 0; part < l->part_count; part++) {
        parts[part] = ends_fetch(a, &w->spaces[part], index);
        for (uint32_t k = 0; k < w->spaces[part].paths; k++)
            error = fmaxf(error, parts[part].errors[k]);
    }
    if (plan->large && l->block_count == 1)
        return keys_are_paired(a, w, index, parts, parameters);
    const device_ends whole = candidates_expand(a, plan->solver->programs, parts, parameters);
    return are_paired(a, plan,
                      &(instance_result){l->candidate_count, whole.points, .errors = &error});
}

static bool start_is_counted(const solver_core *solver) {
    const lockstep_basis basis = solver->start->basis;
    return basis == LOCKSTEP_BASIS_BOUND || basis == LOCKSTEP_BASIS_EXACT_COUNT ||
           solver->model->expected == (uint64_t)solver->layout->candidate_count;
}

void conjugates_check_chunk(job_worker *w) {
    chunk *c = &w->chunk;
    const solver_core *solver = w->plan->solver;
    const layout *l = w->plan->layout;
    if (!l || l->missing || w->plan->diverging || c->first >= PAIRED_INSTANCES ||
        start_is_counted(solver))
        return;
    uint32_t unpaired[PAIRED_INSTANCES], count = 0;
    const retried_instance *r = c->retried, *end = r + c->retried_count;
    for (uint32_t i = 0; i < c->count && c->first + i < PAIRED_INSTANCES; i++) {
        const bool listed = r != end && r->index == i;
        const bool settled = !listed || (!r->result && !r->failed);
        r += listed;
        arena *a = arena_child(c->scratch);
        if (settled && !ends_are_paired(a, w, i))
            unpaired[count++] = i;
        arena_free(a);
    }
    if (count)
        chunk_reject(c, unpaired, count);
}
