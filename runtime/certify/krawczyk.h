/* Krawczyk's test, which proves that there is exactly one root near a point.
 *
 * Let D be a product of discs about c, and take their radii as the units of the unknowns. Let Y be
 * any matrix, and g(x) = x - Y F(x). Suppose that no entry of Y F(c) is larger than b, and that at
 * every point of D no row of 1 - Y J sums to more than t, in moduli. Then g shrinks distances in D
 * by the factor t, since D is convex. If b + t < 1, it also maps D into itself, so by Banach's
 * theorem it has one fixed point there. As t < 1, both Y and J are invertible. So that point is the
 * only root of F in D, it is regular, and it is within b t / (1 - t) of g(c). */
#ifndef RUNTIME_CERTIFY_KRAWCZYK_H
#define RUNTIME_CERTIFY_KRAWCZYK_H

#include "runtime/certify/contraction.h"

typedef struct krawczyk_test {
    const arb_library *arb;
    const proof_programs *programs;
    contraction *bounds;
    acb_ptr centre; /* [unknowns]: c, which the caller sets. It has no radius. */
    int *radii;     /* [unknowns]: of D, as powers of two; likewise */
    acb_ptr root;   /* [unknowns]: holds the root if the test passes, and g(c) in any case */
    acb_ptr box, spare;
    long *shifts; /* [unknowns]: the power of two that scales each equation */
} krawczyk_test;

krawczyk_test *krawczyk_create(arena *a, const arb_library *arb, const proof_programs *p);

/* Afterwards bounds->step is b. If it is infinite, `root` means nothing. */
bool krawczyk_passes(krawczyk_test *k, ball_evaluator *values, ball_evaluator *jacobian);

/* After a test has passed: whether the mirror image of the root lies in D too. */
bool krawczyk_holds_image(const krawczyk_test *k, int bits);

#endif
