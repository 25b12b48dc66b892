#include "support/median.h"

#include <math.h>
#include <stdlib.h>

static int ascending(const void *left, const void *right) {
    double x = *(const double *)left, y = *(const double *)right;
    return isnan(x) || isnan(y) ? !isnan(y) - !isnan(x) : (x > y) - (x < y);
}

double median_of(double *values, int count) {
    qsort(values, (size_t)count, sizeof *values, ascending);
    return values[count / 2];
}
