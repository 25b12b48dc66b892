/* lockstep analyze: one linkage's mobility, assemblies, motion, forces and errors. */
#include "cli/input/stream.h"
#include "cli/options.h"
#include "cli/output/exports.h"
#include "cli/output/file.h"
#include "cli/output/report.h"
#include "cli/output/reproduce.h"
#include "cli/output/table.h"

#include <math.h>

enum { TEXTS = LOCKSTEP_TEXT_REPORT + 1, TABLES = LOCKSTEP_TABLE_ERRORS + 1 };
enum { FILES = TEXTS + TABLES + EXPORT_FORMATS };

static lockstep_analysis_job job;
static lockstep_options solving;
static buffer loads;
static double rpm;
static int decimal;
static bool strict;
static const char *task_path, *paths[FILES];

#define TEXT_PATH(kind) paths[LOCKSTEP_TEXT_##kind]
#define TABLE_PATH(kind) paths[TEXTS + LOCKSTEP_TABLE_##kind]

/* ---- Options ---- */

/* Reads a list of exactly `count` real numbers, which is part of the option's `value`. */
static void read_numbers(const option *o, const char *value, const char *list, double *numbers,
                         int count) {
    char *copy = format_text("%s", list), *rest = copy, *item;
    int found = 0;
    while ((item = list_next(&rest)) && found < count) {
        lockstep_complex z;
        lockstep_error error;
        const lockstep_status status = lockstep_number_parse(item, &z, &error);
        if (status != LOCKSTEP_BAD_INPUT)
            require(status, &error);
        if (status || z.im != 0 || !isfinite(z.re))
            break;
        numbers[found++] = z.re;
    }
    if (item || found < count)
        refuse("--%s takes %s, with real numbers; not '%s'", o->name, o->value, value);
    release(copy);
}

static void parse_load(const option *o, const char *value) {
    const bool force = strcmp(o->name, "load") == 0;
    const char *colon = strrchr(value, ':');
    double numbers[2] = {0};
    read_numbers(o, value, colon ? colon + 1 : "", numbers, force ? 2 : 1);
    const lockstep_load load = {format_text("%.*s", (int)(colon - value), value),
                                force ? numbers[0] : 0, numbers[1], force ? 0 : numbers[0]};
    buffer_append(&loads, &load, sizeof load);
}

static void parse_range(const option *o, const char *value) {
    double ends[2] = {0};
    read_numbers(o, value, value, ends, 2);
    if (ends[0] == ends[1])
        refuse("--range needs two different inputs, not '%s'", value);
    job.from = ends[0];
    job.to = ends[1];
}

static void parse_speed(const option *o, const char *value) {
    double *speed = strcmp(o->name, "rpm") == 0 ? &rpm : &job.speed;
    read_numbers(o, value, value, speed, 1);
    if (*speed == 0)
        refuse("--%s cannot be 0", o->name);
}

static void parse_quiet(const option *o, const char *value) {
    (void)o, (void)value;
    be_quiet();
}

static const option_group linkage_options = {
    "The linkage",
    (const option[]){
        {"driver", "JOINT", "Drive this joint (default: the file's first driver)",
         .text = &job.driver},
        {"point", "JOINT", "The point whose path is drawn, and compared with the task",
         .text = &job.point},
        {"round", "STEP", "First round the lengths and the ground's pivots to multiples of STEP",
         .number = &job.rounding},
        {"task", "FILE", "Find the errors at the positions of this task", .input = &task_path},
        {"decimal", "auto|point|comma",
         "The task's decimal mark, where the file leaves it in doubt", .choice = &decimal},
        {0}}};

static const option_group motion_options = {
    "Motion and loads",
    (const option[]){
        {"samples", "N", "Rows of the motion (default 360)", .integer = &job.samples, .least = 1,
         .most = 1e5},
        {"range", "FROM,TO",
         "Sample these inputs, in degrees or travel from the first position (default: all that the "
         "driver can reach)",
         .parse = parse_range},
        {"speed", "W", "The driver's steady speed, in radians or lengths a second (default 1)",
         .parse = parse_speed},
        {"rpm", "N", "Or a crank's, in turns a minute", .parse = parse_speed},
        {"load", "JOINT:FX,FY", "A force on a joint. It may be repeated", .parse = parse_load},
        {"torque", "LINK:T",
         "A torque, counter-clockwise, on a link such as B-C. It may be repeated",
         .parse = parse_load},
        {0}}};

static const option_group file_options = {
    "Output",
    (const option[]){
        {"output", "FILE", "Write the findings here and not to standard output", .letter = 'o',
         .output = &TEXT_PATH(DESCRIPTION), .incidental = true},
        {"summary", "FILE.json", "Write the findings for a program to read",
         .output = &TEXT_PATH(SUMMARY), .incidental = true},
        {"motion", "FILE.csv", "Write places, velocities, accelerations and forces at each sample",
         .output = &TABLE_PATH(MOTION), .incidental = true},
        {"assemblies", "FILE.csv", "Write every assembly at the first input",
         .output = &TABLE_PATH(ASSEMBLIES), .incidental = true},
        {"errors", "FILE.csv", "Write the errors at each position of the task",
         .output = &TABLE_PATH(ERRORS), .incidental = true},
        {"report", "FILE.html", "Write a page that animates the linkage, and works offline",
         .output = &TEXT_PATH(REPORT), .incidental = true},
        {"quiet", NULL, "Print only warnings and errors on standard error", .letter = 'q',
         .parse = parse_quiet, .incidental = true},
        {0}}};

static const option_group solving_options = {
    "Solving for the assemblies",
    (const option[]){{"threads", "N", "CPU threads (default: every core)",
                      .integer = &solving.threads, .least = 1, .most = 4096, .incidental = true},
                     {"seed", "N", "Seeds every random choice (default 0)", .count = &solving.seed,
                      .most = 0x1p63 - 1024},
                     {"rounds", "R", "Stop after round R of 5 (default: all); 1 means no retries",
                      .integer = &solving.rounds, .least = 1},
                     {"strict", NULL, "Exit with status 3 if the solve is incomplete",
                      .flag = &strict, .incidental = true},
                     {0}}};

/* ---- The run ---- */

extern const command analyze_command;

static bool carry_on(void *context, const char *stage, uint64_t done, uint64_t total) {
    (void)context, (void)stage, (void)done, (void)total;
    return !interrupted();
}

static lockstep_analysis *analyse(const char *path, buffer *said) {
    if (rpm != 0 && job.speed != 0)
        refuse("give --speed or --rpm, and not both");
    job.speed += rpm * 2 * M_PI / 60;
    job.linkage = (lockstep_input){.path = strcmp(path, "-") == 0 ? "/dev/stdin" : path,
                                   .listener = {said, note_if_new}};
    job.loads = (const lockstep_load *)loads.data;
    job.load_count = (int)(loads.length / sizeof *job.loads);
    lockstep_input task = task_path ? input_open(task_path) : (lockstep_input){0};
    task.decimal = (lockstep_decimal)decimal;
    job.task = task_path ? &task : NULL;
    solving.progress = carry_on;
    lockstep_analysis *analysis;
    lockstep_error error;
    require(lockstep_analyze(&analysis, &job, &solving, &error), &error);
    if (task_path)
        input_close(&task);
    job.task = NULL;
    for (int i = 0; i < job.load_count; i++)
        release((char *)job.loads[i].at);
    release(loads.data);
    return analysis;
}

static void set(void *analysis, const char *name, const char *value) {
    lockstep_error error;
    require(lockstep_analysis_set(analysis, name, value, &error), &error);
}

static void set_exports(lockstep_analysis *analysis) {
    char *line = command_as_typed(&analyze_command);
    set(analysis, "command", line);
    release(line);
    set(analysis, "unit", exports_unit());
    exports_set_sizes(set, analysis);
    memcpy(paths + TEXTS + TABLES, exports.paths, sizeof exports.paths);
}

/* The content of one of the `paths`, to be released. */
static char *make_file(const lockstep_analysis *analysis, int file) {
    lockstep_error error;
    if (file >= TEXTS && file < TEXTS + TABLES) {
        lockstep_table table;
        require(lockstep_analysis_table(analysis, file - TEXTS, &table, &error), &error);
        return table_as_csv(&table);
    }
    char *text;
    require(file < TEXTS ? lockstep_analysis_text(analysis, file, &text, &error)
                         : lockstep_analysis_export(analysis, file - TEXTS - TABLES, &text, &error),
            &error);
    char *copy = format_text("%s", text);
    lockstep_free(text);
    return copy;
}

static int run_analyze(const char *const *arguments) {
    buffer said = {0};
    lockstep_analysis *analysis = analyse(arguments[0], &said);
    set_exports(analysis);
    /* All are made before any is written, so that a refusal leaves the earlier files. */
    char *files[FILES] = {0};
    bool shares_output = false;
    for (int i = 0; i < FILES; i++) {
        files[i] = paths[i] || i == LOCKSTEP_TEXT_DESCRIPTION ? make_file(analysis, i) : NULL;
        shares_output |=
            paths[i] && (strcmp(paths[i], "-") == 0 || strcmp(paths[i], "/dev/stdout") == 0);
    }
    for (int i = FILES - 1; i >= 0; i--) {
        if (files[i] && !paths[i] && shares_output)
            note("%.*s", (int)strlen(files[i]) - 1, files[i]);
        else if (files[i])
            output_whole(paths[i], files[i], strlen(files[i]));
        release(files[i]);
    }
    const lockstep_findings *f = lockstep_analysis_findings(analysis);
    if (!f->moves)
        warning("%s has no motion to analyse", arguments[0]);
    if (exports.paths[LOCKSTEP_FORMAT_DXF] && !exports_unit() && !f->unit)
        note("The DXF is in the linkage's own unit, which it does not name. --unit names it.");
    const bool incomplete = f->assemblies && !f->complete;
    lockstep_analysis_free(analysis);
    release(said.data);
    return strict && incomplete ? STATUS_INCOMPLETE : STATUS_FINISHED;
}

const command analyze_command = {
    "analyze",
    {"LINKAGE"},
    "find one linkage's assemblies, motion, forces and errors",
    "Analyses a linkage that you already have. LINKAGE is a .poly file whose joints are all "
    "placed, "
    "a design that --json exported, or the name of a shipped linkage. It prints the mobility, the "
    "Grashof type, the dead points, the transmission angle, the circuits and every assembly.",
    "  lockstep analyze jansen --motion leg.csv --report leg.html\n"
    "  lockstep analyze toggle-press --load D:0,5000\n"
    "  lockstep analyze design.json --round 0.5 --task task.csv --dxf parts.dxf\n",
    {&linkage_options, &motion_options, &file_options, &export_options, &solving_options},
    run_analyze};
