/* Lanes on the CPU: the elements of a vector register, or one scalar. */
#pragma once

#ifdef SCOPED
#define real_bits SCOPED(real_bits)
#define lane SCOPED(lane)
#define mask SCOPED(mask)
#define choose SCOPED(choose)
#define any SCOPED(any)
#define absolute SCOPED(absolute)
#define square_root SCOPED(square_root)
#define reciprocal SCOPED(reciprocal)
#define fused SCOPED(fused)
#define rounded_product SCOPED(rounded_product)
#define rank_in_warp SCOPED(rank_in_warp)
#define atomic_add SCOPED(atomic_add)
#define atomic_add_wide SCOPED(atomic_add_wide)
#define atomic_swap SCOPED(atomic_swap)
#define atomic_increment SCOPED(atomic_increment)
#endif

#define DEVICE static inline __attribute__((always_inline, unused))
#define ROUTINE static __attribute__((noinline, unused))
#define UNROLL
#define ROLLED
#define ROLLED_IF_WIDE

#ifndef ENTRY
#define ENTRY(name) name##_entry
#endif
#define KERNEL(name)                                                                         \
    void ENTRY(name)(const kernel_model *m, const void *a, uint64_t first, uint64_t count) { \
        for (uint64_t item = first; item < first + count; item++)                            \
            name(m, (const name##_arguments *)a, item);                                      \
    }

#undef BUILTIN
#ifdef SINGLE
typedef int32_t real_bits;
#define BUILTIN(name) __builtin_##name##f
#else
typedef int64_t real_bits;
#define BUILTIN(name) __builtin_##name
#endif

#undef LANE
#if LANES == 1
typedef real lane;
typedef int mask;
#define LANE(value, l) (value)

DEVICE lane choose(mask condition, lane yes, lane no) {
    return condition ? yes : no;
}

DEVICE bool any(mask condition) {
    return condition;
}

DEVICE lane absolute(lane a) {
    return BUILTIN(fabs)(a);
}

DEVICE lane square_root(lane a) {
    return BUILTIN(sqrt)(a);
}
#else
typedef real lane __attribute__((vector_size(LANES * sizeof(real))));
typedef __typeof__((lane){0} < (lane){0}) mask;
#define LANE(value, l) (value)[l]

DEVICE lane choose(mask condition, lane yes, lane no) {
    return (lane)((condition & (mask)yes) | (~condition & (mask)no));
}

DEVICE bool any(mask condition) {
    real_bits all = 0;
    _Pragma("GCC unroll 16") for (int l = 0; l < LANES; l++) all |= condition[l];
    return all != 0;
}

DEVICE lane absolute(lane a) {
    return (lane)((mask)a & ~(mask)(-(lane){0}));
}

DEVICE lane square_root(lane a) {
    for (int l = 0; l < LANES; l++)
        a[l] = BUILTIN(sqrt)(a[l]);
    return a;
}
#endif

#if defined DOUBLE_DOUBLE && \
    (defined __FP_FAST_FMA || defined __FMA__ || defined __FMA4__ || !defined __x86_64__)
#define HAS_FUSED

/* a b + c with one rounding. */
DEVICE lane fused(lane a, lane b, lane c) {
#if LANES == 8 && defined __AVX512F__
    return __builtin_ia32_vfmaddpd512_mask(a, b, c, 0xff, 4 /* the current rounding mode */);
#elif LANES == 4 && defined __FMA__
    return __builtin_ia32_vfmaddpd256(a, b, c);
#else
    for (int l = 0; l < LANES; l++)
        LANE(a, l) = __builtin_fma(LANE(a, l), LANE(b, l), LANE(c, l));
    return a;
#endif
}

/* Adding zero may change the sign of a zero, so no compiler turns this back into a product that it
 * could fuse into a later sum. */
DEVICE lane rounded_product(lane a, lane b) {
    const lane zero = {0};
    return fused(a, b, zero);
}
#endif

/* A CPU has no warps, and computes exactly what a GPU may approximate. */
#define WARP_LANES LANES
#define any_in_warp any
#define leads_warp() true
#define first_in_warp(value) (value)
#define rough_reciprocal reciprocal
#define rough_root square_root

DEVICE uint32_t rank_in_warp(uint32_t *ranks, mask condition) {
    uint32_t count = 0;
    for (int l = 0; l < LANES; l++) {
        ranks[l] = count;
        count += LANE(condition, l) != 0;
    }
    return count;
}

DEVICE lane reciprocal(lane a) {
    return 1 / a;
}

/* Each returns the value from before. */
DEVICE uint32_t atomic_add(uint32_t *counter, uint32_t amount) {
    return __atomic_fetch_add(counter, amount, __ATOMIC_RELAXED);
}

DEVICE uint64_t atomic_add_wide(uint64_t *counter, uint64_t amount) {
    return __atomic_fetch_add(counter, amount, __ATOMIC_RELAXED);
}

DEVICE uint32_t atomic_swap(uint32_t *place, uint32_t value) {
    return __atomic_exchange_n(place, value, __ATOMIC_RELAXED);
}

DEVICE uint32_t atomic_increment(uint32_t *counter) {
    return atomic_add(counter, 1);
}
