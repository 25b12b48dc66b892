/* Task files and task lists, for a problem with one given. */
#include "cli/input/tasks.h"
#include "tests/fuzz/readers/attempt.h"

#include <math.h>

static void reader(const uint8_t *bytes, size_t length) {
    static const char *const names[] = {"angle", "x", "y", "span"};
    static const bool unread[2 * 3] = {[3] = true};
    char given[] = "span=1";
    task_layout layout = {names, 3, 1, unread, 2, NULL};
    task_file tasks;
    tasks_read(&tasks, attempt_source(bytes, length), layout,
               memmem(bytes, length, "span", 4) ? NULL : given, MARK_FROM_FILE);
    CHECK(tasks.positions > 0 && tasks.values == 3 * (size_t)tasks.positions + 1);
    CHECK(store_length(&tasks.list) == tasks.count * tasks.values * sizeof(double));
    CHECK(!tasks.nominal != !tasks.count);
    for (size_t i = 0; i < tasks.values; i++) {
        CHECK(!tasks.nominal || isfinite(tasks.nominal[i]) || i == 3);
        CHECK(!tasks.tolerances || tasks.tolerances[i] >= 0);
    }
    for (uint64_t i = 0; i < tasks.count; i++)
        CHECK(tasks_number(&tasks, i) <= 1ull << 53);
    tasks_close(&tasks);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t length) {
    attempt(reader, NULL, bytes, length);
    return 0;
}
