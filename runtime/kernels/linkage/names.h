/* The shapes and the generated programs that the kernels of synthesis ask for with SHAPE and RUN.
 * Those kernels read the tracker's roots, so their numbers follow the tracker's. */
#ifndef KERNELS_LINKAGE_NAMES_H
#define KERNELS_LINKAGE_NAMES_H

#include "runtime/kernels/track/names.h"

enum {
    SHAPE_TASK_VALUES = TRACK_SHAPE_COUNT,
    SHAPE_TASK_COLUMNS,
    SHAPE_POSITIONS,
    SHAPE_SPARES,
    SHAPE_COUPLER_POSES,
    SHAPE_POSE_ANGLE,
    SHAPE_POSE_X,
    SHAPE_POSE_Y,
    SHAPE_CONDITIONS,
    SHAPE_LABELLINGS,
    SHAPE_JOINTS,
    SHAPE_DIMENSIONS,
    SHAPE_TURNS,
    SHAPE_COORDINATES,
    SHAPE_DRIVERS,
    SHAPE_CLOSED_FORM,
    SHAPE_GROUND_JOINTS,
    SHAPE_SLIDING_DRIVERS,
    SHAPE_POINT_POSITIONS,
    SHAPE_POINT_X,
    SHAPE_POINT_Y,
    LINKAGE_SHAPE_COUNT
};

enum {
    PROGRAM_derive = TRACK_PROGRAM_COUNT,
    PROGRAM_conditions,
    PROGRAM_condition_sizes,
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
    LINKAGE_PROGRAM_COUNT
};

_Static_assert((int)LINKAGE_SHAPE_COUNT <= MOST_SHAPES &&
                   (int)LINKAGE_PROGRAM_COUNT <= MOST_PROGRAMS,
               "a spec has room for every name");

#endif
