#include "tests/support/reading.h"

#include "compiler/codegen/evaluate.h"
#include "tests/support/harness.h"

#include <string.h>

model *read_model(arena *a, const char *content) {
    return model_parse(a, content, strlen(content), "f", false);
}

const char *read_refusal(arena *a, const char *content) {
    lockstep_system *system;
    lockstep_error error;
    lockstep_status status = lockstep_system_parse(&system, content, strlen(content), "f", &error);
    lockstep_system_free(system);
    if (status != LOCKSTEP_BAD_INPUT)
        fail_msg("not refused: %.200s", content);
    return arena_format(a, "%s", error.message);
}

double complex read_value(arena *a, const model *m, node n, const double complex *unknowns,
                          const double complex *parameters, const double *task) {
    const program *p = program_build(a, m->graph, &n, 1);
    double complex value;
    evaluate_double(p, &value, unknowns, parameters, task, NEW(a, double complex, p->slot_count));
    return value;
}

void assert_same_equations(const model *first, const model *second) {
    assert_int_equal(first->unknown_count, second->unknown_count);
    assert_int_equal(first->parameter_count, second->parameter_count);
    assert_int_equal(first->equation_count, second->equation_count);
    for (int i = 0; i < first->equation_count; i++)
        if (!fingerprint_equal(first->graph->nodes[first->equations[i].value].fingerprint,
                               second->graph->nodes[second->equations[i].value].fingerprint))
            fail_msg("equation %d differs: %s", i + 1,
                     first->source ? first->source : second->source);
}

void assert_contains(const char *whole, const char *part) {
    if (!strstr(whole, part))
        fail_msg("expected \"%s\" in:\n%s", part, whole);
}
