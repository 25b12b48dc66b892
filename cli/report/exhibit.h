/* One listed design with all that the report and the exports show of it. */
#ifndef CLI_REPORT_EXHIBIT_H
#define CLI_REPORT_EXHIBIT_H

#include "cli/input/tasks.h"

#include <complex.h>
#include <math.h>

#define DEGREES (180 / M_PI)

/* A point of the task's plane. */
typedef double complex point;

typedef struct box {
    double left, bottom, right, top;
} box;

#define EMPTY_BOX ((box){INFINITY, INFINITY, -INFINITY, -INFINITY})

void box_include(box *b, point p);
double box_size(box b);

/* What the designs of a run have in common. */
typedef struct setting {
    const lockstep_system *system;
    const task_file *tasks;
    const char *problem, *task_path; /* as they were typed */
    const char *unit;                /* of length; NULL if it is unknown */
    double hole, width;              /* of the parts; 0 to suit each design */

    int joint_count, link_count;
    lockstep_link *links; /* the ground first */
    char **link_names;
    int first_measure; /* among the columns of a design */
    int x, y, angle;   /* columns of the task, or -1 */
} setting;

/* Fills in the fields from `joint_count` on. */
void setting_open(setting *s);
void setting_close(setting *s);

const char *joint_name(const setting *s, int joint);
/* The nth link that has the joint, or -1. A slider's guide is its first, and its block its second.
 */
int joint_link(const setting *s, int joint, int nth);
/* Whether it is a revolute joint between links, and so neither a slider nor a mere point. */
bool joint_is_pin(const setting *s, int joint);
/* A value of a task, or NaN if the problem has no such column or does not read it there. */
double task_cell(const setting *s, const double *task, int position, int column);
/* NaN unless the position has a point. */
point task_point(const setting *s, const double *task, int position);

typedef struct exhibit {
    const setting *setting;
    uint64_t rank, task_number;
    int driver; /* a joint */
    lockstep_defect defect;
    const double *values;
    double *task;

    lockstep_motion *motion;
    int stroke_end; /* the last sample at a position of the task */
    bool *far;      /* [joints]: so far off that a drawing which held it would be unreadable */
    box near;       /* the task, and the stroke of the other joints */
} exhibit;

/* Simulates a row. `designs` must outlive the exhibit, which takes over `task` to release it. */
void exhibit_open(exhibit *e, const setting *s, const lockstep_designs *designs, size_t row,
                  double *task);
void exhibit_close(exhibit *e);

point exhibit_place(const exhibit *e, int sample, int joint);
/* A slider's direction, of length 1. */
point exhibit_direction(const exhibit *e, int sample, int joint);
/* The task's point. The motion must have a pose. */
point exhibit_tracer(const exhibit *e, int sample);
/* Where a point of a link at this sample is when the linkage is at its first position. */
point exhibit_carry_back(const exhibit *e, int link, int sample, point p);
/* Another joint of the link, apart from `joint`; or -1. */
int exhibit_neighbour(const exhibit *e, int link, int joint);
/* Whether the circuit passes through a position of the task. */
bool exhibit_reaches(const exhibit *e, int position);
bool exhibit_turns_fully(const exhibit *e);
/* The ends of a slider's travel along its guide, at the first position: over the whole turn of a
 * driver that turns fully, and otherwise over the stroke. */
void exhibit_travel(const exhibit *e, int joint, point ends[2]);

/* Puts the convex hull first, anticlockwise, and returns its number of corners. */
int convex_hull(point *points, int count);

/* The exports. Each appends a whole file. */
void export_json(buffer *to, const exhibit *e);
void export_svg(buffer *to, const exhibit *e);
void export_dxf(buffer *to, const exhibit *e);

/* Warns if the holes that were asked for run into each other. */
void export_check_holes(const exhibit *e);

#endif
