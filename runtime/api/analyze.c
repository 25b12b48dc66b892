/* The public calls that analyse one linkage. */
#include "grammar/source.h"
#include "runtime/analyze/exports.h"
#include "runtime/api/call.h"
#include "runtime/api/system.h"

#include <string.h>

struct lockstep_analysis {
    arena *arena;
    const linkage_analysis *content;
    export_settings settings;
};

static void free_system(void *system) {
    lockstep_system_free(system);
}

/* A name that is no file is a shipped linkage's, or gets the message that any system would. */
static linkage_sketch read_shipped(arena *a, const char *name) {
    lockstep_system *system;
    lockstep_error error;
    if (lockstep_system_load(&system, name, &error))
        arena_fail(a, error.status, "%s", error.message);
    arena_defer(a, free_system, system);
    return sketch_of_model(a, system->model);
}

static linkage_sketch read_linkage(arena *a, const lockstep_input *input) {
    const char *name = arena_format(a, "%s", input->path ? input->path : "linkage");
    text file = {.arena = a};
    const char *data = input->bytes;
    size_t length = input->length;
    for (size_t got = 1; !input->bytes && input->read && got;
         data = file.data, length = file.length) {
        char block[BUFSIZ];
        got = sizeof block;
        if (!input->read(input->context, block, &got))
            arena_fail(a, LOCKSTEP_CANCELLED, "the reading of %s was stopped", name);
        text_append(&file, block, got);
    }
    if (!data && !input->path)
        arena_fail(a, LOCKSTEP_BAD_INPUT, "there is no linkage to analyse");
    if (!data && !(data = source_read_bytes(a, name, &length)))
        return read_shipped(a, name);
    if (is_design_file(a, data, length))
        return sketch_of_design(a, data, length, name, &input->listener);
    return sketch_of_model(a, model_parse(a, data, length, name, false));
}

lockstep_status lockstep_analyze(lockstep_analysis **analysis, const lockstep_analysis_job *job,
                                 const lockstep_options *options, lockstep_error *error) {
    *analysis = NULL;
    public_call call = {0};
    if (CALL_TRY(&call)) {
        arena *a = call_create(&call);
        if (!job)
            arena_fail(a, LOCKSTEP_BAD_INPUT, "there is no linkage to analyse");
        const linkage_sketch sketch = read_linkage(a, &job->linkage);
        const linkage_analysis *content = analysis_run(a, &sketch, job, options);
        const lockstep_analysis made = {a, content, analysis_export_defaults(content)};
        *analysis = COPY(a, &made, 1);
    }
    return call_end(&call, error);
}

void lockstep_analysis_free(lockstep_analysis *analysis) {
    if (analysis)
        arena_free(analysis->arena);
}

const lockstep_findings *lockstep_analysis_findings(const lockstep_analysis *analysis) {
    return &analysis->content->findings;
}

lockstep_status lockstep_analysis_table(const lockstep_analysis *analysis, lockstep_table_kind kind,
                                        lockstep_table *table, lockstep_error *error) {
    *table = (lockstep_table){0};
    public_call call = {0};
    if (CALL_TRY(&call)) {
        arena *a = call_scratch(&call);
        const linkage_analysis *s = analysis->content;
        if ((unsigned)kind >= ANALYSIS_TABLES)
            arena_fail(a, LOCKSTEP_BAD_INPUT, "an analysis has no table %d", kind);
        if (!s->tables[kind].rows)
            analysis_need_motion(a, s);
        if (kind == LOCKSTEP_TABLE_ERRORS && !s->findings.positions)
            arena_fail(a, LOCKSTEP_BAD_INPUT,
                       "there are no errors to list, since there is no task");
        *table = s->tables[kind];
    }
    return call_end(&call, error);
}

lockstep_status lockstep_analysis_set(lockstep_analysis *analysis, const char *name,
                                      const char *value, lockstep_error *error) {
    public_call call = {0};
    if (CALL_TRY(&call)) {
        call_on(&call, analysis->arena);
        const char *unit = analysis->content->findings.unit;
        const bool names_unit = name && value && strcmp(name, "unit") == 0;
        if (names_unit && *value && unit && strcmp(value, unit) != 0)
            arena_fail(analysis->arena, LOCKSTEP_BAD_INPUT,
                       "the unit cannot be %.40s, since the linkage or its task is in %s", value,
                       unit);
        export_set(analysis->arena, &analysis->settings, name ? name : "", value);
        if (names_unit && !*value)
            analysis->settings.unit = unit;
    }
    return call_end(&call, error);
}

lockstep_status lockstep_analysis_text(const lockstep_analysis *analysis, lockstep_text_kind kind,
                                       char **result, lockstep_error *error) {
    *result = NULL;
    public_call call = {0};
    if (CALL_TRY(&call)) {
        text out = {.arena = call_scratch(&call)};
        switch (kind) {
        case LOCKSTEP_TEXT_DESCRIPTION: analysis_describe(&out, analysis->content); break;
        case LOCKSTEP_TEXT_SUMMARY: analysis_summarise(&out, analysis->content); break;
        case LOCKSTEP_TEXT_REPORT:
            analysis_report(&out, analysis->content, &analysis->settings);
            break;
        default: arena_fail(out.arena, LOCKSTEP_BAD_INPUT, "an analysis has no text %d", kind);
        }
        *result = text_export(&out);
    }
    return call_end(&call, error);
}

lockstep_status lockstep_analysis_export(const lockstep_analysis *analysis, lockstep_format format,
                                         char **result, lockstep_error *error) {
    *result = NULL;
    public_call call = {0};
    if (CALL_TRY(&call)) {
        text file = {.arena = call_scratch(&call)};
        analysis_export(&file, analysis->content, &analysis->settings, format);
        *result = text_export(&file);
    }
    return call_end(&call, error);
}
