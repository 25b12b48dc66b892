/* Lanes on the GPU: one thread each. */
#pragma once

#define DEVICE static __device__ __forceinline__
#define ROUTINE static __device__ __noinline__
#define ROLLED _Pragma("unroll 1")
/* Double-double operations are long, and their arrays lie in memory, so no loop is unrolled. */
#undef UNROLL
#undef ROLLED_IF_WIDE
#ifdef DOUBLE_DOUBLE
#define UNROLL ROLLED
#define ROLLED_IF_WIDE ROLLED
#else
#define UNROLL _Pragma("unroll")
#define ROLLED_IF_WIDE
#endif
#define LANE(value, l) (value)

/* A block has at most GPU_BLOCK threads (runtime/device/launch.h). Asking that only two blocks fit
 * on a multiprocessor allows each thread the most registers. Without that bound, ptxas gives large
 * kernels few registers and spills the rest. */
#define LAUNCH_BOUNDS __launch_bounds__(128, 2)
#ifndef ENTRY
#define ENTRY(name) name##_entry
#endif
/* Before sm_70, arguments whose address is taken are copied for each thread. */
#if defined __CUDA_ARCH__ && __CUDA_ARCH__ < 700
#define GRID_CONSTANT
#else
#define GRID_CONSTANT __grid_constant__
#endif
/* A launch takes `count` items, from `first` on. */
#undef KERNEL
#define KERNEL(name)                                                                             \
    extern "C" __global__ void LAUNCH_BOUNDS ENTRY(name)(const GRID_CONSTANT name##_arguments a, \
                                                         uint64_t count, uint64_t first) {       \
        const uint64_t thread = (uint64_t)blockIdx.x * blockDim.x + threadIdx.x;                 \
        if (thread < count)                                                                      \
            name(0, &a, first + thread);                                                         \
    }

typedef real lane;
typedef bool mask;

DEVICE lane choose(mask condition, lane yes, lane no) {
    return condition ? yes : no;
}

DEVICE bool any(mask condition) {
    return condition;
}

/* As `any`, over all the lanes that run in step. Every one of them must call it. */
DEVICE bool any_in_warp(mask condition) {
    return __any_sync(0xffffffffU, condition);
}

#define WARP_LANES 32

DEVICE bool leads_warp(void) {
    return threadIdx.x % 32 == 0;
}

/* The value of the lane that leads. */
DEVICE uint32_t first_in_warp(uint32_t value) {
    return __shfl_sync(0xffffffffU, value, 0);
}

/* Numbers those lanes of the warp in which the condition holds, and returns how many they are. */
DEVICE uint32_t rank_in_warp(uint32_t *ranks, mask condition) {
    const uint32_t peers = __ballot_sync(0xffffffffU, condition);
    *ranks = __popc(peers & ((1U << threadIdx.x % 32) - 1));
    return __popc(peers);
}

DEVICE lane absolute(lane a) {
    return fabs(a);
}

DEVICE lane square_root(lane a) {
    return sqrt(a);
}

/* a b + c with one rounding, and a product that is never fused into a later sum. */
#define HAS_FUSED
#define fused __fma_rn
#define rounded_product __dmul_rn

#ifdef DOUBLE_DOUBLE
/* These kernels round just as a CPU does, and their sizes go beyond the range of a float. */
DEVICE lane reciprocal(lane a) {
    return 1 / a;
}

DEVICE lane rough_reciprocal(lane a) {
    return 1 / a;
}

DEVICE lane rough_root(lane a) {
    return sqrt(a);
}
#else
/* To about six digits, for weights and step sizes. */
DEVICE float rough_reciprocal(float a) {
    asm("rcp.approx.ftz.f32 %0, %0;" : "+f"(a));
    return a;
}

DEVICE double rough_reciprocal(double a) {
    asm("rcp.approx.ftz.f64 %0, %0;" : "+d"(a));
    return a;
}

DEVICE lane rough_root(lane a) {
    float root = (float)a;
    asm("sqrt.approx.ftz.f32 %0, %0;" : "+f"(root));
    return root;
}

/* Accurate to about the last place, without the branch to a slow path that a division has. With
 * e = 1 - a guess, 1/a = guess (1 + e + e^2 + ...), and these three terms triple the digits. */
DEVICE lane reciprocal(lane a) {
    lane guess = rough_reciprocal(a);
#ifndef SINGLE
    const lane error = fma(-a, guess, 1.0);
    guess = fma(guess, fma(error, error, error), guess);
#endif
    return guess;
}
#endif

/* Each returns the value from before. */
DEVICE uint32_t atomic_add(uint32_t *counter, uint32_t amount) {
    return atomicAdd(counter, amount);
}

DEVICE uint64_t atomic_add_wide(uint64_t *counter, uint64_t amount) {
    return atomicAdd((unsigned long long *)counter, amount);
}

DEVICE uint32_t atomic_swap(uint32_t *place, uint32_t value) {
    return atomicExch(place, value);
}

/* Adds 1. From sm_70, the threads of a warp that are here with the same counter share one atomic
 * operation. */
DEVICE uint32_t atomic_increment(uint32_t *counter) {
#if defined __CUDA_ARCH__ && __CUDA_ARCH__ < 700
    return atomicAdd(counter, 1);
#else
    const uint32_t peers = __match_any_sync(__activemask(), (uint64_t)counter);
    const uint32_t rank = __popc(peers & ((1U << threadIdx.x % 32) - 1));
    const uint32_t first = rank == 0 ? atomicAdd(counter, __popc(peers)) : 0;
    return __shfl_sync(peers, first, __ffs(peers) - 1) + rank;
#endif
}
