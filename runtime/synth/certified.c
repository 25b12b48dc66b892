/* Certifies the roots of a chunk's tasks, and finds the proved root of each row of designs. */
#include "runtime/synth/worker.h"

#include "runtime/certify/designs.h"
#include "runtime/kernels/track/assemble_arguments.h"

#include <string.h>

static size_t slots_of(const synthesis_run *run) {
    return (size_t)run->problem->layout->candidate_count;
}

size_t certified_task_bytes(const synthesis_run *run) {
    const size_t root =
        sizeof(root_record) + (size_t)run->solver->model->unknown_count * sizeof(complex_double);
    return run->certifier ? slots_of(run) * (root + certifier_slot_bytes(run->certifier)) : 0;
}

static void *download(const chunk *c, const void *from, size_t count, size_t size) {
    void *copy = arena_alloc(c->scratch, count, size);
    stream_download(c->stream, copy, from, count * size);
    return copy;
}

/* Every root, by the kernel with which `solve` writes them. The proof refines them, so it asks for
 * no accuracy. The roots of a degenerate task are those of its stand-in, and are left out. */
static point_batch fetch_roots(const synthesis_worker *w, const chunk *c) {
    const synthesis_run *run = w->run;
    const size_t slots = slots_of(run), all = c->count * slots;
    const size_t values = all * (size_t)run->solver->model->unknown_count;
    const size_t tasks = c->count * (size_t)run->problem->mechanism->task->value_count;
    stream *s = c->stream;
    const int mark = stream_mark(s);
    const assemble_arguments made = {.from = c->roots,
                                     .slots = (uint32_t)slots,
                                     .outcomes = DEVICE_NEW(s, outcome_record, c->count),
                                     .roots = DEVICE_NEW(s, root_record, all),
                                     .values = DEVICE_NEW(s, complex_double, values),
                                     .counters = DEVICE_NEW(s, assemble_counters, 1),
                                     .for_prover = true};
    stream_zero(s, made.outcomes, c->count * sizeof *made.outcomes);
    stream_zero(s, made.counters, sizeof *made.counters);
    stream_launch(s, run->assembler, &made, all);
    lockstep_root *roots = download(c, made.roots, all, sizeof *roots);
    for (size_t k = 0; w->degeneracies && k < c->count; k++)
        if (w->degeneracies[k])
            memset(roots + k * slots, 0, slots * sizeof *roots);
    const point_batch batch = {
        c->count, slots, .tasks = download(c, w->draw.tasks, tasks, sizeof(double)), .roots = roots,
        .values = download(c, made.values, values, sizeof(double complex))};
    stream_rewind(s, mark);
    return batch;
}

/* The row may have another labelling than its candidate, so every root of the task is tried. One
 * that is proved not to be physical is no linkage. */
static lockstep_certificate certificate_of(const synthesis_worker *w, const point_batch *batch,
                                           const design_row *row) {
    const mechanism *k = w->run->problem->mechanism;
    const int joints = k->model->linkage.joint_count;
    const size_t first = (row->task - w->first) * batch->slots;
    for (size_t slot = first; slot < first + batch->slots; slot++) {
        const lockstep_certificate own = w->proofs.certificates[slot];
        if (own.proof == LOCKSTEP_PROOF_CERTIFIED && own.real != LOCKSTEP_ANSWER_NO &&
            design_has_places(row->values, batch->places + slot * (joints + k->slider_count),
                              joints, k->slider_count))
            return own;
    }
    return (lockstep_certificate){.proof = LOCKSTEP_PROOF_FAILED};
}

void synthesis_certify(synthesis_worker *w, chunk *c) {
    point_batch batch = fetch_roots(w, c);
    w->proofs = certify_points(c->scratch, w->run->certifier, &batch, c->threads);
    for (design_row *row = w->rows.rows; row < w->rows.rows + w->rows.count; row++)
        row->certificate = certificate_of(w, &batch, row);
}

void synthesis_export_proofs(arena *a, const synthesis_run *run, lockstep_proofs counts,
                             const row_list *rows) {
    if (!run->proofs)
        return;
    lockstep_certificate *certificates = NEW(a, lockstep_certificate, rows->count);
    for (size_t i = 0; i < rows->count; i++)
        certificates[i] = rows->rows[i].certificate;
    *run->proofs = counts;
    run->proofs->certificates = certificates;
}
