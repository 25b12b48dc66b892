/* Macaulay matrices: each row is a monomial times a polynomial, and each column a monomial.
 *
 * Eliminating in one divides many polynomials by a basis at once, which is the idea of Faugere's
 * F4. A matrix is filled, then closed, and then reduced. Only one is being filled at a time. */
#ifndef COMPILER_COUNT_MACAULAY_H
#define COMPILER_COUNT_MACAULAY_H

#include "compiler/count/ring.h"

/* Monic polynomials with their terms in descending order. No leading monomial divides another. */
typedef struct divisor_set {
    int count;
    struct divisor_entry {
        uint64_t mask; /* of the leading monomial */
        monomial_id lead;
        int number; /* the owner's name for it */
        modular_polynomial polynomial;
    } * entries;
} divisor_set;

/* A member whose leading monomial divides x, or NULL. */
const modular_polynomial *divisor_of(modular_ring *r, const divisor_set *divisors, monomial_id x);

typedef struct macaulay_row {
    int count;
    int32_t *columns;
    const residue *coefficients;
} macaulay_row;

typedef struct macaulay_matrix {
    arena *arena; /* its own, for the caller to free */
    modular_ring *ring;
    int column_count, pivot_count, row_count;
    int64_t entry_count;
    monomial_id *monomials; /* of the columns; descending, once it is closed */
    macaulay_row *pivots;   /* monic, with distinct first columns */
    macaulay_row *rows;     /* to be reduced */
    macaulay_row *pivot_at; /* [columns], once it is closed; empty where a column has none */
    int32_t *moved_to;      /* [columns]: where closing put each column */
    residue_sum *sums;      /* [columns]: the row being reduced, and otherwise zero */
    int32_t *kept_columns;  /* [columns], with the next: what is left of that row */
    residue *kept_values;
} macaulay_matrix;

macaulay_matrix *macaulay_create(modular_ring *r);
int32_t macaulay_column(macaulay_matrix *m, monomial_id x);
void macaulay_add_row(macaulay_matrix *m, monomial_id factor, const modular_polynomial *f);

/* Adds the multiple of a monic f that leads with `lead`, which no pivot may lead with yet. */
void macaulay_add_pivot(macaulay_matrix *m, monomial_id lead, const modular_polynomial *f);

/* Gives a pivot to every column that a divisor divides, the new columns of those pivots included,
 * and sorts the columns. */
void macaulay_close(macaulay_matrix *m, const divisor_set *divisors);

/* What the rows add to the span of the pivots, in reduced echelon form, with descending leading
 * monomials. The list is in the matrix's arena, and the polynomials in the ring's. */
modular_polynomial *macaulay_eliminate(macaulay_matrix *m, int *count);

/* A pivot, with every term but its first reduced by the others. */
modular_polynomial macaulay_reduced_pivot(macaulay_matrix *m, int pivot);

#endif
