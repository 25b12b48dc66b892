/* Tries a sample of a job's instances in several ways, and keeps the way that took the least work.
 * Work is counted and never timed, so the choice is the same on every run. */
#include "runtime/job/pipeline.h"
#include "support/median.h"
#include "support/random.h"

#include <string.h>

enum { RANGES = 16, RANGE = 16, TRIAL_PATHS = 4096, LEAST_TRIAL = 2, MOST_STARTS = 6 };

/* In double-precision solves: one in single precision, and a path that has to be tracked again, in
 * units of the average path. */
static const double SINGLE_COST = 0.55, RETRY_COST = 6;

/* How far from the instances a start is tried, in units of their spread. */
static const double REACHES[] = {1, 2, 4};

typedef struct sample {
    int count, parameters;
    double complex *values; /* [count][parameters], with neighbours from different ranges */
} sample;

static sample take_sample(arena *a, worker *w, int parameters) {
    const job *j = w->course->job;
    chunk *c = &w->chunk;
    uint64_t ranges = j->count < RANGES ? j->count : RANGES;
    uint64_t length = j->count / ranges < RANGE ? j->count / ranges : RANGE;
    size_t row = (size_t)parameters * sizeof(pair);
    sample s = {(int)(ranges * length), parameters, arena_alloc(a, ranges * length, row)};
    double complex *loaded = arena_alloc(a, length, row);
    for (uint64_t r = 0; r < ranges; r++)
        for (uint64_t done = 0; done < length; done += c->count) {
            c->first = r * (j->count / ranges) + done;
            c->count = length - done < c->capacity ? (uint32_t)(length - done) : c->capacity;
            j->load(w->state, c);
            stream_download(c->stream, loaded, c->parameters, c->count * row);
            for (uint64_t k = 0; k < c->count; k++)
                memcpy(s.values + ((done + k) * ranges + r) * (size_t)parameters,
                       loaded + k * (size_t)parameters, row);
        }
    return s;
}

/* For each parameter, the median and the typical distance from it. */
static void locate(arena *a, const sample *s, double complex *centre, double *spread) {
    double *values = NEW(a, double, s->count), mean = 0;
    for (int p = 0; p < s->parameters; p++) {
        double parts[3];
        for (int part = 0; part < 3; part++) {
            for (int k = 0; k < s->count; k++) {
                double complex z = s->values[k * s->parameters + p];
                values[k] = part == 0   ? creal(z)
                            : part == 1 ? cimag(z)
                                        : cabs(z - CMPLX(parts[0], parts[1]));
            }
            parts[part] = median_of(values, s->count);
        }
        centre[p] = CMPLX(parts[0], parts[1]);
        spread[p] = parts[2];
        mean += (spread[p] + cabs(centre[p]) / 100) / s->parameters;
    }
    /* Every parameter moves a little, so that the start is generic for the whole family. */
    for (int p = 0; p < s->parameters; p++)
        spread[p] = fmax(spread[p], (centre[p] != 0 ? cabs(centre[p]) / 100 : mean) / 10);
}

start_set route_moved(arena *a, workspace *w, const route *from, double complex *parameters) {
    size_t values = (size_t)from->start.count * (size_t)w->tracker->unknowns;
    start_set moved = {from->start.count, parameters, NEW(a, double complex, values)};
    workspace_set_start(w, from->start.parameters, from->start.roots, from->scales);
    int mark = stream_mark(w->stream);
    const pair *target = DEVICE_COPY(w->stream, parameters, w->tracker->parameters);
    rounds_result result =
        rounds_run(w, &(strategy){.rounds = DEVICE_ROUNDS, .lenient = true}, target, 1);
    stream_download(w->stream, moved.roots, w->ends, values * sizeof(pair));
    stream_rewind(w->stream, mark);
    moved.count = result.doubtful.count || result.diverged ? 0 : moved.count;
    return moved;
}

typedef struct trial {
    workspace space;
    const pair *parameters;
    double paths;
} trial;

/* The solves that a path takes on average, with what its retries are likely to add. */
static double cost_of(trial *t, const route *r) {
    strategy first = r->strategy;
    first.rounds = 1;
    workspace_set_start(&t->space, r->start.parameters, r->start.roots, r->scales);
    rounds_result result = rounds_run(&t->space, &first, t->parameters, t->space.capacity);
    double solves = SINGLE_COST * (double)result.single_solves + (double)result.double_solves;
    return solves / t->paths * (1 + RETRY_COST * result.doubtful.count / t->paths);
}

/* A start in the middle of the instances makes every path a short hop. It is moved off them by a
 * complex offset the size of their spread, which keeps those hops generic. Its roots come from the
 * same paths as the old ones, so they keep their places in the layout. */
static route near_route(arena *a, trial *t, const route *from, const sample *s, random_state *r,
                        double reach) {
    double complex *centre = NEW(a, double complex, s->parameters);
    double *spread = NEW(a, double, s->parameters);
    locate(a, s, centre, spread);
    for (int p = 0; p < s->parameters; p++)
        centre[p] += reach * spread[p] * random_phase(r);
    route near = {route_moved(a, &t->space, from, centre), NULL, from->strategy, true};
    if (near.start.count)
        near.scales = tracker_scales(a, &near.start, t->space.tracker->unknowns);
    return near;
}

static void choose_start(arena *a, course *c, trial *t, const sample *s, route *best) {
    const lockstep_options *o = engine_options(c->engine);
    random_state r = random_stream(o->seed, "near start");
    const route generic = *best;
    double least = cost_of(t, best);
    /* Starts differ by a fifth or so, which repays more trials in a larger job. */
    double starts = (double)c->job->count / t->space.capacity / 400;
    for (int k = 0; k < MOST_STARTS && k < fmax(starts, 1); k++) {
        route near = near_route(a, t, &generic, s, &r, REACHES[k % 3]);
        double cost = near.start.count ? cost_of(t, &near) : INFINITY;
        /* Roots that cannot be brought so near may still be brought somewhat near. */
        starts = !near.start.count && starts < 3 ? fmax(starts, 1) + 1 : starts;
        if (cost < least)
            least = cost, *best = near;
    }
}

static void choose_precision(trial *t, route *best) {
    route other = *best;
    other.strategy.single = false;
    if (best->strategy.single && cost_of(t, &other) < cost_of(t, best))
        *best = other;
}

static trial open_trial(const course *c, stream *s, const sample *instances, int part) {
    int paths = c->routes[part].start.count, count = TRIAL_PATHS / paths;
    count = count < LEAST_TRIAL ? LEAST_TRIAL : count;
    count = count < instances->count ? count : instances->count;
    return (trial){workspace_create(s, c->outfit->trackers[part], (uint32_t)count, paths),
                   DEVICE_COPY(s, instances->values, count * instances->parameters),
                   (double)count * paths};
}

void pilot_run(arena *a, course *c, worker *w) {
    const layout *l = c->pipeline->layout;
    stream *s = w->chunk.stream;
    sample instances = take_sample(a, w, l->family->parameters);
    double failed = 0, paths = 0;
    for (int part = 0; part < l->part_count; part++) {
        engine_progress(a, c->engine, "pilot", (uint64_t)part, (uint64_t)l->part_count);
        int mark = stream_mark(s);
        route *r = &c->routes[part];
        trial t = open_trial(c, s, &instances, part);
        /* The parts of a layout have to start from the same parameters. */
        if (l->part_count == 1 && !(engine_options(c->engine)->disabled & LOCKSTEP_NO_NEAR_START))
            choose_start(a, c, &t, &instances, r);
        choose_precision(&t, r);
        strategy two = r->strategy;
        two.rounds = 2;
        workspace_set_start(&t.space, r->start.parameters, r->start.roots, r->scales);
        rounds_result result = rounds_run(&t.space, &two, t.parameters, t.space.capacity);
        failed += result.doubtful.count;
        c->diverging |= result.diverged > 0;
        paths += t.paths;
        stream_rewind(s, mark);
    }
    c->failing = failed / paths;
}
