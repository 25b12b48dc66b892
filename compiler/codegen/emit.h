/* The one emitter: a program as straight-line code that is both CUDA and vector C. */
#ifndef COMPILER_CODEGEN_EMIT_H
#define COMPILER_CODEGEN_EMIT_H

#include "compiler/codegen/arithmetic.h"
#include "compiler/codegen/listing.h"
#include "compiler/codegen/program.h"
#include "support/text.h"

/* Appends generated_NAME(out, x, p, s), in the terms of runtime/kernels/lane/lane.h. Its arguments
 * are the outputs, then the banks of unknowns, parameters and reals. The constants come
 * from the graph that the program was built from, which must still exist. */
void emit_program(text *t, const char *name, const program *p, const arithmetic *style);

const listing *listing_create(arena *a, const program *p);

/* These split a number into doubles whose sum is as near to it as so many can be. */
void split_rational(double *words, int count, const mpq_t exact);
void split_pi(double *words, int count);

#endif
