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

DEVICE number complex_exp(number z) {
    EACH_LANE (l) {
        const real modulus = MATH(exp)(LANE(z.re, l)), angle = LANE(z.im, l);
        LANE(z.re, l) = modulus * MATH(cos)(angle);
        LANE(z.im, l) = modulus * MATH(sin)(angle);
    }
    return z;
}

/* Adding zero drops the sign of a zero imaginary part, which would choose the other branch. */
DEVICE number complex_log(number z) {
    EACH_LANE (l) {
        const real re = LANE(z.re, l), im = LANE(z.im, l) + 0;
        LANE(z.re, l) = MATH(log)(MATH(hypot)(re, im));
        LANE(z.im, l) = MATH(atan2)(im, re);
    }
    return z;
}

DEVICE number complex_sin(number z) {
    EACH_LANE (l) {
        const real re = LANE(z.re, l), im = LANE(z.im, l);
        LANE(z.re, l) = MATH(sin)(re) * MATH(cosh)(im);
        LANE(z.im, l) = MATH(cos)(re) * MATH(sinh)(im);
    }
    return z;
}

DEVICE number complex_cos(number z) {
    EACH_LANE (l) {
        const real re = LANE(z.re, l), im = LANE(z.im, l);
        LANE(z.re, l) = MATH(cos)(re) * MATH(cosh)(im);
        LANE(z.im, l) = -MATH(sin)(re) * MATH(sinh)(im);
    }
    return z;
}

/* The larger part of the root is sqrt((|z| + |re|) / 2), and the smaller follows from their
 * product, which is |im| / 2. Neither formula subtracts, so neither loses digits. */
DEVICE number complex_sqrt(number z) {
    const lane zero = spread(0);
    const lane major = square_root((square_root(norm(z)) + absolute(z.re)) / 2);
    const lane minor = choose(major > 0, absolute(z.im) / (2 * major), zero);
    const lane im = choose(z.re < 0, major, minor);
    return complex_of(choose(z.re < 0, minor, major), choose(z.im < 0, -im, im));
}

/* A few units in the last place of a double: what rounding leaves of a short sum that is zero. */
#define CHOP_TOLERANCE ((real)0x1p-50)

/* Zero if z is no more than the rounding error of terms of this size. */
DEVICE number complex_chop(number z, lane size) {
    return choose_number(magnitude(z) <= CHOP_TOLERANCE * size, complex_of(spread(0), spread(0)),
                         z);
}
