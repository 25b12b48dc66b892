/* What a kernel is written in, so that one source serves CUDA, compiled C and the interpreter.
 *
 * A `lane` holds one real number for each of LANES paths: a scalar on the GPU and wherever LANES is
 * 1, and a GCC vector otherwise. A comparison of lanes gives a `mask`. Vector C has no ?:, && or !,
 * so use choose, &, | and unless. Idle lanes may hold NaN: select, and never multiply by a mask.
 *
 * A kernel NAME is the function
 *
 *     DEVICE void NAME(const kernel_model *m, const NAME_arguments *a, uint64_t item)
 *
 * followed by KERNEL(NAME). It learns the problem's sizes from SHAPE(SIZE), which is a constant
 * when compiled and is read from `m` when interpreted, and it calls generated code with RUN.
 *
 * A generated solver reads this file, and every file that includes it, once for each of its kernels
 * in one translation unit. C has no namespaces, so such a file keeps three rules:
 *
 *   - Under `#ifdef SCOPED`, it defines each of its functions and types as SCOPED(that name), which
 *     adds the kernel's suffix. The kernel's own function needs no such line.
 *   - It has `#pragma once` instead of a guard, which would hide it from the second kernel.
 *   - It undefines a macro before defining it, if the definition depends on the kernel.
 *
 * A file that does not include this one is read only once, and shared with the host. Its structures
 * must have no member with a scoped name. The C compiler refuses a solver that breaks a rule. */
#pragma once

#include "runtime/kernels/lane/base.h"

#ifdef SCOPED
#define real SCOPED(real)
#define stored_complex SCOPED(stored_complex)
#define complex_lane SCOPED(complex_lane)
#define broadcast SCOPED(broadcast)
#define unless SCOPED(unless)
#define complex_of SCOPED(complex_of)
#define plus SCOPED(plus)
#define minus SCOPED(minus)
#define scaled SCOPED(scaled)
#define plus_scaled SCOPED(plus_scaled)
#define times SCOPED(times)
#define plus_product SCOPED(plus_product)
#define minus_product SCOPED(minus_product)
#define conjugate SCOPED(conjugate)
#define abs2 SCOPED(abs2)
#define abs1 SCOPED(abs1)
#define inverse SCOPED(inverse)
#define choose_number SCOPED(choose_number)
#define larger SCOPED(larger)
#define smaller SCOPED(smaller)
#endif

#ifndef LANES
#define LANES 1
#endif

/* A real number in the kernel's arithmetic, and a complex one as it lies in memory. */
#ifdef SINGLE
typedef float real;
typedef complex_float stored_complex;
#else
typedef double real;
typedef complex_double stored_complex;
#endif

#ifdef __CUDACC__
#include "runtime/kernels/lane/lane_cuda.h"
#else
#include "runtime/kernels/lane/lane_cpu.h"
#endif

#ifdef INTERPRETED
#define SHAPE(name) (m->shapes[SHAPE_##name])
#define RUN(name, out, unknowns, parameters, reals) \
    interpret(m, PROGRAM_##name, out, unknowns, parameters, reals)
#else
typedef struct kernel_model kernel_model;
#define SHAPE(name) (name)
#define RUN(name, out, unknowns, parameters, reals) \
    generated_##name(out, unknowns, parameters, reals)
#endif

/* The length of an array for SHAPE(name) items, which C does not allow to be 0. */
#define ROOM(name) (SHAPE(name) > 0 ? SHAPE(name) : 1)

/* A loop that is unrolled on the GPU, so that the arrays it indexes can stay in registers. */
#define EACH(i, count) UNROLL for (int i = 0; i < (count); i++)
/* One that is never unrolled, because its copies would cost more to compile than they save. */
#define LOOP(i, count) ROLLED for (int i = 0; i < (count); i++)
/* One that the compiler may unroll, unless it works on double-double numbers. */
#define SPAN(i, first, end) ROLLED_IF_WIDE for (int i = (first); i < (end); i++)
#define EACH_LANE(l) for (int l = 0; l < LANES; l++)

/* One complex number for each lane. */
#if LANES == 1
typedef stored_complex complex_lane;
#else
typedef struct complex_lane {
    lane re, im;
} complex_lane;
#endif

/* The same value in every lane. */
DEVICE lane broadcast(real value) {
    const lane zero = {0};
    return value - zero;
}

/* The logical negation. */
DEVICE mask unless(mask condition) {
    return condition == 0;
}

DEVICE complex_lane complex_of(lane re, lane im) {
    const complex_lane z = {re, im};
    return z;
}

DEVICE complex_lane plus(complex_lane a, complex_lane b) {
    return complex_of(a.re + b.re, a.im + b.im);
}

DEVICE complex_lane minus(complex_lane a, complex_lane b) {
    return complex_of(a.re - b.re, a.im - b.im);
}

DEVICE complex_lane scaled(complex_lane a, lane factor) {
    return complex_of(a.re * factor, a.im * factor);
}

/* a + factor b */
DEVICE complex_lane plus_scaled(complex_lane a, complex_lane b, lane factor) {
    return complex_of(a.re + b.re * factor, a.im + b.im * factor);
}

DEVICE complex_lane times(complex_lane a, complex_lane b) {
    return complex_of(a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re);
}

/* c + a b */
DEVICE complex_lane plus_product(complex_lane c, complex_lane a, complex_lane b) {
    return complex_of(c.re + a.re * b.re - a.im * b.im, c.im + a.re * b.im + a.im * b.re);
}

/* c - a b */
DEVICE complex_lane minus_product(complex_lane c, complex_lane a, complex_lane b) {
    return complex_of(c.re - a.re * b.re + a.im * b.im, c.im - a.re * b.im - a.im * b.re);
}

DEVICE complex_lane conjugate(complex_lane a) {
    return complex_of(a.re, -a.im);
}

/* The square of the modulus. */
DEVICE lane abs2(complex_lane a) {
    return a.re * a.re + a.im * a.im;
}

/* The 1-norm, which is cheaper than the modulus and within a factor of sqrt 2 of it. */
DEVICE lane abs1(complex_lane a) {
    return absolute(a.re) + absolute(a.im);
}

DEVICE complex_lane inverse(complex_lane a) {
    return scaled(conjugate(a), reciprocal(abs2(a)));
}

DEVICE complex_lane choose_number(mask condition, complex_lane yes, complex_lane no) {
    return complex_of(choose(condition, yes.re, no.re), choose(condition, yes.im, no.im));
}

/* Returns b where either is NaN. */
DEVICE lane larger(lane a, lane b) {
    return choose(a > b, a, b);
}

DEVICE lane smaller(lane a, lane b) {
    return choose(a < b, a, b);
}

/* These copy one complex number into lane l, and out of it. */
#define PUT(target, l, source) \
    (LANE((target).re, l) = (real)(source).re, LANE((target).im, l) = (real)(source).im)
#define GET(target, source, l) \
    ((target).re = LANE((source).re, l), (target).im = LANE((source).im, l))

#include "runtime/kernels/lane/functions.h"
#include "runtime/kernels/lane/team.h"
#include "runtime/kernels/lane/wide.h"

#include "runtime/kernels/lane/run_listing.h"
