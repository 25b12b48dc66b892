/* The library makes the report and the exports. Here are their options, and their files. */
#include "cli/output/report.h"

#include "cli/output/file.h"
#include "cli/output/reproduce.h"

enum { DEFAULT_TOP = 20, FORMATS = LOCKSTEP_FORMAT_STL + 1 };

static const char *report_path, *export_paths[FORMATS];
static int chosen, unit = -1;
static double hole_diameter, link_width, thickness, scale, ground_length;

const option_group report_options = {
    "Report and exports",
    (const option[]){
        {"report", "FILE.html", "Write a page that animates the designs, and works offline",
         .output = &report_path, .incidental = true},
        {"design", "N", "The row of the list to export, and to open the report at (default 1)",
         .integer = &chosen, .least = 1, .most = 1e6, .incidental = true},
        {"json", "FILE", "Export all that it takes to rebuild the design",
         .output = &export_paths[LOCKSTEP_FORMAT_JSON], .incidental = true},
        {"svg", "FILE", "Export a drawing of the design",
         .output = &export_paths[LOCKSTEP_FORMAT_SVG], .incidental = true},
        {"dxf", "FILE", "Export each link with its holes, at true scale",
         .output = &export_paths[LOCKSTEP_FORMAT_DXF], .incidental = true},
        {"stl", "FILE", "Export the parts as solids, assembled in their layers",
         .output = &export_paths[LOCKSTEP_FORMAT_STL], .incidental = true},
        {"unit", "mm|cm|m|in|ft", "The task's unit of length, if its header does not name one",
         .choice = &unit, .incidental = true},
        {"hole-diameter", "D", "Of the parts' holes (default: a round size to suit the design)",
         .number = &hole_diameter, .incidental = true},
        {"link-width", "W",
         "Of the links, for --avoid, --envelope and the parts (their default: three hole "
         "diameters)",
         .number = &link_width, .incidental = true},
        {"thickness", "T", "Of the parts in the STL (default: a round size to suit their width)",
         .number = &thickness, .incidental = true},
        {"scale", "F", "Export the design F times as large, if its task has only angles",
         .number = &scale, .least = 1e-30, .most = 1e30, .incidental = true},
        {"ground-length", "L", "Or scale it so that its first two ground pivots are L apart",
         .number = &ground_length, .least = 1e-30, .most = 1e30, .incidental = true},
        {0}}};

const char *const unit_names[] = {"mm", "cm", "m", "in", "ft"};

static const char *unit_name;
static lockstep_exporter *exporter; /* NULL unless a file is wanted */
static lockstep_report *report;
static buffer said; /* the exporter's notes so far */

static bool wants_export(void) {
    for (int format = 0; format < FORMATS; format++)
        if (export_paths[format])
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
    if (unit < 0)
        return in_header;
    if (in_header && strcmp(in_header, unit_names[unit]) != 0)
        refuse("--unit is %s, but the header of %s says %s", unit_names[unit], path, in_header);
    return unit_names[unit];
}

static void set(const char *name, const char *value) {
    lockstep_error error;
    require(lockstep_exporter_set(exporter, name, value, &error), &error);
}

static void set_length(const char *name, double length) {
    char exact[LOCKSTEP_NUMBER_BYTES + 1];
    exact[lockstep_number_print(exact, length)] = '\0';
    set(name, exact);
}

/* --link-width sizes the scaled parts, and would also be tested against regions that are not. */
static void check_scaled_width(const lockstep_synthesis *job) {
    const bool scaled = ground_length > 0 || (scale > 0 && scale != 1);
    for (int i = 0; scaled && link_width > 0 && i < job->constraint_count; i++)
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
    if ((scale > 0 || ground_length > 0) && !wanted)
        refuse("--%s sizes the exports, and not the list. Add --json, --svg, --dxf or --stl",
               scale > 0 ? "scale" : "ground-length");
    const int top = job->top ? job->top : DEFAULT_TOP;
    if (job->listing == LOCKSTEP_LIST_BEST && chosen > top)
        refuse("--design %d is past the end of a list of %d. Raise --top", chosen, top);
    if (link_width > 0 && link_width <= hole_diameter)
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
    set("problem", arguments[0]);
    set("task-file", arguments[1]);
    set("unit", unit_name);
    set_length("hole-diameter", hole_diameter);
    set_length("link-width", link_width);
    set_length("thickness", thickness);
    set_length("scale", scale);
    set_length("ground-length", ground_length);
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
    set("command", line);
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
    for (int format = 0; format < FORMATS; format++) {
        char *text;
        if (!export_paths[format])
            continue;
        require(lockstep_export(exporter, &design, format, &text, &error), &error);
        save(export_paths[format], text);
    }
    if (export_paths[LOCKSTEP_FORMAT_DXF] && !unit_name)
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
