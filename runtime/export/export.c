/* The settings of the exports, and the choice among their formats. */
#include "runtime/export/export.h"

#include "runtime/export/geos_library.h"
#include "runtime/export/layers.h"
#include "runtime/synth/constraints.h"
#include "support/number.h"

#include <string.h>

/* Far beyond any unit of length, and far short of overflowing the geometry's products. */
#define LARGEST_SIZE 1e30

export_settings export_defaults(arena *a, const model *m) {
    if (!m->linkage.joint_count)
        arena_fail(a, LOCKSTEP_BAD_INPUT, "%s has no linkage block, so there is nothing to draw",
                   m->name);
    return (export_settings){
        .model = m, .problem = m->name, .task_path = "task", .command = "", .geos = geos_open(a)};
}

static double read_size(arena *a, const char *name, char *value) {
    lockstep_complex size;
    tidy_text(value);
    if (number_read(value, &size) || size.im != 0 ||
        !(size.re == 0 || (size.re >= 1 / LARGEST_SIZE && size.re <= LARGEST_SIZE)))
        arena_fail(a, LOCKSTEP_BAD_INPUT,
                   "%s takes a %s from %g to %g, or 0 for the default, not '%.40s'", name,
                   strcmp(name, "scale") == 0 ? "factor" : "length", 1 / LARGEST_SIZE, LARGEST_SIZE,
                   value);
    return size.re;
}

/* Only a task of angles is done by a linkage of any size. */
static void check_scaling(arena *a, const export_settings *s) {
    const model *m = s->model;
    if (s->scale > 0 && s->ground_length > 0)
        arena_fail(a, LOCKSTEP_BAD_INPUT, "give a scale or a ground length, and not both");
    arena *scratch = arena_child(a);
    for (int c = 0; c < m->task.column_count; c++)
        if (!task_traits_of(scratch, m)->angular[c])
            arena_fail(a, LOCKSTEP_BAD_INPUT,
                       "the design cannot be scaled: the task's column %s is a length, which fixes "
                       "its size",
                       m->task.columns[c]);
    arena_free(scratch);
    if (s->ground_length > 0 && ground_pin(&m->linkage, 1) < 0)
        arena_fail(a, LOCKSTEP_BAD_INPUT,
                   "the ground has fewer than two pins, and so no length. Give a scale instead");
}

void export_set(arena *a, export_settings *settings, const char *name, const char *value) {
    export_settings changed = *settings;
    const struct {
        const char *name, **words;
        double *size;
    } known[] = {{"problem", .words = &changed.problem},
                 {"task-file", .words = &changed.task_path},
                 {"unit", .words = &changed.unit},
                 {"command", .words = &changed.command},
                 {"hole-diameter", .size = &changed.hole},
                 {"link-width", .size = &changed.width},
                 {"thickness", .size = &changed.thickness},
                 {"scale", .size = &changed.scale},
                 {"ground-length", .size = &changed.ground_length}};
    size_t i = 0;
    while (i < LENGTH(known) && strcmp(name, known[i].name) != 0)
        i++;
    if (i == LENGTH(known))
        arena_fail(a, LOCKSTEP_BAD_INPUT, "the exports have no setting '%s'", name);
    if (value && known[i].words)
        *known[i].words = arena_format(a, "%s", value);
    if (value && known[i].size)
        *known[i].size = read_size(a, name, arena_format(a, "%s", value));
    if (changed.ground_length > 0 || (changed.scale > 0 && changed.scale != 1))
        check_scaling(a, &changed);
    *settings = changed;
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

void export_view(text *to, const design_view *view, lockstep_format format,
                 const lockstep_listener *listener) {
    static void (*const writers[])(text *,
                                   const design_view *) = {[LOCKSTEP_FORMAT_JSON] = export_json,
                                                           [LOCKSTEP_FORMAT_SVG] = export_svg,
                                                           [LOCKSTEP_FORMAT_DXF] = export_dxf,
                                                           [LOCKSTEP_FORMAT_STL] = export_stl};
    if ((unsigned)format >= LENGTH(writers))
        arena_fail(to->arena, LOCKSTEP_BAD_INPUT, "there is no format %d to export", format);
    const layered_design *built = layered_design_of(view);
    writers[format](to, built->set->view);
    layers_check(built, listener);
    if (format == LOCKSTEP_FORMAT_DXF || format == LOCKSTEP_FORMAT_STL)
        parts_check(built->set, listener);
}

void export_design(text *to, const export_settings *settings, const lockstep_design *design,
                   lockstep_format format, const lockstep_listener *listener) {
    const linkage_view *linkage = linkage_view_create(to->arena, settings, design->positions);
    export_view(to, design_view_create(linkage, design), format, listener);
}
