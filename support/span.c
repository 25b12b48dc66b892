#include "support/span.h"

#include <math.h>

bool span_extend(double complex *basis, int rank, int n, double least) {
    double complex *row = basis + rank * n;
    /* A second pass takes out what rounding left in the first. */
    for (int k = 0; k < 2 * rank; k++) {
        const double complex *other = basis + k % rank * n;
        double complex along = 0;
        for (int i = 0; i < n; i++)
            along += conj(other[i]) * row[i];
        for (int i = 0; i < n; i++)
            row[i] -= along * other[i];
    }
    double length = 0;
    for (int i = 0; i < n; i++)
        length = hypot(length, cabs(row[i]));
    if (!(length >= least))
        return false;
    for (int i = 0; i < n; i++)
        row[i] /= length;
    return true;
}
