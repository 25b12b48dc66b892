/* The command that a report shows. */
#ifndef CLI_OUTPUT_REPRODUCE_H
#define CLI_OUTPUT_REPRODUCE_H

#include "cli/options.h"
#include "cli/output/summary.h"

/* The command line without the options that cannot change the designs, and with the device and
 * the seed. Release it. */
char *command_to_reproduce(const run_summary *summary);

/* Any command, less the options that cannot change its result. Release it likewise. */
char *command_as_typed(const command *c);

#endif
