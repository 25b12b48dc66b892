/* Polynomials in one variable modulo a prime: linear recurrences, and repeated roots. */
#ifndef COMPILER_COUNT_UNIVARIATE_H
#define COMPILER_COUNT_UNIVARIATE_H

#include "compiler/count/field.h"
#include "compiler/count/meter.h"

typedef struct univariate {
    int degree;            /* -1 for zero */
    residue *coefficients; /* from the constant up */
} univariate;

/* The greatest common divisor of f and its derivative, up to a constant factor. */
univariate univariate_repeated_part(work_meter *w, const prime_field *k, univariate f);

/* Seeks the shortest linear recurrence of a sequence that has one of order at most `most`. The
 * sequence's first terms, as many as that shortest order, must be random. */
typedef struct recurrence_search recurrence_search;
recurrence_search *recurrence_create(work_meter *w, const prime_field *k, int most);

/* Takes the next term, and says whether the recurrence is now known. */
bool recurrence_extend(recurrence_search *s, residue next);

/* Its characteristic polynomial. */
univariate recurrence_polynomial(const recurrence_search *s);

#endif
