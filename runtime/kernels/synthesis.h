/* The arguments of the kernels of synthesis, which the host shares. */
#ifndef KERNELS_SYNTHESIS_H
#define KERNELS_SYNTHESIS_H

#include "found.h"

/* As lockstep_defect. */
enum { DEFECT_NONE, DEFECT_ORDER, DEFECT_BRANCH, DEFECT_CIRCUIT, DEFECT_MARGINAL, DEFECT_COUNT };

/* The columns of a design that follow its joints and its sliders' directions. */
enum { MEASURE_TRANSMISSION, MEASURE_STROKE, MEASURE_DEAD_POINTS, MEASURE_COUNT };

/* Why a task is degenerate, in the low byte. The next two bytes name the positions repeated. */
enum { FLAW_NONE, FLAW_REPEATED, FLAW_TRANSLATION, FLAW_ONE_POLE, FLAW_NOT_FINITE };

/* What a problem makes of a task's value. */
enum { VALUE_READ = 1, VALUE_ANGULAR = 2 };

enum {
    TALLY_DEGENERATE_TASKS,
    TALLY_NO_ROOT,          /* candidates whose path gave no root, or an excluded one */
    TALLY_DEGENERATE_LINKS, /* physical, but with a link of no length */
    TALLY_EFFECTIVE,
    TALLY_DEFECTS,                                     /* rows, for each defect */
    TALLY_TRANSMISSION = TALLY_DEFECTS + DEFECT_COUNT, /* rows of the listing that fell short */
    TALLY_COUNT
};

/* Counts are spread over stripes, so that few threads meet at one address. */
enum { TALLY_STRIPES = 32, TALLY_STRIDE = 32 };

typedef struct tallies {
    uint32_t counts[TALLY_STRIPES][TALLY_STRIDE];
    uint32_t kept; /* entries that the kernel wrote, or had no room for */
} tallies;

/* Where tasks come from. A task as the user has it lacks the spare positions. */
typedef struct task_source {
    const double *nominal, *tolerances; /* as the user has them */
    const double *list;                 /* [instances] as the user has them, or NULL */
    const uint8_t *traits;              /* [TASK_VALUES], of VALUE_... */
    uint64_t key;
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

typedef struct row_label {
    uint32_t linkage;
    uint8_t driver, defect, reserved[2];
} row_label;

typedef struct judge_arguments {
    found ends;
    const double *tasks;
    uint32_t candidates;
    const uint32_t *physical;
    int32_t worst_listed; /* a defect */
    double min_transmission;
    double threshold; /* a row that scores less cannot be among the best */
    uint32_t room;    /* for rows */
    row_label *labels;
    double *rows;
    tallies *tally;
} judge_arguments;

#endif
