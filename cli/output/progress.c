/* One line: the stage, a bar, the count and the time left. */
#include "cli/output/progress.h"

#include "cli/base/clock.h"
#include "cli/base/fail.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

enum { BAR_WIDTH = 24, SEARCH_BAR_WIDTH = 12 };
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

grouped duration_of(double seconds) {
    grouped result;
    const bool hours = seconds >= 7200, minutes = seconds >= 120;
    snprintf(result.text, sizeof result.text, "%.0f %s",
             fmin(1e15, fmax(1, seconds / (hours     ? 3600
                                           : minutes ? 60
                                                     : 1))),
             hours     ? "hours"
             : minutes ? "min"
                       : "s");
    return result;
}

/* The width of the line if it is time to draw one, and otherwise 0. */
static size_t width_if_due(double now) {
    static double drawn;
    if (now - drawn < REDRAW_SECONDS)
        return 0;
    drawn = now;
    return terminal_width();
}

static void show_line(char *line, size_t width) {
    if (width <= strlen(line))
        line[width - 1] = '\0';
    show_status(line);
}

static void fill_bar(char *bar, size_t width, double part) {
    memset(memset(bar, '.', width), '#', (size_t)(fmin(1, part) * (double)width));
}

void progress_show(const char *stage, uint64_t done, uint64_t total) {
    static char current[64];
    static double began;
    static uint64_t done_at_start;
    double now = clock_now();
    if (strncmp(stage, current, sizeof current - 1) != 0 || done < done_at_start) {
        snprintf(current, sizeof current, "%s", stage);
        began = now;
        done_at_start = done;
    }
    const size_t width = width_if_due(now);
    if (!width)
        return;

    char line[256], bar[BAR_WIDTH + 1] = {0}, left[48] = "";
    if (total && done <= total) {
        double part = (double)done / (double)total;
        fill_bar(bar, BAR_WIDTH, part);
        if (done > done_at_start && now - began > 1) {
            double seconds =
                (now - began) * (double)(total - done) / (double)(done - done_at_start);
            snprintf(left, sizeof left, ", %s left", duration_of(seconds).text);
        }
        snprintf(line, sizeof line, "%s [%s] %3d%%  %s of %s%s", current, bar, (int)(100 * part),
                 group_digits(done).text, group_digits(total).text, left);
    } else {
        snprintf(line, sizeof line, "%s... %s", current, done ? group_digits(done).text : "");
    }
    show_line(line, width);
}

/* The forecast is made once a loop, and is counted down in between. */
void progress_show_search(const char *stage, uint64_t found, const lockstep_estimate *e) {
    static uint64_t paths_at_forecast;
    static double due;
    const double now = clock_now();
    if (e->paths != paths_at_forecast)
        due = now + e->seconds;
    paths_at_forecast = e->paths;
    const size_t width = width_if_due(now);
    if (!width)
        return;

    char line[256], bar[SEARCH_BAR_WIDTH + 1] = {0}, left[48] = "";
    fill_bar(bar, SEARCH_BAR_WIDTH, (double)found / e->roots);
    if (e->seconds > 0)
        snprintf(left, sizeof left, ", %s left", duration_of(due - now).text);
    snprintf(line, sizeof line, "%s [%s] %s of %s %s %s%s", stage, bar, group_digits(found).text,
             group_digits((uint64_t)fmax(e->least, (double)found)).text,
             isfinite(e->most) ? "to" : "or",
             isfinite(e->most) ? group_digits((uint64_t)fmax(e->most, (double)found)).text : "more",
             left);
    show_line(line, width);
}
