#include "cli/input/tasks.h"

#include "cli/base/memory.h"
#include "cli/input/assignments.h"
#include "cli/options.h"

#include <math.h>

/* NaN for each that the list leaves out. Release the result. */
static double *read_givens(const lockstep_system *system, char *list) {
    const int count = lockstep_system_count(system, LOCKSTEP_GIVABLE);
    double *givens = allocate(count, sizeof *givens);
    for (int i = 0; i < count; i++)
        givens[i] = NAN;
    for (char *item, *text; (item = list_next(&list));) {
        const int i = assignment_split("given", item, system, LOCKSTEP_GIVABLE, &text);
        const char *name = lockstep_system_name(system, LOCKSTEP_GIVABLE, i);
        const lockstep_complex value = assignment_value("given", name, text);
        if (value.im != 0 || !isnan(givens[i]))
            refuse("--given: %s needs one real value", name);
        givens[i] = value.re;
    }
    return givens;
}

lockstep_tasks *tasks_read(const lockstep_system *system, const lockstep_input *input,
                           char *given) {
    double *givens = read_givens(system, given);
    lockstep_tasks *tasks;
    lockstep_error error;
    require(lockstep_tasks_read(&tasks, system, input, givens,
                                LOCKSTEP_TASKS_WARN_DEGENERATE | LOCKSTEP_TASKS_ANY_JOINT, &error),
            &error);
    release(givens);
    return tasks;
}
