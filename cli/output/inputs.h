/* The instances and tasks of a run, written so that they can be read in again. */
#ifndef CLI_OUTPUT_INPUTS_H
#define CLI_OUTPUT_INPUTS_H

#include "cli/input/parameters.h"
#include "cli/input/tasks.h"

void parameters_save(const sweep *s, const char *path);
void tasks_save(const task_file *tasks, lockstep_solver *solver, const lockstep_synthesis *job,
                uint64_t count, const char *path);

#endif
