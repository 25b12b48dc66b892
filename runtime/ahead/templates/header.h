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

#ifdef __cplusplus
}
#endif

#endif
