#include "runtime/synth/degenerate.h"

#include "runtime/kernels/lane/interpret.h"
#include "runtime/synth/problem.h"

#include "runtime/kernels/linkage/degeneracy.h"

#include <string.h>

struct degeneracy_test {
    kernel_spec spec;
    const uint8_t *traits;
};

const degeneracy_test *degeneracy_test_create(arena *a, const model *m, int positions) {
    task_check_positions(a, m, positions);
    const mechanism *k = linkage_topology(a, m);
    degeneracy_test *test = NEW(a, degeneracy_test, 1);
    describe_drawing(&test->spec, k, positions);
    test->traits = task_value_traits(a, m, k->task);
    return test;
}

const char *degeneracy_cause(arena *a, const degeneracy_test *test, const double *values) {
    const kernel_model *m = &test->spec.model;
    double task[ROOM(TASK_VALUES)];
    complex_lane parameters[ROOM(PARAMETERS)];
    memset(task, 0, sizeof task);
    task_draw(m, task, &(task_source){.list = values, .traits = test->traits}, 0, 0);
    RUN(derive, parameters, 0, 0, task);
    return degeneracy_text(a, task_degeneracy_code(m, task, test->traits, parameters));
}

const char *degeneracy_text(arena *a, uint32_t code) {
    switch (code & 0xff) {
    case DEGENERACY_REPEATED:
        return arena_format(a,
                            "position %u repeats position %u, so infinitely many linkages do it; "
                            "leave one of the two out",
                            (code >> 16) + 1, (code >> 8 & 0xff) + 1);
    case DEGENERACY_TRANSLATION:
        return "every position has the same angle, and only a parallelogram translates, and only "
               "along a circle; vary the angles, or give them zones";
    case DEGENERACY_ONE_POLE:
        return "all its poses turn about one point, so a single pivot there does it, and no "
               "four-bar is singled out";
    case DEGENERACY_NOT_FINITE:
        return "its parameters are not finite numbers, as happens when all its points coincide";
    default: return NULL;
    }
}
