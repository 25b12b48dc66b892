/* What it takes to read the checkpoints of release 0.1.0, which have format 2. */
#ifndef CLI_RUN_FORMAT2_H
#define CLI_RUN_FORMAT2_H

#include "cli/base/memory.h"

/* The checksum of its state file and of its records. */
uint64_t format2_checksum(const void *bytes, size_t length);

/* These follow the calls of fingerprint.h, and work out 0.1.0's fingerprint of the job. */
void format2_add_option(const char *name, const char *value);
void format2_add_command(const char *name);
void format2_add_input(const void *bytes, size_t length);
void format2_end_input(void);
void format2_add_system(const lockstep_system *system, const char *poly);
uint64_t format2_fingerprint(void);

#endif
