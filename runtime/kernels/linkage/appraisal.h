/* The arguments of the kernel that holds judged rows against the constraints, which the host
 * shares. */
#ifndef KERNELS_APPRAISAL_H
#define KERNELS_APPRAISAL_H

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

enum { MOST_JOINTS = 32, SEVERAL_RULES = MOST_RULES, CELL_PROBES = 4 };

/* A box has its lower corner first. */
typedef struct region {
    int32_t shape;
    int32_t first, count; /* of the rule book's numbers */
} region;

typedef struct rule {
    int32_t kind, swept;
    int32_t first, count; /* of the rule book's regions */
    double limit;
    double weight; /* makes its shortfall comparable with the others' */
} rule;

/* One way to name the joints of a symmetric linkage. */
typedef struct naming {
    uint8_t joints[MOST_JOINTS];  /* the root's joint that gets each name */
    uint8_t drivers[MOST_JOINTS]; /* what each of the root's drivers becomes, or NO_DRIVER */
    uint64_t
        points[MOST_RULES]; /* the root's joints that each rule is about, then the task's point */
} naming;

enum { NO_DRIVER = 255 };

typedef struct rule_book {
    const rule *rules;
    const region *regions;
    const double *numbers;
    const naming *namings;
    int32_t count, naming_count;
    int32_t swept;      /* the first rule that needs the sweep, or -1 */
    int32_t whole_turn; /* the sweep is the whole circuit */
} rule_book;

/* Some row of this cell is known to have this score. An empty entry has the cell 0. */
typedef struct cell_record {
    uint64_t cell;
    double score;
} cell_record;

/* What a row must beat to be worth sending to the host. */
typedef struct contest {
    int32_t measure; /* that ranks, or -1 if every row that meets the rules is wanted */
    uint32_t record_mask;
    const cell_record *records;
    double distinct;  /* the width of a cell, or 0 */
    double threshold; /* a row that scores less cannot be among the best */
    /* The least total shortfall known, of the rows that break one rule alone and of those that
     * break several; negative once misses are of no interest. */
    double nearest[MOST_RULES + 1];
} contest;

typedef struct row_label {
    uint32_t linkage;
    uint8_t driver, defect, missed, reserved;
} row_label;

typedef struct appraise_arguments {
    found ends;
    const double *tasks;
    uint32_t candidates;
    const judged_row *judged;
    const double *nominal, *tolerances; /* as the user has them */
    double machining_tolerance;
    rule_book book;
    contest contest;
    uint32_t room; /* for rows */
    row_label *labels;
    double *rows; /* each has its columns, then its shortfall from each rule */
    tallies *tally;
} appraise_arguments;

#endif
