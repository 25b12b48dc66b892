/* What is known of one instance once the host has worked on it. */
#ifndef RUNTIME_ADAPTIVE_RESULT_H
#define RUNTIME_ADAPTIVE_RESULT_H

#include <complex.h>
#include <lockstep.h>

/* Distinct finite roots that satisfy the equations as written, and are neither poles nor excluded.
 * A real or imaginary part that is zero within the root's error is exactly zero. */
typedef struct instance_result {
    int count;
    double complex *values; /* [count][unknowns] */
    lockstep_root *roots;   /* [count] */
    float *errors;  /* [count]: how far the rounding of the parameters may move each, relatively */
    uint64_t paths; /* of the homotopy that gave them */
    uint64_t diverged, excluded, failed;
    lockstep_basis basis;
} instance_result;

#endif
