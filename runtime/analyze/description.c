/* An analysis as lines for people. */
#include "runtime/analyze/constants.h"
#include "runtime/analyze/tables.h"

#include <math.h>

/* The tables have the rest. */
enum { MOST_LISTED = 16 };

static const char *plural(int count) {
    return count == 1 ? "" : "s";
}

static const char *name_of(const linkage_analysis *s, int joint) {
    return s->sketch.block.joints[joint].name;
}

/* To a millionth of `size`, which hides the noise in a zero. */
static double shown(double value, double size) {
    const double step = pow(10, floor(log10(size)) - 5);
    return round(value / step) * step + 0.0;
}

static const char *input_text(arena *a, const linkage_analysis *s, double input) {
    const bool slides = driver_slides(s->mechanism);
    return arena_format(a, "%.6g%s", shown(input, slides ? s->branch->chain.size : 1000),
                        slides ? "" : " degrees");
}

static void describe_counts(text *to, const linkage_analysis *s) {
    const mechanism *k = s->mechanism;
    const lockstep_findings *f = &s->findings;
    const int pins = f->loops + f->links - 1 - k->slider_count;
    text_print(to, "%s: %d links, %d revolute and %d prismatic joints, %d loop%s, mobility %d\n",
               s->sketch.name, f->links, pins, k->slider_count, f->loops, plural(f->loops),
               f->mobility);
    const grashof_class *g = &s->grashof;
    if (g->name)
        text_print(to,
                   "Grashof type: %s; the shortest and longest links add up to %.6g, and the "
                   "others to %.6g\n",
                   g->name, g->extremes, g->middles);
}

static void describe_range(text *to, const linkage_analysis *s) {
    static const char *const ends[] = {[END_DEAD_POINT] = "a dead point",
                                       [END_FAR] = "a slider running off",
                                       [END_SINGULAR] = "a singular point"};
    arena *a = to->arena;
    const driven_branch *b = s->branch;
    const lockstep_findings *f = &s->findings;
    text_print(to, "Driver %s: ", name_of(s, driver_joint(s->mechanism)));
    if (b->turns_fully && f->most_input > 360)
        text_print(to, "turns fully, and the motion repeats after %.0f turns\n",
                   f->most_input / 360);
    else if (b->turns_fully)
        text_print(to, "turns fully\n");
    else
        text_print(to, "free from %s (%s) to %s (%s)\n", input_text(a, s, f->least_input),
                   ends[b->ends[0]], input_text(a, s, f->most_input), ends[b->ends[1]]);
    text_print(to, "Dead points on its circuit: %s",
               b->dead_count ? arena_format(a, "%d", b->dead_count) : "none");
    for (int i = 0; i < b->dead_count && i < MOST_LISTED; i++)
        text_print(to, ", %s%s", i ? "" : "at ", input_text(a, s, b->dead[i].input));
    for (int i = 0, seen = 0; i < b->count; i++)
        if (b->nodes[i].changes)
            text_print(to, "%s%s", seen++ ? ", " : "\nChange points: at ",
                       input_text(a, s, b->nodes[i].input));
    const linkage_state first = branch_state(b, b->start),
                        worst = branch_state(b, s->worst.station);
    text_print(to,
               "\nTransmission angle: %.2f degrees at the first position; at worst %.2f, at the "
               "input %s\n",
               branch_transmission(b, &first), s->worst.value,
               input_text(a, s, driver_input(s->mechanism, worst.coordinates)));
}

static void describe_assemblies(text *to, const linkage_analysis *s) {
    const mechanism *k = s->mechanism;
    const assembly_set *set = &s->assemblies;
    const link_chain chain = chain_create(to->arena, k, &s->first.at);
    if (s->grashof.name && !s->grashof.changes)
        text_print(to, "Circuits: %d\n", s->findings.circuits);
    else
        text_print(to, "Circuits: %d found, through the assemblies at %d inputs%s\n",
                   s->findings.circuits, PROBED_INPUTS,
                   s->probes_complete ? "" : ", not all of them solved completely");
    text_print(to, "Assemblies at the first input: %d, of %d complex root%s; the solve is %s\n",
               set->count, set->roots, plural(set->roots),
               set->complete ? "complete" : "INCOMPLETE");
    if (set->undecided)
        text_print(to, "  undecided within the rounding of the dimensions: %d root%s\n",
                   set->undecided, plural(set->undecided));
    for (int i = 0; i < set->count && i < MOST_LISTED; i++) {
        const linkage_assembly *one = &set->items[i];
        text_print(to, "  %d%s", i + 1, i ? "" : " (this one)");
        if (one->circuit)
            text_print(to, ", circuit %d", one->circuit);
        text_print(to, "%s:", one->singular ? ", singular" : "");
        for (int j = 0; j < s->sketch.block.joint_count; j++)
            if (point_holder(k, j) > 0)
                text_print(to, " %s (%.12g, %.12g)", name_of(s, j),
                           shown(creal(one->state.at.places[j]), 10 * chain.size),
                           shown(cimag(one->state.at.places[j]), 10 * chain.size));
        text_print(to, "\n");
    }
    if (set->count > MOST_LISTED)
        text_print(to, "  and %d more\n", set->count - MOST_LISTED);
}

static void describe_loads(text *to, const linkage_analysis *s) {
    arena *a = to->arena;
    const lockstep_table *t = &s->tables[LOCKSTEP_TABLE_MOTION];
    const column_statistics effort = table_statistics(t, "torque"),
                            advantage = table_statistics(t, "advantage");
    text_print(to, "Under the load%s, over %d sample%s:\n", plural(s->load_count), s->samples,
               plural(s->samples));
    text_print(to, "  driver's %s: peak %.6g, at the input %s; root mean square %.6g\n",
               driver_slides(s->mechanism) ? "force" : "torque", effort.largest,
               input_text(a, s, s->inputs[effort.row]), effort.rms);
    text_print(to, "  mechanical advantage: from %.6g to %.6g\n  greatest force in each joint:",
               advantage.least, advantage.largest);
    for (int j = 0, seen = 0; j < s->sketch.block.joint_count; j++)
        if (s->mechanism->ends[j][1] >= 0)
            text_print(to, "%s %s %.6g", seen++ ? "," : "", name_of(s, j),
                       table_statistics(t, arena_format(a, "%s_force", name_of(s, j))).largest);
    text_print(to, "\n");
}

static void describe_position(text *to, const linkage_analysis *s, int position) {
    const lockstep_table *t = &s->tables[LOCKSTEP_TABLE_ERRORS];
    const double input = table_cell(t, position, "input"),
                 angle = table_cell(t, position, "angle_error");
    text_print(to, "  position %d: ", position + 1);
    if (isnan(input)) {
        text_print(to, "not reached\n");
        return;
    }
    text_print(to, "error %.4g", table_cell(t, position, "error"));
    if (!isnan(angle))
        text_print(to, " and %.4g degrees", angle);
    text_print(to, ", at the input %s\n", input_text(to->arena, s, input));
}

static void describe_task(text *to, const linkage_analysis *s) {
    const lockstep_findings *f = &s->findings;
    const task_gauges *g = &s->fit.gauges;
    text_print(to, "Task %s%s: %d position%s, %s", g->task->name,
               g->task == &s->sketch.own ? ", as the design has it" : "", f->positions,
               plural(f->positions), f->in_order ? "met in order" : "met OUT OF ORDER");
    if (f->unreached)
        text_print(to, ", apart from %d NOT REACHED", f->unreached);
    if (g->mechanism->task_link >= 0 && g->point.joint >= 0)
        text_print(to, ", by the point %s", name_of(s, g->point.joint));
    else if (g->mechanism->task_link >= 0)
        text_print(to, ", by the point (%.6g, %.6g) of the link %s", creal(g->point.place),
                   cimag(g->point.place), sketch_link_name(to->arena, &s->sketch, g->point.link));
    text_print(to, "\n");
    if (f->unreached < f->positions)
        text_print(to, "  root mean square error %.6g, largest %.6g\n", f->rms_error, f->max_error);
    for (int p = 0; p < f->positions && f->positions <= MOST_LISTED; p++)
        describe_position(to, s, p);
}

void analysis_describe(text *to, const linkage_analysis *s) {
    describe_counts(to, s);
    if (s->obstacle)
        text_print(to, "No motion: %s\n", s->obstacle);
    else
        describe_range(to, s);
    if (s->assemblies.count)
        describe_assemblies(to, s);
    if (s->load_count)
        describe_loads(to, s);
    if (s->findings.positions)
        describe_task(to, s);
}
