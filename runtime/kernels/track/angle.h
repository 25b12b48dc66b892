/* An angle from its cosine and sine, for kernels and the host alike. */
#ifndef KERNELS_TRACK_ANGLE_H
#define KERNELS_TRACK_ANGLE_H

#include "runtime/kernels/lane/base.h"

#ifdef __CUDACC__
#define ANGLE_FUNCTION static __device__ inline
#define LIBM(name) name
#else
#define ANGLE_FUNCTION static inline
#define LIBM(name) __builtin_##name
#endif

/* The angle a + i b has the cosine (cos a cosh b - i sin a sinh b) and the sine (sin a cosh b +
 * i cos a sinh b), from which a and b follow without cancellation. `turn` is a whole turn in the
 * angle's unit, and a is above -turn / 2 and at most turn / 2. */
ANGLE_FUNCTION complex_double angle_of(complex_double cosine, complex_double sine, double turn) {
    const double half_turn = 3.141592653589793, unit = turn / (2 * half_turn);
    const double a = LIBM(atan2)(sine.re, cosine.re);
    complex_double angle = {unit * (a == -half_turn ? half_turn : a), 0};
    if (cosine.im != 0 || sine.im != 0) {
        const double size = LIBM(hypot)(cosine.re, sine.re);
        angle.im = unit * LIBM(asinh)(sine.im * (cosine.re / size) - cosine.im * (sine.re / size));
    }
    return angle;
}

#endif
