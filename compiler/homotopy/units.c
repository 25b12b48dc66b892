/* Scales the unknowns, by least squares on the logarithms of the scaled coefficients. */
#include "compiler/homotopy/units.h"

#include "compiler/algebra/derive.h"
#include "compiler/codegen/evaluate.h"
#include "support/lu.h"

#include <float.h>
#include <math.h>

enum { WIDEST_SHIFT = 1000 }; /* so that a unit is a finite double */

/* A coefficient has cancelled if it is within so many bits of the rounding error of its terms.
 * Their size is taken to be no less than 2 to the given power. */
enum { GUARD_BITS = 64, LEAST_SIZE_LOG = -4 * UNITS_BITS };

/* Added to the normal equations. It leaves at 1 the units that nothing decides, and is too small to
 * move the others. */
static const double RIDGE = 1e-4;

/* log2 of each coefficient, term by term, or -infinity for one that cancels. */
static double *coefficient_logs(arena *a, const graph *from, const polynomial *polynomials,
                                int rows, mpc_srcptr parameters) {
    node *values = NULL;
    int count = 0;
    for (int i = 0; i < rows; i++)
        for (int k = 0; k < polynomials[i].count; k++)
            *APPEND(a, values, count) = polynomials[i].terms[k].coefficient;
    graph *g = graph_create(a);
    node *outputs = NEW(a, node, 2 * count);
    graph_import(g, outputs, from, values, count, NULL);
    derive_sizes(g, outputs + count, outputs, count);
    mpc_ptr results = precise_vector(a, 2 * (size_t)count, DBL_MANT_DIG);
    evaluate_precise(precise_create(a, program_build(a, g, outputs, 2 * count), UNITS_BITS),
                     results, NULL, parameters, NULL);
    double *logs = NEW(a, double, count);
    for (int k = 0; k < count; k++) {
        logs[k] = precise_log2(results + k);
        if (logs[k] <
            fmax(precise_log2(results + count + k), LEAST_SIZE_LOG) - UNITS_BITS + GUARD_BITS)
            logs[k] = -INFINITY;
    }
    return logs;
}

/* Adds an equation's terms to the normal equations. Subtracting their means eliminates the
 * equation's own scale factor from the fit. */
static void add_terms(arena *a, double complex *normal, int n, const polynomial *p,
                      const double *logs) {
    double *sums = NEW(a, double, n + 1), *row = NEW(a, double, n + 1), count = 0;
    for (int k = 0; k < p->count; k++) {
        if (!isfinite(logs[k]))
            continue;
        count++;
        for (int j = 0; j <= n; j++)
            sums[j] += row[j] = j < n ? p->terms[k].exponents[j] : -logs[k];
        for (int i = 0; i < n; i++)
            for (int j = 0; row[i] != 0 && j <= n; j++)
                normal[i * (n + 1) + j] += row[i] * row[j];
    }
    for (int i = 0; count > 0 && i < n; i++)
        for (int j = 0; j <= n; j++)
            normal[i * (n + 1) + j] -= sums[i] * sums[j] / count;
}

static double spread_of(const polynomial *p, const double *logs, const double *scales, int n) {
    double least = INFINITY, most = -INFINITY;
    for (int k = 0; k < p->count; k++) {
        double size = logs[k];
        for (int j = 0; j < n; j++)
            size += p->terms[k].exponents[j] * ilogb(scales[j]);
        least = isfinite(size) ? fmin(least, size) : least;
        most = isfinite(size) ? fmax(most, size) : most;
    }
    return most - least;
}

double units_fit(arena *a, double *units, int unknowns, const graph *g,
                 const polynomial *polynomials, int count, mpc_srcptr parameters) {
    arena *scratch = arena_child(a);
    int n = unknowns;
    const double *logs = coefficient_logs(scratch, g, polynomials, count, parameters), *own = logs;
    double complex *normal = NEW(scratch, double complex, n *(n + 1));
    for (int i = 0; i < count; own += polynomials[i++].count)
        add_terms(scratch, normal, n, &polynomials[i], own);
    for (int j = 0; j < n; j++)
        normal[j * (n + 1) + j] += RIDGE;
    double complex *shifts = NEW(scratch, double complex, n);
    lu_solve(scratch, shifts, normal, n);
    for (int j = 0; j < n; j++) {
        double shift = fmax(-WIDEST_SHIFT, fmin(WIDEST_SHIFT, creal(shifts[j])));
        units[j] = ldexp(1, (int)lround(shift));
    }
    double spread = 0;
    for (int i = 0; i < count; logs += polynomials[i++].count)
        spread = fmax(spread, spread_of(&polynomials[i], logs, units, n));
    arena_free(scratch);
    return spread;
}
