/* The NAME=VALUE items of --set, --grid and --given. `flag` is the option's name, for messages. */
#ifndef CLI_INPUT_ASSIGNMENTS_H
#define CLI_INPUT_ASSIGNMENTS_H

#include <lockstep.h>

/* Cuts an item at its sign, and returns the name's index in a list of the system. */
int assignment_split(const char *flag, char *item, const lockstep_system *system,
                     lockstep_names list, char **value);
lockstep_complex assignment_value(const char *flag, const char *name, const char *text);

/* The names of a list for a message: those that `chosen` marks, or all if it is NULL. */
char *join_names(const lockstep_system *system, lockstep_names list, const bool *chosen);

#endif
