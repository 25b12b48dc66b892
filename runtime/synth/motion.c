/* A listed design's motion, simulated from its row with the tracer's own steps. */
#include "runtime/synth/motion.h"

#include "runtime/kernels/lane/interpret.h"
#include "runtime/synth/problem.h"

#include "runtime/kernels/linkage/tracer.h"

#include <stdlib.h>
#include <string.h>

enum { FEWEST_SAMPLES = 64, MOST_SAMPLES = 100000 };

/* Where a drawing stops following a slider that runs off, in sizes of the linkage. */
#define FAR_TRAVEL 8.0

typedef struct sample {
    curve_point point;
    double arc; /* from the first position */
    bool dead;
    bool leaps; /* it is the far end of a circuit that has run off along a slider */
} sample;

typedef struct circuit {
    int count;
    sample *samples;
    bool closed;
} circuit;

/* The design's frame is the task's, moved to its first joint. */
typedef struct simulation {
    arena *arena;
    const mechanism *mechanism;
    const machine *machine;
    design design;
    int driver, positions;
    const double *task;
    double task_size;
} simulation;

/* ---- Round the circuit ---- */

static sample *add_sample(const simulation *s, circuit *c, const curve_point *p, double length) {
    const double arc = c->count > 0 ? c->samples[c->count - 1].arc + length : 0;
    sample *added = APPEND(s->arena, c->samples, c->count);
    *added = (sample){.point = *p, .arc = arc};
    return added;
}

static bool drives_forwards(const simulation *s, const curve_point *p) {
    return driver_state_at(s->machine, p->q, &s->design, s->driver).sine >= 0;
}

/* Adds the dead point of a step that passes one, and returns how far along the step it is. */
static double add_dead_point(const simulation *s, circuit *c, const curve_point *from, double sense,
                             double length) {
    double low = 0, high = 1.05 * length;
    curve_point p = *from;
    for (int iteration = 0; iteration < 40; iteration++) {
        const double middle = (low + high) / 2;
        curve_step(s->machine, &p, from, &s->design, sense * middle);
        *(drives_forwards(s, &p) == drives_forwards(s, from) ? &low : &high) = middle;
    }
    add_sample(s, c, &p, low)->dead = true;
    return fmin(low, length);
}

static circuit trace(const simulation *s, double sense, double spacing) {
    const machine *m = s->machine;
    const design *d = &s->design;
    circuit c = {0};
    curve_tracer w = {0};
    const bool started = curve_start(m, &w, d, sense);
    if (!started)
        memcpy(w.at.q, d->poses[0], sizeof w.at.q);
    add_sample(s, &c, &w.at, 0);
    for (bool leapt = false; started && !c.closed && c.count < 2 * MOST_SAMPLES;) {
        const curve_point from = w.at;
        w.step = fmin(w.step, spacing);
        const int met = curve_advance(m, &w, d, c.count > 1);
        if (met == CURVE_STUCK)
            break;
        double length = w.length;
        if (drives_forwards(s, &from) != drives_forwards(s, &w.at))
            length -= add_dead_point(s, &c, &from, sense, length);
        add_sample(s, &c, &w.at, length);
        c.closed = met == 0;
        if (!leapt && curve_travel(m, &w.at) > FAR_TRAVEL && s->mechanism->slider_count > 1) {
            curve_tracer other = w;
            leapt = true;
            if (tracer_other_end(m, &other, d, FAR_TRAVEL)) {
                w = other;
                add_sample(s, &c, &w.at, 0)->leaps = true;
            }
        }
    }
    return c;
}

/* ---- The task's positions ---- */

static double task_value(const simulation *s, int position, int column) {
    return s->task[position * s->mechanism->model->task.column_count + column];
}

static number task_point(const simulation *s, int position) {
    const task_traits *t = s->mechanism->task;
    const number point = complex_of(task_value(s, position, t->x), task_value(s, position, t->y));
    return minus(point, s->design.origin);
}

/* [dimensions + 2]: see mechanism.places. */
static void find_places(const simulation *s, number *places, const curve_point *p) {
    const machine *m = s->machine;
    RUN(places, places, p->q, s->design.dimensions, 0);
}

static double angle_miss(number rotation, double degrees) {
    return norm(minus(rotation, complex_exp(complex_of(0, degrees / DEGREES))));
}

/* The square of how far the links that carry the task are from one of its positions. */
static double miss(const simulation *s, const curve_point *p, int position) {
    const mechanism *k = s->mechanism;
    const machine *m = s->machine;
    number places[MOST_DIMENSIONS + 2];
    find_places(s, places, p);
    const number rotation = places[SHAPE(DIMENSIONS)], shift = places[SHAPE(DIMENSIONS) + 1];
    double sum = 0;
    for (int c = 0; c < SHAPE(TASK_COLUMNS); c++) {
        if (!task_reads(k->model, k->task, 0, c) || !task_reads(k->model, k->task, position, c))
            continue;
        const double change = task_value(s, position, c) - task_value(s, 0, c);
        const int carried = k->carried_by[c];
        if (carried >= k->turn_count) {
            sum += pow((p->q[carried].re * s->design.size - change) / s->task_size, 2);
        } else if (carried >= 0) {
            sum += angle_miss(p->q[carried], change);
        } else if (k->task_link >= 0 && c == k->task->angle) {
            sum += angle_miss(rotation, change);
        } else if (k->task_link >= 0 && c == k->task->x) {
            const number reached = plus_product(shift, rotation, task_point(s, 0));
            sum += norm(minus(reached, task_point(s, position))) / (s->task_size * s->task_size);
        }
    }
    return sum;
}

static double miss_ahead(const simulation *s, curve_point *p, const sample *from, double length,
                         int position) {
    const bool converged = curve_step(s->machine, p, &from->point, &s->design, length);
    return converged ? miss(s, p, position) : INFINITY;
}

typedef struct sighting {
    sample at;
    double miss;
} sighting;

/* The least miss between the neighbours of a sample, by golden sections. */
static sighting look_around(const simulation *s, const circuit *c, int index, double sense,
                            int position) {
    const sample *here = &c->samples[index];
    double low = c->samples[index - (index > 0)].arc - here->arc;
    double high = c->samples[index + (index + 1 < c->count)].arc - here->arc;
    sighting best = {.at = {.point = here->point, .arc = here->arc},
                     .miss = miss(s, &here->point, position)};
    for (int iteration = 0; iteration < 70; iteration++) {
        const double at = best.at.arc - here->arc;
        const double next = at + 0.382 * (high - at > at - low ? high - at : low - at);
        curve_point p;
        const double value = miss_ahead(s, &p, here, sense * next, position);
        if (value < best.miss) {
            *(next > at ? &low : &high) = at;
            best = (sighting){.at = {.point = p, .arc = here->arc + next}, .miss = value};
        } else {
            *(next > at ? &high : &low) = next;
        }
    }
    return best;
}

static sighting find_position(const simulation *s, const circuit *c, double sense, int position) {
    sighting best = {.at = c->samples[0], .miss = INFINITY};
    double before = INFINITY, here = miss(s, &c->samples[0].point, position);
    for (int i = 0; i < c->count; i++) {
        const double after = i + 1 < c->count ? miss(s, &c->samples[i + 1].point, position) : here;
        if (here < before && here <= after) {
            const sighting seen = look_around(s, c, i, sense, position);
            best = seen.miss < best.miss ? seen : best;
        }
        before = here;
        here = after;
    }
    return best;
}

/* Whether the task runs against the samples: its second position is met later than its last, or,
 * where these are the same, the other way to it has fewer dead points or is shorter. */
static bool runs_backwards(const simulation *s, const circuit *c) {
    const double second = find_position(s, c, 1, 1).at.arc, whole = c->samples[c->count - 1].arc;
    if (s->positions > 2)
        return second > find_position(s, c, 1, s->positions - 1).at.arc;
    int excess = 0;
    for (int i = 0; i < c->count; i++)
        if (c->samples[i].dead || c->samples[i].leaps)
            excess += c->samples[i].arc < second ? 1 : -1;
    return excess != 0 ? excess > 0 : second > whole / 2;
}

/* Gives each position after the first a sample of its own. */
static void mark_positions(const simulation *s, circuit *c, double sense, int *marks,
                           double *misses) {
    sighting seen[MOST_POSITIONS];
    for (int j = 1; j < s->positions; j++)
        seen[j] = find_position(s, c, sense, j);
    for (int j = 1; j < s->positions; j++) {
        int at = c->count;
        APPEND(s->arena, c->samples, c->count);
        for (; at > 1 &&
               (c->samples[at - 1].arc > seen[j].at.arc || (c->closed && at == c->count - 1));
             at--)
            c->samples[at] = c->samples[at - 1];
        c->samples[at] = seen[j].at;
        for (int earlier = 1; earlier < j; earlier++)
            marks[earlier] += marks[earlier] >= at;
        marks[j] = at;
        misses[j] = sqrt(seen[j].miss);
    }
}

/* ---- The result ---- */

typedef struct motion_arrays {
    double *places, *directions, *input, *transmission, *pose, *misses;
    int *positions;
    bool *dead;
} motion_arrays;

static void write_sample(const simulation *s, const motion_arrays *out, const circuit *c, int i) {
    const mechanism *k = s->mechanism;
    const machine *m = s->machine;
    const curve_point *p = &c->samples[i].point;
    number places[MOST_DIMENSIONS + 2];
    find_places(s, places, p);
    for (int j = 0; j < SHAPE(JOINTS); j++) {
        const number place = design_place(&s->design, places[j]);
        const int entry = i * SHAPE(JOINTS) + j;
        out->places[2 * entry] = place.re;
        out->places[2 * entry + 1] = place.im;
        if (k->slider_of[j] >= 0)
            out->directions[entry] = DEGREES * angle_of(places[SHAPE(JOINTS) + k->slider_of[j]]);
    }
    const driver_state now = driver_state_at(m, p->q, &s->design, s->driver);
    const driver_state before =
        driver_state_at(m, c->samples[i - (i > 0)].point.q, &s->design, s->driver);
    out->input[i] = i > 0 ? out->input[i - 1] + driver_input_change(&s->design, &now, &before) : 0;
    out->dead[i] = c->samples[i].dead;
    out->transmission[i] = out->dead[i] ? 0 : DEGREES * asin(fmin(fabs(now.sine), 1));
    if (k->task_link < 0)
        return;
    const number rotation = places[SHAPE(DIMENSIONS)], shift = places[SHAPE(DIMENSIONS) + 1];
    const number point = design_place(&s->design, plus_product(shift, rotation, task_point(s, 0)));
    const bool angled = task_reads(k->model, k->task, 0, k->task->angle);
    const double angle =
        DEGREES * angle_of(rotation) + (angled ? task_value(s, 0, k->task->angle) : 0);
    double *pose = out->pose + 3 * i;
    pose[0] = point.re;
    pose[1] = point.im;
    pose[2] = i > 0 ? pose[-1] + remainder(angle - pose[-1], 360) : angle;
}

/* One block of memory, which lockstep_free can free. */
static lockstep_motion *export(const simulation *s, const circuit *c, const int *marks,
                               const double *misses) {
    const size_t count = (size_t)c->count, positions = (size_t)s->positions;
    const size_t joints = (size_t)s->mechanism->model->linkage.joint_count;
    const size_t doubles = count * (3 * joints + 5) + positions;
    lockstep_motion *motion = calloc(1, sizeof *motion + doubles * sizeof(double) +
                                            positions * sizeof(int) + count * sizeof(bool));
    if (!motion)
        arena_fail(s->arena, LOCKSTEP_NO_MEMORY, "out of memory");
    motion_arrays out = {.places = (double *)(motion + 1)};
    out.directions = out.places + 2 * count * joints;
    out.input = out.directions + count * joints;
    out.transmission = out.input + count;
    out.pose = out.transmission + count;
    out.misses = memcpy(out.pose + 3 * count, misses, positions * sizeof *misses);
    out.positions = memcpy(out.misses + positions, marks, positions * sizeof *marks);
    out.dead = (bool *)(out.positions + positions);
    for (int i = 0; i < c->count; i++)
        write_sample(s, &out, c, i);
    *motion = (lockstep_motion){.samples = c->count,
                                .closed = c->closed,
                                .places = out.places,
                                .directions = out.directions,
                                .input = out.input,
                                .transmission = out.transmission,
                                .pose = s->mechanism->task_link >= 0 ? out.pose : NULL,
                                .dead = out.dead,
                                .positions = out.positions,
                                .misses = out.misses};
    return motion;
}

static void read_row(simulation *s, const double *values) {
    const machine *m = s->machine;
    design *d = &s->design;
    for (int i = 0; i < SHAPE(JOINTS) + SHAPE(DIMENSIONS); i++)
        if (!isfinite(values[i]))
            arena_fail(s->arena, LOCKSTEP_BAD_INPUT, "the design's joints must be finite numbers");
    d->origin = complex_of(values[0], values[1]);
    d->unit = complex_of(1, 0);
    number dimensions[MOST_DIMENSIONS] = {0};
    for (int j = 0; j < SHAPE(DIMENSIONS); j++)
        dimensions[j] = j < SHAPE(JOINTS)
                            ? minus(complex_of(values[2 * j], values[2 * j + 1]), d->origin)
                            : complex_exp(complex_of(0, values[SHAPE(JOINTS) + j] / DEGREES));
    design_set_dimensions(m, d, dimensions);
    for (int c = 0; c < SHAPE(TURNS); c++)
        d->poses[0][c] = complex_of(1, 0);
}

/* The farthest that the task's lengths go from its first position. */
static double task_size(const simulation *s) {
    const mechanism *k = s->mechanism;
    double size = 0;
    for (int j = 1; j < s->positions; j++) {
        double sum = 0;
        for (int c = 0; c < k->model->task.column_count; c++)
            if (!k->task->angular[c] && task_reads(k->model, k->task, 0, c) &&
                task_reads(k->model, k->task, j, c))
                sum += pow(task_value(s, j, c) - task_value(s, 0, c), 2);
        size = fmax(size, sqrt(sum));
    }
    return size > 0 ? size : s->design.size;
}

static lockstep_motion *simulate(simulation *s, const double *values, int samples) {
    const model *m = s->mechanism->model;
    if (s->driver < 0 || s->driver >= m->linkage.driver_count)
        arena_fail(s->arena, LOCKSTEP_BAD_INPUT, "the linkage has no driver %d", s->driver);
    if (samples > MOST_SAMPLES)
        arena_fail(s->arena, LOCKSTEP_BAD_INPUT, "a motion has at most %d samples", MOST_SAMPLES);
    kernel_spec *spec = NEW(s->arena, kernel_spec, 1);
    describe_motion(spec, s->mechanism, 1);
    s->machine = &spec->machine;
    read_row(s, values);
    s->task_size = task_size(s);

    const circuit rough = trace(s, 1, CURVE_LONGEST_STEP / 4);
    const double sense = runs_backwards(s, &rough) ? -1 : 1;
    const double whole = fmax(rough.samples[rough.count - 1].arc, 1e-3);
    circuit c = trace(s, sense, whole / (1.01 * fmax(samples, FEWEST_SAMPLES) + 2));
    int marks[MOST_POSITIONS] = {0};
    double misses[MOST_POSITIONS] = {0};
    mark_positions(s, &c, sense, marks, misses);
    return export(s, &c, marks, misses);
}

lockstep_motion *motion_simulate(arena *a, const mechanism *k, int positions, const double *task,
                                 const double *values, int driver, int samples) {
    simulation s = {
        .arena = a, .mechanism = k, .driver = driver, .positions = positions, .task = task};
    return simulate(&s, values, samples);
}
