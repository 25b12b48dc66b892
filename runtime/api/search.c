/* The public calls that search every topology for a mechanism. */
#include "runtime/design/search.h"
#include "runtime/api/call.h"
#include "runtime/api/search_roots.h"
#include "runtime/design/presentation.h"

#include <string.h>

struct lockstep_search {
    arena *arena;
    design_request request;
    export_choice *choices;
    int choice_count;
    arena *run; /* holds the last run's results */
    finished_search finished;
    lockstep_table table;
};

static void read_task(arena *a, design_request *r, const lockstep_input *file,
                      const lockstep_column *columns, int column_count) {
    arena *scratch = arena_child(a);
    line_reader *lines = file ? lines_open(scratch, file) : NULL;
    if (!lines) {
        input_table *table = table_of_arrays(scratch, columns, column_count, NULL);
        r->task = design_task_read(a, table);
        r->unused = arena_format(a, "%s", table_unused(table));
    } else if (!drawing_read(a, &r->curve, lines)) {
        r->task = design_task_read(a, table_of_lines(lines));
    }
    arena_free(scratch);
}

lockstep_status lockstep_search_create(lockstep_search **search, const lockstep_input *task,
                                       const lockstep_column *columns, int column_count,
                                       lockstep_error *error) {
    *search = NULL;
    public_call call = {0};
    if (CALL_TRY(&call)) {
        arena *a = call_create(&call);
        if (task && columns)
            arena_fail(a, LOCKSTEP_BAD_INPUT,
                       "a search takes its task from a file or from columns");
        lockstep_search made = {.arena = a, .request = design_request_create()};
        if (task || columns)
            read_task(a, &made.request, task, columns, column_count);
        *search = COPY(a, &made, 1);
    }
    return call_end(&call, error);
}

void lockstep_search_free(lockstep_search *search) {
    if (search)
        arena_free(search->arena);
}

lockstep_status lockstep_search_set(lockstep_search *search, const char *name, double value,
                                    lockstep_error *error) {
    public_call call = {0};
    if (CALL_TRY(&call))
        design_request_set(call_scratch(&call), &search->request, name ? name : "", value);
    return call_end(&call, error);
}

lockstep_status lockstep_search_set_text(lockstep_search *search, const char *name,
                                         const char *value, lockstep_error *error) {
    public_call call = {0};
    if (CALL_TRY(&call)) {
        call_on(&call, search->arena);
        arena *a = search->arena;
        if (name && export_choice_is_known(name)) {
            const export_choice choice = export_choice_create(a, name, value);
            int at = 0;
            while (at < search->choice_count && strcmp(search->choices[at].name, name) != 0)
                at++;
            if (at == search->choice_count)
                APPEND(a, search->choices, search->choice_count);
            search->choices[at] = choice;
        }
        if (!name || !export_choice_is_known(name) ||
            (value && *value && strcmp(name, "link-width") == 0))
            design_request_set_text(a, &search->request, name ? name : "", value);
        search->finished.choices = search->choices;
        search->finished.choice_count = search->choice_count;
    }
    return call_end(&call, error);
}

lockstep_status lockstep_search_read_constraints(lockstep_search *search,
                                                 const lockstep_input *input,
                                                 lockstep_error *error) {
    public_call call = {0};
    if (CALL_TRY(&call)) {
        arena *scratch = call_on(&call, search->arena);
        design_request_read_constraints(search->arena, &search->request,
                                        lines_open(scratch, input));
    }
    return call_end(&call, error);
}

lockstep_status lockstep_search_run(lockstep_search *search, const lockstep_options *options,
                                    lockstep_table *designs, lockstep_error *error) {
    *designs = search->table = (lockstep_table){0};
    finished_search *f = &search->finished;
    f->request = NULL;
    public_call call = {0};
    if (CALL_TRY(&call)) {
        call_on(&call, search->arena);
        if (search->run)
            arena_free(search->run);
        search->run = NULL;
        arena *a = search->run = arena_child(search->arena);
        design_request *r = COPY(a, &search->request, 1);
        design_request_settle(a, r);
        export_choices_check(a, f, r);
        engine *e = engine_create(a, options ? options : &(lockstep_options){0});
        if (r->unused && *r->unused)
            engine_note(e, true, "the task's columns that are not used: %s", r->unused);
        const double began = engine_clock();
        f->outcome = design_search(a, e, r, search_roots);
        f->seed = engine_options(e)->seed;
        f->seconds = engine_clock() - began;
        f->compile_seconds = engine_compiling(e, 0);
        if (!f->outcome.count) {
            text words = {.arena = a};
            outcome_explain(&words, r, &f->outcome);
            engine_note(e, true, "%.*s", (int)words.length - 1, words.data);
        }
        *designs = search->table =
            designs_table(a, r->target.kind, f->outcome.designs, f->outcome.count);
        f->request = r;
    }
    return call_end(&call, error);
}

const lockstep_topology *lockstep_search_topology(const lockstep_search *search, size_t row) {
    return row < search->table.rows ? &search->finished.outcome.designs[row].contender->described
                                    : NULL;
}

static const found_design *design_at(arena *a, const lockstep_search *search, size_t row) {
    if (row >= search->table.rows)
        arena_fail(a, LOCKSTEP_BAD_INPUT, "there is no design %zu, since the list has %zu", row + 1,
                   search->table.rows);
    return &search->finished.outcome.designs[row];
}

lockstep_status lockstep_search_linkage(const lockstep_search *search, size_t row, char **result,
                                        lockstep_error *error) {
    *result = NULL;
    public_call call = {0};
    if (CALL_TRY(&call)) {
        text file = {.arena = call_scratch(&call)};
        design_print(&file, search->finished.request, design_at(file.arena, search, row));
        *result = text_export(&file);
    }
    return call_end(&call, error);
}

lockstep_status lockstep_search_export(const lockstep_search *search, size_t row,
                                       lockstep_format format, const lockstep_listener *listener,
                                       char **result, lockstep_error *error) {
    *result = NULL;
    public_call call = {0};
    if (CALL_TRY(&call)) {
        text file = {.arena = call_scratch(&call)};
        search_export(&file, &search->finished, design_at(file.arena, search, row), format,
                      listener ? listener : &(lockstep_listener){0});
        *result = text_export(&file);
    }
    return call_end(&call, error);
}

lockstep_status lockstep_search_text(const lockstep_search *search, lockstep_text_kind kind,
                                     size_t row, char **result, lockstep_error *error) {
    *result = NULL;
    public_call call = {0};
    if (CALL_TRY(&call)) {
        text out = {.arena = call_scratch(&call)};
        const finished_search *f = &search->finished;
        if (!f->request)
            arena_fail(out.arena, LOCKSTEP_BAD_INPUT, "the search has not been run");
        switch (kind) {
        case LOCKSTEP_TEXT_DESCRIPTION: search_describe(&out, f); break;
        case LOCKSTEP_TEXT_SUMMARY: search_summarise(&out, f); break;
        case LOCKSTEP_TEXT_REPORT:
            if (search->table.rows || !f->outcome.nearest)
                design_at(out.arena, search, row);
            search_report(&out, f, row);
            break;
        default: arena_fail(out.arena, LOCKSTEP_BAD_INPUT, "a search has no text %d", kind);
        }
        *result = text_export(&out);
    }
    return call_end(&call, error);
}

/* The task as a file of its own name again. */
static lockstep_input task_as_file(arena *a, const checked_task *task) {
    text file = {.arena = a};
    for (int row = -1; row < task->positions; row++) {
        for (int c = 0; c < task->column_count; c++) {
            const char *name = task->columns[c];
            text_print(&file, "%s", c ? "," : "");
            if (row < 0 && task->unit && (strcmp(name, "x") == 0 || strcmp(name, "y") == 0))
                text_print(&file, "%s (%s)", name, task->unit);
            else if (row < 0)
                text_print(&file, "%s", name);
            else if (!isnan(task->values[row * task->column_count + c]))
                text_print(&file, "%.17g", task->values[row * task->column_count + c]);
        }
        text_print(&file, "\n");
    }
    return (lockstep_input){task->name, file.data, file.length, .decimal = LOCKSTEP_DECIMAL_POINT};
}

lockstep_status lockstep_search_analyze(lockstep_analysis **analysis, const lockstep_search *search,
                                        size_t row, const lockstep_listener *listener,
                                        const lockstep_options *options, lockstep_error *error) {
    *analysis = NULL;
    public_call call = {0};
    if (CALL_TRY(&call)) {
        arena *a = call_scratch(&call);
        const found_design *d = design_at(a, search, row);
        text file = {.arena = a};
        design_print(&file, search->finished.request, d);
        lockstep_analysis_job job = {
            .linkage = {d->contender->described.name, file.data, file.length},
            .to = search->finished.request->closed ? 0 : d->stroke};
        if (listener)
            job.linkage.listener = *listener;
        const lockstep_input task = task_as_file(a, task_as_checked(a, search->finished.request));
        job.task = &task;
        lockstep_error inner;
        if (lockstep_analyze(analysis, &job, options, &inner))
            arena_fail(a, inner.status, "%s", inner.message);
    }
    return call_end(&call, error);
}
