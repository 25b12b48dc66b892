#include "runtime/analyze/analysis.h"

#include "runtime/analyze/constants.h"
#include "runtime/analyze/tables.h"
#include "runtime/kernels/linkage/tracer_constants.h"
#include "support/notes.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* ---- The job ---- */

static void check_job(arena *a, const lockstep_analysis_job *job) {
    if (job->samples < 0 || job->samples > MOTION_MOST_SAMPLES)
        arena_fail(a, LOCKSTEP_BAD_INPUT, "a motion has from 1 to %d samples", MOTION_MOST_SAMPLES);
    if (!isfinite(job->speed) || !isfinite(job->from) || !isfinite(job->to))
        arena_fail(a, LOCKSTEP_BAD_INPUT, "the driver's speed and range must be finite");
    if (!isfinite(job->rounding) || job->rounding < 0)
        arena_fail(a, LOCKSTEP_BAD_INPUT, "lengths are rounded to a positive step");
    if (job->load_count < 0 || (job->load_count && !job->loads))
        arena_fail(a, LOCKSTEP_BAD_INPUT, "the job has a count of loads, but not the loads");
}

/* A load at the pin of a ram is on the ram, and so goes through that pin. */
static int loaded_link(const mechanism *k, int joint) {
    for (int j = 0; k->slider_of[joint] < 0 && j < k->model->linkage.joint_count; j++)
        if (k->slider_of[j] >= 0 && k->ends[j][0] == 0 && k->holders[joint] >> k->ends[j][1] & 1)
            return k->ends[j][1];
    return point_holder(k, joint);
}

static void take_loads(arena *a, linkage_analysis *s, const lockstep_analysis_job *job) {
    for (const lockstep_load *load = job->loads; load && load < job->loads + job->load_count;
         load++) {
        applied_load own = {
            .joint = -1, .force = CMPLX(load->fx, load->fy), .torque = load->torque};
        if (!isfinite(cabs(own.force) + own.torque) || (own.force != 0 && own.torque != 0))
            arena_fail(a, LOCKSTEP_BAD_INPUT,
                       "a load is a finite force on a joint, or else a finite torque on a link");
        if (own.torque != 0 || (own.force == 0 && load->at && strchr(load->at, '-'))) {
            own.link = sketch_link(a, &s->sketch, load->at, "a torque");
        } else {
            own.joint = sketch_joint(a, &s->sketch, load->at, "a load");
            own.link = loaded_link(s->mechanism, own.joint);
        }
        *APPEND(a, s->loads, s->load_count) = own;
    }
}

/* The job's task, or else the one that the design came with if it asks anything, or NULL. */
static const checked_task *take_task(arena *a, linkage_analysis *s,
                                     const lockstep_analysis_job *job) {
    if (!job->task && !job->task_columns)
        return s->sketch.own.positions > 1 && s->sketch.own.column_count > 1 ? &s->sketch.own
                                                                             : NULL;
    arena *scratch = arena_child(a);
    input_table *table = job->task ? table_of_lines(lines_open(scratch, job->task))
                                   : table_of_arrays(scratch, job->task_columns,
                                                     job->task_column_count, &s->listener);
    const checked_task task = checked_task_read(a, &s->sketch.block, table);
    arena_free(scratch);
    if (task.unit && s->sketch.unit && strcmp(task.unit, s->sketch.unit) != 0)
        arena_fail(a, LOCKSTEP_BAD_INPUT, "%s is in %s, but the header of %s says %s",
                   s->sketch.name, s->sketch.unit, task.name, task.unit);
    s->findings.unit = s->sketch.unit = task.unit ? task.unit : s->sketch.unit;
    return COPY(a, &task, 1);
}

/* ---- Mobility ---- */

static const char *mobility_obstacle(arena *a, const lockstep_findings *f) {
    if (f->mobility > 1)
        return arena_format(a,
                            "the linkage has mobility %d, so one driver does not settle its "
                            "motion; look at which joints each link lists",
                            f->mobility);
    if (f->mobility == 1)
        return f->loops ? NULL : "the linkage has no closed loop";
    if (f->freedom > 0)
        return arena_format(a,
                            "the linkage has mobility %d by the count of its links and joints. Its "
                            "special geometry leaves it %d freedom%s "
                            "to first order, so it may move; if so, leave out the redundant link "
                            "and analyse the rest",
                            f->mobility, f->freedom, f->freedom == 1 ? "" : "s");
    return arena_format(a,
                        "the linkage has mobility %d, so it is a structure and cannot move; look "
                        "at which joints each link lists",
                        f->mobility);
}

/* ---- Assembling ---- */

static void sort_by_distance(const mechanism *k, assembly_set *set, const joint_places *from) {
    for (int i = 1; i < set->count; i++) {
        const linkage_assembly moving = set->items[i];
        int at = i;
        for (; at > 0 && places_distance(k, &set->items[at - 1].state.at, from) >
                             places_distance(k, &moving.state.at, from);
             at--)
            set->items[at] = set->items[at - 1];
        set->items[at] = moving;
    }
}

static _Noreturn void refuse_lengths(arena *a, const linkage_analysis *s,
                                     const assembly_set *sets) {
    if (!sets[0].complete)
        arena_fail(a, LOCKSTEP_FAILED,
                   "no assembly of these lengths was found, but the solve is incomplete, so there "
                   "may be one");
    const mechanism *k = s->mechanism;
    double nearest = INFINITY;
    for (const assembly_set *set = sets; set < sets + PROBED_INPUTS; set++) {
        const double input =
            set->count ? driver_input(k, set->items[0].state.coordinates) : INFINITY;
        nearest = fabs(input) < fabs(nearest) ? input : nearest;
    }
    arena_fail(a, LOCKSTEP_BAD_INPUT,
               "%s: error: links of these lengths cannot be assembled with the driver '%s' as it "
               "is placed%s",
               s->sketch.block.place, s->sketch.block.joints[driver_joint(k)].name,
               isfinite(nearest)
                   ? arena_format(a, "; they can once it is moved by %.3g%s", nearest,
                                  driver_slides(k) ? "" : " degrees")
                   : arena_format(a, ", nor at %d other inputs over its range", PROBED_INPUTS - 1));
}

static bool is_as_placed(const link_chain *c, const linkage_assembly *one) {
    const mechanism *k = c->mechanism;
    bool near = true;
    for (int i = 0; i < k->coordinate_count; i++)
        near &= fabs(one->state.coordinates[i]) <= one->radius * (i < k->turn_count ? 1 : c->size);
    return near;
}

/* Puts the linkage's own assembly first. One that is placed exactly is known without solving, and
 * the solve is incomplete if it lacks that. */
static void choose_assembly(arena *a, linkage_analysis *s, const link_chain *c, assembly_set *sets,
                            bool reshaped) {
    const mechanism *k = s->mechanism;
    const joint_places *placed = &s->sketch.at;
    sort_by_distance(k, sets, placed);
    const double nearest =
        sets->count ? places_distance(k, &sets->items[0].state.at, placed) : INFINITY;
    if (reshaped && !sets->count)
        refuse_lengths(a, s, sets);
    if (reshaped && sets->count > 1 &&
        places_distance(k, &sets->items[1].state.at, placed) < CLEAR_CHOICE * nearest)
        listener_tell(&s->listener, true,
                      "the places of the joints are nearly as close to assembly 2 as to assembly "
                      "1, which was taken. Place them more exactly if the other was meant");
    if (reshaped)
        return;
    const linkage_state own = chain_state(c, (double[LINKAGE_MAX_COORDINATES]){0});
    if (!sets->count || !is_as_placed(c, &sets->items[0])) {
        *APPEND(a, sets->items, sets->count) = (linkage_assembly){.state = own};
        sets->complete = false;
        sort_by_distance(k, sets, placed);
    }
    sets->items[0].state = own;
}

static void warn_of_assemblies(const linkage_analysis *s) {
    const lockstep_findings *f = &s->findings;
    if (f->undecided)
        listener_tell(
            &s->listener, true,
            "the rounding of the dimensions leaves it undecided whether %d of the roots "
            "%s real. Where such roots meet, as at a dead point, one singular assembly is "
            "listed, though the exact linkage may have two there or none",
            f->undecided, f->undecided == 1 ? "is" : "are");
    if (!f->complete)
        listener_tell(
            &s->listener, true,
            "the solve for the assemblies is incomplete, so there may be more than the %d found",
            f->assemblies);
    int loose = 0;
    for (int i = 1; i < s->assemblies.count; i++)
        loose += s->assemblies.items[i].loose;
    if (loose)
        listener_tell(&s->listener, true,
                      "special geometry gives %d of the other assemblies a spare freedom, so each "
                      "may stand for a continuum of them",
                      loose);
}

static void assemble(arena *a, linkage_analysis *s, double rounding,
                     const lockstep_options *options) {
    const mechanism *k = s->mechanism = linkage_compile(a, s->mechanism->model);
    link_chain chain = chain_create(a, k, &s->sketch.at);
    const bool reshaped = s->sketch.block.length_count || rounding > 0;
    if (reshaped)
        chain_reshape(a, &chain, &s->sketch, rounding);
    arena *scratch = arena_child(a);
    assembly_set *sets = assemblies_solve(scratch, &chain, options);
    choose_assembly(scratch, s, &chain, sets, reshaped);
    s->first = sets->items[0].state;
    s->grashof = grashof_classify(k, &s->first.at);
    lockstep_findings *f = &s->findings;
    f->freedom = kinetics_freedom(scratch, &chain, &s->first.at);
    f->grashof = s->grashof.name;
    f->circuits = assemblies_trace(scratch, k, sets);
    /* A four-bar's are known, however little the driver moves on them. */
    if (s->grashof.name && !s->grashof.changes)
        f->circuits = 1 + (s->grashof.extremes < s->grashof.middles);
    s->probes_complete = true;
    for (int i = 0; i < PROBED_INPUTS; i++)
        s->probes_complete &= sets[i].complete;
    s->assemblies = *sets;
    s->assemblies.items = COPY(a, sets->items, sets->count);
    arena_free(scratch);
    f->assemblies = s->assemblies.count;
    f->complete = s->assemblies.complete;
    f->undecided = s->assemblies.undecided;
    warn_of_assemblies(s);
    s->tables[LOCKSTEP_TABLE_ASSEMBLIES] = tabulate_assemblies(a, s);
}

/* ---- Moving ---- */

/* A given range is sampled from end to end, and a whole turn from the first position. Between dead
 * points, where the speeds have no bound, the samples keep half a step from each. */
static void choose_inputs(arena *a, linkage_analysis *s, const lockstep_analysis_job *job) {
    const driven_branch *b = s->branch;
    const double least = s->findings.least_input, most = s->findings.most_input;
    const bool given = job->from != 0 || job->to != 0;
    const int n = s->samples = job->samples ? job->samples : DEFAULT_SAMPLES;
    s->from = given ? branch_seek(b, fmin(job->from, job->to)) : 0;
    s->to = given ? branch_seek(b, fmax(job->from, job->to)) : b->count - 1;
    if (isnan(s->from + s->to))
        arena_fail(a, LOCKSTEP_BAD_INPUT,
                   "the driver cannot go from %g to %g: it is free only from %.9g to %.9g",
                   job->from, job->to, least, most);
    s->to = fmin(s->to, s->from + b->count - 1);
    s->inputs = NEW(a, double, n);
    const double step = (most - least) / (n + 1);
    for (int i = 0; i < n; i++)
        s->inputs[i] = given            ? job->from + (job->to - job->from) * i / fmax(n - 1, 1)
                       : b->turns_fully ? most * i / n
                                        : (ceil(least / step + 0.5) + i) * step;
}

static void warn_of_geometry(const linkage_analysis *s) {
    const grashof_class *g = &s->grashof;
    const driven_branch *b = s->branch;
    if (b->starts_dead)
        listener_tell(&s->listener, true,
                      "the first position is a dead point, from which two branches lead, and one "
                      "was taken. Place the linkage a little way along the one that is meant");
    if (s->findings.change_points)
        listener_tell(&s->listener, true,
                      "the motion passes %d change point%s, where the linkage can go either of two "
                      "ways. It is shown going straight on",
                      s->findings.change_points, s->findings.change_points == 1 ? "" : "s");
    if (g->name && g->changes != (s->findings.change_points > 0))
        listener_tell(
            &s->listener, true,
            "the lengths are within %.2g of those of a four-bar with a change point, which "
            "is too near to tell them apart, so the range of the motion is undecided",
            fabs(g->extremes - g->middles));
    else if (g->name && !g->changes &&
             fabs(g->extremes - g->middles) < NEAR_CHANGE_POINT * g->extremes)
        listener_tell(&s->listener, true,
                      "the lengths are within %.2g of those of a four-bar with a change point, so "
                      "a little play in the pins would let it change its circuit",
                      fabs(g->extremes - g->middles));
    if (!b->turns_fully && (b->ends[0] == END_SINGULAR || b->ends[1] == END_SINGULAR))
        listener_tell(&s->listener, true,
                      "the motion ends at a singular point that could not be traced through, and "
                      "may go on beyond it");
}

static void move(arena *a, linkage_analysis *s, const lockstep_analysis_job *job) {
    const driven_branch *b = s->branch;
    lockstep_findings *f = &s->findings;
    f->moves = true;
    f->turns_fully = b->turns_fully;
    f->least_input = b->nodes[0].input;
    f->most_input = b->turns_fully ? 360 * round(b->nodes[b->count - 1].input / 360)
                                   : b->nodes[b->count - 1].input;
    f->dead_points = b->dead_count;
    for (int i = 0; i < b->count; i++)
        f->change_points += b->nodes[i].changes;
    warn_of_geometry(s);
    choose_inputs(a, s, job);
    s->worst = branch_worst_transmission(b, s->from, s->to);
    f->transmission = s->worst.value;
    s->speed = job->speed != 0 ? job->speed : 1;
    s->point = traced_point_choose(a, &s->sketch, s->mechanism, &s->first, job->point);
    s->tables[LOCKSTEP_TABLE_MOTION] = tabulate_motion(a, s);
    s->tables[LOCKSTEP_TABLE_DEAD_POINTS] = tabulate_dead_points(a, s);
}

static void check_task(arena *a, linkage_analysis *s, const checked_task *task) {
    const task_gauges gauges =
        gauges_create(a, &s->sketch, s->mechanism, &s->first, s->point, task);
    s->fit = task_fit_find(a, s->branch, &gauges);
    s->tables[LOCKSTEP_TABLE_ERRORS] = tabulate_errors(a, s);
    const column_statistics errors = table_statistics(&s->tables[LOCKSTEP_TABLE_ERRORS], "error");
    lockstep_findings *f = &s->findings;
    f->positions = task->positions;
    f->unreached = s->fit.unreached;
    f->in_order = s->fit.in_order;
    f->rms_error = errors.rms;
    f->max_error = errors.largest;
    if (f->unreached)
        listener_tell(&s->listener, true,
                      "the driver cannot get to the input of %d of the task's %d positions, which "
                      "have no errors",
                      f->unreached, f->positions);
}

linkage_analysis *analysis_run(arena *a, const linkage_sketch *sketch,
                               const lockstep_analysis_job *job, const lockstep_options *options) {
    check_job(a, job);
    linkage_analysis *s = NEW(a, linkage_analysis, 1);
    s->sketch = *sketch;
    s->listener = job->linkage.listener;
    if (job->driver)
        s->sketch.block.drivers[0] = sketch_joint(a, sketch, job->driver, "the driver");
    const mechanism *k = s->mechanism = linkage_topology(a, sketch_model(a, &s->sketch));
    const link_chain placed = chain_create(a, k, &sketch->at);
    lockstep_findings *f = &s->findings;
    *f = (lockstep_findings){.links = sketch->block.link_count,
                             .loops = k->loop_count,
                             .mobility = k->mobility,
                             .freedom = kinetics_freedom(a, &placed, &sketch->at),
                             .unit = sketch->unit,
                             .least_input = NAN,
                             .most_input = NAN,
                             .transmission = NAN,
                             .rms_error = NAN,
                             .max_error = NAN};
    take_loads(a, s, job);
    const checked_task *task = take_task(a, s, job);
    s->obstacle = mobility_obstacle(a, f);
    if (!s->obstacle) {
        assemble(a, s, job->rounding, options);
        s->branch = f->freedom == 1 ? branch_trace(a, s->mechanism, &s->first.at) : NULL;
        s->obstacle = s->branch ? NULL
                      : f->freedom > 1
                          ? "the first position is a change point, or is singular in some other "
                            "way, so it does not say how the linkage moves; place the linkage a "
                            "little way along its motion"
                          : "no motion could be traced from the first position. Either the driver "
                            "is locked there, or moves by less than a millionth of a radian or of "
                            "the linkage's size, or the position is about that near to a change "
                            "point; if so, place the linkage a little way along its motion";
    }
    if (job->task || job->task_columns || job->load_count)
        analysis_need_motion(a, s);
    if (s->obstacle)
        return s;
    move(a, s, job);
    if (task)
        check_task(a, s, task);
    return s;
}

void analysis_need_motion(arena *a, const linkage_analysis *s) {
    if (s->obstacle)
        arena_fail(a, LOCKSTEP_BAD_INPUT, "%s: error: %s", s->sketch.block.place, s->obstacle);
}
