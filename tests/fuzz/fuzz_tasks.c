/* Task files and task lists, for a problem with one given and with cells that it does not read. */
#include "tests/fuzz/inputs.h"

#include <math.h>
#include <stdio.h>

enum { COLUMNS = 3 };

static lockstep_system *problem(void) {
    char *text;
    REQUIRE(asprintf(&text, "%s\ngiven span;",
                     lockstep_shipped_text("fourbar-3poses-4points.poly", NULL)) > 0);
    lockstep_system *system = fuzzed_system(text);
    free(text);
    return system;
}

static void check(const lockstep_system *system, lockstep_tasks *tasks, bool lenient) {
    lockstep_synthesis job = {0};
    REQUIRE(lockstep_tasks_attach(tasks, &job, NULL) == LOCKSTEP_OK);
    REQUIRE(job.positions > 0 && !job.nominal != !job.list && !job.list == !job.tasks);
    const size_t width = COLUMNS * (size_t)job.positions + 1;
    const double *values = job.nominal ? job.nominal : job.list;
    for (size_t i = 0; !lenient && i < width * (job.nominal ? 1 : job.tasks); i++) {
        const int cell = (int)(i % width);
        REQUIRE(isfinite(values[i]) ||
                !lockstep_system_reads(system, cell / COLUMNS, cell % COLUMNS));
        REQUIRE(!job.tolerances || job.tolerances[i] >= 0);
    }
    const int64_t *numbers = lockstep_tasks_numbers(tasks);
    for (uint64_t i = 0; numbers && i < job.tasks; i++)
        REQUIRE(lenient || (numbers[i] >= 0 && numbers[i] <= 1LL << 53));
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t length) {
    static lockstep_system *system;
    if (!system)
        system = problem();
    const lockstep_input input = {.bytes = length ? bytes : (const void *)"", .length = length};
    const double span = memmem(input.bytes, length, "span", 4) ? NAN : 1;
    for (int lenient = 0; lenient < 2; lenient++) {
        const unsigned flags = lenient ? LOCKSTEP_TASKS_LENIENT : LOCKSTEP_TASKS_WARN_DEGENERATE;
        lockstep_tasks *tasks;
        if (accepted(lockstep_tasks_read(&tasks, system, &input, &span, flags, NULL)))
            check(system, tasks, lenient);
        lockstep_tasks_free(tasks);
    }
    return 0;
}
