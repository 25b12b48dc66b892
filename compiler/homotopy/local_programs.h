/* The programs with which kernels differentiate a regular root, and follow it as its parameters
 * move. Matrices are dense and by rows, and n is the number of unknowns.
 *
 * They take and give a root as its *answers*: the unknowns, with each angle in place of its cosine
 * and sine. */
#ifndef COMPILER_HOMOTOPY_LOCAL_PROGRAMS_H
#define COMPILER_HOMOTOPY_LOCAL_PROGRAMS_H

#include "compiler/codegen/program.h"
#include "compiler/homotopy/family.h"

int family_answer_count(const family *f);

/* The derivatives of the equations by the unknowns, [n][n], then by the parameters. Last come the
 * rounding errors of the first, in units of roundoff. */
const program *partials_program(arena *a, const family *f);

/* Its parameters are the family's and then their velocity. It gives the Jacobian, and then n each
 * of the equations' values, their rates of change at a fixed point, and their rounding errors in
 * units of roundoff. */
const program *linearised_program(arena *a, const family *f);

/* Its unknowns are the family's and then their velocity, and its parameters likewise. It gives the
 * Jacobian's rate of change. Then comes the *pace*: the fastest relative change of any divisor,
 * exponential or sine in the parameters, or of any factor of them if their degree is high. */
const program *bending_program(arena *a, const family *f);

/* From answers, read as its unknowns, to the family's unknowns. */
const program *lift_program(arena *a, const family *f);

/* Back again. Each angle is the one nearest to that of some earlier answers, which are read as its
 * parameters. */
const program *answers_program(arena *a, const family *f);

/* The velocity of the answers. That of the unknowns is read as its parameters. */
const program *answer_rates_program(arena *a, const family *f);

#endif
