/* lockstep design: from a task to the mechanisms that do it best. */
#include "cli/input/stream.h"
#include "cli/options.h"
#include "cli/output/exports.h"
#include "cli/output/file.h"
#include "cli/output/progress.h"
#include "cli/output/report.h"
#include "cli/output/reproduce.h"
#include "cli/output/table.h"

#include <math.h>
#include <stdlib.h>

/* The files about one design: the exports, and then these. */
enum { FILE_REPORT = EXPORT_FORMATS, FILE_LINKAGE, DESIGN_FILES };

typedef struct search_setting {
    const char *name;
    double value;
} search_setting;

static buffer settings;
static lockstep_options running;
static int decimal, where, chosen = 1;
static const char *list_path, *paths[DESIGN_FILES];

/* The library knows each setting's range and its default. */
static void parse_setting(const option *o, const char *value) {
    char *end = NULL;
    const search_setting setting = {o->name, o->value ? strtod(value, &end) : 1};
    if (end && (*end || isnan(setting.value)))
        refuse("--%s takes a number, not '%s'", o->name, value);
    buffer_append(&settings, &setting, sizeof setting);
}

static void parse_quiet(const option *o, const char *value) {
    (void)o, (void)value;
    be_quiet();
}

static const option_group search_options = {
    "The task and the mechanisms",
    (const option[]){
        {"closed", NULL, "The positions make a loop, which one whole turn of the driver goes round",
         .parse = parse_setting},
        {"links", "N", "The most links: 4 or 6 (default 6)", .parse = parse_setting},
        {"sliders", "N", "The most prismatic joints, up to 2 (default 1)", .parse = parse_setting},
        {"min-transmission", "DEG", "The least transmission angle over the stroke (default 30)",
         .parse = parse_setting},
        {"max-link-ratio", "R", "The longest link over the shortest (default 10; inf for any)",
         .parse = parse_setting},
        {"within", "R",
         "Every joint stays within R sizes of the task from its centre (default 5; inf for any)",
         .parse = parse_setting},
        {"decimal", "auto|point|comma",
         "The task's decimal mark, where the file leaves it in doubt", .choice = &decimal},
        {0}}};

static const option_group work_options = {
    "The search",
    (const option[]){
        {"effort", "N", "Do N times the work (default 1)", .parse = parse_setting},
        {"seed", "N", "Seeds every random choice (default 0)", .count = &running.seed,
         .most = 0x1p63 - 1024},
        {"threads", "N", "CPU threads (default: every core)", .integer = &running.threads,
         .least = 1, .most = 4096, .incidental = true},
        {"device", "auto|gpu|cpu", "So far the search runs only on the CPU", .choice = &where},
        {0}}};

static const option_group list_options = {
    "Output",
    (const option[]){
        {"top", "N", "List so many designs (default 20)", .parse = parse_setting},
        {"output", "FILE", "Write the list here and not to standard output", .letter = 'o',
         .output = &list_path, .incidental = true},
        {"design", "N", "The row of the list to report on and to export (default 1)",
         .integer = &chosen, .least = 1},
        {"report", "FILE.html", "Write a page that animates the design, and works offline",
         .output = &paths[FILE_REPORT], .incidental = true},
        {"linkage", "FILE.poly", "Write the design as a linkage for `lockstep analyze`",
         .output = &paths[FILE_LINKAGE], .incidental = true},
        {"quiet", NULL, "Print only warnings and errors on standard error", .letter = 'q',
         .parse = parse_quiet, .incidental = true},
        {0}}};

extern const command design_command;

static bool show_progress(void *context, const char *stage, uint64_t done, uint64_t total) {
    (void)context;
    progress_show(stage, done, total);
    return !interrupted();
}

static lockstep_search *open_search(const char *path) {
    lockstep_input task = input_open(path);
    task.decimal = (lockstep_decimal)decimal;
    lockstep_search *search;
    lockstep_error error;
    require(lockstep_search_create(&search, &task, NULL, 0, &error), &error);
    input_close(&task);
    const search_setting *given = (const search_setting *)settings.data;
    for (size_t i = 0; i < settings.length / sizeof *given; i++)
        require(lockstep_search_set(search, given[i].name, given[i].value, &error), &error);
    release(settings.data);
    return search;
}

/* Puts each design's topology and family before its numbers. */
static void write_list(const lockstep_search *search, const lockstep_table *table) {
    buffer list = {0};
    char *numbers = table_as_csv(table), *rest = numbers;
    buffer_print(&list, "topology,family,%s\n", strsep(&rest, "\n"));
    for (size_t row = 0; row < table->rows; row++) {
        const lockstep_topology *t = lockstep_search_topology(search, row);
        buffer_print(&list, "%s,%s,%s\n", t->name, t->family, strsep(&rest, "\n"));
    }
    output_whole(list_path, list.data, list.length);
    release(numbers);
    release(list.data);
}

static void set(void *analysis, const char *name, const char *value) {
    lockstep_error error;
    require(lockstep_analysis_set(analysis, name, value, &error), &error);
}

static lockstep_analysis *analyse(const lockstep_search *search, buffer *said) {
    lockstep_analysis *analysis;
    lockstep_error error;
    running.note = NULL;
    require(lockstep_search_analyze(&analysis, search, (size_t)chosen - 1,
                                    &(lockstep_listener){said, note_if_new}, &running, &error),
            &error);
    char *line = command_as_typed(&design_command);
    set(analysis, "command", line);
    release(line);
    set(analysis, "unit", exports_unit());
    exports_set_sizes(set, analysis);
    return analysis;
}

/* Returns false, with a warning, if the list lacks the design that a file was to hold. */
static bool write_design(const lockstep_search *search) {
    buffer said = {0};
    lockstep_analysis *analysis = NULL;
    memcpy(paths, exports.paths, sizeof exports.paths);
    for (int i = 0; i < DESIGN_FILES; i++) {
        if (!paths[i])
            continue;
        if (!lockstep_search_topology(search, (size_t)chosen - 1)) {
            warning("the list has no design %d, so %s is not written", chosen, paths[i]);
            return false;
        }
        if (!analysis && i != FILE_LINKAGE)
            analysis = analyse(search, &said);
        char *text;
        lockstep_error error;
        require(i == FILE_LINKAGE
                    ? lockstep_search_linkage(search, (size_t)chosen - 1, &text, &error)
                : i == FILE_REPORT
                    ? lockstep_analysis_text(analysis, LOCKSTEP_TEXT_REPORT, &text, &error)
                    : lockstep_analysis_export(analysis, i, &text, &error),
                &error);
        output_whole(paths[i], text, strlen(text));
        lockstep_free(text);
    }
    lockstep_analysis_free(analysis);
    release(said.data);
    return true;
}

static int run_design(const char *const *arguments) {
    static const lockstep_device devices[] = {LOCKSTEP_DEVICE_CPU, LOCKSTEP_DEVICE_GPU,
                                              LOCKSTEP_DEVICE_CPU};
    lockstep_search *search = open_search(arguments[0]);
    running.device = devices[where];
    running.note = pass_on_note;
    running.progress = show_progress;
    lockstep_table table;
    lockstep_error error;
    require(lockstep_search_run(search, &running, &table, &error), &error);
    show_status(NULL);
    write_list(search, &table);
    const bool written = write_design(search);
    show_status(NULL);
    lockstep_search_free(search);
    return written ? STATUS_FINISHED : STATUS_FAILED;
}

const command design_command = {
    "design",
    {"TASK"},
    "find the mechanisms, of any topology, that do a task best",
    "Fits four-bars and six-bars of every topology to a task of any number of positions, and lists "
    "the best that keep to the limits. TASK has the columns x,y for a path, input,x,y for a timed "
    "path, "
    "angle,x,y for poses, or input,output for a function. It may have a column weight.",
    "  lockstep design foot.csv --closed --report leg.html\n"
    "  lockstep design stroke.csv --links 4 --sliders 0 --json design.json\n",
    {&search_options, &work_options, &list_options, &export_options},
    run_design};
