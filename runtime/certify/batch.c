#include "runtime/certify/batch.h"

void batch_set_instance(arena *a, const point_batch *b, size_t index, int inputs, prover *p) {
    double complex *values = NEW(a, double complex, inputs);
    /* A value that the problem does not read may be NaN. One that it reads has no roots. */
    for (int i = 0; i < inputs && !b->exact; i++) {
        const size_t at = index * inputs + i;
        values[i] = !b->tasks ? b->parameters[at] : isnan(b->tasks[at]) ? 0 : b->tasks[at];
    }
    prover_set_instance(p, b->exact ? b->exact : &(instance){.parameters = values}, inputs);
}
