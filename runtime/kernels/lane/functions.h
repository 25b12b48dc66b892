/* The complex functions that generated code calls, on principal branches. */
#pragma once

#ifdef SCOPED
#define complex_exp SCOPED(complex_exp)
#define complex_log SCOPED(complex_log)
#define complex_sin SCOPED(complex_sin)
#define complex_cos SCOPED(complex_cos)
#define complex_sqrt SCOPED(complex_sqrt)
#define complex_chop SCOPED(complex_chop)
#endif

/* MATH(sin)(x) is the C library's function, for which compiled kernels need no header. */
#ifdef __CUDACC__
#define MATH(name) name
#else
#define MATH(name) BUILTIN(name)
#endif

/* The powers of t in a polyhedral homotopy are real, and a sine costs more than their moduli. */
DEVICE complex_lane complex_exp(complex_lane z) {
    EACH_LANE (l) {
        const real modulus = MATH(exp)(LANE(z.re, l)), angle = LANE(z.im, l);
        LANE(z.re, l) = modulus;
        if (angle == 0)
            continue;
        LANE(z.re, l) = modulus * MATH(cos)(angle);
        LANE(z.im, l) = modulus * MATH(sin)(angle);
    }
    return z;
}

/* Adding zero drops the sign of a zero imaginary part, which would choose the other branch. */
DEVICE complex_lane complex_log(complex_lane z) {
    EACH_LANE (l) {
        const real re = LANE(z.re, l), im = LANE(z.im, l) + 0;
        LANE(z.re, l) = MATH(log)(MATH(hypot)(re, im));
        LANE(z.im, l) = MATH(atan2)(im, re);
    }
    return z;
}

DEVICE complex_lane complex_sin(complex_lane z) {
    EACH_LANE (l) {
        const real re = LANE(z.re, l), im = LANE(z.im, l);
        LANE(z.re, l) = MATH(sin)(re) * MATH(cosh)(im);
        LANE(z.im, l) = MATH(cos)(re) * MATH(sinh)(im);
    }
    return z;
}

DEVICE complex_lane complex_cos(complex_lane z) {
    EACH_LANE (l) {
        const real re = LANE(z.re, l), im = LANE(z.im, l);
        LANE(z.re, l) = MATH(cos)(re) * MATH(cosh)(im);
        LANE(z.im, l) = -MATH(sin)(re) * MATH(sinh)(im);
    }
    return z;
}

/* The larger part of the root is sqrt((|z| + |re|) / 2), and the smaller follows from their
 * product, which is |im| / 2. Neither formula subtracts, so neither loses digits. */
DEVICE complex_lane complex_sqrt(complex_lane z) {
    const lane zero = broadcast(0);
    const lane major = square_root((square_root(abs2(z)) + absolute(z.re)) / 2);
    const lane minor = choose(major > 0, absolute(z.im) / (2 * major), zero);
    const lane im = choose(z.re < 0, major, minor);
    return complex_of(choose(z.re < 0, minor, major), choose(z.im < 0, -im, im));
}

/* A few units in the last place of a double: what rounding leaves of a short sum that is zero. */
#define CHOP_TOLERANCE ((real)0x1p-50)

/* Zero if z is no more than the rounding error of terms of this size. */
DEVICE complex_lane complex_chop(complex_lane z, lane size) {
    return choose_number(abs1(z) <= CHOP_TOLERANCE * size, complex_of(broadcast(0), broadcast(0)),
                         z);
}
