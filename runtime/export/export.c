/* The settings of the exports, and the choice among their formats. */
#include "runtime/export/export.h"

#include "runtime/synth/constraints.h"
#include "support/number.h"

#include <string.h>

export_settings export_defaults(arena *a, const model *m) {
    if (!m->linkage.joint_count)
        arena_fail(a, LOCKSTEP_BAD_INPUT, "%s has no linkage block, so there is nothing to draw",
                   m->name);
    return (export_settings){.model = m, .problem = m->name, .task_path = "task", .command = ""};
}

static double read_length(arena *a, const char *name, char *value) {
    lockstep_complex length;
    tidy_text(value);
    if (number_read(value, &length) || length.im != 0 || length.re < 0)
        arena_fail(a, LOCKSTEP_BAD_INPUT, "%s takes a length, or 0 for the default, not '%.40s'",
                   name, value);
    return length.re;
}

void export_set(arena *a, export_settings *settings, const char *name, const char *value) {
    const struct {
        const char *name, **words;
        double *length;
    } known[] = {
        {"problem", .words = &settings->problem},     {"task-file", .words = &settings->task_path},
        {"unit", .words = &settings->unit},           {"command", .words = &settings->command},
        {"hole-diameter", .length = &settings->hole}, {"link-width", .length = &settings->width}};
    size_t i = 0;
    while (i < LENGTH(known) && strcmp(name, known[i].name) != 0)
        i++;
    if (i == LENGTH(known))
        arena_fail(a, LOCKSTEP_BAD_INPUT, "the exports have no setting '%s'", name);
    if (value && known[i].words)
        *known[i].words = arena_format(a, "%s", value);
    if (value && known[i].length)
        *known[i].length = read_length(a, name, arena_format(a, "%s", value));
}

static lockstep_constraint copy_constraint(arena *a, lockstep_constraint c) {
    const bool has_regions =
        c.rule == LOCKSTEP_INSIDE || c.rule == LOCKSTEP_OUTSIDE || c.rule == LOCKSTEP_OUTLINE;
    c.region_count = has_regions ? c.region_count : 0;
    lockstep_region *regions = NEW(a, lockstep_region, c.region_count);
    for (int i = 0; i < c.region_count; i++) {
        regions[i] = c.regions[i];
        regions[i].numbers = COPY(a, regions[i].numbers, regions[i].count);
    }
    c.regions = regions;
    c.joints = has_regions && c.joints ? arena_format(a, "%s", c.joints) : NULL;
    c.label = c.label ? arena_format(a, "%s", c.label) : NULL;
    return c;
}

void export_constrain(arena *a, export_settings *settings, const lockstep_constraint *constraints,
                      int count) {
    /* Packing them, as a job does, refuses those that are malformed. */
    arena *scratch = arena_child(a);
    if (count)
        constraint_table_create(
            scratch, linkage_compile(scratch, settings->model),
            &(lockstep_synthesis){.constraints = constraints, .constraint_count = count});
    arena_free(scratch);
    lockstep_constraint *copies = NEW(a, lockstep_constraint, count);
    for (int i = 0; i < count; i++)
        copies[i] = copy_constraint(a, constraints[i]);
    settings->constraints = copies;
    settings->constraint_count = count;
}

void export_design(text *to, const export_settings *settings, const lockstep_design *design,
                   lockstep_format format, const lockstep_listener *listener) {
    const design_view *v =
        design_view_create(linkage_view_create(to->arena, settings, design->positions), design);
    switch (format) {
    case LOCKSTEP_FORMAT_JSON: export_json(to, v); break;
    case LOCKSTEP_FORMAT_SVG: export_svg(to, v); break;
    case LOCKSTEP_FORMAT_DXF:
        export_dxf(to, v);
        export_check_holes(v, listener);
        break;
    default: arena_fail(to->arena, LOCKSTEP_BAD_INPUT, "there is no format %d to export", format);
    }
}
