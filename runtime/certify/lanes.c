/* Arb works out, for each instance, whatever no unknown reaches. So the kernel needs neither the
 * exact constants nor any function but the rational ones. */
#include "runtime/certify/lanes.h"

#include "compiler/codegen/emit.h"
#include "runtime/certify/constants.h"
#include "runtime/device/device.h"
#include "runtime/kernels/certify/names.h"

#include <sys/param.h>

_Static_assert(sizeof(disc) == sizeof(stored_disc), "the kernel writes discs");

typedef struct lane_program {
    const listing *moving;
    int *fixed, fixed_count; /* the instructions whose values it reads */
} lane_program;

struct lane_prover {
    engine *engine;
    const struct arb_library *arb;
    const proof_programs *programs;
    int inputs, fixed_count;
    lane_program of[PROOF_PROGRAMS];
    device *device;
    kernel *kernel;
};

DECLARE_VECTOR_KERNEL(precise_prove);

const lane_prover *lane_prover_create(arena *a, engine *e, const struct arb_library *arb,
                                      const proof_programs *p, int inputs, size_t points) {
    lane_prover l = {e, arb, p, .inputs = inputs};
    const int n = p->family->unknowns;
    int slots = 0, outputs = 0;
    double operations = 4.0 * n * (n * n + p->entry_count);
    for (int k = 0; k < PROOF_PROGRAMS; k++) {
        lane_program *own = &l.of[k];
        const program *moving =
            program_moving_part(a, p->of[k], l.fixed_count, &own->fixed, &own->fixed_count);
        own->moving = listing_create(a, moving);
        l.fixed_count += own->fixed_count;
        slots = MAX(slots, own->moving->slot_count);
        outputs = MAX(outputs, moving->output_count);
        operations += PROOF_BALL_OPERATIONS * moving->operations;
    }
    const size_t bytes = (size_t)n * n * sizeof(complex_double) + slots * sizeof(stored_ball) +
                         outputs * sizeof(stored_disc);
    if (bytes > PROOF_LANE_BYTES)
        return NULL;
    l.device = device_choose(a, e, operations * (double)points, 0);
    if (device_free_bytes(a, l.device) / PROOF_GPU_THREADS < bytes)
        l.device = device_host(l.device);
    kernel_spec spec = PRECISE_KERNEL(certify, prove, LAUNCH_LANES);
    SET_SHAPE(&spec, UNKNOWNS, n);
    SET_SHAPE(&spec, SLOTS, slots);
    SET_SHAPE(&spec, OUTPUTS, outputs);
    l.kernel = kernel_create(a, l.device, &spec);
    return COPY(a, &l, 1);
}

/* ---- What all launches share ---- */

static ball_listing upload_listing(stream *s, const lane_prover *l, proof_program which) {
    const listing *code = l->of[which].moving;
    return (ball_listing){DEVICE_COPY(s, code->entries, code->count), code->count,
                          l->programs->of[which]->output_count};
}

static prove_arguments upload_programs(arena *a, stream *s, const lane_prover *l) {
    const proof_programs *p = l->programs;
    const family *f = p->family;
    const int guards = f->pole_count + f->exclusion_count;
    int32_t *row_ends = NEW(a, int32_t, f->unknowns), *columns = NEW(a, int32_t, p->entry_count);
    int32_t *guard_ends = NEW(a, int32_t, guards);
    for (int i = 0, e = 0; i < f->unknowns; row_ends[i++] = e)
        for (; e < p->entry_count && p->entries[e].row == i; e++)
            columns[e] = p->entries[e].column;
    for (int k = 0, terms = 0; k < guards; k++)
        guard_ends[k] = terms += k < f->pole_count ? 1 : f->exclusions[k - f->pole_count].count;
    return (prove_arguments){.values = upload_listing(s, l, PROOF_VALUES),
                             .jacobian = upload_listing(s, l, PROOF_JACOBIAN),
                             .guards = upload_listing(s, l, PROOF_GUARDS),
                             .conditions = upload_listing(s, l, PROOF_CONDITIONS),
                             .places = upload_listing(s, l, PROOF_PLACES),
                             .row_ends = DEVICE_COPY(s, row_ends, f->unknowns),
                             .columns = DEVICE_COPY(s, columns, p->entry_count),
                             .guard_ends = DEVICE_COPY(s, guard_ends, guards),
                             .twins = DEVICE_COPY(s, p->twins, f->unknowns),
                             .guard_count = guards,
                             .fixed_count = l->fixed_count,
                             /* A 1-norm is under twice the modulus. */
                             .accuracy = PROOF_ACCURACY / 2};
}

/* ---- One launch ---- */

typedef struct fixed_values {
    const lane_prover *prover;
    const point_batch *batch;
    size_t first, count; /* instances */
    stored_ball *balls;
    bool *mirrored;
} fixed_values;

static void fix_block(arena *a, void *context, size_t block) {
    const fixed_values *v = context;
    const lane_prover *l = v->prover;
    prover *p = prover_create(a, l->arb, l->programs, false);
    for (size_t k = block * PROOF_BLOCK; k < MIN((block + 1) * PROOF_BLOCK, v->count); k++) {
        batch_set_instance(a, v->batch, v->first + k, l->inputs, p);
        stored_ball *next = v->balls + k * l->fixed_count;
        for (int which = 0; which < PROOF_PROGRAMS; next += l->of[which++].fixed_count)
            prover_fixed_values(p, next, which, l->of[which].fixed, l->of[which].fixed_count);
        v->mirrored[k] = prover_has_mirror(p);
    }
}

static fixed_values fix_instances(arena *a, const lane_prover *l, const point_batch *batch,
                                  size_t first, size_t end, int threads) {
    fixed_values v = {l, batch, .first = first, .count = end - first};
    v.balls = NEW(a, stored_ball, v.count * l->fixed_count);
    v.mirrored = NEW(a, bool, v.count);
    parallel_for(a, threads, (v.count + PROOF_BLOCK - 1) / PROOF_BLOCK, fix_block, &v);
    return v;
}

/* Of the points from `first`, as many as `job` says. */
static void launch(stream *s, const fixed_values *v, prove_arguments job, size_t first,
                   uint8_t *verdicts, float *reaches) {
    const lane_prover *l = v->prover;
    const size_t n = (size_t)l->programs->family->unknowns, places = (size_t)job.places.outputs;
    const int mark = stream_mark(s);
    job.slots = v->batch->slots;
    job.skipped = first % job.slots;
    job.fixed = DEVICE_COPY(s, v->balls, v->count * l->fixed_count);
    job.points = DEVICE_COPY(s, v->batch->values + first * n, job.count * n);
    job.verdicts = DEVICE_NEW(s, uint8_t, job.count);
    job.reaches = DEVICE_NEW(s, float, job.count);
    job.enclosed = DEVICE_NEW(s, stored_disc, job.count * places);
    stream_launch(s, l->kernel, &job, job.count);
    stream_download(s, verdicts, job.verdicts, job.count);
    stream_download(s, reaches + first, job.reaches, job.count * sizeof *reaches);
    stream_download(s, v->batch->places + first * places, job.enclosed,
                    job.count * places * sizeof(disc));
    stream_rewind(s, mark);
}

void lane_prover_run(arena *a, const lane_prover *l, const point_batch *batch,
                     lockstep_certificate *certificates, float *reaches, int threads) {
    const size_t all = batch->count * batch->slots, slots = batch->slots;
    const size_t instances = PROOF_LAUNCH_BYTES / sizeof(stored_ball) / (l->fixed_count + 1) + 1;
    const size_t most = MIN(PROOF_LAUNCH_POINTS, instances * slots);
    arena *scratch = arena_child(a);
    stream *s = stream_open(scratch, l->device, 0, threads);
    prove_arguments job = upload_programs(scratch, s, l);
    for (size_t first = 0; first < all; first += most) {
        if (first)
            engine_progress(a, l->engine, "certifying", first, all);
        job.count = MIN(most, all - first);
        arena *own = arena_child(scratch);
        const fixed_values v = fix_instances(own, l, batch, first / slots,
                                             (first + job.count - 1) / slots + 1, threads);
        uint8_t *verdicts = NEW(own, uint8_t, job.count);
        launch(s, &v, job, first, verdicts, reaches);
        for (size_t slot = first; slot < first + job.count; slot++) {
            const lane_verdict verdict = verdicts[slot - first];
            const bool real = verdict == LANE_OWN_IMAGE && v.mirrored[slot / slots - v.first];
            if (batch_tries(batch, slot) && (real || verdict == LANE_NOT_REAL))
                certificates[slot] =
                    (lockstep_certificate){.proof = LOCKSTEP_PROOF_CERTIFIED,
                                           .real = real ? LOCKSTEP_ANSWER_YES : LOCKSTEP_ANSWER_NO};
        }
        arena_free(own);
    }
    arena_free(scratch);
}
