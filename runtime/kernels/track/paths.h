/* The arguments of the kernels that follow paths. Path k of instance i has the number
 * i * paths + k, and a kernel works on the paths of a list, or on the first so many. */
#ifndef KERNELS_PATHS_H
#define KERNELS_PATHS_H

#include "runtime/kernels/track/found.h"

/* Where a tracker left a path, until the path is polished. */
enum { TRACK_STUCK, TRACK_ARRIVED, TRACK_GREW, TRACK_ARRIVED_GROWING };

typedef struct path_list {
    const uint32_t *numbers; /* NULL for 0, 1, 2... */
    uint32_t count;
    uint32_t paths; /* of an instance */
} path_list;

typedef struct prepare_arguments {
    path_list list; /* without numbers, the items are instances */
    const complex_double *start, *parameters;
    complex_double *table;       /* [instances][COEFFICIENTS], or NULL */
    complex_float *single_table; /* likewise */
} prepare_arguments;

typedef struct track_counters {
    uint64_t solves;
    uint32_t drawn, listed, diverged;
} track_counters;

/* Errors are relative to |x| + scale, in the unknown where they are worst. */
typedef struct track_settings {
    float aim;         /* the error of a prediction that steps are sized for */
    float accept;      /* a point is taken when a correction is this small */
    float basin_share; /* of Newton's basin, that a prediction's error is kept within */
    float least_care;  /* on `aim` and `accept`, since rounding errors can pass for a small basin */
    float first_step;  /* how far the first step may move */
    float least_step;  /* as a share of s */
    float least_s;     /* below which a path is given up */
    float most_solves; /* for one path */
} track_settings;

typedef struct track_arguments {
    path_list list;
    const void *table;
    const complex_double *start_roots;
    bool resuming; /* from `ends` and `reached` */
    const double *scales;
    complex_double *ends;
    float *reached; /* the s of a path that is stuck, or 2 if it never left its start */
    uint8_t *states;
    uint32_t *stuck; /* a list to add those paths to, or NULL */
    track_counters *counters;
    track_settings settings;
} track_arguments;

typedef struct march_arguments {
    path_list list;
    const complex_double *table, *start_roots;
    const double *scales;
    complex_double *ends;
    uint8_t *states;
    int steps, corrections;
} march_arguments;

typedef struct polish_arguments {
    path_list list;
    const complex_double *parameters;
    const double *scales;
    complex_double *ends, *keys;
    double most_error; /* of an end that is regular; no more than END_ERROR */
    float *errors;
    uint8_t *states; /* from TRACK_... to END_... */
} polish_arguments;

typedef struct compare_arguments {
    uint32_t paths;
    bool filing;  /* this launch only files the keys in `heads` and `links` */
    bool certain; /* paths that diverged are not listed */
    const complex_double *keys;
    const float *errors;
    const uint8_t *states;
    uint32_t *heads, *links; /* chains of paths with nearby keys; NULL to compare with every path */
    uint8_t *fates;
    uint32_t *doubtful; /* a list to add to */
    track_counters *counters;
} compare_arguments;

/* Two ends are one root if their keys are nearer than KEY_GAP plus KEY_ERRORS times their errors.
 */
#define END_ERROR 1e-4
#define KEY_GAP 2e-7
#define KEY_ERRORS 8

#endif
