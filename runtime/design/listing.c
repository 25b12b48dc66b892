/* The designs of a search as a table, and each as a linkage for `analyze`. */
#include "compiler/topology/topology.h"
#include "runtime/design/search.h"
#include "runtime/device/source.h"

#include <math.h>
#include <string.h>

/* Every letter of the atlas, in the order of the columns. Other names follow as they occur. */
static const char JOINT_LETTERS[] = "OABCDEFGHJKPST";

typedef struct joint_column {
    const char *joint;
    int axis;
} joint_column;

/* NaN if the design has no such joint, or the joint has no direction. */
static double joint_value(const found_design *d, joint_column column) {
    for (int j = 0; j < d->contender->dimensions; j++) {
        if (strcmp(contender_block(d->contender)->joints[j].name, column.joint) != 0)
            continue;
        if (column.axis != AXIS_DIRECTION)
            return column.axis == AXIS_X ? creal(d->at.places[j]) : cimag(d->at.places[j]);
        return contender_slides(d->contender, j) ? carg(d->at.directions[j]) * 180 / M_PI : NAN;
    }
    return NAN;
}

static const joint_column *joint_columns(arena *a, const found_design *designs, int count,
                                         int *found) {
    string_set names = {.arena = a};
    for (const char *letter = JOINT_LETTERS; *letter; letter++)
        string_set_add(&names, arena_format(a, "%c", *letter));
    for (const found_design *d = designs; d < designs + count; d++)
        for (int j = 0; j < d->contender->dimensions; j++)
            string_set_add(&names, contender_block(d->contender)->joints[j].name);
    joint_column *columns = NEW(a, joint_column, AXES * names.count);
    *found = 0;
    for (int p = 0; p < AXES * names.count; p++) {
        columns[*found] = (joint_column){names.items[p / AXES], p % AXES};
        bool occurs = false;
        for (int i = 0; i < count; i++)
            occurs |= !isnan(joint_value(&designs[i], columns[*found]));
        *found += occurs;
    }
    return columns;
}

lockstep_table designs_table(arena *a, lockstep_task_kind kind, const found_design *designs,
                             int count) {
    static const char *const measures[] = {"links",     "sliders",        "rms_error",
                                           "max_error", "transmission",   "link_ratio",
                                           "stroke",    "max_angle_error"};
    static const char *const suffixes[AXES] = {"x", "y", "direction"};
    enum { MEASURES = LENGTH(measures) };
    int places;
    const joint_column *used = joint_columns(a, designs, count, &places);
    const char **names = NEW(a, const char *, MEASURES + places);
    memcpy(names, measures, sizeof measures);
    const int first = MEASURES - (kind != LOCKSTEP_TASK_POSES); /* only poses have the last */
    const int columns = first + places;
    for (int p = 0; p < places; p++)
        names[first + p] = arena_format(a, "%s_%s", used[p].joint, suffixes[used[p].axis]);
    double *values = NEW(a, double, count *columns);
    for (int i = 0; i < count; i++) {
        const found_design *d = &designs[i];
        const lockstep_topology *t = &d->contender->described;
        const double own[MEASURES] = {t->links,     t->sliders,        d->rms_error,
                                      d->max_error, d->transmission,   d->link_ratio,
                                      d->stroke,    d->max_angle_error};
        memcpy(values + i * columns, own, (size_t)first * sizeof *own);
        for (int p = 0; p < places; p++)
            values[i * columns + first + p] = joint_value(d, used[p]);
    }
    return (lockstep_table){(size_t)count, columns, names, values};
}

static void print_number(text *to, double complex z) {
    text_print(to, "%s %c %s*I", topology_number(to->arena, creal(z)), cimag(z) < 0 ? '-' : '+',
               topology_number(to->arena, fabs(cimag(z))));
}

void design_print(text *to, const design_request *r, const found_design *d) {
    const model_linkage *block = &d->contender->mechanism->model->linkage;
    const lockstep_topology *topology = &d->contender->described;
    if (strcmp(topology->family, OWN_FAMILY) != 0)
        text_print(to, "# The %s %s.\n", topology->family, topology->name);
    text_print(to, "linkage {\n");
    for (int j = 0; j < block->joint_count; j++) {
        text_print(to, "  %s %s = ", joint_slides(block, j) ? "slider" : "joints",
                   block->joints[j].name);
        print_number(to, d->at.places[j]);
        if (joint_slides(block, j)) {
            text_print(to, " along ");
            print_number(to, d->at.directions[j]);
        }
        text_print(to, ";\n");
    }
    for (int l = 0; l < block->link_count; l++) {
        text_print(to, "  %s", l ? "link" : "ground");
        for (int i = 0; i < block->links[l].joint_count; i++)
            text_print(to, "%s %s", i ? "," : "", block->joints[block->links[l].joints[i]].name);
        if (l == d->contender->output && d->contender->point < 0)
            text_print(to, " carries %s", r->task.columns[target_column(&r->target, ERROR_OUTPUT)]);
        text_print(to, ";\n");
    }
    text_print(to, "  drivers %s;\n}\n", block->joints[block->drivers[0]].name);
}

/* ---- The nearest miss ---- */

/* To four digits, and in the direction that lets the design in. */
static double loosened(double value, bool upwards) {
    const double step = pow(10, floor(log10(fabs(value) + 1e-300)) - 3);
    return step * (upwards ? ceil(value / step) : floor(value / step));
}

static void explain_constraint(text *to, const lockstep_constraint *c, double shortfall) {
    if (c->rule == LOCKSTEP_MIN_LINK)
        text_print(to, "  %s: lower it to %g\n", c->label, loosened(c->limit - shortfall, false));
    else if (c->rule == LOCKSTEP_MAX_LINK)
        text_print(to, "  %s: raise it to %g\n", c->label, loosened(c->limit + shortfall, true));
    else
        text_print(to, "  %s: %s it by %g\n", c->label,
                   c->rule == LOCKSTEP_INSIDE ? "widen" : "shrink", loosened(shortfall, true));
}

void miss_explain(text *to, const design_request *r, const found_design *d) {
    const contender *c = d->contender;
    text_print(to, "The nearest is %s (%s), with an RMS error of %.3g:", c->described.name,
               c->described.family, d->rms_error);
    for (int j = 0; j < c->dimensions; j++) {
        text_print(to, " %s (%.5g, %.5g)", contender_block(c)->joints[j].name,
                   creal(d->at.places[j]), cimag(d->at.places[j]));
        if (contender_slides(c, j))
            text_print(to, " at %.4g degrees", carg(d->at.directions[j]) * 180 / M_PI);
    }
    text_print(to, "\nThis would let it in:\n");
    if (d->transmission < r->transmission)
        text_print(to, "  min-transmission %g: lower it to %g\n", r->transmission,
                   loosened(d->transmission, false));
    if (d->link_ratio > r->link_ratio)
        text_print(to, "  max-link-ratio %g: raise it to %g\n", r->link_ratio,
                   loosened(d->link_ratio, true));
    if (d->reach > r->reach)
        text_print(to, "  within %g: raise it to %g\n", r->reach, loosened(d->reach, true));
    if (d->detour > r->detour)
        text_print(to, "  max-detour %g: raise it to %g\n", r->detour, loosened(d->detour, true));
    for (int i = 0; i < r->constraints.count; i++)
        if (d->shortfalls[i] > 0)
            explain_constraint(to, &r->constraints.items[i], d->shortfalls[i]);
    for (int i = 0; i < ERRORS; i++)
        if (d->zone_shortfalls[i] > 0)
            text_print(to, "  the zones of %s: widen them by %g, which position %d needs\n",
                       r->task.columns[target_column(&r->target, i)],
                       loosened(d->zone_shortfalls[i], true), d->worst_positions[i] + 1);
}
