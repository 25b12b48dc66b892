/* A design solves its task exactly, so the task of an analysed linkage is what it really does,
 * where it comes nearest to the positions that were asked of it. With no task it has one position.
 */
#include "runtime/analyze/exports.h"

#include "runtime/analyze/constants.h"
#include "runtime/analyze/tables.h"
#include "runtime/export/layers.h"
#include "runtime/export/page.h"
#include "runtime/kernels/linkage/synthesis.h"
#include "runtime/synth/columns.h"

#include <string.h>

typedef struct exported_design {
    export_settings settings;
    lockstep_design design;
    lockstep_synthesis job; /* with the task as it was written */
} exported_design;

export_settings analysis_export_defaults(const linkage_analysis *s) {
    return (export_settings){.model = s->mechanism->model,
                             .problem = s->sketch.name,
                             .command = "",
                             .unit = s->sketch.unit,
                             .task_path =
                                 s->findings.positions ? s->fit.gauges.task->name : "no task"};
}

/* Without a task, the first place of the traced point stands for one, so that its path is drawn. */
static task_fit first_position_only(arena *a, const linkage_analysis *s) {
    const bool traced = isfinite(cabs(s->point.place));
    checked_task *task = NEW(a, checked_task, 1);
    *task = (checked_task){
        .positions = 1,
        .column_count = 2 * traced,
        .columns = COPY(a, ((const char *[]){"x", "y"}), 2),
        .values = COPY(a, ((double[]){creal(s->point.place), cimag(s->point.place)}), 2)};
    const double start = s->branch->start;
    return (task_fit){gauges_create(a, &s->sketch, s->mechanism, &s->first, s->point, task),
                      COPY(a, &start, 1), .in_order = true};
}

/* A design begins at a position that it reaches. A long task is thinned evenly. */
static int choose_positions(const task_fit *fit, int chosen[LINKAGE_MAX_POSITIONS]) {
    const int positions = fit->gauges.task->positions;
    int first = 0;
    while (first < positions && isnan(fit->stations[first]))
        first++;
    const int count = (int)fmin(positions - first, LINKAGE_MAX_POSITIONS);
    for (int i = 0; i < count; i++)
        chosen[i] = first + (int)round(i * (positions - 1.0 - first) / fmax(count - 1, 1));
    return count;
}

static void set_task(arena *a, exported_design *e, const linkage_analysis *s, const task_fit *fit,
                     const int *chosen, int count) {
    const checked_task *task = fit->gauges.task;
    const int columns = task->column_count;
    double *done = NEW(a, double, count *columns), *asked = NEW(a, double, count *columns),
           *zones = NEW(a, double, count *columns);
    for (int i = 0; i < count; i++) {
        const double station = fit->stations[chosen[i]];
        const linkage_state state = branch_state(s->branch, isnan(station) ? 0 : station);
        for (int c = 0; c < columns; c++) {
            const int from = chosen[i] * columns + c, to = i * columns + c;
            const double error =
                isnan(station) ? 0 : gauge_error(&fit->gauges, &state, chosen[i], c);
            asked[to] = task->values[from];
            done[to] = isnan(asked[to]) ? gauge_value(&fit->gauges, &state, c) : asked[to] + error;
            zones[to] = task->tolerances ? task->tolerances[from] : 0;
        }
    }
    e->design.positions = count;
    e->design.task = done;
    e->job = (lockstep_synthesis){
        .positions = count, .nominal = asked, .tolerances = task->tolerances ? zones : NULL};
}

static double link_ratio(const mechanism *k, const joint_places *at) {
    double least = INFINITY, most = 0;
    for (int j = 0; j < k->model->linkage.joint_count; j++)
        for (int i = 0; i < j; i++)
            if (linkage_adjacent_pins(k, i, j)) {
                least = fmin(least, cabs(at->places[i] - at->places[j]));
                most = fmax(most, cabs(at->places[i] - at->places[j]));
            }
    return most > 0 ? most / least : NAN;
}

/* The measures that only a synthesis has are left without a value. */
static void set_row(arena *a, exported_design *e, const linkage_analysis *s, const task_fit *fit,
                    const int *chosen, int count) {
    const driven_branch *b = s->branch;
    double first = fit->stations[chosen[0]], last = first, low = first, high = first;
    for (int i = 1; i < count; i++) {
        last = isnan(fit->stations[chosen[i]]) ? last : fit->stations[chosen[i]];
        low = fmin(low, last);
        high = fmax(high, last);
    }
    if (settings_rule(&e->settings, LOCKSTEP_FULL_TURN) && b->turns_fully) {
        low = 0;
        high = b->count - 1;
    }
    /* A linkage that stands at the task's first position keeps its numbers as they were given. */
    first = fabs(first - b->start) * BRANCH_SPACING < SAME_LENGTH ? b->start : first;
    const linkage_state from = branch_state(b, first), to = branch_state(b, last);
    const int columns = design_column_count(e->settings.model);
    double *row = NEW(a, double, columns),
           *measures = row + places_row(s->mechanism, &from.at, row);
    for (double *measure = measures; measure < row + columns; measure++)
        *measure = NAN;
    measures[MEASURE_TRANSMISSION] =
        count > 1 ? branch_worst_transmission(b, low, fmin(high, low + b->count - 1)).value
                  : s->findings.transmission;
    measures[MEASURE_STROKE] = count > 1 ? driver_input(s->mechanism, to.coordinates) -
                                               driver_input(s->mechanism, from.coordinates)
                                         : s->findings.most_input - s->findings.least_input;
    measures[MEASURE_DEAD_POINTS] = b->dead_count;
    measures[MEASURE_LINK_RATIO] = link_ratio(s->mechanism, &from.at);
    e->design.values = row;
    e->design.defect = fit->unreached              ? LOCKSTEP_DEFECT_BRANCH
                       : !fit->in_order            ? LOCKSTEP_DEFECT_ORDER
                       : s->findings.change_points ? LOCKSTEP_DEFECT_MARGINAL
                                                   : LOCKSTEP_DEFECT_NONE;
}

static const design_view *view_of(arena *a, exported_design *e, const linkage_analysis *s,
                                  const export_settings *settings) {
    analysis_need_motion(a, s);
    const task_fit fit =
        s->findings.positions > s->findings.unreached ? s->fit : first_position_only(a, s);
    const mechanism *k = fit.gauges.mechanism;
    for (int c = 0; c < k->model->task.column_count; c++)
        if (!k->task->angular[c] &&
            (settings->ground_length > 0 || (settings->scale > 0 && settings->scale != 1)))
            arena_fail(a, LOCKSTEP_BAD_INPUT,
                       "the linkage cannot be scaled: its %s is a length, which fixes its size",
                       k->task->x >= 0 ? "traced point's place" : "task's travel");
    *e = (exported_design){.settings = *settings, .design = {.number = 1, .task_number = 1}};
    e->settings.model = k->model;
    e->settings.geos = export_defaults(a, k->model).geos;
    int chosen[LINKAGE_MAX_POSITIONS] = {0};
    const int count = choose_positions(&fit, chosen);
    set_task(a, e, s, &fit, chosen, count);
    set_row(a, e, s, &fit, chosen, count);
    /* A synthesis has at least two positions, and this may have one. */
    linkage_view *linkage = COPY(a, linkage_view_create(a, &e->settings, LINKAGE_MAX_POSITIONS), 1);
    linkage->positions = count;
    linkage->task_values = count * k->model->task.column_count;
    return design_view_create(linkage, &e->design);
}

const design_view *analysis_view(arena *a, const linkage_analysis *s,
                                 const export_settings *settings, lockstep_synthesis *job) {
    exported_design *e = NEW(a, exported_design, 1);
    const design_view *view = view_of(a, e, s, settings);
    *job = e->job;
    return view;
}

void analysis_export(text *to, const linkage_analysis *s, const export_settings *settings,
                     lockstep_format format) {
    exported_design e;
    export_view(to, view_of(to->arena, &e, s, settings), format, &s->listener);
}

void analysis_report(text *to, const linkage_analysis *s, const export_settings *settings) {
    arena *a = to->arena;
    exported_design e;
    const design_view *view = view_of(a, &e, s, settings);
    text findings = {.arena = a};
    analysis_describe(&findings, s);
    double *efforts = NEW(a, double, s->samples);
    for (int i = 0; i < s->samples; i++)
        efforts[i] = table_cell(&s->tables[LOCKSTEP_TABLE_MOTION], i, "torque");
    const page_analysis analysis = {findings.data, s->findings.positions > 0,
                                    s->load_count ? s->samples : 0, s->inputs, efforts};
    page_write(to, &(report_page){.linkage = view->linkage,
                                  .job = &e.job,
                                  .counts = &(lockstep_counts){0},
                                  .listed = true,
                                  .views = &view,
                                  .view_count = 1,
                                  .chosen = 1,
                                  .analysis = &analysis});
}
