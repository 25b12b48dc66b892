/* The library makes the report and the exports. Here are the report's options, and the files. */
#include "cli/output/report.h"

#include "cli/output/exports.h"
#include "cli/output/file.h"
#include "cli/output/reproduce.h"

enum { DEFAULT_TOP = 20 };

static const char *report_path;
static int chosen;

const option_group report_options = {
    "Report",
    (const option[]){
        {"report", "FILE.html", "Write a page that animates the designs, and works offline",
         .output = &report_path, .incidental = true},
        {"design", "N", "The row of the list to export, and to open the report at (default 1)",
         .integer = &chosen, .least = 1, .most = 1e6, .incidental = true},
        {0}}};

static const char *unit_name;
static lockstep_exporter *exporter; /* NULL unless a file is wanted */
static lockstep_report *report;
static buffer said; /* the exporter's notes so far */

static bool wants_export(void) {
    for (int format = 0; format < EXPORT_FORMATS; format++)
        if (exports.paths[format])
            return true;
    return false;
}

void note_if_new(void *notes, bool is_warning, const char *text) {
    buffer *earlier = notes;
    char *line = format_text("\n%s\n", text);
    if (!earlier->data || !strstr(earlier->data, line)) {
        pass_on_note(NULL, is_warning, text);
        buffer_print(earlier, "%s", line);
    }
    release(line);
}

static const char *choose_unit(const char *in_header, const char *path) {
    const char *given = exports_unit();
    if (given && in_header && strcmp(in_header, given) != 0)
        refuse("--unit is %s, but the header of %s says %s", given, path, in_header);
    return given ? given : in_header;
}

static void set(void *target, const char *name, const char *value) {
    lockstep_error error;
    require(lockstep_exporter_set(target, name, value, &error), &error);
}

/* --link-width sizes the scaled parts, and would also be tested against regions that are not. */
static void check_scaled_width(const lockstep_synthesis *job) {
    const bool scaled = exports.ground_length > 0 || (exports.scale > 0 && exports.scale != 1);
    for (int i = 0; scaled && exports.link_width > 0 && i < job->constraint_count; i++)
        if (job->constraints[i].swept && job->constraints[i].region_count)
            refuse(
                "--link-width would be in two units: that of the scaled parts, and that of %s. "
                "Give link-width in a --constraints file instead, and it is scaled with the design",
                job->constraints[i].label);
}

void report_begin(const session *s, const lockstep_synthesis *job, const lockstep_tasks *tasks,
                  const char *const *arguments) {
    const bool wanted = report_path || wants_export();
    if (chosen && !wanted)
        refuse(
            "--design chooses what --report, --json, --svg, --dxf or --stl shows. Add one of them");
    if ((exports.scale > 0 || exports.ground_length > 0) && !wanted)
        refuse("--%s sizes the exports, and not the list. Add --json, --svg, --dxf or --stl",
               exports.scale > 0 ? "scale" : "ground-length");
    const int top = job->top ? job->top : DEFAULT_TOP;
    if (job->listing == LOCKSTEP_LIST_BEST && chosen > top)
        refuse("--design %d is past the end of a list of %d. Raise --top", chosen, top);
    if (exports.link_width > 0 && exports.link_width <= exports.hole_diameter)
        refuse("--link-width must be more than --hole-diameter");
    check_scaled_width(job);
    unit_name = choose_unit(lockstep_tasks_unit(tasks), arguments[1]);
    if (!wanted)
        return;
    if (!lockstep_system_count(s->system, LOCKSTEP_JOINTS))
        refuse("%s has no linkage block, so there is nothing to draw", arguments[0]);
    lockstep_error error;
    require(lockstep_exporter_create(&exporter, s->system, &(lockstep_listener){&said, note_if_new},
                                     &error),
            &error);
    require(lockstep_exporter_constrain(exporter, job->constraints, job->constraint_count, &error),
            &error);
    set(exporter, "problem", arguments[0]);
    set(exporter, "task-file", arguments[1]);
    set(exporter, "unit", unit_name);
    exports_set_sizes(set, exporter);
}

void report_open(const session *s, const lockstep_synthesis *job, const lockstep_tasks *tasks) {
    lockstep_error error;
    if (exporter)
        require(
            lockstep_report_create(&report, s->solver, job, tasks, chosen ? chosen - 1 : 0, &error),
            &error);
}

void report_keep(const lockstep_designs *designs) {
    lockstep_error error;
    if (report)
        require(lockstep_report_add(report, designs, &error), &error);
}

static void save(const char *path, char *text) {
    output_whole(path, text, strlen(text));
    lockstep_free(text);
}

static void write_page(const run_summary *summary) {
    char *line = command_to_reproduce(summary), *text;
    set(exporter, "command", line);
    release(line);
    lockstep_error error;
    require(lockstep_report_html(report, exporter, &summary->work.counts, &text, &error), &error);
    save(report_path, text);
}

static bool write_exports(const run_summary *summary) {
    lockstep_design design;
    lockstep_error error;
    const lockstep_status status =
        lockstep_report_design(report, &summary->work.counts, &design, &error);
    if (status == LOCKSTEP_BAD_INPUT) {
        warning("%s", error.message);
        return false;
    }
    require(status, &error);
    for (int format = 0; format < EXPORT_FORMATS; format++) {
        char *text;
        if (!exports.paths[format])
            continue;
        require(lockstep_export(exporter, &design, format, &text, &error), &error);
        save(exports.paths[format], text);
    }
    if (exports.paths[LOCKSTEP_FORMAT_DXF] && !unit_name)
        note("The DXF is in the task's own unit, which it does not name. --unit names it.");
    return true;
}

bool report_write(const session *s) {
    session_mute(true); /* the report solves some tasks again */
    if (report_path)
        write_page(&s->summary);
    const bool exported = !wants_export() || write_exports(&s->summary);
    session_mute(false);
    return exported;
}

void report_end(void) {
    lockstep_report_free(report);
    lockstep_exporter_free(exporter);
    release(said.data);
}
