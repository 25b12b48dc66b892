/* The public calls of the exports and the report. Each frames one function of runtime/export. */
#include "runtime/api/solver.h"
#include "runtime/api/system.h"
#include "runtime/export/report.h"

/* ---- Exports ---- */

struct lockstep_exporter {
    arena *arena;
    export_settings settings;
    lockstep_listener listener;
};

lockstep_status lockstep_exporter_create(lockstep_exporter **exporter,
                                         const lockstep_system *system,
                                         const lockstep_listener *listener, lockstep_error *error) {
    *exporter = NULL;
    public_call call = {0};
    if (CALL_TRY(&call)) {
        arena *a = call_create(&call);
        if (!system)
            arena_fail(a, LOCKSTEP_BAD_INPUT, "there is no system to make an exporter from");
        const lockstep_exporter made = {a, export_defaults(a, system->model),
                                        listener ? *listener : (lockstep_listener){0}};
        *exporter = COPY(a, &made, 1);
    }
    return call_end(&call, error);
}

void lockstep_exporter_free(lockstep_exporter *exporter) {
    if (exporter)
        arena_free(exporter->arena);
}

lockstep_status lockstep_exporter_set(lockstep_exporter *exporter, const char *name,
                                      const char *value, lockstep_error *error) {
    public_call call = {0};
    if (CALL_TRY(&call)) {
        call_on(&call, exporter->arena);
        export_set(exporter->arena, &exporter->settings, name ? name : "", value);
    }
    return call_end(&call, error);
}

lockstep_status lockstep_exporter_constrain(lockstep_exporter *exporter,
                                            const lockstep_constraint *constraints, int count,
                                            lockstep_error *error) {
    public_call call = {0};
    if (CALL_TRY(&call)) {
        call_on(&call, exporter->arena);
        export_constrain(exporter->arena, &exporter->settings, constraints, count);
    }
    return call_end(&call, error);
}

lockstep_status lockstep_export(const lockstep_exporter *exporter, const lockstep_design *design,
                                lockstep_format format, char **result, lockstep_error *error) {
    *result = NULL;
    public_call call = {0};
    if (CALL_TRY(&call)) {
        text file = {.arena = call_scratch(&call)};
        export_design(&file, &exporter->settings, design, format, &exporter->listener);
        *result = text_export(&file);
    }
    return call_end(&call, error);
}

/* ---- Reports ---- */

struct lockstep_report {
    arena *arena;
    lockstep_solver *solver;
    job_report *content;
};

lockstep_status lockstep_report_create(lockstep_report **report, lockstep_solver *solver,
                                       const lockstep_synthesis *request,
                                       const lockstep_tasks *tasks, size_t chosen,
                                       lockstep_error *error) {
    *report = NULL;
    public_call call = {0};
    if (CALL_TRY(&call)) {
        arena *a = call_create(&call);
        if (!solver || !request)
            arena_fail(a, LOCKSTEP_BAD_INPUT, "a report needs a solver and a job");
        const int64_t *numbers = tasks ? lockstep_tasks_numbers(tasks) : NULL;
        const lockstep_report made = {
            a, solver, report_create(a, &solver->synthesis, request, numbers, chosen)};
        *report = COPY(a, &made, 1);
    }
    return call_end(&call, error);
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

lockstep_status lockstep_report_html(lockstep_report *report, const lockstep_exporter *exporter,
                                     const lockstep_counts *counts, char **page,
                                     lockstep_error *error) {
    *page = NULL;
    public_call call = {0};
    if (CALL_TRY(&call)) {
        text html = {.arena = call_solver(&call, report->solver)->call};
        report_write(&html, report->content, &exporter->settings, counts);
        *page = text_export(&html);
    }
    return call_end(&call, error);
}

lockstep_status lockstep_report_design(lockstep_report *report, const lockstep_counts *counts,
                                       lockstep_design *design, lockstep_error *error) {
    public_call call = {0};
    if (CALL_TRY(&call)) {
        call_solver(&call, report->solver);
        *design = report_chosen(report->content, counts);
    }
    return call_end(&call, error);
}
