/* The designs of a search as a table, and each as a linkage for `analyze`. */
#include "compiler/topology/topology.h"
#include "runtime/design/search.h"

#include <string.h>

/* Every letter of the atlas, in the order of the columns. */
static const char JOINT_LETTERS[] = "OABCDEFGHJKPST";

static int joint_lettered(const found_design *d, char letter) {
    const model_linkage *block = &d->contender->mechanism->model->linkage;
    for (int j = 0; j < block->joint_count; j++)
        if (block->joints[j].name[0] == letter)
            return j;
    return -1;
}

/* NaN if the design has no such joint, or the joint has no direction. */
static double joint_value(const found_design *d, char letter, int axis) {
    const int j = joint_lettered(d, letter);
    if (j < 0 || (axis == AXIS_DIRECTION && d->contender->mechanism->slider_of[j] < 0))
        return NAN;
    return axis == AXIS_X   ? creal(d->at.places[j])
           : axis == AXIS_Y ? cimag(d->at.places[j])
                            : carg(d->at.directions[j]) * 180 / M_PI;
}

lockstep_table designs_table(arena *a, lockstep_task_kind kind, const found_design *designs,
                             int count) {
    static const char *const measures[] = {"links",     "sliders",        "rms_error",
                                           "max_error", "transmission",   "link_ratio",
                                           "stroke",    "max_angle_error"};
    static const char *const suffixes[AXES] = {"x", "y", "direction"};
    enum { MEASURES = LENGTH(measures), PLACES = AXES * (sizeof JOINT_LETTERS - 1) };
    const char **names = NEW(a, const char *, MEASURES + PLACES);
    memcpy(names, measures, sizeof measures);
    const int first = MEASURES - (kind != LOCKSTEP_TASK_POSES); /* only poses have the last */
    int used[PLACES] = {0}, columns = first;
    for (int p = 0; p < PLACES; p++) {
        bool occurs = false;
        for (int i = 0; i < count; i++)
            occurs |= !isnan(joint_value(&designs[i], JOINT_LETTERS[p / AXES], p % AXES));
        if (!occurs)
            continue;
        used[columns - first] = p;
        names[columns++] = arena_format(a, "%c_%s", JOINT_LETTERS[p / AXES], suffixes[p % AXES]);
    }
    double *values = NEW(a, double, count *columns);
    for (int i = 0; i < count; i++) {
        const found_design *d = &designs[i];
        const lockstep_topology *t = &d->contender->described;
        const double own[MEASURES] = {t->links,     t->sliders,        d->rms_error,
                                      d->max_error, d->transmission,   d->link_ratio,
                                      d->stroke,    d->max_angle_error};
        memcpy(values + i * columns, own, (size_t)first * sizeof *own);
        for (int c = first; c < columns; c++) {
            const int p = used[c - first];
            values[i * columns + c] = joint_value(d, JOINT_LETTERS[p / AXES], p % AXES);
        }
    }
    return (lockstep_table){(size_t)count, columns, names, values};
}

static void print_number(text *to, double complex z) {
    text_print(to, "%s %c %s*I", topology_number(to->arena, creal(z)), cimag(z) < 0 ? '-' : '+',
               topology_number(to->arena, fabs(cimag(z))));
}

void design_print(text *to, const found_design *d) {
    const model_linkage *block = &d->contender->mechanism->model->linkage;
    text_print(to, "# The %s %s.\nlinkage {\n", d->contender->described.family,
               d->contender->described.name);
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
        text_print(to, "%s;\n",
                   l == d->contender->output && d->contender->pivot >= 0 ? " carries output" : "");
    }
    text_print(to, "  drivers %s;\n}\n", block->joints[block->drivers[0]].name);
}
