/* The arguments of the kernels that work on roots which are already found. */
#ifndef KERNELS_TRACK_LOCAL_ARGUMENTS_H
#define KERNELS_TRACK_LOCAL_ARGUMENTS_H

#include "runtime/kernels/track/chunk_roots.h"

/* The items are slots. */
typedef struct differentiate_arguments {
    uint64_t slots;
    const complex_double *parameters; /* [instances][PARAMETERS] */
    const root_record *roots;         /* [instances][slots], or NULL if all are regular */
    const complex_double *values;     /* [instances][slots][ANSWERS] */
    complex_double *jacobians;        /* [instances][slots][ANSWERS][PARAMETERS] */
} differentiate_arguments;

/* As lockstep_ending and lockstep_stop. */
enum { ENDING_ARRIVED, ENDING_FOLD, ENDING_ESCAPED, ENDING_LOST, ENDING_NO_ROOT };

typedef struct stop_record {
    uint64_t rows, steps;
    double share;
    int32_t ending, reserved;
} stop_record;

/* The items are roots, each with a path of its own. A launch fills in the rows from `first` up to
 * `end`, and goes on from where the one before it stopped. */
typedef struct follow_arguments {
    uint64_t rows, first, end;
    const complex_double *paths;  /* [roots][rows][PARAMETERS] */
    const complex_double *starts; /* [roots][ANSWERS] */
    root_record *roots;           /* [roots][rows] */
    complex_double *values;       /* [roots][rows][ANSWERS] */
    stop_record *stops;           /* [roots] */
    complex_double *stop_values;  /* [roots][ANSWERS], or NULL */
    /* [roots][1 + ANSWERS], or NULL. For a root that stops at a fold, how far the share and then
     * each answer went in the last step, which lands on it. */
    double *landings;
} follow_arguments;

/* The rows of one launch, so that none lasts long. */
enum { FOLLOW_LAUNCH_ROWS = 1 << 12 };

/* As lockstep_omission, lockstep_interval and lockstep_left_out. */
enum { OMITTED_NOTHING, OMITTED_NOT_REAL, OMITTED_OUT_OF_BOUNDS, OMITTED_INSTANCE };

typedef struct interval_record {
    double least, most;
} interval_record;

typedef struct left_out_record {
    uint64_t not_real, out_of_bounds, skipped, over_budget, nearly_real;
} left_out_record;

typedef struct sift_counters {
    left_out_record left_out;
    /* What the instances that are skipped had added to the counts of the solve. */
    uint64_t roots, complete, diverged, failed;
} sift_counters;

/* The items are instances. */
typedef struct sift_arguments {
    uint32_t slots, answers, parameter_count;
    bool real_only, budgeted;
    double real_tolerance, largest; /* 0 for none */
    const interval_record *bounds;  /* [answers], or NULL */
    /* With bounds, for each of the tracker's unknowns: a whole turn if it is an angle's cosine, and
     * otherwise 0. */
    const double *turns;
    const complex_double *parameters; /* NULL unless rows that are not finite are skipped */
    outcome_record *outcomes;
    root_record *roots; /* NULL, with `values`, if there are only counts */
    complex_double *values;
    sift_counters *counters;
    /* If this is set, the launch only copies the parameters here, with an ordinary number for each
     * that is not finite. That number depends on its row, counted from `first`. */
    complex_double *mended;
    uint64_t first;
} sift_arguments;

#endif
