/* The expression graph: every distinct subexpression once, over exact complex rationals.
 *
 * A node's operands always have smaller numbers than the node, so passes are plain loops and no
 * input can exhaust the stack. Constructors fold constants and move signs outwards. */
#ifndef COMPILER_ALGEBRA_GRAPH_H
#define COMPILER_ALGEBRA_GRAPH_H

#include "compiler/algebra/fingerprint.h"
#include "support/arena.h"

#include <complex.h>
#include <gmp.h>

typedef int32_t node;
enum { NODE_NONE = -1, NODE_ZERO, NODE_ONE };
enum { GRAPH_MAX_NODES = 1 << 22, GRAPH_MAX_DEGREE = 10000 };

typedef enum operation {
    OP_CONSTANT,
    OP_INPUT,
    OP_PI,
    OP_ADD,
    OP_SUB,
    OP_MUL,
    OP_MAX,  /* of the real parts */
    OP_CHOP, /* a, or 0 if a is no more than the rounding error of terms of size b */
    OP_NEG,
    OP_INV,
    OP_EXP,
    OP_LOG,
    OP_SIN,
    OP_COS,
    OP_SQRT,
    OP_CONJ,
    OP_REAL,
    OP_IMAG,
    OP_ABS,
    OP_SIZE, /* |re| + |im| */
    /* Only in programs. */
    OP_ADD_PRODUCT, /* c + a b */
    OP_SUB_PRODUCT, /* c - a b */
    OP_OUTPUT
} operation;

/* Where an input comes from. Task values and the path variable are in the real bank. */
typedef enum bank { BANK_UNKNOWN, BANK_PARAMETER, BANK_REAL, BANK_COUNT } bank;
#define USES(bank) (1U << (bank))

typedef struct rational {
    mpq_t re, im;
} rational;

typedef struct vertex {
    uint8_t op;   /* an operation */
    uint8_t uses; /* USES() of every bank that it depends on */
    bool real;    /* real whatever the inputs */
    uint8_t bank; /* of an input */
    node a, b;    /* operands, or NODE_NONE */
    int index;    /* of an input in its bank, or of a constant in the graph's constants */
    fingerprint fingerprint;
} vertex;

typedef struct graph {
    arena *arena;
    vertex *nodes;
    int count;
    rational **constants;
    int constant_count;
    node *table; /* open addressing, for finding a node that exists */
    size_t table_size;
    rational work[2];
} graph;

graph *graph_create(arena *a);

node graph_constant(graph *g, const mpq_t re, const mpq_t im); /* im may be NULL */
node graph_integer(graph *g, long value);
node graph_fraction(graph *g, long numerator, unsigned long denominator);
node graph_double(graph *g, double complex value); /* exactly; it must be finite */
node graph_input(graph *g, bank from, int index);

node graph_add(graph *g, node a, node b);
node graph_sub(graph *g, node a, node b);
node graph_mul(graph *g, node a, node b);
/* Zero times `a`, as a product that keeps `a` in reach. Importing it gives NODE_ZERO. */
node graph_zero_times(graph *g, node a);
node graph_neg(graph *g, node a);
node graph_inv(graph *g, node a); /* fails on the constant 0 */
node graph_div(graph *g, node a, node b);
node graph_power(graph *g, node a, long exponent);
/* Any operation from OP_PI to OP_SIZE, with NODE_NONE for the operands that it lacks. */
node graph_apply(graph *g, operation op, node a, node b);

/* The value of an OP_CONSTANT node, or NULL for any other. */
const rational *graph_rational(const graph *g, node n);

/* The bits in the longest of its numerators and denominators. */
int rational_height(const rational *q);

/* The fingerprint of an operation above OP_PI, from those of its operands. */
fingerprint graph_fingerprint(operation op, fingerprint a, fingerprint b);

/* Equality as rational functions, decided by fingerprint. */
bool graph_is_zero(const graph *g, node n);
bool graph_equal(const graph *g, node a, node b);

/* The nodes that `roots` depend on, themselves included, ascending. NODE_NONE roots are skipped. */
node *graph_reach(arena *a, const graph *g, const node *roots, int count, int *reached);

/* Rebuilds `roots` of `from` in `to`, which may be the same graph. Input i of bank k becomes the
 * node inputs[k][i] of `to`. Where `inputs` or inputs[k] is NULL, it stays the same input. */
void graph_import(graph *to, node *results, const graph *from, const node *roots, int count,
                  const node *const inputs[BANK_COUNT]);

#endif
