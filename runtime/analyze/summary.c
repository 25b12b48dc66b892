/* An analysis as JSON. docs/analysis.md lists the fields. */
#include "runtime/analyze/tables.h"
#include "runtime/export/json_values.h"

#include <math.h>

enum { SUMMARY_VERSION = 1 };

/* A list with an object for each row. The first `whole` columns are counts. */
static json_t *json_rows(arena *a, const lockstep_table *t, int whole) {
    json_t *rows = json_make(a, "[]");
    for (size_t i = 0; i < t->rows; i++) {
        json_t *row = json_make(a, "{}");
        for (int c = 0; c < t->columns; c++) {
            const double value = t->values[i * t->columns + c];
            json_put(a, row, t->names[c],
                     c < whole && !isnan(value) ? json_whole(a, (json_int_t)value)
                                                : json_number(a, value));
        }
        json_push(a, rows, row);
    }
    return rows;
}

static void add_motion(arena *a, json_t *all, const linkage_analysis *s) {
    const lockstep_findings *f = &s->findings;
    const driven_branch *b = s->branch;
    json_t *changes = json_make(a, "[]");
    for (int i = 0; i < b->count; i++)
        if (b->nodes[i].changes)
            json_push(a, changes, json_number(a, b->nodes[i].input));
    const linkage_state first = branch_state(b, b->start),
                        worst = branch_state(b, s->worst.station);
    json_put(a, all, "turns_fully", json_boolean(f->turns_fully));
    json_put(a, all, "range", json_numbers(a, (double[]){f->least_input, f->most_input}, 2));
    json_put(a, all, "dead_points", json_rows(a, &s->tables[LOCKSTEP_TABLE_DEAD_POINTS], 0));
    json_put(a, all, "change_points", changes);
    json_put(a, all, "transmission",
             json_make(a, "{sO sO sO}", "first", json_number(a, branch_transmission(b, &first)),
                       "worst", json_number(a, f->transmission), "worst_input",
                       json_number(a, driver_input(s->mechanism, worst.coordinates))));
}

static json_t *describe_loads(arena *a, const linkage_analysis *s) {
    const lockstep_table *t = &s->tables[LOCKSTEP_TABLE_MOTION];
    const column_statistics effort = table_statistics(t, "torque");
    json_t *forces = json_make(a, "{}");
    for (int j = 0; j < s->sketch.block.joint_count; j++) {
        const char *name = s->sketch.block.joints[j].name;
        if (s->mechanism->ends[j][1] >= 0)
            json_put(
                a, forces, name,
                json_number(a, table_statistics(t, arena_format(a, "%s_force", name)).largest));
    }
    return json_make(a, "{sO sO sO sO sO}", "peak_torque", json_number(a, effort.largest),
                     "peak_input", json_number(a, s->inputs[effort.row]), "rms_torque",
                     json_number(a, effort.rms), "least_advantage",
                     json_number(a, table_statistics(t, "advantage").least), "peak_forces", forces);
}

static json_t *describe_task(arena *a, const linkage_analysis *s) {
    const lockstep_findings *f = &s->findings;
    const lockstep_table *t = &s->tables[LOCKSTEP_TABLE_ERRORS];
    return json_make(a, "{sO sb si sO sO sO sO}", "file", json_text(a, s->fit.gauges.task->name),
                     "in_order", f->in_order, "unreached", f->unreached, "rms_error",
                     json_number(a, f->rms_error), "max_error", json_number(a, f->max_error),
                     "max_angle_error",
                     json_number(a, fabs(table_statistics(t, "angle_error").largest)), "positions",
                     json_rows(a, t, 1));
}

void analysis_summarise(text *to, const linkage_analysis *s) {
    arena *a = to->arena;
    const lockstep_findings *f = &s->findings;
    json_t *all = json_make(
        a, "{ss si sO sO sO si si si si sO sO}", "format", "lockstep-analysis", "version",
        SUMMARY_VERSION, "linkage", json_text(a, s->sketch.name), "unit", json_text(a, f->unit),
        "driver", json_text(a, s->sketch.block.joints[driver_joint(s->mechanism)].name), "links",
        f->links, "loops", f->loops, "mobility", f->mobility, "freedom", f->freedom, "grashof",
        json_text(a, f->grashof), "obstacle", json_text(a, s->obstacle));
    if (s->assemblies.count) {
        json_put(a, all, "circuits", json_whole(a, f->circuits));
        json_put(a, all, "roots", json_whole(a, s->assemblies.roots));
        json_put(a, all, "undecided", json_whole(a, f->undecided));
        json_put(a, all, "complete", json_boolean(f->complete));
        json_put(a, all, "assemblies", json_rows(a, &s->tables[LOCKSTEP_TABLE_ASSEMBLIES], 3));
    }
    if (!s->obstacle)
        add_motion(a, all, s);
    if (s->load_count)
        json_put(a, all, "loads", describe_loads(a, s));
    if (f->positions)
        json_put(a, all, "task", describe_task(a, s));
    append_json(to, all, JSON_INDENT(2));
    text_print(to, "\n");
}
