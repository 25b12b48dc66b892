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

enum { MOST_CONSTRAINTS = 32 };

/* Why a task is degenerate, in the low byte. The next two bytes name the positions repeated. */
enum {
    DEGENERACY_NONE,
    DEGENERACY_REPEATED,
    DEGENERACY_TRANSLATION,
    DEGENERACY_ONE_POLE,
    DEGENERACY_NOT_FINITE
};

/* What a problem makes of a task's value. */
enum { VALUE_READ = 1, VALUE_ANGULAR = 2 };

enum {
    COUNTER_DEGENERATE_TASKS,
    COUNTER_NO_ROOT, /* candidates whose path gave no root, or an excluded one */
    COUNTER_NOT_PHYSICAL,
    COUNTER_DEGENERATE_LINKS, /* physical, but with a link of no length */
    COUNTER_EFFECTIVE,
    COUNTER_DEFECTS,                               /* rows, for each defect */
    COUNTER_KEPT = COUNTER_DEFECTS + DEFECT_COUNT, /* rows of the listing that meet every rule */
    COUNTER_CONSTRAINTS,                           /* the others, for each rule */
    COUNTER_COUNT = COUNTER_CONSTRAINTS + MOST_CONSTRAINTS
};

/* Counts are spread over stripes, so that few threads meet at one address. */
enum { COUNTER_STRIPES = 32, COUNTER_STRIDE = 64 };

typedef struct counter_table {
    uint32_t counts[COUNTER_STRIPES][COUNTER_STRIDE];
    uint32_t written; /* entries that the kernel wrote, or had no room for */
} counter_table;

enum { REFINEMENT_CENTRES = 64 };

/* The tasks from `first` on are drawn in rounds, each around centres of its own. */
typedef struct refinement_rounds {
    uint64_t first, round_size; /* the second is 0 if there are no such tasks */
    uint32_t centred;           /* the rounds that have centres; the others draw as usual */
    const double *bounds;       /* [least, greatest, reach][TASK_VALUES] */
    const double *centres;      /* [rounds][REFINING_CENTRES][TASK_VALUES] */
} refinement_rounds;

/* Where tasks come from. A task as the user has it lacks the spare positions. */
typedef struct task_source {
    const double *nominal, *tolerances; /* as the user has them */
    const double *list;                 /* [instances] as the user has them, or NULL */
    const uint8_t *traits;              /* [TASK_VALUES], of VALUE_... */
    uint64_t key;
    refinement_rounds refinement;
} task_source;

typedef struct draw_arguments {
    task_source source;
    uint64_t first;
    const pair *substitute; /* [PARAMETERS], for a degenerate task */
    double *tasks;          /* [instances][TASK_VALUES] */
    pair *parameters;
    uint32_t *degeneracies;
} draw_arguments;

/* A linkage is numbered instance * candidates + candidate. */
typedef struct filter_arguments {
    found ends;
    const double *tasks;
    const uint32_t *degeneracies;
    uint32_t candidates;
    uint32_t *physical; /* in no order */
    counter_table *counters;
} filter_arguments;

/* A linkage with one driver, and its verdict. */
typedef struct analysed_row {
    uint32_t linkage;
    uint8_t driver, defect, dead_points, reserved;
    double sine, stroke;
} analysed_row;

typedef struct defect_analysis_arguments {
    found ends;
    const double *tasks;
    uint32_t candidates;
    const uint32_t *physical;
    int32_t worst_listed; /* a defect */
    analysed_row *listed; /* in no order */
    counter_table *counters;
} defect_analysis_arguments;

#endif
