/* Between the ends of the paths that are tracked and the roots of the whole family. */
#include "compiler/homotopy/kept_exclusions.h"
#include "compiler/homotopy/root_programs.h"
#include "runtime/job/constants.h"
#include "runtime/job/plan.h"
#include "runtime/kernels/track/names.h"
#include "runtime/numeric/root_set.h"
#include "runtime/start/orbits.h"

#include <string.h>

void candidates_describe(arena *a, kernel_spec *spec, const layout *l) {
    const family *f = l->family;
    SET_SHAPE(spec, UNKNOWNS, f->unknowns);
    SET_SHAPE(spec, PARAMETERS, f->parameters);
    SET_SHAPE(spec, BLOCKS, l->block_count);
    SET_SHAPE(spec, IMAGES, l->images.order > 1 ? l->images.order : 1);
    SET_SHAPE(spec, EXCLUSIONS, f->exclusion_count + f->pole_count);
    SET_SHAPE(spec, SCREENED, l->screened);
    SET_PROGRAM(spec, images, images_program(a, f->unknowns, &l->images));
    SET_PROGRAM(spec, exclusions, exclusions_program(a, f));
    const family *rest = family_without_kept_exclusions(a, f, &l->images);
    SET_SHAPE(spec, IMAGE_EXCLUSIONS, rest->exclusion_count + rest->pole_count);
    SET_PROGRAM(spec, image_exclusions, exclusions_program(a, rest));
}

chunk_roots candidates_locate(arena *a, stream *s, const solve_plan *c,
                              const tracker_workspace *spaces) {
    const layout *l = c->layout;
    int n = l->family->unknowns;
    block_ends *blocks = NEW(a, block_ends, l->block_count);
    unknown_place *places = NEW(a, unknown_place, n);
    for (int b = 0; b < l->block_count; b++) {
        const tracker_workspace *w = &spaces[l->blocks[b].part];
        blocks[b] = (block_ends){w->ends,  w->statuses, w->errors, w->keys,
                                 w->heads, w->links,    w->paths,  (uint32_t)w->tracker->unknowns,
                                 false};
        for (int earlier = 0; earlier < b; earlier++)
            blocks[b].copy |= blocks[earlier].ends == w->ends;
        for (int i = 0; i < w->tracker->unknowns; i++)
            places[l->blocks[b].unknowns[i]] = (unknown_place){(uint32_t)b, (uint32_t)i};
    }
    return (chunk_roots){
        .blocks = DEVICE_COPY(s, blocks, l->block_count),
        .places = DEVICE_COPY(s, places, n),
        .candidates = DEVICE_COPY(s, l->candidates, l->candidate_count * (l->block_count + 1)),
        .excluded = DEVICE_COPY(s, l->excluded, l->candidate_count),
        .scales = DEVICE_COPY(s, c->scales, n),
        .missing = (uint32_t)l->missing,
        .zeros = l->zeros ? DEVICE_COPY(s, l->zeros, (size_t)l->candidate_count * n) : NULL};
}

/* A part that has no round on the host leaves its doubtful instances to one that has. */
static bool can_refine(const chunk *c) {
    const solve_plan *plan = c->worker->plan;
    return plan->policy.host || plan->vast || (plan->job->part && plan->job->part->device_only);
}

bool chunk_is_strict(const chunk *c) {
    return c->worker->plan->strict;
}

bool chunk_is_thorough(const chunk *c, size_t slots) {
    const solve_plan *plan = c->worker->plan;
    return plan->strict && !plan->reused && plan->job->count * slots <= THOROUGH_ROOTS;
}

double chunk_most_error(const chunk *c) {
    return !can_refine(c) ? 0 : chunk_is_strict(c) ? REGULAR_ERROR : MOST_ERROR;
}

/* A candidate grows if one of its paths does, and otherwise fails if one of them does. */
static path_status combine(path_status so_far, path_status next) {
    if (so_far == PATH_GROWING || next == PATH_REGULAR)
        return so_far;
    return next == PATH_GROWING || next == PATH_DIVERGED ? PATH_GROWING : PATH_FAILED;
}

device_ends candidates_expand(arena *a, const job_programs *p, const part_ends *parts,
                              const double complex *parameters) {
    const layout *l = p->layout;
    size_t n = (size_t)l->family->unknowns;
    const device_ends whole = {NEW(a, double complex, (size_t)l->candidate_count *n),
                               NEW(a, uint8_t, l->candidate_count)};
    double complex *images = NEW(a, double complex, p->images->output_count);
    double complex *work = NEW(a, double complex, p->images->slot_count + 1);
    for (int k = 0; k < l->candidate_count; k++) {
        const int32_t *paths = l->candidates + k * (l->block_count + 1);
        double complex *x = whole.points + (size_t)k * n;
        whole.statuses[k] = PATH_REGULAR;
        for (int b = 0; b < l->block_count; b++) {
            const layout_block *block = &l->blocks[b];
            const part_ends *part = &parts[block->part];
            int size = l->parts[block->part].family->unknowns;
            for (int i = 0; i < size; i++)
                x[block->unknowns[i]] = part->ends[paths[b] * size + i];
            if (part->statuses)
                whole.statuses[k] = combine(whole.statuses[k], part->statuses[paths[b]]);
        }
        if (paths[l->block_count] > 0) {
            evaluate_double(p->images, images, x, parameters, NULL, work);
            memcpy(x, images + (size_t)paths[l->block_count] * n, n * sizeof *x);
        }
    }
    return whole;
}

uint32_t candidates_paths(arena *a, const layout *l, const instance_result *result) {
    const size_t n = (size_t)l->family->unknowns;
    double complex *point = NEW(a, double complex, n);
    uint32_t paths = 0;
    for (int part = 0; part < l->part_count; part++) {
        const int size = l->parts[part].family->unknowns;
        const start_set *start = &l->parts[part].start;
        root_set *seen = root_set_create(a, size, usual_sizes(a, start->roots, start->count, size));
        for (const layout_block *b = l->blocks; b < l->blocks + l->block_count; b++)
            for (size_t k = 0; b->part == part && k < (size_t)result->count; k++) {
                for (int i = 0; i < size; i++)
                    point[i] = result->values[k * n + (size_t)b->unknowns[i]];
                root_set_insert(seen, point);
            }
        paths += (uint32_t)((seen->count + l->images.order - 1) / l->images.order);
    }
    return paths;
}

/* ---- The host's roots ---- */

int *candidates_slots(arena *a, const solve_plan *plan, const instance_result *result,
                      const double complex *parameters, bool *sound) {
    const layout *l = plan->layout;
    int *slots = NEW(a, int, result->count);
    const int *first = NULL;
    if (l->distinct_count < l->candidate_count && result->count) {
        const start_set roots = {result->count, COPY(a, parameters, l->family->parameters),
                                 result->values};
        const symmetry_action moves = orbits_action(a, plan->solver->model, &roots);
        first = orbits_classes(a, &moves, false);
    }
    int front = 0, back = l->distinct_count, regular = 0, linkages = 0;
    for (int k = 0; k < result->count; k++) {
        const bool simple = result->roots[k].kind == LOCKSTEP_REGULAR;
        const bool leads = !first || (simple && first[k] == k);
        const bool in_front = leads ? front < l->distinct_count : back == l->candidate_count;
        slots[k] = in_front ? front++ : back++;
        *sound &= !simple || in_front == leads;
        regular += simple;
        linkages += simple && leads;
    }
    /* Roots that agree to every digit of a double may have been taken for relabellings. */
    *sound &= regular <= (int64_t)linkages * l->most_labellings;
    return slots;
}

void candidates_upload(job_worker *w) {
    chunk *c = &w->chunk;
    const layout *l = w->plan->layout;
    size_t rows = 0;
    for (uint32_t k = 0; k < c->retried_count; k++)
        rows += c->retried[k].result != NULL;
    if (!rows)
        return;
    /* One block holds the six arrays, so that they take one copy. */
    const size_t n = (size_t)l->family->unknowns, slots = rows * (size_t)l->candidate_count;
    const size_t at_roots = slots * n * sizeof(complex_double);
    const size_t at_outcomes = at_roots + slots * sizeof(root_record);
    const size_t at_errors = at_outcomes + rows * sizeof(outcome_record);
    const size_t at_instances = at_errors + slots * sizeof(float);
    const size_t at_refined = at_instances + rows * sizeof(uint32_t), size = at_refined + rows;
    arena *a = arena_child(c->scratch);
    char *block = NEW(a, char, size);
    int32_t row = 0;
    for (const retried_instance *r = c->retried; r < c->retried + c->retried_count; r++) {
        if (!r->result)
            continue;
        for (size_t k = 0; k < (size_t)r->result->count; k++) {
            const size_t slot = (size_t)row * (size_t)l->candidate_count + (size_t)r->slots[k];
            memcpy((complex_double *)block + slot * n, r->result->values + k * n,
                   n * sizeof(complex_double));
            ((lockstep_root *)(block + at_roots))[slot] = r->result->roots[k];
            ((float *)(block + at_errors))[slot] = fminf(r->result->errors[k], (float)MOST_ERROR);
        }
        ((outcome_record *)(block + at_outcomes))[row] =
            (outcome_record){.diverged = r->diverged, .failed = r->failed};
        block[at_refined + (size_t)row] = (char)r->refined;
        ((uint32_t *)(block + at_instances))[row++] = r->index;
    }
    if (size > w->host_bytes)
        w->host_memory = stream_alloc(c->stream, w->host_bytes = 2 * size, 1);
    const char *there = w->host_memory;
    stream_upload(c->stream, w->host_memory, block, size);
    c->roots.host = (host_roots){(uint32_t)rows,
                                 (uint32_t)l->candidate_count,
                                 (const uint32_t *)(there + at_instances),
                                 (const outcome_record *)(there + at_outcomes),
                                 (const uint8_t *)(there + at_refined),
                                 (const root_record *)(there + at_roots),
                                 (const float *)(there + at_errors),
                                 (const complex_double *)there};
    arena_free(a);
}
