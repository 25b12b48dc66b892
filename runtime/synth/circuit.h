/* Samples of the circuit that a design moves on, with its dead points and the task's positions
 * among them. They are found by the tracer of the kernels, run on the host. */
#ifndef RUNTIME_SYNTH_CIRCUIT_H
#define RUNTIME_SYNTH_CIRCUIT_H

#include "compiler/linkage/linkage.h"
#include "runtime/kernels/lane/interpret.h"
#include "runtime/kernels/linkage/names.h"

#include "runtime/kernels/linkage/tracer.h"

/* The design's frame is the task's, moved to its first joint. */
typedef struct motion_simulation {
    arena *arena;
    const mechanism *mechanism;
    const kernel_model *model;
    design design;
    int driver, positions;
    const double *task;
    double task_size; /* the unit in which a position's miss is measured */
    double stroke;    /* of the design's row */
    bool defective;   /* its row has no stroke, since its positions are not on one branch */
} motion_simulation;

typedef struct circuit_sample {
    curve_point point;
    double arc;   /* the length of the curve from the first position */
    double sense; /* 1 if the samples go on along the point's tangent, or -1 */
    bool dead;
    bool changes; /* another circuit crosses here */
    bool returns; /* the circuit has run off along a slider, and comes back here */
} circuit_sample;

typedef struct sampled_circuit {
    int count;
    circuit_sample *samples;
    bool closed;
    int positions[MOST_POSITIONS]; /* the sample nearest to each */
    double misses[MOST_POSITIONS]; /* how far off that is */
} sampled_circuit;

/* Of the linkage whose joints and directions begin the row `values`. It has no task yet. */
motion_simulation simulation_create(arena *a, const mechanism *k, const double *values, int driver);

/* The share of its size by which a linkage that lies `offset` from the origin may miss a change
 * point, and still not be told from one that has it. */
double places_slack(double offset, double size);

/* Once round, in steps of at most `spacing`. At a change point a design's circuit ends, and that of
 * a placed linkage goes straight on. */
sampled_circuit circuit_follow(const motion_simulation *s, double sense, double spacing);

/* Whether the driver's angle or travel grows from a sample to the next. */
bool circuit_input_rises(const motion_simulation *s, const circuit_sample *at);

/* At least so many samples, from the first position on, in the direction of the task. */
sampled_circuit circuit_sample_evenly(const motion_simulation *s, int samples);

static inline double simulated_value(const motion_simulation *s, int position, int column) {
    return s->task[position * s->mechanism->model->task.column_count + column];
}

/* The task's point at a position, in the design's frame. */
static inline complex_lane simulated_point(const motion_simulation *s, int position) {
    const task_traits *t = s->mechanism->task;
    return minus(complex_of(simulated_value(s, position, t->x), simulated_value(s, position, t->y)),
                 s->design.origin);
}

#endif
