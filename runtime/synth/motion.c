#include "runtime/synth/motion.h"

#include "runtime/synth/circuit.h"

#include <stdlib.h>
#include <string.h>

typedef struct motion_arrays {
    double *places, *directions, *input, *transmission, *pose, *misses;
    int *positions;
    bool *dead;
} motion_arrays;

static void write_sample(const motion_simulation *s, const motion_arrays *out,
                         const sampled_circuit *c, int i) {
    const mechanism *k = s->mechanism;
    const kernel_model *m = s->model;
    const curve_point *p = &c->samples[i].point;
    complex_lane places[MOST_DIMENSIONS + 2] = {0};
    RUN(places, places, p->q, s->design.dimensions, 0);
    for (int j = 0; j < SHAPE(JOINTS); j++) {
        const complex_lane place = design_place(&s->design, places[j]);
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
    const complex_lane rotation = places[SHAPE(DIMENSIONS)], shift = places[SHAPE(DIMENSIONS) + 1];
    const complex_lane point =
        design_place(&s->design, plus_product(shift, rotation, simulated_point(s, 0)));
    const bool angled = task_reads(k->model, k->task, 0, k->task->angle);
    const double angle =
        DEGREES * angle_of(rotation) + (angled ? simulated_value(s, 0, k->task->angle) : 0);
    double *pose = out->pose + 3 * i;
    pose[0] = point.re;
    pose[1] = point.im;
    pose[2] = i > 0 ? pose[-1] + remainder(angle - pose[-1], 360) : angle;
}

/* One block of memory, which lockstep_free can free. */
static lockstep_motion *pack_motion(const motion_simulation *s, const sampled_circuit *c) {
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
    out.misses = memcpy(out.pose + 3 * count, c->misses, positions * sizeof *c->misses);
    out.positions = memcpy(out.misses + positions, c->positions, positions * sizeof *c->positions);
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

/* The farthest that the task's lengths go from its first position. */
static double task_size(const motion_simulation *s) {
    const mechanism *k = s->mechanism;
    double size = 0;
    for (int j = 1; j < s->positions; j++) {
        double sum = 0;
        for (int c = 0; c < k->model->task.column_count; c++)
            if (!k->task->angular[c] && task_reads(k->model, k->task, 0, c) &&
                task_reads(k->model, k->task, j, c))
                sum += pow(simulated_value(s, j, c) - simulated_value(s, 0, c), 2);
        size = fmax(size, sqrt(sum));
    }
    return size > 0 ? size : s->design.size;
}

lockstep_motion *motion_simulate(arena *a, const mechanism *k, int positions, const double *task,
                                 const double *values, int driver, int samples) {
    if (samples > MOTION_MOST_SAMPLES)
        arena_fail(a, LOCKSTEP_BAD_INPUT, "a motion has at most %d samples", MOTION_MOST_SAMPLES);
    motion_simulation s = simulation_create(a, k, values, driver);
    const double *measures = values + 2 * k->model->linkage.joint_count + k->slider_count;
    s.positions = positions;
    s.task = task;
    s.task_size = task_size(&s);
    s.stroke = measures[MEASURE_STROKE];
    /* A caller's own row may have zeros for all its measures, and then has no verdict. */
    s.defective =
        s.stroke == 0 && measures[MEASURE_TRANSMISSION] == 0 && measures[MEASURE_LINK_RATIO] > 0;
    const sampled_circuit c = circuit_sample_evenly(&s, samples);
    return pack_motion(&s, &c);
}
