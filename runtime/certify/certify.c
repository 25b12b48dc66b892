/* No proof depends on another, so the blocks into which they are divided change nothing. */
#include "runtime/certify/arb_library.h"

#include "runtime/certify/certify.h"
#include "runtime/certify/constants.h"
#include "runtime/certify/distinct.h"
#include "runtime/certify/lanes.h"

#include <sys/param.h>

struct certifier {
    engine *engine;
    const arb_library *arb;
    const proof_programs *programs; /* NULL if nothing can be proved */
    const lane_prover *lanes;       /* NULL if all is left to Arb */
    int unknowns, places;
    int inputs; /* an instance's parameters, or its task's values */
};

certifier *certifier_create(solver_core *solver, bool for_tasks) {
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
    certifier_expect(a, c, 0);
    return c;
}

void certifier_expect(arena *a, certifier *c, size_t points) {
    if (c->programs)
        c->lanes = lane_prover_create(a, c->engine, c->arb, c->programs, c->inputs, points);
}

size_t certifier_slot_bytes(const certifier *c) {
    return sizeof(lockstep_certificate) + sizeof(float) + sizeof(disc *) + sizeof(size_t) +
           (size_t)(c->unknowns + c->places) * sizeof(disc);
}

typedef struct proof_job {
    const certifier *certifier;
    const point_batch *batch;
    lockstep_certificate *certificates;
    float *reaches;
    disc **offsets;
    size_t *open, open_count; /* the slots that are left to Arb */
} proof_job;

static void list_open(arena *a, proof_job *job) {
    const size_t all = job->batch->count * job->batch->slots, n = (size_t)job->certifier->unknowns;
    job->open = NEW(a, size_t, all);
    for (size_t slot = 0; slot < all; slot++)
        if (batch_tries(job->batch, slot) &&
            job->certificates[slot].proof != LOCKSTEP_PROOF_CERTIFIED)
            job->open[job->open_count++] = slot;
    disc *room = NEW(a, disc, job->open_count * n);
    for (size_t k = 0; k < job->open_count; k++)
        job->offsets[job->open[k]] = room + k * n;
}

static void prove_block(arena *a, void *context, size_t block) {
    const proof_job *job = context;
    const certifier *c = job->certifier;
    const point_batch *b = job->batch;
    const size_t first = block * PROOF_BLOCK, n = (size_t)c->unknowns;
    if (block && block % PROOF_BLOCKS_A_REPORT == 0)
        engine_progress(a, c->engine, "certifying", first, job->open_count);
    prover *p = prover_create(a, c->arb, c->programs, !b->tasks);
    for (size_t k = first, index = SIZE_MAX; k < MIN(first + PROOF_BLOCK, job->open_count); k++) {
        const size_t slot = job->open[k];
        if (index != slot / b->slots)
            batch_set_instance(a, b, index = slot / b->slots, c->inputs, p);
        job->certificates[slot] =
            prover_run(p, b->values + slot * n, job->offsets[slot], b->places + slot * c->places);
    }
}

static void separate_instance(arena *a, void *context, size_t index) {
    const proof_job *job = context;
    const int n = job->certifier->unknowns;
    const size_t first = index * job->batch->slots;
    const root_enclosures roots = {n, job->batch->values + first * n, job->offsets + first,
                                   job->reaches + first};
    refuse_repeats(a, job->certificates + first, &roots, job->batch->slots);
}

lockstep_proofs certify_points(arena *a, const certifier *c, point_batch *batch, int threads) {
    const size_t all = batch->count * batch->slots;
    lockstep_certificate *certificates = NEW(a, lockstep_certificate, all);
    lockstep_proofs proofs = {.certificates = certificates};
    batch->places = NEW(a, disc, all * c->places);
    if (!c->programs)
        return proofs;
    arena *scratch = arena_child(a);
    proof_job job = {c, batch, certificates, NEW(scratch, float, all),
                     .offsets = NEW(scratch, disc *, all)};
    if (c->lanes)
        lane_prover_run(scratch, c->lanes, batch, certificates, job.reaches, threads);
    list_open(scratch, &job);
    parallel_for(scratch, threads, (job.open_count + PROOF_BLOCK - 1) / PROOF_BLOCK, prove_block,
                 &job);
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
