/* Tries a sample of a job's instances in several ways, and keeps the way that took the least work.
 * Work is counted and never timed, so the choice is the same on every run. */
#include "runtime/job/pipeline.h"
#include "support/median.h"
#include "support/random.h"

#include <string.h>

/* A GPU tracks as many paths as it has threads in the time of one. */
enum { RANGES = 16, RANGE = 16, CPU_TRIAL = 1 << 12, GPU_TRIAL = 1 << 16, LEAST_TRIAL = 2 };

/* Starts differ by a fifth or so in the work that they need. That repays one more trial for every
 * so many samples' worth of instances in the job. */
enum { SAMPLES_A_START = 400, MOST_STARTS = 6 };

/* In double-precision solves: one in single precision. In average paths: one that is left in doubt.
 */
static const double SINGLE_COST = 0.55, DOUBT_COST = 20;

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
    size_t row = (size_t)parameters * sizeof(complex_double);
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
    const complex_double *target = DEVICE_COPY(w->stream, parameters, w->tracker->parameters);
    rounds_result result =
        rounds_run(w, &(strategy){.rounds = DEVICE_ROUNDS, .lenient = true}, target, 1);
    stream_download(w->stream, moved.roots, w->ends, values * sizeof(complex_double));
    stream_rewind(w->stream, mark);
    moved.count = result.doubtful.count || result.diverged ? 0 : moved.count;
    return moved;
}

typedef struct trial {
    workspace space;
    const complex_double *parameters;
    double paths;
} trial;

/* A route, and how the sample fared on it. */
typedef struct attempt {
    route route;
    rounds_result result;
    double cost;
} attempt;

static attempt try_route(trial *t, route r) {
    strategy two = r.strategy;
    two.rounds = 2;
    workspace_set_start(&t->space, r.start.parameters, r.start.roots, r.scales);
    rounds_result result = rounds_run(&t->space, &two, t->parameters, t->space.capacity);
    double solves = SINGLE_COST * (double)result.single_solves + (double)result.double_solves;
    return (attempt){r, result, solves * (1 + DOUBT_COST * result.doubtful.count / t->paths)};
}

/* Whether the instances are scattered about as widely as they are far from the start, which is then
 * as near to them as any. */
static bool surround(const double complex *start, const double complex *centre,
                     const double *spread, int count) {
    double mean = 0;
    for (int p = 0; p < count; p++)
        mean += fabs(log(spread[p] / cabs(centre[p] - start[p]))) / count;
    return mean < 0.7;
}

/* A start in the middle of the instances makes every path a short hop. It is moved off them by a
 * complex offset the size of their spread, which keeps those hops generic. Its roots come from the
 * same paths as the old ones, so they keep their places in the layout. */
static void choose_start(arena *a, const course *c, trial *t, const sample *s, attempt *best) {
    double complex *centre = NEW(a, double complex, s->parameters);
    double *spread = NEW(a, double, s->parameters);
    locate(a, s, centre, spread);
    const route generic = best->route;
    double starts = floor((double)c->job->count / t->space.capacity / SAMPLES_A_START);
    if (!starts && !surround(generic.start.parameters, centre, spread, s->parameters))
        starts = 1;
    random_state r = random_stream(engine_options(c->engine)->seed, "near start");
    for (int k = 0; k < MOST_STARTS && k < starts; k++) {
        double complex *parameters = COPY(a, centre, s->parameters);
        for (int p = 0; p < s->parameters; p++)
            parameters[p] += REACHES[k % 3] * spread[p] * random_phase(&r);
        route near = {route_moved(a, &t->space, &generic, parameters), NULL, generic.strategy,
                      true};
        if (!near.start.count) {
            /* Roots that cannot be brought so near may still be brought somewhat near. */
            starts += starts < 3;
            continue;
        }
        near.scales = tracker_scales(a, &near.start, t->space.tracker->unknowns);
        attempt other = try_route(t, near);
        if (other.cost < best->cost)
            *best = other;
    }
}

/* Single precision is in question only where it hands most of the work on. */
static void choose_precision(trial *t, attempt *best) {
    if (!best->route.strategy.single || 4 * best->result.single_solves > best->result.double_solves)
        return;
    route plain = best->route;
    plain.strategy.single = false;
    attempt other = try_route(t, plain);
    if (other.cost < best->cost)
        *best = other;
}

/* Such parameters can make roots so large that the device takes them for diverging paths. */
static bool extreme(const sample *s) {
    int count = 0;
    for (int k = 0; k < s->count * s->parameters; k++)
        count += s->values[k] != 0 && fabs(log10(cabs(s->values[k]))) > 12;
    return 8 * count >= s->count;
}

static trial open_trial(const course *c, stream *s, const sample *instances, int part) {
    bool gpu = device_kind_of(c->outfit->device) == DEVICE_GPU;
    int paths = c->routes[part].start.count, count = (gpu ? GPU_TRIAL : CPU_TRIAL) / paths;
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
        trial t = open_trial(c, s, &instances, part);
        attempt best = try_route(&t, c->routes[part]);
        /* The parts of a layout have to start from the same parameters. */
        if (l->part_count == 1 && !(engine_options(c->engine)->disabled & LOCKSTEP_NO_NEAR_START))
            choose_start(a, c, &t, &instances, &best);
        choose_precision(&t, &best);
        c->routes[part] = best.route;
        bool diverging = 4 * best.result.diverged >= t.space.capacity && !extreme(&instances);
        c->diverging |= diverging;
        failed += best.result.doubtful.count + (diverging ? 0 : (double)best.result.diverged);
        paths += t.paths;
        stream_rewind(s, mark);
    }
    c->failing = failed / paths;
}
