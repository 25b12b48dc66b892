/* Stochastic arithmetic over MPFR, with the digits in an arena. */
#include "runtime/numeric/stochastic.h"

#include <string.h>

/* The cost of a multiplication is 1 for short numbers, and grows as this power of their length. */
static const double SHORT_BITS = 500, MULTIPLICATION_EXPONENT = 1.6;
/* A new number counts as so many multiplications, so that a limit on work also bounds the memory.
 */
static const double NEW_NUMBER_WORK = 16;

stochastic_pool *stochastic_pool_create(arena *a, int bits, double most_work, uint64_t seed) {
    stochastic_pool *p = NEW(a, stochastic_pool, 1);
    p->arena = a;
    p->most_work = most_work;
    /* MPFR is quickest with one bit less than a whole number of limbs. */
    p->bits = (bits + STOCHASTIC_SPOILT_BITS) | (GMP_NUMB_BITS - 1);
    p->multiplication_work = 1 + pow(p->bits / SHORT_BITS, MULTIPLICATION_EXPONENT);
    p->random = random_stream(seed, "stochastic arithmetic");
    p->spare = stochastic_zero(p);
    p->one = stochastic_power_of_two(p, 0);
    return p;
}

void stochastic_clear(stochastic *z) {
    for (int c = 0; c < STOCHASTIC_COPIES; c++) {
        mpfr_set_zero(mpc_realref(z->copy[c]), 1);
        mpfr_set_zero(mpc_imagref(z->copy[c]), 1);
    }
}

stochastic *stochastic_zero(stochastic_pool *p) {
    stochastic *z = p->unused;
    if (z) {
        p->unused = z->next_unused;
        stochastic_clear(z);
        return z;
    }
    p->work += NEW_NUMBER_WORK * p->multiplication_work;
    const size_t size = mpfr_custom_get_size(p->bits);
    z = arena_alloc(p->arena, 1, sizeof *z + size * 2 * STOCHASTIC_COPIES);
    char *digits = (char *)(z + 1);
    for (int k = 0; k < 2 * STOCHASTIC_COPIES; k++, digits += size) {
        mpfr_ptr part = k % 2 ? mpc_imagref(z->copy[k / 2]) : mpc_realref(z->copy[k / 2]);
        (mpfr_custom_init_set)(part, MPFR_ZERO_KIND, 0, p->bits, digits);
    }
    return z;
}

stochastic *stochastic_power_of_two(stochastic_pool *p, long exponent) {
    stochastic *z = stochastic_zero(p);
    for (int c = 0; c < STOCHASTIC_COPIES; c++)
        mpfr_set_ui_2exp(mpc_realref(z->copy[c]), 1, exponent, MPFR_RNDN);
    return z;
}

void stochastic_release(stochastic_pool *p, stochastic *z) {
    z->next_unused = p->unused;
    p->unused = z;
}

/* Changes the last bits at random. The lowest bit of the limb lies beyond the precision. */
static void spoil(stochastic_pool *p, mpfr_ptr x) {
    if (mpfr_regular_p(x))
        *(mp_limb_t *)mpfr_custom_get_significand(x) ^=
            (mp_limb_t)(random_bits(&p->random) >> (64 - STOCHASTIC_SPOILT_BITS) << 1);
}

void stochastic_rounded(stochastic_pool *p, stochastic *z) {
    spoil(p, mpc_realref(z->copy[STOCHASTIC_SHADOW]));
    spoil(p, mpc_imagref(z->copy[STOCHASTIC_SHADOW]));
}

/* Units and ones make up half of all factors, and MPFR would multiply by them limb by limb. */
static bool is_power_of_two(const stochastic_pool *p, mpfr_srcptr x) {
    const mp_limb_t *limbs = mpfr_custom_get_significand(x);
    return mpfr_regular_p(x) && limbs[p->bits / GMP_NUMB_BITS] << 1 == 0 && mpfr_min_prec(x) == 1;
}

/* Only inexact results are spoilt, so terms that cancel exactly leave nothing behind. */
static void add_real_product(stochastic_pool *p, mpfr_ptr sum, int sign, mpfr_srcptr x,
                             mpfr_srcptr y, bool shadow) {
    if (mpfr_zero_p(x) || mpfr_zero_p(y))
        return;
    mpfr_ptr product = mpfr_zero_p(sum) ? sum : mpc_realref(p->spare->copy[0]);
    if (is_power_of_two(p, x)) {
        mpfr_mul_2si(product, y, mpfr_get_exp(x) - 1, MPFR_RNDN);
        sign *= mpfr_sgn(x);
    } else if (mpfr_mul(product, x, y, MPFR_RNDN) && shadow) {
        spoil(p, product);
    }
    if (product == sum && sign < 0)
        mpfr_neg(sum, sum, MPFR_RNDN);
    if (product != sum && (sign > 0 ? mpfr_add : mpfr_sub)(sum, sum, product, MPFR_RNDN) && shadow)
        spoil(p, sum);
}

void stochastic_add_product(stochastic_pool *p, stochastic *sum, int sign, const stochastic *x,
                            const stochastic *y) {
    p->work += p->multiplication_work;
    for (int c = 0; c < STOCHASTIC_COPIES; c++) {
        mpfr_ptr re = mpc_realref(sum->copy[c]), im = mpc_imagref(sum->copy[c]);
        mpc_srcptr u = x->copy[c], v = y->copy[c];
        const bool shadow = c == STOCHASTIC_SHADOW;
        add_real_product(p, re, sign, mpc_realref(u), mpc_realref(v), shadow);
        add_real_product(p, re, -sign, mpc_imagref(u), mpc_imagref(v), shadow);
        add_real_product(p, im, sign, mpc_realref(u), mpc_imagref(v), shadow);
        add_real_product(p, im, sign, mpc_imagref(u), mpc_realref(v), shadow);
    }
}

/* MPC may swap the digits of a result for its own, so it is given a number from the heap. */
stochastic *stochastic_function(stochastic_pool *p, operation op, const stochastic *x,
                                const stochastic *y) {
    stochastic *z = stochastic_zero(p);
    mpc_t result;
    mpc_init2(result, p->bits);
    for (int c = 0; c < STOCHASTIC_COPIES; c++) {
        evaluate_precise_function(op, result, x->copy[c], y->copy[c]);
        mpc_set(z->copy[c], result, MPC_RNDNN);
    }
    mpc_clear(result);
    stochastic_rounded(p, z);
    return z;
}

double stochastic_log2(const stochastic *z) {
    return precise_log2(z->copy[STOCHASTIC_VALUE]);
}

double stochastic_log2_noise(stochastic_pool *p, const stochastic *z) {
    mpc_sub(p->spare->copy[0], z->copy[STOCHASTIC_VALUE], z->copy[STOCHASTIC_SHADOW], MPC_RNDNN);
    return precise_log2(p->spare->copy[0]);
}

static bool is_exactly_zero(const stochastic *z) {
    for (int c = 0; c < STOCHASTIC_COPIES; c++)
        if (!mpfr_zero_p(mpc_realref(z->copy[c])) || !mpfr_zero_p(mpc_imagref(z->copy[c])))
            return false;
    return true;
}

static void reserve(stochastic_pool *p, sparse_vector *v, int count) {
    if (count <= v->capacity)
        return;
    v->capacity = count > 2 * v->capacity ? count : 2 * v->capacity;
    sparse_entry *entries = NEW(p->arena, sparse_entry, v->capacity);
    if (v->count)
        memcpy(entries, v->entries, (size_t)v->count * sizeof *entries);
    v->entries = entries;
}

stochastic *sparse_append(stochastic_pool *p, sparse_vector *v, uint64_t key) {
    reserve(p, v, v->count + 1);
    v->entries[v->count] = (sparse_entry){key, stochastic_zero(p)};
    return v->entries[v->count++].number;
}

void sparse_clear(stochastic_pool *p, sparse_vector *v) {
    while (v->count)
        stochastic_release(p, v->entries[--v->count].number);
}

int sparse_count_below(const sparse_vector *v, uint64_t key) {
    int low = 0, high = v->count;
    while (low < high) {
        const int middle = low + (high - low) / 2;
        if (v->entries[middle].key < key)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

stochastic *sparse_find(const sparse_vector *v, uint64_t key) {
    const int at = sparse_count_below(v, key);
    return at < v->count && v->entries[at].key == key ? v->entries[at].number : NULL;
}

/* The two lists are merged from their ends into the end of the room, and the gap is then closed. */
void sparse_add_multiple(stochastic_pool *p, sparse_vector *sum, int sign, const stochastic *factor,
                         const sparse_vector *v, uint64_t shift) {
    if (!v->count)
        return;
    const int room = sum->count + v->count;
    reserve(p, sum, room);
    sparse_entry *entries = sum->entries;
    int unread = sum->count, written = room;
    for (int k = v->count - 1; k >= 0; k--) {
        const uint64_t key = v->entries[k].key + shift;
        while (unread && entries[unread - 1].key > key)
            entries[--written] = entries[--unread];
        const bool shared = unread && entries[unread - 1].key == key;
        stochastic *number = shared ? entries[--unread].number : stochastic_zero(p);
        stochastic_add_product(p, number, sign, factor, v->entries[k].number);
        if (is_exactly_zero(number))
            stochastic_release(p, number);
        else
            entries[--written] = (sparse_entry){key, number};
    }
    memmove(entries + unread, entries + written, (size_t)(room - written) * sizeof *entries);
    sum->count = unread + room - written;
}
