/* Complex doubles as the scalars of lu_generic.h. */
#ifndef SUPPORT_SCALAR_DOUBLE_H
#define SUPPORT_SCALAR_DOUBLE_H

#include "support/complex.h"

#define SCALAR double complex
#define SCALAR_SIZE double
#define SCALAR_CONTEXT char

#define scalar_vector(a, count, bits) NEW(a, SCALAR, count)
#define scalar_size(z) abs1(*(z))

static inline void scalar_invert(SCALAR_CONTEXT *c, SCALAR *result, const SCALAR *z) {
    (void)c;
    *result = complex_reciprocal(*z);
}

static inline void scalar_scale_row(SCALAR_CONTEXT *c, SCALAR *row, const SCALAR *factor,
                                    int count) {
    (void)c;
    packed_complex by = *(const packed_complex *)factor;
    for (int j = 0; j < count; j++)
        ((packed_complex *)row)[j] = packed_product(by, ((packed_complex *)row)[j]);
}

static inline void scalar_subtract_row(SCALAR_CONTEXT *c, SCALAR *row, const SCALAR *factor,
                                       const SCALAR *other, int count) {
    (void)c;
    packed_complex by = *(const packed_complex *)factor;
    if (by[0] == 0 && by[1] == 0)
        return;
    for (int j = 0; j < count; j++)
        ((packed_complex *)row)[j] -= packed_product(by, ((const packed_complex *)other)[j]);
}

#endif
