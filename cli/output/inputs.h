/* The instances and tasks of a run, written so that they can be read in again. */
#ifndef CLI_OUTPUT_INPUTS_H
#define CLI_OUTPUT_INPUTS_H

#include "cli/commands/session.h"
#include "cli/input/sweep.h"
#include "cli/input/tasks.h"

void parameters_save(const instance_sweep *s, const char *path);
void tasks_save(const session *s, const lockstep_tasks *tasks, const lockstep_synthesis *job,
                uint64_t count, const char *path);

#endif
