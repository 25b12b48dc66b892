#include "runtime/solve/local.h"

#include "compiler/homotopy/local_programs.h"
#include "compiler/homotopy/root_programs.h"
#include "runtime/kernels/track/local_arguments.h"
#include "runtime/kernels/track/local_names.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>

_Static_assert(sizeof(stop_record) == sizeof(lockstep_stop) &&
                   (int)LOCKSTEP_ENDING_NO_ROOT == ENDING_NO_ROOT,
               "kernels write the public structures");

/* The complex numbers that a kernel may keep: 5 MB of a thread's stack, or 64 KB on a GPU, which
 * sets that much aside for every thread that it could run. */
enum { MOST_CPU_NUMBERS = 5 << 16, MOST_GPU_NUMBERS = 1 << 12 };
/* The square matrices among them. */
enum { KEPT_MATRICES = 10 };
/* The derivatives of one launch take at most this much memory. */
enum { LAUNCH_BYTES = 1 << 26 };
/* The choice of a device counts operations of the interpreter's vectors, and these kernels have one
 * lane. A row of a path takes about so many evaluations of the Jacobian and of its rate. */
enum { SCALAR_COST = 8, EVALUATIONS_A_ROW = 6 };
/* Rows between two reports of progress, over all the roots that are followed together. */
enum { FOLLOWED_AT_ONCE = 1 << 16 };

kernel_function differentiate_entry, follow_entry, sift_entry; /* in interpreted_local.c */

/* ---- The kernels ---- */

bool local_fits(const family *f, bool on_gpu) {
    const int n = f->unknowns;
    return n * (KEPT_MATRICES * n + f->parameters) + 6 * f->parameters + 2 * f->check_count <=
           (on_gpu ? MOST_GPU_NUMBERS : MOST_CPU_NUMBERS);
}

static void describe_family(arena *a, kernel_spec *spec, const family *f) {
    SET_SHAPE(spec, UNKNOWNS, f->unknowns);
    SET_SHAPE(spec, PARAMETERS, f->parameters);
    SET_SHAPE(spec, ANSWERS, family_answer_count(f));
    SET_PROGRAM(spec, lift, lift_program(a, f));
}

kernel_spec differentiate_spec(arena *a, const family *f) {
    kernel_spec spec = SCALAR_KERNEL(track, differentiate);
    describe_family(a, &spec, f);
    SET_PROGRAM(&spec, partials, partials_program(a, f));
    SET_PROGRAM(&spec, answer_rates, answer_rates_program(a, f));
    return spec;
}

kernel_spec follow_spec(arena *a, const family *f) {
    kernel_spec spec = SCALAR_KERNEL(track, follow);
    describe_family(a, &spec, f);
    SET_SHAPE(&spec, MIXED, f->squared);
    SET_SHAPE(&spec, CHECKS, f->check_count);
    SET_PROGRAM(&spec, checks, residuals_program(a, f));
    SET_PROGRAM(&spec, linearised, linearised_program(a, f));
    SET_PROGRAM(&spec, bending, bending_program(a, f));
    SET_PROGRAM(&spec, answers, answers_program(a, f));
    return spec;
}

kernel_spec sift_spec(void) {
    return SCALAR_KERNEL(track, sift);
}

static const family *describe_once(local_work *w, local_kernel *k,
                                   kernel_spec (*describe)(arena *, const family *)) {
    solver_core *solver = w->solver;
    const family *f = solver_family(solver);
    if (!f->parameters)
        arena_fail(solver->call, LOCKSTEP_BAD_INPUT, "%s has no parameters for a root to depend on",
                   solver->model->name);
    if (!local_fits(f, false))
        arena_fail(solver->call, LOCKSTEP_BAD_INPUT,
                   "%d unknowns by %d parameters are too many to differentiate or follow a root; "
                   "fix the parameters that do not change",
                   f->unknowns, f->parameters);
    if (!k->spec) {
        const kernel_spec spec = describe(solver->arena, f);
        k->spec = COPY(solver->arena, &spec, 1);
    }
    return f;
}

/* ---- Devices ---- */

stream *local_stream(local_work *w, device *d) {
    stream **s = &w->streams[device_kind_of(d)];
    if (!*s)
        *s = stream_open(w->solver->arena, d, 0, device_host_threads(d));
    stream_rewind(*s, 0);
    return *s;
}

kernel *local_kernel_on(local_work *w, local_kernel *k, device *d) {
    kernel **known = &k->on[device_kind_of(d)];
    if (!*known)
        *known = kernel_create(w->solver->arena, d, k->spec);
    return *known;
}

device *local_gpu(solver_core *solver) {
    device *d = device_choose(solver->call, solver->engine, INFINITY, 0);
    if (device_kind_of(d) != DEVICE_GPU)
        arena_fail(solver->call, LOCKSTEP_BAD_INPUT,
                   "the arrays are on a GPU, but the solver is not");
    return d;
}

static device *choose_cpu(local_work *w, local_kernel *k, const program *largest,
                          double evaluations) {
    engine *e = w->solver->engine;
    const double n = w->solver->family->unknowns;
    k->work += engine_is_long_lived(e)
                   ? INFINITY
                   : SCALAR_COST * evaluations * (largest->operations + 4 * n * n * n);
    return device_choose_cpu(e, k->work, largest->count);
}

/* ---- Derivatives ---- */

static void *host_copy(arena *a, stream *gpu, const void *from, size_t bytes) {
    void *to = from ? arena_alloc(a, bytes, 1) : NULL;
    if (from)
        stream_download(gpu, to, from, bytes);
    return to;
}

/* The host's arrays are worked on where they are, since copying them would take longer than the
 * arithmetic. So would a GPU's, but for a system that is too large for its threads. */
static void differentiate_range(local_work *w, differentiate_arguments a, uint64_t count,
                                bool on_gpu) {
    solver_core *solver = w->solver;
    const family *f = solver->family;
    local_kernel *k = &w->differentiating;
    const uint64_t items = count * a.slots;
    device *gpu = on_gpu ? local_gpu(solver) : NULL;
    stream *far = gpu ? local_stream(w, gpu) : NULL;
    if (gpu && local_fits(f, true)) {
        stream_launch(far, local_kernel_on(w, k, gpu), &a, items);
        stream_wait(far);
        return;
    }
    const size_t row = (size_t)f->parameters * sizeof *a.parameters;
    const size_t answers = items * (size_t)family_answer_count(f);
    complex_double *wanted = a.jacobians;
    arena *scratch = far ? arena_child(solver->call) : NULL;
    if (far)
        a = (differentiate_arguments){a.slots, host_copy(scratch, far, a.parameters, count * row),
                                      host_copy(scratch, far, a.roots, items * sizeof *a.roots),
                                      host_copy(scratch, far, a.values, answers * sizeof *a.values),
                                      arena_alloc(scratch, answers, row)};
    device *d = choose_cpu(w, k, k->spec->model.programs[PROGRAM_partials], (double)items);
    stream_launch(local_stream(w, d), local_kernel_on(w, k, d), &a, items);
    if (far)
        stream_upload(far, wanted, a.jacobians, answers * row);
    arena_free(scratch);
}

void local_differentiate(local_work *w, const lockstep_arrays *arrays, size_t slots,
                         lockstep_complex *jacobians) {
    solver_core *solver = w->solver;
    const family *f = describe_once(w, &w->differentiating, differentiate_spec);
    if (!arrays || (arrays->count && slots && !(arrays->parameters && arrays->values && jacobians)))
        arena_fail(solver->call, LOCKSTEP_BAD_INPUT,
                   "differentiating needs arrays of parameters, values and jacobians");
    const size_t row = (size_t)f->parameters, width = slots * (size_t)family_answer_count(f);
    const uint64_t most = LAUNCH_BYTES / (width * row * sizeof *jacobians + 1) + 1;
    for (uint64_t first = 0; slots && first < arrays->count; first += most) {
        if (first)
            engine_progress(solver->call, solver->engine, "differentiating", first, arrays->count);
        const differentiate_arguments a = {
            slots, (const complex_double *)arrays->parameters + first * row,
            arrays->roots ? (const root_record *)arrays->roots + first * slots : NULL,
            (const complex_double *)arrays->values + first * width,
            (complex_double *)jacobians + first * width * row};
        differentiate_range(w, a, most < arrays->count - first ? most : arrays->count - first,
                            arrays->on_gpu);
    }
}

/* ---- Following ---- */

static void check_following(const solver_core *solver, const lockstep_following *j) {
    if (!j ||
        (j->count && !(j->rows && j->paths && j->starts && j->roots && j->values && j->stops)))
        arena_fail(solver->call, LOCKSTEP_BAD_INPUT,
                   "following needs a path of at least one row, a start, and arrays for the roots, "
                   "values and stops");
    const uint64_t row = (uint64_t)solver->model->parameter_count;
    for (uint64_t k = 0; k < j->count * j->rows * row; k++)
        if (!isfinite(j->paths[k].re) || !isfinite(j->paths[k].im))
            arena_fail(solver->call, LOCKSTEP_BAD_INPUT,
                       "row %" PRIu64 " of the path (counting from 1): %s is not a finite number",
                       k / row % j->rows + 1, solver->model->parameters[k % row].name);
}

static void summarise(lockstep_summary *summary, const solver_core *solver, const device *d,
                      const lockstep_following *j, double began) {
    const double compiling = engine_compiling(solver->engine, 0) - solver->compiled_before;
    *summary = (lockstep_summary){.counts = {j->count * j->rows, .paths = j->count},
                                  .device = LOCKSTEP_DEVICE_CPU,
                                  .interpreted = device_kind_of(d) == DEVICE_INTERPRETER,
                                  .compile_seconds = compiling,
                                  .solve_seconds = fmax(0, engine_clock() - began - compiling)};
    (void)snprintf(summary->device_name, sizeof summary->device_name, "one lane, %s",
                   summary->interpreted ? "interpreted" : "compiled");
    lockstep_counts *counts = &summary->counts;
    for (uint64_t root = 0; root < j->count; root++)
        counts->roots += j->stops[root].rows;
    counts->complete_instances = counts->roots;
    counts->failed = counts->instances - counts->roots;
}

void local_follow(local_work *w, const lockstep_following *j, double *landings,
                  lockstep_summary *summary) {
    const double began = engine_clock();
    solver_core *solver = w->solver;
    local_kernel *k = &w->following;
    const family *f = describe_once(w, k, follow_spec);
    check_following(solver, j);
    const uint64_t width = (uint64_t)family_answer_count(f), all = j->count * j->rows;
    device *d = choose_cpu(w, k, k->spec->model.programs[PROGRAM_linearised],
                           EVALUATIONS_A_ROW * (double)all);
    const uint64_t rows = j->rows < FOLLOW_LAUNCH_ROWS ? j->rows : FOLLOW_LAUNCH_ROWS;
    for (uint64_t root = 0, count; root < j->count; root += count) {
        count = FOLLOWED_AT_ONCE / rows * (uint64_t)device_host_threads(d);
        count = count < j->count - root ? count : j->count - root;
        const uint64_t place = root * j->rows;
        follow_arguments a = {
            j->rows,
            .paths = (const complex_double *)j->paths + place * f->parameters,
            .starts = (const complex_double *)j->starts + root * width,
            .roots = (root_record *)j->roots + place,
            .values = (complex_double *)j->values + place * width,
            .stops = (stop_record *)j->stops + root,
            .stop_values = j->stop_values ? (complex_double *)j->stop_values + root * width : NULL,
            .landings = landings ? landings + root * (1 + width) : NULL};
        for (; a.first < j->rows; a.first = a.end) {
            if (root || a.first)
                engine_progress(solver->call, solver->engine, "following", place + a.first * count,
                                all);
            a.end = a.first + rows < j->rows ? a.first + rows : j->rows;
            stream_launch(local_stream(w, d), local_kernel_on(w, k, d), &a, count);
        }
    }
    if (summary)
        summarise(summary, solver, d, j, began);
}
