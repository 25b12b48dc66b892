/* The arguments of the kernels `draw`, `filter` and `defect_analysis`, which the host shares.
 *
 * A *full* task has all the positions that the problem takes, then its givens. A *user's* task
 * lacks the spare positions, which are those that the user left to be drawn. */
#ifndef KERNELS_SYNTHESIS_H
#define KERNELS_SYNTHESIS_H

#include "runtime/kernels/track/chunk_roots.h"

#define HALF_TURN 3.14159265358979323846
#define DEGREES (180 / HALF_TURN)

/* As lockstep_defect. */
enum { DEFECT_NONE, DEFECT_ORDER, DEFECT_BRANCH, DEFECT_CIRCUIT, DEFECT_MARGINAL, DEFECT_COUNT };

/* The columns of a design that follow its joints and its sliders' directions. The measures of the
 * linkage block come after them, and are numbered on from MEASURE_COUNT. */
enum {
    MEASURE_TRANSMISSION,
    MEASURE_STROKE,
    MEASURE_DEAD_POINTS,
    MEASURE_ERROR,
    MEASURE_FOOTPRINT,
    MEASURE_LINK_RATIO,
    MEASURE_SENSITIVITY,
    MEASURE_CLEARANCE,
    MEASURE_COUNT
};

enum { MOST_CONSTRAINTS = 32 };

/* Why a task is degenerate. This is the low byte of a code, and where a position is repeated, the
 * next two bytes are the earlier position and the later. */
enum {
    DEGENERACY_NONE,
    DEGENERACY_REPEATED,
    DEGENERACY_TRANSLATION,
    DEGENERACY_ONE_POLE,
    DEGENERACY_NOT_FINITE
};

/* Flags of a task's value: the problem reads it, and it is an angle in degrees. */
enum { VALUE_READ = 1, VALUE_ANGULAR = 2 };

enum {
    COUNTER_DEGENERATE_TASKS,
    COUNTER_NO_ROOT, /* candidates whose path gave no root, or an excluded or undecided one */
    COUNTER_NOT_PHYSICAL,
    COUNTER_DEGENERATE_LINKS, /* physical roots with a link of no length */
    COUNTER_EFFECTIVE,
    COUNTER_DEFECTS,                               /* rows, for each defect */
    COUNTER_KEPT = COUNTER_DEFECTS + DEFECT_COUNT, /* rows that meet every constraint */
    COUNTER_CONSTRAINTS,                           /* the others, for each constraint */
    COUNTER_COUNT = COUNTER_CONSTRAINTS + MOST_CONSTRAINTS
};

/* Runs of consecutive items take turns among several copies of the counters, so that few threads
 * contend for one address. The host adds the copies up. */
enum { COUNTER_STRIPES = 32, COUNTER_STRIDE = 64, COUNTER_RUN = 512 };

typedef struct counter_table {
    uint32_t counts[COUNTER_STRIPES][COUNTER_STRIDE];
    uint32_t written;   /* the entries that the kernel wrote to its output, or had no room for */
    uint32_t undecided; /* the candidates that the filter could not judge */
} counter_table;

/* The tasks from `first` on are drawn in rounds, each around centres of its own. */
typedef struct refinement_rounds {
    uint64_t first, round_size; /* the second is 0 if there are no such tasks */
    uint32_t centred;           /* the set of rounds that have centres; the others draw as usual */
    const double *bounds;       /* [least, greatest, half-width][TASK_VALUES] */
    const double *centres;      /* [rounds][REFINEMENT_CENTRES][TASK_VALUES] */
} refinement_rounds;

/* Where tasks come from: the zones of one user's task, or a list of them. */
typedef struct task_source {
    const double *nominal, *tolerances;
    const double *list;    /* or NULL */
    const uint8_t *traits; /* [TASK_VALUES]: the VALUE_ flags */
    uint64_t key;          /* of the random numbers */
    refinement_rounds refinement;
} task_source;

typedef struct draw_arguments {
    task_source source;
    uint64_t first;
    const complex_double *substitute; /* [PARAMETERS]: tracked in place of a degenerate task's */
    double *tasks;                    /* [instances][TASK_VALUES] */
    complex_double *parameters;
    uint32_t *degeneracies;
    float *roundings; /* as in chunk_roots */
} draw_arguments;

/* A linkage is numbered instance * candidates + candidate. */
typedef struct filter_arguments {
    chunk_roots ends;
    const double *tasks;
    const uint32_t *degeneracies;
    uint32_t candidates;
    const uint8_t *collapsed; /* [candidates]: its start root has a link of no length */
    /* The linkages that pass, in no order. The undecided ones fill the same array from its end. */
    uint32_t *physical, *end;
    double most_error; /* of a linkage that is not refined, or 0 where the host cannot refine it */
    counter_table *counters;
} filter_arguments;

/* A linkage with one driver, and its verdict. */
typedef struct analysed_row {
    uint32_t linkage;
    uint8_t driver, defect, dead_points, reserved;
    double sine, stroke;
} analysed_row;

typedef struct defect_analysis_arguments {
    chunk_roots ends;
    const double *tasks;
    uint32_t candidates;
    const uint32_t *physical;
    int32_t worst_listed; /* the worst defect that a listed row may have */
    analysed_row *listed; /* in no order */
    counter_table *counters;
} defect_analysis_arguments;

#endif
