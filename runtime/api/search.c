/* The public calls that search every topology for a mechanism. */
#include "runtime/design/search.h"
#include "runtime/api/call.h"
#include "runtime/design/constants.h"

#include <string.h>

enum { MOST_TOP = 1000, MOST_EFFORT = 1000 };

struct lockstep_search {
    arena *arena;
    design_request request;
    arena *run; /* holds the last run's results */
    const found_design *designs;
    lockstep_table table;
};

lockstep_status lockstep_search_create(lockstep_search **search, const lockstep_input *task,
                                       const lockstep_column *columns, int column_count,
                                       lockstep_error *error) {
    *search = NULL;
    public_call call = {.plain_locale = true};
    if (CALL_TRY(&call)) {
        arena *a = call_create(&call), *scratch = arena_child(a);
        if (!task == !columns)
            arena_fail(a, LOCKSTEP_BAD_INPUT,
                       "a search takes its task from a file or from columns");
        input_table *table = task ? table_of_lines(lines_open(scratch, task))
                                  : table_of_arrays(scratch, columns, column_count, NULL);
        const lockstep_search made = {
            .arena = a,
            .request = {design_target_read(a, table), false, DEFAULT_LINKS, DEFAULT_SLIDERS,
                        DEFAULT_TOP, 1, DEFAULT_TRANSMISSION, DEFAULT_LINK_RATIO, DEFAULT_REACH}};
        arena_free(scratch);
        *search = COPY(a, &made, 1);
    }
    return call_end(&call, error);
}

void lockstep_search_free(lockstep_search *search) {
    if (search)
        arena_free(search->arena);
}

static double ranged(arena *a, const char *name, double value, double least, double most) {
    if (!(value >= least && value <= most))
        arena_fail(a, LOCKSTEP_BAD_INPUT, "%s must be from %g to %g, not %g", name, least, most,
                   value);
    return value;
}

static int counted(arena *a, const char *name, double value, int least, int most) {
    if (ranged(a, name, value, least, most) != floor(value))
        arena_fail(a, LOCKSTEP_BAD_INPUT, "%s must be a whole number, not %g", name, value);
    return (int)value;
}

static void set_request(arena *a, design_request *r, const char *name, double value) {
    if (strcmp(name, "links") == 0 && value != 4 && value != 6)
        arena_fail(a, LOCKSTEP_BAD_INPUT, "links must be 4 or 6, not %g%s", value,
                   value == 8 ? "; design does not search eight-bars so far" : "");
    if (strcmp(name, "within") == 0 && r->target.kind == LOCKSTEP_TASK_FUNCTION)
        arena_fail(a, LOCKSTEP_BAD_INPUT,
                   "within needs a task with points, and a function has none");
    if (strcmp(name, "closed") == 0)
        r->closed = counted(a, name, value, 0, 1);
    else if (strcmp(name, "links") == 0)
        r->links = (int)value;
    else if (strcmp(name, "sliders") == 0)
        r->sliders = counted(a, name, value, 0, ATLAS_MOST_SLIDERS);
    else if (strcmp(name, "top") == 0)
        r->top = counted(a, name, value, 1, MOST_TOP);
    else if (strcmp(name, "effort") == 0)
        r->effort = counted(a, name, value, 1, MOST_EFFORT);
    else if (strcmp(name, "min-transmission") == 0)
        r->transmission = ranged(a, name, value, 0, 90);
    else if (strcmp(name, "max-link-ratio") == 0)
        r->link_ratio = ranged(a, name, value, 1, INFINITY);
    else if (strcmp(name, "within") == 0)
        r->reach = ranged(a, name, value, 0.5, INFINITY);
    else
        arena_fail(a, LOCKSTEP_BAD_INPUT, "a search has no setting '%.60s'", name);
}

lockstep_status lockstep_search_set(lockstep_search *search, const char *name, double value,
                                    lockstep_error *error) {
    public_call call = {.plain_locale = true};
    if (CALL_TRY(&call))
        set_request(call_scratch(&call), &search->request, name ? name : "", value);
    return call_end(&call, error);
}

lockstep_status lockstep_search_run(lockstep_search *search, const lockstep_options *options,
                                    lockstep_table *designs, lockstep_error *error) {
    *designs = search->table = (lockstep_table){0};
    public_call call = {.plain_locale = true};
    if (CALL_TRY(&call)) {
        call_on(&call, search->arena);
        if (search->run)
            arena_free(search->run);
        search->run = NULL;
        arena *a = search->run = arena_child(search->arena);
        if (options && (options->device == LOCKSTEP_DEVICE_GPU || options->gpu_count))
            arena_fail(a, LOCKSTEP_BAD_INPUT, "design runs only on the CPU so far");
        engine *e = engine_create(a, options ? options : &(lockstep_options){0});
        int count;
        search->designs = design_search(a, e, &search->request, &count);
        if (!count)
            engine_note(e, true,
                        "no mechanism was found within the limits, which does not show that there "
                        "is none; loosen min-transmission, max-link-ratio or within, or raise the "
                        "effort");
        *designs = search->table =
            designs_table(a, search->request.target.kind, search->designs, count);
    }
    return call_end(&call, error);
}

const lockstep_topology *lockstep_search_topology(const lockstep_search *search, size_t row) {
    return row < search->table.rows ? &search->designs[row].contender->described : NULL;
}

static const found_design *design_at(arena *a, const lockstep_search *search, size_t row) {
    if (row >= search->table.rows)
        arena_fail(a, LOCKSTEP_BAD_INPUT, "there is no design %zu, since the list has %zu", row + 1,
                   search->table.rows);
    return &search->designs[row];
}

lockstep_status lockstep_search_linkage(const lockstep_search *search, size_t row, char **result,
                                        lockstep_error *error) {
    *result = NULL;
    public_call call = {.plain_locale = true};
    if (CALL_TRY(&call)) {
        text file = {.arena = call_scratch(&call)};
        design_print(&file, design_at(file.arena, search, row));
        *result = text_export(&file);
    }
    return call_end(&call, error);
}

/* The task as a file of its own name again, without its weights. */
static lockstep_input task_as_file(arena *a, const checked_task *task) {
    text file = {.arena = a};
    for (int row = -1; row < task->positions; row++) {
        for (int c = 0; c < task->column_count; c++) {
            const char *name = task->columns[c];
            if (strcmp(name, "weight") == 0)
                continue;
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
    public_call call = {.plain_locale = true};
    if (CALL_TRY(&call)) {
        arena *a = call_scratch(&call);
        const found_design *d = design_at(a, search, row);
        text file = {.arena = a};
        design_print(&file, d);
        lockstep_analysis_job job = {
            .linkage = {d->contender->described.name, file.data, file.length},
            .to = fabs(d->stroke) < 360 ? d->stroke : 0};
        if (listener)
            job.linkage.listener = *listener;
        const lockstep_input task = task_as_file(a, &search->request.target.task);
        job.task = &task;
        lockstep_error inner;
        if (lockstep_analyze(analysis, &job, options, &inner))
            arena_fail(a, inner.status, "%s", inner.message);
    }
    return call_end(&call, error);
}
