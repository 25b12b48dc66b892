/* The arguments of the kernel `scoring`, which the host shares. */
#ifndef KERNELS_SCORING_ARGUMENTS_H
#define KERNELS_SCORING_ARGUMENTS_H

#include "runtime/kernels/linkage/synthesis.h"

/* As lockstep_rule and lockstep_shape. */
enum {
    RULE_INSIDE,
    RULE_OUTSIDE,
    RULE_MIN_LINK,
    RULE_MAX_LINK,
    RULE_MAX_LINK_RATIO,
    RULE_FULL_TURN,
    RULE_MIN_TRANSMISSION,
    RULE_LINK_WIDTH,
    RULE_OUTLINE,
    RULE_DRIVER,
    /* These are the library's own, and leave the public rules room to grow. */
    RULE_REQUIREMENT = 64, /* of the linkage block */
    RULE_FIRST_RELEASE     /* the job was begun by release 0.1.0, and keeps its rules */
};
enum { REGION_BOX, REGION_CIRCLE, REGION_POLYGON };

enum { MOST_JOINTS = 32, NO_DRIVER = 255 };

/* A box has its lower corner first. */
typedef struct packed_region {
    int32_t shape;
    int32_t first, count; /* among the table's numbers */
} packed_region;

/* A part of a boundary: a segment, or with a radius an arc of a circle. */
typedef struct boundary_piece {
    complex_double from, to;
    complex_double centre, middle; /* the second is the direction of the arc's middle */
    double radius;
    double cosine; /* of half the arc's angle */
} boundary_piece;

/* A point of a boundary that could touch a body's edge, or with a radius a round obstacle. */
typedef struct packed_corner {
    complex_double at;
    double radius;
    double unused; /* see complex_double */
} packed_corner;

/* A moving link, or a region of the outline. */
typedef struct packed_body {
    uint64_t points;       /* a link's set, as in joint_labelling */
    uint64_t slots;        /* the set of joints that slide along it */
    int32_t first, count;  /* an outline's corners among the table's numbers; a link has none */
    int32_t turn;          /* the coordinate that is its rotation, or -1 */
    int32_t anchor;        /* one of its link's joints */
    int32_t anchor_slider; /* that joint's number among the sliders if it is in `slots`, or -1 */
    double radius;
} packed_body;

typedef struct packed_constraint {
    int32_t kind, swept;
    int32_t whole;        /* it tests the bodies, and not only points */
    int32_t which;        /* the driver or the requirement */
    int32_t first, count; /* among the table's regions */
    int32_t first_piece, piece_count, first_corner, corner_count;
    double seam; /* above 0 if its pieces bound the union of its regions: the gap that is closed */
    double limit;
    double weight; /* makes its shortfall comparable with the others' */
} packed_constraint;

/* One way to assign the names of a symmetric linkage's joints to those of a root. */
typedef struct joint_labelling {
    uint8_t joints[MOST_JOINTS];  /* the root's joint that gets each name */
    uint8_t drivers[MOST_JOINTS]; /* what each of the root's drivers becomes, or NO_DRIVER */
    /* The set of the root's joints that each constraint applies to. The bit after the last joint's
     * stands for the task's point. */
    uint64_t points[MOST_CONSTRAINTS];
} joint_labelling;

typedef struct constraint_table {
    const packed_constraint *constraints;
    packed_region *regions;
    double *numbers;
    const joint_labelling *labellings;
    boundary_piece *pieces;
    packed_corner *corners;
    packed_body *bodies; /* none if the constraints are settled by the points alone */
    int32_t count, region_count, number_count, labelling_count;
    int32_t piece_count, corner_count, body_count;
    uint64_t sliders;      /* the set of joints that slide */
    double link_radius;    /* half the links' width */
    int32_t has_slots;     /* some body has one */
    int32_t has_swept;     /* some constraint's regions are tested through the sweep */
    int32_t first_release; /* the job has RULE_FIRST_RELEASE */
    int32_t first_swept;   /* the first constraint that needs the sweep, or -1 */
    uint32_t sweep_breaks; /* the set of constraints that the sweep can find broken */
    int32_t whole_turn;    /* the sweep is the whole circuit, and not only the stroke */
} constraint_table;

/* An entry of a hash table: some row in this cell of signature.h has this score. An empty entry has
 * the cell 0. A cell lies within CELL_PROBES entries of its hash. */
typedef struct cell_best {
    uint64_t cell;
    double score;
} cell_best;

enum { CELL_PROBES = 4 };

/* Near misses are of several kinds: one for each constraint that is broken alone, then this. */
enum { SEVERAL_BROKEN = MOST_CONSTRAINTS, MISS_KINDS };

/* What a row must beat to be worth sending to the host. */
typedef struct scoring_cutoffs {
    int32_t measure; /* that ranks, or -1 if every row that meets the constraints is wanted */
    double sense;    /* a row's score is that measure times this, which is 1 or -1 */
    uint32_t record_mask;
    const cell_best *records; /* [record_mask + 1] */
    double distinct;          /* the width of a cell, or 0 */
    double threshold;         /* a row that scores less cannot be among the best */
    /* The least total shortfall known for each kind of miss; negative once a row has been kept. */
    double nearest[MISS_KINDS];
} scoring_cutoffs;

typedef struct row_label {
    uint32_t linkage;
    uint8_t driver, defect, missed, reserved;
} row_label;

typedef struct scoring_arguments {
    chunk_roots ends;
    const double *tasks;
    uint32_t candidates;
    const analysed_row *analysed;
    const double *nominal, *tolerances; /* of the user's task */
    double machining_tolerance;
    constraint_table table;
    scoring_cutoffs cutoffs;
    uint32_t room; /* for rows */
    row_label *labels;
    double *rows; /* each has its columns, then its shortfall from each constraint */
    counter_table *counters;
} scoring_arguments;

#endif
