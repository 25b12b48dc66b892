/* The command that a report shows. */
#ifndef CLI_OUTPUT_REPRODUCE_H
#define CLI_OUTPUT_REPRODUCE_H

#include "cli/output/summary.h"

/* The command line without the options that cannot change the designs, and with the device and
 * the seed. Release it. */
char *command_to_reproduce(const run_summary *summary);

#endif
