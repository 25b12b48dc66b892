/* Solves each instance from nothing: for a system without parameters, and for a family whose
 * generic members have singular roots or none, since special members may then have more. */
#include "runtime/solve/solve.h"

#include <math.h>
#include <string.h>

enum { INSTANCES_A_THREAD = 4, MOST_SLOTS = 1 << 24 };

typedef struct lot {
    request *request;
    const start_plan *plan;
    const lockstep_complex *parameters;
    instance_result *sets;
} lot;

static start_plan plan_of(solver_core *solver) {
    lockstep_method method = engine_options(solver->engine)->method;
    if (method == LOCKSTEP_METHOD_MONODROMY && !solver->model->parameter_count)
        arena_fail(solver->call, LOCKSTEP_BAD_INPUT,
                   "monodromy moves parameters, and this system has none");
    start_plan plan =
        start_plan_choose(solver->call, solver_family(solver),
                          method == LOCKSTEP_METHOD_MONODROMY ? LOCKSTEP_METHOD_AUTO : method);
    start_plan_require(solver->call, &plan, solver->model->name);
    return plan;
}

size_t direct_slots(solver_core *solver) {
    double paths = plan_of(solver).paths;
    if (paths > MOST_SLOTS)
        arena_fail(solver->call, LOCKSTEP_BAD_INPUT,
                   "the system needs %.3g paths, and arrays have room for %d roots at most", paths,
                   MOST_SLOTS);
    return paths < 1 ? 1 : (size_t)paths;
}

static instance_result solve_one(arena *a, engine *e, const lot *l, size_t index) {
    const solver_core *solver = l->request->solver;
    const lockstep_complex *own = l->parameters + index * (size_t)solver->model->parameter_count;
    instance target = {(const double complex *)own, NULL, NULL};
    return host_solve_ab_initio(a, e, solver->host_programs, l->plan,
                                l->request->exact ? l->request->exact : &target);
}

static void solve_beside_others(arena *a, void *context, size_t index) {
    const lot *l = context;
    const solver_core *solver = l->request->solver;
    instance_result set = solve_one(a, engine_quiet(a, solver->engine, 1), l, index);
    instance_result *kept = &l->sets[index];
    size_t values = (size_t)set.count * (size_t)solver->model->unknown_count;
    if (set.count) {
        memcpy(kept->values, set.values, values * sizeof *set.values);
        memcpy(kept->roots, set.roots, (size_t)set.count * sizeof *set.roots);
    }
    *kept = (instance_result){set.count, kept->values, kept->roots,
                              set.paths, set.diverged, set.failed};
}

static void solve_lot(arena *a, lot *l, size_t count) {
    solver_core *solver = l->request->solver;
    l->sets = NEW(a, instance_result, count);
    if (l->request->batch.count == 1) {
        l->sets[0] = solve_one(a, solver->engine, l, 0);
        return;
    }
    size_t slots = direct_slots(solver);
    for (size_t k = 0; k < count; k++) {
        l->sets[k].values = NEW(a, double complex, slots *(size_t)solver->model->unknown_count);
        l->sets[k].roots = NEW(a, lockstep_root, slots);
    }
    parallel_for(a, engine_options(solver->engine)->threads, count, solve_beside_others, l);
}

static lockstep_roots gather(arena *a, const lot *l, uint64_t first, size_t count) {
    const request *r = l->request;
    size_t n = (size_t)r->solver->model->unknown_count;
    size_t slots = r->arrays ? direct_slots(r->solver) : 1;
    for (size_t k = 0; k < count; k++)
        slots = (size_t)l->sets[k].count > slots ? (size_t)l->sets[k].count : slots;
    lockstep_outcome *outcomes = NEW(a, lockstep_outcome, count);
    lockstep_root *roots = NEW(a, lockstep_root, count * slots);
    lockstep_complex *values = NEW(a, lockstep_complex, count * slots * n);
    lockstep_counts counts = {.instances = count};
    for (size_t k = 0; k < count; k++) {
        outcomes[k] =
            roots_into_slots(roots + k * slots, values + k * slots * n, slots, &l->sets[k], (int)n);
        counts.complete_instances += !outcomes[k].failed;
        counts.paths += l->sets[k].paths;
        counts.diverged += outcomes[k].diverged;
        counts.failed += outcomes[k].failed;
        counts.roots += outcomes[k].roots;
    }
    bool all = !r->batch.counts_only;
    return (lockstep_roots){first, count, slots, outcomes, all ? roots : NULL, all ? values : NULL,
                            NULL,  counts};
}

static void store(const request *r, stream *s, const lockstep_roots *from) {
    const lockstep_arrays *to = r->arrays;
    size_t n = (size_t)r->solver->model->unknown_count;
    size_t slot = from->first * from->slots, slots = from->count * from->slots;
    stream_upload(s, to->outcomes + from->first, from->outcomes,
                  from->count * sizeof *to->outcomes);
    if (!to->roots)
        return;
    stream_upload(s, to->roots + slot, from->roots, slots * sizeof *to->roots);
    stream_upload(s, to->values + slot * n, from->values, slots * n * sizeof *to->values);
}

static void run_lot(request *r, const start_plan *plan, stream *s, uint64_t first, size_t count) {
    solver_core *solver = r->solver;
    arena *a = arena_child(solver->call);
    size_t row = (size_t)solver->model->parameter_count;
    lockstep_complex *room = NEW(a, lockstep_complex, count * row);
    lot l = {r, plan, room, NULL};
    if (r->arrays && r->arrays->on_gpu)
        stream_download(s, room, r->arrays->parameters + first * row, count * row * sizeof *room);
    else
        l.parameters = request_parameters(a, r, room, first, count);
    solve_lot(a, &l, count);
    lockstep_roots roots = gather(a, &l, first, count);
    request_sharpen(a, r, &roots, l.parameters, engine_options(solver->engine)->threads);
    if (r->arrays)
        store(r, s, &roots);
    if (r->batch.deliver && !r->batch.deliver(r->batch.context, &roots))
        arena_fail(a, LOCKSTEP_CANCELLED, "cancelled");
    counts_add(&r->summary->counts, &roots.counts);
    arena_free(a);
}

static stream *stream_for_arrays(const request *r) {
    arena *a = r->solver->call;
    bool on_gpu = r->arrays->on_gpu;
    device *d = on_gpu ? device_choose(a, r->solver->engine, INFINITY, 0)
                       : device_choose(a, engine_quiet(a, r->solver->engine, 1), 0, 0);
    if (on_gpu && device_kind_of(d) != DEVICE_GPU)
        arena_fail(a, LOCKSTEP_BAD_INPUT, "the arrays are on a GPU, but the solver is not");
    return stream_open(a, d, 0, 1);
}

void solve_directly(request *r) {
    solver_core *solver = r->solver;
    engine *e = solver->engine;
    double began = engine_clock(), compiled = engine_compiling(e, 0);
    solver_host_programs(solver);
    start_plan plan = plan_of(solver);
    engine_note(e, false, "%s start, %.0f path%s%s: it finds every isolated root",
                plan.method == LOCKSTEP_METHOD_TOTAL_DEGREE ? "total-degree" : "multihomogeneous",
                plan.paths, plan.paths == 1 ? "" : "s", r->batch.count > 1 ? " an instance" : "");
    stream *s = r->arrays ? stream_for_arrays(r) : NULL;
    const lockstep_share *share = &r->batch.share;
    for (uint64_t first = 0, count;; first += count) {
        count = (uint64_t)engine_options(e)->threads * INSTANCES_A_THREAD;
        if ((share->claim && !share->claim(share->context, &first, &count)) ||
            first >= r->batch.count)
            break;
        count = count < r->batch.count - first ? count : r->batch.count - first;
        run_lot(r, &plan, s, first, count);
        engine_progress(solver->call, e, "solving", r->summary->counts.instances, r->batch.count);
    }
    device **used = engine_devices(e);
    solver_report(solver, used[DEVICE_GPU] ? used[DEVICE_GPU] : used[DEVICE_COMPILED], r->summary);
    r->summary->solve_seconds = engine_clock() - began - (engine_compiling(e, 0) - compiled);
}
