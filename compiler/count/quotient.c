/* Counts roots from a Groebner basis.
 *
 * The standard monomials, which no leading monomial divides, are a basis of the quotient ring.
 * There are as many of them as roots with multiplicity. In that ring, the minimal polynomial of a
 * random linear form L has one root L(x) for each distinct root x. It is a simple root just if x is
 * one, since L - L(x) vanishes in the local ring at x only if every coordinate does likewise. */
#include "compiler/count/quotient.h"

#include "compiler/count/groebner.h"
#include "compiler/count/univariate.h"

typedef struct quotient_ring {
    modular_ring *ring;
    const divisor_set *basis;
    int dimension, variable_count;
    monomial_id *standard;  /* [dimension], from 1 */
    monomial_id *variables; /* the standard ones, from the last; the rest are linear in these */
} quotient_ring;

/* The roots are finitely many just if some power of each variable is a leading monomial. */
static bool is_finite(modular_ring *r, const divisor_set *basis) {
    meter_charge(r->meter, WORK_EXPONENT * r->variables * basis->count);
    for (int v = 0; v < r->variables; v++) {
        bool bounded = false;
        for (int i = 0; i < basis->count && !bounded; i++) {
            monomial_id lead = basis->entries[i].lead;
            bounded = monomial_exponent(r, lead, v) == monomial_degree(r, lead);
        }
        if (!bounded)
            return false;
    }
    return true;
}

/* Each monomial is reached once, by multiplying in its variables in order. */
static void list_standard_monomials(quotient_ring *q) {
    modular_ring *r = q->ring;
    arena *a = r->meter->arena;
    if (divisor_of(r, q->basis, MONOMIAL_ONE))
        return;
    *APPEND(a, q->standard, q->dimension) = MONOMIAL_ONE;
    for (int i = 0; i < q->dimension; i++)
        for (int v = r->variables - 1; v >= 0; v--) {
            meter_charge(r->meter, r->lookup_work);
            monomial_id x = monomial_product(r, q->standard[i], 1 + v);
            if (!divisor_of(r, q->basis, x)) {
                *APPEND(a, q->standard, q->dimension) = x;
                if (i == 0)
                    *APPEND(a, q->variables, q->variable_count) = x;
            }
            if (monomial_exponent(r, q->standard[i], v))
                break;
        }
}

/* A linear function on the quotient ring is given by its values at the standard monomials. It is
 * zero on every pivot, which gives its values at the other columns, from the least upwards. */
static void extend_function(const macaulay_matrix *m, residue *values) {
    const prime_field *k = &m->ring->field;
    for (int j = m->column_count - 1; j >= 0; j--) {
        macaulay_row p = m->pivot_at[j];
        if (p.count)
            values[j] =
                field_neg(k, field_dot(k, p.coefficients + 1, values, p.columns + 1, p.count - 1));
    }
}

/* That of a random form L in the first `used` of the variables, by Wiedemann's method: for a random
 * linear function f, it is the shortest recurrence of f(1), f(L), f(L^2), ... */
static univariate minimal_polynomial(const quotient_ring *q, int used) {
    modular_ring *r = q->ring;
    int n = q->dimension;
    macaulay_matrix *m = macaulay_create(r);
    meter_require(r->meter, (int64_t)n * used <= MOST_MATRIX_ENTRIES);
    meter_charge(r->meter, r->lookup_work * n * used);
    int32_t *products = NEW(m->arena, int32_t, n * used);
    for (int i = 0; i < n; i++)
        macaulay_column(m, q->standard[i]);
    for (int i = 0; i < n * used; i++)
        products[i] =
            macaulay_column(m, monomial_product(r, q->standard[i / used], q->variables[i % used]));
    macaulay_close(m, q->basis);
    for (int i = 0; i < n * used; i++)
        products[i] = m->moved_to[products[i]];

    residue *form = NEW(m->arena, residue, used), *next = NEW(m->arena, residue, n);
    residue *values = NEW(m->arena, residue, m->column_count);
    for (int v = 0; v < used; v++)
        form[v] = field_random(&r->field, &r->random);
    for (int i = 0; i < n; i++)
        next[i] = field_random(&r->field, &r->random);
    recurrence_search *search = recurrence_create(r->meter, &r->field, n);
    while (!recurrence_extend(search, next[0])) {
        meter_charge(r->meter, WORK_DOT * (double)(m->entry_count + n * used) +
                                   WORK_PRODUCT * (m->column_count + m->pivot_count));
        for (int i = 0; i < n; i++)
            values[m->moved_to[i]] = next[i];
        extend_function(m, values);
        for (int i = 0; i < n; i++)
            next[i] = field_dot(&r->field, form, values, products + i * used, used);
    }
    arena_free(m->arena);
    return recurrence_polynomial(search);
}

root_count quotient_count(modular_ring *r, divisor_set *basis) {
    if (!is_finite(r, basis))
        return (root_count){.kind = COUNT_INFINITE};
    quotient_ring q = {.ring = r, .basis = basis};
    list_standard_monomials(&q);
    root_count count = {COUNT_FINITE, q.dimension, q.dimension, q.dimension, 0};
    if (q.dimension <= 1)
        return count;
    groebner_reduce(r, basis);
    /* A form in the last few variables is far cheaper to multiply by. It is as good as any if its
     * powers span the quotient ring. */
    univariate f = minimal_polynomial(&q, 1);
    for (int used = 1; f.degree < q.dimension && used < q.variable_count;) {
        used = used == 1 ? 2 : q.variable_count;
        f = minimal_polynomial(&q, used);
    }
    /* Each of these has the roots of the one before, with their multiplicities less by 1. */
    univariate once = univariate_repeated_part(r->meter, &r->field, f);
    univariate twice = univariate_repeated_part(r->meter, &r->field, once);
    count.distinct = f.degree - once.degree;
    count.simple = count.distinct - (once.degree - twice.degree);
    return count;
}
