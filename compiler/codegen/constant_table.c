/* Evaluates each node in MPC with a running error bound, and doubles the bits for as long as the
 * bound leaves open whether the value is a fraction. */
#include "compiler/codegen/constant_table.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>

/* Level k has FIRST_BITS << k bits. A value is known once it has so many good ones. */
enum { FIRST_BITS = 256, LEVELS = 8, MOST_BITS = FIRST_BITS << (LEVELS - 1), GOOD_BITS = 96 };
/* Verdict: a value equals a fraction if their difference vanishes to so many bits, and a multiple
 * of the length of the longest number that went into it. */
enum { EQUAL_BITS = 1024, EQUAL_LENGTHS = 4 };
/* A fraction is simple if its numerator times its denominator has at most the first number of bits.
 * It is tried if it is within the second of a value, which seldom happens by chance. */
enum { SIMPLE_BITS = 32, NEAR_BITS = 45 };
/* A function counts as so many multiplications, whose cost grows as this power of the bits. Once
 * the levels above the first have taken the most work, about a second, questions stay open. */
static const double FUNCTION_WORK = 8, WORK_EXPONENT = 1.5, SCAN_WORK = 0.01, MOST_WORK = 5e5;

/* Sizes and errors are base-2 logarithms. The error is infinite if nothing is known. */
typedef struct estimate {
    mpc_ptr value;
    double size, error;
} estimate;

typedef struct constant_entry {
    constant_facts facts;
    bool examined;
    bool irrational; /* pi or a function went into it */
    int length;      /* in bits, of the longest, largest or smallest number that did */
    int level;       /* at which it is best known */
    estimate *estimates[LEVELS];
} constant_entry;

struct constant_table {
    arena *arena;
    const graph *graph;
    constant_inputs inputs;
    mpc_ptr parameters[LEVELS];
    constant_entry **entries;
    int count;
    double work, precise_work;
};

constant_table *constant_table_create(arena *a, const graph *g, const constant_inputs *parameters) {
    constant_table *t = NEW(a, constant_table, 1);
    *t = (constant_table){a, g, .inputs = parameters ? *parameters : (constant_inputs){0}};
    return t;
}

static constant_entry *entry_of(constant_table *t, node n) {
    while (t->count <= n)
        *APPEND(t->arena, t->entries, t->count) = NULL;
    if (!t->entries[n])
        t->entries[n] = NEW(t->arena, constant_entry, 1);
    return t->entries[n];
}

/* ---- Values with error bounds ---- */

static double log2_sum(double x, double y) {
    const double larger = fmax(x, y);
    return isfinite(larger) ? larger + log2(1 + exp2(fmin(x, y) - larger)) : larger;
}

static double log2_modulus(mpc_srcptr z) {
    MPFR_DECL_INIT(modulus, DBL_MANT_DIG);
    mpc_abs(modulus, z, MPFR_RNDN);
    if (!mpfr_regular_p(modulus))
        return mpfr_zero_p(modulus) ? -INFINITY : INFINITY;
    long exponent;
    const double mantissa = mpfr_get_d_2exp(&exponent, modulus, MPFR_RNDN);
    return log2(mantissa) + (double)exponent;
}

/* What the operands' errors make of a result of the given size. Each function's slope is doubled,
 * which covers its change over an error that is small. */
static double propagated_error(operation op, double size, const estimate *a, const estimate *b) {
    const bool has_sign = a->error < a->size - 2, is_small = a->error < -2;
    switch (op) {
    case OP_ADD:
    case OP_SUB:
    case OP_MAX: return log2_sum(a->error, b->error);
    case OP_MUL: return log2_sum(a->error + log2_sum(b->size, b->error), a->size + b->error);
    case OP_INV: return has_sign ? a->error + 2 * size + 1 : INFINITY;
    case OP_LOG: return has_sign ? a->error - a->size + 1 : INFINITY;
    case OP_SQRT: return has_sign ? a->error - size : a->error / 2 + 2;
    case OP_EXP: return is_small ? a->error + size + 1 : INFINITY;
    case OP_SIN:
    case OP_COS: return is_small ? a->error + log2_sum(size, 0) + 1 : INFINITY;
    default: return a->error + (op == OP_SIZE);
    }
}

static void apply(operation op, mpc_ptr result, mpc_srcptr a, mpc_srcptr b) {
    switch (op) {
    case OP_ADD: mpc_add(result, a, b, MPC_RNDNN); break;
    case OP_SUB: mpc_sub(result, a, b, MPC_RNDNN); break;
    case OP_MUL: mpc_mul(result, a, b, MPC_RNDNN); break;
    case OP_NEG: mpc_neg(result, a, MPC_RNDNN); break;
    default: evaluate_precise_function(op, result, a, b);
    }
}

static void set_fraction(mpc_ptr z, const constant_facts *f) {
    mpc_set_si_si(z, f->re.numerator, f->im.numerator, MPC_RNDNN);
    mpfr_div_si(mpc_realref(z), mpc_realref(z), f->re.denominator, MPFR_RNDN);
    mpfr_div_si(mpc_imagref(z), mpc_imagref(z), f->im.denominator, MPFR_RNDN);
}

static mpc_srcptr parameters_at(constant_table *t, int level) {
    if (!t->parameters[level]) {
        const program *p = t->inputs.values;
        const int bits = FIRST_BITS << level;
        t->parameters[level] = precise_vector(t->arena, (size_t)p->output_count, bits);
        evaluate_precise(precise_create(t->arena, p, bits + t->inputs.guard_bits),
                         t->parameters[level], NULL, NULL, NULL);
    }
    return t->parameters[level];
}

/* The node's operands have their estimates at this level. */
static const estimate *estimate_node(constant_table *t, node n, int level) {
    constant_entry *entry = entry_of(t, n);
    if (entry->estimates[level])
        return entry->estimates[level];
    const vertex *v = &t->graph->nodes[n];
    const rational *exact = graph_rational(t->graph, n);
    const int bits = FIRST_BITS << level;
    estimate *e = entry->estimates[level] = NEW(t->arena, estimate, 1);
    *e = (estimate){precise_vector(t->arena, 1, bits), INFINITY, INFINITY};
    const double work = (v->op > OP_INV ? FUNCTION_WORK : 1) * exp2(WORK_EXPONENT * level);
    t->work += exact ? 0 : work;
    t->precise_work += level ? work : 0;
    const estimate *a = NULL, *b = NULL;
    if (entry->facts.is_fraction) {
        set_fraction(e->value, &entry->facts);
    } else if (exact) {
        mpc_set_q_q(e->value, exact->re, exact->im, MPC_RNDNN);
    } else if (v->op == OP_INPUT) {
        mpc_set(e->value, parameters_at(t, level) + v->index, MPC_RNDNN);
    } else if (v->op == OP_PI) {
        evaluate_precise_function(OP_PI, e->value, NULL, NULL);
    } else {
        a = t->entries[v->a]->estimates[level];
        b = v->b == NODE_NONE ? a : t->entries[v->b]->estimates[level];
        if (a->error == INFINITY || b->error == INFINITY)
            return e;
        apply(v->op, e->value, a->value, b->value);
    }
    /* Functions take too long on numbers of extreme size, and an exponential may underflow. */
    e->size = log2_modulus(e->value);
    if (e->size == -INFINITY ? v->op != OP_EXP : fabs(e->size) < MOST_BITS)
        e->error =
            log2_sum(e->size + 1 - bits, a ? propagated_error(v->op, e->size, a, b) : -INFINITY);
    return e;
}

/* NULL if the work has run out. */
static const estimate *estimate_precisely(constant_table *t, node n, int level) {
    if (t->precise_work > MOST_WORK)
        return NULL;
    arena *scratch = arena_child(t->arena);
    int reached, k = 0;
    const node *list = graph_reach(scratch, t->graph, &n, 1, &reached);
    t->precise_work += SCAN_WORK * n;
    for (; k < reached && t->precise_work <= MOST_WORK; k++)
        estimate_node(t, list[k], level);
    arena_free(scratch);
    return t->entries[n]->estimates[level];
}

/* ---- Simple fractions ---- */

/* Seeks one among the convergents of the continued fraction. */
static bool near_fraction(simple_fraction *found, double x, double tolerance) {
    double numerator = 1, denominator = 0, last_numerator = 0, last_denominator = 1, rest = fabs(x);
    do {
        const double whole = floor(rest), above = whole * numerator + last_numerator,
                     below = whole * denominator + last_denominator;
        if (!(above * below <= exp2(SIMPLE_BITS)))
            return false;
        last_numerator = numerator;
        last_denominator = denominator;
        numerator = above;
        denominator = below;
        rest = 1 / (rest - whole);
    } while (fabs(numerator / denominator - fabs(x)) > tolerance);
    *found = (simple_fraction){(long)copysign(numerator, x), (long)denominator};
    return true;
}

static bool near_fractions(constant_facts *f, const estimate *e) {
    const double complex z = precise_round(e->value);
    const double tolerance = exp2(e->size - NEAR_BITS);
    return fabs(e->size) <= SIMPLE_BITS && near_fraction(&f->re, creal(z), tolerance) &&
           near_fraction(&f->im, cimag(z), tolerance);
}

static double log2_gap(constant_table *t, const estimate *e, const constant_facts *f) {
    arena *scratch = arena_child(t->arena);
    mpc_ptr gap = precise_vector(scratch, 1, mpc_get_prec(e->value));
    set_fraction(gap, f);
    mpc_sub(gap, e->value, gap, MPC_RNDNN);
    const double size = log2_modulus(gap);
    arena_free(scratch);
    return size;
}

/* ---- Facts ---- */

static int within_most(double bits) {
    return (int)fmin(bits, MOST_BITS);
}

static void become_fraction(constant_entry *entry, simple_fraction re, simple_fraction im) {
    *entry = (constant_entry){{.is_fraction = true, .re = re, .im = im}, .examined = true};
}

static void become_zero(constant_entry *entry) {
    become_fraction(entry, (simple_fraction){0, 1}, (simple_fraction){0, 1});
}

static bool is_zero(const constant_entry *entry) {
    return entry->facts.is_fraction && !entry->facts.re.numerator && !entry->facts.im.numerator;
}

/* Returns whether the estimate settles what the node is. A rational number can be left as it is
 * unless it is zero. */
static bool judge(constant_table *t, constant_entry *entry, const estimate *e, int level) {
    if (e->error == INFINITY)
        return false;
    const bool vanishes_far = e->error < -(EQUAL_BITS + EQUAL_LENGTHS * (double)entry->length);
    if (e->size <= e->error && vanishes_far) {
        become_zero(entry);
        return true;
    }
    if (e->error > e->size - GOOD_BITS)
        return false;
    constant_facts *f = &entry->facts;
    entry->level = level;
    f->lost_bits = within_most((FIRST_BITS << level) - (e->size - e->error));
    double height = fabs(e->size);
    if (entry->irrational && near_fractions(f, e)) {
        const double gap = log2_gap(t, e, f);
        if (gap <= e->error + 1) {
            if (vanishes_far)
                become_fraction(entry, f->re, f->im);
            return vanishes_far;
        }
        height = fmax(height, e->size - gap);
    }
    f->height = within_most(fmax(f->height, height));
    entry->length = within_most(fmax(entry->length, f->height));
    return true;
}

static void examine_leaf(constant_table *t, constant_entry *entry, node n) {
    const vertex *v = &t->graph->nodes[n];
    const rational *exact = graph_rational(t->graph, n);
    entry->examined = true;
    entry->irrational = v->op == OP_PI;
    if (v->uses & USES(BANK_UNKNOWN))
        return;
    entry->length = exact ? rational_height(exact) : v->op == OP_INPUT ? t->inputs.height : 0;
    if (estimate_node(t, n, 0)->size == -INFINITY)
        become_zero(entry);
}

static const constant_entry *operand_entry(constant_table *t, node n) {
    constant_entry *entry = entry_of(t, n);
    if (!entry->examined)
        examine_leaf(t, entry, n);
    return entry;
}

static void examine_operation(constant_table *t, constant_entry *entry, node n) {
    const vertex *v = &t->graph->nodes[n];
    const constant_entry *a = operand_entry(t, v->a);
    const constant_entry *b = v->b == NODE_NONE ? a : operand_entry(t, v->b);
    *entry = (constant_entry){{.undefined = a->facts.undefined || b->facts.undefined ||
                                            ((v->op == OP_INV || v->op == OP_LOG) && is_zero(a)),
                               .height = within_most(fmax(a->facts.height, b->facts.height))},
                              .examined = true,
                              .irrational = v->op > OP_INV || a->irrational || b->irrational,
                              .length = within_most(fmax(a->length, b->length))};
    if (entry->facts.undefined)
        return;
    if (v->op == OP_MUL ? is_zero(a) || is_zero(b) : v->op <= OP_NEG && is_zero(a) && is_zero(b)) {
        become_zero(entry);
        return;
    }
    /* The graph moves signs outwards, so a front end never sees what is under this one. */
    if (v->op == OP_NEG && a->facts.is_fraction) {
        const simple_fraction re = a->facts.re, im = a->facts.im;
        become_fraction(entry, (simple_fraction){-re.numerator, re.denominator},
                        (simple_fraction){-im.numerator, im.denominator});
        return;
    }
    if (v->uses & USES(BANK_UNKNOWN))
        return;
    estimate_node(t, v->a, 0);
    estimate_node(t, v->b == NODE_NONE ? v->a : v->b, 0);
    for (int level = 0; level < LEVELS; level++) {
        const estimate *e = level ? estimate_precisely(t, n, level) : estimate_node(t, n, 0);
        if (e && judge(t, entry, e, level))
            return;
    }
    entry->facts.height = MOST_BITS; /* it may be tuned as finely as anything */
}

constant_facts constant_examine(constant_table *t, node n) {
    constant_entry *entry = entry_of(t, n);
    if (!entry->examined)
        (t->graph->nodes[n].a == NODE_NONE ? examine_leaf : examine_operation)(t, entry, n);
    return entry->facts;
}

constant_facts *constant_examine_all(arena *a, constant_table *t, const node *roots, int count) {
    constant_facts *facts = NEW(a, constant_facts, count);
    arena *scratch = arena_child(a);
    int reached;
    const node *list = graph_reach(scratch, t->graph, roots, count, &reached);
    for (int k = 0; k < reached; k++)
        constant_examine(t, list[k]);
    for (int i = 0; i < count; i++)
        facts[i] = constant_examine(t, roots[i]);
    arena_free(scratch);
    return facts;
}

double complex constant_value(constant_table *t, node n) {
    const constant_entry *entry = entry_of(t, n);
    if (entry->facts.undefined)
        return NAN;
    const estimate *e = estimate_node(t, n, entry->level);
    return e->size == INFINITY ? NAN : precise_round(e->value);
}

node constant_fraction(graph *g, const constant_facts *facts) {
    const node re = graph_fraction(g, facts->re.numerator, (unsigned long)facts->re.denominator);
    const node im = graph_fraction(g, facts->im.numerator, (unsigned long)facts->im.denominator);
    return graph_add(g, re, graph_mul(g, graph_double(g, I), im));
}

long constant_table_take_work(constant_table *t) {
    const long work = (long)t->work;
    t->work = 0;
    return work;
}
