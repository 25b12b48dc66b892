/* Tries a sample of a job's instances in several ways, and keeps the way that took the least work.
 * Work is counted and never timed, so the choice is the same on every run. */
#include "runtime/job/constants.h"
#include "runtime/job/staged.h"
#include "support/median.h"
#include "support/random.h"

#include <string.h>

typedef struct pilot_sample {
    int count, parameters;
    double complex *values; /* [count][parameters], with neighbours from different ranges */
} pilot_sample;

static pilot_sample take_sample(arena *a, job_worker *w, int parameters) {
    const job_spec *j = w->plan->job;
    chunk *c = &w->chunk;
    uint64_t ranges = j->count < SAMPLE_RUNS ? j->count : SAMPLE_RUNS;
    uint64_t length = j->count / ranges < SAMPLE_RUN_LENGTH ? j->count / ranges : SAMPLE_RUN_LENGTH;
    size_t row = (size_t)parameters * sizeof(complex_double);
    pilot_sample s = {(int)(ranges * length), parameters, arena_alloc(a, ranges * length, row)};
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
static void locate(arena *a, const pilot_sample *s, double complex *centre, double *spread) {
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
        mean += (spread[p] + cabs(centre[p]) / NOMINAL_PARTS) / s->parameters;
    }
    for (int p = 0; p < s->parameters; p++)
        spread[p] = fmax(spread[p],
                         (centre[p] != 0 ? cabs(centre[p]) / NOMINAL_PARTS : mean) / LEAST_PARTS);
}

start_set start_moved(arena *a, tracker_workspace *w, const part_plan *from,
                      double complex *parameters) {
    size_t values = (size_t)from->start.count * (size_t)w->tracker->unknowns;
    start_set moved = {from->start.count, parameters, NEW(a, double complex, values)};
    workspace_set_start(w, from->start.parameters, from->start.roots, from->scales);
    int mark = stream_mark(w->stream);
    const complex_double *target = DEVICE_COPY(w->stream, parameters, w->tracker->parameters);
    rounds_result result =
        rounds_run(w, &(path_policy){.rounds = DEVICE_ROUNDS, .precise = true}, target, 1);
    stream_download(w->stream, moved.roots, w->ends, values * sizeof(complex_double));
    stream_rewind(w->stream, mark);
    moved.count = result.doubtful.count || result.diverged ? 0 : moved.count;
    return moved;
}

typedef struct pilot_trial {
    tracker_workspace space;
    complex_double *parameters;
    double paths;
    const device *device;
} pilot_trial;

/* A plan, and how the sample fared on it. */
typedef struct trial_result {
    part_plan plan;
    rounds_result result;
    double cost;
} trial_result;

static double weighted_solves(const pilot_trial *t, const rounds_result *result) {
    const double single_cost = SINGLE_COST * 2 / device_double_slowness(t->device);
    return single_cost * (double)result->single_solves + (double)result->double_solves;
}

static trial_result try_plan(pilot_trial *t, part_plan r) {
    path_policy two = r.policy;
    two.rounds = TRIAL_ROUNDS;
    two.precise = false; /* the ends that need refining are the same from every start */
    workspace_set_start(&t->space, r.start.parameters, r.start.roots, r.scales);
    rounds_result result = rounds_run(&t->space, &two, t->parameters, t->space.capacity);
    const double solves = weighted_solves(t, &result);
    return (trial_result){r, result, solves * (1 + DOUBT_COST * result.doubtful.count / t->paths)};
}

/* Whether the instances are scattered about as widely as they are far from the start, which is then
 * as near to them as any. */
static bool surround(const double complex *start, const double complex *centre,
                     const double *spread, int count) {
    double mean = 0;
    for (int p = 0; p < count; p++)
        mean += fabs(log(spread[p] / cabs(centre[p] - start[p]))) / count;
    return mean < SURROUNDING_LOG;
}

/* A start in the middle of the instances makes every path a short hop. It is moved off them by a
 * complex offset the size of their spread, which keeps those hops generic. Its roots come from the
 * same paths as the old ones, so they keep their places in the layout. */
static void choose_start(arena *a, const solve_plan *c, pilot_trial *t, const pilot_sample *s,
                         trial_result *best) {
    double complex *centre = NEW(a, double complex, s->parameters);
    double *spread = NEW(a, double, s->parameters);
    locate(a, s, centre, spread);
    const part_plan generic = best->plan;
    double starts = floor((double)c->job->count / t->space.capacity / SAMPLES_A_START);
    if (!starts && !surround(generic.start.parameters, centre, spread, s->parameters))
        starts = 1;
    random_state r = random_stream(engine_options(c->solver->engine)->seed, "near start");
    for (int k = 0; k < MOST_STARTS && k < starts; k++) {
        double complex *parameters = COPY(a, centre, s->parameters);
        for (int p = 0; p < s->parameters; p++)
            parameters[p] += REACHES[k % REACH_COUNT] * spread[p] * random_phase(&r);
        part_plan near = {start_moved(a, &t->space, &generic, parameters), NULL, generic.policy,
                          .near = true};
        if (!near.start.count) {
            /* Roots that cannot be brought so near may still be brought somewhat near. */
            starts += starts < REACH_COUNT;
            continue;
        }
        near.scales = tracker_scales(a, &near.start, t->space.tracker->unknowns);
        trial_result other = try_plan(t, near);
        if (other.cost < best->cost)
            *best = other;
    }
}

/* Single precision is in question only where it hands most of the work on. */
static void choose_precision(pilot_trial *t, trial_result *best) {
    if (!best->plan.policy.single ||
        HANDED_ON_SOLVES * best->result.single_solves > best->result.double_solves)
        return;
    part_plan plain = best->plan;
    plain.policy.single = false;
    trial_result other = try_plan(t, plain);
    if (other.cost < best->cost)
        *best = other;
}

static pilot_trial open_trial(const solve_plan *c, stream *s, const pilot_sample *instances,
                              int part) {
    bool gpu = device_kind_of(c->context->device) == DEVICE_GPU;
    int paths = c->parts[part].start.count, count = (gpu ? GPU_TRIAL : CPU_TRIAL) / paths;
    count = count < LEAST_TRIAL ? LEAST_TRIAL : count;
    count = count < instances->count ? count : instances->count;
    return (pilot_trial){workspace_create(s, c->context->trackers[part], (uint32_t)count, paths),
                         DEVICE_COPY(s, instances->values, count * instances->parameters),
                         (double)count * paths, c->context->device};
}

static trial_result best_plan(arena *a, const solve_plan *c, pilot_trial *t, const pilot_sample *s,
                              part_plan generic, bool may_move) {
    trial_result best = try_plan(t, generic);
    if (may_move && !(engine_options(c->solver->engine)->disabled & LOCKSTEP_NO_NEAR_START))
        choose_start(a, c, t, s, &best);
    choose_precision(t, &best);
    return best;
}

/* Chooses the plan of one group of a stage, on the instances that the earlier stages have made of
 * the trial's. Returns the operations that it then takes. */
static double try_group(arena *a, const solve_plan *c, staged_plan *p, staged_workspace *w,
                        int stage, int group) {
    pilot_trial t = {.space = w->spaces[stage], .device = c->context->device};
    const uint32_t items = staged_group(w, stage, group, w->whole->capacity, &t.parameters);
    t.paths = (double)items * t.space.paths;
    const size_t row = (size_t)t.space.tracker->parameters;
    const pilot_sample s = {(int)items, (int)row, NEW(a, double complex, items *row)};
    stream_download(t.space.stream, s.values, t.parameters, items * row * sizeof *s.values);
    p->groups[stage][group] = best_plan(a, c, &t, &s, p->groups[stage][group], true).plan;
    const rounds_result result = staged_track(w, stage, group, w->whole->capacity);
    return weighted_solves(&t, &result) * tracker_solve_work(&p->chain->stages[stage].programs);
}

/* Whether the stages take less work than the whole part, with the instances that they leave to it.
 */
static bool stages_pay(arena *a, const solve_plan *c, int part, pilot_trial *t,
                       const trial_result *whole) {
    staged_plan *p = c->parts[part].staged;
    staged_workspace w = staged_workspace_create(p, &t->space);
    w.rows[0] = t->parameters;
    double work = 0;
    for (int stage = 0; stage < p->chain->count; stage++)
        for (int group = 0; group < p->group_counts[stage]; group++)
            work += try_group(a, c, p, &w, stage, group);
    path_policy policy = whole->plan.policy;
    policy.precise = false; /* as in the other trials */
    const rounds_result judged = staged_judge(a, &w, &policy, t->space.capacity);
    const double solves = weighted_solves(t, &whole->result);
    const double share = work / tracker_solve_work(&c->solver->programs->programs[part]) / solves +
                         weighted_solves(t, &judged) / solves + judged.doubtful.count / t->paths;
    return share < STAGED_SHARE;
}

void pilot_run(arena *a, solve_plan *c, job_worker *w) {
    const layout *l = c->layout;
    stream *s = w->chunk.stream;
    pilot_sample instances = take_sample(a, w, l->family->parameters);
    for (int part = 0; part < l->part_count; part++) {
        engine_progress(a, c->solver->engine, "pilot", (uint64_t)part, (uint64_t)l->part_count);
        int mark = stream_mark(s);
        pilot_trial t = open_trial(c, s, &instances, part);
        /* The parts of a layout have to start from the same parameters. */
        trial_result best = best_plan(a, c, &t, &instances, c->parts[part], l->part_count == 1);
        const bool staged =
            c->parts[part].staged && !c->diverging && stages_pay(a, c, part, &t, &best);
        best.plan.staged = staged ? c->parts[part].staged : NULL;
        c->parts[part] = best.plan;
        stream_rewind(s, mark);
    }
}
