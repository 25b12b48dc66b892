#include "tests/support/exact.h"

static void release(void *object) {
    rational *x = object;
    mpq_clears(x->re, x->im, NULL);
}

rational *exact_vector(arena *a, int count) {
    rational *vector = NEW(a, rational, count);
    for (int i = 0; i < count; i++) {
        mpq_inits(vector[i].re, vector[i].im, NULL);
        arena_defer(a, release, &vector[i]);
    }
    return vector;
}

rational *exact_random(arena *a, random_state *r, int count, bool real) {
    rational *vector = exact_vector(a, count);
    for (int i = 0; i < count; i++) {
        mpq_set_d(vector[i].re, (double)(2 * (int)(random_bits(r) % 128) - 127) / 64);
        mpq_set_d(vector[i].im, real ? 0 : (double)((int)(random_bits(r) % 255) - 127) / 64);
    }
    return vector;
}

void exact_add(rational *sum, const rational *x, const rational *y, int sign) {
    (sign < 0 ? mpq_sub : mpq_add)(sum->re, x->re, y->re);
    (sign < 0 ? mpq_sub : mpq_add)(sum->im, x->im, y->im);
}

void exact_multiply(rational *product, const rational *x, const rational *y) {
    mpq_t parts[4];
    for (int k = 0; k < 4; k++) {
        mpq_init(parts[k]);
        mpq_mul(parts[k], k % 2 ? x->im : x->re, k / 2 ? y->im : y->re);
    }
    mpq_sub(product->re, parts[0], parts[3]);
    mpq_add(product->im, parts[1], parts[2]);
    mpq_clears(parts[0], parts[1], parts[2], parts[3], NULL);
}

bool exact_equal(const rational *x, const rational *y) {
    return mpq_equal(x->re, y->re) && mpq_equal(x->im, y->im);
}

double complex exact_round(const rational *x) {
    return CMPLX(mpq_get_d(x->re), mpq_get_d(x->im));
}

static void invert(rational *result, const rational *x, rational *spare) {
    mpq_set(result->re, x->re);
    mpq_neg(result->im, x->im);
    exact_multiply(spare, x, result);
    mpq_div(result->re, result->re, spare->re);
    mpq_div(result->im, result->im, spare->re);
}

rational *exact_run(arena *a, const program *p, const rational *unknowns,
                    const rational *parameters, const rational *reals) {
    rational *outputs = exact_vector(a, p->output_count),
             *work = exact_vector(a, p->slot_count + 2);
    rational *spare = &work[p->slot_count];
    const rational *zero = spare + 1, *banks[BANK_COUNT] = {unknowns, parameters, reals};
    for (const instruction *i = p->code; i < p->code + p->count; i++) {
        const rational *x = &work[i->slot[0]], *y = &work[i->slot[1]];
        rational *result = &work[i->slot[3]];
        int sign = i->op == OP_SUB || i->op == OP_SUB_PRODUCT ? -1 : 1;
        switch (i->op) {
        case OP_CONSTANT: exact_add(result, zero, p->constants[i->index].exact, 1); break;
        case OP_INPUT: exact_add(result, zero, &banks[i->bank][i->index], 1); break;
        case OP_ADD:
        case OP_SUB: exact_add(result, x, y, sign); break;
        case OP_NEG: exact_add(result, zero, x, -1); break;
        case OP_MUL: exact_multiply(result, x, y); break;
        case OP_INV: invert(result, x, spare); break;
        case OP_ADD_PRODUCT:
        case OP_SUB_PRODUCT:
            exact_multiply(spare, x, y);
            exact_add(result, &work[i->slot[2]], spare, sign);
            break;
        /* There is no rounding to chop, so the sizes that say how much are not needed. */
        case OP_SIZE:
        case OP_CHOP: exact_add(result, zero, x, 1); break;
        case OP_OUTPUT: exact_add(&outputs[i->index], zero, x, 1); break;
        default: arena_fail(a, LOCKSTEP_FAILED, "operation %d has no exact value", i->op);
        }
    }
    return outputs;
}
