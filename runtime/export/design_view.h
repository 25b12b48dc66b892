/* A design view: one design with its motion, and all that the report and the exports show of it. */
#ifndef RUNTIME_EXPORT_DESIGN_VIEW_H
#define RUNTIME_EXPORT_DESIGN_VIEW_H

#include "runtime/export/shapes.h"
#include "runtime/synth/motion.h"

#include <math.h>

#define DEGREES_PER_RADIAN (180 / M_PI)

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
    const char *unit;              /* of length; NULL if it is unknown */
    double hole, width, thickness; /* of the parts as they are made; 0 to suit each design */
    double scale, ground_length;   /* at most one is not 0 */
    const lockstep_constraint *constraints;
    int constraint_count;
    const geos_library *geos;
} export_settings;

/* The last constraint with that rule, or NULL. */
const lockstep_constraint *settings_rule(const export_settings *settings, lockstep_rule rule);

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
/* The nth pin of the ground, or -1. */
int ground_pin(const model_linkage *linkage, int nth);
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
    double scale; /* by which the row's joints have been multiplied, to give those of `values` */

    lockstep_motion *motion;
    int stroke_end;    /* the last sample at a position of the task */
    bool *far;         /* [joints]: so far off that a drawing which held it would be unreadable */
    bounding_box near; /* the task, and the stroke of the other joints */

    const struct layered_design **layered; /* where layered_design_of keeps its result */
} design_view;

/* Simulates a design, whose values and task must outlive the view. */
const design_view *design_view_create(const linkage_view *s, const lockstep_design *design);
/* The view at the scale that the settings ask for, which may be `v` itself. */
const design_view *view_to_scale(const design_view *v);
/* The same view with about `times` as many samples, in `a`. */
const design_view *view_resample(arena *a, const design_view *v, int times);

plane_point view_place(const design_view *v, int sample, int joint);
/* A slider's direction, of length 1. */
plane_point view_direction(const design_view *v, int sample, int joint);
/* The task's point. The motion must have a pose. */
plane_point view_tracer(const design_view *v, int sample);
/* Whether the task has a point, and it is on this link. */
bool view_holds_tracer(const design_view *v, int link);
/* Whether two points differ by rounding alone. */
bool view_coincide(const design_view *v, plane_point a, plane_point b);

/* How a link has moved since the first position: it has turned, and its point `from` is at `to`. */
typedef struct link_pose {
    plane_point from, to, turn;
} link_pose;

link_pose view_link_pose(const design_view *v, int link, int sample);

static inline plane_point pose_carry(link_pose pose, plane_point p) {
    return pose.to + (p - pose.from) * pose.turn;
}

/* How far a slider has gone along its guide since the first position. */
double view_slide(const design_view *v, int sample, int joint);
/* Another joint of the link, apart from `joint`; or -1. */
int view_neighbour(const design_view *v, int link, int joint);
/* Whether the circuit passes through a position of the task. */
bool view_reaches(const design_view *v, int position);
bool view_turns_fully(const design_view *v);
/* The ends of a slider's travel along its guide, at the first position: over the whole turn of a
 * driver that turns fully, and otherwise over the stroke. */
void view_travel(const design_view *v, int joint, plane_point ends[2]);

/* Where the task's point is on its link, from the joint `from`: `along` the line to the joint `to`,
 * or along that slider, and `offset` to its left. The task's x axis is at `angle` degrees to that
 * line, which is NaN if the task has no angle. */
typedef struct tracer_dimensions {
    int link, from, to;
    double along, offset, angle;
} tracer_dimensions;

/* The motion must have a pose. */
tracer_dimensions view_tracer_dimensions(const design_view *v);

#endif
