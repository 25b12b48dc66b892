/* The arguments of the kernels of synthesis, which the host shares. */
#ifndef KERNELS_SYNTHESIS_H
#define KERNELS_SYNTHESIS_H

#include "runtime/kernels/track/found.h"

/* As lockstep_defect. */
enum { DEFECT_NONE, DEFECT_ORDER, DEFECT_BRANCH, DEFECT_CIRCUIT, DEFECT_MARGINAL, DEFECT_COUNT };

/* The columns of a design that follow its joints and its sliders' directions. */
enum {
    MEASURE_TRANSMISSION,
    MEASURE_STROKE,
    MEASURE_DEAD_POINTS,
    MEASURE_ERROR,
    MEASURE_FOOTPRINT,
    MEASURE_LINK_RATIO,
    MEASURE_SENSITIVITY,
    MEASURE_COUNT
};

enum { MOST_RULES = 32 };

/* Why a task is degenerate, in the low byte. The next two bytes name the positions repeated. */
enum { FLAW_NONE, FLAW_REPEATED, FLAW_TRANSLATION, FLAW_ONE_POLE, FLAW_NOT_FINITE };

/* What a problem makes of a task's value. */
enum { VALUE_READ = 1, VALUE_ANGULAR = 2 };

enum {
    TALLY_DEGENERATE_TASKS,
    TALLY_NO_ROOT, /* candidates whose path gave no root, or an excluded one */
    TALLY_NOT_PHYSICAL,
    TALLY_DEGENERATE_LINKS, /* physical, but with a link of no length */
    TALLY_EFFECTIVE,
    TALLY_DEFECTS,                             /* rows, for each defect */
    TALLY_KEPT = TALLY_DEFECTS + DEFECT_COUNT, /* rows of the listing that meet every rule */
    TALLY_RULES,                               /* the others, for each rule */
    TALLY_COUNT = TALLY_RULES + MOST_RULES
};

/* Counts are spread over stripes, so that few threads meet at one address. */
enum { TALLY_STRIPES = 32, TALLY_STRIDE = 64 };

typedef struct tallies {
    uint32_t counts[TALLY_STRIPES][TALLY_STRIDE];
    uint32_t kept; /* entries that the kernel wrote, or had no room for */
} tallies;

enum { REFINING_CENTRES = 64 };

/* The tasks from `first` on are drawn in rounds, each around centres of its own. */
typedef struct refining {
    uint64_t first, round_size; /* the second is 0 if there are no such tasks */
    uint32_t centred;           /* the rounds that have centres; the others draw as usual */
    const double *bounds;       /* [least, greatest, reach][TASK_VALUES] */
    const double *centres;      /* [rounds][REFINING_CENTRES][TASK_VALUES] */
} refining;

/* Where tasks come from. A task as the user has it lacks the spare positions. */
typedef struct task_source {
    const double *nominal, *tolerances; /* as the user has them */
    const double *list;                 /* [instances] as the user has them, or NULL */
    const uint8_t *traits;              /* [TASK_VALUES], of VALUE_... */
    uint64_t key;
    refining refining;
} task_source;

typedef struct draw_arguments {
    task_source source;
    uint64_t first;
    const pair *stand_in; /* [PARAMETERS], for a degenerate task */
    double *tasks;        /* [instances][TASK_VALUES] */
    pair *parameters;
    uint32_t *flaws;
} draw_arguments;

/* A linkage is numbered instance * candidates + candidate. */
typedef struct sift_arguments {
    found ends;
    const double *tasks;
    const uint32_t *flaws;
    uint32_t candidates;
    uint32_t *physical; /* in no order */
    tallies *tally;
} sift_arguments;

/* A linkage with one driver, and its verdict. */
typedef struct judged_row {
    uint32_t linkage;
    uint8_t driver, defect, dead_points, reserved;
    double sine, stroke;
} judged_row;

typedef struct judge_arguments {
    found ends;
    const double *tasks;
    uint32_t candidates;
    const uint32_t *physical;
    int32_t worst_listed; /* a defect */
    judged_row *listed;   /* in no order */
    tallies *tally;
} judge_arguments;

#endif
