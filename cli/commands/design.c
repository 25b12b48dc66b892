/* lockstep design: from a task to the mechanisms that do it best. */
#include "cli/commands/session.h"
#include "cli/output/exports.h"
#include "cli/output/file.h"
#include "cli/output/report.h"
#include "cli/output/reproduce.h"
#include "cli/output/table.h"
#include "cli/run/batches.h"
#include "cli/run/fingerprint.h"
#include "cli/run/ranks.h"

#include <math.h>
#include <stdlib.h>

/* The files about the designs: the exports, and then these. */
enum { FILE_REPORT = EXPORT_FORMATS, FILE_LINKAGE, DESIGN_FILES };

/* The library knows each setting's range and its default. */
typedef struct search_setting {
    const char *name, *text;
    double value; /* NaN for one that the library reads as text */
} search_setting;

static buffer settings;
static int chosen = 1;
static const char *list_path, *summary_path, *constraints_path, *paths[DESIGN_FILES];

static void parse_number(const option *o, const char *value) {
    char *end = NULL;
    const search_setting setting = {o->name, .value = o->value ? strtod(value, &end) : 1};
    if (end && (*end || isnan(setting.value)))
        refuse("--%s takes a number, not '%s'", o->name, value);
    buffer_append(&settings, &setting, sizeof setting);
}

static void parse_text(const option *o, const char *value) {
    const search_setting setting = {o->name, o->value ? value : NULL, NAN};
    buffer_append(&settings, &setting, sizeof setting);
}

static const option_group task_options = {
    "The task",
    (const option[]){
        {"closed", NULL, "The positions make a loop, which one whole turn of the driver goes round",
         .parse = parse_number},
        {"formula", "F", "In place of TASK, the function of x to generate, such as 'log10(x)'",
         .parse = parse_text},
        {"range", "FROM,TO", "The range of x in the formula", .parse = parse_text},
        {"swings", "IN,OUT",
         "The degrees that the input and the output turn over it (default: x and F are degrees)",
         .parse = parse_text},
        {"positions", "N", "Sample a drawing or a formula at so many (default 60 and 41)",
         .parse = parse_number},
        {0}}};

static const option_group search_options = {
    "The search",
    (const option[]){
        {"links", "N", "The most links: 4, 6 or 8 (default 6)", .parse = parse_number},
        {"sliders", "N", "The most prismatic joints, up to 2 (default 1)", .parse = parse_number},
        {"topology", "NAME",
         "Search only this: a name from `lockstep topologies`, a family such as 'Watt I', or a "
         "file "
         "with a linkage block. It may be repeated",
         .parse = parse_text},
        {"effort", "F", "Do F times the work (default 1)", .parse = parse_number},
        {"seeding", "NAME,...",
         "What is used besides random seeds: roots, cognates, growth, variation, focus (default: "
         "all but roots)",
         .parse = parse_text},
        {0}}};

static const option_group limit_options = {
    "Constraints, which mean what they do for synth",
    (const option[]){
        {"min-transmission", "DEG", "The least transmission angle over the sweep (default 30)",
         .parse = parse_number},
        {"max-link-ratio", "R", "The longest link over the shortest (default 10; inf for any)",
         .parse = parse_number},
        {"within", "R",
         "Every joint stays within R sizes of the task from its centre (default 5; inf for any)",
         .parse = parse_number},
        {"max-detour", "R",
         "Between two positions the point keeps within R steps of their chord (default 0.5 for a "
         "path; inf for any)",
         .parse = parse_number},
        {"ground-in", "REGION",
         "Ground pivots lie in 'box X0,Y0,X1,Y1', 'circle X,Y,R' or 'polygon X,Y,X,Y,X,Y...'",
         .parse = parse_text},
        {"ground-out", "REGION", "Ground pivots stay out of this", .parse = parse_text},
        {"moving-in", "REGION", "Moving pivots lie in this at the first position",
         .parse = parse_text},
        {"moving-out", "REGION", "Moving pivots stay out of it there", .parse = parse_text},
        {"joint-in", "JOINT:REGION", "One joint lies in this there", .parse = parse_text},
        {"joint-out", "JOINT:REGION", "One joint stays out of this there", .parse = parse_text},
        {"envelope", "REGION", "Every moving link stays in this all through the sweep",
         .parse = parse_text},
        {"avoid", "REGION", "They stay out of this all through the sweep", .parse = parse_text},
        {"outline", "REGION", "A part that moves with the task, and that those two test too",
         .parse = parse_text},
        {"min-link", "LENGTH", "No link is shorter, the ground included", .parse = parse_text},
        {"max-link", "LENGTH", "No link is longer", .parse = parse_text},
        {"full-turn", NULL, "The driver turns fully, and the limits hold over a whole turn",
         .parse = parse_text},
        {"driver", "JOINT", "O for a crank, or S for a slider, whose input is then a travel",
         .parse = parse_text},
        {"constraints", "FILE", "Read more of these from a file, one a line, without the dashes",
         .input = &constraints_path},
        {0}}};

static const option_group list_options = {
    "Output",
    (const option[]){
        {"top", "N", "List so many designs (default 20)", .parse = parse_number},
        {"output", "FILE", "Write the list here and not to standard output", .letter = 'o',
         .output = &list_path, .incidental = true},
        {"design", "N", "The row to export, and to open the report at (default 1)",
         .integer = &chosen, .least = 1, .incidental = true},
        {"report", "FILE.html", "Write a page that animates the designs, and works offline",
         .output = &paths[FILE_REPORT], .incidental = true},
        {"linkage", "FILE.poly", "Write the design as a linkage for `lockstep analyze`",
         .output = &paths[FILE_LINKAGE], .incidental = true},
        {"summary", "FILE.json", "Write the counts and the times", .output = &summary_path,
         .incidental = true},
        {0}}};

extern const command design_command;

static void set_text(void *search, const char *name, const char *value) {
    lockstep_error error;
    require(lockstep_search_set_text(search, name, value, &error), &error);
}

/* A size that was not given is 0. A link's width also changes the list, where regions are swept. */
static void set_size(void *search, const char *name, const char *value) {
    if (strtod(value, NULL) != 0)
        set_text(search, name, value);
    if (strcmp(name, "link-width") == 0)
        fingerprint_number(name, exports.link_width);
}

static lockstep_search *open_search(const char *path) {
    lockstep_search *search;
    lockstep_error error;
    lockstep_input input = path ? session_table(path) : (lockstep_input){0};
    require(lockstep_search_create(&search, path ? &input : NULL, NULL, 0, &error), &error);
    if (path)
        input_close(&input);
    if (constraints_path) {
        input = session_table(constraints_path);
        require(lockstep_search_read_constraints(search, &input, &error), &error);
        input_close(&input);
    }
    /* The limits of the command line come last, so that they replace those of the file. */
    const search_setting *given = (const search_setting *)settings.data;
    for (size_t i = 0; i < settings.length / sizeof *given; i++)
        if (isnan(given[i].value))
            set_text(search, given[i].name, given[i].text);
        else
            require(lockstep_search_set(search, given[i].name, given[i].value, &error), &error);
    release(settings.data);
    char *line = command_as_typed(&design_command);
    set_text(search, "command", line);
    release(line);
    set_text(search, "unit", exports_unit());
    exports_set_sizes(set_size, search);
    return search;
}

/* The name of a file may hold anything, and is then quoted. */
static void print_cell(buffer *to, const char *text) {
    const bool quoted = text[strcspn(text, ",\"\r\n")] != '\0';
    buffer_append(to, "\"", quoted);
    for (; *text; text++)
        buffer_append(to, *text == '"' ? "\"\"" : text, 1 + (*text == '"'));
    buffer_print(to, "%s,", quoted ? "\"" : "");
}

/* Puts each design's topology and family before its numbers. */
static void write_list(const lockstep_search *search, const lockstep_table *table) {
    buffer list = {0};
    char *numbers = table_as_csv(table), *rest = numbers;
    buffer_print(&list, "topology,family,%s\n", strsep(&rest, "\n"));
    for (size_t row = 0; row < table->rows; row++) {
        const lockstep_topology *t = lockstep_search_topology(search, row);
        print_cell(&list, t->name);
        buffer_print(&list, "%s,%s\n", t->family, strsep(&rest, "\n"));
    }
    run_write_output(list.data, list.length);
    release(numbers);
    release(list.data);
}

/* Returns false, with a warning, if the list lacks the design that a file was to hold. */
static bool write_files(const lockstep_search *search) {
    const size_t row = (size_t)chosen - 1;
    buffer said = {0};
    bool written = true;
    memcpy(paths, exports.paths, sizeof exports.paths);
    for (int i = 0; i < DESIGN_FILES; i++) {
        if (!paths[i])
            continue;
        char *text;
        lockstep_error error;
        const lockstep_status status =
            i == FILE_LINKAGE ? lockstep_search_linkage(search, row, &text, &error)
            : i == FILE_REPORT
                ? lockstep_search_text(search, LOCKSTEP_TEXT_REPORT, row, &text, &error)
                : lockstep_search_export(search, row, i, &(lockstep_listener){&said, note_if_new},
                                         &text, &error);
        if (status && !lockstep_search_topology(search, row)) {
            warning("the list has no design %d, so %s is not written", chosen, paths[i]);
            written = false;
            continue;
        }
        require(status, &error);
        output_whole(paths[i], text, strlen(text));
        lockstep_free(text);
    }
    release(said.data);
    return written;
}

static void tell(const lockstep_search *search, lockstep_text_kind kind) {
    char *text;
    lockstep_error error;
    require(lockstep_search_text(search, kind, 0, &text, &error), &error);
    if (kind == LOCKSTEP_TEXT_SUMMARY)
        output_whole(summary_path, text, strlen(text));
    else
        note("%.*s", (int)strlen(text) - 1, text);
    lockstep_free(text);
}

/* Every rank takes part in exploring, and each then finishes the same designs by itself. */
static int run_design(const char *const *arguments) {
    run_begin(list_path);
    lockstep_search *search = open_search(arguments[0]);
    lockstep_options options = *session_options();
    options.divide = run_is_divided() ? batches_divide : NULL;
    options.note = ranks.rank ? NULL : options.note;
    run_open(NULL);
    lockstep_table table;
    lockstep_error error;
    require(lockstep_search_run(search, &options, &table, &error), &error);
    bool written = true;
    if (run_gather(&(run_summary){0})) {
        write_list(search, &table);
        written = write_files(search);
        if (summary_path)
            tell(search, LOCKSTEP_TEXT_SUMMARY);
        run_publish(table.rows);
        tell(search, LOCKSTEP_TEXT_DESCRIPTION);
    }
    lockstep_search_free(search);
    return written ? STATUS_FINISHED : STATUS_FAILED;
}

const command design_command = {
    "design",
    {"[TASK]"},
    "find the mechanisms, of any topology, that do a task best",
    "Fits linkages of every topology to a task of any number of positions, and lists the best that "
    "keep to the limits. TASK is an SVG or a DXF with one curve, or a table with the columns x,y "
    "for "
    "a path, input,x,y for a timed path, angle,x,y for poses, or input,output for a function. A "
    "table may also have the columns weight and exact, and zones as for synth.",
    "  lockstep design foot.csv --closed --report leg.html\n"
    "  lockstep design door.csv --ground-in 'box 18,-70,50,-3' --sliders 0 --dxf hinge.dxf\n"
    "  lockstep design --formula 'log10(x)' --range 1,2 --swings 60,60 --links 4\n",
    {&task_options, &search_options, &limit_options, &list_options, &export_options, &table_options,
     &device_options, &switch_options, &long_run_options},
    run_design};
