/* Polynomials modulo a prime. Each monomial is stored once, and known by its number.
 *
 * Monomials are ordered by degree, and then reverse lexicographically (grevlex): of two with one
 * degree, the greater has less of the last variable in which they differ. */
#ifndef COMPILER_COUNT_RING_H
#define COMPILER_COUNT_RING_H

#include "compiler/count/field.h"
#include "compiler/count/meter.h"

typedef int32_t monomial_id;
enum { MONOMIAL_ONE }; /* and variable v is monomial 1 + v */

typedef struct monomial_record {
    uint64_t hash; /* linear in the exponents, so that of a product is the sum */
    uint64_t mask; /* a divisor's bits are among these */
    int32_t degree;
    int32_t mark; /* for whichever pass is running, which leaves it zero */
} monomial_record;

typedef struct modular_polynomial {
    int count;
    monomial_id *monomials;
    residue *coefficients; /* none is zero */
} modular_polynomial;

typedef struct modular_ring {
    work_meter *meter;
    prime_field field;
    random_state random;
    int variables, words;
    double lookup_work; /* for callers to charge, for each product, quotient or multiple */
    int64_t stored_terms;

    int count, capacity;
    arena *tables;
    monomial_record *records;
    uint64_t *exponents; /* [capacity][words], four to a word, from the last variable down */
    monomial_id *slots;  /* [2 capacity], open addressing; each holds a number plus 1 */
    uint64_t *weights;   /* [variables], of the hash */
} modular_ring;

modular_ring *ring_create(work_meter *w, prime_field k, int variables);

/* Room for a polynomial that lasts as long as the ring. */
modular_polynomial ring_polynomial(modular_ring *r, int count);

monomial_id monomial_product(modular_ring *r, monomial_id x, monomial_id y);
monomial_id monomial_quotient(modular_ring *r, monomial_id x, monomial_id divisor);
monomial_id monomial_lcm(modular_ring *r, monomial_id x, monomial_id y);
int monomial_exponent(const modular_ring *r, monomial_id x, int variable);

/* Into descending order. */
void monomials_sort(modular_ring *r, monomial_id *list, int count);

/* The top bit of each exponent is kept clear, to catch the borrow of a subtraction. */
static const uint64_t EXPONENT_GUARDS = 0x8000800080008000U;

static inline const uint64_t *monomial_words(const modular_ring *r, monomial_id x) {
    return r->exponents + (size_t)x * (size_t)r->words;
}

static inline int monomial_degree(const modular_ring *r, monomial_id x) {
    return r->records[x].degree;
}

static inline bool monomial_divides(const modular_ring *r, monomial_id divisor, monomial_id x) {
    if (r->records[divisor].mask & ~r->records[x].mask)
        return false;
    const uint64_t *small = monomial_words(r, divisor), *large = monomial_words(r, x);
    for (int i = 0; i < r->words; i++)
        if ((large[i] - small[i]) & EXPONENT_GUARDS)
            return false;
    return true;
}

#endif
