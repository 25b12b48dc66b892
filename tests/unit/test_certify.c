/* A label that the solver got wrong gives way to the proof. */
#include "runtime/api/solver.h"
#include "runtime/certify/certify.h"

#include <setjmp.h>
#include <stdarg.h>
#include <string.h>

#include <cmocka.h>

static void the_proof_corrects_labels(void **unused) {
    (void)unused;
    const char *text = "variables x; equation (x^2 - 2) * ((x - 1)^2 + 1e-40);";
    lockstep_system *system;
    lockstep_solver *solver;
    assert_int_equal(lockstep_system_parse(&system, text, strlen(text), "test", NULL), LOCKSTEP_OK);
    assert_int_equal(lockstep_solver_create(&solver, system, &(lockstep_options){0}, NULL),
                     LOCKSTEP_OK);
    const double complex values[] = {M_SQRT2, -M_SQRT2, CMPLX(1, 1e-20), CMPLX(1, -1e-20), 7};
    lockstep_root roots[LENGTH(values)];
    for (size_t i = 0; i < LENGTH(values); i++)
        roots[i] = (lockstep_root){.kind = LOCKSTEP_REGULAR, .real = i > 0};
    lockstep_outcome outcome = {.roots = 5, .real_roots = 4};

    public_call call = {0};
    if (CALL_TRY(&call)) {
        solver_core *core = call_solver(&call, solver);
        point_batch batch = {1, LENGTH(values), .roots = roots, .values = values};
        lockstep_proofs proofs =
            certify_points(core->call, certifier_create(core, false), &batch, 1);
        certify_labels(&proofs, &batch, roots, &outcome);
        assert_int_equal(proofs.certified, 4);
        assert_int_equal(proofs.relabelled, 3);
    }
    assert_int_equal(call_end(&call, NULL), LOCKSTEP_OK);
    /* The last is no root, so nothing is proved of it and its label stays. */
    const bool real[] = {true, true, false, false, true};
    for (size_t i = 0; i < LENGTH(values); i++)
        assert_int_equal(roots[i].real, real[i]);
    assert_int_equal(outcome.real_roots, 3);
    lockstep_solver_free(solver);
    lockstep_system_free(system);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(the_proof_corrects_labels)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
