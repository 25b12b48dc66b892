/* The arguments of the kernel that holds judged rows against the constraints, which the host
 * shares. */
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
    RULE_MIN_TRANSMISSION
};
enum { REGION_BOX, REGION_CIRCLE, REGION_POLYGON };

enum { MOST_JOINTS = 32, SEVERAL_BROKEN = MOST_CONSTRAINTS, CELL_PROBES = 4 };

/* A box has its lower corner first. */
typedef struct packed_region {
    int32_t shape;
    int32_t first, count; /* of the rule book's numbers */
} packed_region;

typedef struct packed_constraint {
    int32_t kind, swept;
    int32_t first, count; /* of the rule book's regions */
    double limit;
    double weight; /* makes its shortfall comparable with the others' */
} packed_constraint;

/* One way to name the joints of a symmetric linkage. */
typedef struct joint_labelling {
    uint8_t joints[MOST_JOINTS];       /* the root's joint that gets each name */
    uint8_t drivers[MOST_JOINTS];      /* what each of the root's drivers becomes, or NO_DRIVER */
    uint64_t points[MOST_CONSTRAINTS]; /* the root's joints that each rule is about, then the task's
                                          point */
} joint_labelling;

enum { NO_DRIVER = 255 };

typedef struct constraint_table {
    const packed_constraint *rules;
    const packed_region *regions;
    const double *numbers;
    const joint_labelling *labellings;
    int32_t count, labelling_count;
    int32_t swept;      /* the first rule that needs the sweep, or -1 */
    int32_t whole_turn; /* the sweep is the whole circuit */
} constraint_table;

/* Some row of this cell is known to have this score. An empty entry has the cell 0. */
typedef struct cell_best {
    uint64_t cell;
    double score;
} cell_best;

/* What a row must beat to be worth sending to the host. */
typedef struct cutoffs {
    int32_t measure; /* that ranks, or -1 if every row that meets the rules is wanted */
    uint32_t record_mask;
    const cell_best *records;
    double distinct;  /* the width of a cell, or 0 */
    double threshold; /* a row that scores less cannot be among the best */
    /* The least total shortfall known, of the rows that break one rule alone and of those that
     * break several; negative once misses are of no interest. */
    double nearest[MOST_CONSTRAINTS + 1];
} cutoffs;

typedef struct row_label {
    uint32_t linkage;
    uint8_t driver, defect, missed, reserved;
} row_label;

typedef struct scoring_arguments {
    found ends;
    const double *tasks;
    uint32_t candidates;
    const analysed_row *analysed;
    const double *nominal, *tolerances; /* as the user has them */
    double machining_tolerance;
    constraint_table table;
    cutoffs cutoffs;
    uint32_t room; /* for rows */
    row_label *labels;
    double *rows; /* each has its columns, then its shortfall from each packed_constraint */
    counter_table *counters;
} scoring_arguments;

#endif
