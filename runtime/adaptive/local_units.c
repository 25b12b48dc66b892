/* Bounds the sizes and degrees of the equations' terms, in one pass over their program. */
#include "runtime/adaptive/local_units.h"

/* log2 of the largest term of an instruction's value, and its degree. */
typedef struct term_bound {
    double size, degree;
} term_bound;

static term_bound bound_of_sum(term_bound x, term_bound y) {
    return (term_bound){fmax(x.size, y.size), fmax(x.degree, y.degree)};
}

static term_bound bound_of_product(term_bound x, term_bound y) {
    return (term_bound){x.size + y.size, x.degree + y.degree};
}

static term_bound *bound_terms(arena *a, const adaptive_target *s, const long *unknowns) {
    const program *p = s->programs->whole->program;
    term_bound *bounds = NEW(a, term_bound, p->count),
               *outputs = NEW(a, term_bound, p->output_count);
    double complex *values = NEW(a, double complex, p->count); /* where no unknown enters */
    for (int k = 0; k < p->count; k++) {
        const instruction *i = &p->code[k];
        const int x = i->operand[0] < 0 ? k : i->operand[0];
        const int y = i->operand[1] < 0 ? x : i->operand[1], z = i->operand[2];
        const double sign = i->op == OP_SUB || i->op == OP_SUB_PRODUCT ? -1 : 1;
        if (i->op == OP_OUTPUT) {
            outputs[i->index] = bounds[x];
        } else if (i->op == OP_INPUT && i->bank == BANK_UNKNOWN) {
            bounds[k] = (term_bound){(double)unknowns[i->index], 1};
        } else if (i->op == OP_NEG) {
            bounds[k] = bounds[x];
            values[k] = -values[x];
        } else if (i->op == OP_ADD || i->op == OP_SUB) {
            bounds[k] = bound_of_sum(bounds[x], bounds[y]);
            values[k] = values[x] + sign * values[y];
        } else if (i->op == OP_MUL) {
            bounds[k] = bound_of_product(bounds[x], bounds[y]);
            values[k] = values[x] * values[y];
        } else if (i->op == OP_ADD_PRODUCT || i->op == OP_SUB_PRODUCT) {
            bounds[k] = bound_of_sum(bounds[z], bound_of_product(bounds[x], bounds[y]));
            values[k] = values[z] + sign * values[x] * values[y];
        } else {
            values[k] = i->op == OP_INPUT ? s->parameters->values[i->index]
                        : i->op == OP_CONSTANT
                            ? CMPLX(p->constants[i->index].re, p->constants[i->index].im)
                        : i->op == OP_SIZE ? abs1(values[x])
                                           : evaluate_function(i->op, values[x], values[y]);
            bounds[k].size = log2(abs1(values[k]));
        }
    }
    return outputs;
}

local_units local_units_of(arena *a, const adaptive_target *s, const path_end *end) {
    const host_system *h = s->programs->whole;
    local_units u = {NEW(a, long, h->unknowns), NEW(a, long, h->rows), NEW(a, double, h->unknowns),
                     .accuracy = DBL_MAX_EXP, .bezout = 1};
    for (int j = 0; j < h->unknowns; j++) {
        u.unknowns[j] = ilogb(abs1(end->value[j]) + s->scales[j]);
        u.errors[j] = fmax(end->error[j], DBL_MIN);
        u.accuracy = (int)fmin(u.accuracy, (double)u.unknowns[j] - log2(u.errors[j]));
    }
    const term_bound *bounds = bound_terms(a, s, u.unknowns);
    for (int i = 0; i < h->rows; i++) {
        u.equations[i] = isfinite(bounds[i].size) ? (long)bounds[i].size : 0;
        u.degree = (int)fmax(u.degree, bounds[i].degree);
        u.bezout *= fmax(1, bounds[i].degree);
    }
    u.bezout = fmin(u.bezout, pow(u.degree, h->unknowns));
    return u;
}
