/* Tasks that can be seen to be degenerate from their numbers alone. */
#include "cli/input/tasks.h"
#include "cli/input/units.h"

#include <math.h>

static bool same_value(const task_file *tasks, const double *values, int c, int a, int b) {
    double difference =
        values[a * tasks->layout.columns + c] - values[b * tasks->layout.columns + c];
    return difference == 0 || (fabs(difference) >= 360 && fmod(difference, 360) == 0 &&
                               is_angle_name(tasks->layout.names[c]));
}

char *task_degeneracy(const task_file *tasks, const double *values) {
    int columns = tasks->layout.columns;
    for (int a = 0; a < tasks->positions; a++) {
        for (int b = a + 1; b < tasks->positions; b++) {
            int c = 0;
            while (c < columns && same_value(tasks, values, c, a, b))
                c++;
            if (c == columns)
                return format_text("position %d repeats position %d, which leaves too few "
                                   "conditions to single out a linkage",
                                   b + 1, a + 1);
        }
    }
    for (int c = 0; c < columns && tasks->positions > 2; c++) {
        int b = 1;
        while (b < tasks->positions && same_value(tasks, values, c, 0, b))
            b++;
        if (b == tasks->positions && is_angle_name(tasks->layout.names[c]))
            return format_text(
                "every position has the same angle. In a pure translation all points move alike, "
                "so either none of them lies on a circle or all do");
    }
    return NULL;
}
