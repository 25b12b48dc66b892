/* Programs run in exact complex rationals, and random rationals to run them on. */
#ifndef TESTS_SUPPORT_EXACT_H
#define TESTS_SUPPORT_EXACT_H

#include "compiler/codegen/program.h"
#include "support/random.h"

rational *exact_vector(arena *a, int count);

/* Multiples of 1/64 that are not zero, so they are doubles too. */
rational *exact_random(arena *a, random_state *r, int count, bool real);

/* Results may be the same as operands. */
void exact_add(rational *sum, const rational *x, const rational *y, int sign);
void exact_multiply(rational *product, const rational *x, const rational *y);
bool exact_equal(const rational *x, const rational *y);
double complex exact_round(const rational *x);

rational *exact_run(arena *a, const program *p, const rational *unknowns,
                    const rational *parameters, const rational *reals);

#endif
