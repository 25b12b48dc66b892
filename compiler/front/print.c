/* Writes a model as a .poly file. A .poly file keeps its own text; others come from the graph. */
#include "compiler/front/lowering.h"
#include "support/text.h"

#include <ctype.h>
#include <locale.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

/* A deeper subexpression gets a `let`, so that the text stays within the parser's limit. */
enum { DEEPEST_INLINE = 100 };

typedef enum precedence {
    PRECEDENCE_SUM,
    PRECEDENCE_PRODUCT,
    PRECEDENCE_POWER,
    PRECEDENCE_ATOM
} precedence;

typedef struct printer {
    text *out;
    const model *model;
    const char **names[BANK_COUNT];
    const char **shared; /* [nodes]: the name of a `let`, or NULL */
    bool *rounded;       /* whether a number has been written that reads back as rounded */
} printer;

/* ---- Names ---- */

static size_t stem_length(const char *name) {
    return strcspn(name, "[");
}

/* Whether .poly reads the name back as it is: letters and digits, and at most one plain index. */
static bool legal(const char *name) {
    const char *rest = name;
    while (isalnum((unsigned char)*rest) || *rest == '_' || (unsigned char)*rest >= 0x80)
        rest++;
    size_t length = (size_t)(rest - name), digits = *rest ? strspn(rest + 1, "0123456789") : 0;
    if (strncmp(name, "I", length) == 0 || (length == 2 && strncmp(name, "pi", 2) == 0))
        return false;
    return !*rest || (*rest == '[' && digits > 0 && digits < 7 && (digits == 1 || rest[1] != '0') &&
                      strcmp(rest + 1 + digits, "]") == 0);
}

static bool stem_taken(const char *stem, const char *const *names, int count) {
    size_t length = strlen(stem);
    for (int i = 0; i < count; i++)
        if (strncmp(names[i], stem, length) == 0 && stem_length(names[i]) == length)
            return true;
    return false;
}

static bool has_bare_stem(const char *name, const char *const *names, int count) {
    size_t length = stem_length(name);
    for (int i = 0; name[length] && i < count; i++)
        if (strncmp(names[i], name, length) == 0 && !names[i][length])
            return true;
    return false;
}

/* The unknowns, then the parameters. Other formats allow names that .poly does not. */
static const char **choose_names(arena *a, const model *m) {
    int count = m->unknown_count + m->parameter_count;
    const char **names = NEW(a, const char *, count);
    for (int i = 0; i < count; i++)
        names[i] =
            i < m->unknown_count ? m->unknowns[i].name : m->parameters[i - m->unknown_count].name;
    for (int i = 0; !m->source && i < count; i++) {
        if (legal(names[i]) && !has_bare_stem(names[i], names, count))
            continue;
        char *plain = arena_format(a, "%.150s", names[i]);
        for (char *c = plain; *c; c++)
            *c = isalnum((unsigned char)*c) ? *c : '_';
        const char *fresh = plain;
        for (int k = i; !legal(fresh) || stem_taken(fresh, names, count); k += count)
            fresh = arena_format(a, "%s_%d", plain, k + 1);
        names[i] = fresh;
    }
    return names;
}

static const char *free_stem(const printer *p, const char *stem) {
    while (stem_taken(stem, p->names[BANK_UNKNOWN],
                      p->model->unknown_count + p->model->parameter_count))
        stem = arena_format(p->out->arena, "%s_", stem);
    return stem;
}

/* ---- Numbers ---- */

/* Exact numbers may multiply out to as many digits as a rounded one has. Such a number is written
 * as the sum of its leading digits and the rest, so that it reads back as exact. */
static void print_literal(const printer *p, const char *literal) {
    enum { LEADING_DIGITS = ROUNDED_MOST_DIGITS / 2 };
    if (p->model->rounded || !literal_is_rounded(literal)) {
        *p->rounded |= literal_is_rounded(literal);
        text_print(p->out, "%s", literal);
        return;
    }
    char *leading = arena_format(p->out->arena, "%s", literal);
    char *rest = arena_format(p->out->arena, "%s", literal);
    int digits = 0;
    for (size_t i = strspn(literal, "0."); literal[i]; i++)
        if (literal[i] != '.')
            (digits++ < LEADING_DIGITS ? rest : leading)[i] = '0';
    while (rest[0] == '0' && rest[1] != '.')
        rest++;
    text_print(p->out, "(%s + %s)", leading, rest);
}

static void print_digits(const printer *p, mpz_srcptr z) {
    char *digits = NEW(p->out->arena, char, mpz_sizeinbase(z, 10) + 2);
    print_literal(p, mpz_get_str(digits, 10, z) + (mpz_sgn(z) < 0));
}

/* Without its sign: as a decimal where that is exact, and otherwise as a fraction. */
static void print_size(const printer *p, mpq_srcptr x) {
    text *out = p->out;
    char *digits = NEW(out->arena, char,
                       mpz_sizeinbase(mpq_numref(x), 10) + mpz_sizeinbase(mpq_denref(x), 2) + 2);
    mpz_t rest, scale;
    mpz_init_set_ui(scale, 5);
    mpz_init(rest);
    size_t twos = mpz_scan1(mpq_denref(x), 0), fives = mpz_remove(rest, mpq_denref(x), scale);
    size_t places = twos > fives ? twos : fives;
    bool decimal = mpz_sizeinbase(rest, 2) == twos + 1 && places < LOWER_MAX_DIGITS / 10 &&
                   mpz_sizeinbase(mpq_numref(x), 10) < LOWER_MAX_DIGITS / 2;
    if (decimal) {
        mpz_ui_pow_ui(scale, 10, places);
        mpz_mul(scale, scale, mpq_numref(x));
        mpz_divexact(scale, scale, mpq_denref(x));
        mpz_abs(scale, scale);
        mpz_get_str(digits, 10, scale);
    }
    mpz_clears(rest, scale, NULL);
    if (!decimal) {
        print_digits(p, mpq_numref(x));
        text_print(out, "/");
        print_digits(p, mpq_denref(x));
        return;
    }
    int whole = (int)strlen(digits) - (int)places;
    text literal = {.arena = out->arena};
    text_print(&literal, "%.*s%s", whole > 0 ? whole : 1, whole > 0 ? digits : "0",
               places ? "." : "");
    for (; whole < 0; whole++)
        text_print(&literal, "0");
    text_print(&literal, "%s", digits + whole);
    print_literal(p, literal.data);
}

static void print_constant(const printer *p, const rational *x) {
    text *out = p->out;
    int re = mpq_sgn(x->re), im = mpq_sgn(x->im);
    text_print(out, "%s", (re ? re : im) < 0 ? "-" : "");
    if (re || !im)
        print_size(p, x->re);
    if (!im)
        return;
    if (re)
        text_print(out, im < 0 ? " - " : " + ");
    if (mpq_cmp_si(x->im, im, 1) != 0) {
        print_size(p, x->im);
        text_print(out, "*");
    }
    text_print(out, "I");
}

static void print_double(text *out, double complex z) {
    char digits[80];
    locale_t plain = newlocale(LC_ALL_MASK, "C", NULL), before = uselocale(plain);
    (void)snprintf(digits, sizeof digits, "%.17g %c %.17g*I", creal(z),
                   signbit(cimag(z)) ? '-' : '+', fabs(cimag(z)));
    uselocale(before);
    freelocale(plain);
    text_print(out, "%s", digits);
}

/* ---- Expressions ---- */

/* The exponent if `n` is a power of one input, which is then left in `*base`; or 0. */
static long power_of(const graph *g, node n, node *base) {
    const vertex *v = &g->nodes[n];
    if (v->op == OP_INPUT) {
        *base = n;
        return 1;
    }
    /* Powers are made by squaring, and by one more factor on a square. */
    const vertex *other = v->op == OP_MUL ? &g->nodes[v->b] : NULL;
    if (!other || (v->a != v->b && (other->op != OP_MUL || other->a != other->b)))
        return 0;
    long exponent = power_of(g, v->b, base);
    if (exponent > GRAPH_MAX_DEGREE / 2)
        return 0;
    return v->a == v->b ? 2 * exponent : exponent && v->a == *base ? exponent + 1 : 0;
}

static precedence precedence_of(const graph *g, node n) {
    const rational *x = graph_rational(g, n);
    node base;
    if (x && (mpq_sgn(x->re) < 0 || mpq_sgn(x->im) < 0 || (mpq_sgn(x->re) && mpq_sgn(x->im))))
        return PRECEDENCE_SUM;
    if (x)
        return PRECEDENCE_PRODUCT;
    switch (g->nodes[n].op) {
    case OP_ADD:
    case OP_SUB:
    case OP_NEG: return PRECEDENCE_SUM;
    case OP_MUL:
        return g->nodes[n].a == g->nodes[n].b || power_of(g, n, &base) ? PRECEDENCE_POWER
                                                                       : PRECEDENCE_PRODUCT;
    case OP_INV: return PRECEDENCE_PRODUCT;
    default: return PRECEDENCE_ATOM;
    }
}

/* Whether a sum, or a product, is written with a number as its first term or factor. */
static bool opens_with_number(const graph *g, node n, precedence kind) {
    for (; g->nodes[n].uses && precedence_of(g, n) == kind; n = g->nodes[n].a)
        if (g->nodes[n].op == OP_INV ||
            (kind == PRECEDENCE_PRODUCT && graph_rational(g, g->nodes[n].b)))
            return true;
    return !g->nodes[n].uses;
}

static void print_node(const printer *p, node n, precedence least);

static void print_operation(const printer *p, node n) {
    static const char *const functions[OP_SIZE] = {
        [OP_EXP] = "exp", [OP_LOG] = "log",   [OP_SIN] = "sin",
        [OP_COS] = "cos", [OP_SQRT] = "sqrt", [OP_CONJ] = "conj",
        [OP_REAL] = "re", [OP_IMAG] = "im",   [OP_ABS] = "abs"};
    const graph *g = p->model->graph;
    const vertex *v = &g->nodes[n];
    node base;
    long exponent = power_of(g, n, &base);
    if (exponent) {
        text_print(p->out, "%s", p->names[g->nodes[base].bank][g->nodes[base].index]);
        if (exponent > 1)
            text_print(p->out, "^%ld", exponent);
    } else if (v->op == OP_CONSTANT) {
        print_constant(p, graph_rational(g, n));
    } else if (v->op == OP_PI) {
        text_print(p->out, "pi");
    } else if (v->op == OP_MUL && v->a == v->b) {
        print_node(p, v->a, PRECEDENCE_ATOM);
        text_print(p->out, "^2");
    } else if (v->b != NODE_NONE) {
        bool turned = v->op == OP_MUL && graph_rational(g, v->b);
        print_node(p, turned ? v->b : v->a, v->op == OP_MUL ? PRECEDENCE_PRODUCT : PRECEDENCE_SUM);
        text_print(p->out, v->op == OP_ADD ? " + " : v->op == OP_SUB ? " - " : "*");
        node second = turned ? v->a : v->b;
        /* Two numbers side by side would be read as one, which may be out of range. */
        precedence least = v->op == OP_ADD ? PRECEDENCE_SUM : PRECEDENCE_PRODUCT;
        if (v->op != OP_SUB && !g->nodes[turned ? v->b : v->a].uses &&
            opens_with_number(g, second, least))
            least++;
        print_node(p, second, least);
    } else if (v->op == OP_NEG || v->op == OP_INV) {
        text_print(p->out, v->op == OP_NEG ? "-" : "1/");
        print_node(p, v->a, v->op == OP_NEG ? PRECEDENCE_PRODUCT : PRECEDENCE_POWER);
    } else {
        text_print(p->out, "%s(", functions[v->op]);
        print_node(p, v->a, PRECEDENCE_SUM);
        text_print(p->out, ")");
    }
}

static void print_node(const printer *p, node n, precedence least) {
    if (p->shared[n]) {
        text_print(p->out, "%s", p->shared[n]);
        return;
    }
    bool bracketed = precedence_of(p->model->graph, n) < least;
    text_print(p->out, "%s", bracketed ? "(" : "");
    print_operation(p, n);
    text_print(p->out, "%s", bracketed ? ")" : "");
}

/* Gives a `let` to each subexpression that is deep, or long and used twice, so that the text is no
 * larger than the graph. */
static void print_lets(printer *p, const node *roots, int count) {
    enum { LONGEST_REPEATED = 8 };
    arena *a = p->out->arena;
    const graph *g = p->model->graph;
    const char *stem = free_stem(p, "part");
    int reached, named = 0;
    const node *list = graph_reach(a, g, roots, count, &reached);
    int *uses = NEW(a, int, g->count + 1) + 1, *depth = NEW(a, int, g->count + 1) + 1;
    long *size = NEW(a, long, g->count + 1) + 1;
    for (int i = 0; i < count; i++)
        uses[roots[i]]++;
    for (int i = 0; i < reached; i++) {
        const vertex *v = &g->nodes[list[i]];
        uses[v->a]++;
        uses[v->b] += v->op != OP_MUL || v->a != v->b;
    }
    for (int i = 0; i < reached; i++) {
        node n = list[i], x = g->nodes[n].a, y = g->nodes[n].b, base;
        bool leaf = x == NODE_NONE || power_of(g, n, &base);
        size[n] = leaf ? 1 : 1 + size[x] + size[y];
        depth[n] = leaf ? 1 : 1 + (depth[x] > depth[y] ? depth[x] : depth[y]);
        if (depth[n] < DEEPEST_INLINE && (uses[n] == 1 || size[n] <= LONGEST_REPEATED))
            continue;
        const char *name = arena_format(a, "%s[%d]", stem, ++named);
        text_print(p->out, "let %s = ", name);
        print_node(p, n, PRECEDENCE_SUM);
        text_print(p->out, ";\n");
        p->shared[n] = name;
        size[n] = depth[n] = 1;
    }
}

/* ---- Statements ---- */

static void print_list(text *out, const char *keyword, const char *const *names,
                       const double complex *values, int count) {
    for (int i = 0; i < count; i++) {
        text_print(out, "%s %s%s", i ? "," : keyword, names[i], values ? " = " : "");
        if (values)
            print_double(out, values[i]);
    }
    text_print(out, "%s", count ? ";\n" : "");
}

static void print_groups(const printer *p) {
    const model *m = p->model;
    const char **members = NEW(p->out->arena, const char *, m->unknown_count);
    for (int group = 0; group < m->unknown_count; group++) {
        int count = 0;
        for (int i = 0; i < m->unknown_count; i++)
            if (m->unknowns[i].group == group)
                members[count++] = p->names[BANK_UNKNOWN][i];
        print_list(p->out, "group", members, NULL, count);
    }
}

static void print_system(printer *p) {
    const model *m = p->model;
    print_list(p->out, "variables", p->names[BANK_UNKNOWN], NULL, m->unknown_count);
    print_list(p->out, "parameters", p->names[BANK_PARAMETER], NULL, m->parameter_count);
    if (m->instance)
        print_list(p->out, "# The instance that came with it:", p->names[BANK_PARAMETER],
                   m->instance, m->parameter_count);
    print_groups(p);
    text_print(p->out, "\n");
    node *values = NEW(p->out->arena, node, m->equation_count);
    for (int i = 0; i < m->equation_count; i++)
        values[i] = m->equations[i].value;
    p->shared = NEW(p->out->arena, const char *, m->graph->count);
    print_lets(p, values, m->equation_count);
    for (int i = 0; i < m->equation_count; i++) {
        text_print(p->out, "equation ");
        print_node(p, values[i], PRECEDENCE_SUM);
        text_print(p->out, ";\n");
    }
    if (m->rounded && !*p->rounded)
        text_print(p->out,
                   "\n# The numbers above come from rounded ones. One of 15 digits says so.\n"
                   "let %s = 0.333333333333333;\n",
                   free_stem(p, "rounded"));
}

void model_print(text *out, const model *m) {
    const char **names = choose_names(out->arena, m);
    bool rounded = false;
    printer p = {
        .out = out, .model = m, .rounded = &rounded, .names = {names, names + m->unknown_count}};
    if (m->source) {
        size_t length = strlen(m->source);
        while (length && isspace((unsigned char)m->source[length - 1]))
            length--;
        text_append(out, m->source, length);
        text_print(out, "\n");
    } else {
        print_system(&p);
    }
    if (m->whole && !m->start.count && m->whole->start.count) {
        m = m->whole;
        p.names[BANK_PARAMETER] = NEW(out->arena, const char *, m->parameter_count);
        for (int i = 0; i < m->parameter_count; i++)
            p.names[BANK_PARAMETER][i] = m->parameters[i].name;
    }
    if (m->start.count == 0)
        return;
    text_print(out, "\nstart {\n");
    print_list(out, "  parameters", p.names[BANK_PARAMETER], m->start.parameters,
               m->parameter_count);
    for (int i = 0; i < m->start.count; i++)
        print_list(out, "  root", names, m->start.roots + (size_t)i * m->unknown_count,
                   m->unknown_count);
    text_print(out, "}\n");
}
