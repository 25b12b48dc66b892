/* What happens to an instance that the rounds on the device leave short. It is solved again from
 * other start parameters, and then handed to the last round. Another route permutes the roots, so
 * its ends are merged with the first as sets. */
#include "compiler/codegen/evaluate.h"
#include "runtime/job/pipeline.h"
#include "support/random.h"

#include <stdlib.h>
#include <string.h>

enum { DETOUR_SHARE = 8, MOST_MOVES = 3, THOROUGH_ROOTS = 2000 };

/* The last round's roots are ill-conditioned, so the rounding of their parameters moves them. */
static const float ABSORBED_ERROR = 1e-9F;

typedef struct detour {
    bool tried;
    workspace space; /* its capacity is 0 if there is no other route */
    complex_double *parameters;
} detour;

typedef struct patient {
    short_instance *record;
    double complex *parameters;
    part_ends *first, *merged; /* [parts] */
    uint32_t diverged;         /* in the first rounds */
} patient;

static const detour *detour_of(worker *w, int part) {
    const course *c = w->course;
    arena *a = w->chunk.arena;
    detour *d = &w->detours[part];
    if (d->tried)
        return d;
    d->tried = true;
    const route *main = &c->routes[part];
    const tracker *t = c->outfit->trackers[part];
    uint32_t capacity = w->chunk.capacity / DETOUR_SHARE + 1;
    d->space = workspace_create(w->chunk.stream, t, capacity, main->start.count);
    d->parameters =
        DEVICE_NEW(w->chunk.stream, complex_double, (size_t)capacity * (size_t)t->parameters);
    start_set start = main->near ? c->pipeline->layout->parts[part].start : (start_set){0};
    random_state r = random_stream(engine_options(c->engine)->seed, "other route");
    for (int attempt = 0; !start.count && attempt < MOST_MOVES; attempt++) {
        double complex *parameters = COPY(a, main->start.parameters, t->parameters);
        for (int p = 0; p < t->parameters; p++)
            parameters[p] *= random_phase(&r);
        start = route_moved(a, &d->space, main, parameters);
    }
    if (start.count)
        workspace_set_start(&d->space, start.parameters, start.roots, main->scales);
    else
        d->space.capacity = 0;
    return d;
}

/* A root that was reached but is too ill-conditioned would be no better by another route. */
static bool lost_on_the_way(const part_ends *e, uint32_t paths) {
    for (uint32_t k = 0; k < paths; k++)
        if (e->fates[k] == PATH_FAILED && !(e->errors[k] >= END_ERROR && e->errors[k] < 1))
            return true;
    return false;
}

static void take_other_route(worker *w, int part, patient **patients, uint32_t count) {
    chunk *c = &w->chunk;
    workspace space = detour_of(w, part)->space;
    size_t row = (size_t)space.tracker->parameters;
    strategy plan = w->course->routes[part].strategy;
    plan = (strategy){.single = plan.single, .rounds = 2, .lenient = plan.lenient};
    for (uint32_t first = 0; space.capacity && first < count; first += space.capacity) {
        arena *scratch = arena_child(c->scratch);
        uint32_t batch = count - first < space.capacity ? count - first : space.capacity;
        double complex *targets = NEW(scratch, double complex, batch *row);
        for (uint32_t k = 0; k < batch; k++)
            memcpy(targets + k * row, patients[first + k]->parameters, row * sizeof *targets);
        stream_upload(c->stream, w->detours[part].parameters, targets,
                      batch * row * sizeof(complex_double));
        rounds_result result = rounds_run(&space, &plan, w->detours[part].parameters, batch);
        worker_count_work(w, part, &result);
        c->counts.retries += (uint64_t)batch * space.paths;
        for (uint32_t k = 0; k < batch; k++) {
            part_ends other = ends_fetch(scratch, &space, k);
            ends_merge(&patients[first + k]->merged[part], &other, &space);
        }
        arena_free(scratch);
    }
}

/* Gives the device's copy the regular roots of the last round, for stages that read it there. */
static void absorb(arena *a, const worker *w, patient *p, const instance_result *roots) {
    const course *c = w->course;
    const layout *l = c->pipeline->layout;
    for (int b = 0; b < l->block_count; b++) {
        int part = l->blocks[b].part, size = w->spaces[part].tracker->unknowns;
        const program *key = c->pipeline->programs[part].key;
        double complex *x = NEW(a, double complex, size), value;
        double complex *work = NEW(a, double complex, key->slot_count + 1);
        for (int k = 0; k < roots->count; k++) {
            if (roots->roots[k].kind != LOCKSTEP_REGULAR ||
                !memchr(p->merged[part].fates, PATH_FAILED, w->spaces[part].paths))
                continue;
            for (int i = 0; i < size; i++)
                x[i] = roots->values[k * l->family->unknowns + l->blocks[b].unknowns[i]];
            evaluate_double(key, &value, x, p->parameters, c->routes[part].scales, work);
            if (isfinite(cabs(value)))
                ends_add_root(&p->merged[part], &w->spaces[part], x, value, ABSORBED_ERROR);
        }
    }
}

typedef struct ward {
    worker *worker;
    patient **patients;
    int threads; /* for each */
} ward;

static instance_result finish_carefully(arena *a, const course *c, int threads,
                                        const part_ends *parts, const double complex *parameters) {
    uint8_t *fates = NEW(a, uint8_t, c->start.count);
    const double complex *ends =
        parts ? candidates_expand(a, c->pipeline, fates, parts, parameters) : c->start.roots;
    instance target = c->job->exact ? *c->job->exact : (instance){parameters, NULL, NULL};
    engine_progress(a, c->engine, c->job->stage, c->done, c->job->count);
    return host_finish(a, engine_quiet(a, c->engine, threads),
                       &(host_task){c->host_programs, &target,
                                    &(instance_policy){.doubts_divergence = !c->diverging},
                                    &c->start, &(device_ends){ends, fates},
                                    (double)c->job->count * c->start.count <= THOROUGH_ROOTS});
}

static void treat(arena *a, void *context, size_t index) {
    const ward *w = context;
    const course *c = w->worker->course;
    patient *p = w->patients[index];
    instance_result found_roots = finish_carefully(a, c, w->threads, p->first, p->parameters);
    absorb(a, w->worker, p, &found_roots);
    /* The room was set aside beforehand, since this thread may not allocate from the chunk. */
    instance_result *kept = (instance_result *)p->record->roots;
    int fits = found_roots.count < c->start.count ? found_roots.count : c->start.count;
    memcpy(kept->values, found_roots.values,
           (size_t)fits * (size_t)c->pipeline->layout->family->unknowns * sizeof *kept->values);
    memcpy(kept->roots, found_roots.roots, (size_t)fits * sizeof *kept->roots);
    *kept = (instance_result){fits,
                              kept->values,
                              kept->roots,
                              found_roots.paths,
                              found_roots.diverged,
                              found_roots.failed + (uint64_t)(found_roots.count - fits)};
}

static void last_round(worker *w, patient **patients, uint32_t count) {
    const course *c = w->course;
    arena *a = w->chunk.scratch;
    for (uint32_t k = 0; k < count; k++) {
        instance_result *room = NEW(a, instance_result, 1);
        room->values =
            NEW(a, double complex, c->start.count * c->pipeline->layout->family->unknowns);
        room->roots = NEW(a, lockstep_root, c->start.count);
        patients[k]->record->roots = room;
    }
    bool across = count >= (uint32_t)w->chunk.threads || c->start.count < 64;
    parallel_for(a, across ? w->chunk.threads : 1, count, treat,
                 &(ward){w, patients, across ? 1 : w->chunk.threads});
}

bool chunk_solve_carefully(chunk *c, instance_result *roots, uint32_t index) {
    const worker *w = c->worker;
    if (!w->course->host_programs)
        return false;
    size_t row = (size_t)w->course->pipeline->layout->family->parameters;
    double complex *parameters = NEW(c->scratch, double complex, row);
    stream_download(c->stream, parameters, c->parameters + index * row,
                    row * sizeof(complex_double));
    *roots = finish_carefully(c->scratch, w->course, c->threads, NULL, parameters);
    return true;
}

static int ascending(const void *left, const void *right) {
    uint32_t x = *(const uint32_t *)left, y = *(const uint32_t *)right;
    return (x > y) - (x < y);
}

/* The instances that have a path in doubt, ascending. */
static uint32_t *list_short(worker *w, const rounds_result *results, uint32_t *count) {
    const chunk *c = &w->chunk;
    int parts = w->course->pipeline->layout->part_count;
    size_t total = 0, listed = 0;
    for (int part = 0; part < parts; part++)
        total += results[part].doubtful.count;
    uint32_t *list = NEW(c->scratch, uint32_t, total);
    for (int part = 0; part < parts; part++) {
        const path_list *doubtful = &results[part].doubtful;
        stream_download(c->stream, list + listed, doubtful->numbers,
                        doubtful->count * sizeof *list);
        for (uint32_t k = 0; k < doubtful->count; k++)
            list[listed++] /= doubtful->paths;
    }
    qsort(list, listed, sizeof *list, ascending);
    *count = 0;
    for (size_t k = 0; k < listed; k++)
        if (!k || list[k] != list[*count - 1])
            list[(*count)++] = list[k];
    return list;
}

static uint32_t total(const worker *w, const part_ends *parts, uint8_t fate) {
    uint32_t count = 0;
    for (int part = 0; part < w->course->pipeline->layout->part_count; part++)
        count += ends_tally(&parts[part], w->spaces[part].paths, fate);
    return count;
}

static patient admit(arena *a, const worker *w, short_instance *record) {
    const layout *l = w->course->pipeline->layout;
    size_t row = (size_t)l->family->parameters;
    patient p = {record, NEW(a, double complex, row), NEW(a, part_ends, l->part_count),
                 NEW(a, part_ends, l->part_count), 0};
    stream_download(w->chunk.stream, p.parameters, w->chunk.parameters + record->index * row,
                    row * sizeof(complex_double));
    for (int part = 0; part < l->part_count; part++) {
        const workspace *space = &w->spaces[part];
        part_ends e = p.first[part] = ends_fetch(a, space, record->index);
        p.merged[part] =
            (part_ends){COPY(a, e.ends, space->paths * (size_t)space->tracker->unknowns),
                        COPY(a, e.keys, space->paths), COPY(a, e.errors, space->paths),
                        COPY(a, e.fates, space->paths)};
    }
    p.diverged = total(w, p.first, PATH_DIVERGED);
    return p;
}

/* The paths whose roots the last round has, but the device's copy lacks: two of its roots may be
 * too close for their keys to tell apart. */
static uint32_t unplaced(arena *a, const worker *w, const patient *p) {
    const layout *l = w->course->pipeline->layout;
    for (int part = 0; part < l->part_count; part++)
        for (uint8_t *fate = p->merged[part].fates;
             fate < p->merged[part].fates + w->spaces[part].paths; fate++)
            *fate = *fate == PATH_SHARED ? PATH_REGULAR : *fate;
    uint8_t *fates = NEW(a, uint8_t, l->candidate_count);
    candidates_expand(a, w->course->pipeline, fates, p->merged, p->parameters);
    int64_t missing = 0;
    for (int k = 0; k < p->record->roots->count; k++)
        missing += p->record->roots->roots[k].kind == LOCKSTEP_REGULAR;
    for (int k = 0; k < l->candidate_count; k++)
        missing -= fates[k] == PATH_REGULAR;
    return missing > 0 ? (uint32_t)((missing * l->paths - 1) / l->candidate_count + 1) : 0;
}

/* The last round counts paths of the whole family, of which one tracked path may stand for many. */
static void discharge(arena *a, worker *w, const patient *p) {
    short_instance *record = p->record;
    lockstep_counts *counts = &w->chunk.counts;
    uint32_t open = total(w, p->merged, PATH_FAILED);
    record->failed = open;
    record->diverged = total(w, p->merged, PATH_DIVERGED);
    if (record->roots) {
        uint64_t tracked = (uint64_t)w->course->pipeline->layout->paths;
        uint64_t failed = record->roots->failed, diverged = record->roots->diverged;
        bool same = tracked == (uint64_t)w->course->start.count;
        uint32_t failing = same || failed < open ? (uint32_t)failed : open;
        record->failed = failed && !failing ? 1 : failing;
        if (!w->course->job->takes_root_sets)
            record->failed += unplaced(a, w, p);
        if (same || !diverged)
            record->diverged = (uint32_t)diverged;
        else if (open > record->failed)
            record->diverged += open - record->failed;
    }
    counts->diverged = counts->diverged - p->diverged + record->diverged;
    counts->failed += record->failed;
    counts->complete_instances -= record->failed > 0;
}

static void rescue_some(worker *w, short_instance *records, uint32_t count) {
    const course *c = w->course;
    arena *a = arena_child(w->chunk.scratch);
    int parts = c->pipeline->layout->part_count;
    patient *patients = NEW(a, patient, count), **chosen = NEW(a, patient *, count);
    for (uint32_t k = 0; k < count; k++)
        patients[k] = admit(a, w, &records[k]);
    for (int part = 0; c->other_route && part < parts; part++) {
        uint32_t open = 0;
        for (uint32_t k = 0; k < count; k++)
            if (lost_on_the_way(&patients[k].merged[part], w->spaces[part].paths))
                chosen[open++] = &patients[k];
        if (open)
            take_other_route(w, part, chosen, open);
    }
    uint32_t open = 0;
    for (uint32_t k = 0; c->host_programs && k < count; k++)
        if (total(w, patients[k].merged, PATH_FAILED) ||
            (!c->diverging && total(w, patients[k].merged, PATH_DIVERGED)))
            chosen[open++] = &patients[k];
    last_round(w, chosen, open);
    for (uint32_t k = 0; k < count; k++) {
        discharge(a, w, &patients[k]);
        for (int part = 0; part < parts && (c->other_route || c->host_programs); part++)
            ends_put_back(&w->spaces[part], records[k].index, &patients[k].merged[part]);
    }
    arena_free(a);
}

/* With no rescue to try, the list of paths in doubt says all there is to count. */
static void count_only(worker *w, short_instance *records, uint32_t count) {
    for (int part = 0; part < w->course->pipeline->layout->part_count; part++) {
        const workspace *space = &w->spaces[part];
        uint8_t *fates = NEW(w->chunk.scratch, uint8_t, (size_t)w->chunk.count * space->paths);
        stream_download(space->stream, fates, space->fates, (size_t)w->chunk.count * space->paths);
        for (uint32_t k = 0; k < count; k++) {
            part_ends e = {.fates = fates + (size_t)records[k].index * space->paths};
            records[k].failed += ends_tally(&e, space->paths, PATH_FAILED);
            records[k].diverged += ends_tally(&e, space->paths, PATH_DIVERGED);
        }
    }
    for (uint32_t k = 0; k < count; k++) {
        w->chunk.counts.failed += records[k].failed;
        w->chunk.counts.complete_instances -= records[k].failed > 0;
    }
}

void rescue_chunk(worker *w, const rounds_result *results) {
    chunk *c = &w->chunk;
    const layout *l = w->course->pipeline->layout;
    const uint32_t *list = list_short(w, results, &c->short_count);
    short_instance *records = NEW(c->scratch, short_instance, c->short_count);
    for (uint32_t k = 0; k < c->short_count; k++)
        records[k].index = list[k];
    c->shorts = records;
    if (!c->short_count)
        return;
    if (!w->course->other_route && !w->course->host_programs) {
        count_only(w, records, c->short_count);
        return;
    }
    if (!w->detours)
        w->detours = NEW(c->arena, detour, l->part_count);
    uint32_t batch = (1U << 22) / (uint32_t)(l->paths * (l->family->unknowns + 2)) + 1;
    for (uint32_t first = 0; first < c->short_count; first += batch)
        rescue_some(w, records + first,
                    c->short_count - first < batch ? c->short_count - first : batch);
}
