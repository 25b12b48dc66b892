/* The linear algebra of Krawczyk's test. Given balls F and J, it picks a matrix Y near the inverse
 * of J, and bounds Y F and 1 - Y J. Any Y gives true bounds, and a good one gives small ones. */
#ifndef RUNTIME_CERTIFY_CONTRACTION_H
#define RUNTIME_CERTIFY_CONTRACTION_H

#include "runtime/certify/balls.h"

#include "compiler/homotopy/proof_programs.h"

typedef struct contraction {
    acb_ptr values, entries; /* F and J, which the caller fills in, scaled so that J is about 1 */
    acb_ptr steps;           /* [unknowns]: Y F */
    double step;             /* above the modulus of each of those */
    double factor;           /* above the sum of the moduli in each row of 1 - Y J */
    struct contraction_work *work;
} contraction;

contraction *contraction_create(arena *a, const arb_library *arb, const proof_programs *p);

/* Works in doubles where they suffice, and otherwise in `bits`. The bounds are infinite if J cannot
 * be inverted. */
void contraction_bound(contraction *c, int bits);

#endif
