/* Stochastic arithmetic (Vignes's CESTAC method), and sparse vectors of such numbers.
 *
 * Every number is computed twice. Its second copy, the shadow, starts from data that are moved by
 * more than their errors, and is rounded coarsely and at random. The difference between the copies
 * is called the noise. The digits in which they agree are right, and a number that is no larger
 * than its noise is zero to within the errors. That test needs no scale, so units cannot sway it.
 */
#ifndef RUNTIME_NUMERIC_STOCHASTIC_H
#define RUNTIME_NUMERIC_STOCHASTIC_H

#include "compiler/codegen/evaluate.h"
#include "support/random.h"

enum { STOCHASTIC_VALUE, STOCHASTIC_SHADOW, STOCHASTIC_COPIES };
/* The shadow's rounding spoils so many of the last bits. */
enum { STOCHASTIC_SPOILT_BITS = 30 };

/* Its digits belong to an arena, so the precision must not be changed. */
typedef struct stochastic {
    mpc_t copy[STOCHASTIC_COPIES];
    struct stochastic *next_unused;
} stochastic;

/* Makes the numbers of one precision, for one thread. */
typedef struct stochastic_pool {
    arena *arena;
    int bits;
    double work, most_work; /* in multiplications of short numbers */
    double multiplication_work;
    random_state random;
    stochastic *one, *spare, *unused;
} stochastic_pool;

/* The precision is at least `bits`, after those that the shadow's rounding spoils. */
stochastic_pool *stochastic_pool_create(arena *a, int bits, double most_work, uint64_t seed);

/* Long computations ask this as they go, and are abandoned. */
static inline bool stochastic_pool_spent(const stochastic_pool *p) {
    return p->work > p->most_work;
}

stochastic *stochastic_zero(stochastic_pool *p);
stochastic *stochastic_power_of_two(stochastic_pool *p, long exponent);
void stochastic_release(stochastic_pool *p, stochastic *z);
void stochastic_clear(stochastic *z);
/* Records that both copies have just been rounded. */
void stochastic_rounded(stochastic_pool *p, stochastic *z);
/* sum += sign x y, where `sum` is neither factor. */
void stochastic_add_product(stochastic_pool *p, stochastic *sum, int sign, const stochastic *x,
                            const stochastic *y);
/* A new number that is a function of x, and of y if it takes two arguments. */
stochastic *stochastic_function(stochastic_pool *p, operation op, const stochastic *x,
                                const stochastic *y);
/* About log2 of the modulus of the value, and of the noise; -infinity for zero. */
double stochastic_log2(const stochastic *z);
double stochastic_log2_noise(stochastic_pool *p, const stochastic *z);

/* ---- Sparse vectors ---- */

typedef struct sparse_entry {
    uint64_t key;
    stochastic *number;
} sparse_entry;

/* The keys ascend. It owns its numbers, and all zeros make an empty one. */
typedef struct sparse_vector {
    int count, capacity;
    sparse_entry *entries;
} sparse_vector;

/* Adds a zero under a key that is above all the others, and returns it. */
stochastic *sparse_append(stochastic_pool *p, sparse_vector *v, uint64_t key);
void sparse_clear(stochastic_pool *p, sparse_vector *v);
/* The number of entries whose keys are below this one. */
int sparse_count_below(const sparse_vector *v, uint64_t key);
/* NULL if there is no such entry. */
stochastic *sparse_find(const sparse_vector *v, uint64_t key);
/* sum += sign factor v, with `shift` added to the keys of v. If keys are packed exponents, that
 * multiplies a polynomial by a term. */
void sparse_add_multiple(stochastic_pool *p, sparse_vector *sum, int sign, const stochastic *factor,
                         const sparse_vector *v, uint64_t shift);

#endif
