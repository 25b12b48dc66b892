/* Levenberg and Marquardt's step, written once for every kind of scalar. The including file defines
 * what newton_generic.h needs, and scalar_conjugate. */
#include "support/lu_generic.h"

/* The step is -(J* J + damping)^-1 J* r. With fewer rows than columns, the same step is
 * -J* (J J* + damping)^-1 r, whose system is the smaller. Returns the factored system. */
static lu_system damped_step(arena *a, SCALAR *step, const SCALAR *matrix, int rows, int columns,
                             const SCALAR *damping, int bits) {
    SCALAR_CONTEXT context;
    scalar_prepare(a, &context, bits);
    SCALAR *adjoint = scalar_vector(a, columns * rows, bits);
    for (int i = 0; i < rows; i++)
        for (int j = 0; j < columns; j++)
            scalar_conjugate(adjoint + j * rows + i, matrix + i * (columns + 1) + j);

    /* Both sides are built negated, by subtraction. The matrix is Hermitian, so half is mirrored.
     */
    const bool wide = rows < columns;
    const int n = wide ? rows : columns;
    const lu_system normal = lu_create(a, n, 1, false, bits);
    for (int i = 0; i < n; i++) {
        SCALAR *row = lu_equation(&normal, i);
        for (int k = 0; wide && k < columns; k++)
            scalar_subtract_row(&context, row + i, matrix + i * (columns + 1) + k,
                                adjoint + k * rows + i, n - i);
        for (int k = 0; !wide && k < rows; k++)
            scalar_subtract_row(&context, row + i, adjoint + i * rows + k,
                                matrix + k * (columns + 1) + i, n + 1 - i);
        if (wide)
            scalar_subtract(row + n, matrix + i * (columns + 1) + columns);
        scalar_subtract(row + i, damping);
        for (int j = 0; j < i; j++)
            scalar_conjugate(row + j, lu_equation(&normal, j) + i);
    }
    lu_eliminate(&context, &normal);

    for (int j = 0; j < columns; j++) {
        scalar_clear(step + j);
        for (int i = 0; wide && i < rows; i++)
            scalar_subtract_row(&context, step + j, adjoint + j * rows + i, normal.rows[i] + n, 1);
        if (!wide)
            scalar_subtract(step + j, normal.rows[j] + n);
    }
    return normal;
}
