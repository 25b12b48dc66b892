/* Works out each instance's table of coefficients. */
#include "runtime/kernels/lane/lane.h"
#include "runtime/kernels/track/arguments.h"

DEVICE void prepare(const kernel_model *m, const prepare_arguments *a, uint64_t item) {
    (void)m;
    const uint64_t instance = a->list.numbers ? a->list.numbers[item] / a->list.paths : item;
    const uint64_t first = instance * SHAPE(COEFFICIENTS);
    complex_lane table[ROOM(COEFFICIENTS)];
    RUN(coefficients, table, a->start, a->parameters + instance * SHAPE(PARAMETERS), 0);
    EACH (k, SHAPE(COEFFICIENTS)) {
        const complex_float rounded = {(float)table[k].re, (float)table[k].im};
        if (a->table)
            a->table[first + k] = table[k];
        else
            a->single_table[first + k] = rounded;
    }
}

KERNEL(prepare)
