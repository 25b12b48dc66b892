/* Where a run of synthesis lost its candidates, for people and for --summary. */
#ifndef CLI_OUTPUT_LOSSES_H
#define CLI_OUTPUT_LOSSES_H

#include "cli/base/memory.h"
#include "cli/input/tasks.h"

#include <jansson.h>

typedef struct loss_account {
    const lockstep_system *system;
    const lockstep_synthesis *job;
    buffer misses; /* of lockstep_miss, whose tasks are their numbers in the output less 1 */
} loss_account;

/* Takes the nearest misses of the last delivery. */
void losses_keep(loss_account *account, const lockstep_designs *designs,
                 const lockstep_tasks *tasks);

void losses_describe(buffer *to, const loss_account *account, const lockstep_counts *counts);

/* Adds "losses" and "nearest_misses". */
void losses_add(json_t *summary, const loss_account *account, const lockstep_counts *counts);

#endif
