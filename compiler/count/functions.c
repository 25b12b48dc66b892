/* Writes the values of functions in terms of numbers that have no relations but known ones.
 *
 * Radicands are products of pairwise coprime integers. The square roots of those that are no
 * squares can change sign independently, so any roots modulo the prime will do.
 *
 * An exponent is a rational combination of monomials in pi and the parameters, and of I times such
 * monomials. Rational multiples of I pi give roots of unity. The exponentials of the others are
 * algebraically independent, and so get random images: by Ax's theorem for monomials with a
 * parameter, by Lindemann and Weierstrass's for 1 and I, and by Nesterenko's for pi. */
#include "compiler/count/functions.h"

#include "compiler/algebra/polynomial.h"

#include <string.h>

/* A monomial, or I times one, of which exponents hold rational multiples. */
typedef struct exponent_part {
    const uint16_t *powers;   /* of pi, and then of each parameter */
    bool imaginary, is_angle; /* an angle is I pi */
    mpz_ptr denominator;      /* common to all its multiples */
    residue image;            /* of exp(part / denominator) */
} exponent_part;

typedef struct function_pass {
    work_meter *meter;
    arena *arena;
    graph *graph;
    prime_field field;
    residue unit;
    mpz_ptr scratch;

    int radical_count, factor_count;
    node *radicals;
    mpz_ptr *factors; /* pairwise coprime */

    int exponential_count, variable_count, part_count;
    node *exponentials;
    const polynomial *exponents; /* [exponentials]: z for exp z, and I z for sin z and cos z */
    exponent_part *parts;
} function_pass;

static void release_integer(void *z) {
    mpz_clear(z);
}

static mpz_ptr new_integer(arena *a, mpz_srcptr value) {
    mpz_ptr z = arena_alloc(a, 1, sizeof(mpz_t));
    mpz_init(z);
    arena_defer(a, release_integer, z);
    if (value)
        mpz_set(z, value);
    return z;
}

/* ---- Square roots ---- */

/* The real rational whose square root the node is. */
static mpq_srcptr radicand_of(function_pass *p, node n) {
    vertex v = p->graph->nodes[n];
    meter_require(p->meter, graph_rational(p->graph, v.a));
    if (v.op == OP_ABS)
        v.a = graph_mul(p->graph, v.a, graph_apply(p->graph, OP_CONJ, v.a, NODE_NONE));
    const rational *value = graph_rational(p->graph, v.a);
    meter_require(p->meter, !mpq_sgn(value->im));
    return value->re;
}

/* Splits the factors until |z| is a product of them too. Two with a common divisor give way to that
 * divisor and their two quotients. */
static void add_factor(function_pass *p, mpz_srcptr z) {
    mpz_ptr *pending = NULL;
    int count = 0;
    *APPEND(p->arena, pending, count) = new_integer(p->arena, z);
    mpz_abs(pending[0], z);
    for (int next = 0; next < count; next++) {
        mpz_ptr x = pending[next];
        meter_charge(p->meter, WORK_POWER * (double)mpz_size(x) * (p->factor_count + 1));
        for (int i = 0; i < p->factor_count && mpz_cmp_ui(x, 1) > 0; i++) {
            mpz_ptr y = p->factors[i];
            mpz_gcd(p->scratch, x, y);
            if (mpz_cmp_ui(p->scratch, 1) == 0)
                continue;
            mpz_remove(x, x, p->scratch);
            mpz_remove(y, y, p->scratch);
            *APPEND(p->arena, pending, count) = y;
            *APPEND(p->arena, pending, count) = new_integer(p->arena, p->scratch);
            p->factors[i--] = p->factors[--p->factor_count];
        }
        if (mpz_cmp_ui(x, 1) > 0)
            *APPEND(p->arena, p->factors, p->factor_count) = x;
    }
}

static residue root_of_product(function_pass *p, mpz_srcptr z, const residue *roots) {
    residue result = p->field.one;
    meter_charge(p->meter, WORK_POWER * p->factor_count);
    for (int i = 0; i < p->factor_count; i++) {
        residue power = field_power(&p->field, roots[i], mpz_remove(p->scratch, z, p->factors[i]));
        result = field_mul(&p->field, result, power);
    }
    return mpz_sgn(z) < 0 ? field_mul(&p->field, p->unit, result) : result;
}

static void map_radicals(function_pass *p, residue *values, random_state *random) {
    const prime_field *k = &p->field;
    residue *roots = NEW(p->arena, residue, p->factor_count);
    for (int i = 0; i < p->factor_count; i++)
        roots[i] = mpz_root(p->scratch, p->factors[i], 2)
                       ? field_integer(k, p->scratch)
                       : field_square_root(k, field_integer(k, p->factors[i]), random);
    for (int i = 0; i < p->radical_count; i++) {
        mpq_srcptr q = radicand_of(p, p->radicals[i]);
        residue below = field_inverse(k, root_of_product(p, mpq_denref(q), roots));
        values[p->radicals[i]] = field_mul(k, root_of_product(p, mpq_numref(q), roots), below);
    }
}

/* ---- Exponentials ---- */

static bool has_parameter(const function_pass *p, const uint16_t *powers) {
    for (int v = 1; v < p->variable_count; v++)
        if (powers[v])
            return true;
    return false;
}

static exponent_part *part_of(function_pass *p, const uint16_t *powers, bool imaginary) {
    meter_charge(p->meter, WORK_PRODUCT * p->part_count + WORK_SCAN * p->variable_count);
    for (int i = 0; i < p->part_count; i++)
        if (p->parts[i].imaginary == imaginary &&
            !memcmp(p->parts[i].powers, powers, (size_t)p->variable_count * sizeof *powers))
            return &p->parts[i];
    bool constant = !has_parameter(p, powers);
    meter_require(p->meter, !constant || powers[0] <= 1);
    exponent_part *part = APPEND(p->arena, p->parts, p->part_count);
    *part = (exponent_part){powers, imaginary, constant && powers[0] && imaginary,
                            new_integer(p->arena, NULL), 0};
    mpz_set_ui(part->denominator, 1);
    return part;
}

static mpq_srcptr multiple_in(const function_pass *p, const term *t, bool imaginary) {
    const rational *value = graph_rational(p->graph, t->coefficient);
    meter_require(p->meter, value);
    return imaginary ? value->im : value->re;
}

static void expand_exponents(function_pass *p, int parameters) {
    graph *g = p->graph;
    p->variable_count = 1 + parameters;
    node *variables = NEW(p->arena, node, p->variable_count);
    node *exponents = NEW(p->arena, node, p->exponential_count);
    int before = g->count;
    variables[0] = graph_apply(g, OP_PI, NODE_NONE, NODE_NONE);
    for (int j = 0; j < parameters; j++)
        variables[1 + j] = graph_input(g, BANK_PARAMETER, j);
    for (int i = 0; i < p->exponential_count; i++) {
        vertex v = g->nodes[p->exponentials[i]];
        exponents[i] = v.op == OP_EXP ? v.a : graph_mul(g, graph_double(g, I), v.a);
    }
    p->exponents = polynomial_expand(p->arena, g, exponents, p->exponential_count, variables,
                                     p->variable_count, ARGUMENT_EXPANSION_BUDGET);
    meter_charge(p->meter, WORK_EXACT_NODE * (g->count - before + p->exponential_count));
    meter_require(p->meter, p->exponents);
    for (int i = 0; i < p->exponential_count; i++)
        for (int j = 0; j < 2 * p->exponents[i].count; j++) {
            const term *t = &p->exponents[i].terms[j / 2];
            mpq_srcptr q = multiple_in(p, t, j % 2);
            mpz_ptr common = mpq_sgn(q) ? part_of(p, t->exponents, j % 2)->denominator : NULL;
            if (common)
                mpz_lcm(common, common, mpq_denref(q));
        }
}

/* Whether the roots hold pi anywhere but inside functions. */
static bool has_bare_pi(const function_pass *p, const coefficient_images *c) {
    bool *has = NEW(p->arena, bool, p->graph->count + 1) + 1, found = false;
    for (int i = 0; i < c->reached; i++) {
        const vertex *v = &p->graph->nodes[c->list[i]];
        has[c->list[i]] = v->op == OP_PI || (v->op <= OP_INV && (has[v->a] || has[v->b]));
    }
    for (int i = 0; i < c->root_count; i++)
        found |= has[c->roots[i]];
    return found;
}

/* The order of a root of unity whose powers include I and the exponential of every angle. */
static uint64_t unity_order(const function_pass *p, bool has_pi) {
    uint64_t order = 4;
    bool has_e = false;
    for (int i = 0; i < p->part_count; i++) {
        const exponent_part *part = &p->parts[i];
        if (part->is_angle) {
            meter_require(p->meter, mpz_cmp_ui(part->denominator, MOST_UNITY_ORDER / 4) <= 0);
            order = mpz_get_ui(part->denominator) * (mpz_even_p(part->denominator) ? 2 : 4);
        } else if (!has_parameter(p, part->powers)) {
            *(part->powers[0] ? &has_pi : &has_e) = true;
        }
    }
    meter_require(p->meter, !has_pi || !has_e);
    return order;
}

static residue exponential_of(function_pass *p, const polynomial *exponent) {
    const prime_field *k = &p->field;
    residue result = k->one;
    for (int j = 0; j < 2 * exponent->count; j++) {
        const term *t = &exponent->terms[j / 2];
        mpq_srcptr q = multiple_in(p, t, j % 2);
        if (!mpq_sgn(q))
            continue;
        const exponent_part *part = part_of(p, t->exponents, j % 2);
        mpz_divexact(p->scratch, part->denominator, mpq_denref(q));
        mpz_mul(p->scratch, p->scratch, mpq_numref(q));
        uint64_t times = mpz_fdiv_ui(p->scratch, k->prime - 1);
        result = field_mul(k, result, field_power(k, part->image, times));
    }
    return result;
}

static void map_exponentials(function_pass *p, residue *values) {
    const prime_field *k = &p->field;
    residue half = field_inverse(k, field_add(k, k->one, k->one));
    for (int i = 0; i < p->exponential_count; i++) {
        node n = p->exponentials[i];
        residue e = exponential_of(p, &p->exponents[i]), inverse = field_inverse(k, e);
        if (p->graph->nodes[n].op == OP_COS)
            e = field_mul(k, half, field_add(k, e, inverse));
        else if (p->graph->nodes[n].op == OP_SIN)
            e = field_mul(k, field_mul(k, half, p->unit), field_sub(k, inverse, e));
        values[n] = e;
    }
}

/* ---- The field ---- */

/* The first prime from the usual one down that is 1 modulo `order`, with every factor a square. */
static uint64_t choose_prime(function_pass *p, uint64_t order) {
    int radicals = 0;
    for (int i = 0; i < p->factor_count; i++)
        if (!mpz_perfect_square_p(p->factors[i])) {
            meter_require(p->meter, order == 4 || mpz_gcd_ui(NULL, p->factors[i], order) == 1);
            radicals++;
        }
    meter_require(p->meter, radicals <= MOST_RADICALS);
    for (uint64_t prime = COUNT_PRIME - (COUNT_PRIME - 1) % order;; prime -= order) {
        int squares = 0;
        mpz_set_ui(p->scratch, prime);
        while (squares < p->factor_count && mpz_jacobi(p->factors[squares], p->scratch) == 1)
            squares++;
        meter_charge(p->meter, squares < p->factor_count ? WORK_POWER : WORK_PRIME_TEST);
        /* GMP's Baillie-PSW test, which up to 24 rounds select alone, is exact below 2^64. */
        if (squares == p->factor_count &&
            (prime == COUNT_PRIME || mpz_probab_prime_p(p->scratch, 24)))
            return prime;
    }
}

residue functions_map(work_meter *w, coefficient_images *c, graph *g, int parameters,
                      random_state *random) {
    arena *a = w->arena;
    function_pass p = {.meter = w, .arena = a, .graph = g, .scratch = new_integer(a, NULL)};
    for (int i = 0; i < c->reached; i++) {
        node n = c->list[i];
        operation op = g->nodes[n].op;
        if (op == OP_EXP || op == OP_SIN || op == OP_COS) {
            *APPEND(a, p.exponentials, p.exponential_count) = n;
        } else if (op == OP_SQRT || op == OP_ABS) {
            *APPEND(a, p.radicals, p.radical_count) = n;
            mpq_srcptr q = radicand_of(&p, n);
            add_factor(&p, mpq_numref(q));
            add_factor(&p, mpq_denref(q));
        } else {
            meter_require(w, op <= OP_MUL || op == OP_NEG || op == OP_INV);
        }
    }
    if (p.exponential_count)
        expand_exponents(&p, parameters);
    uint64_t order = unity_order(&p, has_bare_pi(&p, c));
    c->field = p.field = field_create(choose_prime(&p, order));
    residue root = field_root_of_unity(&p.field, order, random);
    p.unit = field_power(&p.field, root, order / 4);
    for (int i = 0; i < p.part_count; i++) {
        exponent_part *part = &p.parts[i];
        part->image = part->is_angle
                          ? field_power(&p.field, root, order / 2 / mpz_get_ui(part->denominator))
                          : field_random(&p.field, random);
    }
    map_radicals(&p, c->values, random);
    map_exponentials(&p, c->values);
    return p.unit;
}
