/* Interpreters of a program at one point. A bank that the program does not read may be NULL. */
#ifndef COMPILER_CODEGEN_EVALUATE_H
#define COMPILER_CODEGEN_EVALUATE_H

#include "compiler/codegen/program.h"

#include <mpc.h>

/* `work` has room for the program's slot_count. */
void evaluate_double(const program *p, double complex *outputs, const double complex *unknowns,
                     const double complex *parameters, const double *reals, double complex *work);

/* The value of one expression that has no parameters, by a program of its own. */
double complex evaluate_node(arena *a, const graph *g, node n, const double complex *unknowns);

/* The constants and slots of one program at one precision, for one thread. */
typedef struct precise_evaluator precise_evaluator;
precise_evaluator *precise_create(arena *a, const program *p, mpfr_prec_t bits);
void evaluate_precise(precise_evaluator *e, mpc_ptr outputs, mpc_srcptr unknowns,
                      mpc_srcptr parameters, const double *reals);

/* One operation other than a sum, a product, a negation or, in double, OP_SIZE. */
double complex evaluate_function(operation op, double complex a, double complex b);
void evaluate_precise_function(operation op, mpc_ptr result, mpc_srcptr a, mpc_srcptr b);

/* `count` zeros that are cleared with the arena. Element i is `vector + i`. */
mpc_ptr precise_vector(arena *a, size_t count, mpfr_prec_t bits);
double complex precise_round(mpc_srcptr z);
/* Several times quicker than mpc_mul, which rounds each part correctly. `result` is neither. */
void precise_multiply(mpc_ptr result, mpc_srcptr a, mpc_srcptr b, mpfr_ptr spare);
/* About log2 of the modulus, however large or small; -infinity for zero. */
double precise_log2(mpc_srcptr z);

#endif
