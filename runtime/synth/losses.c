#include "runtime/synth/losses.h"

#include "runtime/kernels/linkage/tolerances.h"
#include "runtime/synth/constraints.h"

#include <inttypes.h>
#include <math.h>

typedef struct loss_report {
    text *out;
    const model *model;
    const lockstep_synthesis *request;
    const lockstep_counts *counts;
    size_t miss_count;
    const lockstep_constraint *constraints;
    int constraint_count;
} loss_report;

static void print_count(text *t, uint64_t count, const char *noun, const char *what,
                        const char *label) {
    char grouped[32], *end = grouped + sizeof grouped;
    *--end = '\0';
    for (uint64_t rest = count, digits = 0; rest > 0 || digits == 0; rest /= 10, digits++) {
        if (digits > 0 && digits % 3 == 0)
            *--end = ',';
        *--end = (char)('0' + rest % 10);
    }
    text_print(t, "\n%13s %s%s %s%s", end, noun, count == 1 ? "" : "s", what, label);
}

static void print_loss(text *t, uint64_t count, const char *noun, const char *what) {
    if (count > 0)
        print_count(t, count, noun, what, "");
}

static void print_losses(loss_report *s) {
    const lockstep_losses *lost = &s->counts->losses;
    const lockstep_listing listing = s->request->listing;
    text *t = s->out;
    text_print(t, "What was lost, where a row is one linkage with one driver:");
    print_loss(t, lost->degenerate_tasks, "task", "degenerate");
    print_loss(t, s->counts->failed, "path", "failed");
    print_count(t, lost->not_physical, "root", "not physical", "");
    print_loss(t, lost->collapsed, "linkage", "with a link of no length");
    if (listing != LOCKSTEP_LIST_PHYSICAL) {
        print_loss(t, lost->defects[LOCKSTEP_DEFECT_MARGINAL], "row", "marginal");
        print_loss(t, lost->defects[LOCKSTEP_DEFECT_CIRCUIT], "row", "with a circuit defect");
        print_loss(t, lost->defects[LOCKSTEP_DEFECT_BRANCH], "row", "with a branch defect");
    }
    if (listing == LOCKSTEP_LIST_BEST)
        print_loss(t, lost->defects[LOCKSTEP_DEFECT_ORDER], "row", "with an order defect");
    for (int i = 0; i < s->constraint_count; i++)
        if (!constraint_describes(&s->constraints[i]))
            print_count(t, lost->constraints[i], "row", "against ", s->constraints[i].label);
    print_count(t, lost->kept, "row", "left", "");
}

/* Rounds to the four digits that are printed, past the value in the direction `sense`, so that the
 * limit admits the miss. The margin, in units of the last digit, keeps it from landing on the value
 * itself. Below `tiny` that unit could underflow. */
static double loosened(double value, double sense) {
    const double margin = 1e-6, tiny = 1e-290;
    if (!(value > tiny))
        return 0;
    const double unit = pow(10, floor(log10(value)) - 3);
    return sense * ceil(sense * value / unit + margin) * unit;
}

static void print_remedy(text *t, const lockstep_constraint *c, double shortfall) {
    text_print(t, "\n    %s: ", c->label);
    switch ((int)c->rule) {
    case RULE_REQUIREMENT:
        if (shortfall < VERY_LARGE)
            text_print(t, "ease it by %.4g", loosened(shortfall, 1));
        else
            text_print(t, "it has no value here");
        break;
    case LOCKSTEP_INSIDE:
        text_print(t, "grow it by %.4g on every side", loosened(shortfall, 1));
        break;
    case LOCKSTEP_OUTSIDE:
        text_print(t, "shrink it by %.4g on every side", loosened(shortfall, 1));
        break;
    case LOCKSTEP_DRIVER:
    case LOCKSTEP_FULL_TURN: text_print(t, "drop it"); break;
    case LOCKSTEP_MIN_LINK:
    case LOCKSTEP_MIN_TRANSMISSION:
        text_print(t, "lower it to %.4g", loosened(c->limit - shortfall, -1));
        break;
    default: text_print(t, "raise it to %.4g", loosened(c->limit + shortfall, 1));
    }
}

static void print_miss(loss_report *s, const lockstep_miss *miss) {
    const model_linkage *block = &s->model->linkage;
    text *t = s->out;
    if (miss->driver < 0 || miss->driver >= block->driver_count)
        arena_fail(t->arena, LOCKSTEP_BAD_INPUT, "the linkage has no driver %d", miss->driver);
    text_print(t, "\n  task %" PRIu64 ", driven at %s:", miss->task + 1,
               block->joints[block->drivers[miss->driver]].name);
    for (int j = 0; j < block->joint_count; j++)
        text_print(t, " %s (%.5g, %.5g)", block->joints[j].name, miss->values[2 * j],
                   miss->values[2 * j + 1]);
    for (int i = 0; i < s->constraint_count; i++)
        if (miss->shortfalls[i] > 0)
            print_remedy(t, &s->constraints[i], miss->shortfalls[i]);
}

static const char *advice(const loss_report *s) {
    const lockstep_counts *counts = s->counts;
    const bool zones = s->request->nominal && counts->instances > 1;
    if (counts->losses.degenerate_tasks == counts->instances)
        return "Every task is degenerate, so change the positions.";
    if (s->miss_count > 0 && zones && !s->request->refine &&
        s->request->listing == LOCKSTEP_LIST_BEST)
        return "Refining searches around these misses, and may find designs with nothing loosened.";
    if (s->miss_count > 0)
        return zones ? "Wider zones or more tasks may also do."
                     : "Zones to draw tasks from may also do.";
    if (counts->physical == 0)
        return zones ? "No root is a real linkage. Widen the zones, draw more tasks, or give fewer "
                       "positions."
                     : "No root is a real linkage. Draw tasks from zones, or give fewer positions.";
    if (counts->effective > 0 && counts->losses.defects[LOCKSTEP_DEFECT_NONE] == 0)
        return "Some linkages only meet the positions out of order, and the effective list has "
               "those. For others, widen the zones or give fewer positions.";
    return zones ? "Every linkage has a defect. Widen the zones, draw more tasks, or give fewer "
                   "positions."
                 : "Every linkage has a defect. Draw tasks from zones, or give fewer positions.";
}

void losses_explain(text *out, const model *m, const lockstep_synthesis *request,
                    const lockstep_counts *counts, const lockstep_miss *misses, size_t miss_count) {
    loss_report s = {out, m, request, counts, .miss_count = miss_count};
    s.constraints = constraints_of(out->arena, m, request, &s.constraint_count);
    print_losses(&s);
    if (counts->losses.kept > 0)
        return;
    text_print(out, "\nNo design is left.%s",
               miss_count ? " The nearest misses, and what would let each in:" : "");
    for (size_t i = 0; i < miss_count; i++)
        print_miss(&s, &misses[i]);
    text_print(out, "%s%s", miss_count ? "\n" : " ", advice(&s));
}
