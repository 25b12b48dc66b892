/* Leaving out threads, chunks and the names of outputs keeps a report the same to the byte whatever
 * they are. */
#include "cli/output/reproduce.h"

#include "cli/base/memory.h"
#include "cli/options.h"

#include <inttypes.h>

extern const command synth_command;

static bool changes_designs(const option *o) {
    return !o->incidental && strcmp(o->name, "device") != 0 && strcmp(o->name, "seed") != 0;
}

/* After a space, and quoted for a POSIX shell if it needs that. */
static void append_word(buffer *to, const char *word) {
    static const char plain[] =
        "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+=.,/:@%";
    if (*word && !word[strspn(word, plain)]) {
        buffer_print(to, " %s", word);
        return;
    }
    buffer_print(to, " '");
    for (; *word; word++)
        buffer_append(to, *word == '\'' ? "'\\''" : word, *word == '\'' ? 4 : 1);
    buffer_print(to, "'");
}

static bool is_essential(const option *o) {
    return !o->incidental;
}

/* The arguments, and then the options that are kept. */
static buffer typed_line(const command *c, bool (*keeps)(const option *o)) {
    buffer line = {0}, options = {0};
    buffer_print(&line, "lockstep %s", c->name);
    buffer_append(&options, "", 0);
    bool options_ended = false;
    for (char **word = command_line + 2; *word; word++) {
        if (!options_ended && strcmp(*word, "--") == 0) {
            options_ended = true;
        } else if (options_ended || (*word)[0] != '-' || !(*word)[1]) {
            char *path = format_text("%s%s", (*word)[0] == '-' && (*word)[1] ? "./" : "", *word);
            append_word(&line, path);
            release(path);
        } else {
            const option *o = options_find(c, *word);
            const bool attached = (*word)[1] == '-' ? strchr(*word, '=') != NULL : (*word)[2] != 0;
            const int more = o->value && !attached;
            for (int i = 0; i <= more && keeps(o); i++)
                append_word(&options, word[i]);
            word += more;
        }
    }
    buffer_print(&line, "%s", options.data);
    release(options.data);
    return line;
}

char *command_as_typed(const command *c) {
    return typed_line(c, is_essential).data;
}

char *command_to_reproduce(const run_summary *summary) {
    buffer line = typed_line(&synth_command, changes_designs);
    buffer_print(&line, " --device %s --seed %" PRIu64,
                 summary->work.device == LOCKSTEP_DEVICE_GPU ? "gpu" : "cpu", summary->seed);
    return line.data;
}
