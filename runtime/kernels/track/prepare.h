/* Works out each instance's table of coefficients. */
#include "runtime/kernels/lane/lane.h"
#include "runtime/kernels/track/arguments.h"

DEVICE void prepare(const kernel_model *m, const prepare_arguments *a, uint64_t item) {
    (void)m;
    const uint64_t instance = a->list.numbers ? a->list.numbers[item] / a->list.paths : item;
    const uint64_t first = instance * SHAPE(COEFFICIENTS);
    complex_lane table[ROOM(COEFFICIENTS)], from[ROOM(PARAMETERS)], to[ROOM(PARAMETERS)];
    EACH (k, SHAPE(PARAMETERS)) {
        const complex_lane start = a->start[k],
                           target = a->parameters[instance * SHAPE(PARAMETERS) + k];
        const complex_lane corner =
            plus_product(target, minus(start, target), complex_of(0.5, DETOUR_WIDTH));
        from[k] = a->route == ROUTE_SECOND_LEG ? corner : start;
        to[k] = a->route == ROUTE_FIRST_LEG ? corner : target;
    }
    RUN(coefficients, table, from, to, 0);
    EACH (k, SHAPE(COEFFICIENTS)) {
        const complex_float rounded = {(float)table[k].re, (float)table[k].im};
        if (a->table)
            a->table[first + k] = table[k];
        else
            a->single_table[first + k] = rounded;
    }
}

KERNEL(prepare)
