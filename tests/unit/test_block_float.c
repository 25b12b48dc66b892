/* Block floating point against MPC at a far higher precision. Six limbs have the largest errors. */
#define LIMBS 6
#include "runtime/numeric/block_float.h"
#include "support/random.h"
#include "tests/support/harness.h"

enum { EXACT_BITS = 4000, DRAWS = 20000 };

/* Runs of zeros and ones, which test the carries, at sizes near each other or far apart. */
static void draw_part(mpfr_ptr x, random_state *r) {
    mpfr_set_zero(x, 1);
    const int words = (int)(random_bits(r) % 9);
    for (int k = 0; k < words; k++) {
        const uint64_t choices[] = {0, 1, UINT64_MAX, random_bits(r), random_bits(r)};
        mpfr_mul_2si(x, x, 64, MPFR_RNDN);
        mpfr_add_ui(x, x, choices[random_bits(r) % 5], MPFR_RNDN);
    }
    const uint64_t spread = random_bits(r) % 4 ? 3 : 500;
    mpfr_mul_2si(x, x, (long)(random_bits(r) % spread) - 64L * words, MPFR_RNDN);
    mpfr_setsign(x, x, random_bits(r) % 2, MPFR_RNDN);
}

static double log2_modulus(mpc_srcptr z) {
    MPFR_DECL_INIT(modulus, 53);
    mpc_abs(modulus, z, MPFR_RNDN);
    mpfr_log2(modulus, modulus, MPFR_RNDN);
    return mpfr_get_d(modulus, MPFR_RNDN);
}

static void assert_within(const block_float *found, mpc_srcptr exact, double log2_size,
                          mpc_ptr spare) {
    block_to_precise(spare, found);
    mpc_sub(spare, spare, exact, MPC_RNDNN);
    assert_true(log2_modulus(spare) <= log2_size - BLOCK_FLOAT_BITS(LIMBS));
}

/* Leaves in `exact` the number that the result holds. */
static block_float rounded(mpc_ptr exact, mpc_ptr spare) {
    block_float z;
    block_of_precise(&z, exact);
    assert_within(&z, exact, log2_modulus(exact), spare);
    block_to_precise(exact, &z);
    return z;
}

ARENA_TEST(every_operation_is_within_its_bound) {
    random_state r = random_stream(1, "block floating point");
    mpc_ptr x = precise_vector(a, 5, EXACT_BITS), exact = x + 3, spare = x + 4;
    for (int draw = 0; draw < DRAWS; draw++) {
        block_float z[3], found;
        for (int k = 0; k < 3; k++) {
            draw_part(mpc_realref(x + k), &r);
            draw_part(mpc_imagref(x + k), &r);
            mpc_mul_2si(x + k, x + k, k == 1 ? 0 : 5000L * (draw % 3 - 1), MPC_RNDNN);
            if (k == 2 && draw % 2) { /* the sum then cancels to some depth */
                mpc_mul_2si(x + 2, x + 2, -(long)(random_bits(&r) % 900), MPC_RNDNN);
                mpc_fma(x + 2, x, x + 1, x + 2, MPC_RNDNN);
            }
            z[k] = rounded(x + k, spare);
        }
        mpc_mul(exact, x, x + 1, MPC_RNDNN);
        const double product = log2_modulus(exact), added = log2_modulus(x + 2);
        block_multiply(&found, z, z + 1);
        assert_within(&found, exact, product, spare);
        mpc_sub(exact, x + 2, exact, MPC_RNDNN);
        block_fuse(&found, z + 2, -1, z, z + 1);
        assert_within(&found, exact, fmax(product, added), spare);
        mpc_add(exact, x + 2, x, MPC_RNDNN);
        block_sum(&found, z + 2, 1, z);
        assert_within(&found, exact, fmax(log2_modulus(x), added), spare);
        if (!z[0].exponent)
            continue;
        mpc_ui_div(exact, 1, x, MPC_RNDNN);
        block_invert(&found, z);
        assert_within(&found, exact, log2_modulus(exact), spare);
    }
}

ARENA_TEST(doubles_come_back_unchanged) {
    (void)a;
    const double parts[] = {0, 1, -1, 0.1, -0.7, 3e-40, -3e-40, 1 - DBL_EPSILON / 2};
    for (int k = 0; k < 64; k++) {
        const double complex given = CMPLX(parts[k / 8], parts[k % 8]);
        block_float z;
        block_of_double(&z, given, 0);
        assert_true(block_fraction(&z) * ldexp(1, block_exponent(&z)) == given);
    }
}

ARENA_TEST(what_is_no_number_stays_so) {
    (void)a;
    const block_float zero = {0};
    block_float z, one;
    block_of_double(&one, 1, 0);
    block_invert(&z, &zero);
    assert_true(block_is_nan(&z));
    block_fuse(&z, &one, 1, &z, &zero);
    block_sum(&z, &z, -1, &z);
    assert_true(isnan(creal(block_fraction(&z))));
    block_of_double(&z, 3, 0);
    for (int k = 0; k < 70; k++)
        block_multiply(&z, &z, &z);
    assert_true(block_is_nan(&z));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_operation_is_within_its_bound),
        cmocka_unit_test(doubles_come_back_unchanged),
        cmocka_unit_test(what_is_no_number_stays_so),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
