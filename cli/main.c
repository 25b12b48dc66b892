/* The lockstep program: finds the command and runs it. */
#include "cli/base/memory.h"
#include "cli/options.h"
#include "cli/output/file.h"

#include <fcntl.h>
#include <gmp.h>
#include <stdlib.h>
#include <unistd.h>

extern const command analyze_command, check_command, compile_command, convert_command,
    design_command, example_command, list_command, solve_command, start_command, synth_command,
    topologies_command;

static const command *const commands[] = {
    &solve_command, &synth_command,   &design_command,     &analyze_command,
    &check_command, &start_command,   &compile_command,    &convert_command,
    &list_command,  &example_command, &topologies_command,
};

static char *overview(void) {
    buffer page = {0};
    buffer_print(&page, "Usage: lockstep COMMAND [ARGUMENT...] [OPTION...]\n\n"
                        "Lockstep compiles a family of polynomial systems, then solves its "
                        "instances on a GPU or CPU.\n\nCommands:\n");
    for (size_t i = 0; i < LENGTH(commands); i++)
        buffer_print(&page, "  %-10s %s\n", commands[i]->name, commands[i]->summary);
    buffer_print(
        &page, "\nA SYSTEM is a .poly, Bertini or PHCpack file, or the name of a shipped problem.\n"
               "`lockstep COMMAND --help` describes a command, and `lockstep --version` gives the "
               "release.\n\nTo begin:\n"
               "  lockstep example textbook.csv -o task.csv\n"
               "  lockstep synth fourbar task.csv\n\n"
               "Exit status: 0 finished, 1 the run failed, 2 bad usage or input, 3 incomplete "
               "under --strict.\n");
    return page.data;
}

static const command *find_command(const char *name) {
    for (size_t i = 0; i < LENGTH(commands); i++)
        if (strcmp(name, commands[i]->name) == 0)
            return commands[i];
    for (size_t i = 0; i < LENGTH(commands); i++)
        if (is_near_miss(name, commands[i]->name))
            refuse("there is no command '%s'. Did you mean %s?", name, commands[i]->name);
    refuse("there is no command '%s'. See `lockstep --help`", name);
}

static bool is_help(const char *word) {
    return strcmp(word, "--help") == 0 || strcmp(word, "-h") == 0;
}

static int print_and_release(char *text) {
    output_whole(NULL, text, strlen(text));
    release(text);
    return STATUS_FINISHED;
}

/* Otherwise the next file opened would take a closed stream's place, and get its messages. */
static void occupy_closed_streams(void) {
    for (int descriptor = 0; descriptor <= STDERR_FILENO; descriptor++)
        if (fcntl(descriptor, F_GETFD) < 0 && open("/dev/null", O_RDONLY) < 0)
            fail("a standard stream is closed");
}

/* GMP cannot report a failed allocation, and by itself would abort. */
static void *gmp_allocate(size_t bytes) {
    return reallocate(NULL, bytes);
}

static void *gmp_reallocate(void *block, size_t old_bytes, size_t bytes) {
    (void)old_bytes;
    return reallocate(block, bytes);
}

int main(int count, char **words) {
    mp_set_memory_functions(gmp_allocate, gmp_reallocate, NULL);
    command_line = words;
    occupy_closed_streams();
    watch_signals();
    if (count < 2) {
        char *text = overview();
        fputs(text, stderr);
        release(text);
        return STATUS_BAD_INPUT;
    }
    if (strcmp(words[1], "--version") == 0)
        return print_and_release(format_text("lockstep %s\n", lockstep_version()));
    bool wants_help = is_help(words[1]) || strcmp(words[1], "help") == 0;
    if (wants_help && count == 2)
        return print_and_release(overview());

    const command *c = find_command(words[1 + wants_help]);
    for (int i = 2; i < count && strcmp(words[i], "--") != 0; i++)
        wants_help |= is_help(words[i]);
    if (wants_help) {
        help_print(c);
        return STATUS_FINISHED;
    }
    const char *arguments[MOST_ARGUMENTS] = {0};
    options_parse(c, words + 2, arguments);
    return c->run(arguments);
}
