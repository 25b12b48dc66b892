/* Link problem.c to solve on the CPU, or problem.cu to solve on a GPU.
 *
 * A call that can fail returns NULL if all went well, and otherwise a message that is never freed.
 * Separate solvers are safe on separate threads. */
#ifndef PROBLEM_SOLVER_H
#define PROBLEM_SOLVER_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* SIZES */

extern const char *const problem_unknown_names[PROBLEM_UNKNOWNS];
extern const char *const problem_parameter_names[PROBLEM_PARAMETERS];

/* Laid out as C's double complex, C++'s std::complex<double> and CUDA's cuDoubleComplex. */
typedef struct problem_complex {
    double re, im;
} problem_complex;

typedef struct problem_root {
    double residual;      /* the largest of each equation's value over the size of its terms */
    int32_t multiplicity; /* 1, or 0 in an empty slot */
    uint8_t found;        /* the slot holds a root */
    uint8_t real;         /* its imaginary parts are within its estimated error */
    uint8_t reserved[2];
} problem_root;

typedef struct problem_outcome {
    uint32_t roots, real_roots;
    uint32_t diverged;
    uint32_t failed; /* paths and roots left undecided: 0 if the instance is complete */
} problem_outcome;

/* The status of a path. */
enum {
    PROBLEM_PATH_FAILED,     /* stuck, ill-conditioned at its end, or not the first to end there */
    PROBLEM_PATH_REGULAR,    /* alone at a well-conditioned root */
    PROBLEM_PATH_DIVERGED,   /* shown to go to infinity */
    PROBLEM_PATH_SHARED,     /* the first of several that ended at one root, which is reported */
    PROBLEM_PATH_GROWING = 6 /* seems to diverge, but may end at a large root; counted as failed */
};

typedef struct problem_batch {
    size_t count; /* instances */
    /* All the arrays lie on the solver's GPU, and no work on them is pending outside the default
     * stream. Otherwise they are on the host. */
    bool on_gpu;
    const problem_complex *parameters; /* [count][PARAMETERS] */
    problem_outcome *outcomes;         /* [count] */
    problem_root *roots;     /* [count][SLOTS]; NULL, with `values`, if only counts are wanted */
    problem_complex *values; /* [count][SLOTS][UNKNOWNS] */
    uint8_t *statuses;       /* [count][PATHS], or NULL */
} problem_batch;

/* Zero is the default of each field. Neither changes the results. */
typedef struct problem_options {
    int workers;  /* threads: by default one for each core, or three for a GPU */
    size_t chunk; /* instances in flight for each worker */
} problem_options;

typedef struct problem_solver problem_solver;

/* `options` may be NULL. A GPU solver works on the calling thread's current CUDA device. */
const char *problem_create(problem_solver **solver, const problem_options *options);

/* Returns when all the results are in place. The solver keeps its memory for the next batch. */
const char *problem_solve(problem_solver *solver, const problem_batch *batch);

void problem_free(problem_solver *solver);

/* ---- Limits for measured data ---- */

typedef struct problem_interval {
    double least, most; /* ends included; either may be infinite */
} problem_interval;

/* Zero is the default of each field. */
typedef struct problem_solve_limits {
    /* A root also counts as real if no imaginary part is over this times the larger of 1 and its
     * real part. Its values do not change. */
    double real_tolerance;
    bool real_only;
    /* [UNKNOWNS], or NULL. With them, only real roots are kept. An angle may lie between two finite
     * bounds in any turn. */
    const problem_interval *bounds;
    double largest;      /* modulus of any unknown */
    uint64_t budget;     /* the linear solves that an instance's paths may take together */
    bool skip_nonfinite; /* such an instance gets no roots and one failed path, and is counted */
} problem_solve_limits;

/* Why a slot is empty, in the first `reserved` byte of its root. */
enum { PROBLEM_OMITTED_NOT_REAL = 1, PROBLEM_OMITTED_OUT_OF_BOUNDS, PROBLEM_OMITTED_INSTANCE };

typedef struct problem_left_out {
    uint64_t not_real, out_of_bounds; /* roots, which the outcomes do not count */
    uint64_t skipped, over_budget;    /* instances, which are incomplete */
    uint64_t nearly_real;             /* roots that were kept, and are real only by the tolerance */
} problem_left_out;

/* As problem_solve. `left_out` may be NULL. */
const char *problem_solve_within(problem_solver *solver, const problem_batch *batch,
                                 const problem_solve_limits *limits, problem_left_out *left_out);

/* ---- Derivatives, and following a root ---- */

/* The derivatives of a solved batch's roots, as [count][SLOTS][UNKNOWNS][PARAMETERS], with zeros
 * for an empty slot. `jacobians` lies where the batch does. */
const char *problem_differentiate(problem_solver *solver, const problem_batch *batch,
                                  problem_complex *jacobians);

enum {
    PROBLEM_ENDING_ARRIVED,
    PROBLEM_ENDING_FOLD,    /* it meets another root, as far as double precision can tell */
    PROBLEM_ENDING_ESCAPED, /* it grows for as far as it can be followed */
    PROBLEM_ENDING_LOST,    /* undecided, or it no longer solves an overdetermined system */
    PROBLEM_ENDING_NO_ROOT  /* the start is not close to one regular root of the first row */
};

/* How far a root was followed. */
typedef struct problem_stop {
    uint64_t rows;  /* that it reached */
    uint64_t steps; /* that were tried */
    double share;   /* of the way from the last of those rows to the next, if it stopped short */
    int32_t ending, reserved;
} problem_stop;

/* Roots, each with its own path: rows of parameters that are joined by straight lines. The arrays
 * are on the host. A GPU repays its copies only for thousands of roots. */
typedef struct problem_following {
    size_t count, rows;
    const problem_complex *paths;  /* [count][rows][PARAMETERS] */
    const problem_complex *starts; /* [count][UNKNOWNS]: near a root of the path's first row */
    problem_root *roots;           /* [count][rows]: empty in the rows that were not reached */
    problem_complex *values;       /* [count][rows][UNKNOWNS]: NaN in those */
    problem_stop *stops;           /* [count] */
    problem_complex *stop_values;  /* [count][UNKNOWNS]: the root where it stopped; or NULL */
} problem_following;

/* No root changes branch or passes a fold. On the CPU it allocates nothing. */
const char *problem_follow(problem_solver *solver, const problem_following *following);

#ifdef __cplusplus
}
#endif

#endif
