/* On a CPU each squad is a launch of its own, by whichever thread is free. On a GPU all the squads
 * of a structure make one launch, and the structures run side by side on their own streams. */
#include "runtime/design/fitter.h"

#include "runtime/design/constants.h"
#include "runtime/kernels/design/names.h"
#include "runtime/synth/constraints.h"

#include <math.h>
#include <string.h>

/* It is built into the library in the folder `interpreted`. */
DECLARE_VECTOR_KERNEL(fit);

/* The least that a stream's memory is made with. Freeing memory makes a whole GPU wait. */
enum { LEAST_GPU_BYTES = 1 << 24 };
/* A thread packs so many squads at a time. */
enum { BLOCK_SQUADS = 64 };

typedef struct structure_kernel {
    const contender *example;
    kernel *kernel;
    /* On a GPU. */
    stream *stream;
    fit_arguments lasting; /* the layouts and the regions, on the device */
    int mark;
    char *memory;
    size_t bytes;
} structure_kernel;

struct fitter {
    engine *engine;
    const design_request *request;
    device *device;
    fit_layout *layouts;
    int *kernel_of; /* [contenders] */
    structure_kernel *kernels;
    int kernel_count;
};

kernel_spec fit_spec(arena *a, const contender *c, bool has_regions) {
    kernel_spec spec = VECTOR_KERNEL(design, fit, LAUNCH_LANES);
    const fit_programs p = fit_programs_build(a, &c->structure);
    SET_SHAPE(&spec, LOOPS, c->mechanism->loop_count);
    SET_SHAPE(&spec, GROUPS, c->structure.groups);
    SET_SHAPE(&spec, SLIDERS, c->structure.sliders);
    SET_SHAPE(&spec, PLACES, c->dimensions);
    SET_SHAPE(&spec, REGIONS, has_regions);
    SET_PROGRAM(&spec, newton, p.newton);
    SET_PROGRAM(&spec, point, p.point);
    SET_PROGRAM(&spec, reactions, p.reactions);
    SET_PROGRAM(&spec, sines, p.sines);
    SET_PROGRAM(&spec, slopes, p.slopes);
    return spec;
}

static bool share_kernel(const contender *one, const contender *other) {
    return one->dimensions == other->dimensions &&
           memcmp(&one->structure, &other->structure, sizeof one->structure) == 0;
}

/* Four-bars alone take about as long as a GPU takes to start. Compiling always repays, since the
 * same few kernels serve every later search. */
static device *choose_device(arena *a, engine *e, const design_request *r, int most_links) {
    const bool gpu = engine_options(e)->device == LOCKSTEP_DEVICE_GPU || most_links > 4 ||
                     r->effort > GPU_FOUR_BAR_EFFORT;
    return gpu ? device_choose(a, e, INFINITY, 0) : device_choose_cpu(e, INFINITY, 0);
}

fitter *fitter_create(arena *a, engine *e, const design_request *r, const contender *contenders,
                      int count) {
    fitter *f = NEW(a, fitter, 1);
    *f = (fitter){e,
                  r,
                  choose_device(a, e, r, contenders[count - 1].described.links),
                  NEW(a, fit_layout, count),
                  NEW(a, int, count),
                  .kernels = NEW(a, structure_kernel, count)};
    for (int i = 0; i < count; i++) {
        int *own = &f->kernel_of[i];
        while (*own < f->kernel_count && !share_kernel(f->kernels[*own].example, &contenders[i]))
            ++*own;
        if (*own == f->kernel_count)
            f->kernels[f->kernel_count++].example = &contenders[i];
        f->layouts[i] = contenders[i].layout;
    }
    kernel **all = NEW(a, kernel *, f->kernel_count);
    for (int i = 0; i < f->kernel_count; i++) {
        structure_kernel *k = &f->kernels[i];
        const kernel_spec spec = fit_spec(a, k->example, r->regions.region_count > 0);
        all[f->kernel_count - 1 - i] = k->kernel = kernel_create(a, f->device, &spec);
        if (device_kind_of(f->device) != DEVICE_GPU)
            continue;
        k->stream = stream_open(a, f->device, i, 1);
        k->lasting.layouts = DEVICE_COPY(k->stream, f->layouts, count);
        k->lasting.regions = constraint_table_upload(k->stream, r->regions);
        k->mark = stream_mark(k->stream);
    }
    kernels_prepare(a, all, f->kernel_count);
    return f;
}

const char *fitter_device(const fitter *f) {
    return device_name(f->device);
}

/* The kernel measures a limit so that passing it by LIMIT_MARGIN is passing the user's. */
static fit_limits limits_of(const design_request *r, double transmission) {
    const lockstep_constraint *shortest = request_rule(r, LOCKSTEP_MIN_LINK),
                              *longest = request_rule(r, LOCKSTEP_MAX_LINK);
    return (fit_limits){
        .sine = sin(fmax(transmission, LEAST_TRANSMISSION) * M_PI / 180) / (1 - 2 * LIMIT_MARGIN),
        .reach = isinf(r->reach) ? 0 : r->reach / (1 + LIMIT_MARGIN / 2),
        .ratio = isinf(r->link_ratio) ? 0 : r->link_ratio * (1 - LIMIT_MARGIN),
        .shortest = shortest ? shortest->limit / r->target.size / (1 - LIMIT_MARGIN / 2) : 0,
        .longest = longest ? longest->limit / r->target.size / (1 + LIMIT_MARGIN / 2) : 0,
        .clearance = LIMIT_MARGIN / LENGTH_STRICTNESS,
        .leeway = isinf(r->detour) ? 0 : 1 - DETOUR_MARGIN};
}

static fit_arguments arguments_of(const fitter *f, const fit_stage *stage) {
    const design_request *r = f->request;
    return (fit_arguments){.layouts = f->layouts,
                           .target = stage->target->values,
                           .limits = limits_of(r, stage->transmission),
                           .regions = r->regions,
                           .centre_x = creal(r->target.centre),
                           .centre_y = cimag(r->target.centre),
                           .size = r->target.size,
                           .zone_weight = 1 + stage->zone_favour,
                           .stride = stage->stride,
                           .tolerance = stage->tolerance,
                           .limit_tolerance =
                               fmin(stage->tolerance * LIMIT_LAXITY, LAXEST_TOLERANCE),
                           .positions = stage->target->positions,
                           .closed = r->closed,
                           .timed = r->target.inputs != NULL,
                           .delicate = stage->transmission < DELICATE_TRANSMISSION,
                           .draw_count = stage->draws,
                           .evaluations = stage->evaluations,
                           .samples = stage->samples};
}

/* ---- Squads ---- */

typedef struct trial_squad {
    const fit_trial *trials;
    int count;
    double *rows, *draws; /* in the kernel's layout */
} trial_squad;

typedef struct squad_work {
    fitter *fitter;
    const fit_stage *stage;
    trial_squad *squads;
    int count;
} squad_work;

static int draw_rows(const contender *c) {
    return DRAW_SPREADS + c->dimensions;
}

static void squad_pack(const fit_stage *stage, const trial_squad *s) {
    const contender *c = s->trials->contender;
    for (int i = 0; i < SQUAD; i++) {
        const fit_trial *t = &s->trials[i < s->count ? i : 0];
        for (int row = trial_rows(c, stage->target) - 1; row >= 0; row--)
            s->rows[row * SQUAD + i] = t->rows[row];
        for (int row = 0; stage->draws && row < draw_rows(c); row++)
            s->draws[row * SQUAD + i] = t->draws[row];
        if (i >= s->count)
            s->rows[TRIAL_ERROR * SQUAD + i] = NO_FIT;
    }
}

static void squad_unpack(const fit_stage *stage, const trial_squad *s) {
    for (int i = 0; i < s->count; i++)
        for (int row = trial_rows(s->trials->contender, stage->target) - 1; row >= 0; row--)
            s->trials[i].rows[row] = s->rows[row * SQUAD + i];
}

static void report_progress(arena *a, const squad_work *w, double share) {
    engine_progress(a, w->fitter->engine, w->stage->name,
                    (uint64_t)(100 * (w->stage->done + share * w->stage->share)), 100);
}

static void run_squad_on_cpu(arena *a, void *context, size_t index) {
    const squad_work *w = context;
    const fitter *f = w->fitter;
    trial_squad s = w->squads[index];
    const contender *c = s.trials->contender;
    const int32_t topology = c->number;
    report_progress(a, w, (double)index / w->count);
    fit_arguments arguments = arguments_of(f, w->stage);
    arguments.trials = s.rows = NEW(a, double, SQUAD *trial_rows(c, w->stage->target));
    arguments.draws = s.draws = NEW(a, double, SQUAD *draw_rows(c));
    arguments.shares = NEW(a, double, SQUAD *arguments.positions);
    arguments.topologies = &topology;
    squad_pack(w->stage, &s);
    stream_launch(stream_open(a, f->device, 0, 1), f->kernels[f->kernel_of[c->number]].kernel,
                  &arguments, SQUAD);
    squad_unpack(w->stage, &s);
}

/* ---- The GPU ---- */

/* A launch's memory, in numbers from its start. The shares are not copied. */
typedef struct launch_memory {
    size_t squads, rows, draws, target, topologies, shares, end;
    double *host;
} launch_memory;

static launch_memory plan_memory(arena *a, squad_work *w, int which) {
    const fitter *f = w->fitter;
    const contender *c = f->kernels[which].example;
    const design_target *target = w->stage->target;
    launch_memory m = {.rows = (size_t)SQUAD * trial_rows(c, target)};
    for (int i = 0; i < w->count; i++)
        m.squads += f->kernel_of[w->squads[i].trials->contender->number] == which;
    const size_t draws = w->stage->draws ? (size_t)SQUAD * draw_rows(c) : 0;
    m.draws = m.squads * m.rows;
    m.target = m.draws + m.squads * draws;
    m.topologies = m.target + (size_t)TARGET_VALUES * target->positions;
    m.shares = (m.topologies + m.squads + SQUAD) / SQUAD * SQUAD;
    m.end = m.shares + m.squads * SQUAD * target->positions;
    m.host = NEW(a, double, m.shares);
    memcpy(m.host + m.target, target->values, (m.topologies - m.target) * sizeof *m.host);
    for (size_t i = 0, placed = 0; i < (size_t)w->count; i++) {
        const int32_t number = w->squads[i].trials->contender->number;
        if (f->kernel_of[number] != which)
            continue;
        w->squads[i].rows = m.host + placed * m.rows;
        w->squads[i].draws = m.host + m.draws + placed * draws;
        memcpy((char *)(m.host + m.topologies) + placed++ * sizeof number, &number, sizeof number);
    }
    return m;
}

static void launch_on_device(const squad_work *w, structure_kernel *k, const launch_memory *m) {
    if (k->bytes < m->end * sizeof(double)) {
        stream_rewind(k->stream, k->mark);
        k->bytes = 2 * m->end * sizeof(double) + LEAST_GPU_BYTES;
        k->memory = DEVICE_NEW(k->stream, char, k->bytes);
    }
    double *memory = (double *)k->memory;
    stream_upload(k->stream, memory, m->host, m->shares * sizeof *memory);
    fit_arguments arguments = arguments_of(w->fitter, w->stage);
    arguments.trials = memory;
    arguments.draws = memory + m->draws;
    arguments.target = memory + m->target;
    arguments.topologies = (const int32_t *)(memory + m->topologies);
    arguments.shares = memory + m->shares;
    arguments.layouts = k->lasting.layouts;
    arguments.regions = k->lasting.regions;
    stream_launch(k->stream, k->kernel, &arguments, m->squads * SQUAD);
}

static void pack_block(arena *a, void *context, size_t block) {
    (void)a;
    const squad_work *w = context;
    for (int i = (int)block * BLOCK_SQUADS; i < w->count && i / BLOCK_SQUADS == (int)block; i++)
        squad_pack(w->stage, &w->squads[i]);
}

static void unpack_block(arena *a, void *context, size_t block) {
    (void)a;
    const squad_work *w = context;
    for (int i = (int)block * BLOCK_SQUADS; i < w->count && i / BLOCK_SQUADS == (int)block; i++)
        squad_unpack(w->stage, &w->squads[i]);
}

static void run_on_gpu(arena *a, squad_work *w) {
    fitter *f = w->fitter;
    const int threads = engine_options(f->engine)->threads;
    const size_t blocks = launch_groups((uint64_t)w->count, BLOCK_SQUADS);
    launch_memory *memories = NEW(a, launch_memory, f->kernel_count);
    report_progress(a, w, 0);
    for (int i = 0; i < f->kernel_count; i++)
        memories[i] = plan_memory(a, w, i);
    parallel_for(a, threads, blocks, pack_block, w);
    for (int i = f->kernel_count - 1; i >= 0; i--)
        if (memories[i].squads)
            launch_on_device(w, &f->kernels[i], &memories[i]);
    for (int i = 0; i < f->kernel_count; i++)
        if (memories[i].squads)
            stream_download(f->kernels[i].stream, memories[i].host, f->kernels[i].memory,
                            memories[i].draws * sizeof(double));
    parallel_for(a, threads, blocks, unpack_block, w);
}

uint64_t fitter_run(arena *a, fitter *f, const fit_stage *stage, const fit_trial *trials,
                    int count) {
    arena *scratch = arena_child(a);
    squad_work w = {f, stage, .squads = NEW(scratch, trial_squad, count)};
    for (int i = 0; i < count; i++) {
        if (!i || trials[i].contender != trials[i - 1].contender ||
            w.squads[w.count - 1].count == SQUAD)
            w.squads[w.count++].trials = &trials[i];
        w.squads[w.count - 1].count++;
    }
    if (device_kind_of(f->device) == DEVICE_GPU)
        run_on_gpu(scratch, &w);
    else
        parallel_for(scratch, engine_options(f->engine)->threads, (size_t)w.count, run_squad_on_cpu,
                     &w);
    arena_free(scratch);
    return (uint64_t)count * (uint64_t)stage->evaluations;
}
