/* The arguments of the kernels that follow paths. Path k of instance i has the number
 * i * paths + k, and a kernel works on the paths of a list, or on the first so many. */
#ifndef KERNELS_TRACK_ARGUMENTS_H
#define KERNELS_TRACK_ARGUMENTS_H

#include "runtime/kernels/track/chunk_roots.h"
#include "runtime/kernels/track/constants.h"

/* Where a tracker left a path, until the path is polished. */
enum { TRACK_STUCK, TRACK_ARRIVED, TRACK_GREW, TRACK_ARRIVED_GROWING, TRACK_STUCK_MIDWAY };

/* In place of an s, for a path that stuck at its start. */
#define NEVER_MOVED 2

typedef struct path_list {
    const uint32_t *numbers; /* NULL for 0, 1, 2... */
    uint32_t count;
    uint32_t paths; /* of an instance */
} path_list;

/* The instances' parameters, as the kernels in double-double arithmetic read them. */
typedef struct parameter_source {
    const complex_double *values; /* [instances][PARAMETERS] */
    /* [PARAMETERS]: what the doubles lack of a job's one exact instance. If this is NULL, each
     * stands for the shortest decimal that rounds to it, unless there is `wide`. */
    const complex_double *low_words;
    const complex_double *wide; /* [instances][2][PARAMETERS]: high and low words, or NULL */
    bool derived; /* `values` were rounded from a task; without `wide`, that counts in the error */
    bool guarded; /* there are poles or exclusions, so the rounding of a long decimal counts too */
} parameter_source;

/* For the kernel that fills in `wide`, for the instances of a list of paths. */
typedef struct widen_arguments {
    path_list list;
    const double *tasks;         /* [instances][TASK_VALUES] */
    const uint32_t *substituted; /* [instances]: not 0 where `values` do not come from the task */
    const complex_double *values;
    complex_double *wide;
} widen_arguments;

/* Paths follow the line from the start to the target, or else a detour in two legs, by way of a
 * point just off the middle of that line. */
typedef enum path_route { ROUTE_LINE, ROUTE_FIRST_LEG, ROUTE_SECOND_LEG } path_route;

/* Where the stuck paths are that a tracker lists for another to take over, as two bits. */
typedef enum handing_on { HAND_ON_NONE, HAND_ON_MIDWAY, HAND_ON_AT_ENDS, HAND_ON_STUCK } handing_on;

typedef struct prepare_arguments {
    path_list list; /* without numbers, the items are instances */
    const complex_double *start, *parameters;
    complex_double *table;       /* [instances][COEFFICIENTS], or NULL */
    complex_float *single_table; /* likewise */
    path_route route;
} prepare_arguments;

typedef struct track_counters {
    uint64_t solves;
    uint32_t drawn, listed, diverged, unsettled, collided;
} track_counters;

/* Errors are relative to |x| + scale, in the unknown where they are worst. */
typedef struct track_settings {
    float aim;          /* the error of a prediction that steps are sized for */
    float accept;       /* a point is taken when a correction is this small */
    float basin_share;  /* of Newton's basin, that a prediction's error is kept within */
    float least_factor; /* the least tolerance factor, as noise can pass for a small basin */
    float first_step;   /* how far the first step may move */
    float least_step;   /* as a share of s */
    double least_s;     /* below which a path is given up */
    float most_solves;  /* for one path */
    float most_idle;    /* solves in which a path barely moves; 0 for no limit */
    /* For the patient corrector, and otherwise 0: the share by which a tangent that has settled may
     * change, and a correction that may be rounding error. */
    float settled, noise;
} track_settings;

typedef struct track_arguments {
    path_list list;
    const void *table;
    const complex_double *start_roots;
    bool resuming; /* from `ends` and `reached` */
    const double *scales;
    complex_double *ends;
    float *reached; /* the s of a path that is stuck, or NEVER_MOVED */
    uint8_t *states;
    uint32_t *stuck; /* a list to add paths to, as `hands_on` says */
    track_counters *counters;
    track_settings settings;
    const complex_double *start; /* these two take the place of the table in double-double */
    parameter_source parameters;
    handing_on hands_on;
    path_route route;
} track_arguments;

typedef struct fixed_step_arguments {
    path_list list;
    const complex_double *table, *start_roots;
    const double *scales;
    complex_double *ends;
    uint8_t *states;
    int steps, corrections;
} fixed_step_arguments;

typedef struct polish_arguments {
    path_list list;
    const complex_double *parameters;
    const double *scales;
    complex_double *ends, *keys;
    float *errors;
    uint8_t *states; /* from TRACK_... to a path_status */
    /* A list for the ends that are not shown to be regular, which are then left as they are. With
     * it, each unknown of a regular end has its digits however small it is. May be NULL. */
    uint32_t *unsettled;
    const complex_double *start_roots; /* NULL if none has an unknown that stays zero */
    track_counters *counters;
    const float *roundings; /* as in chunk_roots */
    bool strict;            /* those digits must follow from the stated error */
} polish_arguments;

typedef struct refine_arguments {
    path_list list;
    parameter_source parameters;
    const double *scales;
    complex_double *ends, *keys;
    float *errors;
    uint8_t *states; /* as for polishing */
    /* With these, an end is refused if an unknown is zero there and is not in its start root. */
    const complex_double *start_roots;
    bool mixed; /* as in path_policy */
} refine_arguments;

typedef struct end_arrays {
    complex_double *ends, *keys;
    float *errors;
    uint8_t *statuses;
} end_arrays;

/* The items are the paths of the listed instances. */
typedef struct gather_arguments {
    const uint32_t *instances;
    uint32_t paths, parameter_count;
    int unknowns;
    bool back; /* from `packed` to `spread`, and without the parameters */
    end_arrays spread, packed;
    const complex_double *parameters;
    complex_double *packed_parameters;
} gather_arguments;

typedef struct compare_arguments {
    uint32_t paths;
    bool filing;              /* this launch only files the keys in `heads` and `links` */
    bool divergence_is_final; /* so paths that diverged are not listed */
    const complex_double *keys;
    const float *errors;
    const uint8_t *states;
    uint32_t *heads, *links; /* chains of paths with nearby keys; NULL to compare with every path */
    uint8_t *statuses;
    uint32_t *doubtful; /* a list to add to */
    track_counters *counters;
    /* Ends whose keys match may still differ in an unknown. NULL where a key stands for an orbit.
     */
    const complex_double *ends;
    const double *scales;
    int unknowns;
    bool own_digits; /* no error is above REGULAR_ERROR times its unknown, unless that is zero */
    const float *roundings; /* as in chunk_roots */
    uint32_t *collided;     /* a list for the paths that share a root */
    bool lists_hard; /* or instead for all that are in doubt, but for those that stuck midway */
    /* So many paths of a generic instance are known to diverge. Once all the others have distinct
     * regular roots, no root is left for a growing path to reach. */
    uint32_t diverging;
} compare_arguments;

#endif
