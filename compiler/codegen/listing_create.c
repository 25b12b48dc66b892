/* Rewrites a program as a listing. */
#include "compiler/codegen/emit.h"

static int slot_of(const instruction *i, int k) {
    return i->operand[k] < 0 ? 0 : i->slot[k] + 1;
}

static listing_entry product_entry(const program *p, const instruction *i) {
    const bool first_real = p->code[i->operand[0]].real, second_real = p->code[i->operand[1]].real;
    return (listing_entry){first_real || second_real ? LISTED_REAL_PRODUCT : LISTED_PRODUCT,
                           i->op == OP_SUB_PRODUCT ? -1 : 1,
                           i->slot[3] + 1,
                           slot_of(i, first_real),
                           slot_of(i, !first_real),
                           slot_of(i, 2)};
}

/* Pi is the constant after the program's own. */
static listing_entry listed(const program *p, const instruction *i) {
    static const short loads[] = {[BANK_UNKNOWN] = LISTED_UNKNOWN,
                                  [BANK_PARAMETER] = LISTED_PARAMETER,
                                  [BANK_REAL] = LISTED_REAL_INPUT};
    static const short functions[] = {
        [OP_SIZE] = LISTED_SIZE, [OP_INV] = LISTED_INV,   [OP_MAX] = LISTED_MAX,
        [OP_EXP] = LISTED_EXP,   [OP_LOG] = LISTED_LOG,   [OP_SIN] = LISTED_SIN,
        [OP_COS] = LISTED_COS,   [OP_SQRT] = LISTED_SQRT, [OP_CONJ] = LISTED_CONJ,
        [OP_REAL] = LISTED_REAL, [OP_IMAG] = LISTED_IMAG, [OP_ABS] = LISTED_ABS};
    const int result = i->slot[3] + 1, a = slot_of(i, 0), b = slot_of(i, 1);
    switch (i->op) {
    case OP_CONSTANT: return (listing_entry){LISTED_CONSTANT, 0, result, i->index, 0, 0};
    case OP_PI: return (listing_entry){LISTED_CONSTANT, 0, result, p->constant_count, 0, 0};
    case OP_INPUT: return (listing_entry){loads[i->bank], 0, result, i->index, 0, 0};
    case OP_OUTPUT: return (listing_entry){LISTED_OUTPUT, 0, i->index, a, 0, 0};
    case OP_ADD: return (listing_entry){LISTED_SUM, 1, result, b, 0, a};
    case OP_SUB: return (listing_entry){LISTED_SUM, -1, result, b, 0, a};
    case OP_NEG: return (listing_entry){LISTED_SUM, -1, result, a, 0, 0};
    /* As in MPC, nothing is chopped. */
    case OP_CHOP: return (listing_entry){LISTED_SUM, 1, result, a, 0, 0};
    case OP_MUL:
    case OP_ADD_PRODUCT:
    case OP_SUB_PRODUCT: return product_entry(p, i);
    default: return (listing_entry){functions[i->op], 0, result, a, b, 0};
    }
}

const listing *listing_create(arena *a, const program *p) {
    listing_entry *entries = NEW(a, listing_entry, p->count);
    for (int k = 0; k < p->count; k++)
        entries[k] = listed(p, &p->code[k]);
    listing_constant *constants = NEW(a, listing_constant, p->constant_count + 1);
    double re[2], im[2];
    for (int k = 0; k < p->constant_count; k++) {
        split_rational(re, 2, p->constants[k].exact->re);
        split_rational(im, 2, p->constants[k].exact->im);
        constants[k] = (listing_constant){re[0], re[1], im[0], im[1]};
    }
    split_pi(re, 2);
    constants[p->constant_count] = (listing_constant){re[0], re[1], 0, 0};
    const listing result = {p->count, p->constant_count + 1, p->slot_count + 1, entries, constants};
    return COPY(a, &result, 1);
}
