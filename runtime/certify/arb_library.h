/* Arb, the library of ball arithmetic. It is opened when a proof is first wanted, so that the
 * program starts quickly, and runs on machines that lack it. */
#ifndef RUNTIME_CERTIFY_ARB_LIBRARY_H
#define RUNTIME_CERTIFY_ARB_LIBRARY_H

/* From version 3 on, it is part of FLINT. */
#if __has_include(<flint/acb_mat.h>)
#include <flint/acb_mat.h>
#include <flint/fmpz.h>
#else
#include <acb_mat.h>
#endif

#include "support/arena.h"

/* The headers give only types and macros. Their inline functions call into the library, so those
 * too are taken from its own copies. */
/* clang-format off */
#define ARB_FUNCTIONS(X) \
    X(_acb_vec_clear) X(_acb_vec_init) X(acb_abs) X(acb_add) X(acb_addmul) X(acb_conj) \
    X(acb_const_pi) X(acb_contains_zero) X(acb_cos) X(acb_exp) X(acb_get_mid) X(acb_inv) \
    X(acb_is_finite) X(acb_is_zero) X(acb_log) X(acb_mat_approx_inv) X(acb_mat_clear) \
    X(acb_mat_entry_ptr) X(acb_mat_init) X(acb_mul) X(acb_mul_2exp_si) X(acb_neg) X(acb_set) \
    X(acb_set_d_d) X(acb_sin) X(acb_sqrt) X(acb_sub) X(acb_submul) X(acb_zero) X(arb_abs) \
    X(arb_add) X(arb_add_error_2exp_si) X(arb_contains_zero) X(arb_fmpz_div_fmpz) \
    X(arb_is_positive) X(arb_is_zero) X(arb_max) X(arb_set) X(arb_zero) \
    X(arf_abs_bound_lt_2exp_si) X(arf_get_d) X(flint_cleanup) X(fmpz_clear) X(fmpz_set_mpz) \
    X(mag_get_d) X(mag_set_d)
/* clang-format on */

#define ARB_FIELD(name) __typeof__(name) *name;
typedef struct arb_library {
    ARB_FUNCTIONS(ARB_FIELD)
} arb_library;

/* Fails, saying what to install, if there is none. */
const arb_library *arb_open(arena *a);

/* Frees what Arb caches for this thread, after whatever is made in `a` from now on. */
void arb_use_on_thread(arena *a, const arb_library *arb);

/* `count` zeros that are cleared with the arena. */
acb_ptr arb_vector(arena *a, const arb_library *arb, int count);

#endif
