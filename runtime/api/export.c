/* The public calls of the exports and the report. Each frames one function of runtime/export. */
#include "runtime/api/handle.h"
#include "runtime/api/solver.h"
#include "runtime/api/system.h"
#include "runtime/export/report.h"
#include "support/plain_locale.h"

/* ---- Exports ---- */

struct lockstep_exporter {
    arena *arena;
    export_settings settings;
    lockstep_listener listener;
};

typedef struct exporter_call {
    lockstep_exporter **result;
    const lockstep_system *system;
    const lockstep_listener *listener;
} exporter_call;

static void exporter_body(arena *kept, arena *scratch, void *context) {
    const exporter_call *call = context;
    if (!call->system)
        arena_fail(scratch, LOCKSTEP_BAD_INPUT, "there is no system to make an exporter from");
    const lockstep_exporter made = {kept, export_defaults(kept, call->system->model),
                                    call->listener ? *call->listener : (lockstep_listener){0}};
    *call->result = COPY(kept, &made, 1);
}

lockstep_status lockstep_exporter_create(lockstep_exporter **exporter,
                                         const lockstep_system *system,
                                         const lockstep_listener *listener, lockstep_error *error) {
    *exporter = NULL;
    return handle_create(exporter_body, &(exporter_call){exporter, system, listener}, error);
}

void lockstep_exporter_free(lockstep_exporter *exporter) {
    if (exporter)
        arena_free(exporter->arena);
}

typedef struct setting_call {
    export_settings *settings;
    const char *name, *value;
} setting_call;

static void setting_body(arena *kept, arena *scratch, void *context) {
    const setting_call *call = context;
    (void)scratch;
    export_set(kept, call->settings, call->name, call->value);
}

lockstep_status lockstep_exporter_set(lockstep_exporter *exporter, const char *name,
                                      const char *value, lockstep_error *error) {
    setting_call call = {&exporter->settings, name ? name : "", value};
    return handle_call(exporter->arena, setting_body, &call, error);
}

typedef struct export_call {
    const lockstep_exporter *exporter;
    const lockstep_design *design;
    lockstep_format format;
    char **result;
} export_call;

static void export_body(arena *a, void *context) {
    const export_call *call = context;
    text file = {.arena = a};
    use_plain_locale(a);
    export_design(&file, &call->exporter->settings, call->design, call->format,
                  &call->exporter->listener);
    *call->result = text_export(&file);
}

lockstep_status lockstep_export(const lockstep_exporter *exporter, const lockstep_design *design,
                                lockstep_format format, char **result, lockstep_error *error) {
    *result = NULL;
    return scratch_call(export_body, &(export_call){exporter, design, format, result}, error);
}

/* ---- Reports ---- */

struct lockstep_report {
    arena *arena;
    lockstep_solver *solver;
    job_report *content;
};

typedef struct new_report_call {
    lockstep_report **result;
    lockstep_solver *solver;
    const lockstep_synthesis *request;
    const int64_t *numbers;
    size_t chosen;
} new_report_call;

static void report_body(arena *kept, arena *scratch, void *context) {
    const new_report_call *call = context;
    if (!call->solver || !call->request)
        arena_fail(scratch, LOCKSTEP_BAD_INPUT, "a report needs a solver and a job");
    const lockstep_report made = {
        kept, call->solver,
        report_create(kept, &call->solver->synthesis, call->request, call->numbers, call->chosen)};
    *call->result = COPY(kept, &made, 1);
}

lockstep_status lockstep_report_create(lockstep_report **report, lockstep_solver *solver,
                                       const lockstep_synthesis *request,
                                       const lockstep_tasks *tasks, size_t chosen,
                                       lockstep_error *error) {
    *report = NULL;
    new_report_call call = {report, solver, request, tasks ? lockstep_tasks_numbers(tasks) : NULL,
                            chosen};
    return handle_create(report_body, &call, error);
}

void lockstep_report_free(lockstep_report *report) {
    if (report)
        arena_free(report->arena);
}

lockstep_status lockstep_report_add(lockstep_report *report, const lockstep_designs *designs,
                                    lockstep_error *error) {
    lockstep_error own;
    return error_finish(error, &own, report_add(report->content, designs, &own));
}

typedef struct report_call {
    job_report *content;
    const lockstep_counts *counts;
    const export_settings *settings;
    char **page;
    lockstep_design *design;
} report_call;

static void html_body(solver_core *solver, void *context) {
    const report_call *call = context;
    text page = {.arena = solver->call};
    report_write(&page, call->content, call->settings, call->counts);
    *call->page = text_export(&page);
}

lockstep_status lockstep_report_html(lockstep_report *report, const lockstep_exporter *exporter,
                                     const lockstep_counts *counts, char **page,
                                     lockstep_error *error) {
    *page = NULL;
    report_call call = {report->content, counts, &exporter->settings, .page = page};
    return solver_call(report->solver, html_body, &call, error);
}

static void design_body(solver_core *solver, void *context) {
    const report_call *call = context;
    (void)solver;
    *call->design = report_chosen(call->content, call->counts);
}

lockstep_status lockstep_report_design(lockstep_report *report, const lockstep_counts *counts,
                                       lockstep_design *design, lockstep_error *error) {
    report_call call = {report->content, counts, .design = design};
    return solver_call(report->solver, design_body, &call, error);
}
