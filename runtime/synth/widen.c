/* The one kernel of synthesis that works in double-double arithmetic, built into the library. */
#define DOUBLE_DOUBLE
#include "runtime/kernels/lane/interpret.h"
#include "runtime/synth/problem.h"

#include "runtime/kernels/linkage/widen.h"

kernel_spec widening_spec(const mechanism *k) {
    kernel_spec spec = SCALAR_KERNEL(linkage, widen);
    spec.arithmetic = ARITHMETIC_DOUBLE_DOUBLE;
    spec.seldom_used = true;
    SET_SHAPE(&spec, TASK_VALUES, k->task->value_count);
    SET_SHAPE(&spec, PARAMETERS, k->model->parameter_count);
    SET_PROGRAM(&spec, derive, k->task->derive);
    return spec;
}
