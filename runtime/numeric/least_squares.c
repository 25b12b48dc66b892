#include "runtime/numeric/least_squares.h"

#include <math.h>
#include <string.h>

/* The damping suits a Jacobian with entries of about 1. It falls after a step that lowers the
 * residuals, towards the Gauss-Newton step, and rises faster after one that does not. Below the
 * least it would be lost in the rounding, and above the most the steps are too short to matter. */
static const double FIRST_DAMPING = 0.1, DAMPING_FALL = 5, DAMPING_RISE = 8;
static const double LEAST_DAMPING = 1e-13, MOST_DAMPING = 1e6;

static double norm_of(const double complex *vector, int count, int stride) {
    double sum = 0;
    for (const double complex *z = vector; count--; z += stride)
        sum += creal(*z) * creal(*z) + cimag(*z) * cimag(*z);
    return sqrt(sum);
}

double least_squares_minimise(arena *a, const least_squares_problem *problem,
                              double complex *point) {
    arena *scratch = arena_child(a);
    const int rows = problem->rows, columns = problem->columns;
    double complex *matrix = NEW(scratch, double complex, rows *(columns + 1));
    double complex *trial = NEW(scratch, double complex, columns);
    double complex *residuals = NEW(scratch, double complex, rows);
    double *units = NEW(scratch, double, columns);
    for (int j = 0; j < columns; j++)
        units[j] = 1;
    problem->linearise(problem->context, matrix, units, point);
    double residual = norm_of(matrix + columns, rows, columns + 1), damping = FIRST_DAMPING;
    for (int k = 0; k < problem->most_steps && residual > problem->goal && damping < MOST_DAMPING;
         k++) {
        if (!least_squares_step(scratch, trial, matrix, rows, columns, damping))
            break;
        for (int j = 0; j < columns; j++)
            trial[j] = point[j] + units[j] * trial[j];
        problem->evaluate(problem->context, residuals, trial);
        if (!(norm_of(residuals, rows, 1) < residual)) {
            damping *= DAMPING_RISE;
            continue;
        }
        memcpy(point, trial, (size_t)columns * sizeof *point);
        problem->linearise(problem->context, matrix, units, point);
        residual = norm_of(matrix + columns, rows, columns + 1);
        damping = fmax(damping / DAMPING_FALL, LEAST_DAMPING);
    }
    arena_free(scratch);
    return residual;
}
