/* The public call that certifies the caller's own points. */
#include "runtime/certify/certify.h"
#include "runtime/api/solver.h"
#include "runtime/solve/angles.h"

#include <string.h>

static lockstep_proofs certify_given(solver_core *solver, const lockstep_points *points,
                                     lockstep_certificate *certificates) {
    arena *a = solver->call;
    const model *m = solver->model;
    if (!points || (points->count && !(points->values && certificates)))
        arena_fail(a, LOCKSTEP_BAD_INPUT,
                   "there are no points, or no array for their certificates");
    if (m->parameter_count && !points->parameters && !points->assignments)
        arena_fail(a, LOCKSTEP_BAD_INPUT, "the system has parameters, such as %s, but no values",
                   m->parameters[0].name);
    lockstep_complex *values = NEW(a, lockstep_complex, points->count * (size_t)m->unknown_count);
    angles_lift(m, values, points->values, points->count);
    point_batch batch = {1, points->count, (const double complex *)points->parameters,
                         .values = (const double complex *)values};
    if (points->assignments) {
        batch.exact = instance_of_assignments(a, m, points->assignments);
        batch.parameters = batch.exact->parameters;
    }
    for (int i = 0; i < m->parameter_count; i++)
        if (!isfinite(creal(batch.parameters[i])) || !isfinite(cimag(batch.parameters[i])))
            arena_fail(a, LOCKSTEP_BAD_INPUT, "%s is not a finite number", m->parameters[i].name);
    certifier *prover = certifier_create(solver, false);
    certifier_expect(a, prover, points->count);
    lockstep_proofs proofs =
        certify_points(a, prover, &batch, engine_options(solver->engine)->threads);
    if (points->count)
        memcpy(certificates, proofs.certificates, points->count * sizeof *certificates);
    proofs.certificates = certificates;
    return proofs;
}

lockstep_status lockstep_certify(lockstep_solver *solver, const lockstep_points *points,
                                 lockstep_certificate *certificates, lockstep_proofs *proofs,
                                 lockstep_error *error) {
    public_call call = {0};
    if (CALL_TRY(&call)) {
        const lockstep_proofs own = certify_given(call_solver(&call, solver), points, certificates);
        if (proofs)
            *proofs = own;
    }
    return call_end(&call, error);
}
