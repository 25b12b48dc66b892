/* Parsing a command line against a command's tables. Options are never abbreviated, so that a new
 * one cannot break a stored script. */
#include "cli/options.h"

#include "cli/base/memory.h"
#include "cli/output/file.h"
#include "cli/run/fingerprint.h"

#include <ctype.h>
#include <inttypes.h>
#include <limits.h>
#include <math.h>
#include <stdlib.h>

#define EACH_OPTION(o, c)                                                   \
    for (int group = 0; group < MOST_GROUPS && (c)->groups[group]; group++) \
        for (const option *o = (c)->groups[group]->options; o->name; o++)

char **command_line;

char *list_next(char **list) {
    if (!*list)
        return NULL;
    char *item = *list + strspn(*list, " \t"), *end = item;
    for (int depth = 0; *end && (*end != ',' || depth > 0); end++)
        depth += (*end == '(' || *end == '[') - (*end == ')' || *end == ']');
    *list = *end ? end + 1 : NULL;
    while (end > item && isspace((unsigned char)end[-1]))
        end--;
    *end = '\0';
    return item;
}

static bool within_edits(const char *a, const char *b, int edits) {
    while (*a && *a == *b)
        a++, b++;
    if (!*a || !*b)
        return (int)(strlen(a) + strlen(b)) <= edits;
    return edits > 0 && (within_edits(a + 1, b, edits - 1) || within_edits(a, b + 1, edits - 1) ||
                         within_edits(a + 1, b + 1, edits - 1));
}

bool is_near_miss(const char *typed, const char *name) {
    size_t length = strlen(typed);
    return (length >= 3 && strncmp(typed, name, length) == 0) ||
           within_edits(typed, name, length > 3 ? 2 : 1);
}

const option *options_find(const command *c, const char *word) {
    bool is_long = word[1] == '-';
    char name[64];
    snprintf(name, sizeof name, "%.*s", (int)strcspn(word + 1 + is_long, "="), word + 1 + is_long);
    const char *near = NULL;
    EACH_OPTION (o, c) {
        if (is_long && strcmp(name, o->name) == 0)
            return o;
        if (!near && is_near_miss(name, o->name))
            near = o->name;
    }
    EACH_OPTION (o, c)
        if (!is_long && o->letter == word[1])
            return o;
    if (near)
        refuse("%s has no option %s. Did you mean --%s?", c->name, word, near);
    refuse("%s has no option %s. See `lockstep %s --help`", c->name, word, c->name);
}

/* A long double holds every 64-bit count, and lets 1e6 stand for a million. */
static long double read_number(const option *o, const char *value) {
    long double most = o->most ? o->most : o->integer ? INT_MAX : o->count ? UINT64_MAX : INFINITY;
    char *end;
    long double number = strtold(value, &end);
    bool whole = !o->number;
    if (end == value || *end || !isfinite((double)number) || (whole && number != floorl(number)))
        refuse("--%s takes a %snumber, not '%s'", o->name, whole ? "whole " : "", value);
    if (number < o->least)
        refuse("--%s must be at least %g, not %s", o->name, o->least, value);
    if (number > most)
        refuse("--%s must be at most %.20Lg, not %s", o->name, most, value);
    return number;
}

static int read_choice(const option *o, const char *value) {
    const char *choice = o->value;
    for (int index = 0; choice; index++) {
        size_t length = strcspn(choice, "|");
        if (length == strlen(value) && strncmp(choice, value, length) == 0)
            return index;
        choice = choice[length] ? choice + length + 1 : NULL;
    }
    refuse("--%s takes one of %s, not '%s'", o->name, o->value, value);
}

static void set_option(const option *o, const char *value) {
    if (o->flag) {
        *o->flag = true;
    } else if (o->list) {
        char *joined = format_text("%s%s%s", *o->list ? *o->list : "", *o->list ? "," : "", value);
        release(*o->list);
        *o->list = joined;
    } else if (o->choice) {
        *o->choice = read_choice(o, value);
    } else if (o->integer) {
        *o->integer = (int)read_number(o, value);
    } else if (o->count) {
        *o->count = (uint64_t)read_number(o, value);
    } else if (o->number) {
        read_number(o, value);
        *o->number = strtod(value, NULL); /* rounded once */
    } else if (o->parse) {
        o->parse(o, value);
    } else {
        *(o->text ? o->text : o->input ? o->input : o->output) = value;
    }
    if (!o->incidental)
        fingerprint_typed(o->name, value, o->parse != NULL);
}

/* Appends NAME=VALUE and a zero byte. A value has one spelling here, however it was typed. */
static void append_setting(buffer *to, const option *o) {
    const char *text = o->text ? *o->text : o->list ? *o->list : NULL;
    buffer_print(to, "%s=%s", o->name, text ? text : o->flag && *o->flag ? "yes" : "");
    if (o->choice && *o->choice >= 0) {
        const char *word = o->value;
        for (int i = 0; i < *o->choice; i++)
            word += strcspn(word, "|") + 1;
        buffer_print(to, "%.*s", (int)strcspn(word, "|"), word);
    } else if (o->integer) {
        buffer_print(to, "%d", *o->integer);
    } else if (o->count) {
        buffer_print(to, "%" PRIu64, *o->count);
    } else if (o->number) {
        buffer_print(to, "%.17g", *o->number);
    }
    buffer_append(to, "", 1);
}

/* The settings of the options that can change the output. */
static buffer list_settings(const command *c) {
    buffer settings = {0};
    buffer_append(&settings, "", 0);
    EACH_OPTION (o, c)
        if (!o->incidental)
            append_setting(&settings, o);
    return settings;
}

/* Defaults are left out, so that a new option does not change the fingerprint of an old job. */
static void fingerprint_settings(const command *c, const buffer *defaults) {
    buffer settings = list_settings(c), changed = {0};
    for (size_t at = 0, default_at = 0; at < settings.length;) {
        const char *setting = settings.data + at, *unset = defaults->data + default_at;
        if (strcmp(setting, unset) != 0)
            buffer_append(&changed, &setting, sizeof setting);
        at += strlen(setting) + 1;
        default_at += strlen(unset) + 1;
    }
    fingerprint_command(c->name, (const char **)changed.data, changed.length / sizeof(char *));
    release(settings.data);
    release(changed.data);
}

static void check_output(const command *c, const option *out, const char *const *arguments) {
    const char *path = *out->output;
    output_check(path);
    for (int i = 0; i < MOST_ARGUMENTS; i++)
        if (arguments[i] && output_would_replace(path, arguments[i]))
            refuse("--%s would replace %s, which is an input", out->name, path);
    EACH_OPTION (o, c) {
        if (o->input && *o->input && output_would_replace(path, *o->input))
            refuse("--%s would replace %s, which is an input", out->name, path);
        if (o != out && o->output && *o->output && output_is_shared(path, *o->output))
            refuse("--%s and --%s both name %s", out->name, o->name, path);
    }
}

/* Returns the number of further words that the option took. */
static int take_option(const command *c, char **words) {
    const char *word = words[0], *equals = strchr(word, '=');
    const option *o = options_find(c, word);
    const char *attached = word[1] == '-' ? (equals ? equals + 1 : NULL)
                           : word[2]      ? word + 2
                                          : NULL;
    if (!o->value && attached)
        refuse("--%s takes no value", o->name);
    const char *value = attached || !o->value ? attached : words[1];
    if (o->value && (!value || !*value || (!attached && strncmp(value, "--", 2) == 0)))
        refuse("--%s needs a value: --%s %s", o->name, o->name, o->value);
    set_option(o, value ? value : "");
    return o->value && !attached;
}

void options_parse(const command *c, char **words, const char *arguments[MOST_ARGUMENTS]) {
    buffer defaults = list_settings(c);
    int count = 0;
    for (bool options_ended = false; *words; words++) {
        const char *word = *words;
        if (!options_ended && strcmp(word, "--") == 0)
            options_ended = true;
        else if (!options_ended && word[0] == '-' && word[1])
            words += take_option(c, words);
        else if (count < MOST_ARGUMENTS && c->arguments[count])
            arguments[count++] = word;
        else
            refuse("'%s' is one argument too many. See `lockstep %s --help`", word, c->name);
    }
    if (count < MOST_ARGUMENTS && c->arguments[count] && c->arguments[count][0] != '[')
        refuse("%s needs %s. See `lockstep %s --help`", c->name, c->arguments[count], c->name);
    fingerprint_settings(c, &defaults);
    release(defaults.data);
    EACH_OPTION (o, c)
        if (o->output && *o->output)
            check_output(c, o, arguments);
}
