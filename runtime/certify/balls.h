/* Runs a program over complex balls. Each output holds the exact value at every point of the
 * inputs. */
#ifndef RUNTIME_CERTIFY_BALLS_H
#define RUNTIME_CERTIFY_BALLS_H

#include "runtime/certify/arb_library.h"

#include "compiler/codegen/program.h"
#include "runtime/certify/disc.h"
#include "runtime/kernels/certify/prove_arguments.h"

/* One program at one precision, for one thread. Every instruction keeps its own result, so that
 * what no unknown reaches is worked out once for each instance. */
typedef struct ball_evaluator {
    const arb_library *arb;
    const program *program;
    int bits;
    acb_ptr results;
    bool *moves;               /* [instructions]: an unknown reaches it */
    acb_srcptr *places;        /* [instructions]: among the results or the inputs */
    acb_srcptr *outputs;       /* valid until the next run */
    bool fixed_on_cut, on_cut; /* a root or logarithm may have been taken on the negative axis */
} ball_evaluator;

ball_evaluator *balls_create(arena *a, const arb_library *arb, const program *p, int bits);

/* Takes an instance's parameters, which must last until the next one. */
void balls_fix(ball_evaluator *e, acb_srcptr parameters);
void balls_run(ball_evaluator *e, acb_srcptr unknowns);

/* A disc that holds the ball. */
disc disc_of_ball(const arb_library *arb, acb_srcptr z);

/* The same for the kernels' arithmetic. `spare` is overwritten. */
stored_ball stored_of_ball(const arb_library *arb, acb_srcptr z, acb_ptr spare, int bits);

#endif
