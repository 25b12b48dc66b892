/* A command's --help, laid out from its tables. */
#include "cli/base/memory.h"
#include "cli/options.h"
#include "cli/output/file.h"

enum { WIDTH = 92, HELP_COLUMN = 28 };

/* Adds words from column `indent` on, which is where the line has reached. */
static void wrap(buffer *page, const char *text, int indent) {
    for (int column = indent; *text; text += strspn(text, " ")) {
        int length = (int)strcspn(text, " ");
        if (column > indent && column + 1 + length > WIDTH) {
            buffer_print(page, "\n%*s", indent, "");
            column = indent;
        }
        buffer_print(page, "%s%.*s", column > indent ? " " : "", length, text);
        column += length + (column > indent);
        text += length;
    }
    buffer_print(page, "\n");
}

static void describe_option(buffer *page, const option *o) {
    size_t start = page->length;
    buffer_print(page, "  ");
    if (o->letter)
        buffer_print(page, "-%c, ", o->letter);
    buffer_print(page, "--%s%s%s", o->name, o->value ? " " : "", o->value ? o->value : "");
    int used = (int)(page->length - start);
    if (used + 2 > HELP_COLUMN)
        buffer_print(page, "\n%*s", HELP_COLUMN, "");
    else
        buffer_print(page, "%*s", HELP_COLUMN - used, "");
    wrap(page, o->help, HELP_COLUMN);
}

void help_print(const command *c) {
    buffer page = {0};
    buffer_print(&page, "Usage: lockstep %s", c->name);
    for (int i = 0; i < MOST_ARGUMENTS && c->arguments[i]; i++)
        buffer_print(&page, " %s", c->arguments[i]);
    buffer_print(&page, " [OPTION...]\n\n");
    wrap(&page, c->description, 0);
    for (int i = 0; i < MOST_GROUPS && c->groups[i]; i++) {
        buffer_print(&page, "\n%s:\n", c->groups[i]->title);
        for (const option *o = c->groups[i]->options; o->name; o++)
            describe_option(&page, o);
    }
    if (c->examples)
        buffer_print(&page, "\nExamples:\n%s", c->examples);
    output_whole(NULL, page.data, page.length);
    release(page.data);
}
