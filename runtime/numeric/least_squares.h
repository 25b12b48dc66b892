/* Nonlinear least squares, by Levenberg and Marquardt's method. */
#ifndef RUNTIME_NUMERIC_LEAST_SQUARES_H
#define RUNTIME_NUMERIC_LEAST_SQUARES_H

#include "compiler/codegen/evaluate.h"

/* There may be more equations than unknowns, or fewer. A real problem has no imaginary parts. */
typedef struct least_squares_problem {
    int rows, columns;
    void *context;
    /* Writes the residuals at a point. */
    void (*evaluate)(void *context, double complex *residuals, const double complex *point);
    /* Writes [rows][columns + 1]: the Jacobian at a point, with the residuals last. It may choose
     * new weights for the rows, which then hold for `evaluate` too. It may also change `units`,
     * which begin as 1: column j is the derivative by unknown j, times units[j]. */
    void (*linearise)(void *context, double complex *matrix, double *units,
                      const double complex *point);
    double goal; /* the 2-norm of the residuals that is small enough */
    int most_steps;
} least_squares_problem;

/* Moves the point downhill, and returns the 2-norm of the residuals where it stops. */
double least_squares_minimise(arena *a, const least_squares_problem *problem,
                              double complex *point);

/* One step, which minimises |J step + r|^2 + damping |step|^2 for `matrix` = [J r]. The first
 * returns false if the step is not finite. The second works at the precision of the matrix, and
 * returns log2 of the least pivot of the normal equations, which is small if J lacks rank. */
bool least_squares_step(arena *a, double complex *step, const double complex *matrix, int rows,
                        int columns, double damping);
double least_squares_step_precise(arena *a, mpc_ptr step, mpc_srcptr matrix, int rows, int columns,
                                  long log2_damping);

#endif
