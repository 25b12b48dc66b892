/* Takes parameters as exact rationals, and measures their height and whether they were rounded. */
#include "compiler/homotopy/instance.h"

#include "compiler/codegen/constant_table.h"

#include <float.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    GUARD_BITS = 64, /* carried while an exact expression is evaluated, beyond those it loses */
    TWO_DOUBLES_BITS = 127 /* enough to round to double-double, and quick in MPFR */
};

static int larger(int a, int b) {
    return a > b ? a : b;
}

/* Replaces each expression that is a simple fraction by that fraction, and works out the values. */
static instance *instance_of_expressions(arena *a, graph *g, node *exact, int count) {
    arena *scratch = arena_child(a);
    double complex *values = NEW(a, double complex, count);
    instance *made = COPY(a, (&(instance){values, g, .exact = exact}), 1);
    constant_table *table = constant_table_create(scratch, g, NULL);
    const constant_facts *facts = constant_examine_all(scratch, table, exact, count);
    for (int p = 0; p < count; p++) {
        values[p] = constant_value(table, exact[p]);
        exact[p] = facts[p].is_fraction ? constant_fraction(g, &facts[p]) : exact[p];
        made->height = larger(made->height, facts[p].height);
        made->lost_bits = larger(made->lost_bits, facts[p].lost_bits);
    }
    arena_free(scratch);
    return made;
}

instance *instance_of_assignments(arena *a, const model *m, const char *assignments) {
    graph *g = graph_create(a);
    node *exact = NEW(a, node, m->parameter_count);
    bool *rounded = NEW(a, bool, m->parameter_count);
    model_assign(g, exact, rounded, m, assignments);
    instance *made = instance_of_expressions(a, g, exact, m->parameter_count);
    made->rounded = rounded;
    return made;
}

instance *instance_of_member(arena *a, const model *m, const double complex *parameters) {
    graph *g = graph_create(a);
    const int count = m->whole->parameter_count;
    node *own = NEW(a, node, m->parameter_count), *exact = NEW(a, node, count);
    for (int p = 0; p < m->parameter_count; p++)
        own[p] = graph_double(g, parameters[p]);
    graph_import(g, exact, m->graph, m->embedding, count,
                 (const node *const[BANK_COUNT]){[BANK_PARAMETER] = own});
    return instance_of_expressions(a, g, exact, count);
}

int constants_height(const program *p) {
    int height = 0;
    for (const program_constant *c = p->constants; c < p->constants + p->constant_count; c++)
        height = larger(height, rational_height(c->exact));
    return height;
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

/* Whether the expressions divide by something that these inputs make exactly zero. */
static bool divides_by_zero(arena *a, graph *g, const graph *from, const node *values, int count,
                            const node *const inputs[BANK_COUNT]) {
    int reached;
    const node *list = graph_reach(a, from, values, count, &reached);
    for (int k = 0; k < reached; k++) {
        node divisor = NODE_ONE;
        if (from->nodes[list[k]].op == OP_INV)
            graph_import(g, &divisor, from, &from->nodes[list[k]].a, 1, inputs);
        if (graph_is_zero(g, divisor))
            return true;
    }
    return false;
}

instance *instance_of_task(arena *a, const model *m, const double *values, int count) {
    arena *scratch = arena_child(a);
    graph *g = graph_create(a);
    rational *r = NEW(scratch, rational, 1);
    mpq_inits(r->re, r->im, NULL);
    arena_defer(scratch, release, r);
    node *decimals = NEW(scratch, node, count), *exact = NEW(a, node, m->parameter_count);
    for (int k = 0; k < count; k++) {
        shortest_decimal(r->re, values[k]);
        decimals[k] = graph_constant(g, r->re, NULL);
    }
    for (int p = 0; p < m->parameter_count; p++)
        exact[p] = m->parameters[p].derivation;
    const node *const inputs[BANK_COUNT] = {[BANK_REAL] = decimals};
    const bool undefined = divides_by_zero(scratch, g, m->graph, exact, m->parameter_count, inputs);
    if (!undefined)
        graph_import(g, exact, m->graph, exact, m->parameter_count, inputs);
    arena_free(scratch);
    if (!undefined)
        return instance_of_expressions(a, g, exact, m->parameter_count);
    double complex *parameters = NEW(a, double complex, m->parameter_count);
    for (int p = 0; p < m->parameter_count; p++)
        parameters[p] = NAN;
    return COPY(a, (&(instance){.parameters = parameters}), 1);
}

static void read_decimals(arena *a, exact_parameters *m, graph *g, node *nodes) {
    rational *r = NEW(a, rational, 1);
    mpq_inits(r->re, r->im, NULL);
    arena_defer(a, release, r);
    for (int k = 0; k < m->count; k++) {
        int digits = shortest_decimal(r->re, creal(m->values[k]));
        digits = larger(digits, shortest_decimal(r->im, cimag(m->values[k])));
        nodes[k] = graph_constant(g, r->re, r->im);
        m->rounded[k] = digits >= ROUNDED_LEAST_DIGITS;
        m->any_rounded |= m->rounded[k];
        if (!m->rounded[k])
            m->exact_height = larger(m->exact_height, rational_height(r));
    }
}

static void import_expressions(arena *a, exact_parameters *m, graph *g, node *nodes,
                               const instance *target) {
    graph_import(g, nodes, target->graph, target->exact, m->count, NULL);
    node *unrounded = NEW(a, node, m->count);
    int count = 0;
    for (int k = 0; k < m->count; k++) {
        m->rounded[k] = target->rounded && target->rounded[k];
        m->any_rounded |= m->rounded[k];
        if (!m->rounded[k])
            unrounded[count++] = nodes[k];
    }
    m->exact_height =
        larger(target->height, constants_height(program_build(a, g, unrounded, count)));
    m->guard_bits += target->lost_bits;
}

exact_parameters *exact_parameters_of(arena *a, const instance *target, int count) {
    exact_parameters *m = NEW(a, exact_parameters, 1);
    *m = (exact_parameters){.count = count,
                            .values = target->parameters,
                            .rounded = NEW(a, bool, count),
                            .guard_bits = GUARD_BITS};
    for (int k = 0; k < count; k++)
        if (!isfinite(creal(m->values[k])) || !isfinite(cimag(m->values[k])))
            return m;
    m->finite = true;
    graph *g = graph_create(a);
    node *nodes = NEW(a, node, count);
    if (target->exact)
        import_expressions(a, m, g, nodes, target);
    else
        read_decimals(a, m, g, nodes);
    m->any_rounded &= !target->is_drawn;
    m->exact = program_build(a, g, nodes, count);
    m->double_double = precise_vector(a, (size_t)count, TWO_DOUBLES_BITS);
    exact_parameters_evaluate(a, m, m->double_double, TWO_DOUBLES_BITS);
    m->height = larger(m->exact_height, constants_height(m->exact));
    return m;
}

void exact_parameters_evaluate(arena *a, const exact_parameters *m, mpc_ptr values,
                               mpfr_prec_t bits) {
    arena *scratch = arena_child(a);
    evaluate_precise(precise_create(scratch, m->exact, bits + m->guard_bits), values, NULL, NULL,
                     NULL);
    arena_free(scratch);
}

const double complex *instance_low_words(arena *a, const instance *target, int count) {
    const exact_parameters *m = exact_parameters_of(a, target, count);
    if (!m->finite)
        return NULL;
    double complex *low_words = NEW(a, double complex, count);
    for (int k = 0; k < count; k++) {
        mpc_ptr rest = m->double_double + k;
        mpfr_sub_d(mpc_realref(rest), mpc_realref(rest), creal(m->values[k]), MPFR_RNDN);
        mpfr_sub_d(mpc_imagref(rest), mpc_imagref(rest), cimag(m->values[k]), MPFR_RNDN);
        low_words[k] = precise_round(rest);
    }
    return low_words;
}
