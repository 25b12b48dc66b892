/* The host's one Gaussian elimination, for any kind of scalar. It stands here, and not with the
 * rest of the host's numerics, because the compiler needs it too.
 *
 * The including file defines SCALAR, a real type SCALAR_SIZE that spans their sizes, a
 * SCALAR_CONTEXT of spare room, and the scalar_... operations that are used below. */
#ifndef SUPPORT_LU_GENERIC_H
#define SUPPORT_LU_GENERIC_H

#include "support/arena.h"

/* A square matrix with some right-hand sides. */
typedef struct lu_system {
    int n, sides;
    SCALAR *entries; /* [n][n + sides], in the order of the equations */
    /* [n]: what each row is multiplied by when pivots are compared. The elimination overwrites it.
     * NULL takes the pivots from the diagonal, which is stable for a definite matrix. */
    SCALAR_SIZE *scales;
    SCALAR **rows; /* [n], in the order of the pivots */
    SCALAR *inverse;
} lu_system;

static inline lu_system lu_create(arena *a, int n, int sides, bool pivoting, int bits) {
    (void)bits;
    return (lu_system){n,
                       sides,
                       scalar_vector(a, n * (n + sides), bits),
                       pivoting ? NEW(a, SCALAR_SIZE, n) : NULL,
                       NEW(a, SCALAR *, n),
                       scalar_vector(a, 1, bits)};
}

static inline SCALAR *lu_equation(const lu_system *s, int i) {
    return s->entries + i * (s->n + s->sides);
}

static inline bool lu_choose_pivot(const lu_system *s, int k) {
    int best = -1;
    SCALAR_SIZE largest = 0;
    for (int i = k; i < s->n; i++) {
        SCALAR_SIZE size = scalar_size(s->rows[i] + k) * s->scales[i];
        if (size > largest) {
            largest = size;
            best = i;
        }
    }
    if (best < 0 || !isfinite(largest))
        return false;
    SCALAR *row = s->rows[best];
    s->rows[best] = s->rows[k];
    s->rows[k] = row;
    s->scales[best] = s->scales[k];
    return true;
}

/* Divides row k by its pivot and takes it from the rows below, in `count` columns from `first`. */
static inline void lu_forward(SCALAR_CONTEXT *c, const lu_system *s, int k, int first, int count) {
    SCALAR *pivot = s->rows[k];
    scalar_invert(c, s->inverse, pivot + k);
    scalar_scale_row(c, pivot + first, s->inverse, count);
    for (int i = k + 1; i < s->n; i++)
        scalar_subtract_row(c, s->rows[i] + first, s->rows[i] + k, pivot + first, count);
}

static inline void lu_backward(SCALAR_CONTEXT *c, const lu_system *s, int sides) {
    for (int k = s->n - 1; k > 0; k--)
        for (int i = 0; i < k; i++)
            scalar_subtract_row(c, s->rows[i] + s->n, s->rows[i] + k, s->rows[k] + s->n, sides);
}

/* Replaces the matrix by its factors in Crout's form, with the pivots on the diagonal. Unknown k of
 * each solution is then in rows[k], in place of the right-hand side. False if there is no pivot. */
static inline bool lu_eliminate(SCALAR_CONTEXT *c, const lu_system *s) {
    for (int i = 0; i < s->n; i++)
        s->rows[i] = lu_equation(s, i);
    for (int k = 0; k < s->n; k++) {
        if (s->scales && !lu_choose_pivot(s, k))
            return false;
        lu_forward(c, s, k, k + 1, s->n + s->sides - k - 1);
    }
    lu_backward(c, s, s->sides);
    return true;
}

/* Solves with the same factors for a new first right-hand side. */
static inline void lu_solve_again(SCALAR_CONTEXT *c, const lu_system *s) {
    for (int k = 0; k < s->n; k++)
        lu_forward(c, s, k, s->n, 1);
    lu_backward(c, s, 1);
}

#endif
