/* Prints each instruction as real operations, in the notation of an arithmetic.
 *
 * Value k is the two lanes rk and ik, and a real value has no ik. Complex sums and products are
 * written out, because a compiler takes far longer to inline thousands of calls than to translate
 * the arithmetic itself. Here an expression is a string, and NULL stands for zero. */
#include "compiler/codegen/emit.h"

#include <math.h>
#include <mpfr.h>

/* Whole numbers below this are printed in decimal, and all others exactly, in hexadecimal. */
static const double MOST_DECIMAL = 1e6;

enum { DOUBLE_BITS = 53, ENTRIES_A_LINE = 4 };

typedef struct emitter {
    text *out;
    arena *scratch;
    const program *program;
    const arithmetic *style;
} emitter;

typedef struct complex_expression {
    const char *re, *im;
} complex_expression;

/* ---- Constants ---- */

void split_rational(double *words, int count, const mpq_t exact) {
    MPFR_DECL_INIT(nearest, DOUBLE_BITS);
    mpq_t rest, taken;
    mpq_inits(rest, taken, NULL);
    mpq_set(rest, exact);
    for (int k = 0; k < count; k++) {
        mpfr_set_q(nearest, rest, MPFR_RNDN);
        words[k] = mpfr_get_d(nearest, MPFR_RNDN);
        if (isinf(words[k]))
            mpq_set(taken, rest);
        else
            mpq_set_d(taken, words[k]);
        mpq_sub(rest, rest, taken);
    }
    mpq_clears(rest, taken, NULL);
}

void split_pi(double *words, int count) {
    MPFR_DECL_INIT(pi, (MOST_CONSTANT_WORDS + 1) * DOUBLE_BITS);
    mpfr_const_pi(pi, MPFR_RNDN);
    /* MPFR keeps pi for each thread, and would lose that memory when this one ends. */
    mpfr_free_cache2(MPFR_FREE_LOCAL_CACHE);
    for (int k = 0; k < count; k++) {
        words[k] = mpfr_get_d(pi, MPFR_RNDN);
        mpfr_sub_d(pi, pi, words[k], MPFR_RNDN);
    }
}

static const char *constant_of(const emitter *e, const double *words) {
    const notation *n = &e->style->constant;
    text t = {.arena = e->scratch};
    for (int k = 0; k < e->style->constant_words; k++) {
        const double x = words[k];
        text_print(&t, "%s", k ? n->between : n->before);
        if (isinf(x))
            text_print(&t, "(%d / (real)0)", x > 0 ? 1 : -1);
        else if (x == rint(x) && fabs(x) < MOST_DECIMAL)
            text_print(&t, "%d", (int)x);
        else
            text_print(&t, "%a", x);
    }
    text_print(&t, "%s", n->after);
    return t.data;
}

static const char *rational_constant(const emitter *e, const mpq_t exact) {
    double words[MOST_CONSTANT_WORDS];
    split_rational(words, e->style->constant_words, exact);
    return constant_of(e, words);
}

static const char *pi_constant(const emitter *e) {
    double words[MOST_CONSTANT_WORDS];
    split_pi(words, e->style->constant_words);
    return constant_of(e, words);
}

static const char *or_zero(const emitter *e, const char *x) {
    return x ? x : constant_of(e, (const double[MOST_CONSTANT_WORDS]){0});
}

/* ---- Real operations ---- */

static const char *written(const emitter *e, const notation *n, const char *x, const char *y) {
    return arena_format(e->scratch, "%s%s%s%s%s", n->before, x, y ? n->between : "", y ? y : "",
                        n->after);
}

static const char *product_of(const emitter *e, const char *x, const char *y) {
    return x && y ? written(e, &e->style->multiply, x, y) : NULL;
}

/* sum + sign term */
static const char *sum_of(const emitter *e, const char *sum, int sign, const char *term) {
    if (!term)
        return sum;
    if (!sum)
        return sign < 0 ? written(e, &e->style->negate, term, NULL) : term;
    return written(e, sign < 0 ? &e->style->subtract : &e->style->add, sum, term);
}

/* A function that the arithmetic's lanes provide. */
static const char *call_of(const emitter *e, const char *function, const char *x, const char *y) {
    return arena_format(e->scratch, "%s(%s%s%s)", function, x, y ? ", " : "", y ? y : "");
}

/* ---- Complex operations ---- */

static complex_expression value_of(const emitter *e, int k) {
    if (k < 0)
        return (complex_expression){0};
    return (complex_expression){arena_format(e->scratch, "r%d", k),
                                e->program->code[k].real ? NULL
                                                         : arena_format(e->scratch, "i%d", k)};
}

/* a + sign b */
static complex_expression complex_sum(const emitter *e, complex_expression a, int sign,
                                      complex_expression b) {
    return (complex_expression){sum_of(e, a.re, sign, b.re), sum_of(e, a.im, sign, b.im)};
}

/* c + sign a b */
static complex_expression complex_product(const emitter *e, complex_expression c, int sign,
                                          complex_expression a, complex_expression b) {
    c.re = sum_of(e, c.re, sign, product_of(e, a.re, b.re));
    c.re = sum_of(e, c.re, -sign, product_of(e, a.im, b.im));
    c.im = sum_of(e, c.im, sign, product_of(e, a.re, b.im));
    c.im = sum_of(e, c.im, sign, product_of(e, a.im, b.re));
    return c;
}

/* The 1-norm or the modulus. */
static const char *size_of(const emitter *e, operation op, complex_expression a) {
    const char *re = call_of(e, "absolute", a.re, NULL);
    if (!a.im)
        return re;
    if (op == OP_SIZE)
        return sum_of(e, re, 1, call_of(e, "absolute", a.im, NULL));
    return call_of(e, "square_root",
                   sum_of(e, product_of(e, a.re, a.re), 1, product_of(e, a.im, a.im)), NULL);
}

static complex_expression parts_of(const emitter *e, const char *name) {
    return (complex_expression){arena_format(e->scratch, "%s.re", name),
                                arena_format(e->scratch, "%s.im", name)};
}

/* The index of the first member that has one. */
static int base_of(const member_places *p) {
    const int *index = p->of;
    while (*index < 0)
        index++;
    return *index;
}

static int offset_of(const member_places *p, int member) {
    return p->of[member] < 0 ? 0 : p->of[member] - base_of(p);
}

/* Places whose members have the same offsets share the variable ok, where k is the first of them.
 * Returns k, or -1 if there are no offsets. */
static int offsets_number(const program *p, int place) {
    for (int k = -1;; k++) {
        bool same = true;
        for (int m = 0; m < p->members; m++)
            same &= offset_of(&p->places[place], m) == (k < 0 ? 0 : offset_of(&p->places[k], m));
        if (same)
            return k;
    }
}

static const char *index_of(const emitter *e, const instruction *i) {
    const program *p = e->program;
    if (!p->places || (i->op == OP_INPUT && i->bank == BANK_REAL))
        return arena_format(e->scratch, "%d", i->index);
    const int base = base_of(&p->places[i->index]), offsets = offsets_number(p, i->index);
    return arena_format(e->scratch, offsets < 0 ? "%d" : "%d + o%d", base, offsets);
}

static complex_expression input_of(const emitter *e, const instruction *i) {
    static const char banks[] = {[BANK_UNKNOWN] = 'x', [BANK_PARAMETER] = 'p', [BANK_REAL] = 's'};
    const char *item = e->program->phase_count && i->bank == BANK_UNKNOWN
                           ? arena_format(e->scratch, "BOARD(%s)", index_of(e, i))
                           : arena_format(e->scratch, "%c[%s]", banks[i->bank], index_of(e, i));
    return i->bank == BANK_REAL ? (complex_expression){item, NULL} : parts_of(e, item);
}

/* The function's value gets a line of its own, as zk. */
static complex_expression function_of(const emitter *e, int k, complex_expression a,
                                      complex_expression b) {
    static const char *const names[] = {
        [OP_CHOP] = "complex_chop", [OP_INV] = "inverse",     [OP_EXP] = "complex_exp",
        [OP_LOG] = "complex_log",   [OP_SIN] = "complex_sin", [OP_COS] = "complex_cos",
        [OP_SQRT] = "complex_sqrt"};
    const char *z = call_of(e, "complex_of", a.re, or_zero(e, a.im));
    text_print(e->out, "    const complex_lane z%d = %s;\n", k,
               call_of(e, names[e->program->code[k].op], z, b.re));
    return parts_of(e, arena_format(e->scratch, "z%d", k));
}

static complex_expression result_of(const emitter *e, int k) {
    const instruction *i = &e->program->code[k];
    const complex_expression a = value_of(e, i->operand[0]), b = value_of(e, i->operand[1]);
    const complex_expression c = value_of(e, i->operand[2]), zero = {0};
    switch (i->op) {
    case OP_CONSTANT: {
        const rational *exact = e->program->constants[i->index].exact;
        return (complex_expression){rational_constant(e, exact->re),
                                    i->real ? NULL : rational_constant(e, exact->im)};
    }
    case OP_INPUT: return input_of(e, i);
    case OP_PI: return (complex_expression){pi_constant(e), NULL};
    case OP_ADD: return complex_sum(e, a, 1, b);
    case OP_SUB: return complex_sum(e, a, -1, b);
    case OP_NEG: return complex_sum(e, zero, -1, a);
    case OP_MUL: return complex_product(e, zero, 1, a, b);
    case OP_ADD_PRODUCT: return complex_product(e, c, 1, a, b);
    case OP_SUB_PRODUCT: return complex_product(e, c, -1, a, b);
    case OP_CONJ: return (complex_expression){a.re, sum_of(e, NULL, -1, a.im)};
    case OP_REAL: return (complex_expression){a.re, NULL};
    case OP_IMAG: return (complex_expression){a.im, NULL};
    case OP_MAX: return (complex_expression){call_of(e, "larger", a.re, b.re), NULL};
    case OP_SIZE:
    case OP_ABS: return (complex_expression){size_of(e, i->op, a), NULL};
    case OP_INV:
        return i->real ? (complex_expression){call_of(e, "reciprocal", a.re, NULL), NULL}
                       : function_of(e, k, a, b);
    default: return function_of(e, k, a, b);
    }
}

/* The condition on an output that not every member at work writes. */
static void emit_writers(const emitter *e, const instruction *i) {
    const program *p = e->program;
    if (!p->places)
        return;
    unsigned writers = 0;
    for (int m = 0; m < p->members; m++)
        writers |= (unsigned)(p->places[i->index].of[m] >= 0) << m;
    if (writers != (1U << p->members) - 1 && !p->places[i->index].sided)
        text_print(e->out, "    if (%#xU >> member & 1)\n    ", writers);
}

static void emit_instruction(const emitter *e, int k) {
    const instruction *i = &e->program->code[k];
    if (i->op == OP_OUTPUT) {
        const complex_expression a = value_of(e, i->operand[0]);
        emit_writers(e, i);
        text_print(e->out, e->program->phase_count ? "    BOARD(%s)" : "    out[%s]",
                   index_of(e, i));
        text_print(e->out, " = complex_of(%s, %s);\n", a.re, or_zero(e, a.im));
        return;
    }
    const complex_expression result = result_of(e, k);
    text_print(e->out, "    const lane r%d = %s", k, or_zero(e, result.re));
    if (!i->real)
        text_print(e->out, ", i%d = %s", k, or_zero(e, result.im));
    text_print(e->out, ";\n");
}

static void emit_slices(emitter e) {
    const program *team = e.program;
    /* first_in_warp tells the compiler that a warp does not diverge here. */
    text_print(e.out, "    switch (first_in_warp((uint32_t)team_member())) {\n");
    for (int member = 0; member < team->slice_count; member++) {
        e.program = &team->slices[member];
        if (member + 1 < team->slice_count)
            text_print(e.out, "    case %d: {\n", member);
        else
            text_print(e.out, "    default: {\n");
        for (int phase = 0, k = 0; phase < e.program->phase_count; phase++) {
            while (k < e.program->phase_ends[phase])
                emit_instruction(&e, k++);
            text_print(e.out, "    team_meet();\n");
        }
        text_print(e.out, "    } break;\n");
    }
    text_print(e.out, "    }\n");
}

static void emit_uniform(const emitter *e) {
    const program *p = e->program;
    text_print(e->out, "    const int member = team_member();\n");
    for (int k = 0; k < p->place_count; k++) {
        if (offsets_number(p, k) != k)
            continue;
        text_print(e->out, "    const int o%d =", k);
        for (int m = 1; m < p->members; m++)
            text_print(e->out, " member == %d ? %d :", m, offset_of(&p->places[k], m));
        text_print(e->out, " 0;\n    (void)o%d;\n", k);
    }
    for (int phase = 0, k = 0; phase < p->phase_count; phase++) {
        const bool sided = phase == p->sided_phase;
        text_print(e->out, "%s", sided ? "    if (member < 2) {\n" : "");
        while (k < p->phase_ends[phase])
            emit_instruction(e, k++);
        text_print(e->out, "%s    team_meet();\n", sided ? "    }\n" : "");
    }
}

static void emit_word(text *t, double x, const char *after) {
    if (isinf(x))
        text_print(t, "%d / 0.0%s", x > 0 ? 1 : -1, after);
    else if (x == 0)
        text_print(t, "0%s", after);
    else
        text_print(t, "%a%s", x, after);
}

static void emit_listing(text *t, const char *name, const program *p) {
    arena *scratch = arena_child(t->arena);
    const listing *code = listing_create(scratch, p);
    text_print(t,
               "\nDEVICE void generated_%s(wide_lane *out, const wide_lane *x, const wide_lane *p, "
               "const lane *s) {\n    static const listing_entry entries[] = {",
               name);
    for (int k = 0; k < code->count; k++) {
        const listing_entry *e = &code->entries[k];
        text_print(t, "%s{%d,%d,%d,%d,%d,%d},", k % ENTRIES_A_LINE ? " " : "\n        ",
                   e->operation, e->sign, e->result, e->a, e->b, e->c);
    }
    text_print(t, "\n    };\n    static const listing_constant constants[] = {\n");
    for (int k = 0; k < code->constant_count; k++) {
        text_print(t, "        {");
        emit_word(t, code->constants[k].re, ", ");
        emit_word(t, code->constants[k].re_low, ", ");
        emit_word(t, code->constants[k].im, ", ");
        emit_word(t, code->constants[k].im_low, "},\n");
    }
    text_print(t,
               "    };\n    const listing code = {%d, %d, %d, entries, constants};\n"
               "    wide_lane slots[%d];\n    run_listing(code, slots, out, x, p, s);\n}\n\n",
               code->count, code->constant_count, code->slot_count, code->slot_count);
    arena_free(scratch);
}

void emit_program(text *t, const char *name, const program *p, const arithmetic *style) {
    if (style->listed) {
        emit_listing(t, name, p);
        return;
    }
    const emitter e = {t, arena_child(t->arena), p, style};
    text_print(
        t,
        "\n/* %d complex products, %d real operations, %d values alive at most. */\n"
        "DEVICE void generated_%s(complex_lane *out, const complex_lane *x, const complex_lane *p, "
        "const lane *s) {\n    (void)out, (void)x, (void)p, (void)s;\n",
        p->products, p->operations, p->slot_count, name);
    if (p->places)
        emit_uniform(&e);
    else if (p->slice_count)
        emit_slices(e);
    else
        for (int k = 0; k < p->count; k++)
            emit_instruction(&e, k);
    text_print(t, "}\n\n");
    arena_free(e.scratch);
}
