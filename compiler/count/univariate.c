/* The algorithms of Euclid, and of Berlekamp and Massey. Only roots matter here, so polynomials are
 * scaled freely, which saves every inverse. */
#include "compiler/count/univariate.h"

static residue sum_of_products(const prime_field *k, residue a, residue x, residue b, residue y) {
    return field_reduce(k, (residue_sum)a * x + (residue_sum)b * y);
}

/* Cancels the leading term of f by a multiple of g. */
static void cancel_leading_term(const prime_field *k, univariate *f, univariate g) {
    residue *c = f->coefficients, scale = g.coefficients[g.degree];
    residue factor = field_neg(k, c[f->degree]);
    int shift = f->degree - g.degree;
    for (int i = 0; i < shift; i++)
        c[i] = field_mul(k, scale, c[i]);
    for (int i = 0; i <= g.degree; i++)
        c[shift + i] = sum_of_products(k, scale, c[shift + i], factor, g.coefficients[i]);
    while (f->degree >= 0 && !c[f->degree])
        f->degree--;
}

univariate univariate_repeated_part(work_meter *w, const prime_field *k, univariate f) {
    f.coefficients = COPY(w->arena, f.coefficients, f.degree + 1);
    univariate g = {f.degree - 1, NEW(w->arena, residue, f.degree)};
    residue exponent = 0;
    for (int i = 0; i < f.degree; i++) {
        exponent = field_add(k, exponent, k->one);
        g.coefficients[i] = field_mul(k, exponent, f.coefficients[i + 1]);
    }
    while (g.degree >= 0) {
        while (f.degree >= g.degree) {
            meter_charge(w, WORK_PAIR * (f.degree + 1));
            cancel_leading_term(k, &f, g);
        }
        univariate remainder = f;
        f = g;
        g = remainder;
    }
    return f;
}

/* The sum of current[i] terms[j - i] is zero for every j from `order` to the last. */
struct recurrence_search {
    work_meter *meter;
    const prime_field *field;
    int most, count, order;
    residue *terms, *current, *spare;
    /* The recurrence before the order last rose, how many terms ago that was, and its error. */
    residue *earlier;
    int age;
    residue earlier_error;
};

recurrence_search *recurrence_create(work_meter *w, const prime_field *k, int most) {
    recurrence_search *s = NEW(w->arena, recurrence_search, 1);
    *s = (recurrence_search){.meter = w,
                             .field = k,
                             .most = most,
                             .terms = NEW(w->arena, residue, 2 * most),
                             .current = NEW(w->arena, residue, most + 1),
                             .spare = NEW(w->arena, residue, most + 1),
                             .earlier = NEW(w->arena, residue, most + 1),
                             .age = 1,
                             .earlier_error = k->one};
    s->current[0] = s->earlier[0] = k->one;
    return s;
}

/* With random first terms, the order rises by 1 at every other term until it is the true one. So a
 * term that could have raised it, and did not, ends the search. */
bool recurrence_extend(recurrence_search *s, residue next) {
    const prime_field *k = s->field;
    int last = s->count++;
    s->terms[last] = next;
    meter_charge(s->meter, (WORK_SCATTER + WORK_PAIR) * (s->order + 1));
    residue_sum sum = 0;
    for (int i = 0; i <= s->order; i++)
        sum = field_fold(k->prime, sum + (residue_sum)s->current[i] * s->terms[last - i]);
    residue error = field_reduce(k, sum), factor = field_neg(k, error);
    bool rises = 2 * s->order <= last;
    if (rises && !error)
        return true;
    int order = rises ? last + 1 - s->order : s->order;
    residue *corrected = s->spare;
    for (int i = 0; i <= order; i++)
        corrected[i] = sum_of_products(k, s->earlier_error, s->current[i], factor,
                                       i < s->age ? 0 : s->earlier[i - s->age]);
    s->spare = rises ? s->earlier : s->current;
    if (rises) {
        s->earlier = s->current;
        s->earlier_error = error;
        s->age = 0;
    }
    s->current = corrected;
    s->order = order;
    s->age++;
    return s->count == 2 * s->most;
}

univariate recurrence_polynomial(const recurrence_search *s) {
    univariate f = {s->order, NEW(s->meter->arena, residue, s->order + 1)};
    for (int i = 0; i <= s->order; i++)
        f.coefficients[i] = s->current[s->order - i];
    return f;
}
