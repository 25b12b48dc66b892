/* The sizes and the generated programs that a kernel can ask for with SHAPE and RUN. */
#ifndef RUNTIME_DEVICE_NAMES_H
#define RUNTIME_DEVICE_NAMES_H

#include "compiler/codegen/program.h"

typedef enum shape_name {
    SHAPE_UNKNOWNS,
    SHAPE_PARAMETERS,
    SHAPE_COEFFICIENTS,
    SHAPE_PIVOTING,
    SHAPE_BLOCKS,
    SHAPE_IMAGES,
    SHAPE_EXCLUSIONS,
    SHAPE_SCREENED,
    SHAPE_CHECKS,
    /* Of synthesis. */
    SHAPE_TASK_VALUES,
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
    SHAPE_COUNT
} shape_name;

typedef enum program_name {
    PROGRAM_coefficients,
    PROGRAM_linear,
    PROGRAM_key,
    PROGRAM_images,
    PROGRAM_exclusions,
    PROGRAM_checks,
    /* Of synthesis. */
    PROGRAM_derive,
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
    PROGRAM_COUNT
} program_name;

/* What an interpreted kernel knows of its problem. */
typedef struct machine {
    int shapes[SHAPE_COUNT];
    const program *programs[PROGRAM_COUNT];
} machine;

/* A kernel on the CPU, for a range of items. */
typedef void kernel_function(const machine *m, const void *arguments, uint64_t first,
                             uint64_t count);

#endif
