#include "cli/report/report.h"

#include "cli/output/file.h"
#include "cli/report/page.h"
#include "cli/report/rows.h"

enum {
    MOST_SHOWN = 100,   /* designs that a report animates */
    MOST_MAPPED = 2000, /* designs on its map of pivots */
    MOST_DEFECTIVE = 10,
    DEFAULT_TOP = 20,
    /* The map solves again at most one task in this many, or else this many paths. */
    SURVEY_SHARE = 8,
    SURVEY_PATHS = 4000
};

static const char *report_path;
static struct {
    void (*write)(buffer *to, const exhibit *e);
    const char *path;
} exports[] = {{export_json, NULL}, {export_svg, NULL}, {export_dxf, NULL}};
static int chosen, unit = -1;
static setting common;

const option_group report_options = {
    "Report and exports",
    (const option[]){
        {"report", "FILE.html", "Write a page that animates the designs, and works offline",
         .output = &report_path, .incidental = true},
        {"design", "N", "The row of the list to export, and to open the report at (default 1)",
         .integer = &chosen, .least = 1, .most = 1e6, .incidental = true},
        {"json", "FILE", "Export all that it takes to rebuild the design",
         .output = &exports[0].path, .incidental = true},
        {"svg", "FILE", "Export a drawing of the design", .output = &exports[1].path,
         .incidental = true},
        {"dxf", "FILE", "Export each link with its holes, at true scale",
         .output = &exports[2].path, .incidental = true},
        {"unit", "mm|cm|m|in|ft", "The task's unit of length, if its header does not name one",
         .choice = &unit, .incidental = true},
        {"hole-diameter", "D", "Of the holes in the DXF (default: a round size to suit the design)",
         .number = &common.hole, .incidental = true},
        {"link-width", "W", "Of the links in the DXF (default: three hole diameters)",
         .number = &common.width, .incidental = true},
        {0}}};

static struct {
    bool wanted;
    const session *session;
    const lockstep_synthesis *job;
    kept_rows rows;
    buffer tasks, misses; /* of the last delivery */
} run;

static bool wants_export(void) {
    return exports[0].path || exports[1].path || exports[2].path;
}

static const char *choose_unit(const task_file *tasks, const char *path) {
    static const char *const names[] = {"mm", "cm", "m", "in", "ft"};
    if (unit < 0)
        return tasks->unit[0] ? tasks->unit : NULL;
    if (tasks->unit[0] && strcmp(tasks->unit, names[unit]) != 0)
        refuse("--unit is %s, but the header of %s says %s", names[unit], path, tasks->unit);
    return names[unit];
}

void report_begin(const session *s, const lockstep_synthesis *job, const task_file *tasks,
                  const char *const *arguments) {
    run.wanted = report_path || wants_export();
    if (chosen && !run.wanted)
        refuse("--design chooses what --report, --json, --svg or --dxf shows. Add one of them");
    const int top = job->top ? job->top : DEFAULT_TOP;
    if (job->listing == LOCKSTEP_LIST_BEST && chosen > top)
        refuse("--design %d is past the end of a list of %d. Raise --top", chosen, top);
    if (common.width > 0 && common.width <= common.hole)
        refuse("--link-width must be more than --hole-diameter");
    common.unit = choose_unit(tasks, arguments[1]);
    if (!run.wanted)
        return;
    if (!lockstep_system_count(s->system, LOCKSTEP_JOINTS))
        refuse("%s has no linkage block, so there is nothing to draw", arguments[0]);
    common.system = s->system;
    common.tasks = tasks;
    common.problem = arguments[0];
    common.task_path = arguments[1];
    setting_open(&common);
    run.session = s;
    run.job = job;
    const size_t least = report_path ? MOST_MAPPED : 1;
    run.rows = (kept_rows){.columns = lockstep_design_columns(s->system),
                           .limit = (size_t)chosen > least ? (size_t)chosen : least};
}

void report_keep(const lockstep_designs *designs) {
    if (!run.wanted)
        return;
    rows_add_all(&run.rows, designs);
    if (designs->count)
        return;
    if (designs->tasks && designs->rows)
        buffer_append(&run.tasks, designs->tasks,
                      run.rows.count * common.tasks->values * sizeof *designs->tasks);
    if (designs->miss_count)
        buffer_append(&run.misses, designs->misses, designs->miss_count * sizeof *designs->misses);
}

static void open_exhibit(exhibit *e, const kept_rows *rows, size_t row) {
    const lockstep_designs view = rows_view(rows);
    const size_t bytes = common.tasks->values * sizeof(double);
    double *task = allocate(1, bytes);
    lockstep_error error;
    if (run.tasks.length)
        memcpy(task, run.tasks.data + row * bytes, bytes);
    else if (common.tasks->nominal)
        require(lockstep_draw_tasks(run.session->solver, run.job, view.task[row], 1, task, &error),
                &error);
    else
        store_read(&common.tasks->list, view.task[row] * bytes, task, bytes);
    exhibit_open(e, &common, &view, row, task);
}

static uint64_t survey_tasks(void) {
    const lockstep_counts *counts = &run.session->summary.work.counts;
    const uint64_t each = counts->paths / (counts->instances + !counts->instances) + 1;
    uint64_t tasks = counts->instances / SURVEY_SHARE;
    tasks = tasks > SURVEY_PATHS / each ? tasks : SURVEY_PATHS / each;
    uint64_t sampled;
    lockstep_error error;
    require(lockstep_synth_sampled(run.session->solver, run.job, &sampled, &error), &error);
    return tasks < sampled ? tasks : sampled;
}

/* Where no linkage got as far as the constraints, the nearest misses are those whose defects are
 * the mildest. */
static void find_defective(kept_rows *shown) {
    static const lockstep_defect mildest_first[] = {LOCKSTEP_DEFECT_ORDER, LOCKSTEP_DEFECT_MARGINAL,
                                                    LOCKSTEP_DEFECT_BRANCH,
                                                    LOCKSTEP_DEFECT_CIRCUIT};
    lockstep_synthesis job = *run.job;
    job.listing = LOCKSTEP_LIST_PHYSICAL;
    job.constraint_count = 0;
    job.min_transmission = 0;
    kept_rows found = {.columns = shown->columns, .limit = MOST_MAPPED};
    const uint64_t tasks = survey_tasks();
    rows_survey(&found, run.session, job, tasks ? tasks : 1, false);
    const lockstep_designs view = rows_view(&found);
    shown->limit = MOST_DEFECTIVE;
    for (size_t i = 0; i < LENGTH(mildest_first); i++)
        for (size_t row = 0; row < view.rows; row++)
            if (view.defect[row] == mildest_first[i])
                rows_add(shown, &view, row);
    rows_clear(&found);
}

static void find_misses(kept_rows *shown, const page *p) {
    for (size_t i = 0; i < p->miss_count; i++) {
        const lockstep_miss *miss = &p->misses[i];
        const uint8_t driver = (uint8_t)miss->driver, defect = (uint8_t)miss->defect;
        const lockstep_designs one = {
            .task = &miss->task, .driver = &driver, .defect = &defect, .values = miss->values};
        rows_add(shown, &one, 0);
    }
    if (!p->miss_count && run.session->summary.work.counts.physical)
        find_defective(shown);
}

static void write_page(size_t chosen_row) {
    page p = {.setting = &common,
              .job = run.job,
              .summary = &run.session->summary,
              .chosen = chosen_row + 1,
              .listed = run.rows.count > 0,
              .misses = (const lockstep_miss *)run.misses.data,
              .miss_count = run.misses.length / sizeof *p.misses};
    kept_rows other = {.columns = run.rows.columns, .limit = MOST_MAPPED};
    if (!p.listed) {
        find_misses(&other, &p);
    } else if (run.job->listing == LOCKSTEP_LIST_BEST) {
        lockstep_synthesis job = *run.job;
        job.listing = LOCKSTEP_LIST_EFFECTIVE;
        rows_survey(&other, run.session, job, survey_tasks(), true);
        p.mapped = rows_view(&other);
    } else {
        p.mapped = rows_view(&run.rows);
    }
    const kept_rows *shown = p.listed ? &run.rows : &other;
    exhibit *exhibits = allocate(MOST_SHOWN + 1, sizeof *exhibits);
    for (size_t row = 0; row < shown->count; row++)
        if (row < MOST_SHOWN || row == chosen_row)
            open_exhibit(&exhibits[p.exhibit_count++], shown, row);
    p.exhibits = exhibits;

    buffer text = {0};
    page_write(&text, &p);
    output_whole(report_path, text.data, text.length);
    release(text.data);
    for (size_t i = 0; i < p.exhibit_count; i++)
        exhibit_close(&exhibits[i]);
    release(exhibits);
    rows_clear(&other);
}

static bool write_exports(size_t row) {
    if (row >= run.rows.count) {
        warning("there is no design %zu to export: the list has %zu", row + 1, run.rows.count);
        return false;
    }
    exhibit e;
    open_exhibit(&e, &run.rows, row);
    for (size_t i = 0; i < LENGTH(exports); i++) {
        if (!exports[i].path)
            continue;
        buffer text = {0};
        exports[i].write(&text, &e);
        output_whole(exports[i].path, text.data, text.length);
        release(text.data);
        if (exports[i].write != export_dxf)
            continue;
        export_check_holes(&e);
        if (!common.unit)
            note("The DXF is in the task's own unit, which it does not name. --unit names it.");
    }
    exhibit_close(&e);
    return true;
}

bool report_write(void) {
    if (!run.wanted)
        return true;
    const run_summary *summary = &run.session->summary;
    /* Other ranks or the run before an interruption took some of the first rows straight to the
     * output. */
    if (run.job->listing != LOCKSTEP_LIST_BEST && (summary->ranks > 1 || summary->resumed)) {
        rows_clear(&run.rows);
        if (summary->work.counts.losses.kept < run.rows.limit)
            run.rows.limit = summary->work.counts.losses.kept;
        rows_survey(&run.rows, run.session, *run.job, summary->work.counts.instances, false);
    }
    const size_t row = chosen ? chosen - 1 : 0;
    if (report_path)
        write_page(row);
    return !wants_export() || write_exports(row);
}

void report_end(void) {
    setting_close(&common);
    rows_clear(&run.rows);
    release(run.tasks.data);
    release(run.misses.data);
}
