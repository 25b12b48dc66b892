#include "runtime/certify/krawczyk.h"

#include <sys/param.h>

/* Exponents are kept within this, so that their sums cannot overflow. */
enum { MOST_EXPONENT = 1 << 28 };

krawczyk_test *krawczyk_create(arena *a, const arb_library *arb, const proof_programs *p) {
    const int n = p->family->unknowns;
    const krawczyk_test k = {arb,
                             p,
                             contraction_create(a, arb, p),
                             arb_vector(a, arb, n),
                             NEW(a, int, n),
                             arb_vector(a, arb, n),
                             arb_vector(a, arb, n),
                             arb_vector(a, arb, 1),
                             NEW(a, long, n)};
    return COPY(a, &k, 1);
}

static void widen(const arb_library *arb, acb_ptr z, long exponent) {
    arb->arb_add_error_2exp_si(acb_realref(z), exponent);
    arb->arb_add_error_2exp_si(acb_imagref(z), exponent);
}

static long exponent_of(const arb_library *arb, acb_srcptr z) {
    const long re = arb->arf_abs_bound_lt_2exp_si(arb_midref(acb_realref(z)));
    const long im = arb->arf_abs_bound_lt_2exp_si(arb_midref(acb_imagref(z)));
    return MAX(MIN(MAX(re, im), MOST_EXPONENT), -MOST_EXPONENT);
}

/* Takes the radii as units, and brings each row's largest entry to about 1. It rounds nothing. */
static void scale(const krawczyk_test *k, const acb_srcptr *values, const acb_srcptr *entries) {
    const proof_programs *p = k->programs;
    const int n = p->family->unknowns;
    for (int i = 0; i < n; i++)
        k->shifts[i] = -MOST_EXPONENT;
    for (int e = 0; e < p->entry_count; e++) {
        const jacobian_entry at = p->entries[e];
        const long exponent = exponent_of(k->arb, entries[e]) + k->radii[at.column];
        k->shifts[at.row] = MAX(k->shifts[at.row], exponent);
    }
    for (int e = 0; e < p->entry_count; e++)
        k->arb->acb_mul_2exp_si(k->bounds->entries + e, entries[e],
                                k->radii[p->entries[e].column] - k->shifts[p->entries[e].row]);
    for (int i = 0; i < n; i++)
        k->arb->acb_mul_2exp_si(k->bounds->values + i, values[i], -k->shifts[i]);
}

bool krawczyk_passes(krawczyk_test *k, ball_evaluator *values, ball_evaluator *jacobian) {
    const arb_library *arb = k->arb;
    const int n = k->programs->family->unknowns;
    contraction *c = k->bounds;
    for (int i = 0; i < n; i++) {
        arb->acb_set(k->box + i, k->centre + i);
        widen(arb, k->box + i, k->radii[i]);
    }
    balls_run(values, k->centre);
    balls_run(jacobian, k->box);
    scale(k, values->outputs, jacobian->outputs);
    contraction_bound(c, values->bits);
    if (isinf(c->step))
        return false;

    /* With b at most 1/4 and t at most 1/2, the root is within 2 b t of g(c). */
    const bool passes = c->step <= 0.25 && c->factor <= 0.5;
    const int rest = passes ? ilogb(c->step * c->factor + UNDERFLOW_LOSS) + 3 : 0;
    bool exact = true;
    for (int i = 0; i < n; i++)
        exact = exact && arb->acb_is_zero(values->outputs[i]);
    for (int i = 0; i < n; i++) {
        arb->acb_set(k->root + i, k->centre + i);
        if (exact)
            continue;
        arb->acb_mul_2exp_si(k->spare, c->steps + i, k->radii[i]);
        arb->acb_sub(k->root + i, k->root + i, k->spare, values->bits);
        if (passes)
            widen(arb, k->root + i, k->radii[i] + rest);
    }
    return passes;
}

bool krawczyk_holds_image(const krawczyk_test *k, int bits) {
    const arb_library *arb = k->arb;
    for (int i = 0; i < k->programs->family->unknowns; i++) {
        arb->acb_conj(k->spare, k->root + k->programs->twins[i]);
        arb->acb_sub(k->spare, k->spare, k->centre + i, bits);
        arb->acb_mul_2exp_si(k->spare, k->spare, -k->radii[i]);
        if (!(disc_reach(disc_of_ball(arb, k->spare)) <= 1))
            return false;
    }
    return true;
}
