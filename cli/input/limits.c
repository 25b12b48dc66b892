#include "cli/input/limits.h"

#include "cli/input/assignments.h"
#include "cli/run/run.h"

#include <float.h>
#include <math.h>

static lockstep_limits limits;
static bool positive;
static char *bounds_list;

const option_group limit_options = {
    "Measured data",
    (const option[]){
        {"real-tolerance", "T",
         "A root also counts as real if no imaginary part is over T times the larger of 1 and its "
         "real part",
         .number = &limits.real_tolerance},
        {"positive", NULL, "Keep only the real roots whose unknowns are all above 0",
         .flag = &positive},
        {"bounds", "NAME=LEAST:MOST,...",
         "Keep only the real roots within these bounds. Either end may be left out",
         .list = &bounds_list},
        {"largest", "R", "Keep only the roots with no unknown of a modulus above R",
         .number = &limits.largest, .least = DBL_MIN},
        {"budget", "N", "Leave an instance incomplete if its paths need over N linear solves",
         .count = &limits.budget, .least = 1},
        {"skip-nonfinite", NULL, "Skip and count the rows of --params that lack a finite number",
         .flag = &limits.skip_nonfinite},
        {0}}};

bool limits_leave_out_roots(void) {
    return positive || bounds_list || limits.largest > 0;
}

bool limits_skip_rows(void) {
    return limits.skip_nonfinite;
}

bool limits_given(void) {
    return limits_leave_out_roots() || limits.real_tolerance > 0 || limits.budget ||
           limits.skip_nonfinite;
}

static double read_end(const char *name, const char *text, double missing) {
    if (!text[strspn(text, " ")])
        return missing;
    const lockstep_complex value = assignment_value("bounds", name, text);
    if (value.im != 0)
        refuse("--bounds %s: '%s' is not a real number", name, text);
    return value.re;
}

static lockstep_interval *read_bounds(const lockstep_system *system) {
    const int count = lockstep_system_count(system, LOCKSTEP_UNKNOWNS);
    lockstep_interval *bounds = allocate(count, sizeof *bounds);
    for (int i = 0; i < count; i++)
        bounds[i] = (lockstep_interval){positive ? DBL_MIN : -INFINITY, INFINITY};
    for (char *list = bounds_list, *item, *ends; (item = list_next(&list));) {
        lockstep_interval *b =
            &bounds[assignment_split("bounds", item, system, LOCKSTEP_UNKNOWNS, &ends)];
        char *colon = strchr(ends, ':');
        if (!colon)
            refuse("--bounds %s: bounds are LEAST:MOST, as in %s=0:1 or %s=0:", item, item, item);
        *colon = '\0';
        b->least = fmax(b->least, read_end(item, ends, -INFINITY));
        b->most = fmin(b->most, read_end(item, colon + 1, INFINITY));
    }
    return bounds;
}

void limits_apply(lockstep_solver *solver, const lockstep_system *system) {
    lockstep_limits all = limits;
    lockstep_interval *bounds = positive || bounds_list ? read_bounds(system) : NULL;
    all.bounds = bounds;
    lockstep_error error;
    require(lockstep_solver_limit(solver, &all, &error), &error);
    release(bounds);
}

void limits_tally(const lockstep_solver *solver) {
    static lockstep_left_out before;
    lockstep_left_out now;
    lockstep_solver_left_out(solver, &now);
    run_tally(COUNTER_NOT_REAL, now.not_real - before.not_real);
    run_tally(COUNTER_OUT_OF_BOUNDS, now.out_of_bounds - before.out_of_bounds);
    run_tally(COUNTER_SKIPPED, now.skipped - before.skipped);
    run_tally(COUNTER_OVER_BUDGET, now.over_budget - before.over_budget);
    run_tally(COUNTER_NEARLY_REAL, now.nearly_real - before.nearly_real);
    before = now;
}
