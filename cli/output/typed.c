#include "cli/output/typed.h"

#include "cli/base/memory.h"

static void append_quoted(buffer *to, const char *word) {
    static const char plain[] =
        "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+=.,/:@%";
    const bool quoted = !*word || word[strspn(word, plain)];
    buffer_append(to, " '", 1 + quoted);
    for (; *word; word++)
        buffer_append(to, *word == '\'' ? "'\\''" : word, *word == '\'' ? 4 : 1);
    buffer_append(to, "'", quoted);
}

char *command_as_typed(const command *c) {
    buffer line = {0};
    buffer_print(&line, "lockstep %s", c->name);
    bool options_ended = false;
    for (char **word = command_line + 2; *word; word++) {
        options_ended |= strcmp(*word, "--") == 0;
        const bool is_option = !options_ended && (*word)[0] == '-' && (*word)[1];
        const option *o = is_option ? options_find(c, *word) : NULL;
        const int more = o && o->value && ((*word)[1] == '-' ? !strchr(*word, '=') : !(*word)[2]);
        for (int i = 0; i <= more && !(o && o->incidental); i++)
            append_quoted(&line, word[i]);
        word += more;
    }
    return line.data;
}
