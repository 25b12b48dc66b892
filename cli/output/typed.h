/* The command line, for a report to show. */
#ifndef CLI_OUTPUT_TYPED_H
#define CLI_OUTPUT_TYPED_H

#include "cli/options.h"

/* Quoted for a POSIX shell, and without the options that cannot change the output. Release it. */
char *command_as_typed(const command *c);

#endif
