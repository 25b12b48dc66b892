/* Derives the parameters of some paths' tasks again, in double-double arithmetic. A short stroke
 * makes roots so sensitive that the parameters' rounding would leave them few digits. As on the
 * host, each value of a task stands for the shortest decimal that rounds to it. */
#include "runtime/kernels/lane/decimal.h"
#include "runtime/kernels/track/arguments.h"

DEVICE void widen(const kernel_model *m, const widen_arguments *a, uint64_t item) {
    (void)m;
    const int count = SHAPE(PARAMETERS);
    const uint64_t instance = a->list.numbers[item] / a->list.paths;
    if (item > 0 && a->list.numbers[item - 1] / a->list.paths == instance)
        return;
    wide_lane task[ROOM(TASK_VALUES)], parameters[ROOM(PARAMETERS)];
    mask rounded = 0;
    LOOP (i, SHAPE(TASK_VALUES))
        task[i] = wide_of(decimal_of(a->tasks[instance * SHAPE(TASK_VALUES) + i], &rounded),
                          pair_of(0, 0));
    RUN(derive, parameters, 0, task, 0);
    complex_double *words = a->wide + instance * 2 * count;
    LOOP (k, count) {
        const wide_lane p =
            a->substituted[instance] ? widened(a->values[instance * count + k]) : parameters[k];
        words[k] = narrowed(p);
        words[count + k] = complex_of(p.re.low, p.im.low);
    }
}

KERNEL(widen)
