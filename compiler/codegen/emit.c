/* Value k is the pair of lanes rk and ik; a real value has no ik. Parts are written out, because
 * thousands of calls to inline take a compiler far longer than the arithmetic does. */
#include "compiler/codegen/emit.h"

#include <math.h>
#include <stdio.h>

typedef struct part {
    char text[48];
} part;

typedef struct value {
    part re, im; /* `im` is empty for a real value */
} value;

static part literal(double x) {
    part result;
    if (isinf(x))
        (void)snprintf(result.text, sizeof result.text, "(%d / (real)0)", x > 0 ? 1 : -1);
    else if (x == rint(x) && fabs(x) < 1e6)
        (void)snprintf(result.text, sizeof result.text, "%d", (int)x);
    else
        (void)snprintf(result.text, sizeof result.text, "%a", x);
    return result;
}

static value value_of(const program *p, int k) {
    value v = {0};
    if (k < 0)
        return v;
    (void)snprintf(v.re.text, sizeof v.re.text, "r%d", k);
    if (!p->code[k].real)
        (void)snprintf(v.im.text, sizeof v.im.text, "i%d", k);
    return v;
}

static const char *or_zero(const part *x) {
    return *x->text ? x->text : "spread(0)";
}

/* Appends " + a * b" or the like to a sum that began at `start`. Empty parts are zero. */
static void add_term(text *t, size_t start, int sign, const part *a, const part *b) {
    if (!*a->text || (b && !*b->text))
        return;
    const char *join = t->length > start ? (sign < 0 ? " - " : " + ") : (sign < 0 ? "-" : "");
    text_print(t, "%s%s%s%s", join, a->text, b ? " * " : "", b ? b->text : "");
}

static void emit_part(text *t, operation op, const value *v, bool imaginary) {
    const value *a = &v[0], *b = &v[1];
    size_t start = t->length;
    int sign = op == OP_SUB || op == OP_SUB_PRODUCT ? -1 : 1;
    if (op == OP_MUL || op == OP_ADD_PRODUCT || op == OP_SUB_PRODUCT) {
        add_term(t, start, 1, imaginary ? &v[2].im : &v[2].re, NULL);
        add_term(t, start, sign, &a->re, imaginary ? &b->im : &b->re);
        add_term(t, start, imaginary ? sign : -sign, &a->im, imaginary ? &b->re : &b->im);
    } else {
        bool flip = op == OP_NEG || (op == OP_CONJ && imaginary);
        add_term(t, start, flip ? -1 : 1, imaginary ? &a->im : &a->re, NULL);
        add_term(t, start, sign, imaginary ? &b->im : &b->re, NULL);
    }
    if (t->length == start)
        text_print(t, "spread(0)");
}

/* Operations whose result is real. */
static bool emit_measure(text *t, const instruction *i, int k, const value *v) {
    const char *re = v->re.text, *im = or_zero(&v->im);
    size_t start = t->length;
    text_print(t, "    const lane r%d = ", k);
    if (i->op == OP_PI)
        text_print(t, "spread(%a)", M_PI);
    else if (i->op == OP_MAX)
        text_print(t, "larger(%s, %s)", re, v[1].re.text);
    else if (i->op == OP_REAL || i->op == OP_IMAG)
        text_print(t, "%s", i->op == OP_REAL ? re : im);
    else if ((i->op == OP_SIZE || i->op == OP_ABS) && !*v->im.text)
        text_print(t, "absolute(%s)", re);
    else if (i->op == OP_SIZE)
        text_print(t, "absolute(%s) + absolute(%s)", re, im);
    else if (i->op == OP_ABS)
        text_print(t, "square_root(%s * %s + %s * %s)", re, re, im, im);
    else if (i->op == OP_INV && i->real)
        text_print(t, "reciprocal(%s)", re);
    else {
        t->length = start;
        return false;
    }
    text_print(t, ";\n");
    return true;
}

static void emit_function(text *t, const instruction *i, int k, const value *v) {
    static const char *const names[] = {
        [OP_CHOP] = "complex_chop", [OP_INV] = "inverse",     [OP_EXP] = "complex_exp",
        [OP_LOG] = "complex_log",   [OP_SIN] = "complex_sin", [OP_COS] = "complex_cos",
        [OP_SQRT] = "complex_sqrt"};
    text_print(t, "    const number z%d = %s(complex_of(%s, %s)%s%s);\n", k, names[i->op],
               v->re.text, or_zero(&v->im), i->op == OP_CHOP ? ", " : "", v[1].re.text);
    text_print(t, "    const lane r%d = z%d.re", k, k);
    if (!i->real)
        text_print(t, ", i%d = z%d.im", k, k);
    text_print(t, ";\n");
}

static void emit_leaf(text *t, const program *p, const instruction *i, int k) {
    if (i->op == OP_CONSTANT) {
        text_print(t, "    const lane r%d = spread(%s)", k,
                   literal(p->constants[i->index].re).text);
        if (!i->real)
            text_print(t, ", i%d = spread(%s)", k, literal(p->constants[i->index].im).text);
    } else if (i->bank == BANK_REAL) {
        text_print(t, "    const lane r%d = s[%d]", k, i->index);
    } else {
        char name = i->bank == BANK_UNKNOWN ? 'x' : 'p';
        text_print(t, "    const lane r%d = %c[%d].re, i%d = %c[%d].im", k, name, i->index, k, name,
                   i->index);
    }
    text_print(t, ";\n");
}

static void emit_instruction(text *t, const program *p, int k) {
    const instruction *i = &p->code[k];
    const value v[3] = {value_of(p, i->operand[0]), value_of(p, i->operand[1]),
                        value_of(p, i->operand[2])};
    switch (i->op) {
    case OP_CONSTANT:
    case OP_INPUT: emit_leaf(t, p, i, k); break;
    case OP_OUTPUT:
        text_print(t, "    out[%d] = complex_of(%s, %s);\n", i->index, v->re.text, or_zero(&v->im));
        break;
    case OP_ADD:
    case OP_SUB:
    case OP_MUL:
    case OP_NEG:
    case OP_CONJ:
    case OP_ADD_PRODUCT:
    case OP_SUB_PRODUCT:
        text_print(t, "    const lane r%d = ", k);
        emit_part(t, i->op, v, false);
        if (!i->real) {
            text_print(t, ", i%d = ", k);
            emit_part(t, i->op, v, true);
        }
        text_print(t, ";\n");
        break;
    default:
        if (!emit_measure(t, i, k, v))
            emit_function(t, i, k, v);
    }
}

void emit_program(text *t, const char *name, const program *p) {
    text_print(t,
               "\n/* %d complex products, %d real operations, %d values alive at most. */\n"
               "DEVICE void generated_%s(number *out, const number *x, const number *p, "
               "const lane *s) {\n    (void)out, (void)x, (void)p, (void)s;\n",
               p->products, p->operations, p->slot_count, name);
    for (int k = 0; k < p->count; k++)
        emit_instruction(t, p, k);
    text_print(t, "}\n\n");
}
