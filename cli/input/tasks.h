/* The task file of `lockstep synth`, with the values of --given. */
#ifndef CLI_INPUT_TASKS_H
#define CLI_INPUT_TASKS_H

#include <lockstep.h>

/* `given` is the text of --given, or NULL. It is cut up. */
lockstep_tasks *tasks_read(const lockstep_system *system, const lockstep_input *input, char *given);

/* The number that a task goes by in the output. */
static inline uint64_t tasks_number(const lockstep_tasks *tasks, uint64_t index) {
    const int64_t *numbers = lockstep_tasks_numbers(tasks);
    return numbers ? (uint64_t)numbers[index] : index + 1;
}

#endif
