/* The shapes and the generated programs that the kernels of synthesis ask for with SHAPE and RUN.
 * Those kernels read the tracker's roots, so their numbers follow the tracker's. */
#ifndef KERNELS_LINKAGE_NAMES_H
#define KERNELS_LINKAGE_NAMES_H

#include "runtime/kernels/track/names.h"

enum {
    SHAPE_TASK_VALUES = TRACK_SHAPE_COUNT, /* of a full task */
    SHAPE_TASK_COLUMNS,
    SHAPE_POSITIONS,     /* that the user gave */
    SHAPE_SPARES,        /* the others that the problem takes */
    SHAPE_COUPLER_POSES, /* whether the task is three or more poses of a four-bar's coupler */
    SHAPE_POSE_ANGLE,    /* the columns of such a pose */
    SHAPE_POSE_X,
    SHAPE_POSE_Y,
    SHAPE_CONDITIONS,
    SHAPE_LENGTHS,    /* of links and of sliders' directions, which must not be zero */
    SHAPE_LABELLINGS, /* of one linkage among the candidates */
    SHAPE_JOINTS,
    SHAPE_DIMENSIONS, /* the joints and the sliders' directions */
    SHAPE_TURNS,      /* the coordinates that are rotations */
    SHAPE_COORDINATES,
    SHAPE_DRIVERS,
    SHAPE_CLOSED_FORM,     /* whether verdicts are a four-bar's */
    SHAPE_GROUND_JOINTS,   /* a set */
    SHAPE_SLIDING_DRIVERS, /* a set */
    SHAPE_POINT_POSITIONS, /* the set of positions at which the task has a point */
    SHAPE_POINT_X,         /* the columns of that point */
    SHAPE_POINT_Y,
    SHAPE_OWN_MEASURES, /* that the linkage block defines */
    SHAPE_REQUIREMENTS,
    SHAPE_BODIES, /* whether the constraints have bodies to test, and not only points */
    LINKAGE_SHAPE_COUNT
};

enum {
    PROGRAM_derive = TRACK_PROGRAM_COUNT,
    PROGRAM_derive_rounding,
    PROGRAM_conditions,
    PROGRAM_lengths,
    PROGRAM_labellings,
    PROGRAM_dimensions,
    PROGRAM_poses,
    PROGRAM_loops,
    PROGRAM_drive,
    PROGRAM_places,
    PROGRAM_corners,
    PROGRAM_sides,
    PROGRAM_link_lengths,
    PROGRAM_sensitivity,
    PROGRAM_own_measures,
    LINKAGE_PROGRAM_COUNT
};

_Static_assert((int)LINKAGE_SHAPE_COUNT <= MOST_SHAPES &&
                   (int)LINKAGE_PROGRAM_COUNT <= MOST_PROGRAMS,
               "a spec has room for every name");

#endif
