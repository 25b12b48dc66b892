/* The derivatives of a regular root by the parameters: dx/dp = -(dF/dx)^-1 dF/dp. An empty slot
 * gets zeros, and a root of another kind NaN. */
#include "runtime/kernels/track/invert.h"
#include "runtime/kernels/track/local_arguments.h"

DEVICE void differentiate(const kernel_model *m, const differentiate_arguments *a, uint64_t item) {
    const int n = SHAPE(UNKNOWNS), count = SHAPE(PARAMETERS), answers = SHAPE(ANSWERS);
    const int kind = a->roots ? (int)a->roots[item].kind : (int)KIND_REGULAR;
    complex_double *out = a->jacobians + item * (uint64_t)(answers * count);
    complex_lane x[ROOM(UNKNOWNS)], column[ROOM(UNKNOWNS)], rates[ROOM(ANSWERS)];
    complex_lane partials[ROOM(UNKNOWNS) * (ROOM(UNKNOWNS) + ROOM(PARAMETERS))];
    if (kind == KIND_REGULAR) {
        RUN(lift, x, a->values + item * (uint64_t)answers, 0, 0);
        RUN(partials, partials, x, a->parameters + item / a->slots * (uint64_t)count, 0);
    }
    if (kind != KIND_REGULAR || !invert_matrix(m, partials, x)) {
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
