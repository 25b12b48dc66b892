/* No proof depends on another, so the blocks into which they are divided change nothing. */
#include "runtime/certify/arb_library.h"

#include "runtime/certify/certify.h"
#include "runtime/certify/constants.h"
#include "runtime/certify/distinct.h"
#include "runtime/certify/prover.h"

#include <sys/param.h>

struct certifier {
    engine *engine;
    const arb_library *arb;
    const proof_programs *programs; /* NULL if nothing can be proved */
    int unknowns, places;
    int inputs; /* an instance's parameters, or its task's values */
};

const certifier *certifier_create(solver_core *solver, bool for_tasks) {
    arena *a = solver->call;
    const family *f = solver_family(solver);
    const model_task *task = &solver->model->task;
    certifier *c = NEW(a, certifier, 1);
    *c = (certifier){solver->engine, arb_open(a), .unknowns = f->unknowns};
    c->inputs =
        for_tasks ? task->positions * task->column_count + task->given_count : f->parameters;
    if (f->squared) {
        engine_note(solver->engine, true,
                    "no root can be certified, since the system is overdetermined: it has %d "
                    "equations in %d unknown%s, and intervals cannot show that the extra ones "
                    "vanish",
                    f->check_count, f->unknowns, f->unknowns == 1 ? "" : "s");
        return c;
    }
    c->programs = proof_programs_build(a, solver->model, f, for_tasks);
    c->places = c->programs->of[PROOF_PLACES]->output_count;
    return c;
}

size_t certifier_slot_bytes(const certifier *c) {
    return sizeof(lockstep_certificate) + (size_t)(c->unknowns + c->places) * sizeof(disc);
}

typedef struct proof_job {
    const certifier *certifier;
    const point_batch *batch;
    lockstep_certificate *certificates;
    disc *offsets;
} proof_job;

static void set_instance(arena *a, const proof_job *job, prover *p, size_t index) {
    const point_batch *b = job->batch;
    const int count = job->certifier->inputs;
    double complex *values = NEW(a, double complex, count);
    /* A value that the problem does not read may be NaN. One that it reads has no roots. */
    for (int i = 0; i < count && !b->exact; i++) {
        const size_t at = index * count + i;
        values[i] = !b->tasks ? b->parameters[at] : isnan(b->tasks[at]) ? 0 : b->tasks[at];
    }
    prover_set_instance(p, b->exact ? b->exact : &(instance){.parameters = values}, count);
}

static void prove_block(arena *a, void *context, size_t block) {
    const proof_job *job = context;
    const certifier *c = job->certifier;
    const point_batch *b = job->batch;
    const size_t all = b->count * b->slots, first = block * PROOF_BLOCK, n = (size_t)c->unknowns;
    if (block && block % PROOF_BLOCKS_A_REPORT == 0)
        engine_progress(a, c->engine, "certifying", first, all);
    prover *p = prover_create(a, c->arb, c->programs, !b->tasks);
    for (size_t slot = first, index = SIZE_MAX; slot < MIN(first + PROOF_BLOCK, all); slot++) {
        if (b->roots && b->roots[slot].kind != LOCKSTEP_REGULAR)
            continue;
        if (index != slot / b->slots)
            set_instance(a, job, p, index = slot / b->slots);
        job->certificates[slot] = prover_run(p, b->values + slot * n, job->offsets + slot * n,
                                             b->places + slot * c->places);
    }
}

static void separate_instance(arena *a, void *context, size_t index) {
    const proof_job *job = context;
    const int n = job->certifier->unknowns;
    const size_t first = index * job->batch->slots;
    refuse_repeats(a, job->certificates + first, job->batch->values + first * n,
                   job->offsets + first * n, job->batch->slots, n);
}

lockstep_proofs certify_points(arena *a, const certifier *c, point_batch *batch, int threads) {
    const size_t all = batch->count * batch->slots;
    lockstep_certificate *certificates = NEW(a, lockstep_certificate, all);
    lockstep_proofs proofs = {.certificates = certificates};
    batch->places = NEW(a, disc, all * c->places);
    if (!c->programs)
        return proofs;
    arena *scratch = arena_child(a);
    proof_job job = {c, batch, certificates, NEW(scratch, disc, all * c->unknowns)};
    parallel_for(scratch, threads, (all + PROOF_BLOCK - 1) / PROOF_BLOCK, prove_block, &job);
    parallel_for(scratch, threads, batch->count, separate_instance, &job);
    arena_free(scratch);
    for (size_t slot = 0; slot < all; slot++) {
        proofs.certified += certificates[slot].proof == LOCKSTEP_PROOF_CERTIFIED;
        proofs.real += certificates[slot].real == LOCKSTEP_ANSWER_YES;
        proofs.not_real += certificates[slot].real == LOCKSTEP_ANSWER_NO;
    }
    return proofs;
}

void certify_labels(lockstep_proofs *proofs, const point_batch *batch, lockstep_root *roots,
                    lockstep_outcome *outcomes) {
    for (size_t slot = 0; slot < batch->count * batch->slots; slot++) {
        const lockstep_answer proved = proofs->certificates[slot].real;
        const bool real = proved == LOCKSTEP_ANSWER_YES;
        if (proved == LOCKSTEP_ANSWER_UNDECIDED || real == (roots[slot].real != 0))
            continue;
        roots[slot].real = real;
        outcomes[slot / batch->slots].real_roots += real ? 1 : -1;
        proofs->relabelled++;
    }
}
