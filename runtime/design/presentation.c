/* A design is exported as an analysed linkage is, with the positions where the search met them. */
#include "runtime/design/presentation.h"

#include "runtime/analyze/exports.h"

#include <stdlib.h>
#include <string.h>

bool export_choice_is_known(const char *name) {
    static const char *const names[] = {"problem",   "task-file",     "unit",
                                        "command",   "hole-diameter", "link-width",
                                        "thickness", "scale",         "ground-length"};
    for (size_t i = 0; i < LENGTH(names); i++)
        if (strcmp(name, names[i]) == 0)
            return true;
    return false;
}

export_choice export_choice_create(arena *a, const char *name, const char *value) {
    const export_choice choice = {arena_format(a, "%s", name),
                                  value && *value ? arena_format(a, "%s", value) : NULL};
    if (strcmp(name, "scale") != 0 && strcmp(name, "ground-length") != 0)
        export_set(a, &(export_settings){0}, name, choice.value);
    return choice;
}

void export_choices_check(arena *a, const finished_search *f, const design_request *r) {
    for (const export_choice *c = f->choices; c < f->choices + f->choice_count; c++) {
        if (!c->value)
            continue;
        if (strcmp(c->name, "unit") == 0 && r->task.unit && strcmp(c->value, r->task.unit) != 0)
            arena_fail(a, LOCKSTEP_BAD_INPUT, "the unit cannot be %.40s, since the task is in %s",
                       c->value, r->task.unit);
        const double size = strtod(c->value, NULL);
        const bool scales =
            strcmp(c->name, "scale") == 0 ? size != 1 : strcmp(c->name, "ground-length") == 0;
        if (scales && size > 0 &&
            (r->target.kind != LOCKSTEP_TASK_FUNCTION || r->target.output_slides))
            arena_fail(a, LOCKSTEP_BAD_INPUT,
                       "the designs cannot be scaled: the task has lengths, which fix their size");
    }
}

const checked_task *task_as_checked(arena *a, const design_request *r) {
    const checked_task *whole = &r->task;
    checked_task *task = COPY(a, whole, 1);
    /* These two are read last. */
    task->column_count -=
        (checked_task_column(whole, "weight") >= 0) + (checked_task_column(whole, "exact") >= 0);
    const int count = task->positions * task->column_count;
    task->values = NEW(a, double, count);
    task->tolerances = whole->tolerances ? NEW(a, double, count) : NULL;
    task->toleranced = NULL;
    for (int i = 0; i < count; i++) {
        const int from = i / task->column_count * whole->column_count + i % task->column_count;
        task->values[i] = whole->values[from];
        if (task->tolerances)
            task->tolerances[i] = whole->tolerances[from];
    }
    return task;
}

/* All that an export reads of an analysis. It needs no assemblies, which take a solve. */
static linkage_analysis analysis_of(arena *a, const design_request *r, const found_design *d) {
    const contender *c = d->contender;
    linkage_analysis s = {
        .sketch = {*contender_block(c), c->described.name, d->at, .unit = r->task.unit},
        .branch = design_trace(a, d)};
    model_link *links = s.sketch.block.links = COPY(a, s.sketch.block.links, c->described.links);
    links[c->output].carries_task = c->point >= 0;
    if (c->point < 0)
        links[c->output].carried = r->task.columns[target_column(&r->target, ERROR_OUTPUT)];
    s.mechanism = s.branch->chain.mechanism;
    s.first = branch_state(s.branch, s.branch->start);
    s.point = (traced_point){c->point < 0 ? -1 : c->output, c->point,
                             c->point < 0 ? NAN : d->at.places[c->point]};
    s.findings.positions = r->task.positions;
    s.fit = (task_fit){
        gauges_create(a, &s.sketch, s.mechanism, &s.first, s.point, task_as_checked(a, r)),
        NEW(a, double, r->task.positions), .in_order = true};
    for (int j = 0; j < r->task.positions; j++)
        s.fit.stations[j] = branch_seek(s.branch, d->met[j].input);
    return s;
}

const design_view *design_view_of(arena *a, const finished_search *f, const found_design *d,
                                  lockstep_synthesis *job) {
    const design_request *r = f->request;
    const linkage_analysis s = analysis_of(a, r, d);
    export_settings settings = analysis_export_defaults(&s);
    lockstep_constraint *rules = NULL;
    for (int i = 0; i < r->constraints.count; i++)
        *APPEND(a, rules, settings.constraint_count) = r->constraints.items[i];
    /* The crank of a closed task goes on from the last position to the first. */
    if (r->closed && !request_rule(r, LOCKSTEP_FULL_TURN))
        *APPEND(a, rules, settings.constraint_count) =
            (lockstep_constraint){.rule = LOCKSTEP_FULL_TURN, .label = "closed"};
    settings.constraints = rules;
    for (int i = 0; i < f->choice_count; i++)
        export_set(a, &settings, f->choices[i].name, f->choices[i].value);
    design_view *view = COPY(a, analysis_view(a, &s, &settings, job), 1);
    view->number = f->outcome.count ? d - f->outcome.designs + 1 : 1;
    return view;
}

void search_export(text *to, const finished_search *f, const found_design *d,
                   lockstep_format format, const lockstep_listener *listener) {
    lockstep_synthesis job;
    export_view(to, design_view_of(to->arena, f, d, &job), format, listener);
}
