/* Decides how a job is to be run: on which device, from which start, and through which rounds. */
#include "runtime/job/pipeline.h"

#include <math.h>

/* A job of fewer paths or instances is too small for a pilot. Up to STRICT_PATHS, and STRICT_ROOTS
 * to an instance, every end that double precision leaves with under eight digits goes to the last
 * round. */
enum { PILOT_PATHS = 3000, PILOT_INSTANCES = 12, STRICT_PATHS = 10000, STRICT_ROOTS = 500 };

/* The last round takes about as long for one path as the first does for so many on a CPU core, or
 * on a GPU. It always runs if it should take no longer than the rest, or than SPARE_WORK
 * operations. */
static const double CPU_RESCUE_PATHS = 3e3, GPU_RESCUE_PATHS = 2e5;
static const double SPARE_WORK = 2e12;

pipeline *solver_pipeline(solver_core *solver) {
    if (solver->pipeline)
        return solver->pipeline;
    arena *a = solver->arena;
    const layout *l = solver_layout(solver);
    double began = engine_clock();
    pipeline *p = NEW(a, pipeline, 1);
    *p = (pipeline){l, NEW(a, tracker_programs, l->part_count), candidates_images(a, l),
                    .steps = engine_options(solver->engine)->steps};
    for (int part = 0; part < l->part_count; part++)
        p->programs[part] =
            tracker_compile(a, l->parts[part].family, &l->parts[part].start,
                            engine_options(solver->engine)->disabled, l->images.graph,
                            l->images.order > 1 ? l->images.nodes : NULL, l->images.order);
    engine_compiling(solver->engine, engine_clock() - began);
    return solver->pipeline = p;
}

double pipeline_work(const pipeline *p, double instances) {
    double work = 0;
    for (int part = 0; part < p->layout->part_count; part++)
        work += tracker_work(&p->programs[part], instances * p->layout->parts[part].start.count,
                             p->steps);
    return work;
}

static outfit *outfit_for(solver_core *solver, const job *j) {
    pipeline *p = solver_pipeline(solver);
    int size = 0, parts = p->layout->part_count;
    for (int part = 0; part < parts; part++)
        size += linear_fastest(&p->programs[part].homotopy->step)->count;
    device *d =
        j->needs_gpu
            ? device_choose(solver->call, solver->engine, INFINITY, 0)
            : device_choose(solver->call, solver->engine,
                            pipeline_work(p, (double)(j->whole ? j->whole : j->count)), size);
    outfit *o = &p->outfits[device_kind_of(d)];
    if (o->device)
        return o;
    o->trackers = NEW(solver->arena, tracker *, parts);
    for (int part = 0; part < parts; part++)
        o->trackers[part] = tracker_open(solver->arena, d, &p->programs[part]);
    o->device = d;
    return o;
}

course *course_create(solver_core *solver, const job *j) {
    arena *a = solver->call;
    const lockstep_options *o = engine_options(solver->engine);
    course *c = NEW(a, course, 1);
    c->outfit = outfit_for(solver, j);
    c->pipeline = solver->pipeline;
    c->engine = solver->engine;
    c->job = j;
    const layout *l = c->pipeline->layout;
    double paths = (double)j->count * l->paths;
    c->piloted =
        paths >= PILOT_PATHS && j->count >= PILOT_INSTANCES && !o->steps && !o->corrections;
    c->diverging = paths >= PILOT_PATHS && (o->steps || o->corrections);
    c->routes = NEW(a, route, l->part_count);
    for (int part = 0; part < l->part_count; part++) {
        const layout_part *p = &l->parts[part];
        c->routes[part] =
            (route){p->start, tracker_scales(a, &p->start, p->family->unknowns),
                    tracker_strategy(o, c->outfit->device, paths >= PILOT_PATHS), false};
        c->routes[part].strategy.lenient = paths > STRICT_PATHS || l->paths > STRICT_ROOTS;
    }
    return c;
}

/* An explicit number of rounds is taken at its word. */
static void choose_rescues(solver_core *solver, course *c) {
    double failing = c->failing;
    int rounds = engine_options(c->engine)->rounds;
    bool gpu = device_kind_of(c->outfit->device) == DEVICE_GPU;
    double work = pipeline_work(c->pipeline, (double)c->job->count);
    double share = failing * (gpu ? GPU_RESCUE_PATHS : CPU_RESCUE_PATHS);
    bool affordable = share * work < fmax(work, SPARE_WORK);
    double detours = fmin(1, failing * c->pipeline->layout->paths);
    c->other_route = rounds ? rounds > DEVICE_ROUNDS : detours * work < fmax(work / 2, SPARE_WORK);
    if (rounds ? rounds > DEVICE_ROUNDS + 1 : affordable)
        c->host_programs = solver_host_programs(solver);
    else if (!rounds)
        engine_note(
            c->engine, false,
            "about %.2g%% of the paths need %s, which would take longer than all the rest, so they "
            "are counted as failed; --rounds 5 runs every round",
            100 * failing, c->other_route ? "the last round" : "the last two rounds");
    /* Where paths do not usually diverge, one that seems to is as likely a very large root. */
    for (int part = 0; part < c->pipeline->layout->part_count; part++)
        c->routes[part].strategy.suspicious = c->host_programs && !c->diverging;
}

void course_settle(solver_core *solver, course *c) {
    arena *a = solver->call;
    const layout *l = c->pipeline->layout;
    c->scales = NEW(a, double, l->family->unknowns);
    for (int b = 0; b < l->block_count; b++)
        for (int i = 0; i < l->parts[l->blocks[b].part].family->unknowns; i++)
            c->scales[l->blocks[b].unknowns[i]] = c->routes[l->blocks[b].part].scales[i];
    c->start = l->start;
    const route *first = &c->routes[0];
    if (first->near) {
        c->start.parameters = first->start.parameters;
        c->start.roots =
            candidates_expand(a, c->pipeline, NULL, &(part_ends){.ends = first->start.roots},
                              first->start.parameters);
    }
    choose_rescues(solver, c);
}
