/* Commands and their options, as tables from which parsing and --help both follow.
 *
 * To add a command, define a `command` and list it in main.c. To add options, define an
 * `option_group` over variables of your own file, and list it in the commands that take it. */
#ifndef CLI_OPTIONS_H
#define CLI_OPTIONS_H

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

typedef struct option {
    const char *name;  /* without the dashes */
    const char *value; /* its value's name in --help; NULL for a flag */
    const char *help;
    char letter;
    bool incidental; /* cannot change the output, so a resumed run may differ in it */

    /* Where the value goes: set one. */
    bool *flag;
    const char **text;
    const char **input;  /* a file that is read; its name is incidental */
    const char **output; /* a file that is written, checked before the work; likewise */
    char **list;         /* repeats are joined with commas */
    int *choice;         /* an index into `value`, written as "a|b|c" */
    int *integer;
    uint64_t *count;
    double *number;
    void (*parse)(const struct option *o, const char *value); /* called for each use */

    double least, most; /* for the three numeric kinds; `most` 0 means the type's own limit */
} option;

typedef struct option_group {
    const char *title;
    const option *options; /* ends with a NULL name */
} option_group;

enum { MOST_GROUPS = 14, MOST_ARGUMENTS = 2 };

typedef struct command {
    const char *name;
    const char *arguments[MOST_ARGUMENTS]; /* their names; one in [brackets] may be left out */
    const char *summary;                   /* one line */
    const char *description;
    const char *examples;
    const option_group *groups[MOST_GROUPS];
    int (*run)(const char *const *arguments); /* returns the exit status */
} command;

/* Fills in the options' variables and `arguments` from the words after the command's name. */
void options_parse(const command *c, char **words, const char *arguments[MOST_ARGUMENTS]);

/* The option that a word such as --top=5 or -o names. Refuses an unknown one. */
const option *options_find(const command *c, const char *word);

/* The whole command line, ending with NULL. */
extern char **command_line;

void help_print(const command *c);

/* Cuts the next item from a list, at a comma outside any brackets, and trims its spaces. Returns
 * NULL at the end. */
char *list_next(char **list);

/* Whether `typed` could be a slip for `name`. */
bool is_near_miss(const char *typed, const char *name);

#endif
