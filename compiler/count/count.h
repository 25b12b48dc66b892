/* The exact number of an instance's roots, from a Groebner basis modulo a prime.
 *
 * It shares no arithmetic with the trackers, so it is an independent second count. The prime has 62
 * bits, and the count differs from that over the complex numbers only if the prime divides one of
 * the integers that decide it, or a random choice falls on a root of some polynomial. */
#ifndef COMPILER_COUNT_COUNT_H
#define COMPILER_COUNT_COUNT_H

#include "compiler/homotopy/host_programs.h"

/* An infinite set of roots has a curve in it, or more. Its isolated roots are not counted. */
typedef enum count_kind { COUNT_UNKNOWN, COUNT_FINITE, COUNT_INFINITE } count_kind;

typedef struct root_count {
    count_kind kind;
    int64_t distinct, simple, with_multiplicity; /* if finite; a simple root has multiplicity 1 */
    double work;                                 /* counted, in about nanoseconds */
} root_count;

typedef enum count_scope {
    COUNT_AS_WRITTEN, /* points that satisfy every check, and are neither poles nor excluded */
    COUNT_SQUARE      /* all roots of the family's square system */
} count_scope;

/* Counts the roots at the parameters `m`, or at generic ones if that is NULL. The answer is unknown
 * if the work passes `budget`, if memory runs short, or if the coefficients have no faithful image
 * modulo a prime (see coefficients.h). It leaves nothing in `a`. */
root_count count_roots(arena *a, const host_programs *c, const exact_parameters *m,
                       count_scope scope, double budget);

#endif
