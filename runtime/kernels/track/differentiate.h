/* The derivatives of a regular root by the parameters: dx/dp = -(dF/dx)^-1 dF/dp. An empty slot
 * gets zeros. A root of another kind gets NaN, as does one whose dF/dx is lost to rounding. */
#include "runtime/kernels/track/invert.h"
#include "runtime/kernels/track/local_arguments.h"

#ifdef SCOPED
#define is_lost_to_rounding SCOPED(is_lost_to_rounding)
#endif

/* The largest relative error that rounding may make in the determinant of dF/dx. */
#define MOST_DETERMINANT_ERROR 0.01

/* A root in a tight cluster can be regular by wider arithmetic, and singular in this one. */
DEVICE bool is_lost_to_rounding(const complex_lane *inverted, const complex_lane *errors, int n) {
    double error = 0;
    SPAN (i, 0, n)
        SPAN (j, 0, n)
            error += abs1(inverted[j * n + i]) * errors[i * n + j].re;
    return has_finite_bits(error) && 0x1p-53 * error > MOST_DETERMINANT_ERROR;
}

DEVICE void differentiate(const kernel_model *m, const differentiate_arguments *a, uint64_t item) {
    const int n = SHAPE(UNKNOWNS), count = SHAPE(PARAMETERS), answers = SHAPE(ANSWERS);
    const int kind = a->roots ? (int)a->roots[item].kind : (int)KIND_REGULAR;
    complex_double *out = a->jacobians + item * (uint64_t)(answers * count);
    complex_lane x[ROOM(UNKNOWNS)], column[ROOM(UNKNOWNS)], rates[ROOM(ANSWERS)];
    complex_lane partials[ROOM(UNKNOWNS) * (2 * ROOM(UNKNOWNS) + ROOM(PARAMETERS))];
    if (kind == KIND_REGULAR) {
        RUN(lift, x, a->values + item * (uint64_t)answers, 0, 0);
        RUN(partials, partials, x, a->parameters + item / a->slots * (uint64_t)count, 0);
    }
    if (kind != KIND_REGULAR || !invert_matrix(m, partials, x) ||
        is_lost_to_rounding(partials, partials + n * (n + count), n)) {
        LOOP (k, answers * count)
            out[k] = kind == KIND_NONE ? complex_of(0, 0) : not_a_number();
        return;
    }
    LOOP (k, count) {
        SPAN (i, 0, n)
            column[i] = minus(complex_of(0, 0),
                              row_times(partials + i * n, partials + n * n + k, count, n));
        if (answers < n)
            RUN(answer_rates, rates, x, column, 0);
        SPAN (i, 0, answers)
            out[i * count + k] = answers < n ? rates[i] : column[i];
    }
}

KERNEL(differentiate)
