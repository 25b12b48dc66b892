#include "support/lu.h"

#include "support/scalar_double.h"

#include "support/lu_generic.h"

#include <string.h>

void lu_solve(arena *a, double complex *solution, const double complex *matrix, int n) {
    arena *scratch = arena_child(a);
    const lu_system s = lu_create(scratch, n, 1, true, 0);
    memcpy(s.entries, matrix, (size_t)n * (size_t)(n + 1) * sizeof *matrix);
    for (int i = 0; i < n; i++)
        s.scales[i] = 1;
    const bool regular = lu_eliminate(NULL, &s);
    for (int k = 0; k < n; k++)
        solution[k] = regular ? s.rows[k][n] : NAN;
    arena_free(scratch);
}
