/* Makes nodes while watching the limits: the size of numbers, the degree and the graph's size. */
#include "compiler/codegen/evaluate.h"
#include "compiler/front/lowering.h"

#include <locale.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_BITS = LOWER_MAX_DIGITS * 10 / 3, SPARE_NODES = 64 };

static bool finite_complex(double complex z) {
    return isfinite(creal(z)) && isfinite(cimag(z));
}

/* ---- What is known of each node ---- */

static double complex rough_value(operation op, double complex a, double complex b) {
    switch (op) {
    case OP_PI: return M_PI;
    case OP_ADD: return a + b;
    case OP_SUB: return a - b;
    case OP_MUL: return a * b;
    case OP_NEG: return -a;
    case OP_INV: return 1 / a;
    case OP_EXP: return cexp(a);
    case OP_LOG: return clog(a);
    case OP_SIN: return csin(a);
    case OP_COS: return ccos(a);
    case OP_SQRT: return csqrt(a);
    case OP_CONJ: return conj(a);
    case OP_REAL: return creal(a);
    case OP_IMAG: return cimag(a);
    default: return cabs(a);
    }
}

static _Noreturn void too_many_digits(lowering *l, const syntax *at) {
    lower_fail(l, at, "this number needs more than the limit of %d digits", LOWER_MAX_DIGITS);
}

/* The steps that arithmetic on a constant counts for. It grows with the square of the length. */
static long cost(const lowering *l, node n) {
    const rational *x = n == NODE_NONE ? NULL : graph_rational(l->graph, n);
    if (!x)
        return 0;
    long limbs = (long)(mpz_size(mpq_numref(x->re)) + mpz_size(mpq_denref(x->re)) +
                        mpz_size(mpq_numref(x->im)) + mpz_size(mpq_denref(x->im)));
    enum { LIMBS_PER_STEP = 4, LIMB_PRODUCTS_PER_STEP = 256 };
    return limbs / LIMBS_PER_STEP + limbs * limbs / LIMB_PRODUCTS_PER_STEP;
}

static double checked_part(lowering *l, const syntax *at, const mpq_t x) {
    if (mpz_sizeinbase(mpq_numref(x), 2) > MAX_BITS || mpz_sizeinbase(mpq_denref(x), 2) > MAX_BITS)
        too_many_digits(l, at);
    return mpq_get_d(x);
}

static bool barred_from_equations(const vertex *v, const node_info *f) {
    if (v->uses == 0)
        return !finite_complex(f->value);
    if (v->op == OP_INPUT)
        return v->bank == BANK_REAL;
    if (v->op == OP_EXP || v->op == OP_SIN || v->op == OP_COS)
        return v->uses & USES(BANK_UNKNOWN);
    return v->op > OP_INV;
}

/* Whether it is a number that is not written as a rational one, and is within range. */
static bool is_irrational(const lowering *l, node n, const node_info *f) {
    return !l->graph->nodes[n].uses && !graph_rational(l->graph, n) && f->forbidden == NODE_NONE;
}

static node_info node_info_of(lowering *l, const syntax *at, node n) {
    const vertex *v = &l->graph->nodes[n];
    const node_info none = {.forbidden = NODE_NONE, .angle = NODE_NONE};
    const node_info *a = v->a == NODE_NONE ? &none : &l->node_info[v->a];
    const node_info *b = v->b == NODE_NONE ? &none : &l->node_info[v->b];
    node_info f = {.conjugate = NODE_NONE, .origin = at};
    const rational *exact = graph_rational(l->graph, n);
    if (exact)
        f.value = __builtin_complex(checked_part(l, at, exact->re), checked_part(l, at, exact->im));
    else if (v->uses == 0)
        f.value = rough_value(v->op, a->value, b->value);

    if (v->op == OP_INPUT)
        f.degree = v->bank == BANK_UNKNOWN;
    else if (v->op == OP_MUL)
        f.degree = a->degree + b->degree;
    else
        f.degree = a->degree > b->degree ? a->degree : b->degree;
    if (f.degree > GRAPH_MAX_DEGREE)
        lower_fail(l, at, "the degree here is above the limit of %d", GRAPH_MAX_DEGREE);

    f.has_poles = a->has_poles || b->has_poles || (v->op == OP_INV && v->uses & USES(BANK_UNKNOWN));
    f.angle = a->angle != NODE_NONE ? a->angle : b->angle;
    f.forbidden = a->forbidden != NODE_NONE ? a->forbidden : b->forbidden;
    if (f.forbidden == NODE_NONE && barred_from_equations(v, &f))
        f.forbidden = n;
    if (is_irrational(l, n, &f)) {
        constant_examine(l->constants, n);
        lower_spend(l, at, constant_table_take_work(l->constants));
    }
    return f;
}

node lower_checked(lowering *l, const syntax *at, node n) {
    if (l->graph->count > GRAPH_MAX_NODES - SPARE_NODES)
        lower_fail(l, at, "the system needs more than the limit of %d operations", GRAPH_MAX_NODES);
    while (l->node_info_count < l->graph->count) {
        node_info f = node_info_of(l, at, l->node_info_count);
        *APPEND(l->arena, l->node_info, l->node_info_count) = f;
    }
    return n;
}

/* ---- Numbers ---- */

double lower_read_double(const char *text, const char **end) {
    locale_t plain = newlocale(LC_ALL_MASK, "C", NULL); /* built in, so it cannot fail */
    char *rest;
    double value = strtod_l(text, &rest, plain);
    freelocale(plain);
    *end = rest;
    return value;
}

node lower_number(lowering *l, const syntax *at, const char *digits) {
    size_t length = strspn(digits, "0123456789."), count = 0;
    if (length > LOWER_MAX_DIGITS + 1)
        too_many_digits(l, at);
    char whole[LOWER_MAX_DIGITS + 2];
    for (size_t i = 0; i < length; i++)
        if (digits[i] != '.')
            whole[count++] = digits[i];
    whole[count] = 0;
    const char *point = memchr(digits, '.', length), *rest = digits + length;
    long exponent = strtol(rest + strspn(rest, "eE*^"), NULL, 10);
    if (exponent > LOWER_MAX_DIGITS || exponent < -LOWER_MAX_DIGITS)
        too_many_digits(l, at);
    exponent -= point ? rest - point - 1 : 0;

    mpq_ptr value = l->work->re;
    mpz_set_str(mpq_numref(value), whole, 10);
    mpz_ui_pow_ui(mpq_denref(value), 10, (unsigned long)labs(exponent));
    if (exponent > 0) {
        mpz_mul(mpq_numref(value), mpq_numref(value), mpq_denref(value));
        mpz_set_ui(mpq_denref(value), 1);
    }
    mpq_canonicalize(value);
    node n = lower_checked(l, at, graph_constant(l->graph, value, NULL));
    lower_spend(l, at, cost(l, n));
    return n;
}

double complex lower_constant(lowering *l, const syntax *s) {
    node n = lower_unfreed(l, s, lower_scalar(l, s));
    if (l->graph->nodes[n].uses)
        lower_fail(l, s,
                   "this must be a number, and cannot depend on unknowns, parameters or a task");
    if (l->node_info[n].forbidden != NODE_NONE)
        lower_fail(l, s, "this number is too large for double precision");
    const rational *exact = graph_rational(l->graph, n);
    if (!exact)
        return l->node_info[n].value;
    MPFR_DECL_INIT(part, 53);
    mpfr_set_q(part, exact->re, MPFR_RNDN);
    double re = mpfr_get_d(part, MPFR_RNDN);
    mpfr_set_q(part, exact->im, MPFR_RNDN);
    return __builtin_complex(re, mpfr_get_d(part, MPFR_RNDN));
}

/* ---- Operations ---- */

/* The root of a rational square, or NODE_NONE. */
static node exact_root(lowering *l, node a) {
    const rational *x = graph_rational(l->graph, a);
    if (!x || mpq_sgn(x->im))
        return NODE_NONE;
    mpq_ptr root = l->work->re, zero = l->work->im;
    mpq_abs(root, x->re);
    if (!mpz_root(mpq_numref(root), mpq_numref(root), 2) ||
        !mpz_root(mpq_denref(root), mpq_denref(root), 2))
        return NODE_NONE;
    mpq_set_ui(zero, 0, 1);
    return mpq_sgn(x->re) < 0 ? graph_constant(l->graph, zero, root)
                              : graph_constant(l->graph, root, NULL);
}

static node simplified(lowering *l, operation op, node a) {
    const vertex *v = &l->graph->nodes[a];
    const rational *x = graph_rational(l->graph, a);
    if (op == OP_INV && v->op == OP_INV && !lower_uses(l, a, BANK_UNKNOWN))
        return v->a;
    if (op == OP_ABS && x && mpq_sgn(x->im) == 0)
        return mpq_sgn(x->re) < 0 ? graph_neg(l->graph, a) : a;
    return op == OP_SQRT ? exact_root(l, a) : NODE_NONE;
}

/* A term that vanishes still has its poles, as it would if its coefficient were a parameter. */
static node keeping_poles(lowering *l, node result, node a, node b) {
    const node term = a == NODE_ZERO ? b : a;
    return result == NODE_ZERO && term != NODE_NONE && l->node_info[term].has_poles
               ? graph_zero_times(l->graph, term)
               : result;
}

node lower_apply(lowering *l, const syntax *at, operation op, node a, node b) {
    if (op > OP_INV && op != OP_EXP && op != OP_SIN && op != OP_COS && a != NODE_NONE)
        a = lower_unfreed(l, at, a);
    bool folds = b == NODE_NONE || (graph_rational(l->graph, a) && graph_rational(l->graph, b));
    long steps = cost(l, a) + cost(l, b);
    lower_spend(l, at, 1 + (folds ? steps : steps / 16));
    if ((op == OP_INV || op == OP_LOG) && graph_is_zero(l->graph, a))
        lower_fail(l, at, op == OP_INV ? "division by zero" : "the logarithm of zero");
    node n = a == NODE_NONE ? NODE_NONE : simplified(l, op, a);
    n = n != NODE_NONE ? n : keeping_poles(l, graph_apply(l->graph, op, a, b), a, b);
    n = lower_checked(l, at, n);
    /* Later passes work these out to many digits, which takes too long for huge arguments. */
    const vertex *v = &l->graph->nodes[n];
    if (v->uses == 0 && v->op >= OP_EXP &&
        (l->node_info[n].forbidden != NODE_NONE || (v->op == OP_EXP && l->node_info[n].value == 0)))
        lower_fail(l, at, "this number is outside the range of double precision");
    if (!is_irrational(l, n, &l->node_info[n]))
        return n;
    const constant_facts facts = constant_examine(l->constants, n);
    return facts.is_fraction ? lower_checked(l, at, constant_fraction(l->graph, &facts)) : n;
}

static node whole_power(lowering *l, const syntax *at, node base, unsigned long exponent) {
    if (exponent == 0)
        return NODE_ONE;
    node half = whole_power(l, at, base, exponent / 2);
    node square = lower_apply(l, at, OP_MUL, half, half);
    return exponent % 2 ? lower_apply(l, at, OP_MUL, square, base) : square;
}

node lower_power(lowering *l, const syntax *at, node base, node exponent) {
    exponent = lower_unfreed(l, at, exponent);
    const rational *e = graph_rational(l->graph, exponent);
    if (!e || mpq_sgn(e->im) || mpz_cmp_ui(mpq_denref(e->re), 2) > 0) {
        if (base == NODE_ZERO && e && mpq_sgn(e->re) > 0)
            return NODE_ZERO;
        node logarithm = lower_apply(l, at, OP_LOG, base, NODE_NONE);
        return lower_apply(l, at, OP_EXP, lower_apply(l, at, OP_MUL, exponent, logarithm),
                           NODE_NONE);
    }
    bool exact = graph_rational(l->graph, base);
    if (mpz_cmpabs_ui(mpq_numref(e->re), exact ? LOWER_MAX_INDEX : GRAPH_MAX_DEGREE) > 0) {
        if (exact)
            too_many_digits(l, at);
        lower_fail(l, at, "this exponent is above the limit of %d on the degree", GRAPH_MAX_DEGREE);
    }
    long count = mpz_get_si(mpq_numref(e->re));
    if (mpz_cmp_ui(mpq_denref(e->re), 2) == 0)
        base = lower_apply(l, at, OP_SQRT, base, NODE_NONE);
    if (count < 0)
        base = lower_apply(l, at, OP_INV, base, NODE_NONE);
    return whole_power(l, at, base, (unsigned long)labs(count));
}
