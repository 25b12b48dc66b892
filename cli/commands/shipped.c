/* lockstep list and example: what comes with the program. */
#include "cli/options.h"
#include "cli/output/file.h"

static bool devices_only;
static const char *output_path;

static const option_group list_options = {
    "Listing",
    (const option[]){{"devices", NULL, "Only the devices and compilers", .flag = &devices_only},
                     {0}}};

static const option_group example_options = {
    "Output", (const option[]){{"output", "FILE", "Write here and not to standard output",
                                .letter = 'o', .output = &output_path},
                               {0}}};

/* A problem is described by the first sentence of the comment that it opens with. */
static void append_description(buffer *page, const char *text) {
    for (const char *line = text; *line == '#';) {
        line += strspn(line, "# ");
        size_t length = strcspn(line, "\n");
        const char *stop = memmem(line, length, ". ", 2);
        buffer_print(page, " %.*s", (int)(stop ? (size_t)(stop + 1 - line) : length), line);
        if (stop || !length || line[length - 1] == '.' || !line[length])
            break;
        line += length + 1;
    }
}

/* An example is for the problem of its own name, and for each one whose text names it. */
static void append_owners(buffer *page, const char *example) {
    const char *name, *separator = " for ";
    for (int i = 0; (name = lockstep_shipped_name(i)); i++) {
        if (!has_suffix(name, ".poly"))
            continue;
        size_t stem = strlen(name) - strlen(".poly");
        if (strncmp(name, example, stem + 1) == 0 ||
            strstr(lockstep_shipped_text(name, NULL), example)) {
            buffer_print(page, "%s%.*s", separator, (int)stem, name);
            separator = ", ";
        }
    }
}

/* A problem declares a task or its unknowns, and a placed linkage has neither. */
static bool is_placed_linkage(const char *text) {
    return !strstr(text, "\ntask ") && !strstr(text, "variables ");
}

static void append_systems(buffer *page, bool placed) {
    const char *name;
    for (int i = 0; (name = lockstep_shipped_name(i)); i++) {
        const char *text = lockstep_shipped_text(name, NULL);
        if (!has_suffix(name, ".poly") || is_placed_linkage(text) != placed)
            continue;
        buffer_print(page, "  %-23.*s", (int)(strlen(name) - strlen(".poly")), name);
        append_description(page, text);
        buffer_print(page, "\n");
    }
}

static void append_shipped(buffer *page) {
    const char *name;
    buffer_print(page, "Problems:\n");
    append_systems(page, false);
    buffer_print(page, "\nLinkages, for `lockstep analyze`:\n");
    append_systems(page, true);
    buffer_print(page, "\nExample tasks and parameters (`lockstep example NAME` prints one):\n");
    for (int i = 0; (name = lockstep_shipped_name(i)); i++)
        if (has_suffix(name, ".csv")) {
            buffer_print(page, "  %-31s", name);
            append_owners(page, name);
            buffer_print(page, "\n");
        }
}

static int run_list(const char *const *arguments) {
    (void)arguments;
    buffer page = {0};
    if (!devices_only) {
        append_shipped(&page);
        buffer_print(&page, "\nDevices:\n");
    }
    char *devices = NULL;
    lockstep_error error;
    require(lockstep_describe_devices(&devices, &error), &error);
    for (char *rest = devices, *line; (line = strsep(&rest, "\n")) && (*line || rest);)
        buffer_print(&page, "%s%s\n", devices_only ? "" : "  ", line);
    output_whole(NULL, page.data, page.length);
    lockstep_free(devices);
    release(page.data);
    return STATUS_FINISHED;
}

static int run_example(const char *const *arguments) {
    if (!arguments[0]) {
        buffer page = {0};
        append_shipped(&page);
        output_whole(output_path, page.data, page.length);
        release(page.data);
        return STATUS_FINISHED;
    }
    static const char *const suffixes[] = {"", ".poly", ".csv"};
    for (size_t i = 0, length; i < LENGTH(suffixes); i++) {
        char *name = format_text("%s%s", arguments[0], suffixes[i]);
        const char *text = lockstep_shipped_text(name, &length);
        release(name);
        if (text) {
            output_whole(output_path, text, length);
            return STATUS_FINISHED;
        }
    }
    refuse("there is no shipped file '%s'. `lockstep example` lists them", arguments[0]);
}

const command list_command = {"list",
                              {NULL},
                              "list the shipped problems and the devices found",
                              "Lists the problems and example files that come with Lockstep, and "
                              "the devices and compilers that it can use here.",
                              NULL,
                              {&list_options},
                              run_list};

const command example_command = {
    "example",
    {"[NAME]"},
    "write out a shipped problem or example task",
    "Writes a shipped file, to read or to start your own from. Without NAME, it lists them.",
    "  lockstep example textbook.csv -o task.csv\n"
    "  lockstep example fourbar -o mine.poly\n",
    {&example_options},
    run_example};
