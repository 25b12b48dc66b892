/* What is known of the expressions that hold no unknown: whether each is defined, whether it is
 * zero or another simple fraction, and how finely it is tuned.
 *
 * No algorithm is known that decides whether such an expression is zero. So one is taken to equal a
 * fraction if it does within its error bound, at an accuracy beyond any that the trackers use, and
 * at several times the bits of every number in it. */
#ifndef COMPILER_CODEGEN_CONSTANT_TABLE_H
#define COMPILER_CODEGEN_CONSTANT_TABLE_H

#include "compiler/codegen/evaluate.h"

typedef struct simple_fraction {
    long numerator, denominator;
} simple_fraction;

typedef struct constant_facts {
    bool undefined;         /* it divides by zero, or takes its logarithm */
    bool is_fraction;       /* as sin(pi) and sqrt(2)^2 are */
    simple_fraction re, im; /* if it is */
    /* The most bits by which a value that is worked out on the way is far from 1 in size, or close
     * to a simple fraction. This stands in for the height that a rational number has. */
    int height;
    int lost_bits; /* to cancellation */
} constant_facts;

/* Values for the parameters: the outputs of a program, which needs so many more bits than they. */
typedef struct constant_inputs {
    const program *values;
    int guard_bits, height;
} constant_inputs;

typedef struct constant_table constant_table;

/* The graph may go on growing. `parameters` is NULL if no node that is examined holds one. */
constant_table *constant_table_create(arena *a, const graph *g, const constant_inputs *parameters);

/* Examines a node, whose operands have been examined unless they are leaves. A node that holds an
 * unknown is zero or undefined only if its operands make it so. */
constant_facts constant_examine(constant_table *t, node n);

/* Examines the roots and all that they need, and returns the facts of each root. */
constant_facts *constant_examine_all(arena *a, constant_table *t, const node *roots, int count);

/* The value of a node that has been examined, or NaN if it is undefined. */
double complex constant_value(constant_table *t, node n);

/* The fraction that the facts give, as a node of `g`. */
node constant_fraction(graph *g, const constant_facts *facts);

/* The work since the last call, in units of about one short multiplication. */
long constant_table_take_work(constant_table *t);

#endif
