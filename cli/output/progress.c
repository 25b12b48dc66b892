/* One line: the stage, a bar, the count and the time left. */
#include "cli/output/progress.h"

#include "cli/base/clock.h"
#include "cli/base/fail.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

enum { BAR_WIDTH = 24 };
static const double REDRAW_SECONDS = 0.1;

grouped group_digits(uint64_t count) {
    char digits[24];
    grouped result = {{0}};
    int length = snprintf(digits, sizeof digits, "%" PRIu64, count);
    for (int from = 0, to = 0; from < length; from++) {
        if (from && (length - from) % 3 == 0)
            result.text[to++] = ',';
        result.text[to++] = digits[from];
    }
    return result;
}

/* 0 if standard error is not a terminal that can redraw a line. */
static size_t terminal_width(void) {
    const char *terminal = getenv("TERM");
    struct winsize size;
    if ((terminal && strcmp(terminal, "dumb") == 0) || ioctl(STDERR_FILENO, TIOCGWINSZ, &size) != 0)
        return 0;
    return size.ws_col ? size.ws_col : 80;
}

void progress_show(const char *stage, uint64_t done, uint64_t total) {
    static char current[64];
    static double began, drawn;
    static uint64_t done_at_start;
    double now = clock_now();
    if (strncmp(stage, current, sizeof current - 1) != 0 || done < done_at_start) {
        snprintf(current, sizeof current, "%s", stage);
        began = now;
        done_at_start = done;
    }
    if (now - drawn < REDRAW_SECONDS)
        return;
    drawn = now;
    size_t width = terminal_width();
    if (!width)
        return;

    char line[256], bar[BAR_WIDTH + 1] = {0}, left[48] = "";
    if (total && done <= total) {
        double part = (double)done / (double)total;
        memset(memset(bar, '.', BAR_WIDTH), '#', (size_t)(part * BAR_WIDTH));
        if (done > done_at_start && now - began > 1) {
            double seconds =
                (now - began) * (double)(total - done) / (double)(done - done_at_start);
            snprintf(left, sizeof left, ", %.0f %s left", seconds < 120 ? seconds : seconds / 60,
                     seconds < 120 ? "s" : "min");
        }
        snprintf(line, sizeof line, "%s [%s] %3d%%  %s of %s%s", current, bar, (int)(100 * part),
                 group_digits(done).text, group_digits(total).text, left);
    } else {
        snprintf(line, sizeof line, "%s... %s", current, done ? group_digits(done).text : "");
    }
    if (width <= strlen(line))
        line[width - 1] = '\0';
    show_status(line);
}
