/* A design view: one design with its motion, and all that the report and the exports show of it. */
#ifndef RUNTIME_EXPORT_DESIGN_VIEW_H
#define RUNTIME_EXPORT_DESIGN_VIEW_H

#include "runtime/synth/motion.h"

#include <complex.h>
#include <math.h>

#define DEGREES_PER_RADIAN (180 / M_PI)

/* A point of the task's plane. */
typedef double complex plane_point;

typedef struct bounding_box {
    double left, bottom, right, top;
} bounding_box;

#define EMPTY_BOX ((bounding_box){INFINITY, INFINITY, -INFINITY, -INFINITY})

void box_include(bounding_box *b, plane_point p);
double box_size(bounding_box b);

/* What the caller chooses. */
typedef struct export_settings {
    const model *model;
    const char *problem, *task_path, *command;
    const char *unit;   /* of length; NULL if it is unknown */
    double hole, width; /* of the parts; 0 to suit each design */
    const lockstep_constraint *constraints;
    int constraint_count;
} export_settings;

/* What the designs of a run have in common. */
typedef struct linkage_view {
    arena *arena; /* holds the views of its designs too */
    const export_settings *settings;
    const model *model;
    const mechanism *mechanism;
    int positions, task_values; /* of the run's tasks */

    int joint_count, link_count;
    const model_link *links; /* the ground first */
    const char **link_names;
    const char *const *columns; /* of a design */
    int column_count, first_measure;
    int x, y, angle; /* columns of the task, or -1 */
} linkage_view;

const linkage_view *linkage_view_create(arena *a, const export_settings *settings, int positions);

const char *joint_name(const linkage_view *s, int joint);
/* The nth link that has the joint, or -1. A slider's guide is its first, and its block its second.
 */
int joint_link(const linkage_view *s, int joint, int nth);
bool joint_is_slider(const linkage_view *s, int joint);
/* Whether it is a revolute joint between links, and so neither a slider nor a mere point. */
bool joint_is_pin(const linkage_view *s, int joint);
/* A value of a task, or NaN if the problem has no such column or does not read it there. */
double task_cell(const linkage_view *s, const double *task, int position, int column);
/* NaN unless the position has a point. */
plane_point task_point(const linkage_view *s, const double *task, int position);

typedef struct design_view {
    arena *arena;
    const linkage_view *linkage;
    int64_t number, task_number;
    int driver; /* a joint */
    lockstep_defect defect;
    const double *values;
    const double *task;

    lockstep_motion *motion;
    int stroke_end;    /* the last sample at a position of the task */
    bool *far;         /* [joints]: so far off that a drawing which held it would be unreadable */
    bounding_box near; /* the task, and the stroke of the other joints */
} design_view;

/* Simulates a design, whose values and task must outlive the view. */
const design_view *design_view_create(const linkage_view *s, const lockstep_design *design);

plane_point view_place(const design_view *v, int sample, int joint);
/* A slider's direction, of length 1. */
plane_point view_direction(const design_view *v, int sample, int joint);
/* The task's point. The motion must have a pose. */
plane_point view_tracer(const design_view *v, int sample);
/* Where a point of a link at this sample is when the linkage is at its first position. */
plane_point view_carry_back(const design_view *v, int link, int sample, plane_point p);
/* Another joint of the link, apart from `joint`; or -1. */
int view_neighbour(const design_view *v, int link, int joint);
/* Whether the circuit passes through a position of the task. */
bool view_reaches(const design_view *v, int position);
bool view_turns_fully(const design_view *v);
/* The ends of a slider's travel along its guide, at the first position: over the whole turn of a
 * driver that turns fully, and otherwise over the stroke. */
void view_travel(const design_view *v, int joint, plane_point ends[2]);

/* Puts the convex hull first, anticlockwise, and returns its number of corners. */
int convex_hull(plane_point *points, int count);

#endif
