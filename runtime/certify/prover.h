/* Proves what can be proved of one point, at rising precision. A prover is for one thread. */
#ifndef RUNTIME_CERTIFY_PROVER_H
#define RUNTIME_CERTIFY_PROVER_H

#include "compiler/homotopy/instance.h"
#include "compiler/homotopy/proof_programs.h"
#include "runtime/certify/disc.h"
#include "runtime/kernels/certify/prove_arguments.h"

typedef struct prover prover;
struct arb_library;

/* With `printed`, a point is certified only if it is itself accurate. Otherwise it is merely where
 * the search for a root begins. */
prover *prover_create(arena *a, const struct arb_library *arb, const proof_programs *p,
                      bool printed);

/* The instance of the points that follow. `target` has `count` parameters. */
void prover_set_instance(prover *p, const instance *target, int count);

/* Balls that hold the values, for this instance, of instructions that no unknown reaches. */
void prover_fixed_values(prover *p, stored_ball *values, proof_program which,
                         const int *instructions, int count);

/* Whether the mirror image of each root of this instance is a root too, provided that no square
 * root or logarithm is taken of an unknown. */
bool prover_has_mirror(prover *p);

/* If the point is certified, `offsets` [unknowns] hold its root less the point, and `places` hold
 * the outputs of PROOF_PLACES at the root. Whether another point has that root is not asked. */
lockstep_certificate prover_run(prover *p, const double complex *point, disc *offsets,
                                disc *places);

#endif
