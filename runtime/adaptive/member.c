#include "runtime/adaptive/member.h"

#include <float.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum { GUARD_BITS = 64, ROUNDED_DIGITS = 15 };

static int larger(int a, int b) {
    return a > b ? a : b;
}

static int height_of(const mpq_t q) {
    return larger((int)mpz_sizeinbase(mpq_numref(q), 2), (int)mpz_sizeinbase(mpq_denref(q), 2));
}

int constants_height(const program *p) {
    int height = 0;
    for (const program_constant *c = p->constants; c < p->constants + p->constant_count; c++)
        height = larger(height, larger(height_of(c->exact->re), height_of(c->exact->im)));
    return height;
}

static bool looks_rounded(const mpq_t q) {
    size_t bits = mpz_sizeinbase(mpq_numref(q), 2);
    return bits >= 44 && bits <= 64 && mpz_sizeinbase(mpq_denref(q), 2) > 16;
}

bool constants_look_rounded(const program *p) {
    for (const program_constant *c = p->constants; c < p->constants + p->constant_count; c++)
        if (looks_rounded(c->exact->re) || looks_rounded(c->exact->im))
            return true;
    return false;
}

/* Sets q to the shortest decimal that rounds to x, and returns its digits. */
static int shortest_decimal(mpq_t q, double x) {
    mpq_set_d(q, x);
    if (x == 0)
        return 0;
    MPFR_DECL_INIT(value, DBL_MANT_DIG);
    MPFR_DECL_INIT(back, DBL_MANT_DIG);
    mpfr_set_d(value, x, MPFR_RNDN);
    for (int digits = DBL_DIG;; digits++) {
        char text[DBL_DECIMAL_DIG + 2];
        mpfr_exp_t exponent;
        mpfr_get_str(text, &exponent, 10, (size_t)digits, value, MPFR_RNDN);
        long shift = exponent - digits;
        mpz_set_str(mpq_numref(q), text, 10);
        mpz_ui_pow_ui(mpq_denref(q), 10, (unsigned long)labs(shift));
        if (shift > 0) {
            mpz_mul(mpq_numref(q), mpq_numref(q), mpq_denref(q));
            mpz_set_ui(mpq_denref(q), 1);
        }
        mpq_canonicalize(q);
        mpfr_set_q(back, q, MPFR_RNDN);
        if (digits < DBL_DECIMAL_DIG && !mpfr_equal_p(back, value))
            continue;
        while (text[digits - (x > 0)] == '0')
            digits--;
        return digits;
    }
}

static void release(void *object) {
    rational *r = object;
    mpq_clears(r->re, r->im, NULL);
}

static void read_decimals(arena *a, member *m, graph *g, node *nodes) {
    rational *r = NEW(a, rational, 1);
    mpq_inits(r->re, r->im, NULL);
    arena_defer(a, release, r);
    for (int k = 0; k < m->count; k++) {
        int digits = shortest_decimal(r->re, creal(m->values[k]));
        digits = larger(digits, shortest_decimal(r->im, cimag(m->values[k])));
        nodes[k] = graph_constant(g, r->re, r->im);
        m->rounded[k] = digits >= ROUNDED_DIGITS;
        m->any_rounded |= m->rounded[k];
        if (!m->rounded[k])
            m->exact_height = larger(m->exact_height, larger(height_of(r->re), height_of(r->im)));
    }
}

member *member_create(arena *a, const instance *target, int count) {
    member *m = NEW(a, member, 1);
    *m = (member){.count = count, .values = target->parameters, .rounded = NEW(a, bool, count)};
    for (int k = 0; k < count; k++)
        if (!isfinite(creal(m->values[k])) || !isfinite(cimag(m->values[k])))
            return m;
    m->finite = true;
    graph *g = graph_create(a);
    node *nodes = NEW(a, node, count);
    if (target->exact)
        graph_import(g, nodes, target->graph, target->exact, count, NULL);
    else
        read_decimals(a, m, g, nodes);
    m->exact = program_build(a, g, nodes, count);
    m->twofold = precise_vector(a, (size_t)count, 127);
    member_values(a, m, m->twofold, 127);
    m->height = constants_height(m->exact);
    if (target->exact)
        m->exact_height = m->height;
    return m;
}

void member_values(arena *a, const member *m, mpc_ptr values, mpfr_prec_t bits) {
    arena *scratch = arena_child(a);
    evaluate_precise(precise_create(scratch, m->exact, bits + GUARD_BITS), values, NULL, NULL,
                     NULL);
    arena_free(scratch);
}
